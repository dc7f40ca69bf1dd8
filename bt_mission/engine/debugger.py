"""Breakpoints and single steps. Only the nodes concerned pay for them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Status
from bt_mission.engine.tree import Tree


class _Hold(BaseException):
    """Unwinds a tick. Every node keeps its place, so the next tick comes back to the same node."""


class Debugger:
    """Ticks a tree, and holds it at breakpoints or after single steps."""

    def __init__(self, tree: Tree) -> None:
        self.breakpoints: set[Node] = set()
        self.held_at: Node | None = None
        self._tree = tree
        self._gated: dict[Node, Callable[[], Status]] = {}
        # Nodes that have held this tick once already, and now let it through.
        self._passed: set[Node] = set()
        self._stepping = False
        self._step_done = False

    def set_breakpoints(self, nodes: Iterable[Node]) -> None:
        self.breakpoints = set(nodes)
        self._place_gates()

    def set_stepping(self, stepping: bool) -> None:
        """A step lasts until one action has ended."""
        self._stepping, self._step_done = stepping, False
        self._place_gates()

    def tick(self) -> Status | None:
        """Tick the tree. None asks for a pause: a breakpoint is reached, or the step is done."""
        self.held_at = None
        try:
            status = self._tree.tick()
        except _Hold:
            self._show_path()
            return None
        self._passed.clear()
        return None if self._step_done and status is RUNNING else status

    def _place_gates(self) -> None:
        wanted = set(self.breakpoints)
        if self._stepping:
            wanted.update(filter(_is_action, self._tree.nodes))
        for node in set(self._gated) - wanted:
            node.bt_tick = self._gated.pop(node)  # type: ignore[method-assign]
        for node in wanted - set(self._gated):
            self._gated[node] = node.bt_tick
            node.bt_tick = partial(self._gate, node)  # type: ignore[method-assign]

    def _gate(self, node: Node) -> Status:
        # `catch_on_halt` ticks nodes during a halt, and a halt must never be cut short.
        stops = (node in self.breakpoints or self._step_done) and not self._tree.halts_under_way
        if stops and node.bt_state is IDLE and node not in self._passed:
            self._passed.add(node)
            self.held_at = node
            raise _Hold
        before = node.bt_outcome
        status = self._gated[node]()
        if self._stepping and _is_action(node) and status in (SUCCESS, FAILURE):
            self._step_done |= status is not before or not self._is_on_the_way(node)
        return status

    def _is_on_the_way(self, node: Node) -> bool:
        """Whether it is a guard, which is ticked again only to reach the place of the pause."""
        places = (*self._tree.running, *self._passed)
        return any(place.bt_index > node.bt_index for place in places)

    def _show_path(self) -> None:
        node = self.held_at and self.held_at.parent
        while node is not None:
            if node.bt_state is RUNNING:
                node.bt_show(RUNNING)
            node = node.parent
        self._tree.notify()


def _is_action(node: Node) -> bool:
    return node.bt_kind == "Action"
