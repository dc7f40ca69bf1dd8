"""What a tick gives."""

from enum import Enum
from typing import Final


class Status(Enum):
    """The result of a tick. IDLE is the state of a node at rest; no tick returns it."""

    IDLE = "IDLE"
    RUNNING = "RUNNING"
    SUCCESS = "SUCCESS"
    FAILURE = "FAILURE"
    SKIPPED = "SKIPPED"


# A module global is several times cheaper to read than an enum attribute.
IDLE: Final = Status.IDLE
RUNNING: Final = Status.RUNNING
SUCCESS: Final = Status.SUCCESS
FAILURE: Final = Status.FAILURE
SKIPPED: Final = Status.SKIPPED
