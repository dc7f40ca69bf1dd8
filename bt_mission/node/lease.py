"""The mission node's lease: renewing it, noticing its loss, and hearing another node's.

Only the node's own thread renews, so that a leaf that blocks is silence too. Times are steady.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple
from uuid import uuid4

from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.config.general import Qos
from bt_mission.config.watchdog import WatchdogSettings
from bt_mission.mission.mission import Mission
from bt_mission.node.own_watchdog import WatchdogLink
from bt_mission.protocol.lease import (
    BY_THE_WATCHDOG,
    LEASE_TOPIC,
    WATCHDOG_TOPIC,
    OpenGoal,
    Renewal,
    WatchdogReport,
    alarm_id,
)
from bt_mission.protocol.states import MissionState as State
from bt_mission.protocol.wire import from_json, to_json
from bt_mission.ros.transport.goal import Goal
from bt_mission.ros.transport.goal_tracker import GoalTracker
from bt_mission.ros.transport.inbox import Inbox
from bt_mission.ros.transport.qos import LATCHED, advertise
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS

# Every second beat renews. A tick does so only when the beat is late.
_RENEW_SECONDS = 0.15
_LATE_SECONDS = 0.3
# After this much silence, a watchdog or another mission node counts as gone.
_GONE_SECONDS = 2.0
_UNDER_WAY = (State.RUNNING, State.PAUSED, State.STOPPING)


class WatchdogStop(NamedTuple):
    """One time that the watchdog stopped a mission."""

    alarm: str
    why: str


class Lease:
    """A mission node's heartbeat, which lists its open goals. It lasts across missions."""

    def __init__(
        self,
        node: Node,
        trackers: Callable[[], Sequence[GoalTracker]],
        wake: Callable[[], None],
        own_watchdog: WatchdogSettings | None,
    ) -> None:
        """With `own_watchdog`, `link` leads to a watchdog with those settings."""
        self.holder = uuid4().hex
        self.last_stop: WatchdogStop | None = None
        self._trackers = trackers
        self._wake = wake
        self._publisher = advertise(node, String, LEASE_TOPIC, LATCHED)
        self._watchdog = _WatchdogPresence(node, self.holder)
        self.link: WatchdogLink | None = None
        if own_watchdog is not None:
            self.link = WatchdogLink(node, self.holder, own_watchdog, self._watchdog.is_standalone)
        self._mission: Mission | None = None
        self._state: State | None = None
        self._sent = Renewal(self.holder, stamp=time.monotonic())
        self._term = 1
        self._lost = self._in_doubt = False
        self._check_at = 0.0
        # Those that the watchdog may have ended without this node having heard so yet.
        self._exposed: set[Goal] = set()

    def follow(self, mission: Mission) -> None:
        self._mission = mission

    def feed(self) -> None:
        """Renew the lease if that is due. Called on each beat of the ticker, with wake-ups held."""
        if time.monotonic() - self._sent.stamp >= _RENEW_SECONDS:
            self.renew()

    def check(self) -> bool:
        """Whether the mission may act. It is paused here if the lease turns out to be lost."""
        mission, is_under_way = self._mission, self._is_under_way()
        state_changed = mission is not None and mission.state is not self._state
        # To the watchdog, a mission that stops still runs, and those that are over are all alike.
        is_stopping = state_changed and mission is not None and mission.state is State.STOPPING
        is_news = state_changed and (self._lost or (is_under_way and not is_stopping))
        if time.monotonic() >= self._check_at:
            self.renew()
        elif is_news or is_under_way != self._sent.under_way:
            self.renew(only_for_watchdog=True)
        return not (self._lost or self._in_doubt)

    def renew(self, only_for_watchdog: bool = False) -> None:
        """Hear the watchdog, pause the mission if it has stopped the robot, and publish.

        What is `only_for_watchdog` need not go on the topic, if the node has a link to that.
        """
        now, mission, was_in_doubt = time.monotonic(), self._mission, self._in_doubt
        if not self._lost and (why := self._why_lost(now)):
            self._lost = True
            if mission is not None and self._sent.under_way:
                self.last_stop = WatchdogStop(alarm_id(self.holder, self._term), why)
                mission.lose_lease(why)
        self._state = mission.state if mission else None
        if self._lost and self._state is not State.PAUSED:
            self._lost = False
            self._term += 1
            self._exposed.clear()
        self._weigh_failed_goals(now)
        if only_for_watchdog and (link := self._link_in_use()):
            link.send(self._next_renewal(now))
        else:
            self._publish(now)
        if was_in_doubt and not self._in_doubt:
            self._wake()

    def may_send(self) -> bool:
        """Whether a command may go to the robot now, in mid-tick."""
        if self._lost:
            return False
        now = time.monotonic()
        return now < self._check_at or not self._why_lost(now)

    def announce_goal(self, goal: Goal) -> bool:
        """Tell the watchdog of a goal that is about to be sent. False holds the goal back."""
        if not self.may_send():
            return False
        self._exposed.add(goal)
        if link := self._link_in_use():
            link.send(self._next_renewal(time.monotonic()))  # The topic gets the next renewal.
        elif self._publisher.get_subscription_count() > 1:  # One is that of OtherNodes.
            self._publish(time.monotonic())
        else:
            self._check_at = 0.0  # Nobody listens yet, so the goal may go first.
        return True

    def close(self, timeout: Duration) -> None:
        """Tell the watchdog that the node is exiting."""
        self._mission = None
        self._publish(time.monotonic(), closing=True)
        self._publisher.wait_for_all_acked(timeout)
        if self.link is not None:
            self.link.close()

    def _is_under_way(self) -> bool:
        mission = self._mission
        return mission is not None and mission.state in _UNDER_WAY and not mission.has_stopped

    def _link_in_use(self) -> WatchdogLink | None:
        return None if self._watchdog.is_standalone() else self.link

    def _why_lost(self, now: float) -> str:
        self._watchdog.listen(now, self._sent.stamp)
        link, silence = self._link_in_use(), now - self._sent.stamp
        # The node's own watchdog can stop the robot before discovery has connected the two.
        timeout = link.settings.timeout if link else self._watchdog.timeout
        if self._sent.armed and silence >= timeout:
            why = f"{BY_THE_WATCHDOG}: the mission node was silent for {silence:.1f} s"
        elif self._watchdog.revoked_term >= self._term:
            why = f"{BY_THE_WATCHDOG}: it did not hear from the mission node in time"
        else:
            return ""
        if link and not link.settings.stop and not self._alarm_reached_a_goal():
            self._term = self._sent.term + 1  # The alarm stopped nothing, so the mission goes on.
            return ""
        return why

    def _alarm_reached_a_goal(self) -> bool:
        listed = {goal.uuid for goal in self._sent.goals}
        for tracker in self._trackers():
            if any(not goal.done and goal.uuid.hex() in listed for goal in tracker.goals()):
                return True
        return any(goal.problem for goal in self._exposed)

    def _weigh_failed_goals(self, now: float) -> None:
        """A cancel's result can overtake the news of the alarm, so a failure waits for news."""
        if now < self._watchdog.confirmed_until:
            self._exposed = {goal for goal in self._exposed if not goal.done}
        self._in_doubt = any(goal.problem for goal in self._exposed)

    def _publish(self, now: float, closing: bool = False) -> None:
        text = self._next_renewal(now, closing)
        if self.link is not None:
            self.link.send(text)
        self._publisher.publish(String(data=text))
        self._check_at = min(now + _LATE_SECONDS, self._watchdog.confirmed_until)

    def _next_renewal(self, now: float, closing: bool = False) -> str:
        trackers = self._trackers()
        self._sent = Renewal(
            self.holder,
            self._term,
            now,
            under_way=self._is_under_way(),
            goals=tuple(OpenGoal(t.name, goal.uuid.hex()) for t in trackers for goal in t.goals()),
            servers=tuple(tracker.name for tracker in trackers),
            lost=self._lost,
            closing=closing,
        )
        return to_json(self._sent)


