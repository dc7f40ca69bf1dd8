"""What happens to nodes in a tick, as the bits of one number."""

from collections.abc import Callable, Hashable
from typing import Any

from bt_mission.engine.leaves import Action
from bt_mission.engine.listeners import Listener
from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Status
from bt_mission.engine.tree import Tree
from bt_mission.nodes.attachments import wrap_own_tick
from bt_mission.nodes.timing import Timed

FACTS = ("running", "started", "succeeded", "failed", "halted")
KEEP_RESULTS = (Action, Timed, Listener)
"""Leaves that, once they have ended, give their result again until their parent resets them."""
_OF_RESULT = {RUNNING: "running", SUCCESS: "succeeded", FAILURE: "failed"}

Tick = Callable[[], Status]


def keeps_result(cls: type[Node]) -> bool:
    return getattr(cls, "bt_keeps_result", issubclass(cls, KEEP_RESULTS))


def add_progress(node: Any, field: str) -> None:
    """Give one node a flag that is part of its state."""
    setattr(node, field, False)
    node.bt_progress = (*node.bt_progress, field)


class Facts:
    """Watches the nodes that it is asked about. `seen` grows until its reader empties it."""

    def __init__(self, tree: Tree) -> None:
        self.seen = 0
        self.watched: dict[Node, Watched] = {}
        # Gets each fact as it happens.
        self.tell: Callable[[Node, str], None] | None = None
        self.is_crashing = False
        self._tree = tree
        self._bits: dict[Hashable, int] = {}

    def bit(self, *name: Hashable) -> int:
        return self._bits.setdefault(name, 1 << len(self._bits))

    def watch(self, node: Node) -> "Watched":
        if node not in self.watched:
            self.watched[node] = Watched(node, self)
        return self.watched[node]

    def running(self) -> list["Watched"]:
        return [w for w in self.watched.values() if w.node.bt_at_work and w.node.bt_is_active()]

    def at_end(self, result: Status | None) -> int:
        """What is true at the end of a tick with this result."""
        of_tree = self.bit("tree", _OF_RESULT[result]) if result in _OF_RESULT else 0
        return of_tree | sum(each.bits["running"] for each in self.running())

    def crash(self) -> None:
        """Stop the leaves as the end of their process does, with no halt."""
        self.is_crashing = True
        try:
            self._tree.suspend()
        finally:
            self.is_crashing = False


class Watched:
    """`effects` run at the moment of their fact."""

    def __init__(self, node: Any, facts: Facts) -> None:
        self.node = node
        self.bits = {fact: facts.bit(node, fact) for fact in FACTS}
        self.effects: dict[str, Callable[[], Any]] = {}
        self._facts = facts
        self._waits = not node.children and isinstance(node, KEEP_RESULTS)
        self._has_own_result = False
        add_progress(node, "bt_at_work")
        if wrap_own_tick(node, self._own_tick):
            node.bt_tick = self._with_forced_results(node.bt_tick)
        # Only for a leaf is `bt_stop` nothing but a halt, and a suspension one as well.
        for method in ("bt_halt",) if node.children else ("bt_stop", "bt_suspend"):
            setattr(node, method, self._halting(getattr(node, method)))

    def _note(self, fact: str) -> None:
        facts = self._facts
        facts.seen |= self.bits[fact]
        if facts.tell is not None:
            facts.tell(self.node, fact)
        if fact in self.effects:
            self.effects[fact]()

    def _own_tick(self, tick: Tick) -> Tick:
        node = self.node

        def watched_tick() -> Status:
            if not node.bt_at_work:
                if node.bt_state is not IDLE and self._only_repeats():
                    self._has_own_result = True
                    return tick()
                self._note("started")
            status = tick()
            node.bt_at_work = status is RUNNING
            if status is SUCCESS:
                self._note("succeeded")
            elif status is FAILURE:
                self._note("failed")
            self._has_own_result = True
            return status

        return watched_tick

    def _only_repeats(self) -> bool:
        node = self.node
        return node.bt_state is not RUNNING and getattr(node, "bt_keeps_result", self._waits)

    def _with_forced_results(self, tick: Tick) -> Tick:
        """A guard's result is the node's, although the node itself did nothing."""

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
            if was_at_work and not self._facts.is_crashing:
                self._note("halted")

        return watched_stop
