"""A tree's state as rows. Each row says when it was written, so its times need no rewriting."""

from __future__ import annotations

import json
import sqlite3
import time
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from operator import is_
from typing import Any

from bt_mission.engine.robot import RobotState
from bt_mission.engine.state import EntryState, NodeState, Snapshot, Stored
from bt_mission.engine.status import Mark, Status
from bt_mission.engine.store import Entry

TABLES = {
    "nodes": """(
        node INTEGER PRIMARY KEY, state TEXT NOT NULL, outcome TEXT NOT NULL, mark TEXT NOT NULL,
        reason TEXT NOT NULL, cause INTEGER, timers TEXT NOT NULL, time REAL NOT NULL
    )""",
    "progress": """(
        node INTEGER, field TEXT, value TEXT, lost TEXT NOT NULL, PRIMARY KEY (node, field)
    ) WITHOUT ROWID""",
    "entries": """(
        board INTEGER, key TEXT, value TEXT, lost TEXT NOT NULL, type TEXT NOT NULL,
        declared INTEGER NOT NULL, writes INTEGER NOT NULL, age REAL NOT NULL, lifetime REAL,
        fallback TEXT, wall REAL NOT NULL, PRIMARY KEY (board, key)
    ) WITHOUT ROWID""",
    "consumed": """(
        board INTEGER, key TEXT, items INTEGER NOT NULL, writes INTEGER NOT NULL,
        wall REAL NOT NULL, PRIMARY KEY (board, key)
    ) WITHOUT ROWID""",
}
# A shorter queue costs no more to write again than its count does.
_MIN_ITEMS = 32
_SCALARS = (bool, int, float, str)


def make_tables_anew(connection: sqlite3.Connection) -> None:
    """Replace the state's tables by empty ones."""
    for name, columns in TABLES.items():
        connection.execute(f"DROP TABLE IF EXISTS {name}")
        connection.execute(f"CREATE TABLE {name} {columns}")


def run_keys(snapshot: Snapshot) -> dict[str, Any]:
    """The part of a snapshot that goes into the table `run`."""
    return {
        "time": snapshot.time,
        "written": time.time(),
        "cleanups": snapshot.cleanups,
        "held_result": None if snapshot.held_result is None else snapshot.held_result.name,
        "chance": snapshot.chance,
        "robot": snapshot.robot,
    }


def write_rows(connection: sqlite3.Connection, changes: Snapshot) -> None:
    """Write the nodes and entries of `changes`. Whatever it leaves out stays as it is."""
    nodes, wall = changes.nodes, time.time()
    rows = {
        "nodes": [_node_row(node, changes.time) for node in nodes],
        "progress": [(node.node, name, *value) for node in nodes for name, value in node.progress],
        "entries": [_entry_row(entry, wall) for entry in changes.entries],
    }
    for table, its_rows in rows.items():
        if its_rows:
            marks = ", ".join("?" * len(its_rows[0]))
            connection.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", its_rows)


def delete_entry(connection: sqlite3.Connection, board: int, key: str) -> None:
    connection.execute("DELETE FROM entries WHERE board = ? AND key = ?", (board, json.dumps(key)))


def read_snapshot(connection: sqlite3.Connection, run: Mapping[str, Any], seed: int) -> Snapshot:
    """Read the stored state. `seed` is for a run that has none stored.

    Lifetimes and ages have gone on since they were written; the tree's own time has not.
    """
    now = float(run.get("time", 0))
    progress = defaultdict(list)
    for node, name, text, lost in connection.execute("SELECT * FROM progress"):
        progress[node].append((name, Stored(text, lost)))
    nodes = connection.execute("SELECT * FROM nodes").fetchall()
    seed, words = run.get("chance", (seed, 0))
    return Snapshot(
        time=now,
        nodes=tuple(_node(row, tuple(progress[row[0]]), now) for row in nodes),
        entries=read_entries(connection),
        cleanups=tuple((node, float(left)) for node, left in run.get("cleanups", ())),
        held_result=Status[run["held_result"]] if run.get("held_result") else None,
        chance=(seed, words),
        robot=RobotState.of(run["robot"]) if "robot" in run else None,
    )


def read_entries(connection: sqlite3.Connection) -> tuple[EntryState, ...]:
    """The blackboard as it was at the last commit."""
    entries = tuple(map(_entry, connection.execute("SELECT * FROM entries")))
    return _without_consumed(connection, entries)


