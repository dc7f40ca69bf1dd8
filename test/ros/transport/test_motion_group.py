"""Nothing starts to move while a halted goal of another server runs on."""

import signal

import pytest
from control_msgs.action import GripperCommand
from std_srvs.srv import SetBool
from test_msgs.action import Fibonacci

from support.scripted import NEVER

DRIVE = '<ApproachObject name="drive" target="1;0;0"/>'
OPEN = '<OpenGripper name="open"/>'
GRIPPER = "gripper_controller/gripper_cmd"
COUNT = '<SendGoal action="count" type="test_msgs/action/Fibonacci"/>'
LIFT = '<CallService service="lift" type="std_srvs/srv/SetBool"/>'
HALTED_GOAL = "the halted goal of '/navigate_to_pose'"


def on_halt(body, first=DRIVE):
    return f'<OnEvent event="halt" mode="transfer">{first}{body}</OnEvent>'


def halt(operator, server):
    server.saw("accepted", 1)
    operator.fire("halt")


def held(operator, by=HALTED_GOAL):
    operator.status(lambda s: any(by in leaf["message"] for leaf in s.get("running", ())))


@pytest.fixture
def gripper(robot):
    return robot.action(GripperCommand, GRIPPER, runs_for=0)


@pytest.fixture
def braking(navigation):
    navigation.defaults["brakes_for"] = NEVER
    return navigation


def test_members_wait_for_the_base_to_stop(mission, braking, gripper, robot, operator):
    count = robot.action(Fibonacci, "count", runs_for=0)
    lift, suction = (robot.service(SetBool, name, success=True) for name in ("lift", "suction"))
    by_type = f'<SendGoal action="{GRIPPER}" type="control_msgs/action/GripperCommand"/>'
    process = mission(
        on_halt(f"<Parallel>{OPEN}{by_type}{COUNT}{LIFT}</Parallel>"),
        gripper={"interface": "set_bool", "service": "suction"},
        goals={"motion": ["count", "/lift"]},
    )
    halt(operator, braking)
    operator.status(lambda s: [HALTED_GOAL in x["message"] for x in s["running"]] == [True] * 4)
    sent = (gripper.goals, count.goals, lift.requests, suction.requests)
    assert not any(sent)
    braking.goal(1).brakes_for = 0
    assert process.wait() == 0
    assert all(sent)


def test_others_and_exempt_servers_do_not_wait(mission, braking, gripper, robot, operator):
    robot.action(Fibonacci, "count", runs_for=0)
    robot.service(SetBool, "lift", success=True)
    mission(on_halt(f"<Sequence>{COUNT}{LIFT}{OPEN}</Sequence>"), goals={"not_motion": GRIPPER})
    halt(operator, braking)
    gripper.saw("end", 1)
    assert not braking.goal(1).ended
    braking.goal(1).brakes_for = 0


def test_added_server_holds_the_others_back(mission, gripper, robot, operator):
    count = robot.action(Fibonacci, "count", brakes_for=NEVER)
    process = mission(on_halt(OPEN, first=COUNT), goals={"motion": "count"})
    halt(operator, count)
    held(operator, by="the halted goal of '/count'")
    count.goal(1).brakes_for = 0
    assert process.wait() == 0


def test_goal_that_was_not_halted_holds_nothing_back(mission, navigation, gripper):
    process = mission(f'<Parallel>{DRIVE}<Repeat num_cycles="2">{OPEN}</Repeat></Parallel>')
    gripper.saw("end", 2)
    navigation.saw("accepted", 1).end()
    assert process.wait() == 0


@pytest.mark.parametrize(
    ("base", "if_stuck", "opens"),
    [
        ({}, "send_next", True),
        ({}, "fail", False),
        ({"gives_feedback": True}, "send_next", False),
        ({"refusals": 1000}, "send_next", False),
    ],
    ids=["stuck and silent", "set to fail", "still reporting", "refusing"],
)
def test_leaf_fails_without_a_stop_and_only_a_silent_stuck_goal_lets_the_next_one_move(
    mission, braking, gripper, operator, base, if_stuck, opens
):
    braking.defaults.update(base)
    mission(
        on_halt(f"<Fallback>{OPEN}{OPEN}</Fallback>"),
        stay=True,
        timeouts={"cancel": 1},
        goals={"if_stuck": if_stuck},
    )
    halt(operator, braking)
    status = operator.state("succeeded", "failed")
    assert (status["state"] == "succeeded", len(gripper.goals)) == (opens, opens)
    assert f"{HALTED_GOAL} has not ended in 1 s" in "".join(status["reasons"].values())


def test_goal_of_an_earlier_mission_holds_the_next_back(mission, braking, gripper, operator):
    braking.defaults["gives_feedback"] = True
    body = f'<IfThenElse><ScriptCondition code="first"/>{DRIVE}{OPEN}</IfThenElse>'
    mission(body, stay=True, blackboard={"first": True}, timeouts={"cancel": 1})
    braking.saw("accepted", 1)
    operator.do("abort")
    operator.state("aborted")
    operator.set(inputs=["first=false"])
    operator.do("start")
    assert HALTED_GOAL in operator.state("failed")["message"]
    assert not gripper.goals


def test_inherited_goal_that_still_reports_holds_the_resumed_run_back(mission, braking, gripper):
    braking.defaults["gives_feedback"] = True
    gripper.defaults["runs_for"] = NEVER
    body, journal = f"<Parallel>{OPEN}{DRIVE}</Parallel>", ("--journal", "run.db")
    process = mission(body, *journal)
    braking.saw("accepted", 1)
    gripper.saw("accepted", 1)
    process.send_signal(signal.SIGKILL)
    process.wait()
    # The drive's next goal is sent, and its server runs both.
    resumed = mission(body, *journal, "--resume", timeouts={"cancel": 2})
    assert resumed.wait() == 1
    assert f"{HALTED_GOAL} has not ended in 2 s" in resumed.output
    assert len(gripper.goals) == 1
