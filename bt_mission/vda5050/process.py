"""The wiring and the loop of `bt-mission vda5050`."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from std_msgs.msg import String

from bt_mission.client.connection import Connection
from bt_mission.client.robot import Robot
from bt_mission.config.skills import BatterySettings, NavigationSettings
from bt_mission.config.vda5050 import Vda5050Settings
from bt_mission.engine.errors import printable
from bt_mission.protocol.orders import MASTER_CONTROL_TOPIC, MasterControlLink
from bt_mission.protocol.wire import to_json
from bt_mission.ros.transport.qos import LATCHED, advertise
from bt_mission.vda5050.adapter import Adapter
from bt_mission.vda5050.broker import ORDER, Broker
from bt_mission.vda5050.sensors import Sensors

_POLL_SECONDS = 0.1
_LINK_SECONDS = 1.0
# How long the first state waits for a pose, a battery reading and the idle mission's end.
_DISCOVERY_SECONDS = 5.0


class Process:
    """Serves the robot in the connection's namespace. It raises InputError."""

    def __init__(
        self,
        connection: Connection,
        settings: Vda5050Settings,
        navigation: NavigationSettings,
        battery: BatterySettings,
        password: str,
    ) -> None:
        node = connection.node
        self._connection, self._settings, self._log = connection, settings, node.get_logger()
        self._broker = Broker(settings, password, node.create_guard_condition(lambda: None).trigger)
        self._robot = Robot(connection, node.get_namespace(), self._note_change)
        self._adapter = Adapter(settings, self._robot, self._broker, self._log)
        self._robot.watch_order()
        self._sensors = Sensors(node, navigation, battery)
        self._link = advertise(node, String, MASTER_CONTROL_TOPIC, LATCHED)
        self._read_at = self._link_at = -math.inf
        self._connections = 0
        self._problem = self._broker.problem

    def run(self, is_stopped: Callable[[], bool]) -> None:
        """Wait for the robot, and then serve it until the process is stopped."""
        adapter, has_said = self._adapter, False
        began = ready_at = time.monotonic()
        while not is_stopped():
            self._serve()
            if not adapter.is_ready:
                ready_at = time.monotonic()
            is_late = time.monotonic() - ready_at > _DISCOVERY_SECONDS
            has_readings = adapter.readings.is_localized and adapter.readings.charge is not None
            takes_orders = adapter.status is not None and adapter.status.is_automatic
            if adapter.is_ready and ((has_readings and takes_orders) or is_late):
                break
            if not (adapter.is_ready or has_said) and ready_at - began > _DISCOVERY_SECONDS:
                has_said = True
                self._log.info(f"Waiting for bt-mission serve in '{self._robot.namespace}'")
        else:
            return
        self._broker.start()
        try:
            while not is_stopped():
                self._serve()
        finally:
            self._broker.close()

    def _serve(self) -> None:
        self._connection.serve(max(0.001, self._read_at + _POLL_SECONDS - time.monotonic()))
        if time.monotonic() - self._read_at >= _POLL_SECONDS:
            self._read_sensors()
        self._follow_broker()
        for topic, payload, is_retained in self._broker.take():
            if is_retained:
                self._log.warning(f"Ignored a retained message on {topic}: it may be of any age")
            elif topic == ORDER:
                self._adapter.take_order(payload)
            else:
                self._adapter.take_instant_actions(payload)
        self._adapter.update()
        if time.monotonic() - self._link_at >= _LINK_SECONDS:
            self._publish_link()

    def _read_sensors(self) -> None:
        self._read_at = time.monotonic()
        self._adapter.readings = self._sensors.read()

    def _note_change(self, robot: Robot) -> None:
        if robot.order is not None and robot.order is not self._adapter.status:
            # So that a state which reports a node has the robot at that node.
            self._read_sensors()
            self._adapter.note_status(robot.order)

    def _follow_broker(self) -> None:
        broker = self._broker
        connections, problem = broker.connections, broker.problem
        if connections != self._connections:
            self._adapter.note_connection()
            self._log.info(printable(f"Connected to {broker.address} as {broker.topic}"))
        if problem != self._problem:
            self._link_at = -math.inf
            if problem:
                self._log.warning(printable(f"No broker at {broker.address}: {problem}"))
        self._connections, self._problem = connections, problem

    def _publish_link(self) -> None:
        self._link_at, broker = time.monotonic(), self._broker
        errors = tuple(f"{error.type}: {error.description}" for error in self._adapter.errors())
        link = MasterControlLink(
            broker=str(broker.address),
            topic=broker.topic,
            protocol=self._settings.version,
            is_connected=not self._problem,
            problem=self._problem,
            errors=errors,
        )
        self._link.publish(String(data=to_json(link)))
