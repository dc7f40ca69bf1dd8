"""A mission's logic under pytest: no ROS, no robot and no waiting."""

from pathlib import Path

from bt_mission import Status
from bt_mission.testing import DryRun, check_tree

TREE = Path(__file__).with_name("pick.xml")


def test_the_tree_has_no_problems():
    assert check_tree(TREE) == []


def test_a_missed_grasp_is_tried_again():
    run = DryRun(TREE, {"CloseGripper": "failure,success"})
    assert run.run() is Status.SUCCESS
    assert run.started == ["OpenGripper", "ApproachObject", "CloseGripper"] * 2


def test_a_drive_that_never_ends_is_given_up():
    run = DryRun(TREE, {"ApproachObject": "running"}, period=1.0)
    assert run.run() is Status.FAILURE
    assert run.halted == ["ApproachObject"] * 3
    assert "CloseGripper" not in run.started
