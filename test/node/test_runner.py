"""A node's runner takes one mission after another."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor

from bt_mission.factory import prepare_factory
from bt_mission.mission.loader import MissionSpec
from bt_mission.node.node import MissionNode
from bt_mission.ros.transport.goal import ENDED, TRANSITIONS, Goal, GoalState
from support.operating import tree_text
from support.tree_files import subtree
from support.waiting import wait_until


def test_one_mission_can_follow_another(tmp_path):
    (tmp_path / "tree.xml").write_text(tree_text('<ScriptCondition code="n != 1"/>'))
    context = rclpy.Context()
    context.init(args=[])
    node = MissionNode(prepare_factory, {"tick_rate": 0.01}, context=context)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    runner, results = node.runner, []
    for n in range(3):
        runner.start(MissionSpec(str(tmp_path / "tree.xml"), [f"n={n}"]))
        wait_until(lambda: executor.spin_once(0.1) or not node.busy, interval=0)
        results.append(runner.mission.state)
    executor.shutdown()
    node.close()
    context.shutdown()
    assert results == ["succeeded", "failed", "succeeded"]
    # A thread of the user's may outlive the node.
    with ThreadPoolExecutor() as thread:
        thread.submit(runner.mission.tree.wake).result()


def test_run_takes_one_of_several_trees(spawn, tmp_path):
    trees = subtree("Day", "<AlwaysFailure/>") + subtree("Night", "<AlwaysSuccess/>")
    (tmp_path / "shifts.xml").write_text(f"<root>{trees}</root>")
    assert spawn("bt-mission", "run", tmp_path / "shifts.xml", "--main-tree", "Night").wait() == 0


def test_a_goal_can_always_end_and_takes_only_listed_steps():
    assert all(ENDED in TRANSITIONS[state] for state in GoalState if state is not ENDED)
    with pytest.raises(RuntimeError, match="from NEW to SENT"):
        Goal(object()).become(GoalState.SENT)


def test_run_says_a_configured_list(mission):
    process = mission('<SaySomething message="{rooms}"/>', blackboard={"rooms": ["hall", "lab"]})
    assert process.wait() == 0
    assert "Robot says: hall, lab" in process.output
