"""Pause, step, breakpoints, events and parameters."""

import json
import time

from rcl_interfaces.srv import DescribeParameters

from support.scripted import reported
from support.waiting import wait_until

PATROL = """<ForEach items="a;b;c;d;e" item="{place}">
  <ApproachObject name="drive" target="{place}"/>
</ForEach>"""
PLACES = {name: [number, 0, 0] for number, name in enumerate("abcde", 1)}


def test_pause_stops_the_robot_and_resume_goes_on_at_the_same_waypoint(
    mission, navigation, operator
):
    process = mission(PATROL, places=PLACES)
    navigation.goal(1).end()
    navigation.goal(2).end()
    navigation.saw("accepted", 3)
    operator.do("pause")
    assert navigation.saw("end", 3).ended == "canceled"
    assert not operator.call("pause").success
    assert not operator.call("start").success
    navigation.defaults["runs_for"] = 0
    operator.do("resume")
    assert process.wait() == 0
    assert [goal.x for goal in navigation.goals] == [1, 2, 3, 3, 4, 5]


def test_pause_runs_no_clean_up_and_suspends_one_that_is_under_way(mission, navigation, operator):
    process = mission(
        """<OnEvent event="next" mode="transfer">
          <Finally timeout="600">
            <ApproachObject target="1;0;0"/><ApproachObject target="2;0;0"/>
          </Finally>
          <AlwaysSuccess/>
        </OnEvent>"""
    )
    for number, command in enumerate(["pause", "next", "pause"], 1):
        navigation.saw("accepted", number)
        if command == "next":
            operator.fire("next")
        else:
            operator.do("pause")
            navigation.saw("end", number)
            operator.do("resume")
    navigation.goal(4).end()
    assert process.wait() == 0
    assert [goal.x for goal in navigation.goals] == [1, 1, 2, 2]


def test_breakpoint_holds_the_first_tick_and_each_step_runs_one_action(
    mission, navigation, operator
):
    process = mission(
        """<ReactiveSequence>
          <Script code="guard := 1"/>
          <Sequence>
            <SaySomething name="first" message="one"/>
            <ApproachObject name="drive" target="1;0;0"/>
            <SaySomething name="third" message="three"/>
            <SaySomething name="fourth" message="four"/>
          </Sequence>
        </ReactiveSequence>""",
        parameters={"breakpoints": "first"},
    )
    assert "before SaySomething 'first' (tree.xml:5)" in operator.state("paused")["message"]
    assert process.stdout == ""

    operator.do("step")
    operator.status(lambda status: status["held_at"] == 4)
    process.wait_for_line("one")
    assert not navigation.goals

    operator.do("step")
    navigation.goal(1).end()
    operator.status(lambda status: status["held_at"] == 5)
    assert all(result.successful for result in operator.set(breakpoints=["#6"]))
    operator.do("resume")
    assert operator.status(lambda status: status["held_at"] == 6)["breakpoints"] == [6]
    operator.do("resume")
    assert process.wait() == 0
    assert process.stdout.replace("Robot says: ", "").split() == ["one", "three", "four"]


def test_events_reach_their_handler_and_others_are_logged(mission, navigation, operator):
    process = mission(
        """<OnEvent event="greet" payload="{who}">
          <ApproachObject target="1;0;0"/>
          <SaySomething message="{who}"/>
        </OnEvent>"""
    )
    navigation.saw("accepted", 1)
    for text in (
        "unknown",
        '{"event": 3}',
        "{broken",
        json.dumps({"event": "greet", "payload": "Ada"}),
    ):
        operator.fire(text)
    navigation.goal(2).end()
    assert process.wait() == 0
    assert process.stdout == "Robot says: Ada\n"
    assert navigation.goal(1).ended == "canceled"
    assert process.output.count("Dropped the event") == 3
    assert "no node handles the event 'unknown'" in process.output


def test_only_a_later_abort_gives_up_a_clean_up(mission, navigation, operator):
    process = mission(
        """<Finally timeout="600">
          <ApproachObject target="1;0;0"/><ApproachObject target="2;0;0"/>
        </Finally>""",
        stay=True,
    )
    navigation.saw("accepted", 1)
    began = time.monotonic()
    wait_until(lambda: operator.call("abort").message != "stopping", interval=0.1)
    assert time.monotonic() - began >= 3
    assert [goal.ended for goal in navigation.goals] == ["canceled", "canceled"]
    process.wait_for_line("clean-up ApproachObject was aborted")


def test_parameters_are_described_and_checked(mission, operator, robot):
    mission("<AlwaysSuccess/>", stay=True, parameters={"tick_rate": 50})
    operator.state("succeeded")
    (refused,) = operator.set(tree=3)
    assert refused.reason == "the parameter 'tree' must be text, not 3"
    client = robot.call(robot.node.create_client, DescribeParameters, "mission/describe_parameters")
    wait_until(client.service_is_ready)
    names = ["tree", "inputs", "config", "tick_rate", "journal", "resume", "autostart"]
    answer = robot.call(client.call_async, DescribeParameters.Request(names=names))
    wait_until(answer.done)
    assert [bool(each.description) for each in answer.result().descriptors] == [True] * len(names)


def test_log_names_running_actions_and_failures_that_were_handled(mission, navigation):
    process = mission(
        """<Fallback>
          <ApproachObject name="first" target="1;0;0"/>
          <ApproachObject name="second" target="2;0;0"/>
        </Fallback>"""
    )
    process.wait_for_line("tree.xml:3: ApproachObject 'first' is running")
    navigation.goal(1).end("abort", error_msg="blocked")
    failure = process.wait_for_line("tree.xml:3: ApproachObject 'first' failed: ")
    assert reported("blocked") in failure
    process.wait_for_line("tree.xml:4: ApproachObject 'second' is running")


def test_names_and_values_reach_the_terminal_without_escapes(mission):
    process = mission(
        '<Sequence><SaySomething message="{text}"/><Ask question="{text}" timeout="0"/></Sequence>',
        blackboard={"text": "\x1b[2Jcafé"},
    )
    assert process.wait() == 1
    assert process.output.count("[2Jcafé") == 2
    assert "\x1b[2J" not in process.output
