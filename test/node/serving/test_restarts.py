"""Signals, crashes and edits lose no job, and a robot that was stopped stays stopped."""

import signal
import sqlite3
from contextlib import closing

import pytest
from std_msgs.msg import String

from bt_mission.client import Refused
from support.serving import LIBRARY, to
from support.waiting import wait_until

SIGNALS = pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])


def visited(navigation):
    return [(goal.x, goal.ended) for goal in navigation.goals]


@SIGNALS
def test_a_job_goes_on_at_its_step_with_the_tree_that_it_began_with(serving, navigation, number):
    robot = serving.start()
    started = robot.submit("Trip", to(2))
    navigation.goal(1).end()
    navigation.saw("accepted", 2)
    waiting = robot.submit("Trip", to(4), id="order-7", priority=9)
    removed = robot.submit("Go", to(5))
    assert serving.stop(number) == (0 if number == signal.SIGTERM else -number)
    assert bool(navigation.running()) == (number == signal.SIGKILL)
    serving.write({"Trip": '<ApproachObject target="{to}"/>'})
    navigation.defaults["runs_for"] = 0
    serving.start()
    assert robot.submit("Trip", to(4), id="order-7", priority=9).submitted == waiting.submitted
    robot.wait(removed.id, 60)
    assert [goal.x for goal in navigation.goals] == [1, 2, 2, 3, 4, 5]
    assert navigation.goal(2).ended == "canceled"
    assert [job.state for job in robot.jobs()] == ["succeeded"] * 3
    assert robot.job(started.id).journal.endswith(f"journals/{started.id}.db")


@SIGNALS
def test_a_pause_survives(serving, navigation, operator, number):
    robot = serving.start()
    job = robot.submit("Tidy", to(1))
    navigation.saw("accepted", 1)
    operator.do("pause")
    serving.restart(number)
    serving.process.wait_for_line("started, and paused")
    robot.submit("Go", to(2), priority=1, preempt=True)
    operator.after_heartbeats(1)
    assert (robot.job(job.id).state, visited(navigation)) == ("suspended", [(1, "canceled")])
    navigation.defaults["runs_for"] = 0
    operator.do("resume")
    robot.wait(job.id, 60)
    assert [goal.x for goal in navigation.goals] == [1, 2, 1, 9]


def test_a_resume_during_the_start_waits_for_recovery(serving, navigation, operator):
    robot = serving.start()
    job = robot.submit("Go", to(1))
    navigation.saw("accepted", 1)
    operator.do("pause")
    serving.stop()
    operator.state("suspended")
    serving.process = serving.launch()
    operator.state("idle", "waiting", "paused")
    operator.do("resume")
    serving.process.wait_for_line("Ready for jobs")
    navigation.saw("accepted", 2)
    assert robot.job(job.id).state == "running"
    operator.do("abort")
    assert robot.wait(job.id, 60).state == "cancelled"
    assert visited(navigation) == [(1, "canceled")] * 2


def test_a_failure_can_hold_the_queue_until_someone_resumes_it(serving, navigation, operator):
    serving.configure(jobs={"hold_on_failure": True})
    robot = serving.start()
    failing, following = robot.submit("Go", to(1)), robot.submit("Go", to(2))
    navigation.goal(1).end("abort")
    robot.wait(failing.id, 60)
    serving.restart(signal.SIGKILL)
    operator.after_heartbeats(1)
    assert robot.job(following.id).reason == f"the queue is held: the job '{failing.id}' failed"
    assert len(navigation.goals) == 1
    operator.do("resume")
    assert navigation.goal(2).x == 2


def test_a_cancel_that_a_crash_cuts_short_still_cleans_up(serving, navigation):
    robot = serving.start()
    job = robot.submit("Tidy", to(1))
    navigation.saw("accepted", 1)
    robot.cancel(job.id)
    navigation.saw("accepted", 2)
    navigation.defaults["runs_for"] = 0
    serving.restart(signal.SIGKILL)
    assert robot.wait(job.id, 60).state == "cancelled"
    assert visited(navigation) == [(1, "canceled"), (9, "canceled"), (9, "succeed")]


def test_a_result_that_only_the_journal_knows_is_taken_from_there(serving, navigation):
    model = '<SubTree ID="Sum"><output_port name="n"/></SubTree>'
    serving.write({"Sum": '<Script code="n := 2"/>'}, model)
    robot = serving.start()
    job = robot.wait(robot.submit("Sum").id, 60)
    serving.stop()
    with closing(sqlite3.connect(serving.folder / "state/jobs.db")) as connection, connection:
        connection.execute(
            "UPDATE jobs SET state = 'running', is_open = 1, ended = NULL, outputs = '{}'"
        )
    serving.start()
    assert (robot.job(job.id).state, robot.job(job.id).outputs) == ("succeeded", {"n": 2})
    assert "goes on" not in serving.process.output


def test_a_started_job_whose_journal_is_gone_fails_rather_than_run_twice(serving, navigation):
    robot = serving.start()
    job = robot.submit("Trip", to(2))
    navigation.saw("accepted", 1)
    serving.stop()
    (serving.folder / f"state/journals/{job.id}.db").unlink()
    serving.start()
    assert "there is no such journal" in serving.state(job.id, "failed").reason
    assert len(navigation.goals) == 1


