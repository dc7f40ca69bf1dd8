"""A state folder of an earlier format, and one that has lost a part."""

import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from bt_mission.cli.main import main
from bt_mission.config.jobs import JobSettings
from bt_mission.engine.errors import InputError
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.scheduler import Scheduler
from bt_mission.journal.file import JournalFile
from bt_mission.protocol.requests import Find, Submit
from support.recorded import database_from
from support.scripted_robot import STEPS, ScriptedRobot

FORMAT_1 = Path(__file__).parents[1] / "released" / "stored" / "state" / "jobs.sql"
DIES_WHILE_MIGRATING = """
import os, pathlib, sys
from bt_mission.jobs import formats, store

formats.time_of_day = lambda _: os._exit(9)
store.JobStore(pathlib.Path(sys.argv[1]))
"""


def contents(folder, columns="*"):
    with closing(sqlite3.connect(folder / "jobs.db")) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        jobs = connection.execute(f"SELECT {columns} FROM jobs ORDER BY number")
        return version, ", ".join(each[0] for each in jobs.description), jobs.fetchall()


def test_a_crash_in_the_migration_leaves_format_1_and_the_next_start_loses_nothing(tmp_path):
    database_from(FORMAT_1, tmp_path / "jobs.db")
    _, columns, rows = contents(tmp_path)
    assert subprocess.run([sys.executable, "-c", DIES_WHILE_MIGRATING, tmp_path]).returncode == 9
    assert contents(tmp_path) == (1, columns, rows)
    queue = JobQueue(tmp_path, JobSettings())
    with closing(queue.store):
        assert [job.id for job in queue.find(Find(("succeeded",)), 9)] == ["learnt"]
        assert queue.get("rounds").shown(tmp_path).schedule.startswith("Daily at ")
    assert contents(tmp_path, columns) == (2, columns, rows)


@pytest.mark.parametrize("drift", [-3600, 0, 3600])
def test_a_daily_job_of_format_1_returns_to_the_time_of_its_first_run(tmp_path, drift):
    database_from(FORMAT_1, tmp_path / "jobs.db")
    with closing(sqlite3.connect(tmp_path / "jobs.db")) as connection, connection:
        (due,) = connection.execute("SELECT at FROM jobs WHERE id = 'rounds'").fetchone()
        connection.execute("UPDATE jobs SET at = at + ? WHERE id = 'rounds'", [drift])
    queue = JobQueue(tmp_path, JobSettings(), lambda: due - 40_000)
    with closing(queue.store):
        queue.release_due(lambda *_: {})
        assert queue.get("rounds").at == int(due)


class Process:
    """A scheduler on a folder. `work` has each step that its robot does."""

    def __init__(self, folder):
        self.work = []
        self.robot = robot = ScriptedRobot(lambda *step: self.work.append(step), str)
        self.queue = JobQueue(folder, JobSettings())
        self.scheduler = Scheduler(self.queue, robot, robot, robot, robot, str)
        self.scheduler.recover()

    def submit(self, job_id, **options):
        return self.scheduler.submit(Submit("M", id=job_id, **options), "")

    def tick(self, times=STEPS + 2):
        for _ in range(times):
            self.scheduler.step()
            if self.robot.active and self.robot.active.tick(False):
                self.scheduler.mission_finished(self.robot.drop_mission())

    def close(self):
        self.robot.drop_mission()
        self.scheduler.close()


@pytest.mark.parametrize("how", ["empty", "missing"])
@pytest.mark.parametrize("also_lost", ["id", "journals/a.db"])
def test_a_folder_that_has_lost_its_queue_is_refused_and_left_alone(tmp_path, how, also_lost):
    with closing(Process(tmp_path)) as process:
        process.submit("a")
        process.tick()
    for name in ("jobs.db", also_lost):
        (tmp_path / name).unlink()
    if how == "empty":
        (tmp_path / "jobs.db").touch()
    before = {path: path.stat().st_size for path in tmp_path.rglob("*")}
    with pytest.raises(InputError, match=f"jobs.db: the job queue is {how}"):
        Process(tmp_path)
    assert {path: path.stat().st_size for path in tmp_path.rglob("*")} == before


def copy_in_mid_job(tmp_path, *left_out):
    """`known` and `new` have succeeded, and `begun` has done a step."""
    with closing(Process(tmp_path / "state")) as process:
        process.submit("known")  # Closing puts this one into the main file.
    with closing(Process(tmp_path / "state")) as process:
        for name in ("new", "begun", "waiting"):
            process.submit(name)
        process.tick(2 * (STEPS + 2) + 2)
        assert process.work[-1] == ("begun", 1)
        ignore = shutil.ignore_patterns(*left_out)
        return shutil.copytree(tmp_path / "state", tmp_path / "copy", ignore=ignore)


