"""Nodes that wait on the tree's clock."""

from __future__ import annotations

from collections.abc import Iterator

from bt_mission.engine.checking import Reachability
from bt_mission.engine.composites import DecoratorNode
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Input
from bt_mission.engine.robot import STAYS
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Status
from bt_mission.nodes.support import Attributes, Children, below

# Ten steps of 0.1 s add up to a little less than 1 s.
_ROUNDING = 1e-9


class Timed(Node):
    """A node with a deadline, which stands still while it is suspended. Its ports are durations."""

    bt_deadlines = ("deadline",)
    deadline: float | None = None

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        for port in cls.bt_ports.values():
            yield from below(attributes, port, 0)

    def start_timer(self, seconds: float) -> None:
        if not seconds >= 0:
            raise ValueError(f"a duration must be 0 or more, not {seconds:g} s")
        self.deadline = self.tree.now() + seconds

    def time_is_up(self) -> bool:
        return self.deadline is not None and self.tree.now() >= self.deadline - _ROUNDING

    def bt_stop(self) -> None:
        self.deadline = None
        self.bt_reset_children()


class SleepOrWait(Timed):
    """A leaf that only lets time pass."""

    bt_keeps_result = True
    bt_motion = STAYS

    def duration(self) -> float:
        raise NotImplementedError

    def bt_step(self) -> Status:
        if self.bt_state is IDLE:
            self.start_timer(self.duration())
        elif self.bt_state is not RUNNING:
            return self.bt_state
        if not self.time_is_up():
            return RUNNING
        self.deadline = None
        return SUCCESS

    def bt_results(self, check: Reachability) -> set[Status]:
        return {SUCCESS}


class Sleep(SleepOrWait):
    """Succeeds after `msec` milliseconds of the tree's clock."""

    msec = Input(int, description="Milliseconds")

    def duration(self) -> float:
        return self.msec / 1000


class Wait(SleepOrWait):
    """Succeeds after `wait_duration` seconds of the tree's clock."""

    wait_duration = Input(float, description="Seconds")

    def duration(self) -> float:
        return self.wait_duration


class Delay(Timed, DecoratorNode):
    """Is RUNNING for `delay_msec` milliseconds, and then runs its child."""

    delay_msec = Input(int, description="Milliseconds")

    def bt_step(self) -> Status:
        if self.deadline is None:
            self.start_timer(self.delay_msec / 1000)
        if not self.time_is_up():
            return RUNNING
        status = self.bt_tick_child()
        if status is SUCCESS or status is FAILURE:
            self.deadline = None
        return status


class Timeout(Timed, DecoratorNode):
    """Halts its child and fails, if the child is still running after `msec` milliseconds."""

    msec = Input(int, description="Milliseconds; 0 means no limit")

    def bt_step(self) -> Status:
        if self.deadline is None:
            if limit := self.msec:
                self.start_timer(limit / 1000)
        elif self.time_is_up():
            late: Node = self.child
            while running := [child for child in late.children if child.bt_state is RUNNING]:
                late = running[-1]
            self.bt_stop()
            return self.fail(f"timed out after {self.msec} ms, while {late.bt_label} was running")
        status = self.bt_tick_child()
        if status is not RUNNING:
            self.deadline = None
        return status


class Cooldown(Timed, DecoratorNode):
    """Runs its child, but fails at once for `seconds` after each time that the child succeeded."""

    seconds = Input(float, description="Seconds of the tree's clock")

    def bt_step(self) -> Status:
        if self.deadline is not None and not self.time_is_up():
            return self.fail(f"it is cooling down for {self.deadline - self.tree.now():.3g} s more")
        self.deadline = None
        status = self.bt_tick_child()
        if status is SUCCESS:
            self.start_timer(self.seconds)
        return status

    def bt_stop(self) -> None:
        self.child.bt_reset()
