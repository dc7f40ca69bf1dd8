"""Finds slips: what loads, but would make the robot do something else than was meant.

`check` reports them as errors, and so does the mission node, before it starts a mission.
"""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from bt_mission.analysis.check.keys import MOST_NAMES, KeyUsage
from bt_mission.analysis.check.reachability import BranchCheck
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.checking import Surroundings
from bt_mission.engine.errors import suggest
from bt_mission.engine.node import Node
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Tree
from bt_mission.loading.builder import Unusable
from bt_mission.loading.keys import program_in
from bt_mission.loading.rules import misspelling
from bt_mission.nodes.attachments import CONDITIONS
from bt_mission.nodes.support import report_assignments
from bt_mission.treefile.problems import Problem, Problems, quoted


class Outside(NamedTuple):
    """What lies around a tree when it runs."""

    # The configuration's sections, by their classes. Empty if they are not known.
    settings: Mapping[type, Any]
    # The keys that get their values from the configuration, the command line or a job.
    provided: Collection[str]
    # The keys that the configuration publishes.
    consumed: Collection[str]
    # If it is not, a caller may write its keys and handle its events.
    is_main: bool = True


def slips_of(tree: Tree, outside: Outside) -> list[Problem]:
    """The slips of a tree that is to command a robot, each as an error."""
    problems = Problems()
    for source, message in tree.bt_slips:
        problems.slip(source, message)
    find_slips(tree.root, tree.blackboard, outside, problems)
    return [problem.strictly() for problem in problems.in_order() if problem.is_slip]


def find_slips(root: Node, blackboard: Blackboard, outside: Outside, problems: Problems) -> None:
    """Report the slips that only a whole tree shows. The loader has reported the others."""
    nodes = list(_adopted(root))
    keys = KeyUsage(nodes, blackboard, problems)
    if outside.is_main:
        keys.report_unwritten(outside.provided)
        keys.report_unpublished(outside.consumed, outside.provided)
    else:
        keys.report_unwritten(list(blackboard.local))
    branches = BranchCheck(problems)
    branches.results(root)
    around = _Surroundings(nodes, keys, branches, outside, problems)
    for node in nodes:
        if not problems.takes_slips:
            return
        node.bt_find_slips(around)
        for name in CONDITIONS:
            if name in node.bt_attributes:
                report_assignments(around, node, name, program_in(node, name))


def _adopted(root: Node) -> Iterator[Node]:
    """The nodes in document order. Each is told its parent, as a tree with errors has no Tree."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        for child in reversed(node.children):
            child.parent = node
            pending.append(child)


def _label(node: Node) -> str:
    """A leaf that the file only implies, as At does its drive, goes by its parent's label."""
    parent = node.parent
    if parent and parent.bt_first_child == node.bt_type and parent.children[0] is node:
        return parent.bt_label
    return node.bt_label


class _Surroundings(Surroundings):
    """Answers what nodes ask about their tree, and takes their reports."""

    def __init__(
        self,
        nodes: list[Node],
        keys: KeyUsage,
        branches: BranchCheck,
        outside: Outside,
        problems: Problems,
    ) -> None:
        self.settings = outside.settings
        self.reachability = branches
        self._nodes, self._keys, self._outside, self._problems = nodes, keys, outside, problems

    def slip(self, node: Node, message: str) -> None:
        self._problems.slip(node.bt_source, f"{_label(node)}{message}")

    def literals_in(self, node: Node, entry: Entry) -> list[Any]:
        values = [] if self._keys.is_written(entry) else [entry.value]
        if entry.key:
            for parent in node.bt_ancestors():
                values += parent.bt_literals_for(entry)
        given = (value for value in values if value is not EMPTY and value is not None)
        return [value for value in given if not (isinstance(value, str) and "{" in value)]

    def is_key(self, name: str) -> bool:
        return name.removeprefix("@") in self._key_names

    def report_unknown(
        self, node: Node, message: str, name: str, known: Collection[str], advice: str
    ) -> None:
        names = [*known, *sorted(self._key_names)[:MOST_NAMES]]
        if self._outside.is_main and not self._keys.has_hidden_writers:
            self.slip(node, message + (suggest(name, names) or advice))
        elif hint := misspelling(name, names):
            self.slip(node, message + hint + self._keys.how_to_mean(name))
        else:
            self._problems.warning(node.bt_source, f"{_label(node)}{message}{advice}")

    def report_if_unhandled(self, node: Node, event: str) -> None:
        if None in self._events or event in self._events or event in self._maybe_events:
            return
        message = f" fires the event {quoted(event)}, which no node handles."
        handled = sorted(filter(None, self._events))
        if self._outside.is_main:
            advice = " Handle it with OnEvent, WaitForEvent or a StateMachine, or remove this node."
            self.slip(node, message + (suggest(event, handled) or advice))
        elif hint := misspelling(event, handled):
            self.slip(node, message + hint)

    @cached_property
    def _key_names(self) -> set[str]:
        return {*self._outside.provided, *self._keys.written_names()}

    @cached_property
    def _events(self) -> set[str | None]:
        return {event for node in self._nodes for event in node.bt_events_named()}

    @cached_property
    def _maybe_events(self) -> set[str]:
        """A node that is unknown may handle any event that it names."""
        unknown = (node for node in self._nodes if isinstance(node, Unusable))
        return {str(text) for node in unknown for text in node.bt_attributes.values()}
