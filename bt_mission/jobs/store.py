"""A state folder's queue file: the queries on its tables."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

from bt_mission.jobs.formats import APPLICATION_ID, FORMAT_1, FORMAT_VERSION, migrate
from bt_mission.jobs.record import JobRecord, Phase
from bt_mission.journal.database import Database, DatabaseError
from bt_mission.journal.disk import Disk
from bt_mission.protocol.events import EventKind, RobotEvent
from bt_mission.protocol.jobs import Job
from bt_mission.protocol.wire import from_json, to_json

FILE_NAME = "jobs.db"
# How many synced commits the queue has had. A queue that knows of fewer has lost some.
_COMMITS = "commits"

# The file spells a job's phase in these columns. `gave_way` marks a job that was pre-empted.
_PHASE_COLUMNS = ("state", "waits", "is_open", "gave_way", "cancelling")
COLUMNS = (*JobRecord._fields[:-1], *_PHASE_COLUMNS)
_COLUMNS = ", ".join(COLUMNS)
# Each query of a busy queue has an index, so that none slows as jobs pile up.
_IN_TIME = "(until IS NULL OR until > ?)"
_READY = f"state = 'queued' AND NOT waits AND {_IN_TIME}"
_IN_TURN = "ORDER BY priority DESC, number"
_PAGE_EVENTS, _PAGE_TEXT = 100, 100_000


class QueueError(DatabaseError):
    """The queue's file cannot be used."""


def read_folder_id(folder: Path) -> str:
    """The id of a state folder, or of a copy of one. Empty if it has none."""
    try:
        return (folder / "id").read_text("ascii").strip()
    except (OSError, ValueError):
        return ""


