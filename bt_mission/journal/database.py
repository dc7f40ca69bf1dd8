"""What journals and job queues share: a locked SQLite file of a known kind and format."""

from __future__ import annotations

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import ClassVar

from bt_mission.engine.errors import InputError, Source
from bt_mission.journal.disk import Disk

# The size of the write-ahead log at which SQLite would make a checkpoint by itself.
_LOG_BYTES = 4 * 2**20


class DatabaseError(InputError):
    """One of our SQLite files cannot be used. A fault that `may_pass` is not in the file itself."""

    def __init__(self, message: str, path: Path, may_pass: bool = False) -> None:
        super().__init__(message, Source(str(path)))
        self.may_pass = may_pass


class Database:
    """An SQLite file that this process alone writes. Each kind of file is a subclass."""

    # What messages call it.
    noun: ClassVar[str]
    application_id: ClassVar[int]
    format_version: ClassVar[int]
    error: ClassVar[type[DatabaseError]]
    # The message when another process has the lock.
    in_use: ClassVar[str]

    def __init__(self, path: Path, lock: Path, disk: Disk, schema: str = "") -> None:
        """Lock the file or folder `lock`, and open `path`. If that is empty, it gets `schema`."""
        self.path = path
        self._disk = disk
        self._has_written = False
        # Held while the connection writes, which the disk's thread does for a checkpoint.
        self._writing = Lock()
        self._checkpoint_at = _LOG_BYTES
        self._log_bytes = 0
        self.is_in_checkpoint = False
        with self.explained(path, "opened"), ExitStack() as opened:
            # The kernel frees this lock however the process ends.
            descriptor = os.open(lock, os.O_RDONLY if lock.is_dir() else os.O_RDWR)
            opened.callback(os.close, descriptor)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise self.error(self.in_use, lock, may_pass=True) from None
            # A viewer's lock must not stall a tick.
            connection = self.connection = sqlite3.connect(
                path, timeout=1, isolation_level=None, check_same_thread=False
            )
            opened.callback(connection.close)
            with self.explained(path, "read"):
                is_empty = not connection.execute("SELECT 1 FROM sqlite_master").fetchone()
            if is_empty:
                connection.executescript(schema)
            self.version = self.check_format(connection, path)
            self._real_path = os.path.realpath(path)
            self._identity = os.stat(path)
            self._opened = opened.pop_all()
        # Whether the disk may lack a part of the log. So it may after another process's crash.
        self._is_log_in_doubt = False
        with suppress(OSError):
            self._is_log_in_doubt = os.stat(f"{self._real_path}-wal").st_size > 0
        if self._is_log_in_doubt:
            disk.start(self._sync)

    @classmethod
    @contextmanager
    def explained(cls, path: Path, doing: str) -> Iterator[None]:
        """Raise the errors of SQLite and of the system as "the journal cannot be `doing`: why"."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise cls.explanation(error, path, doing) from None

    @classmethod
    def explanation(cls, error: sqlite3.Error | OSError, path: Path, doing: str) -> DatabaseError:
        """What `explained` raises for that error."""
        cause = error.strerror if isinstance(error, OSError) else error
        # SQLite also calls a missing table or column an operational error.
        is_outside = isinstance(error, (OSError, sqlite3.OperationalError))
        may_pass = is_outside and not str(error).startswith("no such")
        return cls.error(f"the {cls.noun} cannot be {doing}: {cause}", path, may_pass)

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
                may_pass=True,
            )
        return int(version)

    @contextmanager
    def transaction(self, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """Commit what is written inside, unless it is part of an outer transaction.

        Any commit survives the process. A durable one survives a power cut too, once the disk
        has done its work. The commit itself waits for no sync. After one has failed, nothing
        is committed until `sync_again` has succeeded.
        """
        connection = self.connection
        if self.is_in_transaction:
            yield connection
            return
        with self._writing, self.explained(self.path, "written"):
            self._raise_sync_problem()
            if not self._has_written:
                self._prepare_log()
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection
                self._require_in_place()
        if durable and self._disk.start(self._sync):
            self._raise_sync_problem()

    def sync_again(self) -> None:
        """If a sync has failed, have it repeated. Raises its error until that has succeeded."""
        if self._sync in self._disk.problems:
            self._disk.start(self._sync)
            self._raise_sync_problem()

    @property
    def is_in_transaction(self) -> bool:
        """Whether a `transaction` is open. That of a checkpoint is another thread's."""
        return not self.is_in_checkpoint and self.connection.in_transaction

    @property
    def checkpoints_due(self) -> float:
        """The size of the write-ahead log, as a multiple of that at which it is folded back."""
        return self._log_bytes / self._checkpoint_at

    def checkpoint(self) -> None:
        """Have the log folded into the file. Until `is_in_checkpoint` is false, any use waits."""
        self.is_in_checkpoint, self._log_bytes = True, 0
        self._disk.start(self._checkpoint)

    def wait_for_disk(self) -> None:
        """Block until each durable commit is on the disk."""
        self._disk.wait()
        self._raise_sync_problem()

    def close(self) -> None:
        self._disk.wait()
        self._disk.problems.pop(self._sync, None)
        self._opened.close()

    def _prepare_log(self) -> None:
        # With a write-ahead log, readers never block the writer. At NORMAL, SQLite then syncs only
        # for a checkpoint and for the first commit after one, and that keeps the file sound.
        self.connection.execute("PRAGMA journal_mode = WAL")
        self.connection.execute("PRAGMA synchronous = NORMAL")
        self.connection.execute("PRAGMA wal_autocheckpoint = 0")
        self.connection.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES // 2}")
        self._has_written = True

    def _sync(self) -> str:
        """Sync the log, as SQLite does at FULL. It has no lock there that closing would drop."""
        try:
            with self.explained(self.path, "written"), open(f"{self._real_path}-wal", "r+b") as log:
                if self._is_log_in_doubt:
                    # Linux counts the pages of a failed sync as written, and the next passes them
                    # over. After a power cut, SQLite would drop every commit behind that gap.
                    with self._writing:
                        content = log.read()
                        log.seek(0)
                        log.write(content)
                        log.flush()
                os.fdatasync(log.fileno())
        except DatabaseError as error:
            self._is_log_in_doubt = True
            return str(error)
        self._is_log_in_doubt = False
        return ""

    def _checkpoint(self) -> str:
        # One that fails loses nothing, but it may be the only one to learn that a sync has failed.
        was_in_doubt, self._is_log_in_doubt = self._is_log_in_doubt, True
        with self._writing, suppress(sqlite3.Error, OSError):
            self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
            # This write starts the log anew, with the sync that the next commit would wait for.
            (version,) = self.connection.execute("PRAGMA user_version").fetchone()
            self.connection.execute(f"PRAGMA user_version = {version}")
            # A reader may have kept the log from shrinking.
            self._checkpoint_at = os.stat(f"{self._real_path}-wal").st_size + _LOG_BYTES // 2
            self._is_log_in_doubt = was_in_doubt
        self.is_in_checkpoint = False
        return ""

    def _raise_sync_problem(self) -> None:
        if problem := self._disk.problems.get(self._sync):
            raise self.error(problem.removeprefix(f"{self.path}: "), self.path, may_pass=True)

    def _require_in_place(self) -> None:
        """Refuse to commit to a deleted file, which would succeed and be lost with the process."""
        with suppress(FileNotFoundError):
            self._log_bytes = os.stat(f"{self._real_path}-wal").st_size
            if os.path.samestat(os.stat(self._real_path), self._identity):
                return
        raise self.error(f"the {self.noun} was deleted, moved or replaced while in use", self.path)
