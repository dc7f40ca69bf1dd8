"""A tree's whole state as one plain, hashable value, and the way back into a tree.

Values are the codec's text, and every deadline is the time that is left. Restoring is the exact
inverse of taking a snapshot, except that a running `Action` starts again.
"""

from __future__ import annotations

import sys
from copy import copy
from typing import Any, NamedTuple

from bt_mission.engine.codec import MAX_ITEMS, Codec, UnstorableError
from bt_mission.engine.errors import InputError
from bt_mission.engine.failure import Failure
from bt_mission.engine.node import Node
from bt_mission.engine.robot import RobotState
from bt_mission.engine.status import CURRENT, FAILURE, IDLE, Mark, Status
from bt_mission.engine.store import EMPTY, Entry, Store
from bt_mission.engine.tree import Tree

_SCALARS = {kind.__name__: kind for kind in (bool, int, float, str)}
# Any other type of an entry is that of the port which declared it.
_PORT_TYPE = "port"


class RestoreError(InputError):
    """A snapshot does not fit the tree, or lacks something that the tree cannot do without."""


class LostValueError(RestoreError):
    """The value that the tree cannot do without was never stored."""


class Stored(NamedTuple):
    """A value as text. Without a text there was no value, or `lost` says why it is not here."""

    text: str | None = None
    lost: str = ""


class NodeState(NamedTuple):
    """A node's part of a snapshot. `node` and `cause` are positions in document order."""

    node: int
    state: Status = IDLE
    outcome: Status = IDLE
    mark: Mark = CURRENT
    reason: str = ""
    cause: int | None = None
    progress: tuple[tuple[str, Stored], ...] = ()
    timers: tuple[tuple[str, float], ...] = ()


class EntryState(NamedTuple):
    """An entry's part of a snapshot. After `lifetime` more seconds it becomes `fallback`."""

    board: int
    key: str
    value: Stored = Stored()
    type: str = ""
    declared: bool = False
    writes: int = 0
    age: float = 0.0
    lifetime: float | None = None
    fallback: Stored = Stored()


class Snapshot(NamedTuple):
    """A tree's whole state, but for the nodes and entries that are as new."""

    time: float
    nodes: tuple[NodeState, ...]
    entries: tuple[EntryState, ...]
    # Each clean-up that a halt has handed to the tree, with the seconds that it has left.
    cleanups: tuple[tuple[int, float], ...]
    held_result: Status | None
    # The seed of the random choices, and how far they have come.
    chance: tuple[int, int]
    # None in a journal that was written before trees knew this.
    robot: RobotState | None = None


def take_snapshot(tree: Tree) -> Snapshot:
    """The tree's present state."""
    store, now = tree.blackboard.store, tree.now()
    with store.lock:
        store.refresh()
        nodes = tuple(node_state(node, now) for node in tree.nodes if not is_as_new(node))
        entries = (entry_state(entry) for entry in store.entries() if _was_used(entry))
        return snapshot_of(tree, now, nodes, tuple(sorted(entries, key=lambda each: each[:2])))


def snapshot_of(
    tree: Tree, now: float, nodes: tuple[NodeState, ...] = (), entries: tuple[EntryState, ...] = ()
) -> Snapshot:
    """The tree's own state, with whichever nodes and entries the caller has taken."""
    cleanups = sorted((node.bt_index, deadline - now) for node, deadline in tree.cleanups.items())
    chance = tree.random.first_seed, tree.random.words
    robot = tree.steps.state()
    return Snapshot(now, nodes, entries, tuple(cleanups), tree.held_result, chance, robot)


def node_state(node: Node, now: float, known: dict[str, Stored] | None = None) -> NodeState:
    """A node's part of a snapshot. `known` holds fields that need not be encoded again."""
    codec, known = node.blackboard.store.codec, known or {}
    failed = node.bt_outcome is FAILURE
    deadlines = ((name, getattr(node, name)) for name in node.bt_deadlines)
    return NodeState(
        node.bt_index,
        node.bt_state,
        node.bt_outcome,
        node.bt_mark,
        node.bt_reason if failed else "",
        node.bt_cause.bt_index if failed and node.bt_cause is not None else None,
        tuple((n, known.get(n) or _stored(getattr(node, n), codec)) for n in node.bt_progress),
        tuple((name, deadline - now) for name, deadline in deadlines if deadline is not None),
    )


def entry_state(entry: Entry, max_items: int = MAX_ITEMS) -> EntryState:
    """An entry's part of a snapshot."""
    store = entry.store
    deadline, writes, fallback = store.expiring.get(entry, (0.0, -1, EMPTY))
    expires = writes == entry.writes
    return EntryState(
        entry.board,
        entry.key,
        Stored(None, entry.lost) if entry.lost else _stored(entry.value, store.codec, max_items),
        _stored_type(entry.type),
        entry.declared,
        entry.writes,
        0.0 if entry.value is EMPTY else store.now - entry.stamp,
        deadline - store.now if expires else None,
        _stored(fallback, store.codec) if expires else Stored(),
    )


def _stored_type(kind: Any) -> str:
    if kind is None:
        return ""
    return kind.__name__ if kind in _SCALARS.values() else _PORT_TYPE