class _WatchdogPresence:
    """What a mission node has heard from the watchdogs that guard it."""

    def __init__(self, node: Node, holder: str) -> None:
        # Both are infinite while none is heard. No alarm can come before `confirmed_until`.
        self.timeout = self.confirmed_until = math.inf
        self.revoked_term = 0
        self._holder = holder
        self._log = node.get_logger()
        self._inbox = Inbox(node, String, WATCHDOG_TOPIC, Qos("reliable", "volatile", 10))
        self._heard_at = 0.0
        self._standalone_heard_at: float | None = None

    def is_standalone(self) -> bool:
        """Whether one of them was started by someone else."""
        return self._standalone_heard_at is not None

    def listen(self, now: float, awake_at: float) -> None:
        """Read their reports. Silence counts up to `awake_at`: the node's own stall is no proof."""
        for message in self._inbox.take():
            report = from_json(WatchdogReport, message.data)
            if report is not None and self._holder in report.heard:
                self._take(report, now)
        if self._standalone_heard_at and awake_at - self._standalone_heard_at > _GONE_SECONDS:
            self._standalone_heard_at = None
        if awake_at - self._heard_at > _GONE_SECONDS:
            self._leave("has gone silent")

    def _take(self, report: WatchdogReport, now: float) -> None:
        self.revoked_term = max(self.revoked_term, report.revoked.get(self._holder, 0))
        if report.standalone:
            self._standalone_heard_at = None if report.closing else now
        if report.closing:
            self._leave("has exited")
            return
        if self.timeout == math.inf:
            self._log.info(f"A watchdog guards this node, with a timeout of {report.timeout:g} s")
        self._heard_at, self.timeout = now, report.timeout
        self.confirmed_until = report.heard[self._holder] + report.timeout

    def _leave(self, how: str) -> None:
        if self.timeout < math.inf:
            self.timeout = self.confirmed_until = math.inf
            self._log.warning(f"The watchdog {how}: nothing stops the robot if this node dies")


