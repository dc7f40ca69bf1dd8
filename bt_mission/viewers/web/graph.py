"""The thread that talks to ROS. The server's event loop reaches the robots only through it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from bt_mission.protocol.requests import Reply
from bt_mission.protocol.wire import to_json
from bt_mission.viewers.live import Fleet
from bt_mission.viewers.web.hub import Hub
from bt_mission.viewers.web.robot_view import RobotView
from bt_mission.viewers.web.sensors import Site

_PUSH_SECONDS, _POLL_SECONDS, _DISCOVERY_SECONDS = 0.03, 0.1, 0.5
_Result = TypeVar("_Result")


class Graph:
    """Make it on the event loop. `run` is the thread; the coroutines are for the loop."""

    def __init__(self, hub: Hub) -> None:
        # Replaced as a whole, so that the loop may read it.
        self.views: dict[str, RobotView] = {}
        self._hub, self._loop = hub, asyncio.get_running_loop()
        self._node = Node("mission_web", start_parameter_services=False)
        self._polled = Node("mission_web_sensors", start_parameter_services=False)
        self._changed: set[str] = set()
        self._fleet = Fleet(self._node, lambda robot: self._changed.add(robot.namespace))
        self._site = Site(self._polled, "")
        self._calls: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._pushed: dict[tuple[str, str], Any] = {}
        self._due: dict[Callable[[], None], float] = {}

    def run(self, stopped: Callable[[], bool]) -> None:
        executor = SingleThreadedExecutor()
        executor.add_node(self._node)
        try:
            while not stopped():
                executor.spin_once(timeout_sec=_PUSH_SECONDS / 2)
                while not self._calls.empty():
                    self._calls.get()()
                self._every(_DISCOVERY_SECONDS, self._discover)
                self._every(_POLL_SECONDS, self._poll)
                self._every(_PUSH_SECONDS, self._push)
        finally:
            executor.shutdown()
            self._node.destroy_node()
            self._polled.destroy_node()

    async def call(self, start: Callable[[Callable[[_Result], None]], None]) -> _Result:
        """Runs `start` on the thread, and gives what that passes to its argument, then or later."""
        future: asyncio.Future[_Result] = self._loop.create_future()

        def settle(result: _Result) -> None:
            if not future.done():
                future.set_result(result)

        def finish(result: _Result) -> None:
            self._loop.call_soon_threadsafe(settle, result)

        self._calls.put(lambda: start(finish))
        return await future

    async def ask(self, view: RobotView, command: str, fields: dict[str, Any]) -> Reply:
        return await self.call(lambda finish: view.robot.ask(command, fields, finish))

    def _every(self, seconds: float, work: Callable[[], None]) -> None:
        if time.monotonic() >= self._due.get(work, 0.0):
            work()
            self._due[work] = time.monotonic() + seconds

    def _discover(self) -> None:
        if self._fleet.discover():
            self.views = {
                name: self.views.get(name) or RobotView(robot, self._polled, self._site)
                for name, robot in self._fleet.robots.items()
            }

    def _poll(self) -> None:
        self._site.poll()
        for name, view in self.views.items():
            view.poll(name in self._hub.watched, is_alone=len(self.views) == 1)
        self._changed.update(self.views)
        self._loop.call_soon_threadsafe(self._hub.beat)

    def _push(self) -> None:
        news: dict[tuple[str, str], str | None] = {}
        for name in self._changed & self.views.keys():
            parts = self.views[name].parts()
            for part in Hub.DETAILS - parts.keys():
                if self._pushed.pop((name, part), self) is not self:
                    news[name, part] = None
            for part, value in parts.items():
                known = self._pushed.get((name, part), self)
                if known is not value and known != value:
                    self._pushed[name, part], news[name, part] = value, to_json(value)
        self._changed.clear()
        if news:
            self._loop.call_soon_threadsafe(self._hub.take, news)
