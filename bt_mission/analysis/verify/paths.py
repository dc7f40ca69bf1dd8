"""Finds the shortest run that does something, and fair runs that never do."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bt_mission.analysis.verify.graph import Edge, Graph, components
from bt_mission.engine.status import RUNNING

Test = Callable[[int, int], bool]
"""Takes the vertex at a tick's end, and the facts of that tick."""

# A vertex, the facts of this tick so far that the rule reads, and whether `eventually` is due.
_Place = tuple[int, int, bool]
_Trail = dict[_Place, tuple[_Place, Edge] | None]


class Run(NamedTuple):
    """The edges from the start, and then those that repeat for ever, if any."""

    edges: list[Edge]
    loop: list[Edge] | None = None


def _back(trail: _Trail, place: _Place) -> list[Edge]:
    edges = []
    while (step := trail[place]) is not None:
        place = step[0]
        edges.append(step[1])
    return edges[::-1]


def shortest(graph: Graph, mask: int, test: Test) -> Run | None:
    """A run of the fewest ticks whose last passes the test, which reads the facts of `mask`."""
    rests, trail = graph.rests, _Trail({(0, 0, False): None})
    layer = list(trail)
    while layer:
        later: list[_Place] = []
        for place in layer:
            for edge in graph.edges[place[0]]:
                vertex, facts = edge[0], place[1] | edge[1] & mask
                if vertex in rests and test(vertex, facts):
                    return Run([*_back(trail, place), edge])
                target = (vertex, 0 if vertex in rests else facts, False)
                if target not in trail:
                    trail[target] = place, edge
                    (later if vertex in rests else layer).append(target)
        layer = later
    return None


class Waiting:
    """Looks for a fair run on which `goal` does not follow `after`; without that, the start."""

    def __init__(
        self, graph: Graph, mask: int, after: Test | None, goal: Test, disturbed: int
    ) -> None:
        self._graph, self._mask, self._disturbed = graph, mask, disturbed
        self._after, self._goal = after, goal

    def _steps(self, place: _Place) -> Iterator[tuple[Edge, _Place]]:
        source, so_far, is_due = place
        for edge in self._graph.edges[source]:
            vertex, facts = edge[0], so_far | edge[1] & self._mask
            if vertex in self._graph.rests:
                is_asked = is_due or (self._after is not None and self._after(vertex, facts))
                yield edge, (vertex, 0, is_asked and not self._goal(vertex, facts))
            else:
                yield edge, (vertex, facts, is_due)

    def _quiet_steps(self, place: _Place) -> list[tuple[Edge, _Place]]:
        return [(e, to) for e, to in self._steps(place) if to[2] and not e[1] & self._disturbed]

    def counterexample(self) -> Run | None:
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
                if stays & ~self._stays(edge) if stays else target == home:
                    return [*_back(trail, place), edge], target
                if target not in trail:
                    trail[target] = place, edge
                    queue.append(target)
        raise AssertionError("a fair component has a fair loop")
