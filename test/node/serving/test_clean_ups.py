"""A job's clean-ups are never lost, and never move a robot that was paused."""

import signal
import sqlite3
from contextlib import closing, contextmanager

from sensor_msgs.msg import BatteryState

from support.serving import LIBRARY, to


def visited(navigation):
    return [(goal.x, goal.ended) for goal in navigation.goals]


@contextmanager
def locked(path):
    """Writes then fail, as on a full disk."""
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def driving(serving, navigation):
    job = serving.start().submit("Tidy", to(1))
    navigation.saw("accepted", 1)
    return job


def test_cancelling_a_paused_job_leaves_its_clean_up_for_the_resume(serving, navigation, operator):
    job = driving(serving, navigation)
    operator.do("pause")
    serving.client.cancel(job.id)
    assert serving.client.wait(job.id, 60).state == "cancelled"
    serving.restart()
    assert serving.client.job(job.id).state == "cancelled"
    assert visited(navigation) == [(1, "canceled")]
    operator.meet_restarted_node()
    operator.do("resume")
    assert navigation.goal(2).x == 9


def test_a_pause_and_a_signal_suspend_a_clean_up(serving, navigation, operator):
    job = driving(serving, navigation)
    serving.client.cancel(job.id)
    navigation.saw("accepted", 2)
    operator.do("pause")
    navigation.saw("end", 2)
    operator.do("resume")
    navigation.saw("accepted", 3)
    serving.stop()
    navigation.defaults["runs_for"] = 0
    serving.start()
    navigation.saw("end", 4)
    assert visited(navigation) == [(1, "canceled"), *[(9, "canceled")] * 2, (9, "succeed")]


def test_a_signal_does_not_move_a_paused_idle_robot(serving, navigation, operator):
    serving.write({"Park": LIBRARY["Tidy"].replace("{to}", "1;0")})
    serving.configure(jobs={"idle": "Park"})
    serving.start()
    navigation.saw("accepted", 1)
    operator.do("pause")
    assert (serving.stop(), visited(navigation)) == (0, [(1, "canceled")])
    assert "clean-ups are dropped" in serving.process.output


def test_a_cancelled_jobs_clean_up_waits_for_the_robot_to_be_ready(serving, navigation, operator):
    job = driving(serving, navigation)
    serving.stop(signal.SIGKILL)
    serving.configure(wait_for="absent")
    serving.start().cancel(job.id)
    assert serving.client.wait(job.id, 60).state == "cancelled"
    operator.status(lambda status: "absent" in status["message"])
    assert visited(navigation) == [(1, "canceled")]
    serving.configure()
    serving.restart()
    assert navigation.goal(2).x == 9


def test_abort_stops_the_robot_although_the_queue_cannot_be_written(serving, navigation, operator):
    job = driving(serving, navigation)
    navigation.defaults["runs_for"] = 0
    with locked(serving.folder / "state/jobs.db"):
        assert "the robot stops, but" in operator.call("abort").message
        assert navigation.saw("end", 1).ended == "canceled"
    assert serving.client.wait(job.id, 60).state == "cancelled"


def test_a_journal_that_fails_suspends_the_job_with_no_clean_up(serving, navigation):
    job = driving(serving, navigation)
    with locked(serving.folder / f"state/journals/{job.id}.db"):
        navigation.goal(1).end()
        assert "cannot be written" in serving.state(job.id, "suspended").reason
        assert len(navigation.goals) == 1
        navigation.defaults["runs_for"] = 0
    assert serving.client.wait(job.id, 60).state == "succeeded"
    assert [goal.x for goal in navigation.goals] == [1, 1, 9]


def test_a_persisting_run_whose_result_cannot_be_stored_is_suspended(mission, navigation, tmp_path):
    process = mission('<ApproachObject target="1;0"/>', "--journal", "run.db", "--persist")
    goal = navigation.saw("accepted", 1)
    with locked(tmp_path / "run.db"):
        goal.end()
        assert "cannot be written" in process.wait_for_line("Mission suspended")


def test_a_resumed_job_does_not_wait_for_another_missions_topic(serving, navigation, robot):
    serving.write(LIBRARY | {"Check": "<CheckBattery/>"})
    battery = robot.stream("battery_state", BatteryState(percentage=0.9))
    client = serving.start()
    assert client.wait(client.submit("Check").id, 60).state == "succeeded"
    client.submit("Go", to(1))
    navigation.saw("accepted", 1)
    robot.call(battery.cancel)
    serving.restart()
    assert navigation.goal(2).x == 1
