"""Controls that take their children in order."""

from __future__ import annotations

from typing import ClassVar

from bt_mission.engine.checking import Reachability, Sequel, Surroundings
from bt_mission.engine.composites import SELECTOR, SEQUENCE, ControlNode
from bt_mission.engine.node import Node, Role
from bt_mission.engine.ports import Input
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.nodes.support import read_or


def _sequel_in_order(
    node: InOrder | Reactive, child: Node, result: Status, check: Reachability
) -> Sequel:
    """A fallback makes up for a child's failure, if a later child can succeed."""
    if result is FAILURE and node.proceeds_on is FAILURE:
        later = node.children[node.children.index(child) + 1 :]
        if any(SUCCESS in check.results(each) for each in later):
            return Sequel(SUCCESS)
    return Sequel(result)


class InOrder(ControlNode):
    """Goes from child to child for as long as they give `proceeds_on`."""

    bt_shape = SEQUENCE
    proceeds_on: ClassVar[Status] = SUCCESS
    bt_progress: ClassVar[tuple[str, ...]] = ("position", "skipped")
    position = 0
    skipped = 0

    def complete(self) -> Status:
        """End a run that has been through every child."""
        status = SKIPPED if self.skipped == len(self.children) else self.proceeds_on
        if status is FAILURE:
            self.bt_cause = self.bt_last_failed_child()
        InOrder.bt_stop(self)
        return status

    def bt_stop(self) -> None:
        self.position = self.skipped = 0
        self.bt_reset_children()

    def bt_results(self, check: Reachability) -> set[Status] | None:
        return check.in_order(self, self.proceeds_on)

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        return _sequel_in_order(self, child, result, check)


class SequenceOrFallback(InOrder):
    """Goes as far as it can in each tick.

    Most of a tree's controls are these, so they save the call of `bt_step`. They need no guard
    against exceptions, since only their children can raise any.
    """

    def bt_tick(self) -> Status:
        self.bt_state = RUNNING
        children, position, proceeds_on = self.children, self.position, self.proceeds_on
        end = len(children)
        status = children[position].bt_tick()
        while status is not RUNNING:
            if status is not proceeds_on:
                if status is not SKIPPED:
                    self.bt_cause = children[position]
                    self.bt_stop()
                    break
                self.skipped += 1
            position += 1
            if position < end:
                self.position = position
                status = children[position].bt_tick()
            elif not self.skipped:
                # Every child has ended, so none needs a halt.
                if status is FAILURE:
                    self.bt_cause = children[-1]
                self.position = 0
                for child in children:
                    child.bt_state = IDLE
                break
            else:
                status = self.complete()
                break
        if status is self.bt_steady:
            self.bt_state = status
            return status
        return self.bt_settle(status)


class Sequence(SequenceOrFallback):
    """Runs its children in order, until one fails.

    It resumes at the running child, steps over skipped ones, and is SKIPPED if all were.
    """


class Fallback(SequenceOrFallback):
    """Tries its children in order, until one succeeds.

    It resumes at the running child, steps over skipped ones, and is SKIPPED if all were.
    """

    bt_shape = SELECTOR
    proceeds_on = FAILURE


class AsyncInOrder(InOrder):
    """Gives up the tick after a child that started and ended in it."""

    yields_between_children: ClassVar[bool] = True

    def bt_step(self) -> Status:
        if self.bt_state is IDLE:
            self.skipped = 0
        self.bt_state = RUNNING
        while self.position < len(self.children):
            child = self.children[self.position]
            fresh = child.bt_state is IDLE
            status = child.bt_tick()
            if status is RUNNING:
                return RUNNING
            if status is not SKIPPED and status is not self.proceeds_on:
                self.bt_cause = child
                self.break_off()
                return status
            self.position += 1
            if status is SKIPPED:
                self.skipped += 1
            elif fresh and self.yields_between_children and self.position < len(self.children):
                self.tree.wake()
                return RUNNING
        return self.complete()

    def break_off(self) -> None:
        self.bt_stop()


class AsyncSequence(AsyncInOrder):
    """A Sequence that is RUNNING for a tick after each child that succeeds at once.

    Reactive nodes above can then interrupt it between two steps.
    """


class AsyncFallback(AsyncInOrder):
    """A Fallback that is RUNNING for a tick after each child that fails at once."""

    bt_shape = SELECTOR
    proceeds_on = FAILURE


