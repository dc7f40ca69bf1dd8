"""The thread that talks to ROS. The server's event loop reaches the robots only through it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from rclpy.node import Node

from bt_mission.client.connection import Connection
from bt_mission.client.robot import Robots
from bt_mission.protocol.requests import Reply
from bt_mission.ui.web.robot_view import RobotView
from bt_mission.ui.web.sensors import Site
from bt_mission.ui.web.updates import ChangeDetector, Updates

_ROUND_SECONDS, _POLL_SECONDS, _DISCOVERY_SECONDS = 0.025, 0.1, 0.5
_Result = TypeVar("_Result")


class RosThread:
    """The console's connection to the robots.

    Make it on the event loop. `run` is the thread; the coroutines are for the loop.
    """

    def __init__(self, updates: Updates) -> None:
        # Replaced as a whole, so that the loop may read it.
        self.views: dict[str, RobotView] = {}
        self._updates, self._loop = updates, asyncio.get_running_loop()
        self._connection = Connection("mission_web")
        self._polled = Node("mission_web_sensors", start_parameter_services=False)
        self._changed: set[str] = set()
        self._robots = Robots(self._connection, lambda robot: self._changed.add(robot.namespace))
        self._site = Site(self._polled, "")
        self._calls: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._changes = ChangeDetector()
        self._due: dict[Callable[[], None], float] = {}

    def run(self, stopped: Callable[[], bool]) -> None:
        """Serve the connection and push changes, until `stopped()`."""
        try:
            while not stopped():
                self._rest()
                self._connection.serve()
                self._push()
                self._every(_DISCOVERY_SECONDS, self._discover)
                self._every(_POLL_SECONDS, self._poll)
        finally:
            self._connection.close()
            self._polled.destroy_node()

    async def call(self, start: Callable[[Callable[[_Result], None]], None]) -> _Result:
        """Run `start` on the thread, and give what that passes to its argument, then or later."""
        future: asyncio.Future[_Result] = self._loop.create_future()

        def settle(result: _Result) -> None:
            if not future.done():
                future.set_result(result)

        def finish(result: _Result) -> None:
            self._loop.call_soon_threadsafe(settle, result)

        self._calls.put(lambda: start(finish))
        return await future

    async def ask(self, view: RobotView, command: str, fields: dict[str, Any]) -> Reply:
        """Send a request to a robot, and give its reply or a `NoReply`."""
        return await self.call(lambda finish: view.robot.ask(command, fields, finish))

    def _rest(self) -> None:
        """Messages are left to gather: rclpy's wait costs as much for one as for a fleet's."""
        with suppress(Empty):
            self._calls.get(timeout=_ROUND_SECONDS)()
        for _ in range(self._calls.qsize()):
            self._calls.get()()

    def _every(self, seconds: float, work: Callable[[], None]) -> None:
        if time.monotonic() >= self._due.get(work, 0.0):
            work()
            self._due[work] = time.monotonic() + seconds

    def _discover(self) -> None:
        if self._robots.discover():
            self.views = {
                name: self.views.get(name) or RobotView(robot, self._polled, self._site)
                for name, robot in self._robots.by_name.items()
            }

    def _poll(self) -> None:
        self._site.poll()
        for name, view in self.views.items():
            view.poll(name in self._updates.watched, is_alone=len(self.views) == 1)
        self._changed.update(self.views)
        self._push(is_needed=True)

    def _push(self, is_needed: bool = False) -> None:
        changes = [
            change
            for name in self._changed & self.views.keys()
            for change in self._changes.of(name, self.views[name].parts(), len(self.views))
        ]
        self._changed.clear()
        if changes or is_needed:
            self._loop.call_soon_threadsafe(self._updates.take, changes, time.monotonic())
