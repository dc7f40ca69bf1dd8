"""Keeps a journal in step with a running mission: its history, and what changes of its state."""

from __future__ import annotations

import pickle
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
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
from bt_mission.engine.status import RUNNING, Mark
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Change, Tree
from bt_mission.journal import migrations, state_tables
from bt_mission.journal.file import GoalRow, JournalFile, write_run
from bt_mission.journal.state_tables import ConsumedQueues
from bt_mission.protocol.outline import history_letter
from bt_mission.protocol.status import RobotStatus
from bt_mission.protocol.values import preview

MAX_HISTORY_ROWS = 200_000
_TRIM_EVERY = 1_000
_MAX_REASON = 500
# How long values, and the tree's time, may wait for a commit while no node moves.
_VALUES_SECONDS = 1.0
_TIME_SECONDS = 5.0
# Sensor data is too costly to store again and again, and its topic will bring it anew.
_MAX_BRIDGED_ITEMS = 500
_UNCHANGING = (type(None), bool, int, float, str, bytes, tuple, frozenset, Enum, type(EMPTY))


class Recorder:
    """Decides when a run is committed to its journal, and writes its history and its goals."""

    def __init__(
        self, file: JournalFile, tree: Tree, state: StateWriter, bridged_keys: Collection[str]
    ) -> None:
        self.file = file
        self._tree = tree
        self._state = state
        self._bridged_keys = bridged_keys
        self._store = tree.blackboard.store
        self._store.is_journaled = True
        self._history: list[tuple[Any, ...]] = []
        self._unsaved: dict[Entry, None] = {}
        self._previews: dict[Entry, str | None] = {}
        self._goals: list[GoalRow] | None = None
        self._run: Mapping[str, Any] = {}
        self._robot: RobotStatus | None = None
        self._node_changed = self._leaf_changed = self._leaf_started = False
        self._sync_owed = False
        self._committed_at = 0.0
        self._untrimmed = 0
        tree.observers.append(self._take_changes)

    def record(
        self,
        run: Mapping[str, Any],
        goals: Callable[[], list[GoalRow]],
        tick_follows: bool = False,
        end_follows: bool = False,
    ) -> None:
        """Commit what has happened since the last call. Raises JournalError.

        One transaction holds a step's end and the next goal's UUID, and comes before that goal.
        A loop starts its next round a tick later. If that tick follows at once, one sync does too.
        So it does if the commit of the run's end follows at once.
        """
        if self._store.written:
            self._take_writes()
        if run is not self._run and run["state"] != self._run.get("state"):
            self._note("state", "mission", run["state"], run["message"])
        rows = goals()
        goals_changed = rows != self._goals
        has_unsent_goal = goals_changed and not all(accepted for *_, accepted in rows)
        robot_may_act = self._leaf_started or has_unsent_goal
        if end_follows and not robot_may_act:
            durable, self._sync_owed = False, True
        elif robot_may_act or self._sync_owed or run is not self._run:
            durable, self._sync_owed = True, False
        elif tick_follows:
            durable, self._sync_owed = False, self._leaf_changed
        else:
            durable = self._leaf_changed
        waited = time.monotonic() - self._committed_at
        values_due = bool(self._unsaved) and waited >= _VALUES_SECONDS
        if durable or goals_changed or values_due or self._node_changed or self._state.moved():
            self._commit(run, rows, durable)
        elif waited >= _TIME_SECONDS and run["state"] != "paused":
            with self.file.transaction(durable=False) as connection:
                self._state.write_time(connection)
            self._committed_at = time.monotonic()
        if self.file.checkpoints_due >= 1:
            self.file.checkpoint()

    def note_robot(self, robot: RobotStatus) -> None:
        """Put where the robot now is, and what it holds, into the history of the next commit."""
        before, self._robot = self._robot, robot
        if before is None or (robot.place, robot.whereabouts) != (before.place, before.whereabouts):
            self._note("robot", "place", _shortened(robot.place), robot.whereabouts)
        if before is None or robot.load != before.load:
            self._note("robot", "load", _shortened(robot.load), "")
        self._node_changed = True

    def close(self) -> None:
        """Close the journal once all of it is on the disk. Raises JournalError."""
        self._store.is_journaled = False
        self._tree.observers.remove(self._take_changes)
        try:
            self.file.wait_for_disk()
        finally:
            self.file.close(tidy=True)

    def _take_changes(self, changes: list[Change]) -> None:
        self._node_changed = True
        # One stamp for a tick's changes, by which a replay knows that they belong together.
        stamp = self._stamp()
        for node, outcome, reason, mark in changes:
            if node.bt_kind == "Action" and mark is Mark.CURRENT:
                self._leaf_changed = True
                if outcome is RUNNING:
                    self._leaf_started = True
            self._history.append(
                (*stamp, "node", node.bt_index, history_letter(outcome, mark), _shortened(reason))
            )

    def _take_writes(self) -> None:
        for entry in self._store.take_written():
            if entry.key:
                self._unsaved[entry] = None
                # A bridged key may change on every tick; it is sampled at each commit.
                if entry.path not in self._bridged_keys:
                    self._note_value(entry)

    def _note_value(self, entry: Entry) -> None:
        shown = None if entry.value is EMPTY else preview(entry.value)
        if shown != self._previews.get(entry):
            self._previews[entry] = shown
            if shown is None:
                del self._previews[entry]
            self._note("value", _shortened(entry.path), shown, "")

    def _note(self, kind: str, subject: int | str, value: str | None, reason: str) -> None:
        self._history.append((*self._stamp(), kind, subject, value, _shortened(reason)))

    def _stamp(self) -> tuple[float, float]:
        return self._tree.now(), time.time()

    def _commit(self, run: Mapping[str, Any], goals: list[GoalRow], durable: bool) -> None:
        if self._unsaved or self._store.expiring:
            with self._store.lock.between_ticks():
                self._store.refresh()
            self._take_writes()
        for entry in self._unsaved:
            if entry.path in self._bridged_keys:
                self._note_value(entry)
        with self.file.transaction(durable) as connection:
            if run is not self._run:
                write_run(connection, run)
            self._state.write(connection, self._unsaved)
            if goals != self._goals:
                connection.execute("DELETE FROM goals")
                connection.executemany("INSERT INTO goals VALUES (?, ?, ?, ?)", goals)
            connection.executemany(
                "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?)", self._history
            )
            self._untrimmed += len(self._history)
            if self._untrimmed >= _TRIM_EVERY:
                self._trim(connection)
        self._history.clear()
        self._unsaved.clear()
        self._run, self._goals = run, goals
        self._node_changed = self._leaf_changed = self._leaf_started = False
        self._committed_at = time.monotonic()

    def _trim(self, connection: sqlite3.Connection) -> None:
        """Drop the oldest rows, but keep each subject's last, so that a replay starts right."""
        self._untrimmed = 0
        (newest,) = connection.execute("SELECT max(id) FROM history").fetchone()
        cut = newest - MAX_HISTORY_ROWS
        if cut > 0:
            connection.execute(
                "DELETE FROM history WHERE id <= :cut AND (value IS NULL OR id NOT IN "
                "(SELECT max(id) FROM history WHERE id <= :cut GROUP BY kind, subject))",
                {"cut": cut},
            )
            write_run(connection, {"trimmed_up_to": cut})


