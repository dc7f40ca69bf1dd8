"""A journal's file: its format, how it is made, and what it says of its run."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from bt_mission.journal.database import Database, DatabaseError
from bt_mission.journal.disk import Disk, sync_path
from bt_mission.journal.state_tables import make_tables_anew, read_entries

FORMAT_VERSION = 3
APPLICATION_ID = int.from_bytes(b"BTMJ", "big")
# What reading a journal's damaged contents raises.
DAMAGE = (ValueError, LookupError, TypeError, AttributeError)

# A goal's UUID, action and type, and whether its server has accepted it.
GoalRow = tuple[bytes, str, str, bool]

FILES_TABLE = "CREATE TABLE files (content TEXT NOT NULL)"
_FOLDING = "-folding"
_LOG_SUFFIXES = ("-wal", "-shm", _FOLDING)
_DRAFT = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF;"
_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
BEGIN;
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE tree (outline TEXT NOT NULL);
CREATE TABLE goals (
    uuid BLOB PRIMARY KEY, action TEXT NOT NULL, type TEXT NOT NULL, accepted INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, wall REAL NOT NULL,
    kind TEXT NOT NULL, subject NOT NULL, value TEXT, reason TEXT NOT NULL
);
COMMIT;
"""


class JournalError(DatabaseError):
    """A journal cannot be used."""


def read_run(connection: sqlite3.Connection) -> dict[str, Any]:
    """The table `run`, decoded."""
    return {key: json.loads(value) for key, value in connection.execute("SELECT * FROM run")}


def write_run(connection: sqlite3.Connection, values: Mapping[str, Any]) -> None:
    """Set these keys of the table `run`."""
    rows = [(key, json.dumps(value)) for key, value in values.items()]
    connection.executemany("INSERT OR REPLACE INTO run VALUES (?, ?)", rows)


def add_tree_files(connection: sqlite3.Connection, files: Mapping[str, Any] | None) -> None:
    """Fill the `FILES_TABLE` with `Tree.bt_files`."""
    connection.execute("INSERT INTO files VALUES (?)", [json.dumps(files)])


class JournalFile(Database):
    """An existing journal, open for writing by this process alone."""

    noun = "journal"
    application_id = APPLICATION_ID
    format_version = FORMAT_VERSION
    error = JournalError
    in_use = "the journal is in use by a running mission"

    def __init__(self, path: Path, disk: Disk | None = None) -> None:
        with explained(path, "opened"):
            if not path.exists():
                raise JournalError("there is no such journal", path)
        super().__init__(path, path, disk or Disk())

    @classmethod
    def create(
        cls,
        path: Path,
        run: Mapping[str, Any],
        outline: Mapping[str, Any],
        files: Mapping[str, Any] | None,
        goals: list[GoalRow],
        disk: Disk,
    ) -> JournalFile:
        """Make a journal. It appears complete or not at all, and never in another's place."""
        draft = path.with_name(f".{path.name}.{os.getpid()}.new")
        with explained(path, "created"):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.unlink(missing_ok=True)
                with closing(sqlite3.connect(draft)) as connection:
                    # Nobody sees the draft, so one sync at its end does for all of it.
                    connection.executescript(_DRAFT)
                    _blank_journal().backup(connection)
                    with connection:
                        write_run(connection, run)
                        add_tree_files(connection, files)
                        connection.execute("INSERT INTO tree VALUES (?)", [json.dumps(outline)])
                        connection.executemany("INSERT INTO goals VALUES (?, ?, ?, ?)", goals)
                    connection.execute("PRAGMA journal_mode = WAL")
                sync_path(draft)
                # A log left beside a deleted journal would be taken for this one's.
                if not path.exists():
                    for suffix in _LOG_SUFFIXES:
                        Path(f"{path}{suffix}").unlink(missing_ok=True)
                _publish(draft, path)
            finally:
                draft.unlink(missing_ok=True)
        return cls(path, disk)

    def close(self, tidy: bool = False) -> None:
        """Close it. `tidy` folds the log back in, which leaves one file that opens anywhere."""
        self._disk.wait()
        if tidy:
            self._fold_log()
        super().close()

    def _fold_log(self) -> None:
        # SQLite deletes the log before the header says so. A kill in between must not look as if
        # the log were lost.
        marker = Path(f"{self._real_path}{_FOLDING}")
        with suppress(OSError):
            marker.touch()
        with suppress(sqlite3.Error):
            self.connection.execute("PRAGMA busy_timeout = 0")
            # Leaving the log's mode changes only the header, which needs no rollback file.
            self.connection.execute("PRAGMA journal_mode = MEMORY")
        with suppress(OSError):
            marker.unlink()

    def set_aside(self) -> Path:
        """Close the journal, and give it the first free name of the form `run.1.db`."""
        path, number = self.path, 1
        while (kept := path.with_name(f"{path.stem}.{number}{path.suffix}")).exists():
            number += 1
        self.close(tidy=True)
        with explained(path, "set aside"):
            for suffix in _LOG_SUFFIXES:
                with suppress(FileNotFoundError):
                    os.rename(f"{path}{suffix}", f"{kept}{suffix}")
            path.rename(kept)
        return kept


