"""Noticing a goal that its server accepted and never started.

Navigation2 does that to a goal that arrives while the thread of the one before is exiting. Silence
is the only sign, and is also normal for many servers, so little is suspected.
"""

import math

from bt_mission.ros.transport.goal import ACTIVE, STUCK, Goal

# Far longer than a thread takes to exit, also on a busy computer.
_CLOSE_SECONDS = 0.5


class StartWatch:
    """For one server."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._gives_feedback = False
        self._works_in_silence = False
        self._ended_at = -math.inf
        self._suspect: Goal | None = None

    def note_sending(self, goal: Goal) -> None:
        follows_closely = goal.sent_at - self._ended_at < _CLOSE_SECONDS
        self._suspect = goal if follows_closely and self._gives_feedback else None

    def note_feedback(self, goal: Goal) -> None:
        self._gives_feedback = True
        if goal is self._suspect:
            self._suspect = None

    def note_end(self, goal: Goal, now: float) -> None:
        self._ended_at = now
        # A goal that was never started would have stuck.
        if goal.successor is not None and goal.state is not STUCK:
            self._works_in_silence = True

    def never_started(self, goal: Goal, now: float) -> bool:
        suspected = goal is self._suspect and goal.state is ACTIVE and not self._works_in_silence
        return suspected and now - goal.accepted_at >= self._patience
