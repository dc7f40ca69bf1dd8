"""What a search finds. A vertex is a state between two ticks, or a choice inside one."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from bt_mission.analysis.verify.choices import Choice
from bt_mission.analysis.verify.states import State
from bt_mission.engine.status import Status

Edge = tuple[int, int, int | None]
"""Its target, the facts on the way, and the number of the option taken, if there was a choice."""

_Vertex = TypeVar("_Vertex", bound=Hashable)


class Rest(NamedTuple):
    """The end of a tick. `result` is text if the tick raised an error."""

    state: State
    result: Status | str
    facts: int
    under_way: int


class Graph:
    """Vertex 0 is the state before the first tick."""

    def __init__(self) -> None:
        self.edges: list[list[Edge]] = []
        self.choices: list[Choice | None] = []
        self.rests: dict[int, Rest] = {}

    def add(self, choice: Choice | None = None) -> int:
        self.edges.append([])
        self.choices.append(choice)
        return len(self.edges) - 1

    def leading_to(self, targets: Iterable[int]) -> set[int]:
        sources: list[list[int]] = [[] for _ in self.edges]
        for vertex, edges in enumerate(self.edges):
            for edge in edges:
                sources[edge[0]].append(vertex)
        found = set(targets)
        pending = list(found)
        while pending:
            for source in sources[pending.pop()]:
                if source not in found:
                    found.add(source)
                    pending.append(source)
        return found


def components(
    starts: Iterable[_Vertex], after: Callable[[_Vertex], Iterable[_Vertex]]
) -> Iterator[list[_Vertex]]:
    """The strongly connected components, each after all that it leads to (Gabow's algorithm)."""
    places: dict[_Vertex, int] = {}
    open_ones: list[_Vertex] = []
    bounds: list[int] = []
    calls: list[tuple[int, Iterator[_Vertex]]] = [(-1, iter(starts))]
    while calls:
        place, successors = calls[-1]
        for vertex in successors:
            if vertex not in places:
                places[vertex] = len(open_ones)
                bounds.append(len(open_ones))
                calls.append((len(open_ones), iter(after(vertex))))
                open_ones.append(vertex)
                break
            while bounds and 0 <= places[vertex] < bounds[-1]:
                bounds.pop()
        else:
            calls.pop()
            if bounds and bounds[-1] == place:
                bounds.pop()
                component, open_ones[place:] = open_ones[place:], []
                places.update(dict.fromkeys(component, -1))
                yield component