class JobStore(Database):
    """A state folder's queue file, made if there is none, and open to this process alone.

    Every method raises QueueError. One that writes is durable, unless it is in a transaction.
    The rules for jobs are `JobQueue`'s.
    """

    noun = "job queue"
    application_id = APPLICATION_ID
    format_version = FORMAT_VERSION
    error = QueueError
    in_use = "this state folder is in use by another bt-mission serve"

    def __init__(
        self, folder: Path, clock: Callable[[], float] = time.time, disk: Disk | None = None
    ) -> None:
        self._clock = clock
        # It grows with every write, so that a viewer can tell when to look again.
        self.revision = 0
        # Rows of the table `robot` as last read or written, since each job asks dozens of times.
        self._remembered: dict[str, str | None] = {}
        self.folder = folder.expanduser().absolute()
        with self.explained(self.folder, "opened"):
            (self.folder / "journals").mkdir(parents=True, exist_ok=True)
            _refuse_lost_queue(self.folder)
        super().__init__(self.folder / FILE_NAME, self.folder, disk or Disk(), FORMAT_1)
        with self.explained(self.path, "opened"):
            self.connection.execute("PRAGMA journal_mode = WAL")
            self.folder_id = read_folder_id(self.folder)
            if not self.folder_id:
                self.folder_id = uuid4().hex
                (self.folder / "id").write_text(f"{self.folder_id}\n", "ascii")
        self._commits = self.remembered(_COMMITS, 0)
        if self._commits < _read_commits(self.folder):
            self.remember("behind", True)
        if self.version < FORMAT_VERSION:
            with self.transaction() as connection:
                migrate(connection)

    @contextmanager
    def transaction(self, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """A synced commit is counted in the queue, and once it is safe also in a file beside it."""
        is_counted = durable and not self.is_in_transaction
        try:
            with super().transaction(durable) as connection:
                yield connection
                if is_counted:
                    self.remember(_COMMITS, self._commits + 1)
        except BaseException:
            self._remembered.clear()
            raise
        if is_counted:
            self._commits += 1
            self._disk.start(partial(_write_commits, self.folder, self._commits))

    def free_bytes(self) -> int:
        with self.explained(self.folder, "written"):
            return shutil.disk_usage(self.folder).free

    def find(self, job_id: str) -> JobRecord | None:
        return next(iter(self._select("id = ?", job_id)), None)

    def ready(self, count: int) -> list[JobRecord]:
        """The first jobs in line."""
        return self._select(f"{_READY} {_IN_TURN} LIMIT ?", self._clock(), count)

    def most_urgent(self, count: int) -> list[JobRecord]:
        """The first jobs in line that pre-empt."""
        return self._select(f"{_READY} AND preempt {_IN_TURN} LIMIT ?", self._clock(), count)

    def timed(self, count: int) -> list[JobRecord]:
        """The scheduled jobs that fall due first."""
        return self._select("waits ORDER BY at LIMIT ?", count)

    def due(self, count: int, preempting: bool) -> list[JobRecord]:
        """The scheduled jobs whose time has come, in their turn. A series with a reason waits."""
        now = self._clock()
        query = f"waits AND at <= ? AND {_IN_TIME} AND reason = '' AND preempt = ? {_IN_TURN}"
        return self._select(f"{query} LIMIT ?", now, now, preempting, count)

    def too_late(self, count: int) -> list[JobRecord]:
        return self._select("state = 'queued' AND until <= ? LIMIT ?", self._clock(), count)

    def series(self, after: int, count: int) -> list[JobRecord]:
        """The repeating jobs with a number above `after`."""
        query = "waits AND every IS NOT NULL AND number > ? ORDER BY number LIMIT ?"
        return self._select(query, after, count)

    def with_schedules(self, after: int, last: int, count: int) -> list[JobRecord]:
        """The waiting jobs that have times, with a number above `after` and up to `last`."""
        query = "ended IS NULL AND NOT has_ticked AND schedule != '' AND number > ? AND number <= ?"
        return self._select(f"{query} ORDER BY number LIMIT ?", after, last, count)

    def unfinished(
        self, states: Collection[str], mission: str, after: int, count: int
    ) -> list[JobRecord]:
        """Those in these states with a number above `after`; of any mission, if that is empty."""
        query = f"ended IS NULL AND state IN ({', '.join('?' * len(states))}) AND number > ?"
        query += " AND ? IN ('', mission) ORDER BY number LIMIT ?"
        return self._select(query, *map(str, states), after, mission, count)

    def finished(
        self, states: Collection[str], mission: str, since: float, before: int, count: int
    ) -> list[JobRecord]:
        """The last to end in these states, from a time on and `before` an `end_number`."""
        query = "SELECT end_number FROM jobs WHERE state = ? AND end_number < ? AND ended >= ?"
        query += " AND mission = ?" if mission else " AND ? = ''"
        query += " ORDER BY end_number DESC LIMIT ?"
        # An index has each state's jobs in order, but not those of several states together.
        ends = [
            end
            for state in states
            for (end,) in self._rows(query, str(state), before, since, mission, count)
        ]
        page = sorted(ends, reverse=True)[:count]
        if not page:
            return []
        marks = ", ".join("?" * len(page))
        return self._select(f"end_number IN ({marks}) ORDER BY end_number DESC", *page)

    def opened(self) -> list[JobRecord]:
        """The jobs with an unfinished journal, in their turn."""
        return self._select(f"is_open {_IN_TURN}")

    def at_work(self) -> list[JobRecord]:
        return self._select("at_work")

    def cancelled_but_queued(self) -> list[JobRecord]:
        """Format 1 can hold the cancel of a job whose first start failed. It reads as READY."""
        return self._select("ended IS NULL AND cancelling AND NOT is_open")

    def latest_finished(self, count: int) -> list[JobRecord]:
        return self._select("end_number IS NOT NULL ORDER BY end_number DESC LIMIT ?", count)

    def prunable(self, keep: int, count: int) -> list[JobRecord]:
        """Finished jobs whose journals are beyond the latest `keep`."""
        query = "has_journal AND NOT is_open ORDER BY end_number DESC LIMIT ? OFFSET ?"
        return self._select(query, count, keep)

    def page(self, after: int, latest: int, count: int) -> list[JobRecord]:
        """Jobs with a number above `after` that are unfinished, or among the `latest`."""
        start = max(after, self.last_number() - latest)
        query = "ended IS NULL AND number > ? AND number <= ? ORDER BY number LIMIT ?"
        older = self._select(query, after, start, count)
        return older + self._select("number > ? ORDER BY number LIMIT ?", start, count - len(older))

    def last_number(self) -> int:
        return int(self._rows("SELECT coalesce(max(number), 0) FROM jobs")[0][0])

    def counts(self) -> dict[str, int]:
        return dict(self._rows("SELECT * FROM counts"))

    def add(self, job: JobRecord) -> JobRecord:
        row, marks = (*job[:-1], *_spelt(job.phase)), ", ".join("?" * len(COLUMNS))
        number = self._write(f"INSERT INTO jobs ({_COLUMNS}) VALUES ({marks})", *row)
        return job._replace(number=number)

    def update(self, job: JobRecord, **changes: Any) -> JobRecord:
        """Change a job's fields, and return it as it then is in the file.

        If that ends the job, or changes its result, the same transaction adds the event.
        """
        asked = job._replace(**changes)
        if asked.ended is None or (job.ended is not None and asked.state == job.state):
            return self._change(job, changes)
        with self.transaction():
            ((last,),) = self._rows("SELECT max(end_number) FROM jobs WHERE end_number IS NOT NULL")
            changed = self._change(job, {**changes, "end_number": (last or 0) + 1})
            message = f"Job {job.id} {changed.state}: {changed.reason}".removesuffix(": ")
            self.add_event(EventKind.JOB_ENDED, message, changed.shown(self.folder))
            return changed

    def _change(self, job: JobRecord, changes: dict[str, Any]) -> JobRecord:
        if "phase" in changes:
            changes.update(zip(_PHASE_COLUMNS, _spelt(changes.pop("phase")), strict=True))
        assignments = ", ".join(f"{column} = ?" for column in changes)
        self._write(f"UPDATE jobs SET {assignments} WHERE id = ?", *changes.values(), job.id)
        return self._select("id = ?", job.id)[0]

    def add_event(
        self,
        kind: EventKind,
        message: str,
        job: Job | None = None,
        details: Mapping[str, Any] | None = None,
    ) -> None:
        """Add an event to the feed, in the transaction of the change that it tells of."""
        # Random, since a copy of this folder would count on from the same number.
        event = RobotEvent(uuid4().hex, kind.value, self._clock(), message, job, details or {})
        self._write("INSERT INTO events (id, content) VALUES (?, ?)", event.id, to_json(event))

    def events(self, after: str) -> list[RobotEvent]:
        """A page of the events that follow the one with this id.

        An id that is not here was pruned, is of another folder, or was lost with a restore. Its
        reader may have missed any event, and so begins again with the first.
        """
        start = "coalesce((SELECT number FROM events WHERE id = ?), 0)"
        query = f"SELECT content FROM events WHERE number > {start} ORDER BY number LIMIT ?"
        page, size = [], 0
        for (content,) in self._rows(query, after, _PAGE_EVENTS):
            if size < _PAGE_TEXT and (event := from_json(RobotEvent, content)):
                page.append(event)
                size += len(content)
        return page

    def prune_events(self, keep: int) -> None:
        """Delete some of the events beyond the latest `keep`, and leave one that says so."""
        ends = "SELECT (SELECT min(number) FROM events), (SELECT max(number) FROM events)"
        ((first, last),) = self._rows(ends)
        if last is None or last - keep <= first:
            return
        number = min(last - keep, first + _PAGE_EVENTS)
        ((event_id,),) = self._rows("SELECT id FROM events WHERE number = ?", number)
        message = (
            f"The robot's first {number} events were deleted (jobs.keep_events). "
            "Those that you have not had are lost."
        )
        # It has the id of the last that goes. So it reaches just the readers who lack that one.
        kind, details = EventKind.EVENTS_LOST.value, {"count": number}
        event = RobotEvent(event_id, kind, self._clock(), message, None, details)
        with self.transaction(durable=False):
            self._write("DELETE FROM events WHERE number < ?", number)
            self._write("UPDATE events SET content = ? WHERE number = ?", to_json(event), number)

    def newest_event_id(self) -> str:
        """Empty while there is no event."""
        rows = self._rows("SELECT id FROM events ORDER BY number DESC LIMIT 1")
        return rows[0][0] if rows else ""

    def add_source(self, files: Any) -> str:
        """Store a mission's files, and return the digest by which `source` finds them."""
        text = json.dumps(files)
        digest = sha256(text.encode()).hexdigest()[:32]
        self._write("INSERT OR IGNORE INTO sources VALUES (?, ?)", digest, text)
        return digest

    def source(self, digest: str) -> Any:
        rows = self._rows("SELECT files FROM sources WHERE digest = ?", digest)
        return json.loads(rows[0][0]) if rows else None

    def drop_unused_sources(self) -> None:
        users = ("ended IS NULL", "is_open")
        used = " UNION ".join(f"SELECT source FROM jobs WHERE {each}" for each in users)
        self._write(f"DELETE FROM sources WHERE digest NOT IN ({used})")

    def remembered(self, key: str, default: Any) -> Any:
        """What belongs to the robot, and not to one job."""
        if key not in self._remembered:
            rows = self._rows("SELECT value FROM robot WHERE key = ?", key)
            self._remembered[key] = rows[0][0] if rows else None
        text = self._remembered[key]
        return default if text is None else json.loads(text)

    def remember(self, key: str, value: Any) -> None:
        text = json.dumps(value)
        self._write("INSERT OR REPLACE INTO robot VALUES (?, ?)", key, text)
        self._remembered[key] = text

    def _select(self, condition: str, *values: Any) -> list[JobRecord]:
        rows = self._rows(f"SELECT {_COLUMNS} FROM jobs WHERE {condition}", *values)
        split = len(COLUMNS) - len(_PHASE_COLUMNS)
        return [JobRecord._make((*row[:split], _phase_of(*row[split:]))) for row in rows]

    def _rows(self, query: str, *values: Any) -> list[Any]:
        try:
            return self.connection.execute(query, list(map(_storable, values))).fetchall()
        except sqlite3.Error as error:
            raise self.explanation(error, self.path, "read") from None

    def _write(self, statement: str, *values: Any) -> int | None:
        if not self.is_in_transaction:
            with self.transaction():
                return self._write(statement, *values)
        self.revision += 1
        return self.connection.execute(statement, list(map(_storable, values))).lastrowid


explained = JobStore.explained
check_format = JobStore.check_format


def _refuse_lost_queue(folder: Path) -> None:
    """A new queue in a folder that has had one would let the ids of its jobs run again."""
    path = folder / FILE_NAME
    if path.exists() and path.stat().st_size:
        return
    if read_folder_id(folder) or any((folder / "journals").glob("[!.]*.db")):
        raise QueueError(
            f"the job queue is {'empty' if path.exists() else 'missing'}, but this state folder "
            f"has been in use. Restore {FILE_NAME}, with {FILE_NAME}-wal if there was one. "
            "To begin anew without its jobs, give a new state folder.",
            path,
        )


def _read_commits(folder: Path) -> int:
    try:
        return int((folder / _COMMITS).read_bytes())
    except (OSError, ValueError):
        return 0


def _write_commits(folder: Path, commits: int) -> str:
    # In place, which needs no room on the disk. A count that lags is only a weaker check.
    with (
        suppress(OSError),
        open(os.open(folder / _COMMITS, os.O_RDWR | os.O_CREAT, 0o666), "wb", 0) as file,
    ):
        file.write(b"%20d\n" % commits)
    return ""


def _spelt(phase: Phase) -> tuple[str, bool, bool, bool, bool]:
    waits = phase is Phase.SCHEDULED
    return phase.state.value, waits, phase.is_open, phase.is_preempted, phase.is_cancelled


def _phase_of(state: str, waits: int, is_open: int, gave_way: int, cancelling: int) -> Phase:
    if not is_open:
        if state == "queued":
            return Phase.SCHEDULED if waits else Phase.READY
        return Phase[state.upper()]
    if state == "cancelled":
        return Phase.CLEANUP_DUE_PREEMPTED if gave_way else Phase.CLEANUP_DUE
    if cancelling:
        return Phase.CANCELLING if state == "running" else Phase.CANCELLING_SUSPENDED
    if state == "running":
        return Phase.RUNNING
    return Phase.PREEMPTED if gave_way else Phase.SUSPENDED


def _storable(value: Any) -> Any:
    """SQLite refuses half of a surrogate pair."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
