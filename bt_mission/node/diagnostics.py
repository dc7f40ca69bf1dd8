"""`/diagnostics`: the mission's state, its alerts, its tick time, its servers and its topics."""

from __future__ import annotations

import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from bt_mission.config.general import Qos
from bt_mission.engine.errors import printable
from bt_mission.mission.mission import Mission
from bt_mission.protocol.alerts import Alert, AlertKind
from bt_mission.protocol.states import MissionState
from bt_mission.ros.transport.connections import Connections
from bt_mission.ros.transport.qos import advertise
from bt_mission.ros.transport.services import ServiceClient
from bt_mission.ros.transport.topics import TopicReader, TopicWriter

_INTERVAL = 1.0
_BLOCKED_SECONDS = 10.0
OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class Diagnostics:
    """Publishes the node's health each second and when an alert changes, if anyone subscribes."""

    def __init__(self, node: Node, connections: Connections, tick_period: float) -> None:
        self._node = node
        self._connections = connections
        self._tick_period = tick_period
        self._publisher = advertise(
            node, DiagnosticArray, "/diagnostics", Qos("reliable", "volatile", 5)
        )
        self._published_at = 0.0
        self._slowest_tick = 0.0
        self._clock_reading = -1.0
        self._blocked = "", 0.0
        self._alerts: tuple[Alert, ...] = ()

    def note_blocked(self, leaf: str) -> None:
        """Name the leaf in the next reports. Any thread may call this."""
        self._blocked = leaf, time.monotonic() + _BLOCKED_SECONDS

    def update(self, mission: Mission | None, rival: str, alerts: tuple[Alert, ...]) -> None:
        if mission is not None and mission.state is MissionState.RUNNING:
            self._slowest_tick = max(self._slowest_tick, mission.tick_seconds)
        now = time.monotonic()
        if now - self._published_at < _INTERVAL and alerts == self._alerts:
            return
        self._published_at, self._alerts = now, alerts
        if self._publisher.get_subscription_count():
            report = DiagnosticArray(
                status=[self._mission(mission), self._ticks(), self._servers(now), self._topics()]
            )
            report.status.append(
                self._status("namespace", ERROR if rival else OK, rival or "ok", {})
            )
            report.status.append(self._alerts_status())
            report.header.stamp = self._node.get_clock().now().to_msg()
            self._publisher.publish(report)
        self._slowest_tick = 0.0

    def _mission(self, mission: Mission | None) -> DiagnosticStatus:
        if mission is None:
            return self._status("state", OK, "idle", {})
        level = {MissionState.FAILED: ERROR, MissionState.ABORTED: WARN}.get(mission.state, OK)
        message = f"{mission.state}: {mission.message}" if mission.message else mission.state.value
        return self._status("state", level, message, {"tree": mission.tree.name, "run": mission.id})

    def _alerts_status(self) -> DiagnosticStatus:
        values: dict[str, str] = {}
        for alert in self._alerts:
            values.setdefault(alert.kind, printable(alert.message))
        level = WARN if values else OK
        # With a bad edit alone, the robot still works.
        if values.keys() - {AlertKind.EDIT_NOT_IN_FORCE.value}:
            level = ERROR
        return self._status("alerts", level, " ".join(values.values()) or "none", values)

    def _ticks(self) -> DiagnosticStatus:
        reading, before = self._connections.clock(), self._clock_reading
        self._clock_reading = reading
        problem = ""
        if self._slowest_tick > self._tick_period:
            problem = "a tick takes longer than its period"
        elif reading == before:
            problem = "the ROS clock stands still"
        values = {"slowest tick, ms": f"{self._slowest_tick * 1e3:.3f}"}
        leaf, until = self._blocked
        if time.monotonic() < until:
            problem, values["blocked by"] = f"{leaf} blocked the mission", leaf
        return self._status("ticks", WARN if problem else OK, problem or "on time", values)

    def _servers(self, now: float) -> DiagnosticStatus:
        servers = [(each.name, each.presence) for each in self._connections.trackers]
        servers += [(s.name, s.presence) for s in self._connections.entities(ServiceClient)]
        values = {
            name: "ok" if presence.check(now) else presence.mismatch(now) or "missing"
            for name, presence in servers
        }
        return self._summary("servers", values)

    def _topics(self) -> DiagnosticStatus:
        values = {reader.name: _freshness(reader) for reader in self._connections.readers}
        for writer in self._connections.entities(TopicWriter):
            if mismatch := writer.mismatch():
                values[writer.name] = mismatch
        return self._summary("topics", values)

    def _summary(self, name: str, values: dict[str, str]) -> DiagnosticStatus:
        faults = [f"{key}: {value}" for key, value in values.items() if value != "ok"]
        return self._status(name, WARN if faults else OK, "; ".join(faults) or "ok", values)

    def _status(
        self, name: str, level: bytes, message: str, values: dict[str, str]
    ) -> DiagnosticStatus:
        return DiagnosticStatus(
            level=level,
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: {name}",
            message=message.encode(errors="replace").decode(),
            hardware_id=self._node.get_namespace(),
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )


def _freshness(reader: TopicReader) -> str:
    if reader.message is None:
        return f"no message ({reader.diagnose()})"
    return f"stale for {reader.age():.1f} s" if reader.age() > reader.max_age else "ok"
