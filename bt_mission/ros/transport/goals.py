"""Goals that outlive their leaves.

One GoalTracker for each action server sends one goal at a time. A halted leaf only abandons its
goal; the tracker sees it to its end, however late the server answers.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from action_msgs.msg import GoalStatus
from rclpy.node import Node

from bt_mission.ros.messages.interfaces import name_of
from bt_mission.ros.settings import Timeouts
from bt_mission.ros.transport.action_protocol import ActionProtocol
from bt_mission.ros.transport.presence import ServerPresence

# How long a server may be missing from the graph before its goal counts as lost.
_LOST_SECONDS = 1.0
_REPEAT_SECONDS = 1.0
_CHECK_SECONDS = 0.5
_STRAY_SECONDS = 600.0
_ENDINGS = {
    GoalStatus.STATUS_SUCCEEDED: "",
    GoalStatus.STATUS_ABORTED: "aborted the goal",
    GoalStatus.STATUS_CANCELED: "cancelled the goal",
}


@dataclass(eq=False)
class Goal:
    message: Any
    uuid: bytes = field(default_factory=lambda: uuid4().bytes)

    # What the leaf sees.
    done: bool = False
    problem: str = ""
    aborted: bool = False
    result: Any = None
    feedback: Any = None
    waiting_for: str = ""

    # What the tracker tracks; times are steady.
    waiting_since: float = field(default_factory=time.monotonic)
    released: bool = False
    sent_at: float = 0.0
    # Until then, a server that denies an unacknowledged goal may yet accept it.
    blocks_until: float = 0.0
    inherited: bool = False
    accepted: bool = False
    abandoned: bool = False
    cancel_confirmed: bool = False
    asked_at: float = 0.0
    doubtful: bool = False


class GoalTracker:
    def __init__(
        self,
        node: Node,
        action_type: Any,
        name: str,
        timeouts: Timeouts,
        on_result: Callable[[], None],
    ) -> None:
        self.name = name
        self.type_name = name_of(action_type)
        self._log = node.get_logger()
        self._timeouts = timeouts
        self._on_result = on_result
        self._protocol = ActionProtocol(node, action_type, name, self._take_feedback)
        self.presence = ServerPresence(self._protocol.ready)
        self._queue: list[Goal] = []
        # Goals that the server may be running. No other is sent while there is one.
        self._open: list[Goal] = []
        # Goals that were never acknowledged and that the server denies; cancelled if it relents.
        self._strays: list[Goal] = []
        self._servers: frozenset[bytes] = frozenset()
        self._checked_at = 0.0
        self._missing_since: float | None = None

    @property
    def busy(self) -> bool:
        return bool(self._queue or self._open or self._strays)

    @property
    def lost(self) -> bool:
        since = self._missing_since
        return since is not None and time.monotonic() - since >= _LOST_SECONDS

    def goals(self) -> list[Goal]:
        """Every goal that is, or is about to be, at the server."""
        return self._open + self._queue

    def abandoned_goals(self) -> list[Goal]:
        return [goal for goal in self._open if goal.abandoned]

    def unsettled_warning(self) -> str:
        if self.lost:
            return f"The action server '{self.name}' is gone, so its goal could not be cancelled"
        if all(goal.cancel_confirmed for goal in self.abandoned_goals()):
            return f"The action server '{self.name}' confirmed the cancel, and is still stopping"
        return f"The action server '{self.name}' did not confirm the cancel: its goal may still run"

    def submit(self, message: Any) -> Goal:
        """Queue a goal. It is sent by `flush`, after the journal has had its chance."""
        self._queue.append(Goal(message))
        return self._queue[-1]

    def adopt(self, uuid: bytes, accepted: bool, age: float) -> None:
        """Cancel a goal that an earlier process may have sent, `age` seconds ago or more."""
        if all(goal.uuid != uuid for goal in self._open):
            goal = Goal(None, uuid, done=True, accepted=accepted, abandoned=True, inherited=True)
            goal.blocks_until = time.monotonic() - age + self._timeouts.acknowledge
            self._open.append(goal)

    def abandon(self, goal: Goal) -> None:
        """The leaf has no further use for this goal."""
        goal.done = True
        if goal in self._queue:
            self._queue.remove(goal)
        elif goal in self._open and not goal.abandoned:
            goal.abandoned = True
            if goal.accepted:
                goal.asked_at = time.monotonic()
                self._cancel(goal)

    def flush(self) -> None:
        for goal in self._queue:
            goal.released = True
        self._send_next()

    def poll(self, now: float) -> None:
        if self.busy or self.presence.since is None:
            present = self.presence.check(now)
            for goal in list(self._strays):
                self._watch_stray(goal, now)
            if self._open:
                self._watch_server(present, now)
                for goal in list(self._open):
                    self._watch_goal(goal, now)
            self._send_next()
            for goal in list(self._queue):
                self._watch_waiting(goal, now)

    def destroy(self) -> None:
        self._protocol.destroy()

    def _send_next(self) -> None:
        if self._open or not self._queue or not self._queue[0].released:
            return
        now = time.monotonic()
        if not self.presence.usable(now):
            return
        goal = self._queue.pop(0)
        self._open.append(goal)
        goal.sent_at, goal.waiting_for = now, ""
        goal.blocks_until = now + self._timeouts.acknowledge + self._timeouts.cancel
        self._missing_since = None
        self._protocol.send_goal(
            goal.uuid, goal.message, lambda reply: self._take_answer(goal, reply)
        )
        self._servers, self._checked_at = self._protocol.servers(), now
        for waiting in self._queue:
            waiting.waiting_since = now

    def _watch_waiting(self, goal: Goal, now: float) -> None:
        if self._open and self.presence.since is not None:
            limit, awaited = self._timeouts.cancel, f"the previous goal of '{self.name}' to end"
            problem = f"has not ended its previous goal in {limit:g} s, so this one was not sent"
        else:
            limit, awaited = self._timeouts.server, f"the action server '{self.name}'"
            problem = f"of type {self.type_name} did not appear in {limit:g} s"
        waited, text = now - goal.waiting_since, f"waiting for {awaited}"
        if waited >= limit:
            self._queue.remove(goal)
            self._finish(goal, problem)
        elif waited >= 1 and goal.waiting_for != text:
            goal.waiting_for = text
            self._log.info(f"Waiting for {awaited}")

    def _watch_stray(self, goal: Goal, now: float) -> None:
        if self._protocol.listed_status(goal.uuid) is not None:
            self._strays.remove(goal)
            self._open.append(goal)
            self._accept(goal)
        elif now - goal.blocks_until > _STRAY_SECONDS:
            self._strays.remove(goal)
            self._protocol.forget(goal.uuid)

    def _watch_server(self, present: bool, now: float) -> None:
        if not present:
            self._missing_since = self._missing_since or now
            for goal in self._open:
                # It may be only the link that is down, so the goal stays open.
                goal.doubtful = True
                if self.lost:
                    goal.abandoned = True
                    self._finish(goal, "was lost: it left the ROS graph while it ran the goal")
            return
        self._missing_since = None
        if now - self._checked_at >= _CHECK_SECONDS:
            servers, self._checked_at = self._protocol.servers(), now
            for goal in self._open:
                goal.doubtful |= not servers <= self._servers
            self._servers = servers

    def _watch_goal(self, goal: Goal, now: float) -> None:
        """Make up for requests and answers that went missing."""
        if now - goal.sent_at < _CHECK_SECONDS:
            return
        listed = self._protocol.listed_status(goal.uuid)
        if listed is not None and not goal.accepted:
            self._accept(goal)
        if not goal.accepted and now - goal.sent_at >= self._timeouts.acknowledge:
            goal.abandoned = True
            self._finish(goal, f"did not acknowledge the goal in {self._timeouts.acknowledge:g} s")
        due = goal.abandoned or goal.doubtful or listed in _ENDINGS
        if due and now - goal.asked_at >= _REPEAT_SECONDS and self.presence.usable(now):
            goal.asked_at = now
            if goal.abandoned and (goal.accepted or goal.inherited) and not goal.cancel_confirmed:
                self._cancel(goal)
            self._ask_result(goal)
            goal.doubtful = goal.doubtful and len(self._servers) > 1

    def _take_answer(self, goal: Goal, reply: Any) -> None:
        if goal in self._strays:
            self._strays.remove(goal)
            self._open.append(goal)
        if goal.accepted or goal not in self._open:
            return
        if reply.accepted:
            self._accept(goal)
        else:
            self._close(goal, "rejected the goal")

    def _accept(self, goal: Goal) -> None:
        goal.accepted, goal.asked_at = True, time.monotonic()
        if goal.abandoned:
            self._cancel(goal)
        self._ask_result(goal)

    def _ask_result(self, goal: Goal) -> None:
        """Also a probe: a server answers at once about a goal that it does not know."""
        accepted = goal.accepted
        self._protocol.ask_result(goal.uuid, lambda reply: self._take_result(goal, accepted, reply))

    def _cancel(self, goal: Goal) -> None:
        def take_answer(reply: Any) -> None:
            goal.cancel_confirmed |= bool(reply.goals_canceling)

        self._protocol.cancel(goal.uuid, take_answer)

    def _take_result(self, goal: Goal, was_accepted: bool, reply: Any) -> None:
        if goal not in self._open:
            return
        if reply.status in _ENDINGS:
            goal.result, goal.aborted = reply.result, reply.status == GoalStatus.STATUS_ABORTED
            self._close(goal, _ENDINGS[reply.status])
        elif was_accepted:
            # If this came from a second server of the same name, the first still runs the goal.
            self._cancel(goal)
            self._close(goal, "no longer knows the goal: it has restarted, or two share the name")
        elif not goal.accepted:
            self._give_up_if_overdue(goal)

    def _give_up_if_overdue(self, goal: Goal) -> None:
        """A request that never reached the server must not block it for ever."""
        if time.monotonic() >= goal.blocks_until:
            self._open.remove(goal)
            self._strays.append(goal)
            self._finish(goal, "never received the goal")

    def _take_feedback(self, uuid: bytes, feedback: Any) -> None:
        for goal in self._open:
            if goal.uuid == uuid:
                goal.feedback = feedback

    def _close(self, goal: Goal, problem: str) -> None:
        self._open.remove(goal)
        self._protocol.forget(goal.uuid)
        self._send_next()
        if goal.done:
            self._on_result()
        self._finish(goal, problem)

    def _finish(self, goal: Goal, problem: str) -> None:
        if not goal.done:
            goal.done = True
            goal.problem = problem and f"the action server '{self.name}' {problem}"
            self._on_result()
