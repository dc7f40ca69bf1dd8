"""The chance of success, from the equations of the graph as a Markov chain."""

from collections import defaultdict

from bt_mission.analysis.verify.graph import Graph, components
from bt_mission.analysis.verify.limits import Budget
from bt_mission.engine.status import SUCCESS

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
