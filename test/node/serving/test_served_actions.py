"""The configuration's `actions`, as rclpy's own action client meets them."""

import math
import signal

import pytest
from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from test_msgs.action import Fibonacci

from bt_mission.config.actions import ServedAction
from bt_mission.engine.errors import NOWHERE
from bt_mission.node.actions import ActionFields
from bt_mission.share import share_path
from support.tree_files import command
from support.waiting import wait_until

SUCCEEDED, CANCELED = GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_CANCELED
ABORTED = GoalStatus.STATUS_ABORTED
GO = {
    "type": "nav2_msgs/action/NavigateToPose",
    "mission_field": "behavior_tree",
    "inputs": {"to": "pose"},
    "reason": "error_msg",
    "result": {"failed": {"error_code": 7}},
    "feedback": {"to": "current_pose"},
}
COUNT = {"type": "test_msgs/action/Fibonacci", "mission": "Count", "inputs": {"n": "order"}}
COUNT_MODEL = (
    '<SubTree ID="Count"><input_port name="n" type="int"/><output_port name="all"/></SubTree>'
)


class Caller:
    def __init__(self, robot, action_type=NavigateToPose, name="go"):
        self.feedback = []
        self._robot, self._services = robot, {}
        self.heard = robot.collect(action_type.Impl.FeedbackMessage, f"{name}/_action/feedback")
        self._client = robot.call(ActionClient, robot.node, action_type, name)
        wait_until(lambda: robot.call(self._client.server_is_ready))

    def answer(self, future):
        wait_until(future.done)
        return future.result()

    def send(
        self,
        goal,
    ):
        send = self._client.send_goal_async
        return self.answer(self._robot.call(send, goal, self.feedback.append))

    def go(
        self,
        x,
        mission="Go",
    ):
        goal = NavigateToPose.Goal(behavior_tree=mission)
        goal.pose.header.frame_id, goal.pose.pose.position.x = "map", float(x)
        return self.send(goal)

    def ask_result(self, handle):
        return self._robot.call(handle.get_result_async)

    def result(self, handle):
        return self.answer(self.ask_result(handle))

    def cancel(self, handle):
        return self.answer(self._robot.call(handle.cancel_goal_async))

    def call(self, kind, name, request):
        """For requests that rclpy's action client cannot make."""
        if name not in self._services:
            create = self._robot.node.create_client
            self._services[name] = self._robot.call(create, kind, f"go/_action/{name}")
        client = self._services[name]
        wait_until(client.service_is_ready)
        return self._robot.call(client.call_async, request)


def job_id(handle):
    return bytes(handle.goal_id.uuid).hex()


@pytest.fixture
def caller(serving, robot, navigation):
    serving.configure(actions={"go": GO})
    serving.start()
    return Caller(robot)


def test_a_goal_is_a_job_and_ends_as_that_does(serving, navigation, caller):
    first, second = caller.go(1.5), caller.go(2)
    assert serving.client.job(job_id(second)).state == "queued"
    assert navigation.goal(1).x == 1.5
    assert wait_until(lambda: caller.feedback)[0].feedback.current_pose.pose.position.x == 1.5
    navigation.goal(1).end()
    assert caller.result(first).status == SUCCEEDED
    navigation.goal(2).end("abort")
    ended = caller.result(second)
    assert (ended.status, ended.result.error_code) == (ABORTED, 7)
    assert ended.result.error_msg == serving.client.job(job_id(second)).reason != ""
    assert caller.cancel(second).return_code == CancelGoal.Response.ERROR_GOAL_TERMINATED


def test_a_refused_goal_says_why_and_a_repeated_one_runs_once(serving, navigation, caller):
    running = caller.go(1)
    for x, mission, cause in [(1, "Gone", "there is no mission 'Gone'"), (math.nan, "Go", "NaN")]:
        ended = caller.result(caller.go(x, mission))
        assert ended.status == ABORTED and cause in ended.result.error_msg
    for x, accepted in [(1, True), (2, False)]:
        request = NavigateToPose.Impl.SendGoalService.Request(goal_id=running.goal_id)
        request.goal.behavior_tree, request.goal.pose.header.frame_id = "Go", "map"
        request.goal.pose.pose.position.x = float(x)
        sent = caller.call(NavigateToPose.Impl.SendGoalService, "send_goal", request)
        assert caller.answer(sent).accepted == accepted
    navigation.goal(1).end()
    assert caller.result(running).status == SUCCEEDED
    assert [job.id for job in serving.client.jobs()] == [job_id(running)]


def test_cancelling_one_goal_and_all(serving, navigation, caller):
    goals = [caller.go(x) for x in (1, 2, 3)]
    results = list(map(caller.ask_result, goals))
    navigation.saw("accepted", 1)
    assert len(caller.cancel(goals[1]).goals_canceling) == 1
    assert caller.answer(results[1]).status == CANCELED and not results[0].done()
    everything = caller.call(CancelGoal, "cancel_goal", CancelGoal.Request())
    assert len(caller.answer(everything).goals_canceling) == 2
    assert [caller.answer(result).status for result in results] == [CANCELED] * 3
    assert [goal.ended for goal in navigation.goals] == ["canceled"]


