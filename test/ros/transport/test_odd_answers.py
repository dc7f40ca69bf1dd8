"""Results that never come, servers of another type, and goals that another client takes over."""

import pytest
from control_msgs.action import GripperCommand
from diagnostic_msgs.msg import DiagnosticArray
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.task import Future
from std_srvs.srv import SetBool
from test_msgs.action import Fibonacci

from support.waiting import wait_until

DRIVE = '<ApproachObject name="drive" target="1;0;0"/>'
COUNT = '<SendGoal action="count" type="test_msgs/action/Fibonacci" {}/>'
IDLE = '<Wait name="idle" wait_duration="1000"/>'
NEEDED = "lists the goal as succeeded, but its result, which this leaf needs, did not come"


def without_results(robot, action_type, name, **options):
    server = robot.action(action_type, name, runs_for=0, keep_results=600, **options)
    server.server._send_result_response = lambda *_: None
    return server


def test_leaf_ends_by_the_listed_status_unless_it_needs_the_result(mission, robot, operator):
    without_results(robot, NavigateToPose, "navigate_to_pose")
    without_results(robot, Fibonacci, "count")
    gripper = without_results(robot, GripperCommand, "gripper_controller/gripper_cmd")
    gripper.script = lambda goal: goal.end("abort" if goal.number == 1 else "succeed")
    needy = COUNT.format('result="{numbers}"')
    process = mission(
        f"""<Sequence>
          {DRIVE}{COUNT.format("")}
          <Fallback>{needy}<CloseGripper/><CloseGripper/>{IDLE}</Fallback>
        </Sequence>""",
        timeouts={"response": 0.3},
    )
    closed, aborted, count = operator.running("idle")["reasons"].values()
    assert f"'/count' {NEEDED}" in count
    assert aborted.endswith("gripper_cmd' aborted the goal")
    assert NEEDED in closed
    process.wait_for_line("'/navigate_to_pose' lists a goal as ended, but its result did not come")


def test_result_that_the_server_has_dropped_counts_as_missing(mission, navigation, operator):
    send, unknown = navigation.server._send_result_response, Future()
    unknown.set_result(NavigateToPose.Impl.GetResultService.Response())
    navigation.server._send_result_response = lambda header, _: send(header, unknown)
    process = mission(DRIVE)
    goal = navigation.saw("accepted", 1)
    operator.after_heartbeats(1)
    goal.end()
    assert process.wait() == 0
    assert "The leaf goes by the listed status" in process.output


def test_result_that_cannot_be_converted_counts_as_missing(mission, navigation, tmp_path):
    (tmp_path / "strict.py").write_text(
        "from nav2_msgs.action import NavigateToPose\n"
        "def refuse(self, value):\n"
        "    if value:\n"
        "        raise ValueError('unreadable')\n"
        "    self._status = value\n"
        "def register(factory):\n"
        "    response = NavigateToPose.Impl.GetResultService.Response\n"
        "    response.status = response.status.setter(refuse)\n"
    )
    navigation.defaults["runs_for"] = 0
    process = mission(DRIVE, "--plugin", "strict.py", timeouts={"response": 0.3})
    assert process.wait() == 0
    assert "The leaf goes by the listed status" in process.output


def test_servers_of_another_type_are_named_as_that(mission, robot, operator):
    robot.action(Fibonacci, "navigate_to_pose")
    robot.service(SetBool, "horn")
    diagnostics = robot.collect(DiagnosticArray, "/diagnostics")
    horn = '<CallService service="horn" type="std_srvs/srv/Trigger"/>'
    mission(f"<Fallback>{DRIVE}{horn}{IDLE}</Fallback>", timeouts={"server": 1000})
    assert sorted(operator.running("idle")["reasons"].values()) == [
        "the action server '/navigate_to_pose' is of type test_msgs/action/Fibonacci, "
        "not nav2_msgs/action/NavigateToPose",
        "the service '/horn' is of type std_srvs/srv/SetBool, not std_srvs/srv/Trigger",
    ]
    wait_until(lambda: "/horn: is of type std_srvs/srv/SetBool" in str(diagnostics[-1:]))


def test_client_of_another_type_is_not_taken_for_a_server(mission, robot):
    robot.call(robot.node.create_client, SetBool, "horn")
    horn = '<CallService service="horn" type="std_srvs/srv/Trigger"/>'
    process = mission(horn, timeouts={"server": 2.5})
    assert process.wait() == 1
    assert "did not appear in 2.5 s" in process.output


@pytest.mark.parametrize("other_goal", ["takes over", "came first", "has long run beside it"])
def test_abort_says_whether_another_client_took_over(
    mission, navigation, robot, operator, other_goal
):
    client = robot.call(ActionClient, robot.node, NavigateToPose, "navigate_to_pose")
    wait_until(client.server_is_ready)

    def send_other():
        number = len(navigation.goals) + 1
        robot.call(client.send_goal_async, NavigateToPose.Goal())
        navigation.saw("accepted", number)

    if other_goal == "came first":
        send_other()
    process = mission(DRIVE)
    own = navigation.saw("accepted", 2 if other_goal == "came first" else 1)
    if other_goal != "came first":
        send_other()
    if other_goal == "has long run beside it":
        operator.after_ticks(35)
    own.end("abort")
    assert process.wait() == 1
    assert "aborted the goal" in process.output
    assert ("pre-empted by another client" in process.output) == (other_goal == "takes over")
