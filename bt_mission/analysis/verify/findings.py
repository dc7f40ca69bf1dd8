"""What is worth knowing about any mission, whatever its rules."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from bt_mission.analysis.stand_ins import StandIn
from bt_mission.analysis.verify.graph import Graph, components
from bt_mission.analysis.verify.machine import Machine
from bt_mission.analysis.verify.report import Finding
from bt_mission.analysis.verify.search import Budget
from bt_mission.analysis.verify.story import tell
from bt_mission.engine.errors import Source, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS
from bt_mission.engine.store import Entry
from bt_mission.loading.keys import entries_read

_MOST_OF_A_KIND = 10
_ROUNDING = 1e-11
_NO_VALUE = "If a leaf writes it, list the leaf's 'outputs'. If not, give it under 'blackboard'."


def errors(machine: Machine, graph: Graph) -> Iterator[Finding]:
    """The errors that the tree can raise, one for each place in the files."""
    places: dict[str, str] = {}
    for rest in graph.rests.values():
        if isinstance(rest.result, str):
            places.setdefault(rest.result.partition(": ")[0], rest.result)
    for error in list(places.values())[:_MOST_OF_A_KIND]:
        ends = {vertex for vertex, rest in graph.rests.items() if rest.result == error}
        if run := graph.first_to(ends):
            advice = _NO_VALUE if "has no value" in error else ""
            yield Finding("error", error, story=tell(machine, graph, run, advice))


def warnings(machine: Machine, graph: Graph, is_complete: bool) -> Iterator[Finding]:
    """Dead ends, leaves that share a server, and steps that can be skipped."""
    if is_complete:
        yield from _dead_ends(machine, graph)
    yield from _shared_servers(machine, graph)
    yield from _skipped_steps(machine, graph)


def _dead_ends(machine: Machine, graph: Graph) -> Iterator[Finding]:
    rests, source = graph.rests, Source(machine.tree.root.bt_source.file)
    ends = [vertex for vertex, rest in rests.items() if rest.result is not RUNNING]
    if not any(rests[vertex].result is SUCCESS for vertex in ends):
        nor = "" if ends else ", nor end in any other way"
        yield Finding("never_succeeds", f"the mission can never succeed{nor}", source)
    if run := graph.first_to(rests.keys() - graph.leading_to(ends)):
        story = tell(machine, graph, run, "From here on, nothing can end the mission.")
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
        if run := graph.first_to({v for v, rest in rests.items() if rest.facts & both == both}):
            message = f"{one.bt_label} and {other.bt_label} can both be running on {servers[one]}"
            yield Finding("shared_server", message, one.bt_source, tell(machine, graph, run))


def _skipped_steps(machine: Machine, graph: Graph) -> Iterator[Finding]:
    for node, place in list(machine.kept_places.skipped.items())[:_MOST_OF_A_KIND]:
        when = ""
        if (run := graph.first_with(machine.facts.bit("skips", node))) is None:
            run = graph.first_with(machine.facts.bit("left", node))
            when = " if the tree is run again"
        if run is not None:
            message = (
                f"{node.bt_label} can skip {place}{when}, because it keeps its place after a "
                "failed run. Unless that is meant, put the work in an Attempt."
            )
            yield Finding("skipped_step", message, node.bt_source, tell(machine, graph, run))


def _reached(machine: Machine) -> set[Node]:
    return {node for node, outcome in machine.outcomes if outcome is not IDLE}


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
            if (node, outcome) not in machine.outcomes:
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
    yield from _unwritten_outputs(machine)


def _unwritten_outputs(machine: Machine) -> Iterator[Finding]:
    unwritten = [
        (leaf, port, entry)
        for leaf, options in machine.options.items()
        for port, entry in leaf.bt_entries.items()
        if port.direction == "output" and entry.key and port.name not in options.outputs
    ]
    if not unwritten:
        return
    real = (node for node in machine.tree.nodes if not isinstance(node, StandIn))
    read = set[Entry | None]().union(*map(entries_read, real))
    read |= {machine.tree.blackboard.find(k) for p in machine.predicates.values() for k in p.keys}
    for leaf, port, entry in unwritten:
        if entry in read:
            message = (
                f"'{entry.key}' is read, but {leaf.bt_label} never writes it here. "
                f"List the values of '{port.name}' under the leaf's 'outputs'."
            )
            yield Finding("unstated", message, leaf.bt_source)


def chance_of_success(graph: Graph, budget: Budget) -> float | None:
    """The chance of success, from the equations of the graph as a Markov chain.

    None if it hangs on a choice that has no chance, such as whether a timer expires in time.
    """
    choices = [choice for choice in graph.choices if choice is not None]
    has_chances = any(weight is not None for each in choices for weight in each.weights)
    if any(choice.decides for choice in choices) or (choices and not has_chances):
        return None
    values = {vertex: 1.0 for vertex, rest in graph.rests.items() if rest.result is SUCCESS}
    for component in components([0], lambda vertex: _row(graph, vertex)):
        if component[0] not in values:
            _solve({vertex: _row(graph, vertex) for vertex in component}, values, budget)
    # Any shares will do for the options without a chance, if all of them are worth the same.
    for vertex, choice in enumerate(graph.choices):
        if choice is not None and vertex in values:
            for target, _, option in graph.edges[vertex]:
                is_free = not choice.weights or choice.weights[option or 0] is None
                if is_free and abs(values[target] - values[vertex]) > _ROUNDING:
                    return None
    return float(f"{values[0]:.14g}")


def _row(graph: Graph, vertex: int) -> dict[int, float]:
    choice, row = graph.choices[vertex], defaultdict[int, float](float)
    for target, _, option in graph.edges[vertex]:
        weight = choice.weights[option or 0] if choice and choice.weights else None
        if weight != 0:
            row[target] += 1.0 if weight is None else weight
    total = sum(row.values())
    return {target: weight / total for target, weight in row.items()}


def _solve(rows: dict[int, dict[int, float]], values: dict[int, float], budget: Budget) -> None:
    """Eliminate a component's vertices one by one. Nothing is subtracted, so little is rounded."""
    sources: dict[int, set[int]] = defaultdict(set)
    for vertex, row in rows.items():
        for target in row:
            sources[target].add(vertex)
    order, done = sorted(rows, reverse=True), set()
    for vertex in order:
        if len(rows) > 1:
            budget.check("working out the chance of success")
        done.add(vertex)
        row = rows[vertex]
        row.pop(vertex, None)
        leaving = sum(row.values())
        row = rows[vertex] = {target: weight / leaving for target, weight in row.items()}
        for source in sources[vertex] - done:
            share = rows[source].pop(vertex)
            for target, weight in row.items():
                rows[source][target] = rows[source].get(target, 0.0) + share * weight
                sources[target].add(source)
    for vertex in reversed(order):
        values[vertex] = sum(weight * values[target] for target, weight in rows[vertex].items())