def _shortened(text: str) -> str:
    """The start of a text, without the half surrogate pairs that SQLite refuses."""
    return text[:_MAX_REASON].encode(errors="replace").decode()


class _Seen(NamedTuple):
    """A value as the journal has it, and its `_signature` then."""

    stored: Stored
    signature: bytes | None


class StateWriter:
    """Writes what has changed of a tree's state. `bridged_keys` are those that topics write."""

    def __init__(
        self,
        tree: Tree,
        bridged_keys: Collection[str],
        warn: Callable[[str], None],
        is_resumed: bool,
    ) -> None:
        self._tree = tree
        self._bridged_keys = bridged_keys
        self._warn = warn
        self._warned: set[str] = set()
        self._is_first, self._is_resumed = True, is_resumed
        self._run_keys: dict[str, Any] = {}
        # For each node in the journal: the objects that it held then, and the state written.
        self._saved: dict[Node, tuple[tuple[Any, ...], NodeState]] = {}
        # The entries that a leaf could change in place, each as it was last seen.
        self._watched: dict[Entry, _Seen] = {}
        self._queues = ConsumedQueues()

    def moved(self) -> bool:
        """Whether a running node has moved on, as a loop does without any change of outcome."""
        for node in self._tree.running:
            if (node.bt_progress or node.bt_deadlines) and self._new_state(node, 0.0) is not None:
                return True
        return False

    def write_time(self, connection: sqlite3.Connection) -> None:
        """Write only how far the tree's clock has come."""
        self._write_run_keys(connection, snapshot_of(self._tree, self._tree.now()))

    def write(self, connection: sqlite3.Connection, written: Collection[Entry]) -> None:
        """Write the changes since the last call; `written` are the entries assigned since.

        The first call writes everything, which also takes over from an earlier format.
        """
        tree, store = self._tree, self._tree.blackboard.store
        if self._is_first:
            self._is_first, written = False, store.entries()
            if self._is_resumed:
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
            if (state := self._new_state(node, now)) is not None:
                before = self._saved[node][1].progress if node in self._saved else ()
                self._saved[node] = _held_by(node), state
                fields = tuple(field for field in state.progress if field not in before)
                for name, value in fields:
                    self._warn_if_lost(value, f"'{name}' of {node.bt_label} ({node.bt_source})")
                yield state._replace(progress=fields)

    def _new_state(self, node: Node, now: float) -> NodeState | None:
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
            elif entry.path in self._bridged_keys:
                yield entry_state(entry, _MAX_BRIDGED_ITEMS)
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
    """The objects that make up a node's state, its progress first, to compare by identity."""
    shown = node.bt_state, node.bt_outcome, node.bt_mark, node.bt_reason, node.bt_cause
    fields = (*node.bt_progress, *node.bt_deadlines)
    if not fields:
        return shown
    return (*[getattr(node, name) for name in fields], *shown)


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
