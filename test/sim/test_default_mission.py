"""The shipped missions on the built-in robot, judged by the simulator's own state."""

import json

from std_msgs.msg import String

from bt_mission import Status
from bt_mission.share import share_path
from bt_mission.testing import DryRun
from support.processes import CHECKOUT
from support.simulated import READY, mission_command, sim_client
from support.tree_files import document


def test_retries_a_missed_grasp(spawn):
    spawn("bt-mission", "sim", "--speed", "4").wait_for_line(READY)
    with sim_client() as client:
        drives = client.goal_statuses("navigate_to_pose")
        grips = client.goal_statuses("gripper_controller/gripper_cmd")
        spawn(*mission_command())
        client.wait(lambda: drives)
        client.move_object("red", 2.9, 0.6)
        client.state(lambda state: state["holding"] == "red")
        assert len(grips) >= 4  # open, close on nothing, open, close


def test_a_cubes_own_pose_is_grasped_without_a_configuration(spawn):
    spawn("bt-mission", "sim", "--speed", "20").wait_for_line(READY)
    grasp = CHECKOUT / "examples" / "03_grasp" / "grasp.xml"
    with sim_client() as client:
        assert spawn("bt-mission", "run", grasp, "--set", "object=2.7;1.1;0.4").wait() == 0
        client.state(lambda state: state["holding"] == "red")


def test_a_run_after_a_failed_one_picks_every_cube():
    run = DryRun(share_path("config/mission.xml"), {"carry": "success,failure,success..."})
    assert run.run() is Status.FAILURE
    seen = len(run.started)
    assert run.run() is Status.SUCCESS
    assert [name for name in run.started[seen:] if name in ("fetch", "carry")] == [
        *("fetch", "carry") * 3
    ]


def test_the_patrol_outlives_malformed_requests(spawn):
    spawn("bt-mission", "sim", "--speed", "10").wait_for_line(READY)
    with sim_client() as client:
        events = client.node.create_publisher(String, "mission/events", 10)
        drives = client.goal_statuses("navigate_to_pose")
        patrol = spawn(*mission_command(CHECKOUT / "examples" / "15_patrol" / "patrol.xml"))
        client.wait(lambda: drives and events.get_subscription_count())
        for payload in (None, {"colour": "red"}, [1], "1;2;3;4;x", "red"):
            events.publish(String(data=json.dumps({"event": "fetch", "payload": payload})))
        client.state(lambda state: state["delivered"] == 1)
        assert (patrol.stdout + patrol.stderr).count("I could not fetch that") == 4


def test_run_calls_the_default_mission_from_its_folder(spawn, tmp_path):
    call = '<Timeout msec="1"><SubTree ID="PickAndDeliver"/></Timeout>'
    (tmp_path / "main.xml").write_text(document(call))
    spawn("bt-mission", "sim").wait_for_line(READY)
    options = ("--trees", share_path("config"), "--config", share_path("config/mission.yaml"))
    run = spawn("bt-mission", "run", tmp_path / "main.xml", *options)
    assert run.wait() == 1 and "timed out after 1 ms" in run.stderr
