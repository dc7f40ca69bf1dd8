"""Whether a server is there, and has been for long enough to be asked."""

from collections.abc import Callable

# Discovery is not mutual at once: a server that has only just appeared may not yet know where to
# send its answer, and then drops it.
_SETTLE_SECONDS = 0.25


class ServerPresence:
    def __init__(self, ready: Callable[[], bool]) -> None:
        self._ready = ready
        self.since: float | None = None

    def check(self, now: float) -> bool:
        if not self._ready():
            self.since = None
        elif self.since is None:
            self.since = now
        return self.since is not None

    def usable(self, now: float) -> bool:
        return self.check(now) and now - (self.since or now) >= _SETTLE_SECONDS
