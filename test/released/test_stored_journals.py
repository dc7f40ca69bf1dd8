"""Journals of formats 2 and 3 give back every kind of value, and trees keep their fingerprints."""

import sys
from array import array
from collections import Counter, OrderedDict, deque
from pathlib import Path

import numpy
import pytest
import yaml
from geometry_msgs.msg import Point, PoseStamped
from nav2_msgs.action import Spin
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header
from std_srvs.srv import SetBool

from bt_mission import Factory, ManualClock, Status
from bt_mission.client import Job
from bt_mission.engine.errors import Source
from bt_mission.engine.listeners import Question
from bt_mission.engine.status import Mark
from bt_mission.engine.values import LiteralText, SpeltFloat
from bt_mission.loading.library import Library
from bt_mission.messages.conversion import framed
from bt_mission.messages.poses import Pose2D, Pose3D
from bt_mission.nodes import Repeat, Sleep
from bt_mission.protocol.jobs import JobState
from bt_mission.protocol.requests import MissionInfo, MissionInput
from bt_mission.protocol.states import MissionState
from bt_mission.protocol.status import OpenQuestion
from support.recorded import database_from, resume

STORED = Path(__file__).parent / "stored"
FINGERPRINTS = yaml.safe_load((STORED / "fingerprints.yaml").read_text())


@pytest.fixture(scope="module")
def factory():
    factory = Factory()
    factory.load_plugin(str(STORED / "plugin.py"))
    factory.add_trees(STORED / "trees" / "folder")
    return factory


def recorded_values(factory):
    users = sys.modules[factory.nodes["Remember"].__module__]
    pose = Pose2D(1.0, 2.0, 0.5, "map")
    stamped = PoseStamped(header=Header(frame_id="map"))
    stamped.pose.position.x = 1.5
    parcel = users.Parcel(users.Shelf(3, users.Colour.RED), [users.Parcel.Label("fragile"), pose])
    question = OpenQuestion(2, "Taken?", ("yes", "no"), None)
    port = MissionInput("to", "string", True, None, "Where")
    look_alike = 'a {"record":["bt_mission.engine.errors:errors.py:Source"'
    return {
        "pose": pose,
        "pose3d": Pose3D((1.0, 2.0, 3.0), (0.0, 0.0, 0.0, 1.0), "map", 7),
        "job": Job("a", "Go", "running", inputs={"to": "lab"}, questions=(question,)),
        "job_state": JobState.QUEUED,
        "mission_state": MissionState.PAUSED,
        "mission": MissionInfo("Go", (port,), ("taken",)),
        "source": Source("a.xml", 3),
        "question": Question(2, "Taken?", ("yes",), 1.5),
        "mark": Mark.SUSPENDED,
        "status": Status.SKIPPED,
        "spelt": SpeltFloat("1.50"),
        "literal": LiteralText("{a}"),
        "stamped": stamped,
        "framed": framed(Point(x=2.0), Header(frame_id="camera")),
        "scan": LaserScan(ranges=[1.0, 2.5]),
        "request": SetBool.Request(data=True),
        "goal": Spin.Goal(target_yaw=0.5),
        "parcel": parcel,
        "doors": users.Doors.FRONT | users.Doors.BACK,
        "plain": [
            *(None, True, 1, 2.5, look_alike, b"\0", bytearray(b"a")),
            *((1,), {2}, frozenset({3}), {(1, 2): pose}),
        ],
        "collections": [deque([1], 5), OrderedDict(a=1), Counter(a=2), array("h", [1, 2])],
        "matrix": numpy.array([[1, 2], [3, 4]], "<i2"),
        "given": (pose, parcel, stamped),
    }


def resumed(factory, name, folder, resumes, dump=""):
    path = database_from(STORED / "journals" / f"{dump or name}.sql", folder / "run.db")
    for _ in range(resumes):
        clock = ManualClock()
        tree = factory.create_tree_from_file(STORED / "trees" / f"{name}.xml", clock=clock)
        assert resume(tree, path) == []
    return tree, clock


def finish(tree, clock):
    while (status := tree.tick()) is Status.RUNNING and clock() < 60:
        clock.advance(1)
    return status, tree.now()


@pytest.mark.parametrize("dump", ["types", "types_format_3"])
@pytest.mark.parametrize("resumes", [1, 2], ids=["as written", "migrated"])
def test_values_come_back_on_the_blackboard_in_a_place_and_in_an_event(
    factory, dump, resumes, tmp_path
):
    tree, clock = resumed(factory, "types", tmp_path, resumes, dump)
    board, values = tree.blackboard, recorded_values(factory)
    for key, value in values.items():
        assert (type(board[key]), repr(board[key])) == (type(value), repr(value))
    assert board["framed"].header.frame_id == "camera"
    board["given"] = "not what the decorator took"
    assert finish(tree, clock) == (Status.SUCCESS, 6)
    assert repr(board["kept"]) == repr(board["heard"]) == repr(values["given"])


def test_no_class_of_ours_is_stored_by_its_module(factory):
    codec, values = factory.bt_blackboard().store.codec, recorded_values(factory)
    del values["plain"]
    assert "bt_mission." not in codec.encode(values)


@pytest.mark.parametrize("resumes", [1, 2], ids=["as written", "migrated"])
@pytest.mark.parametrize(("name", "seconds"), [("includes", 6), ("calls_folder", 5)])
def test_a_tree_of_several_files_ends_as_unbroken(factory, name, seconds, resumes, tmp_path):
    tree, clock = resumed(factory, name, tmp_path, resumes)
    assert finish(tree, clock) == (Status.SUCCESS, seconds)
    assert tree.blackboard["trail"] == "abc"


@pytest.mark.parametrize("file", FINGERPRINTS["files"])
def test_a_file_keeps_its_fingerprint(factory, file):
    assert factory.create_tree_from_file(STORED / file).fingerprint == FINGERPRINTS["files"][file]


def test_served_missions_keep_their_fingerprints():
    factory = Factory()
    factory.add_trees(STORED / "trees/hospital/steps.xml")
    library = Library.read([STORED / "trees/hospital/missions"], factory)
    found = {name: library.create_tree(name).fingerprint for name in library.missions}
    assert found == FINGERPRINTS["hospital"]


def test_a_tree_that_is_put_together_in_python_has_no_fingerprint():
    assert Factory().create_tree(Repeat("thrice", [Sleep(msec=1)], num_cycles=3)).fingerprint == ""