explained = JournalFile.explained


def delete_journal(path: Path) -> None:
    """Delete a journal with its log, if it is there."""
    for suffix in ("", *_LOG_SUFFIXES):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def lacks_its_log(path: Path) -> bool:
    """Whether a journal was last open for writing, and has been parted from its write-ahead log."""
    beside = (Path(f"{path.resolve()}{suffix}") for suffix in ("-wal", _FOLDING))
    with suppress(OSError), path.open("rb") as file:
        return file.read(20)[18:] == b"\2\2" and not any(each.exists() for each in beside)
    return False


@cache
def _blank_journal() -> sqlite3.Connection:
    """The empty tables, in memory. Copying them is quicker than making them for each job."""
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    connection.executescript(_SCHEMA)
    connection.execute(FILES_TABLE)
    make_tables_anew(connection)
    return connection


def _publish(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except PermissionError:  # FAT has no links.
        draft.rename(path)


class RunSummary(NamedTuple):
    """What a journal says of its run, without its tree."""

    run: dict[str, Any]
    # Goals that an earlier process may have left running.
    goals: list[GoalRow]
    # Seconds since that process last wrote.
    age: float


class RunEnd(NamedTuple):
    """Where a run stopped, for a queue that recovers its jobs."""

    summary: RunSummary
    # The history's last row in which a node ended. It grows as the run gets further.
    last_step: int
    # The main tree's blackboard, as the codec's text.
    values: dict[str, str]


def read_summary(file: JournalFile) -> RunSummary:
    """The run's keys and its open goals. Raises JournalError."""
    with explained(file.path, "read"):
        try:
            run = read_run(file.connection)
            goals = file.connection.execute("SELECT * FROM goals").fetchall()
            missing = {"id", "state", "fingerprint"} - set(run)
            # An all-zero UUID in a cancel request means every goal of the server.
            if missing or not all(len(uuid) == 16 and any(uuid) for uuid, _, _, _ in goals):
                raise ValueError("its record of the run is incomplete")
        except DAMAGE as error:
            raise JournalError(f"the journal is damaged: {error}", file.path) from None
    written = run.get("written")
    age = max(0.0, time.time() - written) if type(written) is float else 0.0
    return RunSummary(run, goals, age)


def write_end(path: Path, summary: Mapping[str, Any]) -> None:
    """Give a journal the result that its run could not write itself. Raises JournalError."""
    with closing(JournalFile(path)) as file:
        with file.transaction() as connection:
            write_run(connection, summary)
            connection.execute("DELETE FROM goals")
            stamp = read_run(connection).get("time", 0.0), time.time()
            connection.execute(
                "INSERT INTO history VALUES (NULL, ?, ?, 'state', 'mission', ?, '')",
                (*stamp, summary["state"]),
            )
        file.close(tidy=True)


def read_end(path: Path) -> RunEnd:
    """Read where a run of format 2 or later stopped. Raises JournalError."""
    steps = "SELECT max(id) FROM history WHERE kind = 'node' AND value IN ('S', 'F')"
    with ExitStack() as opened, explained(path, "read"):
        file = JournalFile(path)
        # So that `lacks_its_log` does not take it for a broken copy.
        opened.callback(file.close, tidy=True)
        (last_step,) = file.connection.execute(steps).fetchone()
        own = (each for each in read_entries(file.connection) if each.board == 0)
        by_key = {each.key: each.value.text for each in own if each.value.text is not None}
        return RunEnd(read_summary(file), last_step or 0, by_key)