@pytest.mark.parametrize("hook", ["on_start", "setup"])
def test_a_job_that_kills_the_process_is_failed_after_a_few_tries(serving, navigation, hook):
    (serving.folder / "crash.py").write_text(
        "import os\nfrom bt_mission import Action\n"
        "class Crash(Action):\n"
        "    def on_start(self): pass\n"
        f"    def {hook}(self, **_): os.kill(os.getpid(), 9)\n"
        "def register(factory): factory.register('Crash', Crash)\n"
    )
    serving.write(LIBRARY | {"Poison": "<Crash/>"})
    serving.configure(plugins=["crash.py"], jobs={"max_crashes": 2})
    robot = serving.start()
    robot.submit("Go", to(1))
    poison, innocent = robot.submit("Poison"), robot.submit("Nothing")
    navigation.goal(1).end()
    assert serving.process.wait() == serving.launch().wait() == -signal.SIGKILL
    serving.start()
    assert robot.wait(innocent.id, 60).state == "succeeded"
    assert "died 2 times" in serving.state(poison.id, "failed").reason


def test_kills_from_outside_do_not_count_as_the_jobs_own(serving, navigation):
    serving.configure(jobs={"max_crashes": 2})
    job = serving.start().submit("Trip", to(2))
    for number in (1, 3):
        navigation.saw("accepted", number)
        serving.restart(signal.SIGKILL)
        navigation.goal(number + 1).end()
    navigation.goal(5).end()
    assert serving.client.wait(job.id, 60).state == "succeeded"


def test_a_signal_before_the_first_job_still_cancels_a_left_goal(serving, navigation, robot):
    serving.start().submit("Go", to(1))
    navigation.saw("accepted", 1)
    serving.stop(signal.SIGKILL)
    renewals = robot.collect(String, "mission/lease")
    serving.process = serving.launch()
    wait_until(lambda: renewals)
    assert serving.stop() == 0
    assert navigation.goal(1).ended == "canceled"


def test_a_signal_waits_for_a_left_goal_that_has_no_mission(serving, navigation):
    serving.write({"Park": '<ApproachObject target="7;0"/>'})
    serving.configure(jobs={"idle": "Park"})
    serving.start()
    goal = navigation.saw("accepted", 1)
    goal.refusals = 1000
    serving.stop(signal.SIGKILL)
    serving.configure()
    serving.start()
    navigation.saw("refused", 1)
    goal.refusals = 0
    assert serving.stop() == 0
    assert goal.ended == "canceled"


def test_a_killed_idle_missions_goal_is_cancelled(serving, navigation):
    serving.write({"Park": '<ApproachObject target="7;0"/>'})
    serving.configure(jobs={"idle": "Park"})
    serving.start()
    navigation.saw("accepted", 1)
    serving.stop(signal.SIGKILL)
    serving.configure()
    serving.start()
    assert navigation.saw("end", 1).ended == "canceled"


def test_missions_and_places_are_reloaded_and_a_broken_edit_changes_nothing(serving, navigation):
    navigation.defaults["runs_for"] = 0
    serving.configure(places={"ward": "1;0"})
    robot = serving.start()

    def arrives(mission, inputs):
        assert robot.wait(robot.submit(mission, inputs).id, 60).state == "succeeded"
        return navigation.goals[-1].x

    assert arrives("Go", {"to": "ward"}) == 1
    serving.configure(places={"ward": "2;0"})
    serving.write({"New": '<ApproachObject target="5;0"/>'}, name="new.xml")
    assert (arrives("Go", {"to": "ward"}), arrives("New", {})) == (2, 5)
    serving.configure(places={"ward": "nowhere"})
    serving.write({"New": "<AproachObject/>"}, name="new.xml")
    (serving.folder / "missions/library.xml").write_text("<root><BehaviorTree")
    for fault in ("config.yaml:2", "new.xml:2", "library.xml:1"):
        serving.process.wait_for_line(fault)
    assert (arrives("Go", {"to": "ward"}), arrives("New", {})) == (2, 5)
    serving.write(LIBRARY)
    (serving.folder / "missions/new.xml").unlink()
    with pytest.raises(Refused, match="New"):
        robot.submit("New")


def test_a_second_serve_is_refused(serving, navigation):
    job = serving.start().submit("Go", to(1))
    for state, cause in [("state", "in use by another"), ("other", "another mission node runs")]:
        second = serving.launch(state=state)
        assert second.wait() == 2
        assert cause in second.stderr
    navigation.goal(1).end()
    assert serving.client.wait(job.id, 60).state == "succeeded"


def test_run_persist_serves_first_start_and_every_restart(mission, navigation, operator):
    body = LIBRARY["Tidy"].replace("{to}", "1;0")
    command = (body, "--journal", "run.db", "--persist")
    first = mission(*command)
    navigation.saw("accepted", 1)
    first.send_signal(signal.SIGTERM)
    assert (first.wait(), visited(navigation)) == (130, [(1, "canceled")])
    second = mission(*command)
    navigation.saw("accepted", 2)
    operator.meet_restarted_node()
    operator.do("pause")
    second.send_signal(signal.SIGKILL)
    second.wait()
    third = mission(*command)
    third.wait_for_line("started, and paused")
    navigation.defaults["runs_for"] = 0
    operator.meet_restarted_node()
    wait_until(lambda: operator.call("resume").success)
    assert third.wait() == mission(*command).wait() == 0
    assert [goal.x for goal in navigation.goals] == [1, 1, 1, 9, 1, 9]
