"""The queue's file in a state folder: its format, its lock, and errors that name their cause."""

from __future__ import annotations

import fcntl
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from bt_mission.engine.errors import InputError, Source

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


class QueueError(InputError):
    """The queue's file cannot be used."""


@contextmanager
def explained(path: Path, doing: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise QueueError(f"the job queue cannot be {doing}: {cause}", Source(str(path))) from None


def check_format(connection: sqlite3.Connection, path: Path) -> None:
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if application != APPLICATION_ID:
        raise QueueError("this is not a bt_mission job queue", Source(str(path)))
    if version > FORMAT_VERSION:
        problem = f"this job queue has format {version}, from a later release. Upgrade bt_mission."
        raise QueueError(problem, Source(str(path)))


def read_folder_id(folder: Path) -> str:
    """The id of a state folder, or of a copy of one. Empty if it has none."""
    try:
        return (folder / "id").read_text("ascii").strip()
    except (OSError, ValueError):
        return ""


class QueueFile:
    """A state folder's queue, made if there is none, and open to this process alone."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()
        self.path = self.folder / FILE_NAME
        with explained(self.folder, "opened"):
            (self.folder / "journals").mkdir(parents=True, exist_ok=True)
            # The kernel frees this lock however the process ends.
            self._lock = os.open(self.folder, os.O_RDONLY)
        try:
            self._open()
        except QueueError:
            os.close(self._lock)
            raise

    def _open(self) -> None:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            problem = "this state folder is in use by another bt-mission serve"
            raise QueueError(problem, Source(str(self.folder))) from None
        with explained(self.path, "opened"):
            connection = self.connection = sqlite3.connect(
                self.path, timeout=1, isolation_level=None
            )
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                connection.executescript(_SCHEMA)
            check_format(connection, self.path)
            connection.execute("PRAGMA journal_mode = WAL")
            self._identity = os.stat(self.path)
            self.folder_id = read_folder_id(self.folder)
            if not self.folder_id:
                self.folder_id = uuid4().hex
                (self.folder / "id").write_text(f"{self.folder_id}\n", "ascii")

    @contextmanager
    def transaction(self, durable: bool = True) -> Iterator[None]:
        """Any commit survives the process; a durable one survives a power cut too."""
        connection = self.connection
        if connection.in_transaction:
            yield
            return
        with explained(self.path, "written"):
            # Writes to a deleted file succeed, and are lost with the process.
            if not os.path.samestat(os.stat(self.path), self._identity):
                raise OSError(0, "it was replaced")
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield

    def free_bytes(self) -> int:
        with explained(self.folder, "written"):
            return shutil.disk_usage(self.folder).free

    def close(self) -> None:
        self.connection.close()
        os.close(self._lock)
