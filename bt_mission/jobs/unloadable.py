"""The jobs that cannot be loaded for now, as without their plugin, and when to try them again."""

from __future__ import annotations

import math

_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 2.0, 600.0


class Unloadable:
    """Why each such job waits. A restart forgets them, and so tries each at once."""

    def __init__(self) -> None:
        # By job id. One that is being tried again keeps its reason, but is not `passed_over`.
        self.reasons: dict[str, str] = {}
        self.passed_over: set[str] = set()
        self._wait = _FIRST_WAIT_SECONDS
        self._retry_at = math.inf

    @property
    def problem(self) -> str:
        """One line for all of them; empty if there is none."""
        for job_id, why in self.reasons.items():
            more = f" and {len(self.reasons) - 1} more" if len(self.reasons) > 1 else ""
            return f"the job '{job_id}'{more} cannot be loaded, and must wait: {why}"
        return ""

    def add(self, job_id: str, why: str, now: float) -> bool:
        """Pass the job over. True if that cause is news."""
        is_news = why not in self.reasons.values()
        self.reasons[job_id] = why
        self.passed_over.add(job_id)
        self._retry_at = now + self._wait
        return is_news

    def remove(self, job_id: str) -> None:
        """The job has been loaded, or has ended."""
        self.reasons.pop(job_id, None)
        self.passed_over.discard(job_id)
        if not self.reasons:
            self._wait = _FIRST_WAIT_SECONDS

    def retry_if_due(self, now: float) -> None:
        """Give each its turn again. That halts the idle mission, so the waits grow."""
        if self.passed_over and now >= self._retry_at:
            self._wait = min(self._wait * 2, _LONGEST_WAIT_SECONDS)
            self.passed_over.clear()

    def retry_soon(self) -> None:
        """The surroundings have changed."""
        self._wait, self._retry_at = _FIRST_WAIT_SECONDS, 0.0
