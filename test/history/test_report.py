"""`bt-mission report`, over journals that are recorded on a manual clock."""

import csv
import io
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from bt_mission.history.report import Durations, Reason, make_report
from bt_mission.jobs.record import JobRecord, Phase
from bt_mission.jobs.store import JobStore
from support.recorded import RecordedRun, interrupted_in_second_round
from support.tree_files import command

NO, WORK = '<AlwaysFailure name="x"/>', '<Sleep name="work" msec="950"/>'
SLOW_NO = '<Ask name="x" question="Is 7 in bay {patience}?" timeout="{patience}"/>'


def record(folder, body, **values):
    folder.mkdir(parents=True, exist_ok=True)
    return RecordedRun(folder, body, **{"patience": 0.25, **values}).finish()


def leaf(report, name):
    (found,) = (each for each in report.leaves if f"'{name}'" in each.label)
    return found


@pytest.mark.parametrize(
    ("body", "failed_ended_recovered_routine"),
    [
        (f"<Fallback>{NO}{WORK}</Fallback>", (0, 0, 0, 1)),
        (f"<Fallback><Sequence>{NO}{WORK}</Sequence>{WORK}</Fallback>", (0, 0, 0, 1)),
        (f"<IfThenElse>{NO}{WORK}{WORK}</IfThenElse>", (0, 0, 0, 1)),
        (f"<Inverter>{NO}</Inverter>", (0, 0, 0, 1)),
        ('<ForceSuccess><ScriptCondition name="x" code="false"/></ForceSuccess>', (0, 0, 0, 1)),
        (
            f"<ForceSuccess><ReactiveSequence>{NO}{WORK}</ReactiveSequence></ForceSuccess>",
            (0, 0, 0, 1),
        ),
        (f"<ReactiveSequence>{NO}{WORK}</ReactiveSequence>", (1, 1, 0, 0)),
        ('<ScriptCondition name="x" code="false"/>', (1, 1, 0, 0)),
        (f"<ForceSuccess>{NO}</ForceSuccess>", (1, 0, 1, 0)),
        (f"<Fallback>{SLOW_NO}{WORK}</Fallback>", (1, 0, 1, 0)),
        (f"<Fallback>{SLOW_NO}<AlwaysFailure/></Fallback>", (1, 0, 0, 0)),
        (f"<Fallback><Sequence>{WORK}{NO}</Sequence>{WORK}</Fallback>", (1, 0, 1, 0)),
        (f'<RetryUntilSuccessful num_attempts="3">{SLOW_NO}</RetryUntilSuccessful>', (3, 1, 0, 0)),
        (
            f'<ForceSuccess><Timeout name="x" msec="200">{WORK}</Timeout></ForceSuccess>',
            (1, 0, 1, 0),
        ),
        ('<Inverter name="x"><AlwaysSuccess/></Inverter>', (1, 1, 0, 0)),
    ],
)
def test_what_counts_as_a_fault(tmp_path, body, failed_ended_recovered_routine):
    x = leaf(make_report([record(tmp_path, body)]), "x")
    assert (x.failed, x.ended, x.recovered, x.routine) == failed_ended_recovered_routine
    assert x.source.startswith(f"{tmp_path}/tree.xml:")


def test_runs_add_up_and_reasons_that_differ_in_numbers_are_one(tmp_path):
    for seconds in range(1, 21):
        record(tmp_path / str(seconds), SLOW_NO, patience=seconds - 0.15)
        # The leaf is one and the same only if its file is.
        with closing(sqlite3.connect(tmp_path / str(seconds) / "run.db")) as journal, journal:
            journal.execute("UPDATE tree SET outline = replace(outline, ?, '')", [f"/{seconds}/"])
    shutil.copy(tmp_path / "1/run.db", tmp_path / "copy")
    report = make_report([tmp_path, tmp_path / "2"])
    (mission,) = report.missions
    assert (mission.runs, mission.failed, mission.waiting) == (20, 20, None)
    assert mission.working == Durations(20, pytest.approx(10.5), pytest.approx(19))
    assert leaf(report, "x").reasons == (Reason("nobody answered 'Is 7 in bay #?' in time", 20),)


def test_suspended_time_is_not_a_leaf_s_work(tmp_path):
    report = make_report([interrupted_in_second_round(tmp_path).finish()])
    fetch, handle = leaf(report, "fetch"), leaf(report, "handle")
    assert (fetch.runs, handle.runs, leaf(report, "look").routine) == (2, 1, 2)
    assert fetch.seconds + handle.seconds <= report.missions[0].seconds
    assert handle.seconds == pytest.approx(0.35, abs=0.051)