def restore(tree: Tree, snapshot: Snapshot, keep_other_entries: bool = False) -> None:
    """Put `tree` into the state of a tree of the same shape. Its clock goes on at the next tick.

    Raises RestoreError. An entry that was lost comes back empty, and knows why.
    """
    store = tree.blackboard.store
    with store.lock:
        tree.suspend()
        tree.now.stop(at=snapshot.time)
        _restore_entries(store, snapshot.entries, keep_other_entries)
        saved = {state.node: state for state in snapshot.nodes}
        for node in tree.nodes:
            if node.bt_index in saved or not is_as_new(node):
                restore_node(node, saved.get(node.bt_index) or NodeState(node.bt_index))
        tree.cleanups = {tree.nodes[i]: snapshot.time + left for i, left in snapshot.cleanups}
        tree.held_result = snapshot.held_result
        tree.steps.restore(snapshot.robot or RobotState())
        tree.failure = Failure.below(tree.root) if tree.root.bt_outcome is FAILURE else None
        tree.random.go_to(*snapshot.chance)
        tree.notify()


def move_state(source: Tree, target: Tree) -> None:
    """Restore a tree from another of this process, with the very objects that that one holds.

    But an object that the target's `setup` has made stays, since the source's has been shut down.
    """
    stores = source.blackboard.store, target.blackboard.store
    codecs = [store.codec for store in stores]
    made = {
        (entry.board, entry.key, entry.writes)
        for entry in stores[1].entries()
        if _stored(entry.value, codecs[1], sys.maxsize).lost
    }
    stores[0].codec = stores[1].codec = _References()
    try:
        snapshot = take_snapshot(source)
        entries = (each for each in snapshot.entries if (*each[:2], each.writes) not in made)
        restore(target, snapshot._replace(entries=tuple(entries)), keep_other_entries=True)
    finally:
        stores[0].codec, stores[1].codec = codecs


class _References(Codec):
    """Keeps each value as it is, and gives its number for a text."""

    def __init__(self) -> None:
        self._values: list[Any] = []

    def encode(self, value: Any, max_items: int = MAX_ITEMS) -> str:
        self._values.append(value)
        return str(len(self._values) - 1)

    def decode(self, text: str) -> Any:
        return self._values[int(text)]


def _stored(value: Any, codec: Codec, max_items: int = MAX_ITEMS) -> Stored:
    try:
        return Stored(None if value is EMPTY else codec.encode(value, max_items))
    except UnstorableError as error:
        return Stored(None, str(error))


def _value(stored: Stored, codec: Codec) -> Any:
    if stored.lost:
        raise ValueError(stored.lost)
    return EMPTY if stored.text is None else codec.decode(stored.text)


def _default(node: Node, field: str) -> Any:
    return getattr(type(node), field, EMPTY)


def is_as_new(node: Node) -> bool:
    """Whether a node has no state that a snapshot must hold."""
    if node.bt_state is not IDLE or node.bt_outcome is not IDLE:
        return False
    fields = (*node.bt_progress, *node.bt_deadlines)
    return all(getattr(node, field) is _default(node, field) for field in fields)


def _was_used(entry: Entry) -> bool:
    return bool(entry.writes or entry.declared or entry.value is not EMPTY)


def restore_node(node: Node, state: NodeState) -> None:
    """Put one node into a saved state. Raises RestoreError."""
    tree, progress, timers = node.tree, dict(state.progress), dict(state.timers)
    unknown = (progress.keys() - node.bt_progress) | (timers.keys() - node.bt_deadlines)
    if unknown:
        problem = f"{node.bt_label} has changed: it no longer has the field '{min(unknown)}'"
        raise RestoreError(problem, node.bt_source)
    for name in node.bt_deadlines:
        setattr(node, name, tree.now() + timers[name] if name in timers else None)
    for name in node.bt_progress:
        setattr(node, name, _field(node, name, progress.get(name)))
    node.bt_state, node.bt_reason = state.state, state.reason
    node.bt_cause = None if state.cause is None else tree.nodes[state.cause]
    node.feedback_message = state.reason
    node.bt_show(state.outcome, state.mark)
    node.bt_restored()


def _field(node: Node, name: str, stored: Stored | None) -> Any:
    try:
        codec = node.blackboard.store.codec
        return copy(_default(node, name)) if stored is None else _value(stored, codec)
    except ValueError as error:
        problem = f"{node.bt_label} cannot go on without its '{name}': {error}"
        kind = LostValueError if stored and stored.lost else RestoreError
        raise kind(problem, node.bt_source) from None


def _restore_entries(store: Store, states: tuple[EntryState, ...], keep_others: bool) -> None:
    restored = set()
    for state in states:
        entry = store.boards[state.board].local_entry(state.key, pin=False)
        restored.add(entry)
        try:
            restore_entry(entry, state)
        except ValueError as error:
            raise RestoreError(f"the entry '{entry.path}' cannot be restored: {error}") from None
    if keep_others:
        return
    for entry in store.entries():
        if entry not in restored and _was_used(entry):
            entry.remove()
            entry.writes = 0


def restore_entry(entry: Entry, state: EntryState) -> None:
    """Put one entry into a saved state. Raises ValueError."""
    store, lost = entry.store, state.value.lost or state.fallback.lost
    store.expiring.pop(entry, None)
    if lost and entry.writes == state.writes and _is_made_anew(entry):
        return
    entry.write(EMPTY if lost else _value(state.value, store.codec))
    entry.writes, entry.declared, entry.stamp = state.writes, state.declared, store.now - state.age
    entry.type = entry.port_type if state.type == _PORT_TYPE else _SCALARS.get(state.type)
    if lost:
        store.lost[entry] = entry.writes, lost
    elif state.lifetime is not None:
        entry.expire(state.age + state.lifetime, _value(state.fallback, store.codec))


def _is_made_anew(entry: Entry) -> bool:
    """Whether an entry that was never overwritten holds a file's literal, or an object of `setup`.

    A value that can be stored now but could not then has been changed in place.
    """
    return isinstance(entry.value, str) or bool(_stored(entry.value, entry.store.codec).lost)
