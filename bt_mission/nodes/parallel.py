"""Controls whose children run side by side."""

from __future__ import annotations

from collections.abc import Iterator

from bt_mission.engine.composites import PARALLEL, ControlNode
from bt_mission.engine.node import Node, Role
from bt_mission.engine.ports import Input
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.nodes.support import Attributes, Children, literal


class ParallelBase(ControlNode):
    """A control whose children run side by side. Every port is a count of children."""

    bt_shape = PARALLEL
    bt_progress = ("successes", "failures")
    successes = 0
    failures = 0

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        for port in cls.bt_ports.values():
            count = literal(attributes, port)
            if count is not None and count > len(children):
                yield f"port '{port.name}' is {count}, more than its {len(children)} children"

    def bt_role(self, child: Node) -> Role | None:
        return Role.PARALLEL

    def threshold(self, count: int) -> int:
        total = len(self.children)
        if count > total:
            raise ValueError(f"a threshold of {count} is more than its {total} children")
        return count if count >= 0 else max(total + count + 1, 0)

    def end(self, status: Status) -> Status:
        if status is FAILURE:
            several = f"{self.failures} of {len(self.children)} children failed"
            self.bt_fail(several if self.failures > 1 else "", self.bt_last_failed_child())
        self.bt_stop()
        return status

    def bt_stop(self) -> None:
        self.successes = self.failures = 0
        self.bt_reset_children()


class ThresholdParallel(ParallelBase):
    """A parallel control that ends as soon as its result is certain."""

    def tick_to_thresholds(self, success_count: int, failure_count: int) -> Status:
        needed = self.threshold(success_count)
        total = len(self.children)
        fatal = min(self.threshold(failure_count) or 1, total - needed + 1)
        self.bt_state = RUNNING
        skipped = 0
        # The thresholds may have changed since the last tick, so test them after the first child.
        news = True
        for child in self.children:
            if child.bt_state is RUNNING or child.bt_state is IDLE:
                status = child.bt_tick()
                if status is not RUNNING:
                    news = True
                    if status is SUCCESS:
                        self.successes += 1
                    elif status is FAILURE:
                        self.failures += 1
                    else:
                        skipped += 1
            if news:
                news = False
                if self.successes + (skipped if success_count < 0 else 0) >= needed:
                    return self.end(SUCCESS)
                if self.failures >= fatal:
                    return self.end(FAILURE)
        return SKIPPED if skipped == total else RUNNING


class Parallel(ThresholdParallel):
    """Ticks all unfinished children, until enough have succeeded or failed; then halts the rest.

    It also fails once `success_count` is out of reach. A negative count k means the number of
    children + k + 1; with a negative `success_count`, skipped children count as successes.
    """

    success_count = Input(int, default=-1, description="Successes that make it succeed")
    failure_count = Input(int, default=1, description="Failures that make it fail")

    def bt_step(self) -> Status:
        return self.tick_to_thresholds(self.success_count, self.failure_count)


class ParallelAll(ParallelBase):
    """Ticks all unfinished children, until every one has ended or is skipped."""

    max_failures = Input(
        int, default=1, description="It fails if this many children failed; -1 means all"
    )

    def bt_step(self) -> Status:
        fatal = self.threshold(self.max_failures) or 1
        self.bt_state = RUNNING
        skipped = 0
        waiting = False
        for child in self.children:
            if child.bt_state is RUNNING or child.bt_state is IDLE:
                status = child.bt_tick()
                if status is RUNNING:
                    waiting = True
                elif status is FAILURE:
                    self.failures += 1
                elif status is SKIPPED:
                    skipped += 1
        if waiting:
            return RUNNING
        if skipped == len(self.children):
            return SKIPPED
        return self.end(FAILURE if self.failures >= fatal else SUCCESS)
