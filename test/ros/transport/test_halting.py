"""However a leaf is halted, its goal is not left running, and no two goals overlap."""

import signal

import pytest
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool, Int32
from std_srvs.srv import SetBool

from support.operating import FINISHED, LATCHED
from support.scripted import NEVER, reported
from support.waiting import wait_until

DRIVE = '<ApproachObject name="drive" target="1;0;0"/>'
GO_BRIDGE = {
    "from_topics": [
        {"topic": "go", "type": "std_msgs/msg/Bool", "field": "data", "key": "go", "required": True}
    ]
}
LIGHTS = '<CallService service="lights" type="std_srvs/srv/SetBool" request="data: {}"/>'


def while_go(body):
    """Runs `body` while the topic `go` is true; otherwise the leaf `idle` waits for that."""
    return f"""<ReactiveFallback>
      <ReactiveSequence><ScriptCondition code="go"/>{body}</ReactiveSequence>
      <Wait name="idle" wait_duration="1000"/>
    </ReactiveFallback>"""


@pytest.fixture
def go(robot):
    publisher = robot.publisher(Bool, "go", LATCHED)
    publisher.publish(Bool(data=True))
    return lambda value: publisher.publish(Bool(data=value))


def test_goal_accepted_after_its_leaf_was_halted_is_cancelled(mission, navigation, operator, go):
    navigation.defaults["acknowledge_after"] = NEVER
    mission(while_go(DRIVE), bridge=GO_BRIDGE)
    goal = navigation.goal(1)
    go(False)
    operator.running("idle")
    operator.after_ticks(5)
    goal.acknowledge_after = 0
    assert navigation.saw("end", 1).ended == "canceled"
    assert navigation.events == [("goal", 1), ("accepted", 1), ("cancel", 1), ("end", 1)]


def test_goal_accepted_after_the_acknowledge_timeout_is_cancelled_and_no_other(
    mission, navigation, operator, robot
):
    other_client = robot.call(ActionClient, robot.node, NavigateToPose, "navigate_to_pose")
    wait_until(other_client.server_is_ready)
    robot.call(other_client.send_goal_async, NavigateToPose.Goal())
    others = navigation.saw("accepted", 1)

    navigation.defaults["acknowledge_after"] = NEVER
    process = mission(DRIVE, timeouts={"acknowledge": 0.3})
    assert "did not acknowledge the goal in 0.3 s" in operator.state("stopping")["message"]
    navigation.goal(2).acknowledge_after = 0
    assert process.wait() == 1
    assert navigation.goal(2).ended == "canceled"
    assert navigation.running() == [others]
    assert not others.cancel_requested


def test_second_goal_of_a_leaf_is_cancelled_when_halted_at_once(mission, navigation, operator, go):
    mission(while_go(f'<Repeat num_cycles="2">{DRIVE}</Repeat>'), bridge=GO_BRIDGE)
    navigation.goal(1).end()
    navigation.goal(2)
    go(False)
    assert navigation.saw("end", 2).ended == "canceled"
    assert ("cancel", 1) not in navigation.events


def test_halt_that_crosses_the_result_ends_the_mission_once(mission, navigation, operator):
    navigation.defaults["brakes_for"] = NEVER
    process = mission(DRIVE, stay=True)
    goal = navigation.saw("accepted", 1)
    operator.do("abort")
    navigation.saw("cancel", 1)
    operator.do("abort")
    goal.end("succeed")
    assert operator.state(*FINISHED)["state"] == "aborted"
    assert not operator.call("abort").success
    process.interrupt()
    assert process.wait() == 0
    assert process.output.count("Mission aborted") == 1
    assert "succeeded" not in process.output
    assert "Traceback" not in process.output


def test_result_of_an_old_goal_is_not_taken_for_the_new_one(mission, navigation, operator, go):
    navigation.defaults["brakes_for"] = NEVER
    process = mission(while_go(DRIVE), bridge=GO_BRIDGE)
    old = navigation.saw("accepted", 1)
    go(False)
    navigation.saw("cancel", 1)
    go(True)
    operator.running("drive")
    old.end("succeed")
    new = navigation.saw("accepted", 2)
    assert operator.after_ticks(3)["running"][0]["name"] == "drive"
    new.end("abort", error_msg="its own result")
    operator.running("idle")
    assert reported("its own result") in "".join(operator.status()["reasons"].values())
    assert process.returncode is None


def test_low_battery_preempts_a_drive_only_after_it_has_braked(
    mission, navigation, operator, robot
):
    battery = BatteryState(percentage=0.9)
    robot.stream("battery_state", battery)
    navigation.defaults["brakes_for"] = NEVER
    mission(
        f"""<ReactiveSequence>
          <Script code="@checks += 1"/>
          <Fallback><CheckBattery min="0.2"/><Recharge/></Fallback>
          {DRIVE}
        </ReactiveSequence>""",
        "--set",
        "checks=0",
        places={"dock": [5, 0, 0]},
        battery={"max_age": 600},
        bridge={"to_topics": [{"key": "checks", "topic": "checks", "type": "std_msgs/Int32"}]},
    )
    checks = robot.collect(Int32, "checks")
    drive = navigation.saw("accepted", 1)
    battery.percentage = 0.1
    navigation.saw("cancel", 1)
    before = len(checks)
    operator.status(lambda s: "previous goal" in s["running"][0]["message"])
    wait_until(lambda: len(checks) > before + 5)
    assert len(navigation.goals) == 1
    drive.brakes_for = navigation.defaults["brakes_for"] = 0
    assert navigation.goal(2).x == 5
    assert navigation.events[2:5] == [("cancel", 1), ("end", 1), ("goal", 2)]


