"""A queue that a loop consumes is stored once, and from then on only how many items have gone."""

from __future__ import annotations

import json
import sqlite3
import time
from collections import deque
from itertools import islice
from operator import is_
from typing import Any

from bt_mission.engine.state import EntryState, Stored
from bt_mission.engine.store import Entry

TABLE = """(
    board INTEGER, key TEXT, items INTEGER NOT NULL, writes INTEGER NOT NULL, wall REAL NOT NULL,
    PRIMARY KEY (board, key)
) WITHOUT ROWID"""
# A shorter queue costs no more to write again than its count does.
_MIN_ITEMS = 32
_SCALARS = (bool, int, float, str)


class ConsumedQueues:
    """The long queues of scalars, each as its row in `entries` has it."""

    def __init__(self) -> None:
        self._stored: dict[Entry, tuple[deque[Any], tuple[Any, ...], Any]] = {}

    def remember(self, entry: Entry) -> None:
        queue = entry.value
        is_long = type(queue) is deque and len(queue) >= _MIN_ITEMS
        if is_long and all(type(item) in _SCALARS for item in queue):
            self._stored[entry] = queue, tuple(queue), entry.type

    def forget(self, connection: sqlite3.Connection, entry: Entry) -> bool:
        """True if it was remembered. Its row must then be written anew."""
        if self._stored.pop(entry, None) is None:
            return False
        place = entry.board, json.dumps(entry.key)
        connection.execute("DELETE FROM consumed WHERE board = ? AND key = ?", place)
        return True

    def count_gone(self, entry: Entry) -> int | None:
        """How many items have left the front; None if anything else has changed."""
        queue, items, kind = self._stored.get(entry, (None, (), None))
        if queue is None or entry.value is not queue or entry.type is not kind:
            return None
        gone = len(items) - len(queue)
        # A leaf may have changed the queue in place. Comparing addresses is cheap beside a commit.
        is_rest = gone >= 0 and all(map(is_, queue, islice(items, gone, None)))
        return gone if is_rest and entry not in entry.store.expiring else None


def write_count(connection: sqlite3.Connection, entry: Entry, gone: int) -> None:
    written_at = time.time() - (entry.store.now - entry.stamp)
    row = entry.board, json.dumps(entry.key), gone, entry.writes, written_at
    connection.execute("INSERT OR REPLACE INTO consumed VALUES (?, ?, ?, ?, ?)", row)


def without_consumed(
    connection: sqlite3.Connection, entries: tuple[EntryState, ...]
) -> tuple[EntryState, ...]:
    """The entries as they were at the last commit."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'consumed'").fetchone():
        return entries
    rows = connection.execute("SELECT * FROM consumed")
    counts = {(board, json.loads(key)): rest for board, key, *rest in rows}
    return tuple(_rest(each, *counts[each[:2]]) if each[:2] in counts else each for each in entries)


def _rest(entry: EntryState, gone: int, writes: int, wall: float) -> EntryState:
    items, max_length = json.loads(entry.value.text or "")["queue"]
    text = json.dumps({"queue": [items[gone:], max_length]}, separators=(",", ":"))
    return entry._replace(value=Stored(text), writes=writes, age=max(0.0, time.time() - wall))
