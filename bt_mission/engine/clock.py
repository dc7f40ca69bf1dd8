"""Time as a tree sees it."""

from collections.abc import Callable
from threading import Lock

Clock = Callable[[], float]
"""Gives the time in seconds, from any origin."""


class ManualClock:
    """A clock for tests, which moves only when it is told to. Give it to a tree as `clock=`.

    Call it for the time in seconds, which starts at 0.
    """

    def __init__(self) -> None:
        self._now = 0.0

    def __call__(self) -> float:
        return self._now

    def advance(self, seconds: float) -> None:
        """Move the time on. The tree's timers notice on its next tick."""
        self._now += seconds


class ForwardClock:
    """Counts the time that passes on a simulator's clock, which is not always forward.

    Such a clock reads zero until its first message, and may be set back. Neither step is
    counted, so every deadline keeps what it had left.
    """

    def __init__(self, read: Clock) -> None:
        self._read = read
        self._last = read()
        self._origin = self._last
        # Two threads' readings, taken in the wrong order, would look like a step back.
        self._lock = Lock()

    def follow(self, read: Clock) -> None:
        """Go on counting from another clock."""
        passed = self()
        self._read, self._last = read, read()
        self._origin = self._last - passed

    def __call__(self) -> float:
        with self._lock:
            reading = self._read()
            if self._last == 0 or reading < self._last:
                self._origin += reading - self._last
            self._last = reading
            return reading - self._origin


class Stopwatch:
    """The seconds that a clock has run since this was made, less the time spent stopped."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._origin = clock()
        self._stopped_at: float | None = None

    def __call__(self) -> float:
        return self._clock() - self._origin if self._stopped_at is None else self._stopped_at

    def stop(self, at: float | None = None) -> None:
        self._stopped_at = self() if at is None else at

    def start(self) -> None:
        if self._stopped_at is not None:
            self._origin = self._clock() - self._stopped_at
            self._stopped_at = None
