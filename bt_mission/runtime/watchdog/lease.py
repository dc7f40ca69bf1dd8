"""The mission node's side of the watchdog: it renews the lease, and notices when that is lost.

Only the node's own thread renews, so that a leaf that blocks is silence too.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from uuid import uuid4

from rclpy.duration import Duration
from std_msgs.msg import String

from bt_mission.protocol.lease import LEASE_TOPIC, OpenGoal, Renewal
from bt_mission.protocol.states import MissionState as State
from bt_mission.protocol.wire import to_json
from bt_mission.ros.transport.connections import Connections
from bt_mission.ros.transport.goal import Goal
from bt_mission.ros.transport.qos import LATCHED, advertise
from bt_mission.runtime.mission import Mission
from bt_mission.runtime.watchdog.presence import WatchdogPresence

# Every second beat renews. A tick does so only when the beat is late.
_RENEW_SECONDS = 0.15
_LATE_SECONDS = 0.3
_UNDER_WAY = (State.RUNNING, State.PAUSED, State.STOPPING)


class Lease:
    """One for each runner, whatever missions it runs."""

    def __init__(self, connections: Connections, wake: Callable[[], None]) -> None:
        self.holder = uuid4().hex
        self._connections = connections
        self._wake = wake
        self._publisher = advertise(connections.node, String, LEASE_TOPIC, LATCHED)
        self._watchdog = WatchdogPresence(connections.node, self.holder)
        self._mission: Mission | None = None
        self._state: State | None = None
        self._sent = Renewal(self.holder, stamp=time.monotonic())
        self._term = 1
        self._lost = self._in_doubt = False
        self._check_at = 0.0
        # Those that the watchdog may have ended without this node having heard so yet.
        self._exposed: set[Goal] = set()
        connections.may_send = self._may_send
        connections.announce_goal = self._announce_goal

    def follow(self, mission: Mission) -> None:
        self._mission, mission.check_lease = mission, self.check

    def feed(self) -> None:
        """Due on each beat of the ticker, with wake-ups held."""
        if time.monotonic() - self._sent.stamp >= _RENEW_SECONDS:
            self.renew()

    def check(self) -> bool:
        """Whether the mission may act. It is paused here if the lease turns out to be lost."""
        mission = self._mission
        if time.monotonic() >= self._check_at or (mission and mission.state is not self._state):
            self.renew()
        return not (self._lost or self._in_doubt)

    def renew(self) -> None:
        now, mission, was_in_doubt = time.monotonic(), self._mission, self._in_doubt
        if not self._lost and (why := self._why_lost(now)):
            self._lost = True
            if mission is not None and self._sent.under_way:
                mission.lose_lease(why)
        self._state = mission.state if mission else None
        if self._lost and self._state is not State.PAUSED:
            self._lost = False
            self._term += 1
            self._exposed.clear()
        self._weigh_failed_goals(now)
        self._publish(now)
        if was_in_doubt and not self._in_doubt:
            self._wake()

    def close(self, timeout: Duration) -> None:
        self._mission = None
        self._publish(time.monotonic(), closing=True)
        self._publisher.wait_for_all_acked(timeout)

    def _why_lost(self, now: float) -> str:
        self._watchdog.listen(now, self._sent.stamp)
        silence = now - self._sent.stamp
        if self._sent.armed and silence >= self._watchdog.timeout:
            return f"by the watchdog: the mission node was silent for {silence:.1f} s"
        if self._watchdog.revoked_term >= self._term:
            return "by the watchdog: it did not hear from the mission node in time"
        return ""

    def _weigh_failed_goals(self, now: float) -> None:
        """A cancel's result can overtake the news of the alarm, so a failure waits for news."""
        if now < self._watchdog.confirmed_until:
            self._exposed = {goal for goal in self._exposed if not goal.done}
        self._in_doubt = any(goal.problem for goal in self._exposed)

    def _may_send(self) -> bool:
        now = time.monotonic()
        return not (self._lost or (now >= self._check_at and self._why_lost(now)))

    def _announce_goal(self, goal: Goal) -> bool:
        if not self._may_send():
            return False
        self._exposed.add(goal)
        # One subscription is the node's own, which looks for rivals.
        if self._publisher.get_subscription_count() > 1:
            self._publish(time.monotonic())
        else:
            self._check_at = 0.0  # Nobody listens yet, so the goal may go first.
        return True

    def _publish(self, now: float, closing: bool = False) -> None:
        trackers, mission = self._connections.trackers, self._mission
        self._sent = Renewal(
            self.holder,
            self._term,
            now,
            under_way=mission is not None and mission.state in _UNDER_WAY,
            goals=tuple(OpenGoal(t.name, goal.uuid.hex()) for t in trackers for goal in t.goals()),
            servers=tuple(tracker.name for tracker in trackers),
            lost=self._lost,
            closing=closing,
        )
        self._publisher.publish(String(data=to_json(self._sent)))
        self._check_at = min(now + _LATE_SECONDS, self._watchdog.confirmed_until)
