"""What the search never met. Wrong `answers` give a complete and wrong result, and show here."""

from collections.abc import Iterator

from bt_mission.analysis.verify.machine import Machine
from bt_mission.analysis.verify.report import Finding
from bt_mission.analysis.verify.stand_ins import StandIn
from bt_mission.engine.errors import suggest
from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, IDLE, SUCCESS
from bt_mission.engine.store import Entry
from bt_mission.loading.keys import entries_read


def _reached(machine: Machine) -> set[Node]:
    return {node for node, outcome in machine.outcomes if outcome is not IDLE}


def unreached_nodes(machine: Machine) -> Iterator[Finding]:
    reached = _reached(machine)
    for node in machine.tree.nodes:
        if node not in reached and node.parent in reached:
            below = ", nor is anything below it" if node.children else ""
            yield Finding(
                "unreached",
                f"{node.bt_label}{_within(node)} is never reached{below}",
                node.bt_source,
            )


def _within(node: Node) -> str:
    """Which call of a subtree it is, since another may well reach it."""
    call = next((above for above in node.bt_ancestors() if above.bt_kind == "SubTree"), None)
    return "" if call is None else f", as called from {call.bt_source},"


def unseen_outcomes(machine: Machine) -> dict[str, list[str]]:
    """For each outcome, the leaves that were reached, and could give it, but never did."""
    unseen: dict[str, list[str]] = {}
    for node in sorted(_reached(machine), key=lambda node: node.bt_index):
        is_test = node.bt_kind == "Condition"
        usual = node.bt_usual if isinstance(node, StandIn) else (SUCCESS, FAILURE) * is_test
        for outcome in usual:
            if (node, outcome) not in machine.outcomes:
                unseen.setdefault(outcome.name.lower(), []).append(
                    f"{node.bt_label} ({node.bt_source})"
                )
    return {outcome: list(dict.fromkeys(leaves)) for outcome, leaves in unseen.items()}


def unstated(machine: Machine, has_rules: bool) -> Iterator[Finding]:
    """What the tree depends on, and the rules leave out."""
    rules = machine.rules
    for event in machine.handled if has_rules else ():
        if event not in rules.events and not _fires_events(machine):
            message = f"the event '{event}' never comes, since it is not under 'events'"
            yield Finding("unstated", message, rules.source)
    for event in rules.events:
        if event not in machine.handled:
            message = f"no node names the event '{event}'.{suggest(event, machine.handled)}"
            yield Finding("unstated", message, rules.source)
    yield from _unwritten_outputs(machine)


def _fires_events(machine: Machine) -> bool:
    return "FireEvent" in machine.names.nodes


def _unwritten_outputs(machine: Machine) -> Iterator[Finding]:
    unwritten = [
        (leaf, port, entry)
        for leaf in machine.stand_ins
        for port, entry in leaf.bt_entries.items()
        if port.direction == "output" and entry.key and port.name not in leaf.bt_outputs
    ]
    if not unwritten:
        return
    real = (node for node in machine.tree.nodes if not isinstance(node, StandIn))
    read = set[Entry | None]().union(*map(entries_read, real))
    read |= {machine.tree.blackboard.find(k) for c in machine.claims.values() for k in c.keys}
    for leaf, port, entry in unwritten:
        if entry in read:
            message = (
                f"'{entry.key}' is read, but {leaf.bt_label} never writes it here. "
                f"List the values of '{port.name}' under the leaf's 'outputs'."
            )
            yield Finding("unstated", message, leaf.bt_source)
