"""A mission's tree and blackboard as stock py_trees objects, which py_trees_ros can show."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import islice
from types import SimpleNamespace
from typing import Any

from py_trees import common
from py_trees.behaviour import Behaviour
from py_trees.blackboard import ActivityStream, Blackboard, Client
from py_trees.common import Access

from bt_mission.engine.composites import DECORATOR, PARALLEL, SELECTOR, SEQUENCE
from bt_mission.engine.failure import reason_of
from bt_mission.engine.node import Node
from bt_mission.engine.status import CURRENT, FAILURE, IDLE, RUNNING, SKIPPED, Mark
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Tree
from bt_mission.loading.keys import keys_of
from bt_mission.node.watchers import first_entries, short
from bt_mission.nodes.interruptions import SuspendingSequence
from bt_mission.nodes.sequences import InOrder, Reactive
from bt_mission.protocol.values import preview

# The library builds a whole snapshot in one call, during which the tree cannot tick.
MAX_NODES = 100

# Their tick ends at the first child that is RUNNING.
_ONE_AT_A_TIME = (InOrder, Reactive, SuspendingSequence)
# The viewers print a policy's name, and none of py_trees' describes a Parallel's thresholds.
_UNNAMED_POLICY = type("", (common.ParallelPolicy.Base,), {})()


class Shadow:
    """A tree's present state as stock behaviours.

    It has all of a small tree; of a large one, what runs or has failed, and what is nearest to it.
    """

    def __init__(self, tree: Tree) -> None:
        self._root = tree.root
        self._children: dict[Node, list[Node]] = {}
        for node in sorted(_chosen(tree), key=lambda node: node.bt_index):
            self._children[node] = []
            if node.parent is not None:
                self._children[node.parent].append(node)
        self.visited = list(self._visited_from(tree.root))
        self.state = [(node, node.bt_outcome, node.bt_mark) for node in self.visited]

    def entries_visited(self) -> Iterator[Entry]:
        for node in self.visited:
            for entries in _entries_of(node):
                yield from entries

    def behaviours(self, key_of: Callable[[Entry], str]) -> Behaviour:
        """The root. `key_of` gives the name that the viewers know an entry by."""
        made: dict[Node, Behaviour] = {}
        for node, children in reversed(self._children.items()):
            behaviour = made[node] = _stock_behaviour(node, [made[child] for child in children])
            behaviour.id = node.id
            # py_trees, too, forgets a branch's results as it enters it again.
            if node.bt_mark is not Mark.EARLIER_ROUND:
                behaviour.status = node.status
            behaviour.feedback_message = _message(node, len(node.children) - len(children))
            read, written = (set(map(key_of, entries)) for entries in _entries_of(node))
            access: Any = SimpleNamespace(read=read - written, write=written, exclusive=())
            behaviour.blackboards = [access]
            current = made.get(_leading_child(node, children) or node)
            if current is not behaviour:
                behaviour.current_child = current  # type: ignore[attr-defined]
        return made[self._root]

    def _visited_from(self, node: Node) -> Iterator[Node]:
        if node.bt_outcome is IDLE or node.bt_mark is Mark.EARLIER_ROUND:
            return
        yield node
        for child in self._children[node]:
            yield from self._visited_from(child)
            # The outcomes further on are left from an earlier tick.
            if child.bt_outcome is RUNNING and isinstance(node, _ONE_AT_A_TIME):
                return


def _chosen(tree: Tree) -> set[Node]:
    if len(tree.nodes) <= MAX_NODES:
        return set(tree.nodes)
    chosen: dict[Node, None] = {}
    wanted = [*(tree.failure.path if tree.failure else ()), *islice(tree.running, MAX_NODES)]
    for node in (tree.root, *wanted):
        step: Node | None = node
        while step is not None and step not in chosen:
            chosen[step] = None
            step = step.parent
    pending = deque(sorted(chosen, key=lambda node: -node.bt_index))
    while pending and len(chosen) < MAX_NODES:
        others = (child for child in pending.popleft().children if child not in chosen)
        for child in islice(others, MAX_NODES - len(chosen)):
            chosen[child] = None
            pending.append(child)
    return set(chosen)


def _leading_child(node: Node, children: list[Node]) -> Node | None:
    if node.bt_outcome is FAILURE:
        return node.bt_cause if node.bt_cause in children else None
    running = (child for child in children if child.bt_outcome is RUNNING)
    return min(running, key=lambda child: child.bt_mark is not CURRENT, default=None)


def _entries_of(node: Node) -> Iterator[list[Entry]]:
    """Those that it reads, then those that it writes."""
    for keys in keys_of(node):
        sources = (node.blackboard.source(key, pin=False) for key in keys)
        found = (entry for source in sources for entry in source.origins)
        yield [entry for entry in found if entry.path]


def _message(node: Node, hidden: int) -> str:
    if node.bt_mark is not CURRENT:
        text = "suspended" if node.bt_mark is Mark.SUSPENDED else ""
    elif node.bt_outcome is SKIPPED:
        text = "skipped"
    else:
        text = reason_of(node) if node.bt_outcome is FAILURE else str(node.feedback_message)
    return short(text) + (f" ({hidden} of its children not shown)" if hidden else "")


def _stock_behaviour(node: Node, children: list[Behaviour]) -> Behaviour:
    def make(base: type, *arguments: Any) -> Behaviour:
        return _named_class(short(node.bt_type), base)(short(node.name), *arguments)

    if (shape := node.bt_shape) in (SEQUENCE, SELECTOR):
        return make(shape, getattr(type(node), "memory", True), children)
    if shape is PARALLEL:
        return make(shape, _UNNAMED_POLICY, children)
    if shape is DECORATOR and children:
        return make(shape, children[0])
    behaviour = make(Behaviour)
    behaviour.children = children
    for child in children:
        child.parent = behaviour
    return behaviour


@cache
def _named_class(name: str, base: type) -> type[Behaviour]:
    """The viewers show a behaviour's class, so that is named after the node's type."""
    members = {"__module__": "bt_mission", "current_child": None, "tip": _tip, "update": _status}
    return type(name, (base,), members)


def _tip(behaviour: Any) -> Any:
    if behaviour.status is common.Status.INVALID:
        return None
    while behaviour.current_child is not None:
        behaviour = behaviour.current_child
    return behaviour


def _status(behaviour: Behaviour) -> common.Status:
    return behaviour.status


class Mirror:
    """Previews of a mission's entries on py_trees' global blackboard, for py_trees_ros to copy.

    Each mission node in a process has a namespace of its own. It is empty until `refresh`.
    """

    def __init__(self, node_name: str) -> None:
        self.namespace = f"/mirror{node_name}/"
        self.keys: set[str] = set()
        self._writer: Client | None = None
        self._visitor: Client | None = None

    @property
    def visited_client_ids(self) -> set[Any]:
        return {self._visitor.id()} if self._visitor is not None else set()

    def key_of(self, entry: Entry) -> str:
        return self.key_for(entry.path)

    def key_for(self, variable: str) -> str:
        # py_trees would take what follows a dot for an attribute of the preview.
        return self.namespace + short(self._relative(variable)).replace(".", "/")

    def listing(self, tree: Tree) -> dict[str, Any]:
        """The values that a viewer gets without asking for them by name."""
        entries, omitted = first_entries(tree.blackboard.store.boards)
        values = {self.key_of(entry): entry.value for entry in entries}
        return values | ({self.key_for("(more)"): omitted} if omitted else {})

    def named(self, tree: Tree, variables: Iterable[str]) -> dict[str, Any]:
        """Entries of the main blackboard, or their fields, as in `battery.percentage`."""
        values = {}
        for variable in variables:
            key, *fields = self._relative(variable).split(".")
            entry = tree.blackboard.find(key)
            value = EMPTY if entry is None else entry.value
            for field in fields:
                value = _field(value, field)
            if value is not EMPTY:
                values[self.key_for(variable)] = value
        return values

    def refresh(self, values: Mapping[str, Any], visited: Iterable[str]) -> None:
        if self._writer is None or self._visitor is None:
            self._writer, self._visitor = Client(name="mission"), Client(name="visited")
        _register_only(self._visitor, values.keys() & set(visited), Access.READ)
        _register_only(self._writer, set(values), Access.WRITE)
        self.keys = set(values)
        for key, value in values.items():
            text = preview(value)
            if Blackboard.storage.get(key) != text:
                self._writer.set(key, text)

    def clear(self) -> None:
        for client in (self._visitor, self._writer):
            if client is not None:
                client.unregister(clear=True)
        self._writer = self._visitor = None
        self.keys = set()

    def _relative(self, variable: str) -> str:
        return variable.removeprefix(self.namespace).lstrip("/")


@contextmanager
def own_activity_stream() -> Iterator[None]:
    """Keeps py_trees leaves' values out of the viewers' activity, and the mirror out of theirs."""
    outside, Blackboard.activity_stream = Blackboard.activity_stream, ActivityStream()
    try:
        yield
    finally:
        Blackboard.activity_stream = outside


def _register_only(client: Client, keys: set[str], access: Access) -> None:
    registered = client.read | client.write
    for key in registered - keys:
        client.unregister_key(key, clear=True, update_namespace_cache=False)
    for key in keys - registered:
        client.register_key(key, access)


def _field(value: Any, name: str) -> Any:
    """Only of messages and dictionaries: a viewer must not run the code of any other object."""
    if isinstance(value, dict):
        return value.get(name, EMPTY)
    is_message = hasattr(type(value), "get_fields_and_field_types")
    is_field = is_message and name in value.get_fields_and_field_types()
    return getattr(value, name) if is_field else EMPTY
