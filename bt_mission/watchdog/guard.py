"""The watchdog of one namespace: it reads leases, judges their holders, and reports."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, field

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Bool, String

from bt_mission.protocol.lease import LEASE_TOPIC, WATCHDOG_TOPIC, OpenGoal, Renewal, WatchdogReport
from bt_mission.protocol.wire import from_json, to_json
from bt_mission.ros.messages.interfaces import checked_name
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.inbox import Inbox
from bt_mission.ros.transport.qos import LATCHED, advertise
from bt_mission.ros.watchdog_settings import WatchdogSettings
from bt_mission.watchdog.alarm import Alarm


@dataclass
class Holder:
    renewal: Renewal
    heard_at: float
    revoked_term: int = 0
    # Those of the revoked term that have been handed out for cancelling.
    _orphans: set[OpenGoal] = field(default_factory=set)

    @property
    def revoked(self) -> bool:
        return self.renewal.term <= self.revoked_term

    def alive(self, now: float, timeout: float) -> bool:
        return not self.renewal.closing and now - self.heard_at < timeout

    def fault(self, now: float, timeout: float) -> str:
        """The cause for a new alarm, if there is one."""
        if self.revoked:
            return ""
        if self.renewal.lost:
            return "found that it had been silent for too long"
        if not self.renewal.armed or self.alive(now, timeout):
            return ""
        if self.renewal.closing:
            return "has exited with a goal open"
        return f"has been silent for {now - self.heard_at:.1f} s"

    def revoke(self) -> None:
        self.revoked_term = self.renewal.term
        self._orphans.clear()

    def new_orphans(self) -> set[OpenGoal]:
        """A node that wakes at the moment of the alarm may announce one more."""
        orphans = set(self.renewal.goals) - self._orphans if self.revoked else set()
        self._orphans |= orphans
        return orphans


# Just under two rounds, so that the lock is fed ten times a second.
_LOCK_SECONDS = 0.09
_ANSWER_SECONDS = 0.3
_DIAGNOSTICS_SECONDS = 1.0
_DRAIN = Duration(nanoseconds=150_000_000)


class Reports:
    def __init__(self, node: Node, lock_topic: str, alarm: Alarm) -> None:
        self._node = node
        self._alarm = alarm
        plain = Qos("reliable", "volatile", 5)
        self._answer = advertise(node, String, WATCHDOG_TOPIC, plain)
        self._lock = advertise(node, Bool, lock_topic, LATCHED)
        self._diagnostics = advertise(node, DiagnosticArray, "/diagnostics", plain)
        self._answered_at = self._fed_at = self._diagnosed_at = -math.inf
        self._locked, self._cause = True, ""

    def update(self, report: WatchdogReport, nodes: int, now: float, answer_due: bool) -> None:
        """`nodes` is the number of mission nodes that are alive."""
        changed, self._cause = self._cause != self._alarm.cause, self._alarm.cause
        if changed or answer_due or now - self._answered_at >= _ANSWER_SECONDS:
            self._answered_at = now
            self._answer.publish(String(data=to_json(report)))
        # Until a mission node is heard, a goal from before this process began may be running.
        self._locked = bool(self._cause) or not report.heard
        if changed or now - self._fed_at >= _LOCK_SECONDS:
            self._fed_at = now
            self._lock.publish(Bool(data=self._locked))
        if changed or now - self._diagnosed_at >= _DIAGNOSTICS_SECONDS:
            self._diagnosed_at = now
            self._diagnose(nodes)

    def close(self, report: WatchdogReport) -> None:
        self._answer.publish(String(data=to_json(report)))
        self._answer.wait_for_all_acked(_DRAIN)

    def _diagnose(self, nodes: int) -> None:
        level, message = self._state(nodes)
        values = {"locked": str(self._locked).lower(), "alarms": str(self._alarm.count)}
        status = DiagnosticStatus(
            level=level,
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: state",
            message=message,
            hardware_id=self._node.get_namespace(),
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(report)

    def _state(self, nodes: int) -> tuple[bytes, str]:
        if self._cause:
            waits = (f"'{name}' has not confirmed the cancel" for name in self._alarm.unconfirmed())
            return DiagnosticStatus.ERROR, "; ".join([f"alarm: {self._cause}", *waits])
        if not nodes:
            return DiagnosticStatus.WARN, "no mission node"
        if missing := self._alarm.unreachable_stops():
            return DiagnosticStatus.WARN, f"nothing takes the stop call at {', '.join(missing)}"
        return DiagnosticStatus.OK, "guarding"


_MAX_HOLDERS = 16


class Guard:
    def __init__(self, node: Node, settings: WatchdogSettings) -> None:
        self.timeout = settings.timeout
        self._log = node.get_logger()
        self._inbox = Inbox(node, String, LEASE_TOPIC, Qos("reliable", "transient_local", 1000))
        self._alarm = Alarm(node, settings.stop)
        self._reports = Reports(node, settings.lock_topic, self._alarm)
        self._holders: dict[str, Holder] = {}
        self._alive: set[str] = set()
        self._said_unreadable = False

    def needed(self) -> bool:
        """Whether a mission is under way, or the robot is still being stopped."""
        armed = (each.renewal.armed and not each.revoked for each in self._holders.values())
        return any(armed) or self._alarm.stopping()

    def poll(self, judging: bool) -> None:
        """Due many times in a timeout. Without `judging`, silence raises no alarm."""
        texts = [message.data for message in self._inbox.take()]
        now = time.monotonic()
        for text in texts:
            self._take(text, now)
        for holder in self._holders.values():
            if judging and (fault := holder.fault(now, self.timeout)):
                holder.revoke()
                self._alarm.begin(f"the mission node {fault}", now)
            self._alarm.cancel(holder.new_orphans(), now)
        if judging:
            self._follow_holders(now)
        self._alarm.poll(now)
        if self._alarm.cause and self._may_go_on():
            self._alarm.end()
        self._reports.update(self._report(), len(self._alive), now, answer_due=bool(texts))

    def close(self) -> None:
        self._reports.close(self._report(closing=True))

    def _take(self, text: str, now: float) -> None:
        renewal = from_json(Renewal, text)
        if renewal is not None and _has_valid_names(renewal):
            holder = self._holders.setdefault(renewal.holder, Holder(renewal, now))
            holder.renewal, holder.heard_at = renewal, now
        elif not self._said_unreadable:
            self._said_unreadable = True
            self._log.warning(f"Dropped a message that is not a lease: {text[:100]!a}")

    def _follow_holders(self, now: float) -> None:
        alive = {key for key, each in self._holders.items() if each.alive(now, self.timeout)}
        for _ in alive - self._alive:
            self._log.info("Guarding the mission node")
        for key in self._alive - alive:
            if not self._holders[key].revoked:
                how = "has exited" if self._holders[key].renewal.closing else "is silent"
                self._log.info(f"The mission node {how}, with no mission under way")
        self._alive = alive
        for key in list(self._holders)[:-_MAX_HOLDERS]:
            if key not in alive:
                del self._holders[key]
        self._alarm.prepare({name for key in alive for name in self._holders[key].renewal.servers})

    def _may_go_on(self) -> bool:
        """The goals are cancelled, and a node with a valid lease has spoken since the alarm."""
        since = self._alarm.raised_at
        valid = (each.heard_at > since and not each.revoked for each in self._holders.values())
        return any(valid) and not self._alarm.unconfirmed()

    def _report(self, closing: bool = False) -> WatchdogReport:
        holders = self._holders.items()
        heard = {key: each.renewal.stamp for key, each in holders}
        revoked = {key: each.revoked_term for key, each in holders if each.revoked_term}
        return WatchdogReport(self.timeout, heard, revoked, closing)


def _has_valid_names(renewal: Renewal) -> bool:
    try:
        for name in (*renewal.servers, *(goal.server for goal in renewal.goals)):
            checked_name(name)
    except ValueError:
        return False
    return True
