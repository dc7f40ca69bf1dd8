"""The limit on ticks between the timer's."""

import time

_PER_SECOND = 100.0
_BURST = 20.0
# Extra ticks of a large tree may take this share of a core.
_CORE_SHARE = 0.2

MESSAGE_COST = 1.0
# Results come no faster than round trips, and each is news.
RESULT_COST = 0.2


class WakeBudget:
    """A token bucket: a lone wake-up is served at once, and a flood at a steady rate."""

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