def test_leaf_fails_rather_than_overlap_a_goal_that_does_not_end(mission, navigation, go):
    navigation.defaults["brakes_for"] = NEVER
    process = mission(
        f"""<Fallback>
          <ReactiveSequence><ScriptCondition code="go"/>{DRIVE}</ReactiveSequence>
          <ApproachObject target="2;0;0"/>
        </Fallback>""",
        bridge=GO_BRIDGE,
        timeouts={"cancel": 0.5},
        goals={"if_stuck": "fail"},
    )
    navigation.saw("accepted", 1)
    go(False)
    assert process.wait() == 1
    assert "has not ended its previous goal in 0.5 s" in process.output
    assert len(navigation.goals) == 1


def test_refused_cancel_is_repeated(mission, navigation, operator):
    navigation.defaults["refusals"] = 2
    process = mission(DRIVE)
    navigation.saw("accepted", 1)
    operator.do("abort")
    assert process.wait() == 1
    assert navigation.events[2:] == [("refused", 1), ("refused", 1), ("cancel", 1), ("end", 1)]


@pytest.mark.parametrize("how", ["guard", "abort", "ctrl-c"])
def test_clean_up_completes_after_a_halt(mission, navigation, operator, robot, go, how):
    lights = robot.service(SetBool, "lights", success=True)
    body = f"""<Finally timeout="60">
      <Sequence>{LIGHTS.format("true")}{DRIVE}</Sequence>
      <Sequence>{LIGHTS.format("false")}<SaySomething message="dark"/></Sequence>
    </Finally>"""
    process = mission(while_go(body), bridge=GO_BRIDGE)
    navigation.saw("accepted", 1)
    halt = {"guard": lambda: go(False), "abort": lambda: operator.do("abort")}
    halt.get(how, process.interrupt)()
    process.wait_for_line("Robot says: dark")
    assert [request.data for request in lights.requests] == [True, False]
    assert navigation.saw("end", 1).ended == "canceled"


def test_instant_clean_up_does_not_end_the_mission_before_the_halt_is_through(
    mission, navigation, operator
):
    navigation.defaults["brakes_for"] = NEVER
    mission(
        f"""<Parallel>
          <Finally><Wait wait_duration="1000"/><AlwaysSuccess/></Finally>{DRIVE}
        </Parallel>""",
        stay=True,
    )
    goal = navigation.saw("accepted", 1)
    assert operator.call("abort").message == "stopping"
    goal.brakes_for = 0
    operator.state("aborted")
    assert goal.ended == "canceled"


def test_shutdown_cancels_the_goal_of_a_clean_up_that_takes_too_long(mission, navigation):
    process = mission(f'<Finally timeout="600">{DRIVE}<ApproachObject target="2;0;0"/></Finally>')
    navigation.saw("accepted", 1)
    process.interrupt()
    assert process.wait() == 130
    assert "cut short by the shutdown" in process.output
    wait_until(lambda: not navigation.running())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_cancels_the_goal_before_the_process_ends(mission, navigation, number):
    navigation.defaults["brakes_for"] = 0.2
    process = mission(DRIVE)
    goal = navigation.saw("accepted", 1)
    process.send_signal(number)
    process.send_signal(number)
    assert process.wait() == 130
    assert goal.ended == "canceled"
    assert f"Mission aborted: interrupted by {number.name}" in process.output
    assert "Traceback" not in process.output
    assert "Interrupted again" not in process.output


def test_shutdown_does_not_wait_for_ever_for_a_server_that_refuses(mission, navigation):
    navigation.defaults["refusals"] = 1000
    process = mission(DRIVE, stay=True)
    navigation.saw("accepted", 1)
    process.interrupt()
    assert process.wait() == 0
    assert "did not confirm the cancel" in process.output


def test_a_later_signal_exits_at_once(mission, navigation):
    navigation.defaults["refusals"] = 1000
    process = mission(DRIVE)
    navigation.saw("accepted", 1)
    process.interrupt()
    # Cancels are repeated a second apart.
    wait_until(lambda: navigation.events.count(("refused", 1)) >= 2)
    process.interrupt()
    assert process.wait() == 130
    assert "Interrupted again" in process.output


def test_exception_in_a_leaf_cancels_the_goals_of_the_others(mission, navigation, go, tmp_path):
    (tmp_path / "faulty.py").write_text(
        "from bt_mission import Status\n"
        "def register(factory):\n"
        "    factory.register('Divide', lambda by=1: 1 / by and Status.RUNNING)\n"
    )
    process = mission(
        f'<Parallel>{DRIVE}\n<Divide by="{{go}}"/></Parallel>',
        "--plugin",
        "faulty.py",
        bridge=GO_BRIDGE,
    )
    goal = navigation.saw("accepted", 1)
    go(False)
    assert process.wait() == 1
    assert goal.ended == "canceled"
    assert "Mission failed: tree.xml:3: Divide: ZeroDivisionError" in process.output
