"""Work that is cut short: put aside for later, kept from other jobs, cleaned up, or given up."""

from __future__ import annotations

import math
from collections.abc import Iterator
from traceback import walk_tb

from bt_mission.engine.checking import Reachability, Sequel
from bt_mission.engine.composites import SEQUENCE, ControlNode, DecoratorNode
from bt_mission.engine.errors import MissingInput, TickError
from bt_mission.engine.failure import Failure
from bt_mission.engine.node import Node, Role
from bt_mission.engine.ports import Input, Output, Port
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.nodes.support import Attributes, Children, below, conclude, read_or
from bt_mission.script.operators import ScriptError


class SuspendingSequence(ControlNode):
    """A ReactiveSequence in which an earlier child that runs suspends the later one.

    The later child goes on at the interrupted leaf. Meanwhile its timers stand still, and it
    takes no events or answers. When this node ends or is halted, every node below forgets its
    place, so the next run starts at the top.
    """

    bt_shape = SEQUENCE
    memory = False
    bt_yields_to_trees = True
    bt_progress = ("position",)
    bt_deadlines = ("since",)
    # The child whose turn it is. The running children after it are suspended.
    position = 0
    # Up to when their timers have been made good; None if there are none.
    since: float | None = None

    def bt_role(self, child: Node) -> Role | None:
        return Role.GUARDED if child is self.children[-1] else Role.GUARD

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        result = SKIPPED
        for index, child in enumerate(self.children):
            if index > self.position:
                self._turn_to(index)
            status = child.bt_tick()
            if status is RUNNING:
                if index < self.position:
                    self._turn_to(index)
                for earlier in self.children[:index]:
                    earlier.bt_reset()
                return RUNNING
            if status is FAILURE:
                return conclude(self, FAILURE, child)
            if status is SKIPPED:
                child.bt_reset()
            else:
                result = SUCCESS
        return conclude(self, result, None)

    def _turn_to(self, index: int) -> None:
        now = self.tree.now()
        if self.since is not None:
            for child in self._running_after(self.position):
                child.bt_postpone(now - self.since)
        suspended = self._running_after(index)
        self.position, self.since = index, now if suspended else None
        for child in suspended:
            child.bt_suspend()

    def _running_after(self, index: int) -> list[Node]:
        return [child for child in self.children[index + 1 :] if child.bt_state is RUNNING]

    def bt_suspends(self, child: Node) -> bool:
        return self.since is not None and child in self.children[self.position + 1 :]

    def bt_stop(self) -> None:
        self.position, self.since = 0, None
        # Idle first, so that an event fired by a child's halt is not taken and kept for ever.
        self.bt_state = IDLE
        try:
            self.bt_reset_children()
        finally:
            self.bt_forget()

    def bt_results(self, check: Reachability) -> set[Status] | None:
        return check.in_order(self, SUCCESS)

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        return Sequel(result, forgets=True)


class Uninterruptible(DecoratorNode):
    """Runs its child, and lets no other job pre-empt it meanwhile.

    Guards, events, pause, cancel and abort still interrupt it. While a job waits to pre-empt,
    the child does not start, unless another Uninterruptible is under way.
    """

    bt_yields_to_trees = True
    bt_progress = ("entered",)
    entered = False

    def bt_prepare(self) -> None:
        super().bt_prepare()
        self.tree.interruption_bars.append(self._is_under_way)

    def _is_under_way(self) -> bool:
        return self.entered and self.bt_is_active()

    def _lets_job_go_first(self) -> bool:
        # What the pre-emption waits for may in turn be waiting for this node.
        tree = self.tree
        if tree.in_cleanup(self) or tree.steps.preemption_bar(held=[self]):
            return False
        return not tree.bt_is_uninterruptible()

    def bt_step(self) -> Status:
        if not self.entered and self.tree.bt_wants_interruption and self._lets_job_go_first():
            return RUNNING
        self.entered = True
        status = self.bt_tick_child()
        return RUNNING if status is RUNNING else conclude(self, status, self.child)

    def bt_stop(self) -> None:
        self.entered = False
        self.child.bt_reset()

    def bt_results(self, check: Reachability) -> set[Status] | None:
        return check.mapped(self, SUCCESS, FAILURE)


class Finally(ControlNode):
    """Runs its first child, and then its second, the clean-up, however the first ended.

    It fails if either does. A halt hands the clean-up to the tree, which ticks it beside
    whatever runs next; until that is over, this node waits before it starts again.
    """

    timeout = Input(
        float, default=None, description="Seconds that the clean-up gets after a halt, if limited"
    )

    bt_shape = SEQUENCE
    bt_child_range = (2, 2)
    bt_progress = ("began", "body_result", "bt_cleanup_problem")
    began = False
    body_result = ""

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        return below(attributes, cls.timeout, 0)

    def bt_prepare(self) -> None:
        super().bt_prepare()
        self.tree.cleaners.append(self)

    def bt_owes_cleanup(self) -> bool:
        return self.began

    def bt_role(self, child: Node) -> Role | None:
        return Role.CLEANUP if child is self.children[1] else None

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
            self.bt_cleanup_problem = ""
            return conclude(self, result, body)
        self.bt_cleanup_problem = f"clean-up {cleanup.bt_label} failed: {Failure.below(cleanup)}"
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
                limit = read_or(self, Finally.timeout, None)
                self.tree.adopt(cleanup, math.inf if limit is None else limit)
            elif cleanup not in self.tree.cleanups:
                cleanup.bt_reset()


_SHIPPED_NODES = ("bt_mission.nodes.", "bt_mission.skills.", "bt_mission.ros.")


class Attempt(DecoratorNode):
    """Runs its child. An error in a script or a port below it is FAILURE, as the child's own is.

    After an error it halts everything below. After either kind of failure it writes `reason`,
    and every node below forgets its place, so the next attempt starts at the top. An exception
    in a leaf's own Python code still ends the mission.
    """

    reason = Output(str, default=None, description="Receives where and why the child failed")

    bt_yields_to_trees = True

    def bt_step(self) -> Status:
        try:
            status = self.bt_tick_child()
        except TickError as error:
            if not self.bt_catches(error):
                raise
            crashed, self.tree.crashed = self.tree.crashed or self.child, None
            failure = Failure.raised_in(crashed)
            self.bt_stop()
            failure.show(below=self)
            status, self.bt_cause = FAILURE, self.child
        if status is FAILURE:
            if self.bt_entries[Attempt.reason].key:
                self.reason = str(Failure.below(self.child))
            self.bt_forget()
        return status

    def bt_stop(self) -> None:
        for error in self.tree.halt_branch(self.child):
            if not self.bt_catches(error):
                raise error
            self.tree.crashed = None
            self.tree.note_problem(self, f"while halting: {error}")

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        return Sequel(result, forgets=result is FAILURE)

    def bt_catches(self, error: TickError) -> bool:
        cause = error.__cause__
        if isinstance(cause, (ScriptError, MissingInput)):
            return True
        return isinstance(cause, (ValueError, TypeError)) and _is_about_a_port(cause)


def _is_about_a_port(error: Exception) -> bool:
    """Whether a port refused a value, or a shipped node did with no user's code involved."""
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    if any(frame.f_code is Port.__get__.__code__ for frame in frames):
        return True
    modules = [frame.f_globals.get("__name__", "") for frame in frames]
    is_ours = all(module.startswith("bt_mission.") for module in modules)
    return is_ours and any(module.startswith(_SHIPPED_NODES) for module in modules)