def test_a_journal_of_format_1(tmp_path):
    script = (Path(__file__).parents[1] / "journal/released/format1.sql").read_text()
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript(script)
    report = make_report([tmp_path])
    assert [(each.name, each.unfinished) for each in report.missions] == [("Main", 1)]
    assert (report.leaves[0].label, report.leaves[0].runs) == ("Wait", 5)
    assert report.leaves[0].working == Durations(4, 4, 4)


@pytest.fixture
def state(tmp_path):
    """A state folder that is in use."""
    store, now = JobStore(tmp_path / "state"), time.time()

    def add(name, age, **fields):
        store.add(JobRecord(name, "Deliver", "", "{}", "", now - age, **fields))

    add(
        "old",
        90_000,
        phase=Phase.FAILED,
        reason="=lost 3",
        started=now - 89_990,
        ended=now - 89_000,
    )
    add(
        "new",
        100,
        phase=Phase.SUCCEEDED,
        at=now - 80,
        started=now - 50,
        ended=now,
        has_journal=True,
    )
    add("dropped", 10, phase=Phase.CANCELLED, ended=now)
    add("next", 5)
    add("series", 5, at=now + 60, every=60, phase=Phase.SCHEDULED)
    shutil.move(record(tmp_path / "work", WORK), store.folder / "journals/new.db")
    shutil.move(record(tmp_path / "work", NO), store.folder / "idle.db")
    yield store.folder
    store.close()


def test_a_state_folder_in_use_is_only_read_and_pruned_jobs_count(state):
    def files():
        return {path: path.stat().st_mtime_ns for path in [state, *state.rglob("*")]}

    before = files()
    report = make_report([state / "journals/new.db", state.parent])
    assert files() == before
    (job,) = report.missions
    assert (job.runs, job.succeeded, job.failed, job.cancelled, job.unfinished) == (4, 1, 1, 1, 1)
    assert job.waiting == Durations(2, pytest.approx(20), pytest.approx(30))
    assert job.working == Durations(1, pytest.approx(1.1), pytest.approx(1.1))
    assert (job.other_reasons, report.without_journal) == ((Reason("=lost 3", 1),), 1)
    assert "1 x =lost 3" in command("report", str(state)).out


def test_the_journal_of_a_job_called_jobs_is_read(state):
    journal = (state / "journals/new.db").rename(state / "journals/jobs.db")
    with closing(sqlite3.connect(state / "jobs.db")) as connection, connection:
        connection.execute("UPDATE jobs SET id = 'jobs' WHERE id = 'new'")
    for path in (state, journal.parent, journal):
        report = make_report([path])
        assert report.skipped == () and report.missions[0].working.count == 1


def test_since(state, tmp_path):
    assert "=lost" not in command("report", str(state), "--since", "1d").out
    assert make_report([state / "idle.db"], time.time() + 1).missions == ()
    code, _, err = command("report", str(state), "--since", "lately")
    assert code == 2 and "not a span of time" in err


def test_damaged_and_foreign_files_are_named_and_passed_over(tmp_path):
    sound = record(tmp_path, WORK).read_bytes()
    (tmp_path / "short.db").write_bytes(sound[:-5000])
    (tmp_path / "text.db").write_text("hello")
    (tmp_path / "jobs.db").write_bytes(sound[:60])
    with closing(sqlite3.connect(tmp_path / "foreign.sqlite")) as connection:
        connection.execute("CREATE TABLE other (a)")
    code, out, err = command("report", str(tmp_path))
    assert code == 0 and "Sleep 'work'" in out
    named = sorted(Path(line.split()[3]).name for line in err.splitlines())
    assert named == ["foreign.sqlite:", "jobs.db:", "short.db:", "text.db:"]
    assert command("report", str(tmp_path / "text.db")).code == 2
    assert "no such file or folder" in command("report", str(tmp_path / "absent")).err


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1"])
def test_no_cell_is_a_formula(tmp_path, name):
    with closing(JobStore(tmp_path)) as store:
        store.add(JobRecord("a", name, "", "{}", "", 0, phase=Phase.FAILED, reason="=2", ended=1))
    (row,) = csv.DictReader(io.StringIO(command("report", str(tmp_path), "--csv").out))
    assert (row["name"], row["failed"], row["reasons"]) == (f"'{name}", "1", "1 x =2")
