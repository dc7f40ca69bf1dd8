"""When a mission is ticked: by the timer, or at once when something wakes it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock, get_ident

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from bt_mission.protocol.states import MissionState
from bt_mission.runtime.mission import Mission
from bt_mission.runtime.pacing import MESSAGE_COST, WakeBudget
from bt_mission.runtime.stalls import Stalls

_POLL_SECONDS = 0.1
_SOON_SECONDS = 0.01


class Ticker:
    """Ticks the node's mission by a timer, and at once when something wakes it."""

    def __init__(
        self,
        node: Node,
        tick_period: float,
        *,
        beat: Callable[[], None],
        poll: Callable[[], None],
        publish: Callable[[], bool],
        report: Callable[[], None],
        finish: Callable[[Mission], None],
    ) -> None:
        """`beat` runs first on each beat: ten times a second or more, whatever the mission does.

        About ten times a second, `poll` runs before the tick and `report` after it. `publish`
        follows every tick, and returns true to be called again soon.
        """
        self.mission: Mission | None = None
        self.stalls = Stalls()
        self._beat = beat
        self._poll, self._publish, self._report, self._finish = poll, publish, report, finish
        self._budget = WakeBudget()
        self._held = self._closed = False
        # The cost of the wake-up that is waiting to be served; zero for none.
        self._woken = 0.0
        self._beats_per_tick = math.ceil(tick_period / _POLL_SECONDS - 1e-9)
        self._beats_per_poll = max(1, round(_POLL_SECONDS / tick_period))
        self._beats = 0
        self._poll_due = False
        # Steady time: ticks and the transport's deadlines go on while a simulator is paused.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        node.create_timer(tick_period / self._beats_per_tick, self._on_beat, clock=steady)
        self._soon = node.create_timer(_SOON_SECONDS, self._on_soon, clock=steady)
        self._soon_armed = True
        self._thread = get_ident()
        self._guard = node.create_guard_condition(self.wake)
        self._guard_lock = RLock()

    def is_woken(self) -> bool:
        """Whether a wake-up is waiting to be served."""
        return self._woken > 0

    def follow(self, mission: Mission) -> None:
        """Tick this mission from now on."""
        self.mission = mission
        mission.tree.on_wake = self.wake
        self.wake_through_executor()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Hold wake-ups back. A halt, for one, wakes the tree before it has reached every node."""
        before, self._held = self._held, True
        try:
            yield
        finally:
            self._held = before

    def close(self) -> None:
        with self._guard_lock:
            self._closed = True

    def wake(self, cost: float = MESSAGE_COST) -> None:
        """Ask for a tick. Any thread may, at any time; the tick is on the node's thread."""
        if get_ident() != self._thread:
            return self.wake_through_executor()
        mission = self.mission
        if mission is None or mission.finished or mission.state is MissionState.PAUSED:
            return
        self._woken = min(self._woken or cost, cost)
        if self._held:
            return
        if self._budget.spend(self._woken, mission.tick_seconds):
            self.advance()
        else:
            self._call_soon()

    def advance(self) -> None:
        """Tick now, and again for as long as the tree asks and the budget allows."""
        mission = self.mission
        if mission is not None and not mission.finished:
            self._woken = self._woken or MESSAGE_COST
            # As `held`, which would cost more than a small tick does.
            self._held = True
            try:
                self._tick_while_woken(mission)
            finally:
                self._held = False
            if mission.finished:
                self._woken = 0.0
                self._finish(mission)
        if self._publish() or self._woken:
            self._call_soon()

    def _tick_while_woken(self, mission: Mission) -> None:
        while not self.stalls.catching_up():
            self._woken = 0.0
            mission.advance()
            again = self._woken and not mission.finished
            if not again or not self._budget.spend(self._woken, mission.tick_seconds):
                return

    def wake_through_executor(self) -> None:
        """Ask for a tick in the executor's next round, and not within this call."""
        with self._guard_lock:
            if not self._closed:
                self._guard.trigger()

    def _call_soon(self) -> None:
        if not self._soon_armed:
            self._soon_armed = True
            self._soon.reset()

    def _on_soon(self) -> None:
        self._soon.cancel()
        self._soon_armed = False
        self.stalls.count_round()
        if self._poll_due:
            self._serve_beat(tick=False)
        elif self._woken:
            self.wake(self._woken)
        if self._publish():
            self._call_soon()

    def _on_beat(self) -> None:
        self._thread = get_ident()
        self.stalls.beat()
        with self.held():
            self._beat()
        self._beats += 1
        self._poll_due |= self._beats % self._beats_per_poll == 0
        self._serve_beat(tick=self._beats % self._beats_per_tick == 0)

    def _serve_beat(self, tick: bool) -> None:
        polling = self._poll_due and not self.stalls.catching_up()
        if polling:
            self._poll_due, self._held = False, True
            try:
                self._poll()
            finally:
                self._held = False
        running = self.mission is not None and self.mission.state is MissionState.RUNNING
        if tick or self._woken or not running:
            self.advance()
        if polling:
            self._report()
        if self._poll_due or (not tick and self._publish()):
            self._call_soon()
