"""The mission node: it ticks one mission at a time, on one thread."""

from __future__ import annotations

import math
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import methodcaller
from typing import Any, Protocol

from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.parameter import Parameter

from bt_mission.engine.errors import InputError
from bt_mission.loading.factory import BaseFactory
from bt_mission.ros.settings import Config
from bt_mission.ros.transport.connections import Connections
from bt_mission.ros.transport.topics import TopicWriter
from bt_mission.runtime.bridge import Bridge
from bt_mission.runtime.controls import Controls
from bt_mission.runtime.diagnostics import Diagnostics
from bt_mission.runtime.loader import Order, load_mission
from bt_mission.runtime.mission import Mission, RefusedError
from bt_mission.runtime.pacing import MESSAGE_COST, RESULT_COST, WakeBudget
from bt_mission.runtime.parameters import checked_value, declare_parameters, parameter
from bt_mission.runtime.status import StatusPublisher

PrepareFactory = Callable[[str | None, Sequence[str]], tuple[BaseFactory, Config]]

_POLL_SECONDS = 0.1
_SOON_SECONDS = 0.01
_DRAIN_SECONDS = 0.15
_UPDATE = methodcaller("update")


class Watcher(Protocol):
    """A viewer inside the node's process. One that raises is dropped; the mission goes on."""

    def follow(self, mission: Mission) -> None:
        """A new mission is about to start."""

    def update(self) -> None:
        """Runs about ten times a second, and when a mission has finished."""

    def close(self) -> None: ...


class MissionNode(Node):
    def __init__(
        self, prepare_factory: PrepareFactory, defaults: Mapping[str, Any], **options: Any
    ) -> None:
        """`defaults` are values for the parameters; `options` go to rclpy's Node."""
        super().__init__("mission", **options)
        declare_parameters(self, defaults)
        self.mission: Mission | None = None
        self.watchers: list[Watcher] = []
        self._factory, config = prepare_factory(
            parameter(self, "config") or None, parameter(self, "plugins")
        )
        self.connections = Connections(self, config, lambda: self._wake(RESULT_COST), self._wake)
        self._bridge = Bridge(self.connections)
        self._status = StatusPublisher(self)
        self._budget = WakeBudget()
        self._advancing = self._closing = False
        # The cost of the wake-up that is waiting to be served; zero for none.
        self._woken = 0.0
        self._start_timers(1 / parameter(self, "tick_rate"))
        self.add_on_set_parameters_callback(self._check_parameters)
        Controls(self)

    def _start_timers(self, tick_period: float) -> None:
        # Steady time: ticks and the transport's deadlines go on while a simulator is paused.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._diagnostics = Diagnostics(self, self.connections, tick_period)
        self._beats_per_tick = math.ceil(tick_period / _POLL_SECONDS - 1e-9)
        self._beats_per_poll = max(1, round(_POLL_SECONDS / tick_period))
        self._beats = 0
        self.create_timer(tick_period / self._beats_per_tick, self._on_beat, clock=steady)
        self._soon = self.create_timer(_SOON_SECONDS, self._on_soon, clock=steady)
        self._soon_armed = True

    @property
    def busy(self) -> bool:
        return self.mission is not None and not self.mission.finished

    def start(self) -> None:
        """Load the mission that the parameters name. Raises InputError or RefusedError."""
        if self._closing:
            raise RefusedError("the node is shutting down")
        if self.mission is not None and self.busy:
            raise RefusedError(f"a mission is {self.mission.state}; abort it first")
        order = Order(*(parameter(self, name) for name in Order._fields))
        mission = self.mission = load_mission(order, self._factory, self.connections, self._bridge)
        self.set_parameters([Parameter(name, value=False) for name in ("resume", "start_over")])
        mission.tree.on_wake = self._wake
        mission.set_breakpoints(parameter(self, "breakpoints"))
        self._status.follow(mission)
        self._tell_watchers(lambda watcher: watcher.follow(mission))

    def shut_down(self, why: str, seconds: float) -> None:
        """Abort the mission and start no other. Spin on until the node is no longer `busy`."""
        self._closing = True
        if self.mission is not None:
            with self.without_ticks():
                self.mission.shut_down(why, seconds)
            self.advance()

    @contextmanager
    def without_ticks(self) -> Iterator[None]:
        """Hold wake-ups back. A halt, for one, wakes the tree before it has reached every node."""
        before, self._advancing = self._advancing, True
        try:
            yield
        finally:
            self._advancing = before

    def close(self) -> None:
        self._tell_watchers(lambda watcher: watcher.close())
        deadline = time.monotonic() + _DRAIN_SECONDS
        self._status.drain(Duration(nanoseconds=int(_DRAIN_SECONDS * 1e9)))
        for writer in self.connections.entities(TopicWriter):
            writer.drain(max(0.01, deadline - time.monotonic()))
        self.destroy_node()

    def advance(self) -> None:
        """Tick now, and again for as long as the tree asks and the budget allows."""
        mission = self.mission
        if mission is not None and not mission.finished:
            self._advancing = True
            try:
                self._woken = 0.0
                mission.advance()
                while self._woken and not mission.finished and self._afford_wake(mission):
                    self._woken = 0.0
                    mission.advance()
            finally:
                self._advancing = False
            if mission.finished:
                self._woken = 0.0
                self._tell_watchers(_UPDATE)
        if self._status.update() or self._woken:
            self._call_soon()

    def _wake(self, cost: float = MESSAGE_COST) -> None:
        mission = self.mission
        if mission is None or mission.finished or mission.state == "paused":
            return
        self._woken = min(self._woken or cost, cost)
        if self._advancing:
            return
        if self._afford_wake(mission):
            self.advance()
        else:
            self._call_soon()

    def _afford_wake(self, mission: Mission) -> bool:
        return self._budget.spend(self._woken, mission.tick_seconds)

    def _call_soon(self) -> None:
        if not self._soon_armed:
            self._soon_armed = True
            self._soon.reset()

    def _on_soon(self) -> None:
        self._soon.cancel()
        self._soon_armed = False
        if self._woken:
            self._wake(self._woken)
        if self._status.update():
            self._call_soon()

    def _on_beat(self) -> None:
        self._beats += 1
        polling = self._beats % self._beats_per_poll == 0
        if polling:
            # As `without_ticks`, which would cost more than the poll does.
            self._advancing = True
            try:
                self.connections.poll()
            finally:
                self._advancing = False
        running = self.mission is not None and self.mission.state == "running"
        if self._woken or not running or self._beats % self._beats_per_tick == 0:
            self.advance()
        elif self._status.update():
            self._call_soon()
        if polling:
            self._diagnostics.update(self.mission)
            self._tell_watchers(_UPDATE)

    def _check_parameters(self, changed: list[Parameter]) -> SetParametersResult:
        for each in changed:
            if each.value is None:
                return SetParametersResult(successful=False, reason=f"'{each.name}' needs a value")
        try:
            values = {each.name: checked_value(each.name, each.value) for each in changed}
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if isinstance(values.get("use_sim_time"), bool):
            self.connections.use_sim_time(values["use_sim_time"])
        mission = self.mission
        if "breakpoints" in values and mission is not None and mission.state != "stopping":
            mission.set_breakpoints(values["breakpoints"])
            self._status.touch()
        return SetParametersResult(successful=True)

    def _tell_watchers(self, tell: Callable[[Watcher], None]) -> None:
        for watcher in list(self.watchers):
            try:
                tell(watcher)
            except Exception:
                self.watchers.remove(watcher)
                self.get_logger().error(f"A viewer failed and is dropped: {traceback.format_exc()}")
