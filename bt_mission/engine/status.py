"""What a tick gives."""

from enum import Enum
from typing import Any, Final

from py_trees import common

from bt_mission.engine.user_types import stored_as


class Status(Enum):
    """What a tick of a node returns.

    Attributes:
        RUNNING: The node needs more ticks.
        SUCCESS: It has done its work, or its condition is true.
        FAILURE: It could not do its work, or its condition is false.
        SKIPPED: It did not run, as under `_skipIf`. A `Sequence` or `Fallback` steps over it.
        IDLE: It is at rest. No tick returns this.
    """

    IDLE = "IDLE"
    RUNNING = "RUNNING"
    SUCCESS = "SUCCESS"
    FAILURE = "FAILURE"
    SKIPPED = "SKIPPED"

    # Enum's own hash is written in Python, and several times slower.
    __hash__ = object.__hash__


# A module global is several times cheaper to read than an enum attribute.
IDLE: Final = Status.IDLE
RUNNING: Final = Status.RUNNING
SUCCESS: Final = Status.SUCCESS
FAILURE: Final = Status.FAILURE
SKIPPED: Final = Status.SKIPPED


@stored_as("Mark")
class Mark(Enum):
    """Whether the outcome that a node shows is the present one."""

    CURRENT = "current"
    # RUNNING, but stopped for the time being: by a pause, or for another branch to run.
    SUSPENDED = "suspended"
    # A result from an earlier round of a loop, which this round has not reached.
    EARLIER_ROUND = "earlier round"


CURRENT: Final = Mark.CURRENT

FROM_PY_TREES: Final = {
    common.Status.RUNNING: RUNNING,
    common.Status.SUCCESS: SUCCESS,
    common.Status.FAILURE: FAILURE,
}


def status_of(returned: Any) -> Status:
    """What a function's return value means: nothing and true are SUCCESS, false is FAILURE."""
    if returned is None or returned is True:
        return SUCCESS
    if isinstance(returned, Status):
        return returned
    if isinstance(returned, common.Status):
        return FROM_PY_TREES.get(returned, IDLE)
    return SUCCESS if returned else FAILURE
