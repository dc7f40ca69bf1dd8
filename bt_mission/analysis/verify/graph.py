"""What a search finds, and the runs through it. A vertex is a state or a choice in a tick.

A state's vertex may also be the first choice of its next tick.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any, NamedTuple, TypeVar

from bt_mission.engine.status import RUNNING, Status


class Choice(NamedTuple):
    """A point at which a run can go more than one way.

    `weights` has each option's chance, or None where it has none. If `decides`, a leaf's success
    hangs on options without a chance.
    """

    options: tuple[Any, ...]
    weights: tuple[float | None, ...] = ()
    decides: bool = False


Edge = tuple[int, int, int | None]
"""Its target, the facts on the way, and the number of the option taken, if there was a choice."""

_Vertex = TypeVar("_Vertex", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Rest:
    """What rules can see at the end of a tick. Many states share one.

    `result` is IDLE once a cancelled run is over, and None after an error.
    """

    result: Status | None
    facts: int
    under_way: int
    values: dict[str, Any]


class Fork(NamedTuple):
    """A vertex's choice, if it has one, and the facts on each of its edges. Many share one."""

    choice: Choice | None
    facts: tuple[int, ...]


NO_EDGES = Fork(None, ())


class Graph:
    """Every way that a search has found. Vertex 0 is the state before the first tick.

    Beside it is an outline of all ticks, from the site `start` to the site `end`. Ask questions
    only once the search has ended. Each leaves out the edges that have a fact of `avoid`.
    """

    def __init__(self, start: Hashable, end: Hashable) -> None:
        # The edges of a vertex lead to the `targets` from `first[vertex]` on.
        self.forks = [NO_EDGES]
        self.first = array("I", [0])
        self.targets = array("I")
        self.rests = {0: Rest(RUNNING, 0, 0, {})}
        self.all_facts = 0
        self._start, self._end = start, end
        self._outline: dict[Hashable, set[tuple[int, Hashable]]] = defaultdict(set)

    def clear(self) -> None:
        """Forget all but the state before the first tick."""
        del self.forks[1:], self.first[1:], self.targets[:]
        self.forks[0], self.rests, self.all_facts = NO_EDGES, {0: self.rests[0]}, 0

    def note_segment(self, start: Hashable, facts: int, end: Hashable) -> None:
        """Add a part of a tick to the outline."""
        self._outline[start].add((facts, end))
        self.all_facts |= facts

    def edges(self, vertex: int, avoid: int = 0) -> list[Edge]:
        """The edges from a vertex."""
        (choice, facts), first = self.forks[vertex], self.first[vertex]
        return [
            (self.targets[first + option], seen, None if choice is None else option)
            for option, seen in enumerate(facts)
            if not seen & avoid
        ]

    def facts_of_ticks(self, mask: int) -> set[int]:
        """Every set of these facts that one tick may have, and perhaps a few that none has."""
        if not mask & self.all_facts:
            return {0}
        # Only the first tick has the first segment's facts.
        places = [(self._start, 0), *((site, 0) for _, site in self._outline[self._start])]
        seen = set(places)
        for site, so_far in places:
            for facts, end in self._outline.get(site, ()):
                if (place := (end, so_far | facts & mask)) not in seen:
                    seen.add(place)
                    places.append(place)
        return {facts for site, facts in places if site is self._end}

    def first_with(self, fact: int, avoid: int = 0) -> "Run | None":
        """The shortest run in which this fact is seen."""
        if not fact & self.all_facts:
            return None
        return shortest(self, fact, lambda _, facts: bool(facts), avoid)

    def first_to(self, vertices: set[int], avoid: int = 0) -> "Run | None":
        """The shortest run that ends at one of these vertices."""
        return shortest(self, 0, lambda vertex, _: vertex in vertices, avoid) if vertices else None

    def _ending_by_first_options(self) -> bytearray:
        """For each vertex, whether the run ends if nothing comes and every leaf succeeds.

        That is so for most, and quick to tell.
        """
        targets, first = self.targets, self.first
        ends, is_seen = bytearray(len(first)), bytearray(len(first))
        for vertex, rest in self.rests.items():
            if rest.result is not RUNNING:
                ends[vertex] = is_seen[vertex] = True
        for vertex in self.rests:
            path = []
            while not is_seen[vertex]:
                is_seen[vertex] = True
                path.append(vertex)
                vertex = targets[first[vertex]]
            if ends[vertex]:
                for each in path:
                    ends[each] = True
        return ends

    def never_ending(self, avoid: int) -> set[int]:
        """The states of a complete graph from which no path comes to the end of the run."""
        targets, forks, first = self.targets, self.forks, self.first
        can_end, is_seen = self._ending_by_first_options(), bytearray(len(forks))
        # For each vertex, those that can end if it can. One way to the end is enough for each.
        waiting: dict[int, list[int]] = defaultdict(list)
        pending = [(vertex, vertex) for vertex in reversed(self.rests) if not can_end[vertex]]
        while pending:
            vertex, needed_by = pending.pop()
            if can_end[needed_by] or is_seen[vertex]:
                continue
            is_seen[vertex], edge, after = True, first[vertex], []
            for facts in forks[vertex].facts:
                if not facts & avoid:
                    after.append(targets[edge])
                edge += 1
            if any(map(can_end.__getitem__, after)):
                found = [vertex]
                for each in found:
                    can_end[each] = True
                    found += waiting.pop(each, ())
            else:
                for target in reversed(after):
                    waiting[target].append(vertex)
                    pending.append((target, vertex))
        return {vertex for vertex in self.rests if not can_end[vertex]}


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


