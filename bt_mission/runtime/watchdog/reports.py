"""What the watchdog publishes: its answer to the mission, twist_mux's lock, and `/diagnostics`."""

from __future__ import annotations

import math

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Bool, String

from bt_mission.protocol.lease import WATCHDOG_TOPIC, WatchdogReport
from bt_mission.protocol.wire import to_json
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import LATCHED, advertise
from bt_mission.runtime.watchdog.alarm import Alarm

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
