"""The queue's file in a state folder: its format, its lock, and errors that name their cause."""

from __future__ import annotations

import shutil
from pathlib import Path
from uuid import uuid4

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


class QueueError(DatabaseError):
    """The queue's file cannot be used."""


def read_folder_id(folder: Path) -> str:
    """The id of a state folder, or of a copy of one. Empty if it has none."""
    try:
        return (folder / "id").read_text("ascii").strip()
    except (OSError, ValueError):
        return ""


class QueueFile(Database):
    """A state folder's queue, made if there is none, and open to this process alone."""

    noun = "job queue"
    application_id = APPLICATION_ID
    format_version = FORMAT_VERSION
    error = QueueError
    in_use = "this state folder is in use by another bt-mission serve"

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()
        with explained(self.folder, "opened"):
            (self.folder / "journals").mkdir(parents=True, exist_ok=True)
        super().__init__(self.folder / FILE_NAME, lock=self.folder, schema=_SCHEMA)
        with explained(self.path, "opened"):
            self.connection.execute("PRAGMA journal_mode = WAL")
            self.folder_id = read_folder_id(self.folder)
            if not self.folder_id:
                self.folder_id = uuid4().hex
                (self.folder / "id").write_text(f"{self.folder_id}\n", "ascii")

    def free_bytes(self) -> int:
        with explained(self.folder, "written"):
            return shutil.disk_usage(self.folder).free


explained = QueueFile.explained
check_format = QueueFile.check_format
