"""Finds an event that a tree fires, and that none of its nodes handles."""

from collections.abc import Iterator, Sequence

from bt_mission.engine.errors import suggest
from bt_mission.engine.node import Node
from bt_mission.loading.builder import Unusable
from bt_mission.nodes.events import FireEvent, OneEventListener
from bt_mission.nodes.state_machine import StateMachine
from bt_mission.nodes.support import literal
from bt_mission.parsing.problems import Problems, quoted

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
