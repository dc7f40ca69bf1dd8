"""What a release has stored must open in every later one. The files in released/ never change."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from geometry_msgs.msg import Point

from bt_mission import Factory, ManualClock, Status
from bt_mission.engine.state import restore
from bt_mission.journal.file import JournalError
from bt_mission.journal.migrations import read_format_1
from bt_mission.journal.opening import JournalOpener
from bt_mission.journal.reader import read_journal
from support.random_trees import BUILT_IN
from support.recorded import resume

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def format_1(tmp_path):
    """A run of tree.xml, interrupted 1 s into the wait of its second lap's second visit."""
    path = tmp_path / "run.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((RELEASED / "format1.sql").read_text())
    return path


def test_format_1_resumes(format_1):
    clock = ManualClock()
    tree = Factory().create_tree_from_file(RELEASED / "tree.xml", clock=clock)
    opened = JournalOpener(tree, (), pytest.fail).resume(format_1)
    opened.recorder.close()
    assert opened.orphans == [
        (bytes(range(1, 17)), "/navigate_to_pose", "nav2_msgs/action/NavigateToPose", True)
    ]
    assert tree.blackboard["spot"] == Point(x=1.5)
    assert tree.blackboard["mixed"] == {"a": (1, b"\0"), 2: [None, {3}]}
    while (status := tree.tick()) is Status.RUNNING:
        clock.advance(1)
    assert (status, clock(), tree.blackboard["trail"]) == (Status.SUCCESS, 7, "aabbccaabbcc.top")


@pytest.mark.parametrize("skill", ["ApproachObject", "Recharge", "CloseGripper"])
def test_a_skill_that_was_running_in_format_1_starts_again(skill):
    text = f'<root BTCPP_format="4"><BehaviorTree ID="Main"><{skill}/></BehaviorTree></root>'
    tree = Factory().create_tree_from_text(text)
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript("CREATE TABLE progress (node, saved); CREATE TABLE entries (key)")
        saved = json.dumps(["RUNNING", "RUNNING", "", None, []])
        connection.execute("INSERT INTO progress VALUES (0, ?)", [saved])
        restore(tree, read_format_1(connection, {}, tree))
    assert (tree.root.bt_state, tree.root.bt_suspended) == (Status.RUNNING, True)


def test_format_1_is_read_whole(format_1):
    contents = read_journal(format_1)
    assert not contents.damaged
    assert (len(contents.history), len(contents.outline["nodes"])) == (58, 13)
    assert contents.open_goals == ["/navigate_to_pose"]


def test_a_resume_migrates_to_format_3_and_loses_nothing(format_1):
    before = read_journal(format_1)
    for _ in range(2):
        clock = ManualClock()
        tree = Factory().create_tree_from_file(RELEASED / "tree.xml", clock=clock)
        opened = JournalOpener(tree, (), pytest.fail).resume(format_1)
        opened.recorder.record(opened.run, lambda: opened.orphans)  # noqa: B023
        opened.recorder.close()
        with closing(sqlite3.connect(format_1)) as connection:
            assert connection.execute("PRAGMA user_version").fetchone() == (3,)
    after = read_journal(format_1)
    assert after.history[: len(before.history)] == before.history
    assert (after.outline, after.open_goals) == (before.outline, before.open_goals)
    assert tree.blackboard["mixed"] == {"a": (1, b"\0"), 2: [None, {3}]}
    while (status := tree.tick()) is Status.RUNNING:
        clock.advance(1)
    assert (status, clock(), tree.blackboard["trail"]) == (Status.SUCCESS, 7, "aabbccaabbcc.top")


def test_a_json_tree_resumes_although_its_lists_are_now_spelt_otherwise(tmp_path):
    path = tmp_path / "run.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((RELEASED / "lists.sql").read_text())
    edited = tmp_path / "edited.json"
    edited.write_text((RELEASED / "lists.json").read_text().replace("a|b", "a|e"))
    with pytest.raises(JournalError, match="the tree has changed"):
        resume(Factory().create_tree_from_file(edited), path)
    for _ in ("as written", "migrated"):
        clock = ManualClock()
        tree = Factory().create_tree_from_file(RELEASED / "lists.json", clock=clock)
        assert resume(tree, path) == []
    while (status := tree.tick()) is Status.RUNNING:
        clock.advance(1)
    assert (status, clock(), tree.blackboard["names"]) == (Status.SUCCESS, 1, "a|b; c;")


def test_nodes_keep_the_names_of_their_stored_fields():
    classes = {cls.__name__: cls for cls in BUILT_IN}
    for name, fields in json.loads((RELEASED / "progress.json").read_text()).items():
        kept = {*classes[name].bt_progress, *classes[name].bt_deadlines}
        assert set(fields) - {"handed_over_until"} <= kept, name
