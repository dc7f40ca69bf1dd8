"""The warnings of `check`: what is valid, but seldom meant."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import MissingInput, suggest
from bt_mission.engine.node import Node, Surroundings
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.loading.builder import Unusable
from bt_mission.loading.factory import BaseFactory
from bt_mission.loading.keys import keys_of, program_in
from bt_mission.nodes import (
    AsyncFallback,
    Attempt,
    Fallback,
    ForceSuccess,
    ForEach,
    Inverter,
    Loop,
    OnEvent,
    Precondition,
    ReactiveFallback,
    RetryUntilSuccessful,
    ScriptCondition,
    SequenceWithMemory,
    SuspendingSequence,
)
from bt_mission.nodes.attachments import CONDITIONS
from bt_mission.nodes.events import FireEvent, OneEventListener
from bt_mission.nodes.loops import QueueLoop
from bt_mission.nodes.state_machine import StateMachine
from bt_mission.nodes.support import literal
from bt_mission.script import Program, syntax
from bt_mission.treefile.problems import Problems, quoted

_CONDITION_PORTS = (Precondition.if_, ScriptCondition.code)
_HANDLE_IT = " Handle it with OnEvent, WaitForEvent or a StateMachine, or remove this node."
_FORGETS = (Attempt, SuspendingSequence)
_HIDES_FAILURE = (ForceSuccess, Inverter, Loop)
_TRIES_THE_NEXT = (Fallback, AsyncFallback, ReactiveFallback)


def warn_of_slips(
    root: Node, factory: BaseFactory, provided: Collection[str], is_main: bool, problems: Problems
) -> None:
    """Warn of what each node finds odd, of `=` in tests, of lost events and of stale places.

    `provided` keys are written from outside. A tree that is not main may have a caller.
    """
    _warn_of_stale_places(root, problems)
    nodes = list(_walk(root))
    written = cache(lambda: {*provided, *_written_keys(nodes)})
    sections = factory.bt_sections
    settings = sections.settings if sections.is_configured else {}
    around = Surroundings(settings, written, _Literals(nodes).behind)
    for node in nodes:
        _warn_of_assignments(node, problems)
        if problems.takes_warnings:
            for message in node.bt_warnings(around):
                problems.warning(node.bt_source, f"{node.bt_label}, {message}")
    _warn_of_lost_events(nodes, is_main, problems)


def _walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += node.children[::-1]


def _written_keys(nodes: list[Node]) -> Iterator[str]:
    """In any of the blackboards, so that an unsure remapping never becomes a warning."""
    for node in nodes:
        yield from (key.removeprefix("@") for key in keys_of(node)[1])
        if node.bt_type == "SubTree":
            yield from node.bt_attributes
        if isinstance(node, Unusable):
            yield from (str(text).strip("{@}") for text in node.bt_attributes.values())


def _warn_of_assignments(node: Node, problems: Problems) -> None:
    """Warn of `=` in a condition, where `==` is meant."""
    for place, program in _conditions(node):
        if not program.writes:
            continue
        for key in _assigned_as_a_test(syntax.parse(program.text)[-1]):
            problems.warning(
                node.bt_source,
                f"{node.bt_label}, {place}: \"{program}\" assigns to '{key}', and tests the new "
                "value. Write '==' to compare, or ':=' if you mean to assign.",
            )


def _conditions(node: Node) -> Iterator[tuple[str, Program]]:
    for name in node.bt_attributes:
        is_condition = name in CONDITIONS or node.bt_ports.get(name) in _CONDITION_PORTS
        if is_condition and (program := program_in(node, name)):
            yield name, program
    if isinstance(node, StateMachine):
        for row in literal(node.bt_attributes, StateMachine.transitions) or ():
            if row.condition:
                yield f"the transition {row.source} -> {row.target}", row.condition


def _assigned_as_a_test(expression: syntax.Expression) -> Iterator[str]:
    """The keys of those assignments with `=` whose value is taken for a truth."""
    match expression:
        case syntax.Assignment(key, "="):
            yield key
        case syntax.Unary("!", tested) | syntax.Choice(tested):
            yield from _assigned_as_a_test(tested)
        case syntax.Chain(_, rest) if rest[0][0] in ("&&", "||"):
            for part in syntax.parts(expression):
                yield from _assigned_as_a_test(part)


def _items_of(node: Node) -> list[Any]:
    """The items of a ForEach, if they are known before the tree runs."""
    try:
        return list(node.bt_items()) if isinstance(node, ForEach) else []
    except (MissingInput, TypeError, ValueError):
        return []


class _Literals:
    """The values that a tree file spells out, and which of them can reach a port."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self._items: dict[Entry, list[Any]] = defaultdict(list)
        for node in nodes:
            if isinstance(node, ForEach):
                self._items[node.bt_entries[ForEach.item]] += _items_of(node)

    def behind(self, entry: Entry) -> list[Any]:
        """The values that can be in this entry, but for strings that have keys in them."""
        values = [entry.value, *self._items.get(entry, ())]
        given = (value for value in values if value is not EMPTY and value is not None)
        return [value for value in given if not (isinstance(value, str) and "{" in value)]


def _warn_of_lost_events(nodes: Sequence[Node], is_main: bool, problems: Problems) -> None:
    """Warn of an event that the tree fires, and that none of its nodes handles.

    A tree that is not main may fire for its caller, so there only a near miss is reported.
    """
    fired = [(node, _event_of(node)) for node in nodes if isinstance(node, FireEvent)]
    handled = {event for node in nodes for event in _handled_by(node)} if fired else set()
    if None in handled:
        return
    for node, event in fired:
        if event is None or event in handled or not problems.takes_warnings:
            continue
        hint = suggest(event, filter(None, handled))
        if hint or is_main:
            message = f"{node.bt_label} fires the event {quoted(event)}, which no node handles."
            problems.warning(node.bt_source, message + (hint or _HANDLE_IT))


