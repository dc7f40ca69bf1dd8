"""A tree's present state as stock py_trees behaviours, whose kinds py_trees_ros' viewers know."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from types import SimpleNamespace
from typing import Any

from py_trees import common
from py_trees.behaviour import Behaviour

from bt_mission.engine.composites import DECORATOR, PARALLEL, SELECTOR, SEQUENCE
from bt_mission.engine.failure import reason_of
from bt_mission.engine.node import Node
from bt_mission.engine.status import CURRENT, FAILURE, IDLE, RUNNING, SKIPPED, Mark
from bt_mission.engine.store import Entry
from bt_mission.engine.tree import Tree
from bt_mission.loading.keys import keys_of
from bt_mission.nodes.interruptions import SuspendingSequence
from bt_mission.nodes.sequences import InOrder, Reactive
from bt_mission.runtime.streams.listing import short

# The library builds a whole snapshot in one call, during which the tree cannot tick.
MAX_NODES = 100

# Their tick ends at the first child that is RUNNING.
_ONE_AT_A_TIME = (InOrder, Reactive, SuspendingSequence)
# The viewers print a policy's name, and none of py_trees' describes a Parallel's thresholds.
_UNNAMED_POLICY = type("", (common.ParallelPolicy.Base,), {})()


class Shadow:
    """All of a small tree; of a large one, what runs or has failed, and what is nearest to it."""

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
