"""The queue's rules and its file, without ROS."""

import os
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import numpy
import pytest

from bt_mission.config.jobs import JobSettings
from bt_mission.engine.clock import ManualClock
from bt_mission.engine.errors import InputError
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.record import Phase
from bt_mission.jobs.scheduler import Scheduler
from bt_mission.jobs.store import read_folder_id
from bt_mission.jobs.times import read_moment, read_span
from bt_mission.protocol.requests import Find, Submit
from bt_mission.protocol.values import plain_json
from support.odd_values import Colour, Parcel, Slot, Stop
from support.scripted_robot import ScriptedRobot

NOON = datetime(2030, 1, 31, 12).timestamp()


@pytest.fixture
def clock():
    return ManualClock()


@pytest.fixture
def queue(tmp_path, clock):
    made = JobQueue(tmp_path, JobSettings(keep_journals=2), lambda: NOON + clock())
    yield made
    made.store.close()


def accept(mission, inputs):
    return {}


def add(queue, job_id, **options):
    return queue.submit(Submit("M", id=job_id, **options), "", dict)


def finish(queue, job):
    job.journal_in(queue.store.folder).touch()
    queue.start(job.id, {})
    queue.finish(job.id, Phase.SUCCEEDED, "", {})


def pass_time(queue, clock, seconds):
    clock.advance(seconds)
    queue.release_due(accept)


def test_times_that_were_missed_run_once(queue, clock):
    first = add(queue, "round", every="10m").at
    pass_time(queue, clock, 3601)
    assert (queue.next().id, queue.get("round").at) == ("round@1", first + 4200)
    pass_time(queue, clock, 5400)
    assert [job.id for job in queue.store.ready(9)] == ["round@1"]
    finish(queue, queue.next())
    pass_time(queue, clock, 600)
    assert queue.next().id == "round@2"


def test_a_timed_job_waits_whatever_its_priority(queue, clock):
    add(queue, "timed", at="+1h", priority=9, preempt=True)
    plain = add(queue, "plain")
    assert (queue.next(), queue.preempting(plain)) == (plain, None)
    pass_time(queue, clock, 3600)
    assert queue.next().id == "timed"


@pytest.mark.parametrize("phase", Phase)
def test_the_file_keeps_each_phase(queue, phase):
    assert queue.store.update(add(queue, "a"), phase=phase).phase is phase


def test_a_state_folder_keeps_an_id_of_its_own(tmp_path):
    ids = []
    for name in "aab":
        with closing(JobQueue(tmp_path / name, JobSettings()).store) as store:
            ids.append(store.folder_id)
    assert ids[0] == ids[1] == read_folder_id(tmp_path / "a") != ids[2]
    assert read_folder_id(tmp_path) == ""


def test_a_cancel_that_format_1_holds_for_a_queued_job_is_carried_out(queue):
    add(queue, "a")
    queue.store.connection.execute("UPDATE jobs SET cancelling = 1, reason = 'not needed'")
    robot = ScriptedRobot(print, print)
    scheduler = Scheduler(queue, robot, robot, robot, robot, print)
    scheduler.recover()
    scheduler.crash_marker.close()
    assert (queue.get("a").phase, queue.get("a").reason) == (Phase.CANCELLED, "not needed")


def test_an_id_outlives_its_journal(queue, clock):
    jobs = [add(queue, name) for name in "abcd"]
    for job in jobs:
        clock.advance(1)
        finish(queue, job)
    queue.prune()
    assert sorted(os.listdir(queue.store.folder / "journals")) == ["c.db", "d.db"]
    assert add(queue, "a").state == "succeeded"
    with pytest.raises(InputError, match="belongs to another request"):
        add(queue, "a", priority=1)
    assert queue.store.counts()["succeeded"] == 4


def test_pages_hold_every_unfinished_job_and_the_latest_finished(queue):
    for number in range(10):
        job = add(queue, str(number))
        if number not in (1, 4, 8):
            finish(queue, job)
    first = queue.store.page(0, 3, 3)
    second = queue.store.page(first[-1].number, 3, 3)
    assert [job.id for job in first + second] == list("14789")


