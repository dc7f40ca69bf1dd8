"""The watchdog of one namespace: it reads leases, judges their holders, and reports."""

from __future__ import annotations

import math
import os
import socket
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Bool, String

from bt_mission.config.general import Qos
from bt_mission.config.watchdog import WatchdogSettings
from bt_mission.engine.errors import printable
from bt_mission.messages.interfaces import checked_name
from bt_mission.protocol.lease import LEASE_TOPIC, WATCHDOG_TOPIC, OpenGoal, Renewal, WatchdogReport
from bt_mission.protocol.wire import from_json, to_json
from bt_mission.ros.transport.inbox import Inbox
from bt_mission.ros.transport.qos import LATCHED, advertise
from bt_mission.watchdog.alarm import Alarm

# Just under two rounds, so that the lock is fed ten times a second.
_LOCK_SECONDS = 0.09
_ANSWER_SECONDS = 0.3
_DIAGNOSTICS_SECONDS = 1.0
_DRAIN = Duration(nanoseconds=150_000_000)
_MAX_HOLDERS = 16
# After an alarm, for a server to be discovered, to accept a goal that was on its way, or to answer.
_PATIENCE_SECONDS = 10.0
# For how long another watchdog's report holds.
_HEARD_SECONDS = 1.0
_LONGEST_RENEWAL = 1 << 18


@dataclass
class Holder:
    """What the watchdog knows of one mission process. A successor never replaces it."""

    renewal: Renewal
    heard_at: float
    revoked_term: int = 0
    has_died: bool = False
    # Those of the revoked term that have been handed out for cancelling.
    _orphans: set[OpenGoal] = field(default_factory=set)

    @property
    def revoked(self) -> bool:
        return self.renewal.term <= self.revoked_term

    @property
    def is_armed(self) -> bool:
        """Whether silence from now on would be a new alarm."""
        return self.renewal.armed and not self.revoked

    def alive(self, now: float, timeout: float) -> bool:
        if self.renewal.closing or self.has_died:
            return False
        return now - self.heard_at < timeout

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
        if self.has_died:
            return "has died"
        return f"has been silent for {now - self.heard_at:.1f} s"

    def revoke(self) -> None:
        self.revoked_term = self.renewal.term
        self._orphans.clear()

    def new_orphans(self) -> set[OpenGoal]:
        """The goals that are yet to be cancelled. A node that just wakes may announce one more."""
        orphans = set(self.renewal.goals) - self._orphans if self.revoked else set()
        self._orphans |= orphans
        return orphans


class Reports:
    """What the watchdog publishes: its answer to the mission, twist_mux's lock, `/diagnostics`."""

    def __init__(self, node: Node, lock_topic: str, alarm: Alarm) -> None:
        self._node = node
        self._alarm = alarm
        plain = Qos("reliable", "volatile", 5)
        self._answer = advertise(node, String, WATCHDOG_TOPIC, plain)
        self._lock = advertise(node, Bool, lock_topic, LATCHED)
        self._diagnostics = advertise(node, DiagnosticArray, "/diagnostics", plain)
        self._answered_at = self._fed_at = self._diagnosed_at = -math.inf
        self._locked, self._cause = True, ""

    def update(
        self, report: WatchdogReport, nodes: int, now: float, *, answer_due: bool, locked: bool
    ) -> None:
        """Publish what is due. `nodes` is the number of mission nodes that are alive."""
        changed, self._cause = self._cause != self._alarm.cause, self._alarm.cause
        if changed or answer_due or now - self._answered_at >= _ANSWER_SECONDS:
            self._answered_at = now
            self._answer.publish(String(data=to_json(report)))
        self._locked = locked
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
        if self._alarm.mismatch is not None:
            return DiagnosticStatus.ERROR, printable(str(self._alarm.mismatch))
        if not nodes:
            return DiagnosticStatus.WARN, "no mission node"
        if missing := self._alarm.unreachable_stops():
            return DiagnosticStatus.WARN, f"nothing takes the stop call at {', '.join(missing)}"
        return DiagnosticStatus.OK, "guarding"


