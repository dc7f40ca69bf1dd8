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
from bt_mission.client.faults import FaultInjector
from bt_mission.client.robot import Robot, Robots
from bt_mission.protocol.requests import Reply
from bt_mission.ui.web.known_robots import KnownRobots, StateFolder
from bt_mission.ui.web.robot_view import RobotView
from bt_mission.ui.web.sensors import Site
from bt_mission.ui.web.updates import ChangeDetector, Updates

_ROUND_SECONDS, _POLL_SECONDS, _DISCOVERY_SECONDS = 0.025, 0.1, 0.5
_SIMULATORS_SECONDS = 2.0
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
        self.faults = FaultInjector(self._connection)
        self.known = KnownRobots(self._connection.node.context.get_domain_id())
        # Removed by an operator. They are still listened for, and are back once they are heard.
        self._removed: dict[str, RobotView] = {}
        for name in self.known.folders:
            self._robots.follow(name)

    def run(self, stopped: Callable[[], bool]) -> None:
        """Serve the connection and push changes, until `stopped()`."""
        try:
            while not stopped():
                self._rest()
                self._connection.serve()
                self._push()
                self._every(_DISCOVERY_SECONDS, self._discover)
                self._every(_SIMULATORS_SECONDS, self._find_simulators)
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

    def remove(self, name: str, finish: Callable[[None], None]) -> None:
        """Forget a silent robot, here and on every page. It is for `call`."""
        if name in self.views:
            self._removed[name] = self.views[name]
            self.views = {each: view for each, view in self.views.items() if each != name}
            self.known.forget(name)
            changes = self._changes.of(name, {}, len(self.views))
            self._loop.call_soon_threadsafe(self._updates.take, changes, time.monotonic())
        finish(None)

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
        self._robots.discover()
        views = self.views | self._removed
        self._removed = {name: view for name, view in self._removed.items() if view.robot.silent}
        self.views = {
            name: views.get(name) or self._new_view(robot)
            for name, robot in self._robots.by_name.items()
            if name not in self._removed
        }
        for name, view in self.views.items():
            if queue := view.robot.queue:
                self.known.note(name, StateFolder(queue.folder, queue.folder_id))

    def _new_view(self, robot: Robot) -> RobotView:
        return RobotView(robot, self._polled, self._site, robot.namespace in self.known.folders)

    def _find_simulators(self) -> None:
        simulated = self.faults.simulated_robots()
        for name, view in self.views.items():
            view.is_simulated = name in simulated

    def _poll(self) -> None:
        self._site.poll()
        heard = [name for name, view in self.views.items() if view.robot.status is not None]
        for name, view in self.views.items():
            view.robot.watch_values(name in self._updates.values_watched)
            view.poll(name in self._updates.watched, is_alone=heard == [name])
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
