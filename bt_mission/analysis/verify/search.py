"""Ticks the tree in every way from every state.

A tick is cut into segments, from each choice to the next. The engine runs a segment once, and it
is then known for every state that agrees on the cells which it has read. So a subtree is searched
once, whatever the rest of the tree holds meanwhile.

A tick cannot be resumed in its middle. To run a segment, the engine repeats the choices before it.
"""

import resource
import sys
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache, reduce
from itertools import chain
from operator import or_
from pathlib import Path
from types import FrameType, FunctionType
from typing import Any, NamedTuple

from bt_mission.analysis.verify.cells import Cells, Footprint, Group, LimitReached, State
from bt_mission.analysis.verify.graph import NO_EDGES, Choice, Fork, Graph, Rest
from bt_mission.analysis.verify.machine import Machine
from bt_mission.engine.composites import DecoratorNode
from bt_mission.engine.errors import InputError
from bt_mission.engine.node import Node
from bt_mission.engine.status import RUNNING, Status
from bt_mission.engine.step import Step
from bt_mission.engine.tree import Tree
from bt_mission.nodes.sequences import SequenceOrFallback

_SECONDS_BETWEEN_REPORTS = 3.0


@dataclass(frozen=True)
class Limits:
    """How far a search may go."""

    states: int = 1_000_000
    seconds: float = 600.0
    megabytes: float = 2000.0

    def __post_init__(self) -> None:
        if not (self.states > 0 and self.seconds > 0 and self.megabytes > 0):
            raise InputError("the limits on states, seconds and memory must be above 0")


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


class Budget:
    """Holds a search to its limits, and reports its progress."""

    def __init__(self, limits: Limits, progress: Callable[[str], None] | None) -> None:
        self.limits = limits
        self._progress = progress
        self._began = self._reported = time.monotonic()
        self._bytes_at_first = _peak_bytes()

    @property
    def bytes_used(self) -> int:
        return _peak_bytes() - self._bytes_at_first

    def check(self, doing: str) -> None:
        """Raise LimitReached at a limit. `doing` goes into the report of progress."""
        now, megabytes = time.monotonic(), self.bytes_used / 1e6
        if now - self._began > self.limits.seconds:
            raise LimitReached(f"it reached the limit of {self.limits.seconds:g} s")
        if megabytes > self.limits.megabytes:
            raise LimitReached(f"it reached the limit of {self.limits.megabytes:g} MB")
        if self._progress is not None and now - self._reported > _SECONDS_BETWEEN_REPORTS:
            self._reported = now
            self._progress(f"{now - self._began:.0f} s, {megabytes:.0f} MB: {doing}")


_VERTICES_BETWEEN_CHECKS = 512
# Without these two, the search is slower and finds the same.
REUSES_SEGMENTS = True
MERGES_WAYS = True


class _Segment(NamedTuple):
    """What the engine does from one site to the next."""

    footprint: Footprint
    facts: int
    end: "_Site"


class _Edge(NamedTuple):
    """The segments from an option to the next choice or the tick's end, as one.

    If they begin a new `phase`, that is its site, with what was done before it. `picks` has the
    option taken, unless that was in an earlier phase.
    """

    footprint: Footprint
    facts: int
    end: "_Site"
    phase: "tuple[_Site, Footprint] | None"
    picks: tuple[int, ...]
    # What rules see of the state that it leads to, if it ends the tick.
    rest: Rest | None = None


