"""What a tick gives."""

from enum import Enum
from typing import Any, Final

from py_trees import common


class Status(Enum):
    """The result of a tick. IDLE is the state of a node at rest; no tick returns it."""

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
