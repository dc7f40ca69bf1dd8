"""When jobs run: over changes of the clocks, wrong dates, backlogs and edits."""

import time
from datetime import datetime

import pytest

from bt_mission.config.jobs import JobSettings
from bt_mission.engine.errors import InputError
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.record import Phase
from bt_mission.jobs.times import read_weekdays
from bt_mission.protocol.requests import Find, Submit

# Summer time is from 02:00 on 31 March to 03:00 on 27 October 2030.
ZONE = "CET-1CEST,M3.5.0,M10.5.0/3"
FRIDAY = "2030-03-29 06:00"
WRONG_DATES = ["1970-01-01 01:01", "2030-03-28 06:00", "2036-02-07 06:28", "2099-01-01 00:00"]


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def local(moment):
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


class Robot:
    """A queue with a clock that can be set. `runs` has each job that ran, with its local time."""

    def __init__(self, folder):
        self.folder, self.queue, self.uptime = folder, None, 0
        self.runs, self.refusal = [], ""
        self.boot(FRIDAY)

    def boot(self, moment):
        if self.queue:
            self.queue.store.close()
        self.now = seconds(moment)
        clocks = {"clock": lambda: self.now, "steady_clock": lambda: self.uptime}
        self.queue = JobQueue(self.folder, JobSettings(), **clocks)
        self.wait(0)

    def set_clock(self, moment):
        self.now = seconds(moment)
        self.wait(0)

    def accept(self, mission, inputs):
        if self.refusal:
            raise InputError(self.refusal)
        return {"mission": mission}

    def submit(self, job_id="job", **options):
        self.queue.submit(Submit("M", id=job_id, **options), "", dict)
        return self.job(job_id)

    def job(self, job_id="job"):
        return self.queue.get(job_id).shown(self.folder)

    def wait(self, span, works=True):
        self.now += span
        self.uptime += span
        self.queue.release_due(self.accept)
        while works and (job := self.queue.next()):
            self.queue.start(job.id, {})
            self.queue.finish(job.id, Phase.SUCCEEDED, "", {})
            self.runs.append((job.id, local(self.now)))

    def next_runs(self, count):
        for _ in range(count):
            self.wait(self.job().at - self.now)
        return [moment for _, moment in self.runs[-count:]]


@pytest.fixture
def robot(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", ZONE)
        time.tzset()
        made = Robot(tmp_path)
        yield made
        made.queue.store.close()
    time.tzset()


@pytest.mark.parametrize(
    ("start", "options", "runs"),
    [
        (FRIDAY, {"at": "08:00", "every": "1d"}, "03-29 08:00, 03-30 08:00, 03-31 08:00"),
        (FRIDAY, {"at": "08:00", "every": "1w"}, "03-29 08:00, 04-05 08:00"),
        (FRIDAY, {"every": "2d"}, "03-29 06:00, 03-31 06:00, 04-02 06:00"),
        (FRIDAY, {"at": "2030-03-30T09:00", "every": 86_400}, "03-30 09:00, 03-31 09:00"),
        (FRIDAY, {"at": "5:00", "on": "mon,wed,fri"}, "04-01 05:00, 04-03 05:00, 04-05 05:00"),
        # A time that the clocks skip, and one that they show twice.
        (FRIDAY, {"at": "2:30", "on": "daily"}, "03-30 02:30, 03-31 03:30, 04-01 02:30"),
        ("2030-10-26 06:00", {"at": "2:30", "every": "1d"}, "10-27 02:30, 10-28 02:30"),
        ("2030-03-31 01:00", {"every": "1h"}, "03-31 01:00, 03-31 03:00, 03-31 04:00"),
    ],
)
def test_days_and_weeks_keep_the_local_time(robot, start, options, runs):
    robot.boot(start)
    robot.submit(**options)
    expected = [f"2030-{run}" for run in runs.split(", ")]
    assert robot.next_runs(len(expected)) == expected and len(robot.runs) == len(expected)


def test_a_series_follows_the_robot_to_another_time_zone(robot, monkeypatch):
    robot.submit(at="08:00", every="1d")
    robot.next_runs(1)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EET-2")
        time.tzset()
        robot.boot("2030-03-29 12:00")
        assert robot.next_runs(1) == ["2030-03-30 08:00"]


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({"at": "07:30", "every": "1d"}, "Daily at 7:30"),
        ({"at": "07:30", "on": "daily", "until": "8:00"}, "Daily at 7:30, to start by 8:00"),
        ({"at": "07:30", "on": ["Friday", "mon"]}, "Every Mon, Fri at 7:30"),
        ({"at": "07:30", "on": "mon-fri"}, "Weekdays at 7:30"),
        ({"at": "07:30", "every": "1w"}, "Every Fri at 7:30"),
        ({"at": "07:30:05", "every": "3d"}, "Every 3 days at 7:30:05"),
        ({"every": "10m"}, "Every 10 min"),
        ({"every": "90m", "until": "17:00"}, "Every 1 h 30 min, until 2030-03-29 17:00"),
        ({"at": "5:00", "until": "6:30"}, "Once at 2030-03-30 5:00, to start by 2030-03-30 6:30"),
        ({}, ""),
    ],
)
def test_clients_get_a_sentence(robot, options, sentence):
    assert robot.submit(**options).schedule == sentence


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"on": "mon"}, "needs a time of day"),
        ({"on": "mon", "at": "+1h"}, "needs a time of day"),
        ({"on": "mon", "at": "7:30", "every": "1h"}, "not both"),
        *(({"on": on, "at": "7:30"}, "not a weekday") for on in ("", [], "mo", "mon-", 1, [None])),
        ({"until": "2030-03-29T05:00"}, "has passed: the robot's clock says 2030-03-29 6:00"),
        ({"at": "+1h", "until": "+10m"}, "must be after the job is due"),
        ({"until": "soon"}, "not a time"),
        ({"at": 1.9e12}, "not a time"),
    ],
)
def test_times_that_make_no_sense_are_refused(robot, options, cause):
    with pytest.raises(InputError, match=cause):
        robot.submit(**options)