class _Known:
    """What some code gives, by the values of the cells that it reads to get there.

    Which cells those are depends on the values. The ones that it always reads make an index.
    """

    __slots__ = ("always", "index")

    def __init__(self) -> None:
        self.always = Group(())
        self.index: dict[State, list[tuple[Group, dict[State, Any]]]] = {}

    def look_up(self, state: State) -> Any:
        for read, results in self.index.get(state & self.always.mask, ()):
            if (result := results.get(state & read.mask)) is not None:
                return result
        return None

    def learn(self, cells: Cells, read: Group, state: State, result: Any) -> None:
        if not self.index:
            self.always = read
        elif self.always.cells & ~read.cells:
            self.always = cells.group(self.always.cells & read.cells)
            lists, self.index = self.index.values(), {}
            for group, results in chain.from_iterable(lists):
                for key, known in results.items():
                    self._add(group, key, known)
        self._add(read, state, result)

    def _add(self, read: Group, state: State, result: Any) -> None:
        candidates = self.index.setdefault(state & self.always.mask, [])
        for group, results in candidates:
            if group is read:
                results[state & read.mask] = result
                return
        candidates.append((read, {state & read.mask: result}))


class _Site:
    """A point in the engine's code, with all that its calls under way hold.

    It is a choice, or else the start of one of the machine's phases.
    """

    __slots__ = ("choice", "edges", "is_shared", "options", "phase", "vertices")

    def __init__(self, choice: Choice | None, phase: int, is_shared: bool = True) -> None:
        self.choice, self.phase = choice, phase
        # False if it is not known what the calls hold, so that only one segment can end here.
        self.is_shared = is_shared
        self.options = [_Known() for _ in (choice.options if choice else [None])]
        # The `Fork` with the edges of all its options.
        self.edges = _Known()
        self.vertices: dict[State, int] = {}


# A site and the state there. A choice also has the way to the vertex before, and the edge from it.
_Way = tuple[_Site, State, Any, Any]
# What `_search_tick` needs of an edge, and the edge.
_Move = tuple[Group, int, _Site, _Edge, Rest | None]


class _RestIsKnown(BaseException):
    """The engine need not finish this tick."""


