"""A step that must happen however the work before it ended."""

from __future__ import annotations

from collections.abc import Iterator

from bt_mission.engine.node import ControlNode
from bt_mission.engine.ports import Input
from bt_mission.engine.shapes import SEQUENCE
from bt_mission.engine.status import FAILURE, RUNNING, SKIPPED, Status
from bt_mission.nodes.support import Attributes, Children, below, conclude, read_or


class Finally(ControlNode):
    """Runs its first child, and then its second, the clean-up, however the first ended.

    It fails if either does. A halt hands the clean-up to the tree, which ticks it beside
    whatever runs next; until that is over, this node waits before it starts again.
    """

    timeout = Input(float, default=3.0, description="Seconds that the clean-up gets after a halt")

    bt_shape = SEQUENCE
    bt_child_range = (2, 2)
    bt_progress = ("began", "body_result")
    began = False
    body_result = ""

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        return below(attributes, cls.timeout, 0)

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        body, cleanup = self.children
        if cleanup in self.tree.cleanups:
            return RUNNING
        if not self.body_result:
            fresh, self.began = not self.began, True
            status = body.bt_tick()
            if status is RUNNING:
                return RUNNING
            if status is SKIPPED and fresh:
                self.began = False
                return conclude(self, SKIPPED, None)
            self.body_result = status.name
        status = cleanup.bt_tick()
        if status is RUNNING:
            return RUNNING
        self.began = False
        result = Status[self.body_result]
        if status is not FAILURE:
            return conclude(self, result, body)
        if result is FAILURE:
            return conclude(self, self.bt_fail("its clean-up failed too", body), body)
        return conclude(self, self.bt_fail("its clean-up failed", cleanup), cleanup)

    def bt_stop(self) -> None:
        body, cleanup = self.children
        due, self.began, self.body_result = self.began, False, ""
        try:
            body.bt_reset()
        finally:
            if due:
                self.tree.adopt(cleanup, read_or(self, Finally.timeout, Finally.timeout.default))
            elif cleanup not in self.tree.cleanups:
                cleanup.bt_reset()