class OtherNodes:
    """The other mission nodes of this namespace: those that are heard to renew a lease.

    The graph and latched messages would not do, since they outlast a killed node.
    Ask often, as a renewal counts as heard when it is read.
    """

    def __init__(self, node: Node, own_holder: str) -> None:
        self._node = node
        self._own_holder = own_holder
        self._inbox = Inbox(node, String, LEASE_TOPIC, Qos("reliable", "volatile", 20))
        self._began = time.monotonic()
        self._heard_at: dict[str, float] = {}
        self._was_present = False

    def present(self) -> bool:
        """Whether there is one."""
        now = time.monotonic()
        for message in self._inbox.take():
            if self._own_holder not in message.data:
                self._take(from_json(Renewal, message.data), now)
        self._heard_at = {key: at for key, at in self._heard_at.items() if now - at < _GONE_SECONDS}
        return bool(self._heard_at)

    def known(self) -> bool:
        """Whether `present` can be believed: one was heard, or discovery has had its time."""
        return self.present() or time.monotonic() - self._began >= DISCOVERY_SECONDS

    def report(self) -> str:
        """The problem for the diagnostics, if there is one. The log gets each change."""
        present, where = self.present(), f"the namespace '{self._node.get_namespace()}'"
        if present and not self._was_present:
            self._node.get_logger().error(
                f"Another mission node runs in {where}. Both command the robot, and both answer "
                "its services: stop one, or give each robot a namespace of its own"
            )
        elif self._was_present and not present:
            self._node.get_logger().info(f"The other mission node has left {where}")
        self._was_present = present
        return f"another mission node runs in {where}" if present else ""

    def _take(self, renewal: Renewal | None, now: float) -> None:
        if renewal is None:
            return
        if renewal.closing:
            self._heard_at.pop(renewal.holder, None)
        else:
            self._heard_at[renewal.holder] = now
