"""The general-purpose controls of Navigation2's trees."""

from __future__ import annotations

from collections.abc import Iterator

from bt_mission.engine.composites import SEQUENCE, ControlNode, DecoratorNode
from bt_mission.engine.node import Node, Role
from bt_mission.engine.ports import Input
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.nodes.support import Attributes, Children, below, conclude, literal
from bt_mission.nodes.timing import Timed

# So that a huge number of retries over children that end at once cannot hold one tick.
_RECOVERIES_PER_TICK = 100


class PipelineSequence(ControlNode):
    """A Sequence that ticks the earlier children again while a later one runs.

    An earlier child that is RUNNING again does not hold up the later ones. Any failure, or the
    last child's success, halts them all.
    """

    bt_shape = SEQUENCE
    memory = False
    bt_progress = ("furthest",)
    furthest = 0

    def bt_role(self, child: Node) -> Role | None:
        return Role.GUARDED if child is self.children[-1] else Role.GUARD

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        result = SKIPPED
        for index, child in enumerate(self.children):
            # A finished action would only repeat its result. A RateController must keep its state.
            if child.bt_state is SUCCESS and not child.children:
                child.bt_state = IDLE
            self.furthest = max(self.furthest, index)
            status = child.bt_tick()
            if status is FAILURE:
                return conclude(self, FAILURE, child)
            if status is RUNNING and index == self.furthest:
                return RUNNING
            if status is not SKIPPED:
                result = SUCCESS
        return conclude(self, result, None)

    def bt_stop(self) -> None:
        self.furthest = 0
        self.bt_reset_children()


class RecoveryNode(ControlNode):
    """Runs its first child. When that fails, runs the second to recover, and tries again.

    It fails if the recovery does not succeed, or when the retries are used up.
    """

    number_of_retries = Input(int, default=1, description="How many recoveries at most")

    bt_child_range = (2, 2)
    bt_progress = ("recovering", "retries")
    recovering = False
    retries = 0

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        return below(attributes, cls.number_of_retries, 0)

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        task, recovery = self.children
        for _ in range(_RECOVERIES_PER_TICK):
            if not self.recovering:
                self.tree.begin_round(task)
                status = task.bt_tick()
                if status is not FAILURE:
                    return RUNNING if status is RUNNING else conclude(self, status, None)
                if self.retries >= self.number_of_retries:
                    why = f"gave up after {self.retries + 1} attempts" if self.retries else ""
                    return conclude(self, self.bt_fail(why, task), task)
                task.bt_state = IDLE
                self.recovering = True
            self.tree.begin_round(recovery)
            status = recovery.bt_tick()
            if status is RUNNING:
                return RUNNING
            if status is not SUCCESS:
                why = f"its recovery {recovery.bt_label} gave {status.name}"
                return conclude(self, self.bt_fail(why, task), task)
            recovery.bt_state = IDLE
            self.recovering = False
            self.retries += 1
        self.tree.wake()
        return RUNNING

    def bt_stop(self) -> None:
        self.recovering, self.retries = False, 0
        self.bt_reset_children()


class RoundRobin(ControlNode):
    """A Fallback that starts, each time, at the child after the one that last succeeded.

    It fails when no child is left to try. A failure or a halt sends it back to the first.
    """

    wrap_around = Input(bool, default=True, description="After the last child, go on to the first")

    bt_progress = ("position", "tried")
    position = 0
    tried = 0

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        children = self.children
        while self.tried < len(children) and (self.position < len(children) or self.wrap_around):
            self.position %= len(children)
            status = children[self.position].bt_tick()
            if status is RUNNING:
                return RUNNING
            self.position += 1
            self.tried += 1
            if status is SUCCESS:
                self.tried = 0
                self.bt_reset_children()
                return SUCCESS
        failed = self.bt_last_failed_child()
        if failed is None and self.tried == len(children):
            return conclude(self, SKIPPED, None)
        return conclude(self, self.bt_fail("no child is left to try", failed), failed)

    def bt_stop(self) -> None:
        self.bt_clear()
        self.bt_reset_children()

    def bt_clear(self) -> None:
        self.position = self.tried = 0

    def bt_forget(self) -> None:
        self.bt_clear()
        super().bt_forget()


class RateController(Timed, DecoratorNode):
    """Runs its child at once, and then no sooner than 1 / `hz` seconds after each success.

    In between it is RUNNING. A reset forgets the time, so it belongs under a PipelineSequence.
    """

    hz = Input(float, default=10.0, description="Runs per second of the tree's clock")

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        rate = literal(attributes, cls.hz)
        if rate is not None and not rate > 0:
            yield f"port 'hz' must be more than 0, not {rate:g}"

    def bt_step(self) -> Status:
        if self.bt_state is not IDLE and self.deadline is not None and not self.time_is_up():
            return RUNNING
        self.deadline = None
        status = self.bt_tick_child()
        if status is SUCCESS:
            self.start_timer(1 / self.hz)
        return status
