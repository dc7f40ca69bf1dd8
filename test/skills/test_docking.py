"""Recharge and the driving leaves, with a scripted docking server."""

import pytest
from nav2_msgs import action
from sensor_msgs.msg import BatteryState

from support.waiting import wait_until

pytestmark = pytest.mark.skipif(not hasattr(action, "DockRobot"), reason="Humble has no docking")

CONFIG = {
    "docking": {"dock_type": "charger"},
    "places": {"dock": [5, 0, 0]},
    "battery": {"max_age": 600},
}
DRIVE = '<ApproachObject target="1;0"/>'
BELT = '<DockRobot dock_id="belt"/>'
DOCK_TYPES = {"home": "charger", "belt": "conveyor"}
CHARGING = BatteryState.POWER_SUPPLY_STATUS_CHARGING
DISCHARGING = BatteryState.POWER_SUPPLY_STATUS_DISCHARGING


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


class DockingServer:
    """Answers as Navigation2's does with two dock plugins, and notes all that moves the robot."""

    def __init__(self, robot, battery, at=None):
        self.at, self.moves, self._battery = at, [], battery
        # What the server's process has seen for itself.
        self.last_type, self.sees_charger = "", True
        self._report()
        self.dock = robot.action(action.DockRobot, "dock_robot", script=self._dock)
        robot.action(action.UndockRobot, "undock_robot", script=self._undock)
        self.drives = robot.action(action.NavigateToPose, "navigate_to_pose", script=self._drive)

    def _report(self):
        is_charging = self.at == "charger"
        self._battery.power_supply_status = CHARGING if is_charging else DISCHARGING

    def _dock(self, goal):
        request = goal.request
        kind = DOCK_TYPES[request.dock_id] if request.use_dock_id else request.dock_type
        if request.navigate_to_staging_pose and not self.at == kind == "charger":
            self.moves.append(f"crash out of {self.at}" if self.at else f"dock {kind}")
        self.at = self.last_type = kind
        self.sees_charger = True
        self._report()
        goal.end()

    def _undock(self, goal):
        kind = goal.request.dock_type or self.last_type
        if not kind:
            goal.end("abort", success=False, error_code=902)
        elif kind == "charger" and not (self.at == kind and self.sees_charger):
            goal.end("abort")
        else:
            self.moves.append(f"undock {kind}")
            self.at, self.last_type = None, ""
            self._report()
            goal.end()

    def _drive(self, goal):
        self.moves.append(f"crash out of {self.at}" if self.at else "drive")
        goal.end()


@pytest.mark.parametrize("config", [CONFIG, {}], ids=["docking", "no docking"])
def test_the_robot_undocks_from_the_dock_that_it_is_at(mission, robot, battery, config):
    server = DockingServer(robot, battery)
    by_pose = '<DockRobot use_dock_id="false" dock_pose="2;0" dock_type="conveyor"/>'
    leaves = f'{BELT}{BELT}{DRIVE}{by_pose}<DockRobot dock_id="home"/><UndockRobot/>{DRIVE}'
    assert mission(f"<Sequence>{leaves}</Sequence>", **config).wait() == 0
    conveyor = ["dock conveyor", "undock conveyor"]
    assert server.moves == [
        *conveyor,
        *conveyor,
        "drive",
        *conveyor,
        "dock charger",
        "undock charger",
        "drive",
    ]


def test_a_docking_that_failed_does_not_hold_the_robot_for_ever(mission, robot, operator, battery):
    server = DockingServer(robot, battery)
    server.dock.script = lambda goal: None
    process = mission(f"<Fallback>{BELT}{DRIVE}</Fallback>")
    goal = server.dock.saw("accepted", 1)
    feedback = action.DockRobot.Feedback(state=action.DockRobot.Feedback.CONTROLLING)
    timer = robot.call(
        robot.node.create_timer, 0.05, lambda: goal.handle.publish_feedback(feedback)
    )
    operator.status(lambda status: "docking: controlling" in str(status))
    robot.call(timer.cancel)
    goal.end("abort", success=False, error_code=905)
    assert process.wait() == 0
    assert server.moves == ["drive"]


def test_a_resumed_run_knows_its_dock(mission, robot, operator, battery):
    server = DockingServer(robot, battery)
    belt = '<DockRobot dock_id="belt" dock_type="conveyor"/>'
    body = f'<Sequence>{belt}<WaitForEvent event="go"/>{DRIVE}</Sequence>'
    process = mission(body, "--journal", "run.db")
    operator.running("WaitForEvent")
    operator.after_ticks(1)
    process.popen.kill()
    process.wait()
    server.last_type = ""
    process = mission(body, "--journal", "run.db", "--resume")
    operator.meet_restarted_node()
    operator.status(lambda status: status["state"] == "running")
    wait_until(lambda: operator.fire("go") or len(server.moves) > 1, interval=0.3)
    assert process.wait() == 0
    assert server.moves == ["dock conveyor", "undock conveyor", "drive"]


def test_a_dock_whose_type_nobody_knows_is_not_driven_out_of(mission, robot, operator, battery):
    server = DockingServer(robot, battery)
    process = mission(f'<Sequence>{BELT}<WaitForEvent event="go"/>{DRIVE}</Sequence>', **CONFIG)
    operator.running("WaitForEvent")
    server.last_type = ""
    operator.fire("go")
    assert process.wait() == 1
    assert "has forgotten the type of the dock 'belt'" in process.output
    assert server.moves == ["dock conveyor"]


@pytest.mark.parametrize("status", [CHARGING, BatteryState.POWER_SUPPLY_STATUS_FULL])
def test_a_robot_that_boots_on_its_charger_undocks(mission, robot, battery, status):
    server = DockingServer(robot, battery, at="charger")
    server.sees_charger, battery.power_supply_status = False, status
    assert mission(f"<Sequence>{DRIVE}{DRIVE}</Sequence>", **CONFIG).wait() == 0
    assert server.moves == ["undock charger", "drive", "drive"]
    assert server.dock.goal(1).request.dock_pose.header.frame_id == "base_link"


def test_a_charging_robot_that_the_server_will_not_undock_does_not_drive(
    mission, battery, dock, undock, navigation
):
    battery.power_supply_status = CHARGING
    undock.defaults.update(runs_for=0, ending="abort")
    process = mission(DRIVE, **CONFIG)
    assert process.wait() == 1
    assert "its battery is charging, but the docking server says" in process.output
    assert not navigation.goals


def test_start_charging_docks_from_where_the_robot_stands(mission, robot, battery):
    server = DockingServer(robot, battery)
    assert mission("<StartCharging/>", **CONFIG).wait() == 0
    request = server.dock.goal(1).request
    assert not request.navigate_to_staging_pose
    assert (request.dock_type, request.dock_pose.pose.position.x) == ("charger", 5)
