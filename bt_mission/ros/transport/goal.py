"""One goal of an action: its states, which may follow which, and whether it ever started."""

from __future__ import annotations

import math
import os
import time
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from action_msgs.msg import GoalStatus


class GoalState(Enum):
    """Where a goal stands between its leaf and its server."""

    NEW = auto()  # asked for in this tick, and not yet in the journal
    QUEUED = auto()  # waits for its server, or for the goal before it
    SENT = auto()  # not acknowledged yet
    ACTIVE = auto()  # accepted
    WITHDRAWN = auto()  # given up before its acknowledgement; cancelled when that comes
    DENIED = auto()  # never acknowledged, and unknown to the server; cancelled if it relents
    CANCELLING = auto()  # accepted and given up; the cancel is repeated until it is confirmed
    STOPPING = auto()  # the server has confirmed the cancel
    STUCK = auto()  # has been STOPPING for too long; the server's next goal may free it
    ENDED = auto()


NEW, QUEUED, SENT, ACTIVE, WITHDRAWN, DENIED, CANCELLING, STOPPING, STUCK, ENDED = GoalState

TRANSITIONS = {
    NEW: (QUEUED, ENDED),
    QUEUED: (SENT, ENDED),
    SENT: (ACTIVE, WITHDRAWN, DENIED, ENDED),
    ACTIVE: (CANCELLING, ENDED),
    WITHDRAWN: (CANCELLING, STOPPING, DENIED, ENDED),
    DENIED: (CANCELLING, ENDED),
    CANCELLING: (STOPPING, ENDED),
    STOPPING: (STUCK, ENDED),
    STUCK: (ENDED,),
    ENDED: (),
}

UNSENT = (NEW, QUEUED)
# A leaf waits for the goal.
AWAITED = (ACTIVE, SENT, *UNSENT)
ABANDONED = (WITHDRAWN, CANCELLING, STOPPING)
# The server may be running the goal, so no other is sent to it.
OPEN = (ACTIVE, SENT, *ABANDONED)
# The server is expected to end the goal.
WATCHED = (*OPEN, STUCK)
ACCEPTED = (ACTIVE, CANCELLING, STOPPING, STUCK)
UNACKNOWLEDGED = (SENT, WITHDRAWN, DENIED)

# Those from which a deadline counts. Zero stands for not yet.
_MOMENTS = (
    "waiting_since",
    "sent_at",
    "accepted_at",
    "abandoned_at",
    "feedback_at",
    "listed_as_ended_at",
)


@dataclass(eq=False)
class Goal:
    """One goal, from its leaf's request until its server has ended it."""

    # None for a goal that an earlier process sent.
    message: Any
    uuid: bytes = field(default_factory=lambda: os.urandom(16))
    state: GoalState = NEW

    # It is sent while the leaf's earlier goal still runs, and the server ends that.
    preempts: bool = False

    # What the leaf sees.
    problem: str = ""
    rejected: bool = False
    status: int = GoalStatus.STATUS_UNKNOWN
    # Stays None if the server lists the goal as ended and gives no result.
    result: Any = None
    waiting_for: str = ""
    # The same goal sent again, because the server never started this one.
    successor: Goal | None = None
    feedback: Any = None
    unread_feedback: Any = None

    # Times are steady.
    waiting_since: float = field(default_factory=time.monotonic)
    sent_at: float = 0.0
    accepted_at: float = 0.0
    asked_at: float = 0.0
    abandoned_at: float = field(default_factory=time.monotonic)
    feedback_at: float = -math.inf
    listed_as_ended_at: float = 0.0
    # Until then, a server that denies an unacknowledged goal may yet accept it.
    blocks_until: float = 0.0
    # The server may have restarted, and is to be asked whether it knows the goal.
    doubtful: bool = False
    # Its tick is over, and it is sent once the journal has it on the disk.
    is_committed: bool = False

    def become(self, state: GoalState) -> None:
        if state not in TRANSITIONS[self.state]:
            raise RuntimeError(f"a goal cannot go from {self.state.name} to {state.name}")
        if self.state in AWAITED:
            self.abandoned_at = time.monotonic()
        self.state = state

    def postpone(self, seconds: float, now: float) -> None:
        """Do not count time in which the node was not listening."""
        for name in _MOMENTS:
            if moment := getattr(self, name):
                setattr(self, name, min(now, moment + seconds))
        self.blocks_until += seconds

    @property
    def done(self) -> bool:
        """Whether the goal is over for its leaf. The server may still have to end the goal."""
        return self.state not in AWAITED

    @property
    def is_unsent(self) -> bool:
        return self.state in UNSENT

    @property
    def accepted(self) -> bool:
        return self.state in ACCEPTED

    @property
    def aborted(self) -> bool:
        """Whether the server aborted the goal, and gave a result."""
        return self.status == GoalStatus.STATUS_ABORTED and self.result is not None

    @property
    def inherited(self) -> bool:
        return self.message is None


# Far longer than a thread takes to exit, also on a busy computer.
_CLOSE_SECONDS = 0.5


class StartWatch:
    """Notices a goal that one server accepted and never started.

    Navigation2 does that to a goal that arrives while the thread of the one before is exiting.
    Silence is the only sign, and is also normal for many servers, so little is suspected.
    """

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
