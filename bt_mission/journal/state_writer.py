"""Writes what has changed of a tree's state since the last commit."""

from __future__ import annotations

import pickle
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import Enum
from operator import is_
from typing import Any, NamedTuple

from bt_mission.engine.codec import MAX_ITEMS
from bt_mission.engine.node import Node
from bt_mission.engine.state import (
    EntryState,
    NodeState,
    Snapshot,
    Stored,
    entry_state,
    is_as_new,
    node_state,
    snapshot_of,
)
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Tree
from bt_mission.journal import migrations, state_tables
from bt_mission.journal.file import write_run
from bt_mission.journal.state_tables import ConsumedQueues

# Sensor data is too costly to store again and again, and its topic will bring it anew.
_MAX_LIVE_ITEMS = 500
_UNCHANGING = (type(None), bool, int, float, str, bytes, tuple, frozenset, Enum, type(EMPTY))


class _Seen(NamedTuple):
    """A value as the journal has it, and its `_signature` then."""

    stored: Stored
    signature: bytes | None


class StateWriter:
    """`live_keys` are those that topics write."""

    def __init__(self, tree: Tree, live_keys: Collection[str], warn: Callable[[str], None]) -> None:
        self._tree = tree
        self._live_keys = live_keys
        self._warn = warn
        self._warned: set[str] = set()
        self._is_first = True
        self._run_keys: dict[str, Any] = {}
        # For each node in the journal: the objects that it held then, and the state written.
        self._saved: dict[Node, tuple[tuple[Any, ...], NodeState]] = {}
        # The entries that a leaf could change in place, each as it was last seen.
        self._watched: dict[Entry, _Seen] = {}
        self._queues = ConsumedQueues()

    def moved(self) -> bool:
        """Whether a running node has moved on, as a loop does without any change of outcome."""
        for node in self._tree.running:
            if (node.bt_progress or node.bt_deadlines) and self._news(node, 0.0) is not None:
                return True
        return False

    def write_time(self, connection: sqlite3.Connection) -> None:
        self._write_run_keys(connection, snapshot_of(self._tree, self._tree.now()))

    def write(self, connection: sqlite3.Connection, written: Collection[Entry]) -> None:
        """The first time it writes everything, which also takes over from an earlier format."""
        tree, store = self._tree, self._tree.blackboard.store
        if self._is_first:
            self._is_first, written = False, store.entries()
            migrations.upgrade(connection, tree)
            state_tables.make_tables_anew(connection)
        with store.lock.between_ticks():
            now = tree.now()
            nodes = tuple(self._changed_nodes(now))
            entries = tuple(self._changed_entries(connection, written))
            changes = snapshot_of(tree, now, nodes, entries)
        state_tables.write_rows(connection, changes)
        self._write_run_keys(connection, changes)

    def _write_run_keys(self, connection: sqlite3.Connection, snapshot: Snapshot) -> None:
        before, self._run_keys = self._run_keys, state_tables.run_keys(snapshot)
        write_run(connection, dict(self._run_keys.items() - before.items()))

    def _changed_nodes(self, now: float) -> Iterator[NodeState]:
        for node in self._tree.nodes:
            if (state := self._news(node, now)) is not None:
                before = self._saved[node][1].progress if node in self._saved else ()
                self._saved[node] = _held_by(node), state
                fields = tuple(field for field in state.progress if field not in before)
                for name, value in fields:
                    self._warn_if_lost(value, f"'{name}' of {node.bt_label} ({node.bt_source})")
                yield state._replace(progress=fields)

    def _news(self, node: Node, now: float) -> NodeState | None:
        """The node's state, if it is not the one in the journal."""
        if node not in self._saved:
            return None if is_as_new(node) else node_state(node, now)
        held, (held_before, saved) = _held_by(node), self._saved[node]
        is_same = all(map(is_, held, held_before))
        if is_same and not node.bt_progress:
            return None
        known = {
            name: text
            for (name, text), value, before in zip(saved.progress, held, held_before, strict=False)
            if value is before and isinstance(value, _UNCHANGING)
        }
        if is_same and len(known) == len(saved.progress):
            return None
        state = node_state(node, now, known)
        rest = slice(len(saved.progress), None)
        is_same = state.progress == saved.progress and held[rest] == held_before[rest]
        return None if is_same else state

    def _changed_entries(
        self, connection: sqlite3.Connection, written: Iterable[Entry]
    ) -> Iterator[EntryState]:
        assigned = dict.fromkeys(written)
        for entry in [*assigned, *(each for each in self._watched if each not in assigned)]:
            if self._queues.write_count(connection, entry, entry in assigned):
                continue
            was_queue = self._queues.forget(connection, entry)
            seen = self._watched.pop(entry, None)
            if entry.value is EMPTY and not entry.pinned and not entry.lost:
                state_tables.delete_entry(connection, entry.board, entry.key)
            elif entry.path in self._live_keys:
                yield entry_state(entry, _MAX_LIVE_ITEMS)
            elif seen is None or entry in assigned or was_queue:
                yield self._take(entry)
            elif seen.signature is not None and seen.signature == _signature(entry.value):
                self._watched[entry] = seen
            elif (state := self._take(entry)).value != seen.stored:
                yield state

    def _take(self, entry: Entry) -> EntryState:
        """Encode the entry, and watch it from here on if it can change in place."""
        state = entry_state(entry, MAX_ITEMS)
        if state.value.text and _can_change(entry.value):
            self._watched[entry] = _Seen(state.value, _signature(entry.value))
            if state.lifetime is None:
                self._queues.remember(entry)
        # A value that was lost before the resume has been reported already.
        if not entry.lost:
            for value in (state.value, state.fallback):
                self._warn_if_lost(value, f"the blackboard entry '{entry.path}'")
        return state

    def _warn_if_lost(self, value: Stored, subject: str) -> None:
        if value.lost and subject not in self._warned:
            self._warned.add(subject)
            self._warn(
                f"The journal cannot store {subject}: {value.lost}. "
                "A resumed run will lack it, and is refused if it cannot go on without."
            )


def _held_by(node: Node) -> tuple[Any, ...]:
    shown = node.bt_state, node.bt_outcome, node.bt_mark, node.bt_reason, node.bt_cause
    fields = (*node.bt_progress, *node.bt_deadlines)
    return (*[getattr(node, name) for name in fields], *shown) if fields else shown


def _can_change(value: Any) -> bool:
    if isinstance(value, (tuple, frozenset)):
        return any(map(_can_change, value))
    return not isinstance(value, _UNCHANGING)


def _signature(value: Any) -> bytes | None:
    """Bytes that differ once the value does, or None. They are only compared, never loaded.

    Pickling is several times faster than the codec, which counts since every commit does it.
    """
    try:
        return pickle.dumps(value)
    except Exception:  # A user's class may refuse in any way.
        return None