def test_weekdays_as_people_write_them():
    for text in ("sat-mon", "Mon, Sat Sunday", "weekends,mon", ["mon", "sat - sun"]):
        assert read_weekdays(text) == ("mon", "sat", "sun")


@pytest.mark.parametrize("how", [Robot.boot, Robot.set_clock])
@pytest.mark.parametrize("wrong", WRONG_DATES)
def test_a_series_runs_under_a_wrong_date_and_after_it(robot, wrong, how):
    robot.submit(every="10m")
    robot.submit("daily", at="07:30", every="1d")
    robot.wait(7200)
    for moment in (wrong, "2030-03-30 06:00"):
        how(robot, moment)
        assert robot.job().at <= robot.now + 600
        assert robot.job("daily").at <= robot.now + 86_400
        before = len(robot.runs)
        robot.wait(86_400)
        assert len(robot.runs) == before + 2


@pytest.mark.parametrize("wrong", ["1970-01-01 01:01", "2036-02-07 06:28"])
@pytest.mark.parametrize(("right", "runs"), [("06:00", 0), ("08:00", 1)])
def test_a_boot_before_the_clock_is_right_changes_no_plan(robot, wrong, right, runs):
    robot.submit(at="07:30", every="1d", until="2030-06-01")
    robot.submit("span", at="+3d", until="+4d")
    robot.submit("date", at="2030-04-02T10:00", until="11:00")
    robot.next_runs(1)
    planned = robot.job("span"), robot.job("date")
    robot.boot(wrong)
    robot.set_clock(f"2030-03-30 {right}")
    assert len(robot.runs) == 1 + runs and robot.job().state == "queued"
    assert (robot.job("span"), robot.job("date")) == planned


def test_a_small_step_back_repeats_no_run(robot):
    robot.submit(at="07:30", every="1d")
    robot.next_runs(1)
    robot.set_clock("2030-03-29 07:20")
    assert local(robot.job().at) == "2030-03-30 07:30"


@pytest.mark.parametrize("wrong", WRONG_DATES)
def test_a_span_is_as_long_as_it_says_when_the_clock_is_corrected(robot, wrong):
    robot.boot(wrong)
    robot.submit(at="+10m", until="+20m")
    robot.wait(240)
    robot.set_clock(FRIDAY)
    robot.boot("2030-03-29 06:01")
    assert robot.next_runs(1) == ["2030-03-29 06:06"]


