"""Branches that run only while their precondition holds."""

from __future__ import annotations

from collections.abc import Iterator

from bt_mission.engine.node import ControlNode, Node
from bt_mission.engine.shapes import SEQUENCE
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.nodes.support import Attributes, Children, conclude


class WithPrecondition(ControlNode):
    """Runs its second child only while the first, ticked every time, succeeds.

    Any other result of the first halts the second, and is the node's result.
    """

    bt_shape = SEQUENCE
    memory = False
    bt_child_range = (2, 2)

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
