"""The warnings of `check`: what is valid, but seldom meant."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from bt_mission import nodes
from bt_mission.engine.errors import MissingInput, suggest
from bt_mission.engine.node import Node, Surroundings
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.loading.builder import Unusable
from bt_mission.loading.factory import BaseFactory
from bt_mission.loading.keys import keys_of, program_in
from bt_mission.nodes import Ask, ForEach
from bt_mission.nodes.attachments import CONDITIONS
from bt_mission.nodes.events import FireEvent, OneEventListener
from bt_mission.nodes.loops import QueueLoop
from bt_mission.nodes.state_machine import StateMachine
from bt_mission.nodes.support import literal
from bt_mission.script import Program, syntax
from bt_mission.treefile.problems import Problems, quoted


def warn_of_doubts(
    root: Node, factory: BaseFactory, provided: Collection[str], is_main: bool, problems: Problems
) -> None:
    """`provided` keys are written from outside. A tree that is not main may have a caller."""
    nodes = list(_walk(root))
    written = cache(lambda: {*provided, *_written_keys(nodes)})
    sections = factory.bt_sections
    settings = sections.settings if sections.is_configured else {}
    around = Surroundings(settings, written, Literals(nodes).behind)
    for node in nodes:
        warn_of_assignments(node, problems)
        warn_of_commas(node, problems)
        for message in node.bt_warnings(around) if problems.takes_warnings else ():
            problems.warning(node.bt_source, f"{node.bt_label}, {message}")
    warn_of_lost_events(nodes, is_main, problems)


def _walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += node.children[::-1]


def _written_keys(nodes: list[Node]) -> Iterator[str]:
    """In any of the blackboards, so that a doubt about remapping never becomes a warning."""
    for node in nodes:
        yield from (key.removeprefix("@") for key in keys_of(node)[1])
        if node.bt_type == "SubTree":
            yield from node.bt_attributes
        if isinstance(node, Unusable):
            yield from (str(text).strip("{@}") for text in node.bt_attributes.values())


_CONDITION_PORTS = (nodes.Precondition.if_, nodes.ScriptCondition.code)


def warn_of_assignments(node: Node, problems: Problems) -> None:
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
    if isinstance(node, nodes.StateMachine):
        for row in literal(node.bt_attributes, nodes.StateMachine.transitions) or ():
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


_LIST_PORTS = {Ask: "choices", ForEach: "items"}
_WORDS_WITH_COMMAS = re.compile(r"\w+(?:, ?\w+)+")


def warn_of_commas(node: Node, problems: Problems) -> None:
    for kind, port in _LIST_PORTS.items():
        given = node.bt_attributes.get(port) if isinstance(node, kind) else None
        if isinstance(given, str) and _WORDS_WITH_COMMAS.fullmatch(given):
            meant = quoted(re.sub(", ?", ";", given))
            doubt = f"{quoted(given)} is one item, as only ';' separates. Did you mean {meant}?"
            problems.warning(node.bt_source, f"{node.bt_label}, port '{port}': {doubt}")


def items_of(node: Node) -> list[Any]:
    """Empty unless it is a ForEach whose items are known before the tree runs."""
    try:
        return list(node.bt_items()) if isinstance(node, ForEach) else []
    except (MissingInput, TypeError, ValueError):
        return []


class Literals:
    def __init__(self, nodes: Iterable[Node]) -> None:
        self._items: dict[Entry, list[Any]] = defaultdict(list)
        for node in nodes:
            if isinstance(node, ForEach):
                self._items[node.bt_entries[ForEach.item]] += items_of(node)

    def behind(self, entry: Entry) -> list[Any]:
        """Without strings that have keys in them."""
        values = [entry.value, *self._items.get(entry, ())]
        given = (value for value in values if value is not EMPTY and value is not None)
        return [value for value in given if not (isinstance(value, str) and "{" in value)]


_FIX = " Handle it with OnEvent, WaitForEvent or a StateMachine, or remove this node."


def warn_of_lost_events(nodes: Sequence[Node], is_main: bool, problems: Problems) -> None:
    """A tree that is not main may fire for its caller, so there only a near miss is reported."""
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
            problems.warning(node.bt_source, message + (hint or _FIX))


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


_FORGETS = (nodes.Attempt, nodes.SuspendingSequence)
_HIDES_FAILURE = (nodes.ForceSuccess, nodes.Inverter, nodes.Loop)
_TRIES_THE_NEXT = (nodes.Fallback, nodes.AsyncFallback, nodes.ReactiveFallback)


def warn_of_stale_places(root: Node, problems: Problems) -> None:
    pending = [(root, tuple[Node, ...]())]
    while pending:
        node, above = pending.pop()
        path = () if isinstance(node, _FORGETS) else (node, *above)
        pending += [(child, path) for child in node.children]
        has_a_place = isinstance(node, nodes.SequenceWithMemory) and len(node.children) > 1
        if has_a_place and (work := _work_after_a_failure(path)):
            problems.warning(
                node.bt_source,
                f"{node.bt_label} keeps its place after a failure, so {work} can start at "
                f"{node.children[1].bt_label} and skip {node.children[0].bt_label}. "
                "Put it in an Attempt, or use a Sequence in a SuspendingSequence.",
            )


def _later_item(loop: Node) -> str:
    items = items_of(loop)
    example = f", such as {quoted(items[1])}," if items[1:] else ""
    return f"another item of {loop.bt_label}{example}"


def _work_after_a_failure(path: tuple[Node, ...]) -> str:
    """What may run the first node again, once that has failed. `path` leads up from it."""
    work, goes_on = "", False
    for child, parent in pairwise(path):
        if isinstance(parent, (nodes.ForEach, QueueLoop)):
            work = work or _later_item(parent)
        elif isinstance(parent, nodes.OnEvent) and child is not parent.children[0]:
            work = work or f"the next event of {parent.bt_label}"
        goes_on |= isinstance(parent, _HIDES_FAILURE)
        goes_on |= isinstance(parent, _TRIES_THE_NEXT) and child is not parent.children[-1]
        goes_on |= isinstance(parent, nodes.RetryUntilSuccessful) and bool(work)
    return work if goes_on else ""