def test_a_preempted_job_s_goal_stays_active(serving, robot, navigation):
    serving.configure(actions={"go": GO, "hurry": {**GO, "priority": 1, "preempt": True}})
    serving.start()
    caller, urgent = Caller(robot), Caller(robot, name="hurry")
    slow = caller.go(1)
    result = caller.ask_result(slow)
    navigation.saw("accepted", 1)
    wait_until(lambda: slow.status == GoalStatus.STATUS_EXECUTING)
    hurried = urgent.go(2)
    navigation.goal(2).end()
    assert urgent.result(hurried).status == SUCCEEDED and not result.done()
    navigation.goal(3).end()
    assert caller.answer(result).status == SUCCEEDED
    assert [goal.x for goal in navigation.goals] == [1, 2, 1]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_job_goes_on_after_a_restart_and_so_does_its_goal(serving, navigation, caller, number):
    goal = caller.go(1)
    result = caller.ask_result(goal)
    navigation.saw("accepted", 1)
    wait_until(lambda: len(caller.feedback) > 1)
    serving.restart(number)
    if number == signal.SIGTERM:
        ended = caller.answer(result)
        assert ended.status == ABORTED and "goes on after the restart" in ended.result.error_msg
    assert navigation.goal(2).x == 1
    heard = len(caller.heard)
    wait_until(lambda: len(caller.heard) > heard + 1, what="feedback from the new process")
    navigation.goal(2).end()
    # A killed server stays on the graph for a while, so a request may be sent to it alone.
    kind, asked = NavigateToPose.Impl.GetResultService, []

    def answered():
        asked.append(caller.call(kind, "get_result", kind.Request(goal_id=goal.goal_id)))
        return next((future.result() for future in asked if future.done()), None)

    assert wait_until(answered, interval=0.2).status == SUCCEEDED


def test_outputs_fill_the_result_and_a_goal_without_a_reason_field_is_rejected(serving, robot):
    serving.write({"Count": '<Script code="twice := n * 2"/>'}, COUNT_MODEL)
    count = {**COUNT, "outputs": {"all": "sequence"}}
    serving.configure(actions={"count": count}, blackboard={"all": [1, 2]}, jobs={"max_queued": 1})
    serving.start()
    caller = Caller(robot, Fibonacci, "count")
    ended = caller.result(caller.send(Fibonacci.Goal(order=3)))
    assert (ended.status, list(ended.result.sequence)) == (SUCCEEDED, [1, 2])
    serving.client.submit("Count", {"n": 1}, at="+1d")
    assert not caller.send(Fibonacci.Goal(order=3)).accepted
    serving.process.wait_for_line("the queue is full")


def test_an_output_that_does_not_fit_is_named_and_the_others_are_given():
    outputs = {"code": "error_code", "pose": "error_msg"}
    action = ServedAction(GO["type"], NOWHERE, "Go", outputs=outputs)
    warnings = []
    given = {"code": -1, "pose": "here"}
    result = ActionFields("go", action).result("succeeded", "", given, warnings.append)
    assert (result.error_code, result.error_msg) == (0, "here")
    assert warnings == ["'code' does not fit field 'error_code': -1 does not fit a uint16"]


def test_json_inputs(serving, robot, navigation):
    action = {"type": GO["type"], "mission": "Go", "json_inputs": "behavior_tree"}
    serving.configure(actions={"go": {**action, "reason": "error_msg"}})
    serving.start()
    caller = Caller(robot)
    unknown = '{"to": {"__type": "geometry_msgs/msg/Spot"}}'
    for text, cause in [("", "needs the input"), ("lab", "JSON"), ("{", "JSON"), (unknown, "Spot")]:
        assert cause in caller.result(caller.go(0, text)).result.error_msg
    caller.go(0, '{"to": "4;0"}')
    assert navigation.goal(1).x == 4


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"mission": "Cuont"}, "Did you mean 'Count'?"),
        ({"inputs": {}}, "needs the input 'n'"),
        ({"outputs": {"none": "sequence"}}, "has no output 'none'"),
        ({"type": "absent_msgs/action/Count"}, "is not installed"),
    ],
)
def test_serve_refuses_an_action_that_does_not_fit_its_mission(serving, changes, cause):
    serving.write({"Count": '<Script code="all := n"/>'}, COUNT_MODEL)
    serving.configure(actions={"count": COUNT | changes})
    process = serving.launch()
    process.wait_for_line(cause.replace("?", ""))
    assert process.wait() == 2


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("", "exactly one of"),
        ("mission_field: order", "must be a string"),
        ("mission: A, inputs: {n: ordr}", "Did you mean 'order'?"),
        ("mission: A, outputs: {n: sequence.0}", "an item of a list"),
        ("mission: A, feedback: {sequence: , b: {field: sequence}}", "filled twice"),
        ("mission: A, result: {failed: {sequence: 3}}", "is not a list"),
        ("mission: A, prority: 3", "Did you mean 'priority'?"),
    ],
)
def test_check_finds_faults_of_the_section(tmp_path, lines, cause):
    config = tmp_path / "config.yaml"
    config.write_text(f"actions:\n  count: {{type: test_msgs/action/Fibonacci, {lines}}}\n")
    code, _, err = command("check", str(share_path("config/mission.xml")), "--config", str(config))
    assert code == 2 and "config.yaml:2:" in err and cause in err
