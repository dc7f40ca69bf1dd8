"""What happens to nodes in a tick, as the bits of one number."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from bt_mission.engine.errors import Source
from bt_mission.engine.node import Node
from bt_mission.engine.robot import Place
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Status
from bt_mission.engine.tree import Tree
from bt_mission.nodes.attachments import has_scripts

FACTS = ("running", "started", "succeeded", "failed", "halted")
_OF_RESULT = {RUNNING: "running", SUCCESS: "succeeded", FAILURE: "failed", IDLE: "halted"}

Tick = Callable[[], Status]


class Observer:
    """Learns what happens in a run, as it happens. Each method does nothing by default."""

    def on_fact(self, node: Node, fact: str) -> None:
        """The node has started, succeeded or failed, or was halted."""

    def on_result(self, node: Node, status: Status, is_start: bool) -> None:
        """The node's own code has given a result, rather than repeated its last."""

    def on_stop(self, node: Node) -> None:
        """The running node was stopped, be it by a halt or by the end of its process."""

    def on_way_back(self, step: Node, place: Place, status: Status, is_start: bool) -> None:
        """The drive back to a step's place has been ticked."""

    def on_start(self, values: Mapping[str, Any]) -> None:
        """The search has chosen the values of the mission's inputs."""

    def on_answer(self, leaf: Node, status: Status, outputs: Mapping[str, Any] | None) -> None:
        """The search has chosen a stand-in's answer. Without outputs, it is of its drive back."""

    def on_draw(self, number: int) -> None:
        """The search has chosen this option of a random choice."""

    def on_step(self, step: dict[str, Any], text: str, source: Source) -> None:
        """The search lets something come from outside: as a scenario's step, and in words."""

    def on_remark(self, source: Source, text: str) -> None:
        """Something has happened that a reader of the run should know."""


def add_progress(node: Any, field: str) -> None:
    """Give one node a flag that is part of its state."""
    setattr(node, field, False)
    node.bt_progress = (*node.bt_progress, field)


class Facts:
    """Watches the nodes that it is asked about. `seen` grows until its reader empties it."""

    def __init__(self, tree: Tree, observer: Observer | None) -> None:
        self.seen = 0
        self.observer = observer
        self.is_crashing = False
        self._tree = tree
        self._watched: dict[Node, Watched] = {}
        self._bits: dict[Hashable, int] = {}

    def bit(self, *name: Hashable) -> int:
        """The bit of the fact with this name, which is made on first use."""
        return self._bits.setdefault(name, 1 << len(self._bits))

    def of(self, node: Node, fact: str) -> int:
        """The bit for one of a node's `FACTS`. The fact is recorded only from this call on."""
        return self.of_any((node,), fact)

    def of_any(self, nodes: Iterable[Node], fact: str) -> int:
        """As `of`, with one bit for the fact of whichever of these nodes."""
        bit = self.bit(*(nodes := tuple(nodes)), fact)
        for node in nodes:
            self.watch(node).bits[fact] |= bit
        return bit

    def is_watched(self, node: Node) -> bool:
        return node in self._watched

    def watch(self, node: Node) -> "Watched":
        """Tell the observer what this node does."""
        if node not in self._watched:
            self._watched[node] = Watched(node, self)
        return self._watched[node]

    def on(self, node: Node, fact: str, effect: Callable[[], None]) -> None:
        """Run `effect` at each moment of this fact."""
        self.watch(node).effects.setdefault(fact, []).append(effect)

    @contextmanager
    def observed_by(self, observer: Observer) -> Iterator[None]:
        """Have another observer for a while."""
        before, self.observer = self.observer, observer
        try:
            yield
        finally:
            self.observer = before

    def running(self) -> list["Watched"]:
        """The watched nodes that are running, and not suspended."""
        return [w for w in self._watched.values() if w.node.bt_at_work and w.node.bt_is_active()]

    def at_end(self, result: Status | None) -> int:
        """What is true at the end of a tick with this result, which is IDLE after a cancel."""
        facts = self.bit("tree", _OF_RESULT[result]) if result in _OF_RESULT else 0
        for each in self.running():
            facts |= each.bits["running"]
        return facts

    def crash(self) -> None:
        """Stop the leaves as the end of their process does, with no halt."""
        self.is_crashing = True
        try:
            self._tree.suspend()
        finally:
            self.is_crashing = False


class Watched:
    """Wraps one node's tick and halt, to note its facts and run their `effects`."""

    def __init__(self, node: Any, facts: Facts) -> None:
        self.node = node
        self.bits = dict.fromkeys(FACTS, 0)
        self.effects: dict[str, list[Callable[[], None]]] = {}
        self._facts = facts
        self._has_own_result = False
        add_progress(node, "bt_at_work")
        step = node.tree.steps.by_leaf.get(node)
        if step is not None:
            step.wrap_leaf(self._own_tick, self._halting)
        elif node.children:
            node.bt_wrap_tick(self._own_tick)
            node.bt_halt = self._halting(node.bt_halt)
        else:
            node.bt_wrap_tick(self._own_tick)
            # Only for a leaf is `bt_stop` nothing but a halt, and a suspension one as well.
            node.bt_stop = self._halting(node.bt_stop)
            node.bt_suspend = self._halting(node.bt_suspend)
        if step is not None or has_scripts(node):
            node.bt_tick = self._with_forced_results(node.bt_tick)

    def _note(self, fact: str) -> None:
        facts = self._facts
        facts.seen |= self.bits[fact]
        if facts.observer is not None:
            facts.observer.on_fact(self.node, fact)
        if fact in self.effects:
            for effect in self.effects[fact]:
                effect()

    def _own_tick(self, tick: Tick) -> Tick:
        node, facts = self.node, self._facts

        def watched_tick() -> Status:
            is_start = not node.bt_at_work
            if is_start:
                has_ended = node.bt_state is not IDLE and node.bt_state is not RUNNING
                if has_ended and node.bt_keeps_result:
                    self._has_own_result = True
                    return tick()
                self._note("started")
            status = tick()
            if facts.observer is not None:
                facts.observer.on_result(node, status, is_start)
            node.bt_at_work = status is RUNNING
            if status is SUCCESS:
                self._note("succeeded")
            elif status is FAILURE:
                self._note("failed")
            self._has_own_result = True
            return status

        return watched_tick

    def _with_forced_results(self, tick: Tick) -> Tick:
        """The result of a guard or of a failed way back is the node's, though it did nothing."""

        def guarded_tick() -> Status:
            self._has_own_result = False
            status = tick()
            if not self._has_own_result and (status is SUCCESS or status is FAILURE):
                self._facts.seen |= self.bits[_OF_RESULT[status]]
            return status

        return guarded_tick

    def _halting(self, stop: Callable[[], None]) -> Callable[[], None]:
        def watched_stop() -> None:
            was_at_work, self.node.bt_at_work = self.node.bt_at_work, False
            stop()
            if not was_at_work:
                return
            if self._facts.observer is not None:
                self._facts.observer.on_stop(self.node)
            if not self._facts.is_crashing:
                self._note("halted")

        return watched_stop