Test = Callable[[int, int], bool]
"""Takes the vertex at a tick's end, and the facts of that tick."""

# A vertex, the facts of this tick so far that the rule reads, and whether `eventually` is due.
_Place = tuple[int, int, bool]
_Trail = dict[_Place, tuple[_Place, Edge] | None]


class Run(NamedTuple):
    """The edges from the start, and then those that repeat for ever, if any."""

    edges: list[Edge]
    loop: list[Edge] | None = None

    @property
    def facts(self) -> int:
        """All that happens on it."""
        return reduce(or_, (edge[1] for edge in (*self.edges, *(self.loop or ()))), 0)


def _back(trail: _Trail, place: _Place) -> list[Edge]:
    edges = []
    while (step := trail[place]) is not None:
        place = step[0]
        edges.append(step[1])
    return edges[::-1]


def shortest(graph: Graph, mask: int, test: Test, avoid: int = 0) -> Run | None:
    """A run of the fewest ticks whose last passes the test, which reads the facts of `mask`."""
    rests, trail = graph.rests, _Trail({(0, 0, False): None})
    layer = list(trail)
    while layer:
        later: list[_Place] = []
        for place in layer:
            for edge in graph.edges(place[0], avoid):
                vertex, facts = edge[0], place[1] | edge[1] & mask
                if vertex in rests and test(vertex, facts):
                    return Run([*_back(trail, place), edge])
                target = (vertex, 0 if vertex in rests else facts, False)
                if target not in trail:
                    trail[target] = place, edge
                    (later if vertex in rests else layer).append(target)
        layer = later
    return None


class LivenessCheck:
    """Looks for a fair run on which `goal` does not follow `after`; without that, the start."""

    def __init__(
        self, graph: Graph, mask: int, after: Test | None, goal: Test, disturbed: int, avoid: int
    ) -> None:
        self._graph, self._mask, self._disturbed = graph, mask, disturbed
        self._after, self._goal, self._avoid = after, goal, avoid

    def _steps(self, place: _Place) -> Iterator[tuple[Edge, _Place]]:
        source, so_far, is_due = place
        for edge in self._graph.edges(source, self._avoid):
            vertex, facts = edge[0], so_far | edge[1] & self._mask
            if vertex in self._graph.rests:
                is_asked = is_due or (self._after is not None and self._after(vertex, facts))
                yield edge, (vertex, 0, is_asked and not self._goal(vertex, facts))
            else:
                yield edge, (vertex, facts, is_due)

    def _quiet_steps(self, place: _Place) -> list[tuple[Edge, _Place]]:
        return [(e, to) for e, to in self._steps(place) if to[2] and not e[1] & self._disturbed]

    def counterexample(self) -> Run | None:
        """The shortest such run: one that ends, or one that comes to a loop."""
        rests, trail = self._graph.rests, _Trail({(0, 0, self._after is None): None})
        layer, due = list(trail), []
        while layer:
            later: list[_Place] = []
            for place in layer:
                if place[2] and place[0] in rests:
                    due.append(place)
                for edge, target in self._steps(place):
                    if target not in trail:
                        trail[target] = place, edge
                        (later if target[0] in rests else layer).append(target)
            layer = later
        fair: dict[_Place, set[_Place]] = {}
        for component in components(due, lambda place: [to for _, to in self._quiet_steps(place)]):
            if self._is_fair(members := set(component)):
                fair.update(dict.fromkeys(component, members))
        for place in due:
            if rests[place[0]].result is not RUNNING:
                return Run(_back(trail, place))
            if place in fair:
                return Run(_back(trail, place), self._loop(place, fair[place]))
        return None

    def _stays(self, edge: Edge) -> int:
        """What may have been under way all along this edge."""
        rest = self._graph.rests.get(edge[0])
        return ~edge[1] & (-1 if rest is None else rest.under_way)

    def _is_fair(self, members: set[_Place]) -> bool:
        stays = -1
        for place in members:
            for edge, target in self._quiet_steps(place):
                if target in members:
                    stays &= self._stays(edge)
        return not stays

    def _loop(self, home: _Place, members: set[_Place]) -> list[Edge]:
        """A way round on which nothing stays under way."""
        edges: list[Edge] = []
        place, stays = home, self._graph.rests[home[0]].under_way
        while stays or place != home or not edges:
            leg, place = self._leg(place, members, stays, home)
            edges += leg
            for edge in leg:
                stays &= self._stays(edge)
        return edges

    def _leg(
        self, start: _Place, members: set[_Place], stays: int, home: _Place
    ) -> tuple[list[Edge], _Place]:
        """The way to the next edge that ends something of `stays`, or else the way home."""
        trail, queue = _Trail({start: None}), [start]
        for place in queue:
            for edge, target in self._quiet_steps(place):
                if target not in members:
                    continue
                has_arrived = bool(stays & ~self._stays(edge)) if stays else target == home
                if has_arrived:
                    return [*_back(trail, place), edge], target
                if target not in trail:
                    trail[target] = place, edge
                    queue.append(target)
        raise AssertionError("a fair component has a fair loop")