class Search:
    """A breadth-first search, which guides the machine and writes down its graph."""

    def __init__(self, machine: Machine, budget: Budget) -> None:
        self._machine, self._budget = machine, budget
        self._facts, self._cells = machine.facts, machine.states.cells
        # The last is the end of the tick.
        self._phases = [_Site(None, number) for number in range(len(machine.phases) + 1)]
        self.graph = Graph(self._phases[0], self._phases[-1])
        self._sites: list[_Site] = [*self._phases]
        self._shared: dict[Hashable, _Site] = {}
        self._rests = _Known()
        self._queue: deque[tuple[int, _Way]] = deque()
        self._known_keys = 0

    def run(self) -> None:
        """Search every state. Raises LimitReached, and leaves a graph whose paths are all real."""
        self._queue.append((0, (self._phases[0], 0, None, None)))
        try:
            while self._queue:
                self._search_tick(self._queue.popleft())
        finally:
            self._queue.clear()
            for site in self._sites:
                site.vertices.clear()

    def _search_tick(self, start: tuple[int, _Way]) -> None:
        """Add the edges of a state, and of each new choice that they lead to.

        The search spends most of its time here, so this calls as little as it can.
        """
        graph, next_tick, most = self.graph, self._phases[1], self._budget.limits.states
        forks, first, targets, rests = graph.forks, graph.first, graph.targets, graph.rests
        pending, count = [start], len(forks)
        while pending:
            vertex, way = pending.pop()
            state, known = way[1], way[0].edges
            for read, results in known.index.get(state & known.always.mask, ()):
                if (found := results.get(state & read.mask)) is not None:
                    break
            else:
                found = self._edges_of(way)
            first[vertex] = len(targets)
            for written, codes, site, edge, rest in found[1]:
                after = state & written.others | codes
                target = site.vertices.setdefault(after, count)
                if target == count:
                    if rest is None:
                        pending.append((target, (site, after, way, edge)))
                    elif len(rests) >= most:
                        raise LimitReached(f"it reached the limit of {most:,} states")
                    else:
                        rests[target] = rest
                        if rest.result is RUNNING:
                            self._queue.append((target, (next_tick, after, None, None)))
                    count += 1
                    forks.append(NO_EDGES)
                    first.append(0)
                    if not target % _VERTICES_BETWEEN_CHECKS:
                        self._check_budget()
                targets.append(target)
            forks[vertex] = found[0]

    def _edges_of(self, way: _Way) -> tuple[Fork, list[_Move]]:
        site, state = way[:2]
        known_keys = self._known_keys
        choice, edges = site.choice, self._follow_each(way)
        if choice is None and not (lead := edges[0]).end.is_shared:
            # Ways hardly meet at this first choice of the tick, so it needs no vertex of its own.
            way = (lead.end, lead.footprint.applied_to(state), way, lead)
            choice, edges = lead.end.choice, [self._joined(lead, e) for e in self._follow_each(way)]
        moves = [(e.footprint.written, e.footprint.codes, e.end, e, e.rest) for e in edges]
        found = Fork(choice, tuple(edge.facts for edge in edges)), moves
        if REUSES_SEGMENTS and known_keys == self._known_keys:
            read = self._cells.group(reduce(or_, (edge.footprint.read.cells for edge in edges)))
            site.edges.learn(self._cells, read, state, found)
        return found

    def _follow_each(self, way: _Way) -> list[_Edge]:
        return [self._follow(way, option) for option in range(len(way[0].options))]

    def _follow(self, way: _Way, option: int) -> _Edge:
        """Join the segments from this option on, up to a choice or the tick's end."""
        state, phase = way[1], None
        picks = () if way[0].choice is None else (option,)
        done, facts, site = way[0].options[option].look_up(state) or self._run(way, option)
        while site.choice is None and site is not self._phases[-1]:
            phase, picks, here = (site, done), (), done.applied_to(state)
            segment = site.options[0].look_up(here) or self._run((site, here, None, None), 0)
            done = self._cells.in_turn(done, segment.footprint)
            facts, site = facts | segment.facts, segment.end
        if site.choice is not None:
            return _Edge(done, facts, site, phase, picks)
        rest, looking = self._rest_of(done.applied_to(state))
        return _Edge(self._cells.in_turn(done, looking), facts, site, phase, picks, rest)

    def _joined(self, lead: _Edge, edge: _Edge) -> _Edge:
        """The edge from the start of a tick to its first choice, and one from there, as one."""
        in_turn, phase = self._cells.in_turn, lead.phase
        if edge.phase is not None:
            phase = edge.phase[0], in_turn(lead.footprint, edge.phase[1])
        done = in_turn(lead.footprint, edge.footprint)
        return _Edge(done, lead.facts | edge.facts, edge.end, phase, edge.picks, edge.rest)

    def _check_budget(self) -> None:
        self._budget.check(f"{len(self.graph.rests):,} states, {len(self._queue):,} to go on from")

    def _rest_of(self, state: State) -> tuple[Rest, Footprint]:
        """What rules see of a state, and the footprint of looking at that."""
        found: tuple[Rest, Footprint] | None = self._rests.look_up(state)
        if found is None:
            self._cells.enter(state)
            rest, read = self._machine.rest(), self._cells.footprint().read
            found = rest, Footprint(read, self._cells.group(0), 0)
            self._rests.learn(self._cells, read, state, found)
        return found

    def _run(self, way: _Way, option: int) -> _Segment:
        """Have the engine run the segment from this option, and those after it that are new."""
        self._site, self._state, self._option = way[0], way[1], option
        self._picks = [] if way[0].choice is None else [option]
        self._is_over = False
        self._segments: list[_Segment] = []
        while way[0].choice is not None:
            _, _, way, edge = way
            self._picks += edge.picks
            if edge.phase is not None:
                way = (edge.phase[0], edge.phase[1].applied_to(way[1]), None, None)
        self._cells.enter(way[1])
        self._facts.seen = 0
        try:
            self._machine.run_phase(way[0].phase, self)
        except _RestIsKnown:
            pass
        else:
            self._end_segment(self._phases[way[0].phase + 1])
        return self._segments[0]

    def choose(self, choice: Choice, owner: Hashable) -> Any:
        """Repeat the way's choices, and then take each first option."""
        if self._is_over:
            # A `finally` block has come here, while the tick unwinds.
            raise _RestIsKnown
        if self._picks:
            option = self._picks.pop()
            if not self._picks:
                self._begin_segment()
            return choice.options[option]
        site = self._site_for(choice, owner)
        self._end_segment(site)
        is_known = self._state in site.vertices or site.options[0].look_up(self._state)
        if is_known or not REUSES_SEGMENTS:
            self._is_over = True
            raise _RestIsKnown
        self._begin_segment()
        return choice.options[0]

    def _site_for(self, choice: Choice, owner: Hashable) -> _Site:
        can_merge = MERGES_WAYS and owner is not None and not self._machine.tree.halts_under_way
        calls = _calls_under_way() if can_merge else None
        if (site := self._shared.get((owner, calls))) is None:
            site = _Site(choice, self._site.phase, is_shared=calls is not None)
            self._sites.append(site)
            if calls is not None:
                self._shared[owner, calls] = site
        return site

    def _begin_segment(self) -> None:
        self._cells.enter(self._state, keeps_objects=not self._site.is_shared)
        self._facts.seen = 0

    def _end_segment(self, end: _Site) -> None:
        footprint = self._cells.footprint()
        segment = _Segment(footprint, self._facts.seen, end)
        self._segments.append(segment)
        self.graph.note_segment(self._site, segment.facts, end)
        if self._known_keys != self._machine.states.new_keys:
            self._forget_segments()
        if REUSES_SEGMENTS:
            self._site.options[self._option].learn(
                self._cells, footprint.read, self._state, segment
            )
        self._site, self._state, self._option = end, footprint.applied_to(self._state), 0

    def _forget_segments(self) -> None:
        """A segment that looked for a key before there was one has no cell to show for that."""
        self._known_keys = self._machine.states.new_keys
        self._rests.index.clear()
        for site in self._sites:
            for known in (site.edges, *site.options):
                known.index.clear()


