"""What is worth knowing about any mission, whatever its rules."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from bt_mission.analysis.verify.graph import Graph, Run, components, shortest
from bt_mission.analysis.verify.machine import Machine, StandIn
from bt_mission.analysis.verify.report import Finding
from bt_mission.analysis.verify.search import Budget
from bt_mission.analysis.verify.verdicts import Court
from bt_mission.engine.errors import Source, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS
from bt_mission.engine.store import Entry
from bt_mission.loading.keys import entries_read

_MOST_OF_A_KIND = 10
_NO_VALUE = "If a leaf writes it, list the leaf's 'outputs'. If not, give it under 'blackboard'."


def errors(court: Court) -> Iterator[Finding]:
    """One for each place in the files."""
    places: dict[str, str] = {}
    for rest in court.graph.rests.values():
        if isinstance(rest.result, str):
            places.setdefault(rest.result.partition(": ")[0], rest.result)
    for error in list(places.values())[:_MOST_OF_A_KIND]:
        ends = {vertex for vertex, rest in court.graph.rests.items() if rest.result == error}
        if run := _run_to(court, ends):
            advice = ""
            if "has no value" in error:
                advice = _NO_VALUE
            yield Finding("error", error, story=court.story(run, advice))


def warnings(court: Court) -> Iterator[Finding]:
    if court.is_complete:
        yield from _dead_ends(court)
    yield from _shared_servers(court)
    yield from _skipped_steps(court)


def _run_to(court: Court, vertices: set[int]) -> Run | None:
    return shortest(court.graph, 0, lambda vertex, _: vertex in vertices) if vertices else None


def _dead_ends(court: Court) -> Iterator[Finding]:
    rests, source = court.graph.rests, Source(court.machine.tree.root.bt_source.file)
    ends = [vertex for vertex, rest in rests.items() if rest.result is not RUNNING]
    if not any(rests[vertex].result is SUCCESS for vertex in ends):
        nor = "" if ends else ", nor end in any other way"
        yield Finding("never_succeeds", f"the mission can never succeed{nor}", source)
    if run := _run_to(court, rests.keys() - court.graph.leading_to(ends)):
        story = court.story(run, "From here on, nothing can end the mission.")
        message = "the mission can come to a state from which it can no longer end"
        yield Finding("cannot_end", message, source, story)


def _shared_servers(court: Court) -> Iterator[Finding]:
    machine, rests = court.machine, court.graph.rests
    servers = {
        leaf: name for leaf in machine.stand_ins if (name := leaf.bt_server(leaf.bt_attributes))
    }
    bits = {leaf: machine.facts.watch(leaf).bits["running"] for leaf in servers}
    pairs = {
        pair: None
        for facts in dict.fromkeys(rest.facts for rest in rests.values())
        for pair in combinations([leaf for leaf in servers if facts & bits[leaf]], 2)
        if servers[pair[0]] == servers[pair[1]]
    }
    for one, other in list(pairs)[:_MOST_OF_A_KIND]:
        both = bits[one] | bits[other]
        if run := _run_to(court, {v for v, rest in rests.items() if rest.facts & both == both}):
            message = f"{one.bt_label} and {other.bt_label} can both be running on {servers[one]}"
            yield Finding("shared_server", message, one.bt_source, court.story(run))


def _skipped_steps(court: Court) -> Iterator[Finding]:
    machine = court.machine
    for node, place in list(machine.memory.skipped.items())[:_MOST_OF_A_KIND]:
        when = ""
        if (run := court.first_with(machine.facts.bit("skips", node))) is None:
            run, when = (
                court.first_with(machine.facts.bit("left", node)),
                " if the tree is run again",
            )
        if run is not None:
            message = (
                f"{node.bt_label} can skip {place}{when}, because it keeps its place after a "
                "failed run. Unless that is meant, put the work in an Attempt."
            )
            yield Finding("skipped_step", message, node.bt_source, court.story(run))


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


_ROUNDING = 1e-11


def chance_of_success(graph: Graph, budget: Budget) -> float | None:
    """None if it hangs on a choice that has no chance, such as whether a timer expires in time."""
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