@pytest.mark.parametrize("left_out", [["jobs.db-wal"], ["*-wal", "*-shm"]])
def test_a_queue_without_its_log_is_held_and_runs_nothing_twice(tmp_path, left_out):
    with closing(Process(copy_in_mid_job(tmp_path, *left_out))) as process:
        assert "jobs.db-wal" in process.queue.held and "begun, known, new" in process.queue.held
        process.scheduler.resume(one_step=False)
        states = [process.submit(name).state for name in ("known", "new", "begun", "waiting")]
        assert states == ["succeeded", "succeeded", "failed", "queued"]
        process.tick(20)
        assert {job for job, _ in process.work} == {"waiting"}
    with closing(Process(tmp_path / "copy")) as process:
        assert not process.queue.held


def test_a_job_goes_on_after_a_kill_while_its_journal_was_being_closed(tmp_path):
    folder = copy_in_mid_job(tmp_path)
    file = JournalFile(folder / "journals" / "begun.db")
    connection = file.connection

    def execute(statement):
        if "journal_mode" in statement:
            # As SQLite leaves it halfway: the log is folded in and gone, and the header is not new.
            connection.close()
            raise SystemExit

    file.connection = SimpleNamespace(execute=execute)
    with pytest.raises(SystemExit):
        file.close(tidy=True)
    file.close()
    assert not (folder / "journals" / "begun.db-wal").exists()
    with closing(Process(folder)) as process:
        process.tick(20)
        assert process.queue.get("begun").state == "succeeded"
        assert ("begun", 0) not in process.work
    assert not list(folder.glob("journals/begun.db-*"))


def test_a_journal_without_its_log_is_not_resumed(tmp_path):
    with closing(Process(copy_in_mid_job(tmp_path, "begun.db-*"))) as process:
        process.tick(20)
        assert "begun.db-wal is missing" in process.queue.get("begun").reason
        assert ("begun", 1) not in process.work


def test_a_backup_of_a_working_robot_is_whole_and_waits_for_a_resume(tmp_path, capsys):
    state, backup = tmp_path / "state", tmp_path / "backups" / "monday"
    with closing(Process(state)) as process:
        for name in ("done", "begun", "waiting"):
            process.submit(name)
        process.tick(STEPS + 4)
        assert main(["backup", str(state), str(backup)]) == 0
        process.tick(20)
        assert process.queue.get("waiting").state == "succeeded" and not process.queue.held
    for source, target, cause in ((state, backup, "exists already"), (tmp_path, "x", "no state")):
        assert main(["backup", str(source), str(tmp_path / target)]) == 2
        assert cause in capsys.readouterr().err
    assert list(backup.parent.iterdir()) == [backup]

    with closing(Process(backup)) as process:
        process.tick(20)
        assert process.queue.held.startswith("this is a backup of ") and not process.work
        assert process.queue.get("done").state == "succeeded"
        process.scheduler.cancel("waiting", "it was done")
        process.scheduler.resume(one_step=False)
        process.tick(20)
        assert process.work == [("begun", 2)]
    with closing(Process(backup)) as process:
        assert not process.queue.held


def test_a_whole_copy_goes_on(tmp_path):
    with closing(Process(copy_in_mid_job(tmp_path))) as process:
        process.tick(20)
        assert process.work == [("begun", 2), ("waiting", 1), ("waiting", 2)]


def test_an_old_queue_is_noticed_although_it_lacks_only_jobs_that_waited(tmp_path):
    Process(tmp_path).close()
    old = (tmp_path / "jobs.db").read_bytes()
    with closing(Process(tmp_path)) as process:
        process.submit("a", at=time.time() + 3600)
    (tmp_path / "jobs.db").write_bytes(old)
    with closing(Process(tmp_path)) as process:
        assert "has lost its latest changes" in process.queue.held


def test_a_series_goes_on_after_the_run_that_the_queue_forgot(tmp_path):
    with closing(Process(tmp_path)) as process:
        process.submit("rounds", every="1h")
    old = (tmp_path / "jobs.db").read_bytes()
    with closing(Process(tmp_path)) as process:
        process.tick()
    (tmp_path / "jobs.db").write_bytes(old)
    with closing(Process(tmp_path)) as process:
        process.scheduler.resume(one_step=False)
        process.tick()
        assert not process.work and not process.scheduler.problem
        assert process.queue.get("rounds@1").state == "succeeded"


def test_what_a_failed_transaction_has_remembered_is_forgotten(tmp_path):
    with closing(JobQueue(tmp_path, JobSettings()).store) as store:
        store.remember("held", "before")
        with pytest.raises(InputError), store.transaction() as connection:
            store.remember("held", "after")
            store.remember("failures", 1)
            connection.execute("DELETE FROM nowhere")
        assert (store.remembered("held", ""), store.remembered("failures", 0)) == ("before", 0)
