"""A tree's state as a few numbers, each of which stands for one part of the engine's snapshot.

A search meets the same few parts again and again, so each is encoded once and decoded once.
"""

from collections import defaultdict
from operator import attrgetter
from typing import Any, NamedTuple

from bt_mission.analysis.harness import is_users
from bt_mission.engine.node import Node
from bt_mission.engine.state import (
    EntryState,
    NodeState,
    entry_state,
    node_state,
    restore_entry,
    restore_node,
    snapshot_of,
)
from bt_mission.engine.status import IDLE, Status
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Tree
from bt_mission.nodes.entries import EntryWatcher

State = tuple[int, ...]
_PLAIN = {type(None), bool, int, float, str, Status}


class LimitReached(BaseException):
    """The search cannot be completed. It is no Exception, which a node would catch."""


class _Ending(NamedTuple):
    """The tree's own part of a state: its clean-ups, and the result that awaits them."""

    cleanups: tuple[tuple[int, float], ...]
    held_result: Status | None


def _fields(node: Node) -> tuple[str, ...]:
    return ("bt_state", *node.bt_progress, *node.bt_deadlines)


class States:
    """Takes and restores a tree's states. Outcomes, marks and reasons are left out."""

    def __init__(self, tree: Tree) -> None:
        self.parts: list[Any] = [None]
        self._tree, self._store = tree, tree.blackboard.store
        self._numbers: dict[Any, int] = {}
        self._known: dict[Any, int] = {}
        self._decoded: dict[int, tuple[dict[str, Any], dict[str, Any]]] = {}
        self._users = [node for node in tree.nodes if is_users(node)]
        shipped = [(n, attrgetter(*_fields(n))) for n in tree.nodes if not is_users(n)]
        self._rows: list[Any] = [(node, read, read(node), {}) for node, read in shipped]
        self._as_new = {n.bt_index: {f: getattr(n, f) for f in _fields(n)} for n, _ in shipped}
        watchers = (node for node in tree.nodes if isinstance(node, EntryWatcher))
        self._counted = {entry for node in watchers for entry in node.watched.origins}
        # The tree's state, unless it has been ticked since that was taken.
        self.present: State | None = None

    def take(self) -> State:
        """The tree's present state."""
        try:
            state = [
                known.get(row) or self._of_row(node, row, known)
                for node, read, as_new, known in self._rows
                if (row := read(node)) != as_new
            ]
        except TypeError:  # An event's payload is a list or a mapping.
            state = [self._of_node(n) for n, read, as_new, _ in self._rows if read(n) != as_new]
        state += map(self._of_node, self._users)
        entries = [
            self._of_entry(entry)
            for board in self._store.boards
            for entry in board.local.values()
            if entry.declared or entry.writes or entry.value is not EMPTY
        ]
        state += sorted(entries)
        if self._tree.cleanups or self._tree.held_result:
            whole = snapshot_of(self._tree, 0.0)
            state.append(self._number(_Ending(whole.cleanups, whole.held_result)))
        self.present = tuple(state)
        return self.present

    def _number(self, part: Any) -> int:
        if part not in self._numbers:
            self._numbers[part] = len(self.parts)
            self.parts.append(part)
        return self._numbers[part]

    def _of_row(self, node: Node, row: Any, known: dict[Any, int]) -> int:
        if type(row) is not tuple or all(type(v) in _PLAIN or v == () for v in row):
            known[row] = self._of_node(node)
            return known[row]
        # Inside a tuple, 1 and True would be taken for each other.
        key = (node, row[0], repr(row[1:]))
        if key not in self._known:
            self._known[key] = self._of_node(node)
        return self._known[key]

    def _of_node(self, node: Node) -> int:
        whole = node_state(node, 0.0)
        for name, stored in whole.progress:
            if stored.lost:
                raise LimitReached(f"the '{name}' of {node.bt_label} cannot be kept: {stored.lost}")
        place = NodeState(whole.node, whole.state, progress=whole.progress, timers=whole.timers)
        return self._number(place)

    def _of_entry(self, entry: Entry) -> int:
        value = entry.value
        writes = entry.writes if entry in self._counted else 0
        if (type(value) not in _PLAIN and value is not EMPTY) or entry in self._store.expiring:
            return self._number(entry_state(entry)._replace(writes=writes))
        key = (entry.path, value, type(value), entry.type, entry.declared, writes)
        if key not in self._known:
            self._known[key] = self._number(entry_state(entry)._replace(writes=writes))
        return self._known[key]

    def restore(self, state: State) -> None:
        """Put the tree into this state, by changing only the parts that differ."""
        present = set(self.take() if self.present is None else self.present)
        for number in present.difference(state):
            self._clear(self.parts[number])
        for number in set(state) - present:
            if number in self._decoded:
                fields, values = self._decoded[number]
                fields.update(values)
            else:
                self._put(number)
        self.present = state

    def _clear(self, part: Any) -> None:
        if type(part) is NodeState:
            vars(self._tree.nodes[part.node]).update(self._as_new.get(part.node, ()))
        elif type(part) is EntryState:
            entry = self._store.boards[part.board].local[part.key]
            entry.remove()
            entry.writes = 0
        else:
            self._tree.cleanups, self._tree.held_result = {}, None

    def _put(self, number: int) -> None:
        part, nodes = self.parts[number], self._tree.nodes
        if type(part) is NodeState:
            restore_node(node := nodes[part.node], part._replace(outcome=IDLE))
            if part.node in self._as_new:
                self._decoded[number] = vars(node), {f: getattr(node, f) for f in _fields(node)}
        elif type(part) is EntryState:
            if lost := part.value.lost or part.fallback.lost:
                raise LimitReached(f"the value of '{part.key}' cannot be kept: {lost}")
            restore_entry(self._store.boards[part.board].local_entry(part.key, pin=False), part)
        else:
            self._tree.cleanups = {nodes[index]: left for index, left in part.cleanups}
            self._tree.held_result = part.held_result

    def numbers_of(self, keys: list[str]) -> frozenset[int]:
        """The parts that give a value to one of these keys of the root."""
        entries = ((n, part) for n, part in enumerate(self.parts) if type(part) is EntryState)
        return frozenset(n for n, p in entries if not p.board and p.key in keys and p.value.text)

    def values(self, numbers: frozenset[int]) -> dict[str, Any]:
        """The values that these parts give to their keys."""
        parts = (self.parts[number] for number in numbers)
        return {part.key: self._store.codec.decode(part.value.text) for part in parts}

    def widest(self) -> list[str]:
        """The fields and keys that have taken the most values."""
        values: dict[str, set[Any]] = defaultdict(set)
        for part in self.parts:
            if type(part) is EntryState:
                values[f"the key '{part.key}'"].add(part.value)
            elif type(part) is NodeState:
                node = self._tree.nodes[part.node]
                if node.children:
                    values[f"{node.bt_label} at {node.bt_source}"].add(part.progress)
        ranked = sorted(values.items(), key=lambda each: -len(each[1]))[:3]
        return [f"{name} ({len(seen):,} values)" for name, seen in ranked if len(seen) > 1]