@pytest.mark.parametrize("wrong", ["1970-01-01 01:01", "2036-02-07 06:28"])
def test_a_time_of_day_that_was_asked_for_under_a_wrong_date_is_kept(robot, wrong):
    robot.boot(wrong)
    robot.submit(at="07:30", on="fri")
    robot.set_clock(FRIDAY)
    assert robot.next_runs(1) == ["2030-03-29 07:30"]


def test_a_backlog_gets_its_new_times_in_parts_and_no_old_time_counts(robot, monkeypatch):
    monkeypatch.setattr("bt_mission.jobs.queue._REPLANNED_AT_ONCE", 4)
    for number in range(10):
        robot.submit(str(number), at="+10m", until="+20m")
    for moment in ("2030-03-29 08:00", "2030-03-29 09:00"):
        writes = robot.queue.store.revision
        robot.set_clock(moment)
        assert robot.queue.store.revision - writes == 4
        robot.submit(moment[-5:], at="+10m")
    for _ in range(5):
        robot.wait(0)
    assert robot.runs == []
    robot.wait(600)
    assert [moment for _, moment in robot.runs] == ["2030-03-29 09:10"] * 12


def test_jobs_end_in_their_order_whatever_the_clock_says(robot):
    for number, moment in enumerate(WRONG_DATES[::-1]):
        robot.set_clock(moment)
        robot.submit(str(number))
        robot.wait(1)
    assert [job.id for job in robot.queue.find(Find(), 9)] == list("3210")
    assert [job.id for job in robot.queue.store.prunable(3, 9)] == ["0"]


def test_no_job_starts_too_late_however_many_there_are(robot):
    for number in range(120):
        robot.submit(str(number), until="+10m", preempt=True, at="+1m" if number % 2 else None)
    robot.submit("patient", priority=-1)
    for _ in range(3):
        robot.wait(600)
    assert [job_id for job_id, _ in robot.runs] == ["patient"]
    assert robot.queue.store.counts()["failed"] == 120 and not robot.queue.held
    assert robot.job("7").reason == "too late: it had not started by 2030-03-29 6:10"


def test_each_daily_run_has_its_own_latest_start(robot):
    robot.submit(at="07:30", every="1d", until="08:00")
    robot.boot("2030-03-29 09:00")
    robot.boot("2030-04-02 07:45")
    assert robot.job("job@1").state == "failed" and robot.runs == [("job@2", "2030-04-02 07:45")]


def test_a_wrong_date_makes_no_run_too_late(robot):
    robot.submit(at="07:30", every="1d", until="08:00")
    robot.wait(5400, works=False)
    robot.boot("2036-02-07 06:28")
    assert robot.job("job@1").state == "succeeded"


def test_any_other_until_ends_a_series(robot):
    robot.submit(every="1h", until="7:30")
    robot.next_runs(2)
    assert robot.job().at is None
    robot.wait(3600)
    assert (robot.job().state, len(robot.runs)) == ("succeeded", 2)


@pytest.mark.parametrize("every", [None, "1h"])
def test_priority_holds_among_jobs_that_fall_due_together(robot, every):
    for number in range(120):
        robot.submit(f"low{number}", at="+1m", every=every)
    robot.submit("high", at="+2m", every=every, priority=100)
    robot.submit("urgent", at="+2m", every=every, priority=-1, preempt=True)
    robot.wait(120, works=False)
    first = robot.queue.next()
    assert first.id.startswith("high")
    assert robot.queue.preempting(first._replace(priority=-2)).id.startswith("urgent")


@pytest.mark.parametrize("is_noticed_before", [True, False])
def test_a_series_waits_while_its_mission_does_not_take_it(robot, is_noticed_before):
    robot.submit(at="+10s", every="1h")
    robot.wait(9)
    robot.refusal = "'M' needs the input 'floor'"
    robot.wait(1 if not is_noticed_before else 3)
    robot.wait(7200)
    assert not robot.runs and robot.refusal in robot.job().reason
    assert [event.kind for event in robot.queue.store.events("")] == ["series_waits"]
    robot.refusal = ""
    robot.wait(3)
    assert (len(robot.runs), robot.job().reason) == (1, "")