_BY_VALUE = {type(None), bool, int, float, str, Status}
# To save time, these are passed over: they hold nothing that their node's state does not.
_ONLY_PASS_ON = (
    Node.bt_tick.__code__,
    DecoratorNode.bt_tick_child.__code__,
    DecoratorNode.bt_tick_round.__code__,
    SequenceOrFallback.bt_tick.__code__,
)
_OWN_FOLDER = str(Path(__file__).parents[1])
_PACKAGE = str(Path(__file__).parents[2])
_TICK_OF_ROOT = Tree._tick_root.__code__
# By a code object's id, which is cheaper than its hash: whether its variables count.
_counts: dict[int, bool] = {}


def _calls_under_way() -> Hashable:
    """Where the root's tick is, beyond the state: the calls under way, with their variables.

    None in a clean-up or a user's code, where a half-built list may hold more than those show.
    """
    frame: FrameType | None = sys._getframe(1)
    calls: list[Hashable] = []
    while frame is not None:
        code = frame.f_code
        if code is _TICK_OF_ROOT:
            return tuple(calls)
        if (counts := _counts.get(id(code))) is None:
            if not code.co_filename.startswith(_PACKAGE):
                return None
            is_ours = code.co_filename.startswith(_OWN_FOLDER)
            counts = _counts[id(code)] = not is_ours and code not in _ONLY_PASS_ON
        if counts:
            calls += frame.f_lasti, id(code)
            calls += [v if _is_plain(type(v)) else _plain(v) for v in frame.f_locals.values()]
        frame = frame.f_back
    return None


def _stands_for_itself(kind: type) -> bool:
    return kind in _BY_VALUE or issubclass(kind, (Node, Step, FunctionType))


_is_plain: Callable[[Any], bool] = cache(_stands_for_itself)


def _plain(value: Any) -> Hashable:
    if issubclass(type(value), (list, tuple)):
        return tuple(each if _is_plain(type(each)) else _plain(each) for each in value)
    return repr(value)
