"""Decorators that run their child again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from bt_mission.engine.node import DecoratorNode
from bt_mission.engine.ports import Input
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.nodes.support import Attributes, Children, below

FOREVER = -1


class CountingDecorator(DecoratorNode):
    """Counts the runs of its child. A halt clears the count."""

    bt_progress = ("done",)
    done = 0

    def bt_stop(self) -> None:
        self.done = 0
        self.child.bt_reset()

    def bt_condense(self) -> None:
        if any(not entry.key and entry.value == FOREVER for entry in self.bt_entries.values()):
            self.done = 0


class RepeatOrRetry(CountingDecorator):
    """Runs its child again for as long as it gives `repeats_on`, up to a limit."""

    repeats_on: ClassVar[Status]
    # Runs of a child that ends at once, before the tick is given up.
    runs_per_tick: ClassVar[int] = 1

    def limit(self) -> int:
        raise NotImplementedError

    def bt_step(self) -> Status:
        limit = self.limit()
        self.bt_state = RUNNING
        child = self.child
        instant_runs = 0
        while self.done < limit or limit == FOREVER:
            if instant_runs >= (1 if limit == FOREVER else self.runs_per_tick):
                self.tree.wake()
                return RUNNING
            if child.bt_state is IDLE:
                instant_runs += 1
                self.tree.begin_round(child)
            status = child.bt_tick()
            if status is RUNNING:
                return RUNNING
            child.bt_reset()
            if status is SKIPPED:
                return SKIPPED
            if status is not self.repeats_on:
                self.done, self.bt_cause = 0, child
                return status
            self.done += 1
            if status is FAILURE:
                limit = self.limit()
        done, self.done = self.done, 0
        if self.repeats_on is SUCCESS:
            return SUCCESS
        if not done:
            return self.fail("it is allowed no attempt")
        return self.bt_fail(f"gave up after {done} attempt{'s' * (done > 1)}", child)


class Repeat(RepeatOrRetry):
    """Runs its child until it has succeeded `num_cycles` times, or fails.

    After a child that ended at once, the next cycle starts on the next tick; else in the same.
    """

    num_cycles = Input(int, description="How many times; -1 means for ever")

    repeats_on = SUCCESS

    def limit(self) -> int:
        return self.num_cycles


class RetryUntilSuccessful(RepeatOrRetry):
    """Runs its child until it succeeds, or has failed `num_attempts` times.

    After a child that ended at once, the next attempt starts on the next tick; else in the same.
    """

    num_attempts = Input(int, description="How many times at most; -1 means for ever")

    repeats_on = FAILURE

    def limit(self) -> int:
        return self.num_attempts


class KeepRunningUntilFailure(DecoratorNode):
    """Starts its child again on the tick after each SUCCESS, and fails when it does."""

    def bt_step(self) -> Status:
        took_time = self.child.bt_state is RUNNING
        status = self.bt_tick_round()
        # A child that answers at once is being polled, and the timer's pace is right for that.
        if status is SUCCESS and took_time:
            self.tree.wake()
        return FAILURE if status is FAILURE else RUNNING


class Loop(CountingDecorator):
    """Runs its child `count` times, whether it succeeds or fails, and then succeeds.

    Each round starts on the tick after the last one ended. A skipped child makes it SKIPPED.
    """

    count = Input(int, description="How many rounds; -1 means for ever")

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        return below(attributes, cls.count, FOREVER)

    def bt_step(self) -> Status:
        count = self.count
        if self.done < count or count == FOREVER:
            status = self.bt_tick_round()
            if status is RUNNING or status is SKIPPED:
                return status
            self.done += 1
            if self.done < count or count == FOREVER:
                self.tree.wake()
                return RUNNING
        self.bt_stop()
        return SUCCESS
