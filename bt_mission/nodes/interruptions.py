"""Work that is put aside and taken up again, and work that another job must wait for."""

from __future__ import annotations

from bt_mission.engine.node import ControlNode, DecoratorNode, Node
from bt_mission.engine.shapes import SEQUENCE
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.nodes.support import conclude


class SuspendingSequence(ControlNode):
    """A ReactiveSequence in which an earlier child that runs suspends the later one.

    The later child goes on at the interrupted leaf. Meanwhile its timers stand still, and it
    takes no events or answers. When this node ends or is halted, every node below forgets its
    place, so the next run starts at the top.
    """

    bt_shape = SEQUENCE
    memory = False
    bt_gives_way = True
    bt_progress = ("position",)
    bt_deadlines = ("since",)
    # The child whose turn it is. The running children after it are suspended.
    position = 0
    # Up to when their timers have been made good; None if there are none.
    since: float | None = None

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        result = SKIPPED
        for index, child in enumerate(self.children):
            if index > self.position:
                self._turn_to(index)
            status = child.bt_tick()
            if status is RUNNING:
                if index < self.position:
                    self._turn_to(index)
                for earlier in self.children[:index]:
                    earlier.bt_reset()
                return RUNNING
            if status is FAILURE:
                return conclude(self, FAILURE, child)
            if status is SKIPPED:
                child.bt_reset()
            else:
                result = SUCCESS
        return conclude(self, result, None)

    def _turn_to(self, index: int) -> None:
        now = self.tree.now()
        if self.since is not None:
            for child in self._running_after(self.position):
                child.bt_postpone(now - self.since)
        suspended = self._running_after(index)
        self.position, self.since = index, now if suspended else None
        for child in suspended:
            child.bt_suspend()

    def _running_after(self, index: int) -> list[Node]:
        return [child for child in self.children[index + 1 :] if child.bt_state is RUNNING]

    def bt_suspends(self, child: Node) -> bool:
        return self.since is not None and child in self.children[self.position + 1 :]

    def bt_stop(self) -> None:
        self.position, self.since = 0, None
        # Idle first, so that an event fired by a child's halt is not taken and kept for ever.
        self.bt_state = IDLE
        try:
            self.bt_reset_children()
        finally:
            self.bt_forget()


class Uninterruptible(DecoratorNode):
    """Runs its child, and lets no other job pre-empt it meanwhile.

    Guards, events, pause, cancel and abort still interrupt it. While a job waits to pre-empt,
    the child does not start, unless another Uninterruptible is under way.
    """

    bt_gives_way = True
    bt_progress = ("entered",)
    entered = False

    def bt_prepare(self) -> None:
        super().bt_prepare()
        self.tree.interruption_bars.append(self._is_under_way)

    def _is_under_way(self) -> bool:
        return self.entered and self.bt_is_active()

    def _gives_way(self) -> bool:
        # What the pre-emption waits for may in turn be waiting for this node.
        tree = self.tree
        return not tree.in_cleanup(self) and not any(bar() for bar in tree.interruption_bars)

    def bt_step(self) -> Status:
        if not self.entered and self.tree.bt_wants_interruption and self._gives_way():
            return RUNNING
        self.entered = True
        status = self.bt_tick_child()
        return RUNNING if status is RUNNING else conclude(self, status, self.child)

    def bt_stop(self) -> None:
        self.entered = False
        self.child.bt_reset()
