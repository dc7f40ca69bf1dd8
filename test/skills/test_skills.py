"""The battery, gripper and approach skills against robots that offer only standard interfaces."""

import math

import pytest
from builtin_interfaces.msg import Time
from control_msgs.action import GripperCommand, ParallelGripperCommand
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import NavigateToPose
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState, JointState
from std_msgs.msg import Float64
from std_srvs.srv import SetBool, Trigger

from support.operating import LATCHED
from support.processes import CHECKOUT
from support.simulated import READY, sim_client
from support.waiting import wait_until

GRASP = CHECKOUT / "examples/03_grasp/grasp.xml"
GRIPPER = "gripper_controller/gripper_cmd"
TRUSTING = {"max_age": 600}


def test_grasp_runs_on_any_standard_robot_without_a_config(spawn, robot):
    def hold_something(goal):
        closing = goal.request.command.position == 0
        goal.end(position=0.03 if closing else 0.08, stalled=closing, reached_goal=not closing)

    robot.stream("battery_state", BatteryState(percentage=0.86))
    gripper = robot.action(GripperCommand, GRIPPER, script=hold_something)
    navigation = robot.action(NavigateToPose, "navigate_to_pose", runs_for=0)
    process = spawn("bt-mission", "run", GRASP, "--set", "object=1.5;-2;1")
    assert process.wait() == 0, process
    assert "Mission succeeded" in process.output
    assert [goal.request.command.position for goal in gripper.goals] == [0.08, 0]
    target = navigation.goal(1).request.pose
    assert (target.header.frame_id, target.pose.position.x, target.pose.position.y) == (
        "map",
        1.5,
        -2,
    )
    assert target.pose.orientation.z == pytest.approx(math.sin(0.5))


def test_grasp_ends_holding_the_object_in_the_simulator(spawn):
    spawn("bt-mission", "sim", "--speed", "10").wait_for_line(READY)
    process = spawn("bt-mission", "run", GRASP, "--config", CHECKOUT / "config/mission.yaml")
    assert process.wait() == 0, process
    with sim_client() as simulator:
        assert simulator.state(lambda state: state["holding"])["holding"] == "red"


@pytest.mark.parametrize(
    ("percentage", "scale", "problem"),
    [
        (0.86, "fraction", ""),
        (0.7, "fraction", ""),
        (104.5, "percent", ""),
        (1.17, "fraction", ""),
        (255.0, "percent", "reports 255, outside the scale 0 to 100"),
        (86.3, "fraction", "reports 86.3, outside the scale 0 to 1; set battery.scale: percent"),
        (0.86, "percent", "the battery is at 0.8%, below 70%"),
        (math.nan, "fraction", "the battery's charge is unknown"),
    ],
)
def test_battery_readings(mission, robot, percentage, scale, problem):
    robot.stream("battery_state", BatteryState(percentage=percentage))
    process = mission('<CheckBattery min="0.7"/>', battery={"scale": scale, **TRUSTING})
    assert process.wait() == (1 if problem else 0)
    assert problem in process.output


def test_battery_check_waits_for_the_first_reading_and_distrusts_a_stale_one(
    mission, robot, operator
):
    process = mission(
        "<KeepRunningUntilFailure><CheckBattery/></KeepRunningUntilFailure>", battery={"max_age": 1}
    )
    assert "first reading" in operator.running("CheckBattery")["running"][0]["message"]
    robot.publisher(BatteryState, "battery_state", LATCHED).publish(BatteryState(percentage=0.9))
    assert process.wait() == 1
    assert "the battery reading on '/battery_state' is stale" in process.output


def test_battery_check_is_asked_again_by_a_parent_that_never_resets_it(mission, robot, operator):
    battery = BatteryState(percentage=0.9)
    robot.stream("battery_state", battery)
    work = '<Sleep msec="600000"/>'
    process = mission(f"<WhileDoElse><CheckBattery/>{work}</WhileDoElse>", battery=TRUSTING)
    operator.running("Sleep")
    battery.percentage = 0.1
    assert process.wait() == 1
    assert "the battery is at 10.0%, below 20%" in process.output


def test_silent_battery_is_not_healthy(mission):
    process = mission("<CheckBattery/>", timeouts={"server": 0.5})
    assert process.wait() == 1
    assert "no battery reading on '/battery_state': nothing publishes it" in process.output