def test_a_search_covers_all_jobs_and_gives_the_last_to_end_first(queue, clock):
    def found(count=99, **filters):
        return [job.id for job in queue.find(Find(**filters), count)]

    for name in ("early", "old", *map(str, range(60)), "waiting"):
        add(queue, name)
    queue.submit(Submit("Other", id="other"), "", dict)
    queue.cancel("old", "not needed")
    clock.advance(7200)
    for name in ("other", *map(str, range(60))):
        finish(queue, queue.get(name))
    queue.cancel("early", "not needed")
    assert found(3) == ["waiting", "early", "59"]
    assert found(2, state=("cancelled",)) == ["early", "old"]
    assert found(state=("cancelled", "queued"), since="1h") == ["waiting", "early"]
    assert found(1, mission="Other") == ["other"] and found(state=("failed",)) == []
    assert found(2, after=queue.get("waiting").cursor) == ["early", "59"]
    assert found(after=queue.get("0").cursor) == ["other", "old"]
    for wrong, cause in (({"since": "soon"}, "not a span"), ({"after": "9"}, "not a cursor")):
        with pytest.raises(InputError, match=cause):
            found(**wrong)


def test_a_nearly_full_disk_refuses_new_jobs(queue, monkeypatch):
    monkeypatch.setattr(queue.store, "free_bytes", lambda: 2**20)
    with pytest.raises(InputError, match="is full: 1024 kB are free"):
        add(queue, "a")


def test_a_deleted_file_acknowledges_nothing(queue):
    queue.store.path.unlink()
    with pytest.raises(InputError, match="the job queue was deleted"):
        add(queue, "a")


def test_no_query_of_a_busy_queue_reads_every_job(queue):
    statements = []
    queue.store.connection.set_trace_callback(statements.append)
    job = add(queue, "a")
    queue.next(), queue.preempting(job), queue.release_due(accept), queue.prune()
    queue.store.latest_finished(1), queue.store.page(0, 0, 1), queue.store.timed(1)
    finish(queue, job)
    for state in ((), ("failed",)):
        queue.find(Find(state, since="1h"), 9), queue.find(Find(state, "M"), 9)
    selects = [each for each in statements if each.startswith("SELECT")]
    for statement in selects:
        plan = queue.store.connection.execute(f"EXPLAIN QUERY PLAN {statement}").fetchall()
        assert not [row for row in plan if row[3] == "SCAN jobs"], statement
        # Only the jobs that have fallen due are sorted.
        assert "at <=" in statement or not [row for row in plan if "TEMP" in row[3]], statement
    assert len(selects) > 8


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE other (a)", "not a bt_mission job queue"),
        (
            "PRAGMA application_id = 1112821073; PRAGMA user_version = 99; CREATE TABLE a (b)",
            "later",
        ),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, script, cause):
    with closing(sqlite3.connect(tmp_path / "jobs.db")) as connection:
        connection.executescript(script)
    before = Path(tmp_path, "jobs.db").read_bytes()
    with pytest.raises(InputError, match=cause):
        JobQueue(tmp_path, JobSettings())
    assert Path(tmp_path, "jobs.db").read_bytes() == before


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), (2.5, 2.5), ("1h30m", 5400), (" 7D ", 604_800), ("5 min", 300)],
)
def test_spans(text, seconds):
    assert read_span(text) == seconds


@pytest.mark.parametrize(
    ("text", "after"),
    [
        ("14:30", 9000),
        ("9:00", 21 * 3600),
        ("+10m", 600),
        ("2030-01-31 12:00:05", 5),
        (NOON - 9, -9),
    ],
)
def test_times(text, after):
    assert read_moment(text).after(NOON) - NOON == after


@pytest.mark.parametrize(
    "text", ["", "soon", "-5", "1e999", "10x", True, [1], "24:00", "930", "+0s"]
)
def test_what_is_no_time_is_refused(text):
    with pytest.raises(ValueError, match="is not a time"):
        read_moment(text)


def test_outputs_are_ordinary_json():
    value = [Parcel("a", [Slot(Colour.RED)]), Stop("hall"), numpy.array([1.5, numpy.nan]), object()]
    assert plain_json(value) == [
        {"name": "a", "weights": [{"colour": "RED"}]},
        {"place": "hall", "floor": "GROUND"},
        [1.5, None],
        "<object>",
    ]
    assert plain_json(numpy.zeros(10**6)) == "<ndarray of 1000000>"
