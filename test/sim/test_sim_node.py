"""`bt-mission sim` as a ROS client sees it."""

import math
import signal
import sys

import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState

from bt_mission.sim import messages
from bt_mission.sim.body import REACH
from bt_mission.sim.world_file import load_worlds
from support.simulated import READY, sim_client

(WORLD,) = load_worlds()


@pytest.fixture
def client():
    with sim_client() as client:
        yield client


@pytest.fixture
def start(spawn):
    def start(*arguments):
        sim = spawn("bt-mission", "sim", *arguments)
        sim.wait_for_line(READY)
        return sim

    return start


def test_fetches_a_cube_and_charges_only_at_the_dock(start, client):
    start("--speed", "30")
    poses = client.collect(PoseStamped, "objects/green/pose")
    batteries = client.collect(BatteryState, "battery_state")
    clocks, feedback = client.collect(Clock, "/clock"), []
    first = client.state()
    assert client.grip(0.0).reached_goal
    assert client.grip(0.08).reached_goal
    client.wait(lambda: poses)
    assert poses[-1].header.frame_id == "map"
    cube = messages.to_pose(poses[-1].pose.position, poses[-1].pose.orientation)

    goal = client.navigate(*cube.ahead(-REACH), feedback_callback=feedback.append)
    assert client.outcome(goal).status == GoalStatus.STATUS_SUCCEEDED
    grasp = client.grip(0.0)
    assert (grasp.stalled, grasp.reached_goal, grasp.position) == (True, False, 0.04)
    client.outcome(client.navigate(*WORLD.drop_off, feedback_callback=feedback.append))
    assert client.state(lambda state: state["holding"] == "green")["delivered"] == 0
    client.grip(0.08)
    delivered = client.state(lambda state: state["delivered"] == 1)
    assert client.state_after(5)["battery"] <= delivered["battery"] < first["battery"]

    client.outcome(client.navigate(*WORLD.dock))
    last = client.state(lambda state: state["battery"] == 1.0)
    assert (last["recharges"], last["wall_contacts"]) == (1, 0)
    client.wait(lambda: batteries[-1].percentage == 1.0)
    assert batteries[-1].power_supply_status == BatteryState.POWER_SUPPLY_STATUS_FULL
    assert max(message.feedback.distance_remaining for message in feedback) > 0.1
    assert clocks[-1].clock.sec > 20


def test_a_cancelled_goal_ends_only_once_the_robot_stands(start, client):
    start("--speed", "2")
    goal = client.navigate(2.6, 1.6)
    client.state(lambda state: state["speed"] > 0.3)
    goal.cancel_goal_async()
    feedback = client.collect(Odometry, "odom")
    assert client.outcome(goal).status == GoalStatus.STATUS_CANCELED
    feedback.clear()
    stopped = client.state_after(0.0)
    assert client.state_after(1.0)["pose"] == stopped["pose"]
    assert feedback[-1].twist.twist.linear.x == 0.0
    assert math.dist(stopped["pose"][:2], (2.6, 1.6)) > 0.1


def test_bad_requests_are_answered_with_their_cause(start, client):
    sim = start("--speed", "2")
    assert not client.navigate(math.nan, 0.0).accepted
    for goal, code, cause in [
        (client.outcome(client.navigate(1e300, 0.0)), 204, "outside the room"),
        (client.outcome(client.navigate(0.5, 0.0, frame="odom")), 202, "not 'odom'"),
    ]:
        assert goal.status == GoalStatus.STATUS_ABORTED
        if hasattr(goal.result, "error_msg"):
            assert (goal.result.error_code, cause in goal.result.error_msg) == (code, True)
        sim.wait_for_line(cause)
    older = client.navigate(2.6, 1.6)
    client.navigate(0.0, 0.0)
    assert client.outcome(older).status == GoalStatus.STATUS_ABORTED
    client.move_object("gren", 0.0, 1.0)
    sim.wait_for_line("There is no object 'gren'. Did you mean 'green'?")
    client.move_object("green", 0.0, 1.0)
    client.state(lambda state: state["objects"]["green"] == [0.0, 1.0])


def test_the_wheels_stop_when_commands_stop(start, client):
    start("--speed", "5")
    commands = client.node.create_publisher(Twist, "cmd_vel", 10)
    client.wait(commands.get_subscription_count)
    client.state_after(0.0)
    twist = Twist()
    twist.linear.x = 0.4
    commands.publish(twist)
    stopped = client.state(lambda state: state["pose"][0] > 0.1 and state["speed"] == 0.0)
    assert stopped["pose"][0] == pytest.approx(0.2, abs=0.05)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_robot_and_ends_its_goal(start, client, number):
    sim = start()
    result = client.navigate(2.6, 1.6).get_result_async()
    client.state(lambda state: state["speed"] > 0.3)
    sim.send_signal(number)
    sim.send_signal(number)
    assert client.done(result).status == GoalStatus.STATUS_ABORTED
    client.state(lambda state: state["speed"] == 0.0)
    assert sim.wait() == 0
    assert "Traceback" not in sim.output


def test_outlives_its_terminal_under_nohup_and_refuses_a_second_simulator(spawn):
    first = spawn("nohup", sys.executable, "-m", "bt_mission", "sim")
    first.wait_for_line(READY)
    first.send_signal(signal.SIGHUP)
    second = spawn("bt-mission", "sim")
    assert second.wait() == 2
    assert "Another /navigate_to_pose server is running" in second.stderr
    assert first.returncode is None


def test_each_robot_of_a_fleet_has_its_own_world(start):
    ros_args = ("--ros-args", "-r", "__ns:=/site", "-r", "gripper_controller/gripper_cmd:=hand")
    start("--robots", "2", "--seed", "5", "--speed", "20", *ros_args)
    with sim_client("site/robot1") as first, sim_client("site/robot2") as second:
        first.outcome(first.navigate(0.5, 1.0))
        first.state(lambda state: state["pose"][1] > 0.9)
        assert second.state()["pose"] == list(WORLD.start)
        assert first.state()["objects"] != second.state()["objects"]
        second.wait(lambda: second.node.count_publishers("hand/_action/status"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--speed", "nan"], "'nan' is not a number above 0"),
        (["--robots", "0"], "'0' is not a whole number from 1"),
        (["--gui"], "needs --gazebo"),
        (["--ros-args", "--nonsense"], "--nonsense"),
        (["--ros-args", "-p", "use_sim_time:=1"], "use_sim_time"),
    ],
)
def test_bad_arguments(spawn, arguments, cause):
    sim = spawn("bt-mission", "sim", *arguments)
    assert sim.wait() == 2
    assert cause in sim.stderr
    assert "Traceback" not in sim.stderr
