"""Ticks the tree in every way from every state.

A tick cannot be resumed in its middle, so each way starts from the state before it, and repeats
the choices that led there. Ways that meet inside a tick go on as one.
"""

import resource
import sys
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any

from bt_mission.analysis.harness import is_users
from bt_mission.analysis.verify.graph import Choice, Graph, Rest
from bt_mission.analysis.verify.machine import Machine
from bt_mission.analysis.verify.states import LimitReached, State
from bt_mission.engine.composites import DecoratorNode
from bt_mission.engine.errors import InputError, TickError
from bt_mission.engine.node import Node
from bt_mission.engine.status import RUNNING, Status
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


# To look for a meeting costs more than the few ways that a tick's first answer makes.
MERGE_AFTER = 1
_EDGES_BETWEEN_CHECKS = 128


# A state, whether the tick follows it at once, the options from there on, and the last's vertex.
_Way = tuple[State, bool, tuple[int, ...], int]


class _Met(BaseException):
    """The rest of this tick is known."""


class Search:
    """A breadth-first search, which guides the machine and writes down its graph."""

    def __init__(self, machine: Machine, budget: Budget) -> None:
        self.graph = Graph()
        self._machine, self._budget = machine, budget
        self._facts, self._states = machine.facts, machine.states
        self._between: dict[Hashable, int] = {}
        self._inside: dict[Hashable, int] = {}
        self._shared: dict[Any, Any] = {}
        self._queue: deque[int] = deque()
        # The ways that are left from the state in hand.
        self._ways: list[_Way] = []
        self._call_stacks = CallStacks(machine.tree)
        self._edges = 0

    def run(self) -> None:
        """Search every state. Raises LimitReached, and leaves a graph whose paths are all real."""
        self.graph.rests[self.graph.add()] = Rest(self._machine.start, RUNNING, 0, 0)
        self._queue.append(0)
        while self._queue:
            origin = self._queue.popleft()
            self._ways.append((self.graph.rests[origin].state, False, (), origin))
            while self._ways:
                self._follow(*self._ways.pop())

    def _follow(self, state: State, is_ready: bool, picks: tuple[int, ...], vertex: int) -> None:
        self._state, self._is_ready = state, is_ready
        self._states.restore(state)
        self._states.present = None
        self._picks, self._made, self._answers = picks, 0, 0
        self._from, self._option = vertex, picks[-1] if picks else None
        self._facts.seen = 0 if vertex else self._facts.bit("tree", "started")
        try:
            result = self._machine.step(self, only_tick=is_ready)
        except _Met:
            return
        self._link(self._rest(result))

    def _rest(self, ended: Status | TickError) -> int:
        state = self._states.take()
        result = ended if isinstance(ended, Status) else str(ended)
        key = state if result is RUNNING else (state, result)
        if (vertex := self._between.get(key)) is None:
            if len(self.graph.rests) >= (most := self._budget.limits.states):
                raise LimitReached(f"it reached the limit of {most:,} states")
            vertex = self._between[key] = self.graph.add()
            facts = self._facts.at_end(ended if isinstance(ended, Status) else None)
            self.graph.rests[vertex] = Rest(state, result, facts, self._machine.under_way())
            if result is RUNNING:
                self._queue.append(vertex)
        return vertex

    def _link(self, target: int) -> None:
        edge = (target, self._facts.seen, self._option)
        self.graph.edges[self._from].append(self._shared.setdefault(edge, edge))
        self._from, self._option, self._facts.seen = target, None, 0
        self._edges += 1
        if not self._edges % _EDGES_BETWEEN_CHECKS:
            self._budget.check(
                f"{len(self.graph.rests):,} states, {len(self._queue):,} to go on from"
            )

    def before_tick(self, has_changed: bool) -> None:
        """Merge the ways that have come to one state before the tick."""
        if has_changed:
            self._state = self._states.take()
        if self._made:
            self._states.present = self._state
            self._go_to(self._state, None)
        self._is_ready, self._picks, self._made = True, (), 0

    def choose(self, choice: Choice, leaf: Node | None) -> Any:
        """Repeat the way's choices; then take each first option, and keep the others for later."""
        self._made += 1
        self._answers += leaf is not None
        if self._made <= len(self._picks):
            self._facts.seen = 0
            return choice.options[self._picks[self._made - 1]]
        key = None
        if (
            leaf is not None
            and self._answers > MERGE_AFTER
            and self._call_stacks.can_merge_at(leaf)
        ):
            calls = self._call_stacks.calls_to(leaf)
            key = self._states.take(), self._shared.setdefault(calls, calls)
        self._go_to(key, choice)
        self._states.present = None
        others = range(len(choice.options) - 1, 0, -1)
        self._ways += [
            (self._state, self._is_ready, (*self._picks, option), self._from) for option in others
        ]
        self._picks, self._option = (*self._picks, 0), 0
        return choice.options[0]

    def _go_to(self, key: Hashable, choice: Choice | None) -> None:
        if key is not None and key in self._inside:
            self._link(self._inside[key])
            raise _Met
        vertex = self.graph.add(choice)
        if key is not None:
            self._inside[key] = vertex
        self._link(vertex)


_BY_VALUE = {type(None), bool, int, float, str, Status}
# To save time, these are passed over: they hold nothing that their node's state does not.
_ONLY_PASS_ON = (
    Node.bt_tick.__code__,
    DecoratorNode.bt_tick_child.__code__,
    DecoratorNode.bt_tick_round.__code__,
    SequenceOrFallback.bt_tick.__code__,
)
_OWN_FOLDER = str(Path(__file__).parents[1])


class CallStacks:
    """Tells where a tick is, beyond the tree's state: the calls under way, with their variables."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._below_users: set[Node] = set()
        for node in tree.nodes:
            if is_users(node) or node in self._below_users:
                self._below_users.update(node.children)
        self._matters: dict[int, bool] = {}

    def can_merge_at(self, leaf: Node) -> bool:
        """Whether the calls to this leaf tell all.

        Elsewhere a half-built list or a `finally` may hold something that no variable shows.
        """
        tree = self._tree
        return not (tree.halts_under_way or leaf in self._below_users or tree.in_cleanup(leaf))

    def calls_to(self, leaf: Node) -> Hashable:
        """The calls from the tree's tick down to the leaf."""
        frame: FrameType | None = sys._getframe(1)
        calls: list[Hashable] = [leaf]
        top, matters = Tree._tick_root.__code__, self._matters
        while frame is not None and (code := frame.f_code) is not top:
            if id(code) not in matters:
                matters[id(code)] = _matters(code)
            if matters[id(code)]:
                calls += frame.f_lasti, id(code)
                calls += [v if _is_plain(type(v)) else _plain(v) for v in frame.f_locals.values()]
            frame = frame.f_back
        return tuple(calls)


def _matters(code: CodeType) -> bool:
    is_ours = code.co_filename.startswith(_OWN_FOLDER)
    return not is_ours and code not in _ONLY_PASS_ON


def _stands_for_itself(kind: type) -> bool:
    return kind in _BY_VALUE or issubclass(kind, (Node, FunctionType))


_is_plain: Callable[[Any], bool] = cache(_stands_for_itself)


def _plain(value: Any) -> Hashable:
    if isinstance(value, (list, tuple)):
        return tuple(each if _is_plain(type(each)) else _plain(each) for each in value)
    return repr(value)
