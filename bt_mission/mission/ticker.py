"""When a mission is ticked: by the timer, or at once when something wakes it."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock, get_ident

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from bt_mission.mission.mission import Mission
from bt_mission.protocol.states import MissionState
from bt_mission.ros.transport.topics import STALL_SECONDS

_PER_SECOND = 100.0
_BURST = 20.0
# Extra ticks of a large tree may take this share of a core.
_CORE_SHARE = 0.2

MESSAGE_COST = 1.0
# Results come no faster than round trips, and each is news.
RESULT_COST = 0.2


class WakeBudget:
    """The limit on ticks between the timer's.

    It is a token bucket: a lone wake-up is served at once, and a flood at a steady rate.
    """

    def __init__(self) -> None:
        self._tokens = _BURST
        self._filled_at = time.monotonic()

    def spend(self, cost: float, tick_seconds: float) -> bool:
        now = time.monotonic()
        self._tokens = min(_BURST, self._tokens + (now - self._filled_at) * _PER_SECOND)
        self._filled_at = now
        if self._tokens <= 0:
            return False
        self._tokens -= min(_BURST, max(cost, tick_seconds * _PER_SECOND / _CORE_SHARE))
        return True


# In a process that was stopped, DDS's own threads need a moment to deliver.
_SHARE_OF_THE_STALL = 0.1
_LONGEST_WAIT = 0.25
# Of the executor. The first may have looked for messages before the stall.
_ROUNDS = 2


class Stalls:
    """Lets waiting messages come before the next tick, after the node's thread was held up.

    rclpy serves timers first. A tick would then find every reading stale, and a poll every answer
    overdue, while they are in the queue.
    """

    def __init__(self) -> None:
        self.alive_at = time.monotonic()
        self._waiting_until = 0.0
        self._rounds = 0

    def beat(self) -> None:
        """Due at least ten times a second."""
        self.catching_up()
        self.alive_at = time.monotonic()

    def count_round(self) -> None:
        """Due in later rounds of the executor, for as long as `catching_up` is true."""
        self._rounds += 1

    def catching_up(self) -> bool:
        """Whether ticks must wait. A new stall does not prolong it, so a slow node ticks too."""
        now = time.monotonic()
        if self._waiting_until:
            self.alive_at = now
            if now >= self._waiting_until and self._rounds >= _ROUNDS:
                self._waiting_until = 0.0
        elif (stall := now - self.alive_at) > STALL_SECONDS:
            self._waiting_until = now + min(_LONGEST_WAIT, stall * _SHARE_OF_THE_STALL)
            self._rounds = 0
        return self._waiting_until > 0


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
        self._advance(mission)
        # The next job too, but no third: jobs that end at once must not keep the executor out.
        if self.mission is not mission:
            self._advance(self.mission)
        if self._publish() or self._woken:
            self._call_soon()

    def _advance(self, mission: Mission | None) -> None:
        if mission is None or mission.finished:
            return
        self._woken = self._woken or MESSAGE_COST
        # As `held`, which would cost more than a small tick does.
        self._held = True
        try:
            self._tick_while_woken(mission)
            mission.update_viewers()
        finally:
            self._held = False
        if mission.finished:
            self._woken = 0.0
            self._finish(mission)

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
        if self._beats % self._beats_per_poll == 0:
            self._poll_due = True
        self._serve_beat(tick=self._beats % self._beats_per_tick == 0)

    def _serve_beat(self, tick: bool) -> None:
        polling = self._poll_due and not self.stalls.catching_up()
        if polling:
            self._poll_due = False
            with self.held():
                self._poll()
        running = self.mission is not None and self.mission.state is MissionState.RUNNING
        if tick or self._woken or not running:
            self.advance()
        if polling:
            self._report()
        if self._poll_due or (not tick and self._publish()):
            self._call_soon()
