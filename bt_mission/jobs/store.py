"""The rows of the queue's file. Each query has an index, so none slows as jobs pile up."""

from __future__ import annotations

import json
from hashlib import sha256
from typing import Any

from bt_mission.jobs.file import QueueFile, explained
from bt_mission.jobs.record import JobRecord

_COLUMNS = ", ".join(JobRecord._fields)
_READY = "state = 'queued' AND NOT waits"
_IN_TURN = "ORDER BY priority DESC, number"


class JobStore(QueueFile):
    """Every method raises QueueError. One that writes is durable, unless it is in a transaction."""

    # It grows with every write, so that a viewer can tell when to look again.
    revision = 0

    def find(self, job_id: str) -> JobRecord | None:
        return next(iter(self._select("id = ?", _storable(job_id))), None)

    def ready(self, count: int) -> list[JobRecord]:
        return self._select(f"{_READY} {_IN_TURN} LIMIT ?", count)

    def most_urgent(self) -> JobRecord | None:
        return next(iter(self._select(f"{_READY} AND preempt {_IN_TURN} LIMIT 1")), None)

    def timed(self, count: int, until: float = 1e18) -> list[JobRecord]:
        return self._select("waits AND at <= ? ORDER BY at LIMIT ?", until, count)

    def opened(self) -> list[JobRecord]:
        return self._select(f"is_open {_IN_TURN}")

    def at_work(self) -> list[JobRecord]:
        return self._select("at_work")

    def latest_finished(self, count: int) -> list[JobRecord]:
        return self._select("ended IS NOT NULL ORDER BY ended DESC LIMIT ?", count)

    def prunable(self, keep: int, count: int) -> list[JobRecord]:
        query = "has_journal AND NOT is_open ORDER BY ended DESC LIMIT ? OFFSET ?"
        return self._select(query, count, keep)

    def page(self, after: int, latest: int, count: int) -> list[JobRecord]:
        ((last,),) = self._rows("SELECT coalesce(max(number), 0) FROM jobs")
        start = max(after, last - latest)
        query = "ended IS NULL AND number > ? AND number <= ? ORDER BY number LIMIT ?"
        older = self._select(query, after, start, count)
        return older + self._select("number > ? ORDER BY number LIMIT ?", start, count - len(older))

    def counts(self) -> dict[str, int]:
        return dict(self._rows("SELECT * FROM counts"))

    def add(self, job: JobRecord) -> JobRecord:
        marks = ", ".join("?" * len(job))
        number = self._write(f"INSERT INTO jobs ({_COLUMNS}) VALUES ({marks})", *job)
        return job._replace(number=number)

    def update(self, job: JobRecord, **changes: Any) -> JobRecord:
        """Gives the job as it then is in the file."""
        assignments = ", ".join(f"{column} = ?" for column in changes)
        self._write(f"UPDATE jobs SET {assignments} WHERE id = ?", *changes.values(), job.id)
        return self._select("id = ?", job.id)[0]

    def add_source(self, files: Any) -> str:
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
        return list(map(JobRecord._make, rows))

    def _rows(self, query: str, *values: Any) -> list[Any]:
        with explained(self.path, "read"):
            return self.connection.execute(query, values).fetchall()

    def _write(self, statement: str, *values: Any) -> int | None:
        self.revision += 1
        with self.transaction():
            return self.connection.execute(statement, list(map(_storable, values))).lastrowid


def _storable(value: Any) -> Any:
    """SQLite refuses half of a surrogate pair."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
