"""What is worth knowing about any mission, whatever its rules."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from bt_mission.analysis.rules import LOADED
from bt_mission.analysis.verify.graph import Graph
from bt_mission.analysis.verify.machine import Machine
from bt_mission.analysis.verify.report import DOUBT, Finding
from bt_mission.analysis.verify.story import Story
from bt_mission.analysis.verify.verdicts import advice_for, real_story
from bt_mission.engine.errors import Source, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS

_MOST_OF_A_KIND = 10
_NO_VALUE = "Give it a starting value under 'blackboard', or declare it as an input."


def _story_with(machine: Machine, graph: Graph, fact: int, ending: str = "") -> Story | None:
    return real_story(machine, graph, partial(graph.first_with, fact), ending=ending)


def _story_to(machine: Machine, graph: Graph, ends: set[int], ending: str = "") -> Story | None:
    return real_story(machine, graph, partial(graph.first_to, ends), ending=ending)


def errors(machine: Machine, graph: Graph) -> Iterator[Finding]:
    """The errors that the tree can raise, one for each place in the files, and those in doubt."""
    for place, error in list(machine.errors.items())[:_MOST_OF_A_KIND]:
        fact = machine.facts.bit("error", place)
        hint = _NO_VALUE if "has no value" in str(error) else ""
        if story := _story_with(machine, graph, fact, hint):
            yield Finding("error", str(machine.errors[place]), story=story)
        elif advice := advice_for(machine, graph.first_with(fact)):
            yield Finding(DOUBT, " ".join((f"the tree may raise an error: {error}.", *advice)))
    if advice := advice_for(machine, graph.first_with(machine.facts.bit("stuck"))):
        yield Finding(DOUBT, " ".join(("a node needs a value to go on with.", *advice)))


def warnings(machine: Machine, graph: Graph, is_complete: bool) -> Iterator[Finding]:
    """Dead ends, leaves that share a server, steps that can be skipped, and stray loads."""
    if is_complete:
        yield from _dead_ends(machine, graph)
    yield from _shared_servers(machine, graph)
    yield from _skipped_steps(machine, graph)
    yield from _dropped_loads(machine, graph)
    if not machine.has_rules:
        yield from _kept_loads(machine, graph)


def _dead_ends(machine: Machine, graph: Graph) -> Iterator[Finding]:
    rests, source = graph.rests, Source(machine.tree.root.bt_source.file)
    # Any mission can be ended by a cancel.
    cancel = machine.facts.bit("cancel")
    ends = [vertex for vertex, rest in rests.items() if rest.result not in (RUNNING, IDLE)]
    if not any(rests[vertex].result is SUCCESS for vertex in ends):
        nor = "" if ends else ", nor end in any other way"
        yield Finding("never_succeeds", f"the mission can never succeed{nor}", source)
    stuck = graph.never_ending(avoid=cancel)
    if story := _story_to(machine, graph, stuck, "From here on, nothing can end the mission."):
        message = "the mission can come to a state from which it can no longer end"
        yield Finding("cannot_end", message, source, story)


def _shared_servers(machine: Machine, graph: Graph) -> Iterator[Finding]:
    rests = graph.rests
    servers = {
        leaf: name for leaf in machine.stand_ins if (name := leaf.bt_server(leaf.bt_attributes))
    }
    bits = {leaf: machine.facts.of(leaf, "running") for leaf in servers}
    pairs = {
        pair: None
        for facts in dict.fromkeys(rest.facts for rest in rests.values())
        for pair in combinations([leaf for leaf in servers if facts & bits[leaf]], 2)
        if servers[pair[0]] == servers[pair[1]]
    }
    for one, other in list(pairs)[:_MOST_OF_A_KIND]:
        both = bits[one] | bits[other]
        if story := _story_to(
            machine, graph, {v for v, r in rests.items() if r.facts & both == both}
        ):
            message = f"{one.bt_label} and {other.bt_label} can both be running on {servers[one]}"
            yield Finding("shared_server", message, one.bt_source, story)


def _skipped_steps(machine: Machine, graph: Graph) -> Iterator[Finding]:
    for node, place in list(machine.kept_places.skipped.items())[:_MOST_OF_A_KIND]:
        when = ""
        if (story := _story_with(machine, graph, machine.facts.bit("skips", node))) is None:
            story = _story_with(machine, graph, machine.facts.bit("left", node))
            when = " if the tree is run again"
        if story is not None:
            message = (
                f"{node.bt_label} can skip {place}{when}, because it keeps its place after a "
                "failed run. Unless that is meant, put the work in an Attempt."
            )
            yield Finding("skipped_step", message, node.bt_source, story)


def _dropped_loads(machine: Machine, graph: Graph) -> Iterator[Finding]:
    for leaf in machine.stand_ins:
        if leaf.bt_releases and (
            story := _story_with(machine, graph, machine.facts.bit("drops", leaf))
        ):
            message = f"{leaf.bt_label}{_within(leaf)} can let go of a load away from its place"
            yield Finding("dropped_load", message, leaf.bt_source, story)


def _kept_loads(machine: Machine, graph: Graph) -> Iterator[Finding]:
    """A mission that only picks something up is meant to succeed with it."""
    leaves = machine.stand_ins
    takers = [leaf for leaf in leaves if leaf.bt_takes]
    if not takers:
        return
    delivers = any(leaf.bt_releases and leaf.bt_index > takers[0].bt_index for leaf in leaves)
    meant = (RUNNING,) if delivers else (RUNNING, SUCCESS)
    ends = {
        v for v, rest in graph.rests.items() if rest.values.get(LOADED) and rest.result not in meant
    }
    if story := _story_to(machine, graph, ends):
        source = Source(machine.tree.root.bt_source.file)
        yield Finding("ends_loaded", "the job can end with a load", source, story)


def _reached(machine: Machine) -> set[Node]:
    return {node for node, outcome in machine.states.outcomes if outcome is not IDLE}


def unreached_nodes(machine: Machine) -> Iterator[Finding]:
    """The top of each branch that no run reaches. Wrong `answers` show here."""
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
        if node in machine.options:
            usual = machine.options[node].usual
        elif node.bt_kind == "Condition":
            usual = (SUCCESS, FAILURE)
        else:
            continue
        for outcome in usual:
            if (node, outcome) not in machine.states.outcomes:
                unseen.setdefault(outcome.name.lower(), []).append(
                    f"{node.bt_label} ({node.bt_source})"
                )
    return {outcome: list(dict.fromkeys(leaves)) for outcome, leaves in unseen.items()}


def unstated(machine: Machine) -> Iterator[Finding]:
    """What the tree depends on, and the rules leave out."""
    rules = machine.rules
    may_all_come = not machine.has_rules or "FireEvent" in machine.names.nodes
    for event in machine.handled:
        if not may_all_come and event not in rules.events:
            message = f"the event '{event}' never comes, since it is not under 'events'"
            yield Finding("unstated", message, rules.source)
    for event in rules.events:
        if event not in machine.handled:
            message = f"no node names the event '{event}'.{suggest(event, machine.handled)}"
            yield Finding("unstated", message, rules.source)
