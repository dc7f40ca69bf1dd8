"""The mission node's lease: renewing it, noticing its loss, and hearing another node's."""

from __future__ import annotations

import math
import socket
import time
from collections.abc import Callable
from hashlib import sha256
from uuid import uuid4

from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.mission.mission import Mission
from bt_mission.protocol.lease import LEASE_TOPIC, WATCHDOG_TOPIC, OpenGoal, Renewal, WatchdogReport
from bt_mission.protocol.states import MissionState as State
from bt_mission.protocol.wire import from_json, to_json
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.connections import Connections
from bt_mission.ros.transport.goal import Goal
from bt_mission.ros.transport.inbox import Inbox
from bt_mission.ros.transport.qos import LATCHED, advertise
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS

_GONE_SECONDS = 2.0


class WatchdogPresence:
    """Times are steady. Without a watchdog, `timeout` and `confirmed_until` are infinite."""

    def __init__(self, node: Node, holder: str) -> None:
        self.timeout = math.inf
        # The watchdog cannot raise an alarm before this.
        self.confirmed_until = math.inf
        self.revoked_term = 0
        self._holder = holder
        self._log = node.get_logger()
        self._inbox = Inbox(node, String, WATCHDOG_TOPIC, Qos("reliable", "volatile", 10))
        self._heard_at = 0.0

    def listen(self, now: float, awake_at: float) -> None:
        """Its silence counts only up to `awake_at`, since the node's own stall is no proof."""
        for text in [message.data for message in self._inbox.take()]:
            if report := from_json(WatchdogReport, text):
                self._take(report, now)
        if awake_at - self._heard_at > _GONE_SECONDS:
            self._leave("has gone silent")

    def _take(self, report: WatchdogReport, now: float) -> None:
        self.revoked_term = max(self.revoked_term, report.revoked.get(self._holder, 0))
        if report.closing:
            self._leave("has exited")
        elif self._holder in report.heard:
            if self.timeout == math.inf:
                self._log.info(
                    f"A watchdog guards this node, with a timeout of {report.timeout:g} s"
                )
            self._heard_at, self.timeout = now, report.timeout
            self.confirmed_until = report.heard[self._holder] + report.timeout

    def _leave(self, how: str) -> None:
        if self.timeout < math.inf:
            self.timeout = self.confirmed_until = math.inf
            self._log.warning(f"The watchdog {how}: nothing stops the robot if this node dies")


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
        self._mission = mission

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


class LocalClaim:
    """An abstract socket's address, which carries no data. Only Linux has those."""

    def __init__(self, name: str) -> None:
        self._address = f"\0bt_mission-{sha256(name.encode()).hexdigest()}"
        self._socket: socket.socket | None = None

    def take(self) -> None:
        """Hold it, unless another does."""
        if self._socket is None:
            candidate = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
            try:
                candidate.bind(self._address)
                self._socket = candidate
            except OSError:
                candidate.close()

    def held_by_another(self) -> bool:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
            return self._socket is None and probe.connect_ex(self._address) == 0

    def release(self) -> None:
        if self._socket is not None:
            self._socket.close()
            self._socket = None


_ALIVE_SECONDS = 2.0
# Discovery gets its full time only if the graph, or a process on this machine, hints at a node.
_USUAL_SECONDS = 1.5


class Rivals:
    """Counts those that renew a lease, since the graph and latched messages outlast a killed node.

    It never blocks, and needs no spinning. Ask it often: a message is as old as its reading.
    """

    def __init__(self, node: Node, own_holder: str = "") -> None:
        """`own_holder` is that of the node's own lease, if it has one yet."""
        self._node = node
        self._own = own_holder
        self._inbox = Inbox(node, String, LEASE_TOPIC, Qos("reliable", "volatile", 20))
        self._began = time.monotonic()
        self._heard_at: dict[str, float] = {}
        self._said = False
        self._topic = node.resolve_topic_name(LEASE_TOPIC)
        self._claim = LocalClaim(f"{node.context.get_domain_id()}{self._topic}")
        if own_holder:
            self._claim.take()

    def present(self) -> bool:
        now = time.monotonic()
        for text in [message.data for message in self._inbox.take()]:
            if not (self._own and self._own in text) and (renewal := from_json(Renewal, text)):
                self._heard_at[renewal.holder] = now - _ALIVE_SECONDS * renewal.closing
        self._heard_at = {
            key: at for key, at in self._heard_at.items() if now - at < _ALIVE_SECONDS
        }
        return bool(self._heard_at)

    def known(self) -> bool:
        """Whether `present` can be believed: one was heard, or discovery has had its time.

        A node on another machine may still be discovered after that.
        """
        waited = time.monotonic() - self._began
        if self.present() or waited >= DISCOVERY_SECONDS:
            return True
        on_graph = self._node.count_publishers(self._topic) > bool(self._own)
        return waited >= _USUAL_SECONDS and not (on_graph or self._claim.held_by_another())

    def close(self) -> None:
        self._claim.release()

    def report(self) -> str:
        """For a node with a lease: the problem, if there is one. The log gets each change."""
        self._claim.take()
        present, where = self.present(), f"the namespace '{self._node.get_namespace()}'"
        problem = f"another mission node runs in {where}" if present else ""
        if present and not self._said:
            self._node.get_logger().error(
                f"Another mission node runs in {where}. Both command the robot, and both answer "
                "its services: stop one, or give each robot a namespace of its own"
            )
        elif self._said and not present:
            self._node.get_logger().info(f"The other mission node has left {where}")
        self._said = present
        return problem
