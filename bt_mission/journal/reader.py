"""Reads a journal for viewers: from a private copy, so that it is never locked or written to."""

from __future__ import annotations

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from bt_mission.engine.errors import suggest
from bt_mission.journal.file import JournalError, JournalFile, explained

_HEADER_BYTES = 100
_MAGIC = b"SQLite format 3\0"
_COPY_ATTEMPTS = 10
_TABLE_LEAF_PAGE = b"\x0d"
_HISTORY_COLUMNS = "id INTEGER PRIMARY KEY, time, wall, kind, subject, value, reason"
# SQLite's message may quote damaged text, which Python then cannot decode.
_DAMAGE = (sqlite3.DatabaseError, UnicodeDecodeError)


class Row(NamedTuple):
    """One change in the history, of a `kind` of subject: state, node, value or robot.

    `time` is the tree's clock and `wall` the calendar's.
    """

    id: int
    time: float
    wall: float
    kind: str
    subject: Any
    value: str | None
    reason: str


@dataclass(frozen=True)
class Contents:
    """What viewers need of a journal."""

    run: dict[str, Any]
    outline: Any
    history: list[Row]
    # The action of each goal that had not ended when the journal was last written.
    open_goals: list[str]
    # Whether part of the file is missing or unreadable.
    damaged: bool


def read_journal(path: Path) -> Contents:
    """All that can be read, also of a journal in use or cut short. Raises JournalError."""
    with explained(path, "read"), TemporaryDirectory(prefix="bt_mission-") as folder:
        if not path.exists():
            hint = suggest(path.name, (each.name for each in path.parent.glob("*")))
            raise JournalError(f"there is no such journal.{hint or _job_hint(path)}", path)
        if (path / "journals").is_dir():
            where = f"The journal of the job ID is {path / 'journals' / 'ID.db'}"
            raise JournalError(f"this is a state folder, not a journal. {where}", path)
        copy = Path(folder, "journal")
        copy_database(path, copy)
        size = copy.stat().st_size
        cut_short = _fill_missing_pages(copy)
        with closing(sqlite3.connect(copy)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            JournalFile.check_format(connection, path)
            reader = _Reader(connection)
            outline = next(reader.rows("SELECT outline FROM tree"), [None])[0]
            run = {key: _decoded(value) for key, value in reader.rows("SELECT key, value FROM run")}
            goals = [str(action) for (action,) in reader.rows("SELECT action FROM goals")]
            history = reader.history("history")
        if reader.damaged:
            history = max(history, _salvage(copy, size, run.get("trimmed_up_to")), key=len)
    damaged = reader.damaged or (cut_short and not Path(f"{path.resolve()}-wal").exists())
    return Contents(run, _decoded(outline), history, goals, damaged)


def is_database(path: Path) -> bool:
    """Whether the file starts as an SQLite file does."""
    return path.is_file() and _start_of(path, len(_MAGIC)) == _MAGIC


class _Reader:
    """Reads as many rows as it can, and notes whether it met damage."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.damaged = False

    def rows(self, query: str) -> Iterator[Any]:
        try:
            yield from self._connection.execute(query)
        except _DAMAGE:
            self.damaged = True

    def history(self, table: str) -> list[Row]:
        query = f"SELECT {', '.join(Row._fields)} FROM {table} ORDER BY id"
        return [row for row in map(Row._make, self.rows(query)) if _is_sound(row)]


def _is_sound(row: Any) -> bool:
    # SQLite stores a whole real number as an integer.
    times = all(type(time) in (int, float) and abs(time) < 1e11 for time in (row.time, row.wall))
    texts = isinstance(row.reason, str) and isinstance(row.value, (str, type(None)))
    return type(row.id) is int and times and texts


def _job_hint(path: Path) -> str:
    """A hint for a bare name, which may be a job's id."""
    is_bare = path.name == str(path) and path.suffix != ".db"
    return f" A job's is journals/{path}.db in the folder of `serve --state`." if is_bare else ""


def _decoded(text: Any) -> Any:
    with suppress(ValueError, TypeError, RecursionError):
        return json.loads(text)


def copy_database(path: Path, copy: Path) -> bool:
    """Copy an SQLite file and its log, although another process may be writing them.

    While a log keeps its header, it holds every page that changes in the main file.
    False if the copy may be torn, since the log kept starting anew.
    """
    if not is_database(path):
        raise JournalError("this is not a bt_mission journal", path)
    log, log_copy = Path(f"{path.resolve()}-wal"), Path(f"{copy}-wal")
    for _ in range(_COPY_ATTEMPTS):
        before = _start_of(log, 32), _start_of(path, _HEADER_BYTES)
        shutil.copyfile(path, copy)
        log_copy.unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copyfile(log, log_copy)
        if before == (_start_of(log, 32), _start_of(path, _HEADER_BYTES)):
            return True
    return False


def _start_of(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except FileNotFoundError:
        return b""


def _page_size(header: bytes) -> int:
    size = int.from_bytes(header[16:18], "big")
    return 65536 if size == 1 else max(size, 512)


def _fill_missing_pages(copy: Path) -> bool:
    """Pad a file that is shorter than its header says, so that SQLite reads on. True if it was."""
    header, size = _start_of(copy, _HEADER_BYTES), copy.stat().st_size
    page = _page_size(header)
    expected = page * int.from_bytes(header[28:32], "big")
    if size >= expected:
        return False
    with copy.open("r+b") as file:
        file.truncate(max(size - size % page, min(size, page)))
        file.truncate(expected)
    return True


def _salvage(copy: Path, size: int, trimmed_up_to: Any) -> list[Row]:
    """The history up to its first gap, from pages that its table's index no longer leads to.

    Each leaf page is declared to be a table of its own, which leaves the decoding to SQLite.
    `size` is the file's before it was filled up: a damaged header may ask for terabytes.
    """
    page_size = _page_size(_start_of(copy, _HEADER_BYTES))
    with copy.open("rb") as file:
        pages = ((number, file.read(page_size)) for number in range(1, size // page_size + 1))
        leaves = [number for number, page in pages if page.startswith(_TABLE_LEAF_PAGE)]
    found: dict[int, Row] = {}
    with suppress(*_DAMAGE):
        _declare_tables(copy, leaves)
        with closing(sqlite3.connect(copy)) as connection:
            reader = _Reader(connection)
            found = {row.id: row for page in leaves for row in reader.history(f"page{page}")}
    start = trimmed_up_to if isinstance(trimmed_up_to, int) else 0
    end = start
    while end + 1 in found:
        end += 1
    return [found[number] for number in sorted(found) if number <= end]


def _declare_tables(copy: Path, pages: list[int]) -> None:
    with copy.open("r+b") as file:
        file.seek(32)
        file.write(bytes(8))  # The list of free pages may lead into what is missing.
    tables = [(f"page{n}", n, f"CREATE TABLE page{n} ({_HISTORY_COLUMNS})") for n in pages]
    with closing(sqlite3.connect(copy)) as connection, connection:
        connection.execute("PRAGMA writable_schema = ON")
        connection.execute("DELETE FROM sqlite_master WHERE 1")
        connection.executemany(
            "INSERT INTO sqlite_master VALUES ('table', :name, :name, :page, :sql)",
            [{"name": name, "page": page, "sql": sql} for name, page, sql in tables],
        )
