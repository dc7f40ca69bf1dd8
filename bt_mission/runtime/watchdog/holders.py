"""What the watchdog knows of each mission process. A successor never replaces its predecessor."""

from __future__ import annotations

from dataclasses import dataclass, field

from bt_mission.protocol.lease import OpenGoal, Renewal


@dataclass
class Holder:
    renewal: Renewal
    heard_at: float
    revoked_term: int = 0
    # Those of the revoked term that have been handed out for cancelling.
    _orphans: set[OpenGoal] = field(default_factory=set)

    @property
    def revoked(self) -> bool:
        return self.renewal.term <= self.revoked_term

    def alive(self, now: float, timeout: float) -> bool:
        return not self.renewal.closing and now - self.heard_at < timeout

    def fault(self, now: float, timeout: float) -> str:
        """The cause for a new alarm, if there is one."""
        if self.revoked:
            return ""
        if self.renewal.lost:
            return "found that it had been silent for too long"
        if not self.renewal.armed or self.alive(now, timeout):
            return ""
        if self.renewal.closing:
            return "has exited with a goal open"
        return f"has been silent for {now - self.heard_at:.1f} s"

    def revoke(self) -> None:
        self.revoked_term = self.renewal.term
        self._orphans.clear()

    def new_orphans(self) -> set[OpenGoal]:
        """A node that wakes at the moment of the alarm may announce one more."""
        orphans = set(self.renewal.goals) - self._orphans if self.revoked else set()
        self._orphans |= orphans
        return orphans
