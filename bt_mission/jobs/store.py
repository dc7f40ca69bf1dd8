"""A state folder's queue file: its format, and the queries on its tables."""

from __future__ import annotations

import json
import shutil
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

from bt_mission.jobs.record import JobRecord, Phase
from bt_mission.journal.database import Database, DatabaseError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"BTMQ", "big")
FILE_NAME = "jobs.db"

_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE jobs (
    id TEXT NOT NULL UNIQUE, mission TEXT NOT NULL, request TEXT NOT NULL, inputs TEXT NOT NULL,
    source TEXT NOT NULL, submitted REAL NOT NULL, number INTEGER PRIMARY KEY,
    reply_to TEXT NOT NULL, priority INTEGER NOT NULL, preempt INTEGER NOT NULL, at REAL,
    every REAL, runs INTEGER NOT NULL, waits INTEGER NOT NULL, state TEXT NOT NULL,
    reason TEXT NOT NULL, outputs TEXT NOT NULL, started REAL, ended REAL,
    has_journal INTEGER NOT NULL, is_open INTEGER NOT NULL, gave_way INTEGER NOT NULL,
    cancelling INTEGER NOT NULL, at_work INTEGER NOT NULL, crashes INTEGER NOT NULL,
    crashes_in_a_row INTEGER NOT NULL, last_step INTEGER NOT NULL
);
CREATE INDEX ready ON jobs (priority DESC, number) WHERE state = 'queued' AND NOT waits;
CREATE INDEX urgent ON jobs (priority DESC, number)
    WHERE state = 'queued' AND NOT waits AND preempt;
