"""Recharge and the driving leaves, with a scripted docking server."""

import pytest
from nav2_msgs import action
from sensor_msgs.msg import BatteryState

pytestmark = pytest.mark.skipif(not hasattr(action, "DockRobot"), reason="Humble has no docking")

CONFIG = {
    "docking": {"dock_type": "charger"},
    "places": {"dock": [5, 0, 0]},
    "battery": {"max_age": 600},
}
DRIVE = '<ApproachObject target="1;0"/>'


@pytest.fixture
def battery(robot):
    state = BatteryState(percentage=0.1)
    robot.stream("battery_state", state)
    return state


@pytest.fixture
def dock(robot):
    return robot.action(action.DockRobot, "dock_robot", runs_for=0)


@pytest.fixture
def undock(robot):
    return robot.action(action.UndockRobot, "undock_robot")


def test_recharge_docks_charges_and_undocks_across_pauses(mission, operator, battery, dock, undock):
    process = mission("<Recharge/>", **CONFIG)
    request = dock.saw("end", 1).request
    assert (request.use_dock_id, request.dock_pose.pose.position.x) == (False, 5)
    operator.do("pause")
    operator.do("resume")
    dock.saw("end", 2)
    assert not undock.goals
    battery.percentage = 0.9
    assert undock.saw("accepted", 1).request.dock_type == "charger"
    operator.do("pause")
    undock.saw("end", 1)
    operator.do("resume")
    undock.goal(2).end("abort")  # As Navigation2 answers for a robot that is off its dock.
    assert process.wait() == 0
    assert len(dock.goals) == 2


def test_a_drive_after_a_halted_recharge_undocks_first(mission, battery, dock, undock, navigation):
    navigation.defaults["runs_for"] = 0
    guard = '<ReactiveFallback><CheckBattery min="0.3"/><Recharge/></ReactiveFallback>'
    config = {**CONFIG, "docking": {"dock_type": "charger", "dock_id": "home"}}
    process = mission(f"<Sequence>{DRIVE}{guard}{DRIVE}{DRIVE}</Sequence>", **config)
    undock.saw("accepted", 1)
    assert not navigation.goals
    undock.goal(1).end("abort")
    assert dock.saw("end", 1).request.dock_id == "home"
    battery.percentage = 0.4
    undock.saw("accepted", 2)
    assert len(navigation.goals) == 1
    undock.goal(2).end()
    assert process.wait() == 0
    assert (len(undock.goals), len(navigation.goals)) == (2, 3)


@pytest.mark.parametrize("leaf", [DRIVE, '<NavigateToPose goal="dock"/>'])
def test_a_robot_that_cannot_undock_does_not_drive(mission, undock, navigation, leaf):
    process = mission(leaf, **CONFIG)
    undock.goal(1).end("abort", success=False, error_code=905)
    assert process.wait() == 1
    assert "may still be on its dock" in process.output and "FAILED_TO_CONTROL" in process.output
    assert not navigation.goals
