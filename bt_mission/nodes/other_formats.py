"""Nodes that only BehaviorTree.CPP 3 or JSON trees have, or that behave differently there."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from bt_mission.engine.checking import Reachability
from bt_mission.engine.composites import DecoratorNode
from bt_mission.engine.ports import Input
from bt_mission.engine.status import FAILURE, RUNNING, SUCCESS, Status
from bt_mission.nodes.loops import Repeat, RetryUntilSuccessful
from bt_mission.nodes.parallel import ThresholdParallel
from bt_mission.nodes.sequences import AsyncInOrder, Sequence, SequenceWithMemory
from bt_mission.nodes.support import Attributes, Children, chosen_result, not_a_result, read_or
from bt_mission.script.operators import same_number


class SequenceStar(SequenceWithMemory):
    """A Sequence that keeps its place after a failure. A halt sends it back to its first child."""

    yields_between_children = False

    def bt_stop(self) -> None:
        self.position = 0
        self.bt_reset_children()

    def bt_clear(self) -> None:
        self.position = 0


class Parallel3(ThresholdParallel):
    """Format 3's Parallel, whose ports have other names."""

    success_threshold = Input(int, description="Successes that make it succeed; -1 means all")
    failure_threshold = Input(int, default=1, description="Failures that make it fail")

    def bt_step(self) -> Status:
        return self.tick_to_thresholds(self.success_threshold, self.failure_threshold)


class Repeat3(Repeat):
    """Format 3's Repeat, which starts the next cycle in the same tick, unless it is endless."""

    runs_per_tick = 1000


class Retry3(RetryUntilSuccessful):
    """Format 3's RetryUntilSuccessful, which tries again in the same tick, unless it is endless."""

    runs_per_tick = 1000


def _operand(kind: type) -> Any:
    return Input(kind, description="One of the two values to compare")


class BlackboardCheck(DecoratorNode):
    """Compares the ports `value_A` and `value_B`."""

    return_on_mismatch = Input(Status, default=FAILURE, description="The result if they differ")

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        return not_a_result(attributes, cls.return_on_mismatch)

    def bt_step(self) -> Status:
        left, right = self._read("value_A"), self._read("value_B")
        if left is None or right is None:
            why = f"{'value_A' if left is None else 'value_B'} has no usable value"
        elif same_number(left, right) if isinstance(left, float) else left == right:
            return self.bt_tick_child()
        else:
            why = f"{left!r} is not {right!r}"
        self.child.bt_reset()
        return chosen_result(self, self.return_on_mismatch, why)

    def _read(self, name: str) -> Any:
        try:
            return read_or(self, self.bt_ports[name], None)
        except ValueError:
            return None


class BlackboardCheckInt(BlackboardCheck):
    """Runs its child while two integers are equal. It compares them on every tick."""

    value_A = _operand(int)
    value_B = _operand(int)


class BlackboardCheckDouble(BlackboardCheck):
    """A BlackboardCheckInt for real numbers."""

    value_A = _operand(float)
    value_B = _operand(float)


class BlackboardCheckString(BlackboardCheck):
    """A BlackboardCheckInt for texts."""

    value_A = _operand(str)
    value_B = _operand(str)


class BlackboardCheckBool(BlackboardCheck):
    """A BlackboardCheckInt for truth values."""

    value_A = _operand(bool)
    value_B = _operand(bool)


class Start(DecoratorNode):
    """Runs its child."""

    def bt_step(self) -> Status:
        return self.bt_tick_child()


class Filter(AsyncInOrder):
    """Fails if its function is false. Otherwise runs its child, and succeeds once that ends."""

    bt_child_range = (1, 2)
    yields_between_children = False

    def bt_step(self) -> Status:
        status = super().bt_step()
        if status is RUNNING or (status is FAILURE and self.bt_cause is self.children[0]):
            return status
        return SUCCESS

    def bt_results(self, check: Reachability) -> None:
        """It is no sequence: its child's FAILURE is not its own."""


class ConditionalCall(Sequence):
    """Calls the function `name` and, if that is true, the function `func`."""

    bt_child_range = (1, 2)
