"""What journals and job queues share: a locked SQLite file of a known kind and format."""

from __future__ import annotations

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import ClassVar

from bt_mission.engine.errors import InputError, Source


class DatabaseError(InputError):
    """One of our SQLite files cannot be used."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message, Source(str(path)))


class Database:
    """An SQLite file that this process alone writes. Each kind of file is a subclass."""

    # What messages call it.
    noun: ClassVar[str]
    application_id: ClassVar[int]
    format_version: ClassVar[int]
    error: ClassVar[type[DatabaseError]]
    # The message when another process has the lock.
    in_use: ClassVar[str]

    def __init__(self, path: Path, lock: Path, schema: str = "") -> None:
        """Lock the file or folder `lock`, and open `path`. If that is empty, it gets `schema`."""
        self.path = path
        # Whether the connection syncs its commits; None before the first.
        self._durable: bool | None = None
        with self.explained(path, "opened"), ExitStack() as opened:
            # The kernel frees this lock however the process ends.
            descriptor = os.open(lock, os.O_RDONLY if lock.is_dir() else os.O_RDWR)
            opened.callback(os.close, descriptor)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise self.error(self.in_use, lock) from None
            # A viewer's lock must not stall a tick.
            connection = self.connection = sqlite3.connect(path, timeout=1, isolation_level=None)
            opened.callback(connection.close)
            with self.explained(path, "read"):
                is_empty = not connection.execute("SELECT 1 FROM sqlite_master").fetchone()
            if is_empty:
                connection.executescript(schema)
            self.version = self.check_format(connection, path)
            self._real_path = os.path.realpath(path)
            self._identity = os.stat(path)
            self._opened = opened.pop_all()

    @classmethod
    @contextmanager
    def explained(cls, path: Path, doing: str) -> Iterator[None]:
        """Raise the errors of SQLite and of the system as "the journal cannot be `doing`: why"."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise cls.error(f"the {cls.noun} cannot be {doing}: {cause}", path) from None

    @classmethod
    def check_format(cls, connection: sqlite3.Connection, path: Path) -> int:
        """Give the file's format. Refuse another kind of file, and a later release's format."""
        (application,) = connection.execute("PRAGMA application_id").fetchone()
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if application != cls.application_id:
            raise cls.error(f"this is not a bt_mission {cls.noun}", path)
        if version > cls.format_version:
            raise cls.error(
                f"this {cls.noun} has format {version}, from a later release; this one reads up "
                f"to format {cls.format_version}. Upgrade bt_mission.",
                path,
            )
        return int(version)

    @contextmanager
    def transaction(self, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """Commit what is written inside, unless it is part of an outer transaction.

        Any commit survives the process; a durable one survives a power cut too.
        """
        connection = self.connection
        if connection.in_transaction:
            yield connection
            return
        with self.explained(self.path, "written"):
            if self._durable is None:
                # With a write-ahead log, readers never block the writer.
                connection.execute("PRAGMA journal_mode = WAL")
            if durable is not self._durable:
                connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                self._durable = durable
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection
                self._require_in_place()

    def close(self) -> None:
        self._opened.close()

    def _require_in_place(self) -> None:
        """Refuse to commit to a deleted file, which would succeed and be lost with the process."""
        with suppress(FileNotFoundError):
            os.stat(f"{self._real_path}-wal")
            if os.path.samestat(os.stat(self._real_path), self._identity):
                return
        raise self.error(f"the {self.noun} was deleted, moved or replaced while in use", self.path)
