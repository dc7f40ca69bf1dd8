"""How far a search may go, and how it says where it is."""

import resource
import time
from collections.abc import Callable
from dataclasses import dataclass

from bt_mission.analysis.verify.choices import LimitReached
from bt_mission.engine.errors import InputError

_SECONDS_BETWEEN_REPORTS = 3.0


@dataclass(frozen=True)
class Limits:
    states: int = 1_000_000
    seconds: float = 600.0
    megabytes: float = 2000.0

    def __post_init__(self) -> None:
        if not (self.states > 0 and self.seconds > 0 and self.megabytes > 0):
            raise InputError("the limits on states, seconds and memory must be above 0")


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


class Budget:
    def __init__(self, limits: Limits, progress: Callable[[str], None] | None) -> None:
        self.limits = limits
        self._progress = progress
        self._began = self._reported = time.monotonic()
        self._bytes_at_first = _peak_bytes()

    @property
    def bytes_used(self) -> int:
        return _peak_bytes() - self._bytes_at_first

    def check(self, doing: str) -> None:
        now, megabytes = time.monotonic(), self.bytes_used / 1e6
        if now - self._began > self.limits.seconds:
            raise LimitReached(f"it reached the limit of {self.limits.seconds:g} s")
        if megabytes > self.limits.megabytes:
            raise LimitReached(f"it reached the limit of {self.limits.megabytes:g} MB")
        if self._progress is not None and now - self._reported > _SECONDS_BETWEEN_REPORTS:
            self._reported = now
            self._progress(f"{now - self._began:.0f} s, {megabytes:.0f} MB: {doing}")
