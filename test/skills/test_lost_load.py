"""The gripper's joint tells of a lost load, and raises no false alarm."""

import pytest
from control_msgs.action import GripperCommand
from sensor_msgs.msg import JointState

from support.scripted import NEVER
from support.waiting import wait_until

CARRY = '<Sequence><CloseGripper/><ApproachObject name="carry" target="1;0"/>{}</Sequence>'
GRASP = {"position": 0.04, "stalled": True}


@pytest.fixture
def gripper(robot):
    return robot.action(GripperCommand, "gripper_controller/gripper_cmd", runs_for=0, result=GRASP)


def stream(robot, **positions):
    message = JointState(name=list(positions), position=list(positions.values()))
    robot.stream("joint_states", message, period=0.02)
    return message


@pytest.mark.parametrize(("joint", "position"), [("left_finger_joint", 0.0), ("jaw", 0.08)])
def test_fingers_that_close_or_open_on_the_way_end_the_drive(
    mission, robot, operator, navigation, gripper, joint, position
):
    stream(robot, wheel=0.04)
    fingers = stream(robot, **{joint: 0.04})
    run = mission(CARRY.format(""), gripper={"joint": "jaw"} if joint == "jaw" else {})
    navigation.goal(1)
    operator.after_ticks(10)
    fingers.position = [position]
    assert run.wait() == 1 and "the robot has lost a load, on the way to 1;0" in run.output
    wait_until(lambda: navigation.goal(1).cancel_requested)


def test_a_load_that_goes_before_its_joint_has_shown_it_is_missed(
    mission, robot, operator, navigation, gripper
):
    fingers = stream(robot, finger=0.04)
    run = mission(CARRY.format('<CloseGripper/><ApproachObject target="2;0"/>'))
    navigation.goal(1)
    operator.after_ticks(10)
    gripper.defaults["runs_for"] = NEVER
    navigation.goal(1).end()
    gripper.saw("accepted", 2)
    fingers.position = [0.0]
    gripper.goal(2).end(position=0.06, stalled=True)
    assert run.wait() == 1 and "the robot has lost a load" in run.output


def test_joints_that_never_showed_the_grasp_raise_no_alarm(
    mission, robot, operator, navigation, gripper
):
    # One that nothing drives, one from before the grasp, one in other units, and no finger at all.
    stream(robot, gripper_joint=0.0, finger_joint=0.08, other_finger=0.7)
    wheel = stream(robot, wheel=0.04)
    run = mission(CARRY.format("<IsHolding/>"))
    navigation.goal(1)
    operator.after_ticks(5)
    wheel.position = [0.0]
    operator.after_ticks(5)
    navigation.goal(1).end()
    assert run.wait() == 0


def test_a_second_grasp_on_nothing_leaves_no_load(mission, navigation, gripper):
    navigation.defaults["runs_for"] = 0
    gripper.script = lambda goal: goal.number == 2 and goal.end(position=0.0, reached_goal=True)
    run = mission(CARRY.format("<Fallback><CloseGripper/><IsHolding/></Fallback>"))
    assert run.wait() == 1 and "the robot holds nothing" in run.output
