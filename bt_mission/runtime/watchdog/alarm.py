"""Stopping the robot: the cancels, the stop calls, and whether the lock may open again."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from rclpy.node import Node

from bt_mission.protocol.lease import OpenGoal
from bt_mission.ros.watchdog_settings import StopCall
from bt_mission.runtime.watchdog.cancels import Canceller
from bt_mission.runtime.watchdog.stops import make_stop


class Alarm:
    def __init__(self, node: Node, stop_calls: Iterable[StopCall]) -> None:
        # Empty while there is no alarm.
        self.cause = ""
        self.count = 0
        self.raised_at = 0.0
        self._node = node
        self._stops = [make_stop(node, call) for call in stop_calls]
        self._cancellers: dict[str, Canceller] = {}

    def prepare(self, servers: Collection[str]) -> None:
        """Keep a client for each of these servers, and for those with a goal to cancel."""
        for server, canceller in list(self._cancellers.items()):
            if server not in servers and not canceller.busy:
                self._cancellers.pop(server).destroy()
        for server in servers:
            self._canceller(server)

    def begin(self, cause: str, now: float) -> None:
        self.cause, self.raised_at = cause, now
        self.count += 1
        self._node.get_logger().error(f"Stopping the robot: {cause}")
        for stop in self._stops:
            stop.begin(now)

    def cancel(self, goals: Iterable[OpenGoal], now: float) -> None:
        for goal in goals:
            self._canceller(goal.server).cancel(goal.uuid, now)

    def poll(self, now: float) -> None:
        for canceller in self._cancellers.values():
            canceller.poll(now)
        for stop in self._stops:
            stop.poll(now)

    def end(self) -> None:
        """A stop call that came later would hit the mission that has gone on."""
        self.cause = ""
        for stop in self._stops:
            stop.due = False
        self._node.get_logger().info("The alarm is over, and the lock is released")

    def stopping(self) -> bool:
        return bool(self.unconfirmed()) or any(stop.due and stop.ready() for stop in self._stops)

    def unconfirmed(self) -> list[str]:
        """The servers that may still run a goal."""
        return [server for server, each in self._cancellers.items() if each.unconfirmed()]

    def unreachable_stops(self) -> list[str]:
        return [stop.name for stop in self._stops if not stop.ready()]

    def _canceller(self, server: str) -> Canceller:
        if server not in self._cancellers:
            self._cancellers[server] = Canceller(self._node, server)
        return self._cancellers[server]