@dataclass
class _StoredQueue:
    """A queue, the items and the type in its row, and how many of those are counted as gone."""

    queue: deque[Any]
    items: tuple[Any, ...]
    type: Any
    gone: int = 0


class ConsumedQueues:
    """Stores a long queue that a loop consumes once, and then only how many items have gone."""

    def __init__(self) -> None:
        self._stored: dict[Entry, _StoredQueue] = {}

    def remember(self, entry: Entry) -> None:
        """Note an entry whose row is being written, if it holds a long queue of scalars."""
        queue = entry.value
        is_long = type(queue) is deque and len(queue) >= _MIN_ITEMS
        if is_long and all(type(item) in _SCALARS for item in queue):
            self._stored[entry] = _StoredQueue(queue, tuple(queue), entry.type)

    def forget(self, connection: sqlite3.Connection, entry: Entry) -> bool:
        """Drop the entry's count. True if it had one, and so its row must be written anew."""
        if self._stored.pop(entry, None) is None:
            return False
        place = entry.board, json.dumps(entry.key)
        connection.execute("DELETE FROM consumed WHERE board = ? AND key = ?", place)
        return True

    def write_count(self, connection: sqlite3.Connection, entry: Entry, is_assigned: bool) -> bool:
        """Store how many items have left the front. False if anything else has changed."""
        stored = self._stored.get(entry)
        if stored is None or entry in entry.store.expiring:
            return False
        if entry.value is not stored.queue or entry.type is not stored.type:
            return False
        gone = len(stored.items) - len(stored.queue)
        # A leaf may have changed the queue in place. Comparing addresses is cheap beside a commit.
        if gone < 0 or not all(map(is_, stored.queue, islice(stored.items, gone, None))):
            return False
        if is_assigned or gone != stored.gone:
            stored.gone = gone
            written_at = time.time() - (entry.store.now - entry.stamp)
            row = entry.board, json.dumps(entry.key), gone, entry.writes, written_at
            connection.execute("INSERT OR REPLACE INTO consumed VALUES (?, ?, ?, ?, ?)", row)
        return True


def _without_consumed(
    connection: sqlite3.Connection, entries: tuple[EntryState, ...]
) -> tuple[EntryState, ...]:
    """The entries, each queue without the items that had left it at the last commit."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'consumed'").fetchone():
        return entries
    by_place = {(entry.board, entry.key): entry for entry in entries}
    for board, key, gone, writes, wall in connection.execute("SELECT * FROM consumed"):
        place = board, json.loads(key)
        items, max_length = json.loads(by_place[place].value.text or "")["queue"]
        rest = Stored(json.dumps({"queue": [items[gone:], max_length]}, separators=(",", ":")))
        age = max(0.0, time.time() - wall)
        by_place[place] = by_place[place]._replace(value=rest, writes=writes, age=age)
    return tuple(by_place.values())


def _node_row(node: NodeState, now: float) -> tuple[Any, ...]:
    names = node.state.name, node.outcome.name, node.mark.name
    return (
        node.node,
        *names,
        json.dumps(node.reason),
        node.cause,
        json.dumps(dict(node.timers)),
        now,
    )


def _node(row: Any, progress: tuple[tuple[str, Stored], ...], now: float) -> NodeState:
    node, state, outcome, mark, reason, cause, timers, written = row
    left = tuple((name, each - (now - written)) for name, each in json.loads(timers).items())
    return NodeState(
        node, Status[state], Status[outcome], Mark[mark], json.loads(reason), cause, progress, left
    )


def _entry_row(entry: EntryState, wall: float) -> tuple[Any, ...]:
    # Keys and reasons are JSON, since SQLite refuses text with half of a surrogate pair.
    lost = entry.value.lost or entry.fallback.lost
    value = entry.board, json.dumps(entry.key), entry.value.text, lost, entry.type, entry.declared
    return *value, entry.writes, entry.age, entry.lifetime, entry.fallback.text, wall


def _entry(row: Any) -> EntryState:
    board, key, text, lost, kind, declared, writes, age, lifetime, fallback, wall = row
    passed = max(0.0, time.time() - wall)
    left = None if lifetime is None else lifetime - passed
    value = Stored(None, lost) if lost else Stored(text)
    return EntryState(
        board,
        json.loads(key),
        value,
        kind,
        bool(declared),
        writes,
        age + passed,
        left,
        Stored(fallback),
    )