def _handled_by(node: Node) -> Iterator[str | None]:
    """None stands for an event that is known only when the tree runs."""
    if isinstance(node, OneEventListener):
        yield _event_of(node)
    elif isinstance(node, StateMachine):
        table = literal(node.bt_attributes, StateMachine.transitions)
        yield from [None] if table is None else (row.trigger for row in table)
    elif node.bt_type == "SubTree" and not node.children:
        yield None
    elif isinstance(node, Unusable):
        yield from map(str, node.bt_attributes.values())


def _event_of(node: Node) -> str | None:
    """A literal, also one that a SubTree passes in."""
    value = node.bt_entries[node.bt_ports["event"]].value
    return value if isinstance(value, str) and "{" not in value else None


def _warn_of_stale_places(root: Node, problems: Problems) -> None:
    """Warn of a remembered place that one piece of work can leave behind for the next."""
    pending = [(root, tuple[Node, ...]())]
    while pending:
        node, above = pending.pop()
        path = () if isinstance(node, _FORGETS) else (node, *above)
        pending += [(child, path) for child in node.children]
        has_a_place = isinstance(node, SequenceWithMemory) and len(node.children) > 1
        if has_a_place and (work := _work_after_a_failure(path)):
            problems.warning(
                node.bt_source,
                f"{node.bt_label} keeps its place after a failure, so {work} can start at "
                f"{node.children[1].bt_label} and skip {node.children[0].bt_label}. "
                "Put it in an Attempt, or use a Sequence in a SuspendingSequence.",
            )


def _later_item(loop: Node) -> str:
    items = _items_of(loop)
    example = f", such as {quoted(items[1])}," if items[1:] else ""
    return f"another item of {loop.bt_label}{example}"


def _work_after_a_failure(path: tuple[Node, ...]) -> str:
    """What may run the first node again, once that has failed. `path` leads up from it."""
    work, goes_on = "", False
    for child, parent in pairwise(path):
        if isinstance(parent, (ForEach, QueueLoop)):
            work = work or _later_item(parent)
        elif isinstance(parent, OnEvent) and child is not parent.children[0]:
            work = work or f"the next event of {parent.bt_label}"
        has_a_next = isinstance(parent, _TRIES_THE_NEXT) and child is not parent.children[-1]
        retries_the_work = isinstance(parent, RetryUntilSuccessful) and bool(work)
        if isinstance(parent, _HIDES_FAILURE) or has_a_next or retries_the_work:
            goes_on = True
    return work if goes_on else ""


class KeyUsage:
    """Which keys a tree reads, and which it writes."""

    def __init__(self, root: Node, blackboard: Blackboard, problems: Problems) -> None:
        self._root = root
        self._blackboard = blackboard
        self._problems = problems
        self._reads: list[tuple[Node, str, Entry]] = []
        self._written: set[Entry] = set()
        for node in _walk(root):
            reads, writes = keys_of(node)
            if isinstance(node, Unusable):
                # It may write any key that it names.
                writes |= {text.strip("{}") for text in node.bt_attributes.values()}
            enums = blackboard.store.convert.enums
            self._reads += [
                (node, key, node.blackboard.source(key))
                for key in sorted(reads)
                if key not in enums
            ]
            self._written.update(map(node.blackboard.entry, writes))

    def warn_of_unwritten(self, provided: Collection[str]) -> None:
        """Warn of each key that is read, and that neither a node nor `provided` gives a value."""
        filled = self._written | set(map(self._blackboard.entry, provided))
        names = sorted({entry.key for entry in filled})[:200]
        for node, key, source in self._reads:
            is_filled = any(each in filled or each.value is not EMPTY for each in source.origins)
            if is_filled or not self._problems.takes_warnings:
                continue
            # Of a field, it is the key that holds it which is missing.
            entry, key = source.origins[-1], key.partition(".")[0] or key
            filled.add(entry)
            message = f"{node.bt_label} reads the key {quoted(key)}, which nothing writes."
            fix = self._fix(entry, names) + _quoting_hint(node, key)
            self._problems.warning(node.bt_source, message + fix)

    def warn_of_unpublished(self, consumed: Collection[str], provided: Collection[str]) -> None:
        """Warn of each key that the configuration publishes, and that has no writer."""
        for key in sorted(consumed):
            if key not in provided and self._blackboard.entry(key) not in self._written:
                message = f"the config publishes the key {quoted(key)}, which nothing writes."
                hint = suggest(key, {entry.key for entry in self._written})
                self._problems.warning(self._root.bt_source, message + hint)

    def _fix(self, entry: Entry, written: list[str]) -> str:
        key = entry.key
        if self._blackboard.local.get(key) is entry:
            hint = suggest(key, [name for name in written if name != key])
            return hint or f" Write it in the tree, bridge it, or give --set {key}=VALUE."
        hint = "" if key in written else suggest(key, written)
        return hint or f' A subtree has its own keys: add {key}="{{{key}}}" to the SubTree.'


def _quoting_hint(node: Node, key: str) -> str:
    """For `answer == yes`, where a string was meant."""
    compared = re.compile(rf"[=!]=\s*{re.escape(key)}(?![\w.])")
    if any(compared.search(str(given)) for given in node.bt_attributes.values()):
        return f" If you mean the string, put it in quotes: '{key}'."
    return ""
