"""Alerts: each comes with its cause, goes with it, and never comes without."""

import signal
import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from bt_mission.ros.transport.qos import LATCHED, advertise
from support.frames import Broadcaster
from support.serving import DRIVE, serving, to
from support.waiting import wait_until

__all__ = ["serving"]

GO = '<ApproachObject target="9;0"/>'
IMPATIENT = {"progress": 1}


def kinds(status):
    return [alert["kind"] for alert in status["alerts"]]


def shows(operator, *wanted):
    return operator.status(lambda status: kinds(status) == list(wanted))


def stays_calm(operator, seconds):
    """No alert comes in so many seconds."""
    first, end = len(operator.statuses), time.monotonic() + seconds
    while time.monotonic() < end:
        operator.after_heartbeats(1)
    assert not any(map(kinds, operator.statuses[first:]))


def test_a_stuck_drive_and_a_dead_base_are_each_told_once(serving, robot, operator, navigation):
    reports, base = robot.collect(DiagnosticArray, "/diagnostics"), Broadcaster(robot)
    serving.configure(timeouts={"progress": 2})
    client = serving.start()
    client.submit("Go", to(9), id="a")
    [alert] = shows(operator, "robot_stuck")["alerts"]
    assert alert["message"].startswith("The robot is stuck: it has tried to drive for 2 s")

    def diagnosed():
        latest = (each for report in reports[-1:] for each in report.status)
        return {(s.level, s.message) for s in latest if s.name == "mission: alerts"}

    wait_until(lambda: diagnosed() == {(DiagnosticStatus.ERROR, alert["message"])})
    navigation.goal(1).end()
    assert client.wait("a", 60).state == "succeeded"
    shows(operator)

    robot.call(base.timer.cancel)
    shows(operator, "robot_silent")
    operator.after_heartbeats(1)
    robot.call(base.timer.reset)
    shows(operator)
    wait_until(lambda: diagnosed() == {(DiagnosticStatus.OK, "none")})
    told = [(event.kind, event.job and event.job.id) for event in client.events()]
    assert told == [("robot_stuck", "a"), ("job_ended", "a"), ("robot_silent", None)]


def test_retries_add_up_and_moving_on_ends_the_alert(mission, robot, operator, navigation):
    base = Broadcaster(robot)
    navigation.defaults.update(runs_for=0.3, ending="abort")
    body = f'<RetryUntilSuccessful num_attempts="-1">{GO}</RetryUntilSuccessful>'
    process = mission(body, timeouts=IMPATIENT)
    shows(operator, "robot_stuck")
    base.pose = (2, 1, 0)
    process.wait_for_line("The robot no longer counts as stuck")


def test_a_question_a_wait_and_a_pause_are_no_alert(mission, robot, operator, navigation):
    Broadcaster(robot)
    navigation.defaults.update(runs_for=0)
    ask = '<ForceSuccess><Ask question="Well?" timeout="1.5"/></ForceSuccess>'
    mission(f'<Sequence>{GO}{ask}<Wait wait_duration="1.5"/>{GO}</Sequence>', timeouts=IMPATIENT)
    navigation.saw("accepted", 1)
    navigation.defaults.clear()
    navigation.saw("accepted", 2)
    assert not any(map(kinds, operator.statuses))
    shows(operator, "robot_stuck")
    operator.do("pause")
    shows(operator)
    stays_calm(operator, 1.5)


def test_a_robot_without_a_pose_is_judged_only_by_its_feedback(
    mission, robot, operator, navigation
):
    mission(GO, timeouts=IMPATIENT)
    goal = navigation.saw("accepted", 1)
    stays_calm(operator, 3)
    feedback = navigation.server.action_type.Feedback(distance_remaining=4.0)
    robot.call(goal.handle.publish_feedback, feedback)
    shows(operator, "robot_stuck")


def test_a_base_with_odometry_alone_is_missed_too(mission, robot, operator, navigation):
    odometry = Odometry()
    odometry.header.frame_id = "odom"
    stream = robot.stream("odom", odometry)
    mission(GO, timeouts=IMPATIENT)
    shows(operator, "robot_stuck")
    robot.call(stream.cancel)
    shows(operator, "robot_silent")


@pytest.mark.parametrize("deadline", [0, 2])
def test_a_paused_simulator_is_no_alert_but_a_dead_one_is(
    mission, robot, operator, navigation, deadline
):
    """One that promises no deadline may publish no clock while it is paused."""
    clock = Clock(clock=Time(seconds=5).to_msg())
    publisher = robot.call(advertise, robot.node, Clock, "/clock", LATCHED, deadline)
    beat = robot.call(robot.node.create_timer, 0.05, lambda: publisher.publish(clock))
    base = Broadcaster(robot, now=lambda: clock.clock)
    mission(GO, timeouts=IMPATIENT, parameters={"use_sim_time": "true"})
    navigation.saw("accepted", 1)
    wait_until(base.publisher.get_subscription_count)
    operator.after_heartbeats(2)
    robot.call(base.timer.cancel)
    if not deadline:
        robot.call(beat.cancel)
    stays_calm(operator, 3)
    robot.call(beat.cancel)
    if not deadline:
        robot.call(robot.node.destroy_publisher, publisher)
    shows(operator, "robot_silent")


def freeze_until_stopped(process, navigation):
    navigation.saw("accepted", 1)
    process.wait_for_line("A watchdog guards this node")
    process.send_signal(signal.SIGSTOP)
    wait_until(lambda: navigation.goal(1).cancel_requested)
    process.send_signal(signal.SIGCONT)


def test_the_watchdogs_stop_is_an_alert_until_the_resume(mission, operator, navigation):
    freeze_until_stopped(mission(GO, parameters={"watchdog": "true"}), navigation)
    [alert] = shows(operator, "watchdog_stopped")["alerts"]
    assert alert["message"].startswith("The robot was stopped by the watchdog: ")
    operator.do("resume")
    shows(operator)


def test_a_hold_and_an_edit_are_alerts_but_a_pause_is_none(serving, operator):
    serving.write({"Fail": "<AlwaysFailure/>", "Go": DRIVE})
    serving.configure(jobs={"max_failures": 1})
    client = serving.start()
    client.pause()
    client.submit("Fail")
    stays_calm(operator, 0.5)
    client.resume()
    assert shows(operator, "queue_held")["alerts"][0]["message"].startswith("The queue is held: ")
    serving.configure(jobs={"max_failures": 2})
    shows(operator, "queue_held", "edit_not_in_force")
    client.resume()
    serving.configure(jobs={"max_failures": 1})
    shows(operator)
