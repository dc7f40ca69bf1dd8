"""Controls that choose one branch by a condition, a value or a priority."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from bt_mission.engine.checking import Reachability
from bt_mission.engine.composites import SEQUENCE, ControlNode
from bt_mission.engine.node import Node, Role
from bt_mission.engine.ports import Input
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.nodes.support import Attributes, Children, conclude, read_or
from bt_mission.script.operators import parse_number, same_number


class IfThenElse(ControlNode):
    """Runs its second child if the first succeeds, else its third; without a third, it fails.

    The first child is not ticked again while a branch runs.
    """

    bt_child_range = (2, 3)
    bt_progress = ("position",)
    position = 0

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        status = self.children[self.position].bt_tick()
        if self.position == 0 and (status is SUCCESS or status is FAILURE):
            branch = 1 if status is SUCCESS else 2
            if branch < len(self.children):
                self.position = branch
                status = self.children[branch].bt_tick()
        if status is not RUNNING:
            self.bt_cause = self.children[self.position]
            self.bt_stop()
        return status

    def bt_stop(self) -> None:
        self.position = 0
        self.bt_reset_children()

    def bt_results(self, check: Reachability) -> None:
        check.branches(self)


class WhileDoElse(ControlNode):
    """An IfThenElse that ticks its first child every time.

    When the answer changes, it halts the old branch and then ticks the new one.
    """

    memory = False
    bt_child_range = (2, 3)

    def bt_role(self, child: Node) -> Role | None:
        return Role.GUARD if child is self.children[0] else Role.ALTERNATIVE

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        children = self.children
        child = children[0]
        status = child.bt_tick()
        if status is SUCCESS or (status is FAILURE and len(children) == 3):
            child = children[1 if status is SUCCESS else 2]
            if len(children) == 3:
                children[2 if status is SUCCESS else 1].bt_reset()
            status = child.bt_tick()
        if status is not RUNNING:
            self.bt_cause = child
            self.bt_reset_children()
        return status

    def bt_results(self, check: Reachability) -> None:
        check.branches(self)


def _case(number: int) -> Any:
    return Input(str, default=None, description=f"The value that selects child {number}")


class Switch(ControlNode):
    """Has one child for each `case_` port, and then a default child."""

    variable = Input(str, default=None, description="The value to compare with the cases")

    memory = False
    bt_progress = ("active",)
    active: int | None = None

    def bt_prepare(self) -> None:
        self.cases = [self.bt_ports[f"case_{number}"] for number in range(1, len(self.children))]
        self._last_texts: list[str | None] = []
        self._last_match = 0

    def bt_role(self, child: Node) -> Role | None:
        return Role.ALTERNATIVE

    def bt_step(self) -> Status:
        match = self._match()
        if self.active is not None and self.active != match:
            self.children[self.active].bt_reset()
        self.active = match
        before, self.bt_state = self.bt_state, RUNNING
        status = self.children[match].bt_tick()
        if status is SKIPPED:
            self.active, self.bt_state = None, before
        elif status is not RUNNING:
            self.bt_cause = self.children[match]
            self.bt_stop()
        return status

    def _match(self) -> int:
        texts = [read_or(self, port, None) for port in (Switch.variable, *self.cases)]
        if texts != self._last_texts:
            value, *cases = self._last_texts = texts
            matches = (index for index, case in enumerate(cases) if self._same(value, case))
            self._last_match = next(matches, len(cases))
        return self._last_match

    def _same(self, value: str | None, case: str | None) -> bool:
        if value is None or case is None:
            return False
        if value == case:
            return True
        convert = self.blackboard.store.convert
        left, right = parse_number(value, convert), parse_number(case, convert)
        return left is not None and right is not None and same_number(left, right)

    def bt_stop(self) -> None:
        self.active = None
        self.bt_reset_children()

    def bt_results(self, check: Reachability) -> None:
        seen = set()
        for number, branch in enumerate(self.children[:-1], 1):
            case = self.bt_attributes.get(f"case_{number}")
            if case is None:
                check.never_runs(branch, f"case_{number} is not given")
            elif case in seen:
                check.never_runs(branch, f"an earlier case is '{case}' too")
            else:
                seen.add(case)


class Switch2(Switch):
    """Runs the child of the first case that equals `variable`, or else its last child.

    Values match as text, or as numbers. They are compared on every tick: when the match
    changes, the old child is halted and then the new one is ticked.
    """

    bt_child_range = (3, 3)
    case_1 = _case(1)
    case_2 = _case(2)


class Switch3(Switch2):
    """A Switch2 with three cases, and so four children."""

    bt_child_range = (4, 4)
    case_3 = _case(3)


class Switch4(Switch3):
    """A Switch2 with four cases, and so five children."""

    bt_child_range = (5, 5)
    case_4 = _case(4)


class Switch5(Switch4):
    """A Switch2 with five cases, and so six children."""

    bt_child_range = (6, 6)
    case_5 = _case(5)


class Switch6(Switch5):
    """A Switch2 with six cases, and so seven children."""

    bt_child_range = (7, 7)
    case_6 = _case(6)


class WithPrecondition(ControlNode):
    """Runs its second child only while the first, ticked every time, succeeds.

    Any other result of the first halts the second, and is the node's result.
    """

    bt_shape = SEQUENCE
    memory = False
    bt_child_range = (2, 2)

    def bt_role(self, child: Node) -> Role | None:
        return Role.GUARDED if child is self.children[-1] else Role.GUARD

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        condition, action = self.children
        status = condition.bt_tick()
        if status is RUNNING:
            action.bt_reset()
            return RUNNING
        if status is not SUCCESS:
            return conclude(self, status, condition)
        condition.bt_state = IDLE
        if isinstance(self.parent, SelectorMonitor):
            self.parent.make_way_for(self)
        status = action.bt_tick()
        return RUNNING if status is RUNNING else conclude(self, status, action)

    def bt_results(self, check: Reachability) -> None:
        check.branches(self)


class SelectorMonitor(ControlNode):
    """On each tick, runs the first of its WithPrecondition children whose precondition succeeds.

    Another running branch is halted before that one starts. A failed action passes on to the
    next branch. With none left it fails, unless a precondition is still RUNNING.
    """

    memory = False

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        for kind, _ in children:
            if kind != "WithPrecondition":
                yield f"its children must be WithPrecondition nodes, but one is a {kind}"

    def make_way_for(self, branch: Node) -> None:
        for later in reversed(self.children):
            if later is branch:
                break
            later.bt_reset()

    def bt_role(self, child: Node) -> Role | None:
        return Role.ALTERNATIVE

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        failed = None
        undecided = False
        for branch in self.children:
            status = branch.bt_tick()
            if status is SUCCESS:
                return conclude(self, SUCCESS, None)
            if status is not RUNNING:
                branch.bt_state = IDLE
                failed = branch if status is FAILURE else failed
            elif branch.children[0].bt_state is RUNNING:
                undecided = True
            else:
                return RUNNING
        if undecided:
            return RUNNING
        return conclude(self, SKIPPED if failed is None else FAILURE, failed)
