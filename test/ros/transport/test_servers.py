"""Servers that die, restart, refuse or stay away."""

import signal

import pytest
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from nav2_msgs.action import NavigateToPose
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

from support.operating import LATCHED, SERVER_PROCESS, SUPPORT_PARENT, tree_text
from support.scripted import reported
from support.waiting import wait_until

DRIVE = '<ApproachObject name="drive" target="1;0;0"/>'


@pytest.fixture
def start_server(spawn):
    def start():
        server = spawn(*SERVER_PROCESS, cwd=SUPPORT_PARENT)
        server.wait_for_line("serving")
        return server

    return start


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["exits", "is killed"])
def test_server_that_ends_mid_goal_is_named(mission, start_server, operator, number):
    server = start_server()
    process = mission(DRIVE)
    server.wait_for_line("accepted 1")
    operator.after_ticks(2)
    server.send_signal(number)
    assert process.wait() == 1
    assert "drive': the action server '/navigate_to_pose' was lost" in process.output


def test_server_that_restarts_mid_goal_is_named_and_can_be_retried(mission, start_server, operator):
    server = start_server()
    mission(f'<Fallback>{DRIVE}<ApproachObject name="again" target="2;0;0"/></Fallback>')
    server.wait_for_line("accepted 1")
    operator.after_ticks(2)
    server.send_signal(signal.SIGKILL)
    start_server().wait_for_line("accepted 1 2.0")
    (reason,) = operator.running("again")["reasons"].values()
    assert "'/navigate_to_pose' no longer knows the goal: it has restarted" in reason


def test_live_but_silent_server_is_not_declared_lost(mission, navigation, operator):
    short = dict.fromkeys(("cancel", "response"), 0.2)
    process = mission(DRIVE, timeouts=short)
    goal = navigation.saw("accepted", 1)
    assert operator.after_ticks(40)["state"] == "running"
    goal.end()
    assert process.wait() == 0


def test_rejected_goal_can_be_retried(mission, robot):
    def reject_twice(goal):
        goal.reject, goal.runs_for = goal.number <= 2, 0

    server = robot.action(NavigateToPose, "navigate_to_pose", script=reject_twice)
    retried = f'<RetryUntilSuccessful num_attempts="{{n}}">{DRIVE}</RetryUntilSuccessful>'
    once = mission(retried, "--set", "n=1")
    assert once.wait() == 1
    assert "the action server '/navigate_to_pose' rejected the goal" in once.output
    assert mission(retried, "--set", "n=2").wait() == 0
    assert len(server.goals) == 3


def test_silent_and_refusing_services_fail_with_their_reasons(mission, robot, operator):
    robot.service(Trigger, "mute", answering=False)
    robot.service(SetBool, "door", success=False, message="it is locked")
    mission(
        """<Fallback>
          <CallService service="mute" type="std_srvs/srv/Trigger" timeout="0.3"/>
          <CallService service="door" type="std_srvs/srv/SetBool" request="data: true"/>
          <Wait name="handled" wait_duration="1000"/>
        </Fallback>"""
    )
    assert operator.running("handled")["reasons"] == {
        "1": "the service '/mute' did not answer in 0.3 s",
        "2": "'door' answered success=False (message 'it is locked')",
    }


def test_only_the_leaf_of_a_missing_server_waits_and_fails(mission):
    process = mission(
        """<Sequence>
          <SaySomething message="under way"/>
          <Fallback>
            <CallService service="horn" type="std_srvs/srv/Trigger"/><OpenGripper/>
          </Fallback>
        </Sequence>""",
        timeouts={"server": 2.5},
    )
    assert process.wait() == 1
    assert "Robot says: under way" in process.stdout
    assert "Waiting for the service '/horn'" in process.output
    assert "Waiting for the action server '/gripper_controller/gripper_cmd'" in process.output
    assert "of type control_msgs/action/GripperCommand did not appear in 2.5 s" in process.output