def test_recharge_drives_to_the_dock_and_waits(mission, robot, navigation, operator):
    battery = BatteryState(percentage=0.1)
    robot.stream("battery_state", battery)
    process = mission(
        '<Sequence><Recharge until="0.8"/>\n<Recharge until="0.95"/></Sequence>',
        places={"dock": "3;4;0"},
        battery={"charge_timeout": 3, **TRUSTING},
        navigation={"stand_off": 1},
    )
    assert navigation.goal(1).x == 3
    navigation.defaults["runs_for"] = navigation.goal(1).runs_for = 0
    operator.status(lambda s: any("charging: 10%" in leaf["message"] for leaf in s["running"]))
    battery.percentage = 0.9
    assert process.wait() == 1
    assert "tree.xml:3: Recharge: the battery has not charged beyond 90% in 3 s" in process.output


def test_gripper_holds_only_if_it_stalls_short_of_closed(mission, robot, operator):
    results = [
        ("succeed", 0.03, True),
        ("abort", 0.03, True),
        ("succeed", 0.0, False),
        ("abort", 0.004, True),
        ("abort", 0.03, False),
        ("abort", 0.03, True),
    ]

    def play(goal):
        ending, position, stalled = results[goal.number - 1]
        goal.end(ending, position=position, stalled=stalled)

    robot.action(GripperCommand, GRIPPER, script=play)
    leaves = ["<CloseGripper/>"] * 5 + ["<OpenGripper/>"]
    forced = "".join(f"<ForceSuccess>{leaf}</ForceSuccess>" for leaf in leaves)
    mission(f"<Sequence>{forced}</Sequence>", stay=True)
    status = operator.state("succeeded")
    assert status["outcomes"][2::2] == "SSFFFF"
    assert [status["reasons"][node] for node in ("6", "8", "10", "12")] == [
        "the gripper closed on nothing",
        "the gripper closed on nothing",
        f"the action server '/{GRIPPER}' aborted the goal",
        "the gripper stalled at 0.030, short of 0.08",
    ]


def test_parallel_gripper_that_closes_towards_a_larger_position(mission, robot):
    state = JointState(name=["other", "knuckle"], position=[0.8, 0.5])
    server = robot.action(
        ParallelGripperCommand, "hand", runs_for=0, result={"state": state, "stalled": True}
    )
    gripper = {"interface": "parallel_gripper_command", "action": "hand", "joint": "knuckle"}
    assert mission("<CloseGripper/>", gripper={**gripper, "open": 0, "closed": 0.8}).wait() == 0
    command = server.goal(1).request.command
    assert (command.name, list(command.position)) == (["knuckle"], [0.8])


@pytest.mark.parametrize("late", [False, True])
def test_parallel_gripper_is_detected(mission, robot, operator, late):
    def serve():
        # As ros2_control answers: with a position, and no joint's name.
        result = {"state": JointState(position=[0.03]), "stalled": True}
        return robot.action(ParallelGripperCommand, GRIPPER, runs_for=0, result=result)

    server = None if late else serve()
    process = mission("<Sequence><CloseGripper/><CloseGripper/></Sequence>", timeouts={"server": 8})
    if late:
        operator.running("CloseGripper")
        server = serve()
    assert process.wait() == 0
    commands = [goal.request.command for goal in server.goals]
    assert [(c.name, list(c.position), list(c.effort)) for c in commands] == [([], [0], [10])] * 2


def test_grippers_that_offer_services(mission, robot):
    both = "<Sequence><OpenGripper/><CloseGripper/></Sequence>"
    vacuum = robot.service(SetBool, "vacuum", success=True)
    assert mission(both, gripper={"interface": "set_bool", "service": "vacuum"}).wait() == 0
    assert [request.data for request in vacuum.requests] == [False, True]

    robot.service(Trigger, "release", success=True)
    robot.service(Trigger, "grip", success=False, message="nothing there")
    triggers = {"interface": "trigger", "open_service": "release", "close_service": "grip"}
    process = mission(both, gripper=triggers)
    assert process.wait() == 1
    assert "CloseGripper: 'grip' answered success=False (message 'nothing there')" in process.output