CREATE INDEX timed ON jobs (at) WHERE waits;
CREATE INDEX opened ON jobs (priority DESC, number) WHERE is_open;
CREATE INDEX unfinished ON jobs (number) WHERE ended IS NULL;
CREATE INDEX finished ON jobs (ended) WHERE ended IS NOT NULL;
CREATE INDEX prunable ON jobs (ended) WHERE has_journal AND NOT is_open;
CREATE TABLE counts (state TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO counts VALUES
    ('queued', 0), ('running', 0), ('suspended', 0),
    ('succeeded', 0), ('failed', 0), ('cancelled', 0);
CREATE TRIGGER added AFTER INSERT ON jobs BEGIN
    UPDATE counts SET count = count + 1 WHERE state = new.state;
END;
CREATE TRIGGER moved AFTER UPDATE OF state ON jobs BEGIN
    UPDATE counts SET count = count - 1 WHERE state = old.state;
    UPDATE counts SET count = count + 1 WHERE state = new.state;
END;
CREATE TABLE sources (digest TEXT PRIMARY KEY, files TEXT NOT NULL);
CREATE TABLE robot (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
COMMIT;
"""
# Format 1 spells a job's phase in these columns. `gave_way` marks a job that was pre-empted.
_PHASE_COLUMNS = ("state", "waits", "is_open", "gave_way", "cancelling")
COLUMNS = (*JobRecord._fields[:-1], *_PHASE_COLUMNS)
_COLUMNS = ", ".join(COLUMNS)
# Each query of a busy queue has an index, so that none slows as jobs pile up.
_READY = "state = 'queued' AND NOT waits"
_IN_TURN = "ORDER BY priority DESC, number"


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

    def __init__(self, folder: Path) -> None:
        # It grows with every write, so that a viewer can tell when to look again.
        self.revision = 0
        self.folder = folder.expanduser().absolute()
        with self.explained(self.folder, "opened"):
            (self.folder / "journals").mkdir(parents=True, exist_ok=True)
        super().__init__(self.folder / FILE_NAME, lock=self.folder, schema=_SCHEMA)
        with self.explained(self.path, "opened"):
            self.connection.execute("PRAGMA journal_mode = WAL")
            self.folder_id = read_folder_id(self.folder)
            if not self.folder_id:
                self.folder_id = uuid4().hex
                (self.folder / "id").write_text(f"{self.folder_id}\n", "ascii")

    def free_bytes(self) -> int:
        with self.explained(self.folder, "written"):
            return shutil.disk_usage(self.folder).free

    def find(self, job_id: str) -> JobRecord | None:
        return next(iter(self._select("id = ?", _storable(job_id))), None)

    def ready(self, count: int) -> list[JobRecord]:
        """The first jobs in line."""
        return self._select(f"{_READY} {_IN_TURN} LIMIT ?", count)

    def most_urgent(self) -> JobRecord | None:
        """The first job in line that pre-empts."""
        return next(iter(self._select(f"{_READY} AND preempt {_IN_TURN} LIMIT 1")), None)

    def timed(self, count: int, until: float = 1e18) -> list[JobRecord]:
        """The scheduled jobs that fall due first."""
        return self._select("waits AND at <= ? ORDER BY at LIMIT ?", until, count)

    def opened(self) -> list[JobRecord]:
        """The jobs with an unfinished journal, in their turn."""
        return self._select(f"is_open {_IN_TURN}")

    def at_work(self) -> list[JobRecord]:
        return self._select("at_work")

    def cancelled_but_queued(self) -> list[JobRecord]:
        """Format 1 can hold the cancel of a job whose first start failed. It reads as READY."""
        return self._select("ended IS NULL AND cancelling AND NOT is_open")

    def latest_finished(self, count: int) -> list[JobRecord]:
        return self._select("ended IS NOT NULL ORDER BY ended DESC LIMIT ?", count)

    def prunable(self, keep: int, count: int) -> list[JobRecord]:
        """Finished jobs whose journals are beyond the latest `keep`."""
        query = "has_journal AND NOT is_open ORDER BY ended DESC LIMIT ? OFFSET ?"
        return self._select(query, count, keep)

    def page(self, after: int, latest: int, count: int) -> list[JobRecord]:
        """Jobs with a number above `after` that are unfinished, or among the `latest`."""
        ((last,),) = self._rows("SELECT coalesce(max(number), 0) FROM jobs")
        start = max(after, last - latest)
        query = "ended IS NULL AND number > ? AND number <= ? ORDER BY number LIMIT ?"
        older = self._select(query, after, start, count)
        return older + self._select("number > ? ORDER BY number LIMIT ?", start, count - len(older))

    def counts(self) -> dict[str, int]:
        return dict(self._rows("SELECT * FROM counts"))

    def add(self, job: JobRecord) -> JobRecord:
        row, marks = (*job[:-1], *_spelt(job.phase)), ", ".join("?" * len(COLUMNS))
        number = self._write(f"INSERT INTO jobs ({_COLUMNS}) VALUES ({marks})", *row)
        return job._replace(number=number)

    def update(self, job: JobRecord, **changes: Any) -> JobRecord:
        """Change a job's fields, and return it as it then is in the file."""
        if "phase" in changes:
            changes.update(zip(_PHASE_COLUMNS, _spelt(changes.pop("phase")), strict=True))
        assignments = ", ".join(f"{column} = ?" for column in changes)
        self._write(f"UPDATE jobs SET {assignments} WHERE id = ?", *changes.values(), job.id)
        return self._select("id = ?", job.id)[0]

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
        rows = self._rows("SELECT value FROM robot WHERE key = ?", key)
        return json.loads(rows[0][0]) if rows else default

    def remember(self, key: str, value: Any) -> None:
        self._write("INSERT OR REPLACE INTO robot VALUES (?, ?)", key, json.dumps(value))

    def _select(self, condition: str, *values: Any) -> list[JobRecord]:
        rows = self._rows(f"SELECT {_COLUMNS} FROM jobs WHERE {condition}", *values)
        split = len(COLUMNS) - len(_PHASE_COLUMNS)
        return [JobRecord._make((*row[:split], _phase_of(*row[split:]))) for row in rows]

    def _rows(self, query: str, *values: Any) -> list[Any]:
        with self.explained(self.path, "read"):
            return self.connection.execute(query, values).fetchall()

    def _write(self, statement: str, *values: Any) -> int | None:
        self.revision += 1
        with self.transaction():
            return self.connection.execute(statement, list(map(_storable, values))).lastrowid


explained = JobStore.explained
check_format = JobStore.check_format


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
