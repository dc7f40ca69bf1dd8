"""Whether a server is there, and has been for long enough to be asked."""

import math
from collections.abc import Callable

# Discovery is not mutual at once: a server that has only just appeared may not yet know where to
# send its answer, and then drops it.
_SETTLE_SECONDS = 0.25
_LOOK_SECONDS = 0.5


class ServerPresence:
    def __init__(
        self, ready: Callable[[], bool], type_name: str, offered_types: Callable[[], set[str]]
    ) -> None:
        self._ready = ready
        self._type_name = type_name
        self._offered_types = offered_types
        self._offered: set[str] = set()
        self._looked_at = -math.inf
        self.since: float | None = None
        self.was_seen = False

    def check(self, now: float) -> bool:
        if not self._ready():
            self.since = None
        elif self.since is None:
            self.since, self.was_seen = now, True
        return self.since is not None

    def usable(self, now: float) -> bool:
        return self.check(now) and now - (self.since or now) >= _SETTLE_SECONDS

    def mismatch(self, now: float) -> str:
        """If only servers of other types have the name: that, as what follows the name."""
        if self.since is not None:
            return ""
        if now - self._looked_at >= _LOOK_SECONDS:
            self._offered, self._looked_at = self._offered_types(), now
        if not self._offered or self._type_name in self._offered:
            return ""
        return f"is of type {' and '.join(sorted(self._offered))}, not {self._type_name}"
