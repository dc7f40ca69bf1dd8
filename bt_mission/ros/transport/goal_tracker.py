"""Goals that outlive their leaves.

One GoalTracker for each action server sends one goal at a time. A halted leaf only abandons its
goal; the tracker sees it to its end, however late the server answers.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.node import Node

from bt_mission.config.general import Config
from bt_mission.messages.interfaces import name_of
from bt_mission.ros.transport.action_protocol import ActionProtocol
from bt_mission.ros.transport.goal import (
    ABANDONED,
    ACTIVE,
    CANCELLING,
    DENIED,
    ENDED,
    NEW,
    OPEN,
    QUEUED,
    SENT,
    STOPPING,
    STUCK,
    UNACKNOWLEDGED,
    UNSENT,
    WATCHED,
    WITHDRAWN,
    Goal,
    GoalState,
    StartWatch,
)
from bt_mission.ros.transport.motion import DELEGATING_TYPES, MOTION_TYPES, MotionGroup
from bt_mission.ros.transport.servers import (
    ServerPresence,
    Wait,
    action_types,
    wait_for_previous_goal,
    wait_for_server,
    wait_for_standstill,
)
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS

# How long a server may be missing from the graph before its goal counts as lost.
_LOST_SECONDS = 1.0
_REPEAT_SECONDS = 1.0
_CHECK_SECONDS = 0.5
_DENIED_SECONDS = 600.0
_ENDINGS = {
    GoalStatus.STATUS_SUCCEEDED: "",
    GoalStatus.STATUS_ABORTED: "aborted the goal",
    GoalStatus.STATUS_CANCELED: "cancelled the goal",
}


class GoalTracker:
    """Sends one server its goals, one at a time, and follows each to its end."""

    def __init__(
        self,
        node: Node,
        action_type: Any,
        name: str,
        config: Config,
        motion: MotionGroup,
        on_result: Callable[[], None],
        announce: Callable[[Goal], bool],
    ) -> None:
        """`announce` runs just before a goal is sent, and holds it back by returning False."""
        self.name = name
        self._announce = announce
        self.type_name = name_of(action_type)
        self.moves = self.type_name in MOTION_TYPES
        self._log = node.get_logger()
        self._timeouts = config.timeouts
        self._frees_stuck = config.goals.if_stuck == "send_next"
        self._motion = motion
        self._on_result = on_result
        self._protocol = ActionProtocol(node, action_type, name)
        if self.type_name in DELEGATING_TYPES:
            self.delegates_to(f"{name.rpartition('/')[0]}/navigate_to_pose")
        self.presence = ServerPresence(
            self._protocol.ready, self.type_name, lambda: action_types(node, name)
        )
        self._starts = StartWatch(config.timeouts.feedback)
        # Those that have not ended, oldest first.
        self._goals: list[Goal] = []
        self._servers: frozenset[bytes] = frozenset()
        self._checked_at = 0.0
        self._missing_since: float | None = None
        self._goal_type = action_type.Goal
        self._blank: Any = None

    @property
    def busy(self) -> bool:
        return bool(self._goals)

    @property
    def lost(self) -> bool:
        """Whether the server has been off the graph for too long."""
        since = self._missing_since
        patience = _LOST_SECONDS if self.presence.was_seen else DISCOVERY_SECONDS
        return since is not None and time.monotonic() - since >= patience

    def goals(self) -> list[Goal]:
        """Every goal that is, or is about to be, at the server."""
        return [goal for goal in self._goals if goal.state is not DENIED]

    def abandoned_goals(self) -> list[Goal]:
        return self._in(ABANDONED)

    def may_be_moving(self, asked_at: float) -> bool:
        """Whether a halted goal holds back another server's motion, which was asked for then."""
        return any(self._holds_back(goal, asked_at) for goal in self._in((*ABANDONED, STUCK)))

    def unsettled_warning(self) -> str:
        if self.lost:
            return f"The action server '{self.name}' is gone, so its goal could not be cancelled"
        if all(goal.state is STOPPING for goal in self.abandoned_goals()):
            return f"The action server '{self.name}' confirmed the cancel, and is still stopping"
        return f"The action server '{self.name}' did not confirm the cancel: its goal may still run"

    def delegates_to(self, name: str) -> None:
        """The server drives by goals to that action, so a halted goal lasts until those end."""
        self._protocol.watch_delegate(name)

    def take_blank(self) -> Any:
        """A new goal message that was made while the last goal ran, or else None."""
        blank, self._blank = self._blank, None
        return blank

    def submit(self, message: Any, preempts: bool = False) -> Goal:
        """Queue a goal. It is sent by `flush`, after the journal has had its chance."""
        self._goals.append(Goal(message, preempts=preempts))
        return self._goals[-1]

    def adopt(self, uuid: bytes, accepted: bool, age: float) -> None:
        """Cancel a goal that an earlier process may have sent, `age` seconds ago or more."""
        if all(goal.uuid != uuid for goal in self._in(WATCHED)):
            goal = Goal(None, uuid, CANCELLING if accepted else WITHDRAWN)
            goal.blocks_until = time.monotonic() - age + self._timeouts.acknowledge
            self._goals.append(goal)

    def abandon(self, goal: Goal) -> None:
        """The leaf has no further use for this goal."""
        halts = goal.state in (ACTIVE, SENT)
        if goal.state is ACTIVE:
            self._cancel(goal)
            goal.become(CANCELLING)
            goal.asked_at = time.monotonic()
        elif goal.state is SENT:
            goal.become(WITHDRAWN)
        elif goal.state in UNSENT:
            goal.become(ENDED)
            self._goals.remove(goal)
        if halts:
            self._restart_waits()

    def feedback(self, goal: Goal) -> Any:
        """The goal's latest feedback, or None if none has come since the last call."""
        self._take_feedback()
        feedback, goal.unread_feedback = goal.unread_feedback, None
        return feedback

    def flush(self) -> None:
        if self._goals:
            self._send_next()

    def take_asked(self) -> list[Callable[[], None]]:
        """For each goal that was asked for since the last time, what lets it go out."""
        asked = [goal for goal in self._goals if goal.state is NEW and not goal.is_committed]
        for goal in asked:
            goal.is_committed = True
        return [partial(self._release, goal) for goal in asked]

    def _release(self, goal: Goal) -> None:
        if goal.state is NEW and goal in self._goals:
            goal.become(QUEUED)
            goal.waiting_since = time.monotonic()
            self._send_next()

    def poll(self, now: float) -> None:
        """Watch the server and the deadlines, and repeat what has gone unanswered."""
        if self.busy or self.presence.since is None:
            present = self.presence.check(now)
            for goal in self._in((DENIED,)):
                self._watch_denied(goal, now)
            if self._in(WATCHED):
                self._take_feedback()
                self._watch_server(present, now)
                for goal in self._in(WATCHED):
                    self._watch_goal(goal, now)
            self._send_next()
            for goal in self._in(UNSENT):
                if goal.state is not NEW:
                    self._watch_waiting(goal, now)

    def deliver_replies(self) -> None:
        self._protocol.deliver_replies()

    def postpone(self, seconds: float, now: float) -> None:
        for goal in self._goals:
            goal.postpone(seconds, now)

    def destroy(self) -> None:
        self._protocol.destroy()

    def _in(self, states: tuple[GoalState, ...]) -> list[Goal]:
        return [goal for goal in self._goals if goal.state in states]

    def _holds_back(self, goal: Goal, asked_at: float) -> bool:
        """A goal that may never end fails those that waited for it, but not all that follow."""
        patience = self._timeouts.cancel
        if time.monotonic() - goal.feedback_at < patience:
            return True
        if goal.state is STUCK or self.lost:
            # A mission does not start before an inherited goal has had its time.
            return not goal.inherited and asked_at < goal.abandoned_at + patience
        return True

    def _send_next(self) -> None:
        queued, now = self._in((QUEUED,)), time.monotonic()
        if not queued or not self.presence.usable(now):
            return
        goal = queued[0]
        if any(not goal.preempts or other.state is not ACTIVE for other in self._in(OPEN)):
            return
        if self._motion.blocker(self, goal.waiting_since) or not self._announce(goal):
            return
        goal.become(SENT)
        goal.sent_at, goal.waiting_for = now, ""
        self._starts.note_sending(goal)
        goal.blocks_until = now + self._timeouts.acknowledge + self._timeouts.cancel
        self._missing_since = None
        self._protocol.send_goal(
            goal.uuid, goal.message, lambda reply: self._take_answer(goal, reply)
        )
        self._servers, self._checked_at = self._protocol.servers(), now
        self._restart_waits()

    def _restart_waits(self) -> None:
        for waiting in self._in(UNSENT):
            waiting.waiting_since = time.monotonic()

    def _wait_of(self, goal: Goal, now: float) -> Wait:
        if self.presence.since is not None:
            if self._in(OPEN):
                return wait_for_previous_goal(self._timeouts, self.name)
            if blocker := self._motion.blocker(self, goal.waiting_since):
                return wait_for_standstill(self._timeouts, blocker)
        described, mismatch = f"the action server '{self.name}'", self.presence.mismatch(now)
        return wait_for_server(self._timeouts, described, self.type_name, mismatch)

    def _watch_waiting(self, goal: Goal, now: float) -> None:
        limit, awaited, problem = self._wait_of(goal, now)
        waited, text = now - goal.waiting_since, f"waiting for {awaited}"
        if waited >= limit:
            self._close(goal, problem)
        elif waited >= 1 and goal.waiting_for != text:
            goal.waiting_for = text
            self._log.info(f"Waiting for {awaited}")

    def _watch_denied(self, goal: Goal, now: float) -> None:
        if self._protocol.statuses.status(goal.uuid) is not None:
            self._accept(goal)
        elif now - goal.blocks_until > _DENIED_SECONDS:
            self._close(goal, "")

    def _watch_server(self, present: bool, now: float) -> None:
        if not present:
            self._missing_since = self._missing_since or now
            for goal in self._in(WATCHED):
                # It may be only the link that is down, so the goal stays open.
                goal.doubtful = True
                if self.lost:
                    self._give_up(goal, "was lost: it left the ROS graph while it ran the goal")
            return
        self._missing_since = None
        if now - self._checked_at >= _CHECK_SECONDS:
            servers, self._checked_at = self._protocol.servers(), now
            for goal in self._in(WATCHED):
                goal.doubtful |= not servers <= self._servers
            self._servers = servers

    def _watch_goal(self, goal: Goal, now: float) -> None:
        """Make up for requests and answers that went missing."""
        if goal.state is STOPPING and self._frees_stuck:
            self._watch_stopping(goal, now)
        if now - goal.sent_at < _CHECK_SECONDS:
            return
        listed = self._protocol.statuses.status(goal.uuid)
        if listed is not None and not goal.accepted:
            self._accept(goal)
        if listed == GoalStatus.STATUS_CANCELING and goal.state is CANCELLING:
            # A server confirms a cancel only once, and maybe to an earlier process.
            goal.become(STOPPING)
        if not goal.accepted and now - goal.sent_at >= self._timeouts.acknowledge:
            self._give_up(goal, f"did not acknowledge the goal in {self._timeouts.acknowledge:g} s")
        if self._is_listed_as_ended(goal):
            if self._result_is_overdue(goal, now):
                return self._end_without_result(goal)
        elif self._starts.never_started(goal, now) and self._missing_since is None:
            self._send_again(goal)
        due = goal.state in ABANDONED or goal.doubtful or goal.listed_as_ended_at
        if due and now - goal.asked_at >= _REPEAT_SECONDS and self.presence.usable(now):
            goal.asked_at = now
            if goal.state is CANCELLING or (goal.state is WITHDRAWN and goal.inherited):
                self._cancel(goal)
            self._ask_result(goal)
            goal.doubtful = goal.doubtful and len(self._servers) > 1

    def _is_listed_as_ended(self, goal: Goal) -> bool:
        listed = self._protocol.statuses.status(goal.uuid)
        if listed and listed in _ENDINGS and not goal.listed_as_ended_at:
            goal.status, goal.listed_as_ended_at = listed, time.monotonic()
        return bool(goal.listed_as_ended_at)

    def _result_is_overdue(self, goal: Goal, now: float) -> bool:
        wanted = not (goal.successor or goal).done
        return not wanted or now - goal.listed_as_ended_at >= self._timeouts.response

    def _send_again(self, goal: Goal) -> None:
        self._log.warning(
            f"The action server '{self.name}' accepted a goal, but has given no feedback in "
            f"{self._timeouts.feedback:g} s. It seems never to have started, so the goal is "
            "cancelled and sent again"
        )
        goal.successor = Goal(goal.message)
        self._goals.insert(self._goals.index(goal) + 1, goal.successor)
        self.abandon(goal)
        self._on_result()

    def _watch_stopping(self, goal: Goal, now: float) -> None:
        limit = self._timeouts.cancel
        if now - goal.abandoned_at >= limit:
            goal.become(STUCK)
            self._log.warning(
                f"The action server '{self.name}' confirmed the cancel, but has not ended the goal "
                f"in {limit:g} s. The goal counts as stuck, and the server may be sent its next"
            )

    def _take_answer(self, goal: Goal, reply: Any) -> None:
        if goal.state not in UNACKNOWLEDGED:
            return
        if reply.accepted:
            self._accept(goal)
        else:
            goal.rejected = True
            self._close(goal, "rejected the goal")

    def _accept(self, goal: Goal) -> None:
        goal.become(ACTIVE if goal.state is SENT else CANCELLING)
        goal.accepted_at = goal.asked_at = time.monotonic()
        if goal.state is CANCELLING:
            self._cancel(goal)
        self._ask_result(goal)
        # Making a message is a tenth of the way from a result to the next goal.
        self._blank = self._goal_type()

    def _ask_result(self, goal: Goal) -> None:
        """Also a probe: a server answers at once about a goal that it does not know."""
        accepted = goal.accepted
        self._protocol.ask_result(goal.uuid, lambda reply: self._take_result(goal, accepted, reply))

    def _cancel(self, goal: Goal) -> None:
        def take_answer(reply: Any) -> None:
            if reply.goals_canceling and goal.state in (WITHDRAWN, CANCELLING):
                goal.become(STOPPING)

        self._protocol.cancel(goal.uuid, take_answer)

    def _take_result(self, goal: Goal, was_accepted: bool, reply: Any) -> None:
        self.presence.answered_at = time.monotonic()
        if goal.state not in WATCHED:
            return
        if reply.status in _ENDINGS:
            goal.result, goal.status = reply.result, reply.status
            self._end(goal)
        elif self._is_listed_as_ended(goal):
            self._end_without_result(goal)
        elif was_accepted:
            # If this came from a second server of the same name, the first still runs the goal.
            self._cancel(goal)
            self._close(goal, "no longer knows the goal: it has restarted, or two share the name")
        elif not goal.accepted and time.monotonic() >= goal.blocks_until:
            # A request that never reached the server must not block it for ever.
            self._settle(goal, DENIED, "never received the goal")
            self._on_result()

    def _take_feedback(self) -> None:
        latest = self._protocol.take_feedback()
        for goal in self._goals:
            if goal.uuid in latest:
                goal.feedback = goal.unread_feedback = latest[goal.uuid]
                goal.feedback_at = time.monotonic()
                self._starts.note_feedback(goal)

    def _end_without_result(self, goal: Goal) -> None:
        if not (goal.successor or goal).done:
            self._log.warning(
                f"The action server '{self.name}' lists a goal as ended, but its result did not "
                "come or could not be read. The leaf goes by the listed status"
            )
        self._end(goal)

    def _end(self, goal: Goal) -> None:
        """The server has ended the goal with `goal.status`."""
        if self._awaits_delegate(goal):
            # This brings each poll back here.
            goal.listed_as_ended_at = goal.listed_as_ended_at or time.monotonic()
            return
        self._take_feedback()
        self._starts.note_end(goal, time.monotonic())
        problem, successor = _ENDINGS[goal.status], goal.successor
        if problem and not goal.done and self._protocol.statuses.has_newcomer_after(goal.uuid):
            problem += ": it was pre-empted by another client"
        if not problem and successor is not None and successor.state in UNSENT:
            # The goal did run, and must not run twice.
            successor.result, successor.status = goal.result, goal.status
            self.abandon(successor)
        self._close(goal, problem)

    def _awaits_delegate(self, goal: Goal) -> bool:
        """Not for so long that the next leaf fails, since that goal may be stuck, or another's."""
        is_recent = time.monotonic() - goal.abandoned_at < self._timeouts.cancel / 2
        return goal.state in ABANDONED and is_recent and self._protocol.delegate_is_busy()

    def _give_up(self, goal: Goal, problem: str) -> None:
        """Fail the leaf, and see the goal to its end as if the leaf had been halted."""
        if not goal.done:
            self._settle(goal, CANCELLING if goal.accepted else WITHDRAWN, problem)
            self._on_result()

    def _close(self, goal: Goal, problem: str) -> None:
        self._settle(goal, ENDED, problem)
        self._goals.remove(goal)
        self._protocol.forget(goal.uuid)
        self._send_next()
        self._on_result()

    def _settle(self, goal: Goal, state: GoalState, problem: str) -> None:
        if problem and not goal.done:
            goal.problem = f"the action server '{self.name}' {problem}"
        goal.become(state)
