"""The watchdog's process, against a mission that is killed or frozen."""

import signal

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from std_msgs.msg import String
from std_srvs.srv import SetBool

from support.operating import LATCHED
from support.scripted import NEVER
from support.waiting import wait_until

DRIVE = '<ApproachObject target="1;0;0"/>'
GUARDED = "A watchdog guards this node"
ALARM = "Stopping the robot"


def test_a_killed_missions_goal_is_cancelled_and_no_other(
    mission, watchdog, navigation, robot, lock
):
    twists = robot.collect(Twist, "cmd_vel")
    reports = robot.collect(DiagnosticArray, "/diagnostics")
    brake = robot.service(SetBool, "brake", success=False, message="jammed")
    guard = watchdog(
        stop=[
            {"topic": "cmd_vel", "type": "geometry_msgs/msg/Twist"},
            {"service": "brake", "type": "std_srvs/srv/SetBool", "fields": {"data": True}},
        ]
    )
    lock.becomes(True)
    other = robot.call(ActionClient, robot.node, NavigateToPose, "navigate_to_pose")
    wait_until(other.server_is_ready)
    robot.call(other.send_goal_async, NavigateToPose.Goal())
    navigation.saw("accepted", 1)
    navigation.defaults["refusals"] = 2
    process = mission(DRIVE)
    navigation.saw("accepted", 2)
    process.wait_for_line(GUARDED)
    lock.becomes(False)
    assert (twists, brake.requests) == ([], [])

    process.send_signal(signal.SIGKILL)
    assert navigation.saw("end", 2).ended == "canceled"
    assert navigation.events.count(("refused", 2)) == 2
    guard.wait_for_line("is cancelled")
    assert "jammed" in guard.wait_for_line("The stop service '/brake' failed")
    lock.becomes(True)
    assert wait_until(lambda: twists)[0] == Twist()
    assert brake.requests[0].data is True
    wait_until(lambda: any("alarm: the mission" in s.message for r in reports for s in r.status))
    assert not navigation.goal(1).cancel_requested


def test_a_goal_that_is_accepted_after_the_alarm_is_cancelled(mission, watchdog, navigation):
    navigation.defaults["acknowledge_after"] = NEVER
    guard, process = watchdog(), mission(DRIVE)
    process.wait_for_line(GUARDED)
    goal = navigation.goal(1)
    process.send_signal(signal.SIGKILL)
    guard.wait_for_line("is unknown there")
    goal.acknowledge_after = 0
    navigation.saw("cancel", 1)


def test_a_restarted_watchdog_learns_the_open_goal_and_its_death_pauses_nothing(
    mission, watchdog, navigation
):
    process = mission(DRIVE, parameters={"tick_rate": 0.01})
    first = watchdog()
    navigation.saw("accepted", 1)
    process.wait_for_line(GUARDED)
    first.send_signal(signal.SIGKILL)
    process.wait_for_line("The watchdog has gone silent")
    second = watchdog()
    process.wait_for_line(GUARDED, count=2)
    assert not navigation.goal(1).cancel_requested
    process.send_signal(signal.SIGKILL)
    navigation.saw("cancel", 1)
    second.wait_for_line("is cancelled")
    assert "paused" not in process.output


def test_a_successor_does_not_hide_its_predecessors_goal(mission, watchdog, navigation, lock):
    navigation.defaults["refusals"] = 10**6
    guard, first = watchdog(), mission(DRIVE)
    navigation.saw("accepted", 1)
    first.wait_for_line(GUARDED)
    navigation.defaults.clear()
    # It is up before the other dies, which no restart can beat.
    second = mission(DRIVE)
    navigation.saw("accepted", 2)
    second.wait_for_line(GUARDED)
    first.send_signal(signal.SIGKILL)
    guard.wait_for_line("the server refuses the cancel")
    lock.becomes(True)
    navigation.goal(1).refusals = 0
    navigation.saw("cancel", 1)
    lock.becomes(False)
    navigation.goal(2).end()
    assert second.wait() == 0


def test_a_signalled_watchdog_first_stops_the_robot(mission, watchdog, navigation):
    """As when launch ends every process because the mission has died."""
    guard, process = watchdog(timeout=30), mission(DRIVE)
    navigation.saw("accepted", 1)
    process.wait_for_line(GUARDED)
    process.send_signal(signal.SIGKILL)
    guard.send_signal(signal.SIGINT)
    assert guard.wait() == 0
    navigation.saw("cancel", 1)


def test_an_exit_is_an_alarm_only_with_a_goal_open(mission, watchdog, navigation, lock):
    guard, process = watchdog(timeout=30), mission(DRIVE)
    process.wait_for_line(GUARDED)
    navigation.goal(1).end()
    guard.wait_for_line("The mission node has exited, with no mission under way")
    lock.becomes(False)
    assert ALARM not in guard.output

    process = mission(DRIVE, timeouts={"cancel": 0.2})
    process.wait_for_line(GUARDED)
    navigation.saw("accepted", 2).refusals = 10**6
    process.interrupt()
    guard.wait_for_line("has exited with a goal open")
    process.wait()
    navigation.goal(2).refusals = 0
    navigation.saw("cancel", 2)


def test_a_watchdog_that_was_stalled_raises_no_alarm(mission, watchdog, navigation, lock):
    guard, process = watchdog(), mission(DRIVE)
    navigation.saw("accepted", 1)
    process.wait_for_line(GUARDED)
    guard.send_signal(signal.SIGSTOP)
    process.wait_for_line("The watchdog has gone silent")
    guard.send_signal(signal.SIGCONT)
    process.wait_for_line(GUARDED, count=2)
    for _ in range(8):
        lock.becomes(False)
    navigation.goal(1).end()
    assert process.wait() == 0
    assert ALARM not in guard.output


def test_unreadable_leases_are_dropped_and_a_uuid_of_zeros_is_never_sent(
    mission, watchdog, navigation, robot
):
    guard, process = watchdog(), mission(DRIVE)
    navigation.saw("accepted", 1)
    leases = robot.publisher(String, "mission/lease", LATCHED)
    goals = '[{"server": "/navigate_to_pose", "uuid": "%s"}]' % ("0" * 32)
    for text in (
        "[",
        '{"holder": "a", "servers": ["no name"]}',
        f'{{"holder": "b", "under_way": true, "goals": {goals}}}',
    ):
        leases.publish(String(data=text))
    guard.wait_for_line("Dropped a message that is not a lease")
    guard.wait_for_line("The alarm is over")
    navigation.goal(1).end()
    assert process.wait() == 0
    assert not navigation.goal(1).cancel_requested


def test_one_process_guards_the_robots_that_it_is_given(mission, watchdog, robot):
    server = robot.action(NavigateToPose, "lab/b/navigate_to_pose")
    guard = watchdog("--robot", "a", "--robot", "b", "--ros-args", "-r", "__ns:=/lab")
    process = mission(DRIVE, "--ros-args", "-r", "__ns:=/lab/b")
    server.saw("accepted", 1)
    process.wait_for_line(GUARDED)
    process.send_signal(signal.SIGKILL)
    server.saw("cancel", 1)
    assert "[lab.b.watchdog]" in guard.wait_for_line(ALARM)
    assert guard.output.count(ALARM) == 1