class SequenceWithMemory(AsyncInOrder):
    """An AsyncSequence that keeps its place after a failure and after a halt.

    Children that have succeeded do not run again until the last one has succeeded too.
    """

    def break_off(self) -> None:
        for child in self.bt_children_to_run():
            child.bt_reset()

    def bt_children_to_run(self) -> list[Node]:
        return self.children[self.position :]

    def bt_role(self, child: Node) -> Role | None:
        return Role.STAGE

    def bt_condense(self) -> None:
        for child in self.children[: self.position]:
            if child.bt_state is SUCCESS:
                child.bt_state = IDLE

    def bt_kept_place(self) -> str:
        return self.children[0].bt_label if self.position else ""

    def bt_forget(self) -> None:
        # A step that has succeeded would otherwise repeat its result, and not run.
        InOrder.bt_stop(self)
        super().bt_forget()

    def bt_stop(self) -> None:
        self.bt_reset_children()

    def bt_find_slips(self, around: Surroundings) -> None:
        if len(self.children) > 1 and (work := self._work_after_a_failure(around.reachability)):
            first, second = (child.bt_label for child in self.children[:2])
            around.slip(
                self,
                f" keeps its place after a failure, so {work} can start at {second} and skip "
                f"{first}. Put it in an Attempt, or use a Sequence in a SuspendingSequence.",
            )

    def _work_after_a_failure(self, check: Reachability) -> str:
        """The other work for which it may run again, while it has a failed run's place."""
        child: Node = self
        result, work = FAILURE, ""
        for parent in self.bt_ancestors():
            sequel = parent.bt_sequel(child, result, check)
            if sequel.forgets:
                break
            work = work or sequel.other_work
            if work and sequel.repeats:
                return work
            child, result = parent, sequel.result
        return ""


class Reactive(ControlNode):
    """Starts from the first child on every tick."""

    memory = False
    proceeds_on: ClassVar[Status] = SUCCESS

    def bt_role(self, child: Node) -> Role | None:
        return Role.GUARDED if child is self.children[-1] else Role.GUARD

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        proceeds_on = self.proceeds_on
        result = SKIPPED
        for child in self.children:
            status = child.bt_tick()
            if status is proceeds_on:
                result = status
            elif status is RUNNING:
                for other in self.children:
                    if other is not child:
                        if other.bt_state is RUNNING:
                            other.bt_halt()
                        other.bt_state = IDLE
                return RUNNING
            elif status is SKIPPED:
                child.bt_reset()
            else:
                self.bt_cause = child
                self.bt_reset_children()
                return status
        if result is FAILURE:
            self.bt_cause = self.bt_last_failed_child()
        self.bt_reset_children()
        return result

    def bt_results(self, check: Reachability) -> set[Status] | None:
        return check.in_order(self, self.proceeds_on)

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        return _sequel_in_order(self, child, result, check)


class ReactiveSequence(Reactive):
    """A Sequence that starts from its first child on every tick.

    When an earlier child fails or becomes RUNNING, the later one that was running is halted.
    """

    bt_shape = SEQUENCE


class ReactiveFallback(Reactive):
    """A Fallback that starts from its first child on every tick.

    When an earlier child succeeds or becomes RUNNING, the later one that was running is halted.
    """

    proceeds_on = FAILURE


class TryCatch(ControlNode):
    """Runs all children but the last as a Sequence. If one fails, runs the last, and then fails."""

    catch_on_halt = Input(
        bool, default=False, description="A halt before the catch gives the catch one tick"
    )

    bt_shape = SEQUENCE
    bt_child_range = (2, None)
    bt_progress = ("phase", "position", "skipped")
    phase = ""
    position = 0
    skipped = 0

    def bt_role(self, child: Node) -> Role | None:
        return Role.CLEANUP if child is self.children[-1] else None

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        if self.phase != "catch":
            self.phase = "try"
            status = self._attempt()
            if status is not FAILURE:
                return status if status is RUNNING else self._end(status)
            self.phase = "catch"
            self.bt_reset_children()
        if self.children[-1].bt_tick() is RUNNING:
            return RUNNING
        self.bt_cause = self.children[self.position]
        return self._end(FAILURE)

    def _attempt(self) -> Status:
        while self.position < len(self.children) - 1:
            status = self.children[self.position].bt_tick()
            if status is RUNNING or status is FAILURE:
                return status
            if status is SKIPPED:
                self.skipped += 1
            self.position += 1
        return SKIPPED if self.skipped == self.position else SUCCESS

    def _end(self, status: Status) -> Status:
        self.phase = ""
        self.bt_stop()
        return status

    def bt_stop(self) -> None:
        trying = self.phase == "try"
        self.phase, self.position, self.skipped = "", 0, 0
        self.bt_reset_children()
        if trying and read_or(self, TryCatch.catch_on_halt, False):
            self.children[-1].bt_tick()
            self.children[-1].bt_reset()