class Guard:
    """The watchdog of one namespace. It judges every mission node that it hears there."""

    is_standalone = True

    def __init__(self, node: Node, settings: WatchdogSettings) -> None:
        self.timeout = settings.timeout
        self._log = node.get_logger()
        self._inbox = Inbox(node, String, LEASE_TOPIC, Qos("reliable", "transient_local", 1000))
        self.alarm = Alarm(node, settings.stop)
        self._reports = Reports(node, settings.lock_topic, self.alarm)
        self._holders: dict[str, Holder] = {}
        self._alive: set[str] = set()
        self._said_unreadable = False
        # Known only of a process that has started the watchdog. Any other is just silent.
        self._node_has_died = False

    def needed(self) -> bool:
        """Whether a mission is under way, or the robot is still being stopped."""
        return any(holder.is_armed for holder in self._holders.values()) or self.alarm.stopping()

    def is_done(self) -> bool:
        """Whether it may end without being asked to."""
        return False

    def poll(self, judging: bool) -> None:
        """Read leases, judge, and report. Without `judging`, silence raises no alarm."""
        texts = self._new_leases()
        now = time.monotonic()
        for text in texts:
            self._take(text, now)
        for holder in self._holders.values():
            holder.has_died = self._node_has_died
            if judging and (fault := holder.fault(now, self.timeout)):
                holder.revoke()
                self.alarm.begin(f"the mission node {fault}", now)
            self.alarm.cancel(holder.new_orphans(), now)
        if judging:
            self._follow_holders(now)
        self.alarm.poll(now)
        if self.alarm.cause and self._may_go_on():
            self.alarm.end()
        self._reports.update(
            self._report(), len(self._alive), now, answer_due=bool(texts), locked=self._locks()
        )

    def close(self) -> None:
        self._reports.close(self._report(closing=True))

    def _new_leases(self) -> list[str]:
        return [message.data for message in self._inbox.take()]

    def _locks(self) -> bool:
        """Until a mission node is heard, a goal from before this process began may be running."""
        return bool(self.alarm.cause) or not self._holders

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
        self.alarm.prepare({name for key in alive for name in self._holders[key].renewal.servers})

    def _may_go_on(self) -> bool:
        """The goals are cancelled, and a node with a valid lease has spoken since the alarm."""
        since = self.alarm.raised_at
        valid = (each.heard_at > since and not each.revoked for each in self._holders.values())
        return any(valid) and not self.alarm.unconfirmed()

    def _report(self, closing: bool = False) -> WatchdogReport:
        holders = self._holders.items()
        heard = {key: each.renewal.stamp for key, each in holders}
        revoked = {key: each.revoked_term for key, each in holders if each.revoked_term}
        return WatchdogReport(
            self.timeout, heard, revoked, closing, bool(self.alarm.cause), self.is_standalone
        )


class Parent(NamedTuple):
    """The mission node that started this process."""

    holder: str
    process: int
    # It carries the node's renewals, from before this process began.
    link: socket.socket


class OwnGuard(Guard):
    """The guard of the one mission node that started this process. It ends after that node."""

    is_standalone = False

    def __init__(self, node: Node, settings: WatchdogSettings, parent: Parent) -> None:
        super().__init__(node, settings)
        self._parent = parent
        self._other_watchdogs = Inbox(node, String, WATCHDOG_TOPIC, Qos("reliable", "volatile", 10))
        self._successor_heard_at = self._standalone_heard_at = self._other_alarm_at = -math.inf
        self._standalone_since = math.inf

    def needed(self) -> bool:
        if any(holder.is_armed for holder in self._holders.values()) or self.alarm.unconfirmed():
            return True
        is_recent = time.monotonic() - self.alarm.raised_at < _PATIENCE_SECONDS
        return is_recent and self.alarm.unfinished()

    def is_done(self) -> bool:
        if self._node_has_died:
            return not self.needed()
        return self._is_relieved() and not (self.alarm.cause or self.alarm.unfinished())

    def close(self) -> None:
        if not self._is_relieved():
            super().close()

    def _is_relieved(self) -> bool:
        """Whether a standalone watchdog guards the node, and the node has had time to hear it."""
        now = time.monotonic()
        is_there = now - self._standalone_heard_at < _HEARD_SECONDS
        return is_there and now - self._standalone_since >= _HEARD_SECONDS

    def _new_leases(self) -> list[str]:
        self._hear_others()
        # In this order, so that a dead node's last renewal has been read when it is judged.
        self._node_has_died = os.getppid() != self._parent.process
        texts = []
        with suppress(BlockingIOError):
            while True:
                texts.append(self._parent.link.recv(_LONGEST_RENEWAL).decode())
        return texts[-1:]

    def _hear_others(self) -> None:
        now = time.monotonic()
        for text in super()._new_leases():
            renewal = None if self._parent.holder in text else from_json(Renewal, text)
            if renewal is not None and not (renewal.lost or renewal.closing):
                self._successor_heard_at = now
        for message in self._other_watchdogs.take():
            report = from_json(WatchdogReport, message.data)
            if report is None:
                continue
            guards_parent = self._parent.holder in report.heard
            if guards_parent and report.standalone:
                if now - self._standalone_heard_at >= _HEARD_SECONDS:
                    self._standalone_since = now
                self._standalone_heard_at = -math.inf if report.closing else now
            elif report.alarm and not guards_parent:
                self._other_alarm_at = now

    def _locks(self) -> bool:
        """The watchdog of the node's predecessor may still be stopping the robot."""
        return super()._locks() or time.monotonic() - self._other_alarm_at < _HEARD_SECONDS

    def _may_go_on(self) -> bool:
        has_successor = self._node_has_died and self._successor_heard_at > self.alarm.raised_at
        return super()._may_go_on() or (has_successor and not self.alarm.unconfirmed())


def _has_valid_names(renewal: Renewal) -> bool:
    try:
        for name in (*renewal.servers, *(goal.server for goal in renewal.goals)):
            checked_name(name)
    except ValueError:
        return False
    return True