def test_start_is_refused_for_a_bad_tree_and_works_for_a_good_one(mission, operator, tmp_path):
    process = mission("<AlwaysSucces/>", stay=True, parameters={"autostart": "false"})
    assert operator.status()["state"] == "idle"
    broken = operator.call("start")
    assert not broken.success
    assert "tree.xml:2" in broken.message
    assert "AlwaysSuccess" in broken.message
    operator.set(tree="absent.xml")
    assert "absent.xml" in operator.call("start").message

    (tmp_path / "good.xml").write_text(tree_text('<SaySomething message="{word}"/>'))
    operator.set(tree="good.xml", inputs=["word=hello there"])
    operator.do("start")
    operator.state("succeeded")
    process.wait_for_line("Robot says: hello there")


def test_abort_deep_in_subtrees_names_the_leaf_and_the_servers_error(mission, navigation, operator):
    """The target and the progress also pass through every level's remapping."""
    subtrees = """
      <BehaviorTree ID="One"><SubTree ID="Two" b="{a}" left="{left}"/></BehaviorTree>
      <BehaviorTree ID="Two"><SubTree ID="Three" _autoremap="true"/></BehaviorTree>
      <BehaviorTree ID="Three">
        <ApproachObject name="deep" target="{b}" progress="{left}"/>
      </BehaviorTree>"""
    mission(
        '<SubTree ID="One" a="{spot}" left="{done}"/>',
        extra=subtrees,
        stay=True,
        blackboard={"spot": [7, 0, 0]},
        bridge={"to_topics": [{"key": "done", "topic": "done", "type": "std_msgs/Float64"}]},
    )
    goal = navigation.saw("accepted", 1)
    assert goal.x == 7
    goal.end("abort", error_code=208, error_msg="no valid path")
    failure = operator.state("failed")["failure"]
    assert failure["text"] == (
        "tree.xml:7: ApproachObject 'deep': the action server '/navigate_to_pose' "
        + reported("aborted the goal (error_code 208, error_msg 'no valid path')")
    )
    assert len(failure["path"]) == 4
    assert {"port": "target", "key": "spot", "value": "[7, 0, 0]"} in failure["inputs"]


def test_mission_waits_for_a_lifecycle_node_to_be_active(mission, navigation, operator, robot):
    inactive = State(id=State.PRIMARY_STATE_INACTIVE, label="inactive")
    lifecycle = robot.service(GetState, "bt_navigator/get_state", current_state=inactive)
    mission(DRIVE, wait_for=["bt_navigator"])
    operator.status(lambda s: "'bt_navigator' to be active (it is inactive)" in s["message"])
    assert not navigation.goals
    lifecycle.response = {"current_state": State(id=State.PRIMARY_STATE_ACTIVE, label="active")}
    wait_until(lambda: navigation.goals)


def test_names_follow_the_namespace_and_remappings(mission, robot):
    server = robot.action(NavigateToPose, "/rover/go_to", runs_for=0)
    statuses = robot.collect(String, "/rover/mission/status", LATCHED)
    mission(DRIVE, "--ros-args", "-r", "__ns:=/rover", "-r", "navigate_to_pose:=go_to", stay=True)
    wait_until(lambda: statuses and '"succeeded"' in statuses[-1].data)
    assert len(server.goals) == 1


def test_result_that_is_slow_to_arrive_is_still_taken(mission, robot):
    """Each answer is held until the client has asked twice more."""
    navigation = robot.action(NavigateToPose, "navigate_to_pose", keep_results=600)
    held, send = [], navigation.server._send_result_response

    def lag(*answer):
        held.append(answer)
        if len(held) > 2:
            send(*held[-3])

    navigation.server._send_result_response = lag
    process = mission(DRIVE)
    navigation.saw("accepted", 1).end()
    assert process.wait() == 0
    assert len(held) >= 3


def test_lost_acknowledgement_is_made_up_for(mission, navigation, operator):
    class Lossy:
        def __getattr__(self, name):
            return (lambda *_: None) if name == "send_goal_response" else getattr(handle, name)

    handle, navigation.server._handle = navigation.server._handle, Lossy()
    Lossy.__enter__, Lossy.__exit__ = handle.__enter__, handle.__exit__
    process = mission(DRIVE)
    goal = navigation.saw("accepted", 1)
    operator.do("abort")
    assert process.wait() == 1
    assert goal.ended == "canceled"