def test_targets_of_every_kind_and_stand_off(mission, robot, navigation):
    navigation.defaults["runs_for"] = 0
    cup = PoseStamped()
    cup.header.frame_id, cup.pose.position.x = "map", 4.0
    robot.publisher(PoseStamped, "cup", LATCHED).publish(cup)
    process = mission(
        """<Sequence>
          <ApproachObject target="1;0;0"/>
          <ApproachObject target="shelf"/>
          <ApproachObject target="shelf" stand_off="1"/>
          <ApproachObject target="{cup}"/>
          <ApproachObject target="{which}" stand_off="0"/>
          <Script code="typed := 'shelff'"/>
          <ApproachObject target="{typed}"/>
        </Sequence>""",
        "--set",
        "which=cup",
        places={"shelf": {"x": 3, "y": 0, "frame": "odom"}},
        navigation={"stand_off": 0.5},
        bridge={
            "from_topics": [{"topic": "cup", "type": "geometry_msgs/PoseStamped", "key": "cup"}]
        },
    )
    assert process.wait() == 1
    assert [goal.x for goal in navigation.goals] == [0.5, 3, 2, 3.5, 4]
    assert navigation.goal(2).request.pose.header.frame_id == "odom"
    assert "nor a configured place. Did you mean 'shelf'?" in process.output


def test_approach_reports_its_progress(mission, robot, navigation):
    progress = robot.collect(Float64, "progress", LATCHED)
    mission(
        '<ApproachObject target="1;0;0" progress="{done}"/>',
        bridge={"to_topics": [{"topic": "progress", "type": "std_msgs/Float64", "key": "done"}]},
    )
    goal = navigation.saw("accepted", 1)
    distances = iter([4.0, 1.0] * 100_000)

    def reported():
        feedback = NavigateToPose.Feedback(distance_remaining=next(distances))
        robot.call(goal.handle.publish_feedback, feedback)
        return any(message.data == 0.75 for message in progress)

    assert wait_until(reported, interval=0.07)


def test_distance_is_not_zero_before_there_is_a_path(mission, robot, navigation, operator):
    distances = robot.collect(Float64, "distance", LATCHED)
    mission(
        '<ApproachObject target="3;4;0" distance="{d}"/>',
        bridge={"to_topics": [{"topic": "distance", "type": "std_msgs/Float64", "key": "d"}]},
    )
    goal, feedback = navigation.saw("accepted", 1), NavigateToPose.Feedback()
    robot.call(robot.node.create_timer, 0.02, lambda: goal.handle.publish_feedback(feedback))
    assert not operator.after_ticks(5)["running"][0]["message"]
    # What is left of the last goal's path, from a robot that is 5 m away.
    feedback.current_pose.header.frame_id, feedback.distance_remaining = "map", 0.125
    operator.status(lambda status: status["running"][0]["message"] == "5.0 m to go")
    for planned in (6.0, 0.125):
        feedback.distance_remaining = planned
        wait_until(lambda planned=planned: distances and distances[-1].data == planned)
    assert [message.data for message in distances] == [5, 6, 0.125]


@pytest.mark.parametrize(
    ("travel", "positions", "outcomes"),
    [((0.04, 0), [0.03, 0.06, 0.011, 0.01, 0.007], "SSSFF"), ((0, 0.8), [0.5, 0.78], "SF")],
)
def test_a_grasp_needs_no_stall_if_it_ends_well_short_of_closed(
    mission, robot, operator, travel, positions, outcomes
):
    def play(goal):
        goal.end(position=positions[goal.number - 1], reached_goal=True)

    robot.action(GripperCommand, GRIPPER, script=play)
    leaves = "<ForceSuccess><CloseGripper/></ForceSuccess>" * len(positions)
    gripper = {"open": travel[0], "closed": travel[1]}
    mission(f"<Sequence>{leaves}</Sequence>", stay=True, gripper=gripper)
    assert operator.state("succeeded")["outcomes"][2::2] == outcomes


def test_a_low_reading_counts_only_once_it_has_lasted(mission, robot, operator):
    clock = Clock(clock=Time(sec=100))
    robot.stream("/clock", clock)
    battery = BatteryState(percentage=0.6)
    robot.stream("battery_state", battery)
    levels = robot.collect(Float64, "level", LATCHED)
    guard = '<CheckBattery min="0.3" low_for="5" level="{level}"/>'
    process = mission(
        f'<ReactiveSequence>{guard}<Sleep msec="600000"/></ReactiveSequence>',
        battery=TRUSTING,
        bridge={"to_topics": [{"topic": "level", "type": "std_msgs/Float64", "key": "level"}]},
        parameters={"use_sim_time": "true"},
    )
    for level, seconds in [(0.6, 1), (0.15, 4), (0.6, 1), (0.15, 3), (0.14, 1)]:
        battery.percentage = level
        wait_until(lambda level=level: levels and levels[-1].data == level)
        clock.clock = Time(sec=clock.clock.sec + seconds)
        assert operator.after_ticks(2)["state"] == "running"
    clock.clock = Time(sec=clock.clock.sec + 2)
    assert process.wait() == 1
    assert "the battery is at 14.0%, below 30%" in process.output
