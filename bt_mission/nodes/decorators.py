"""Decorators that change a child's result, or decide whether it runs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from bt_mission.engine.checking import Reachability, Sequel, Surroundings
from bt_mission.engine.composites import DecoratorNode
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Input
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.nodes.support import (
    Attributes,
    Children,
    chosen_result,
    not_a_result,
    read_or,
    report_assignments,
    script_of,
)
from bt_mission.script import Program


class SubTree(DecoratorNode):
    """Runs another tree, which has a blackboard of its own.

    Each further attribute remaps one of its keys, `port="{key}"`, or gives it a value.
    `_autoremap="true"` shares all other keys, except those that start with an underscore.
    """

    bt_kind = "SubTree"

    def bt_step(self) -> Status:
        return self.bt_tick_child()

    def bt_results(self, check: Reachability) -> set[Status] | None:
        return check.mapped(self, SUCCESS, FAILURE)

    def bt_events_named(self) -> list[str | None]:
        # A tree that is missing may handle any.
        return [] if self.children else [None]

    def bt_writes_any_key(self) -> bool:
        return not self.children


class Inverter(DecoratorNode):
    """Swaps its child's SUCCESS and FAILURE."""

    def bt_tick(self) -> Status:
        self.bt_state = RUNNING
        child = self.child
        status = child.bt_tick()
        if status is FAILURE:
            child.bt_state, status = IDLE, SUCCESS
        elif status is SUCCESS:
            child.bt_state, status = IDLE, FAILURE
            if self.bt_steady is not FAILURE:
                self.bt_fail_steadily(f"its child {child.bt_label} succeeded")
        if status is self.bt_steady:
            self.bt_state = status
            return status
        return self.bt_settle(status)

    def bt_results(self, check: Reachability) -> set[Status] | None:
        return check.mapped(self, FAILURE, SUCCESS)

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        return Sequel(SUCCESS if result is FAILURE else FAILURE)


class ForceSuccess(DecoratorNode):
    """Succeeds when its child ends, with either result."""

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        status = self.child.bt_tick()
        if status is RUNNING or status is SKIPPED:
            return status
        self.child.bt_state = IDLE
        return SUCCESS

    def bt_results(self, check: Reachability) -> set[Status] | None:
        return check.mapped(self, SUCCESS, SUCCESS)

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        return Sequel(SUCCESS)


class ForceFailure(DecoratorNode):
    """Fails when its child ends, with either result."""

    bt_fails_on_purpose = True

    def bt_step(self) -> Status:
        status = self.bt_tick_child()
        return self.fail("it fails whatever its child gives") if status is SUCCESS else status

    def bt_results(self, check: Reachability) -> set[Status] | None:
        return check.mapped(self, FAILURE, FAILURE)

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        return Sequel(FAILURE)


class RunOnce(DecoratorNode):
    """Runs its child to one SUCCESS or FAILURE in the life of the tree. A halt does not count."""

    then_skip = Input(
        bool, default=True, description="Afterwards give SKIPPED; if false, the child's result"
    )

    bt_progress = ("result",)
    result = ""

    def bt_step(self) -> Status:
        if self.result:
            if read_or(self, RunOnce.then_skip, True):
                return SKIPPED
            self.bt_cause = self.child
            return Status[self.result]
        status = self.bt_tick_child()
        if status is SUCCESS or status is FAILURE:
            self.result = status.name
        return status


class Gate(DecoratorNode):
    """Asks before its child starts, and not again until the child has ended."""

    bt_progress: ClassVar[tuple[str, ...]] = ("is_open",)
    is_open = False

    def refusal(self) -> Status | None:
        """The result to give in place of starting the child, if any."""
        raise NotImplementedError

    def bt_step(self) -> Status:
        if not self.is_open and (refusal := self.refusal()) is not None:
            return refusal
        self.is_open = True
        before = self.bt_state
        status = self.bt_tick_child()
        self.is_open = status is RUNNING
        if status is SKIPPED:
            self.bt_state = before
        return status

    def bt_stop(self) -> None:
        self.is_open = False
        self.child.bt_reset()


class Precondition(Gate):
    """Starts its child only if a script is true. It is not tested again while the child runs."""

    if_ = Input(Program, alias="if", description="The script to test")
    else_ = Input(Status, alias="else", default=FAILURE, description="The result if it is false")

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        return not_a_result(attributes, cls.else_)

    def bt_prepare(self) -> None:
        super().bt_prepare()
        self._holds = script_of(self, Precondition.if_, Program.bind_condition)

    def refusal(self) -> Status | None:
        return None if self._holds() else chosen_result(self, self.else_, f'"{self.if_}" is false')

    def bt_results(self, check: Reachability) -> None:
        if self.children and check.truth(self, "if") is False:
            is_meant = check.is_spelt_out(self, "if")
            check.never_runs(self.children[0], "the Precondition is always false", is_meant)

    def bt_find_slips(self, around: Surroundings) -> None:
        report_assignments(around, self, "if", self.bt_entries[Precondition.if_].value)
