"""The chance that an undisturbed mission succeeds, solved on its graph as a Markov chain."""

from collections import defaultdict

from bt_mission.analysis.verify.graph import Graph, components
from bt_mission.analysis.verify.machine import Machine
from bt_mission.analysis.verify.search import Budget
from bt_mission.engine.status import SUCCESS

_ROUNDING = 1e-11


def chance_of_success(graph: Graph, avoid: int, budget: Budget) -> float | None:
    """None if it hangs on a choice that has no chance, such as whether a timer expires in time."""
    if not _has_enough_chances(graph, avoid):
        return None
    values = {vertex: 1.0 for vertex, rest in graph.rests.items() if rest.result is SUCCESS}
    for component in components([0], lambda vertex: _row(graph, vertex, avoid)):
        if component[0] not in values:
            _solve({vertex: _row(graph, vertex, avoid) for vertex in component}, values, budget)
    # Any shares will do for the options without a chance, if all of them are worth the same.
    for vertex, (choice, _) in enumerate(graph.forks):
        if choice is not None and vertex in values:
            for target, _, option in graph.edges(vertex, avoid):
                is_free = not choice.weights or choice.weights[option or 0] is None
                if is_free and abs(values[target] - values[vertex]) > _ROUNDING:
                    return None
    return float(f"{values[0]:.14g}")


def why_no_chance(machine: Machine, graph: Graph) -> str:
    """The warning for rules that give chances, and get no result."""
    met = {id(fork.choice) for fork in graph.forks}
    lacking = {
        leaf.name: None
        for leaf, options in machine.options.items()
        if options.answers.decides and id(options.answers) in met
    }
    if lacking:
        return f"no chance of success is given, since these have no 'chance': {', '.join(lacking)}"
    return (
        "no chance of success is given, since it depends on timing, or on what comes from outside"
    )


def _has_enough_chances(graph: Graph, avoid: int) -> bool:
    """Whether no leaf decides without a chance. If none has one, nothing may be left to choose."""
    has_chances = is_open = False
    found, seen = [0], {0}
    for vertex in found:
        choice, edges = graph.forks[vertex].choice, graph.edges(vertex, avoid)
        if choice is not None and len(edges) > 1:
            if choice.decides:
                return False
            is_open = True
            has_chances |= any(weight is not None for weight in choice.weights)
        found += (new := {edge[0] for edge in edges} - seen)
        seen |= new
    return has_chances or not is_open


def _row(graph: Graph, vertex: int, avoid: int) -> dict[int, float]:
    choice, row = graph.forks[vertex].choice, defaultdict[int, float](float)
    for target, _, option in graph.edges(vertex, avoid):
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
