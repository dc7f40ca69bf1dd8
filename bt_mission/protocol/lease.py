"""`mission/lease` and `mission/watchdog`: what a mission node and its watchdog tell each other.

Every message is complete in itself, and is repeated about five times a second.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from bt_mission.protocol.wire import VERSION

LEASE_TOPIC = "mission/lease"
WATCHDOG_TOPIC = "mission/watchdog"
# How the message of a mission begins that the watchdog has paused.
BY_THE_WATCHDOG = "by the watchdog"

# A cancel request with a UUID of zeros would cancel every client's goals.
_UUID = re.compile(r"(?!0{32})[0-9a-f]{32}")

_Flag = Annotated[bool, lambda value: value if isinstance(value, bool) else None]


def alarm_id(holder: str, term: int) -> str:
    """Names one stop by the watchdog, alike for the mission node and for whoever hears of it."""
    return f"{holder}-{term}"


def _uuid(value: Any) -> str | None:
    return value if isinstance(value, str) and _UUID.fullmatch(value) else None


@dataclass(frozen=True)
class OpenGoal:
    """A goal that is, or is about to be, at its action server."""

    server: str
    uuid: Annotated[str, _uuid]


@dataclass(frozen=True)
class Renewal:
    """A mission node's sign of life."""

    # New for each start of a node.
    holder: str
    # Rises when the node goes on after it has lost the lease.
    term: int = 1
    # The node's own steady time. The watchdog only hands it back.
    stamp: float = 0.0
    # A mission has been ticked and has not finished.
    under_way: _Flag = False
    goals: tuple[OpenGoal, ...] = ()
    # The action servers that may get a goal.
    servers: tuple[str, ...] = ()
    lost: _Flag = False
    closing: _Flag = False
    version: int = VERSION

    @property
    def armed(self) -> bool:
        """Whether silence after this message is an alarm."""
        return self.under_way or bool(self.goals)


@dataclass(frozen=True)
class WatchdogReport:
    """A watchdog's answer to the mission nodes that it guards."""

    timeout: float
    # For each holder, its latest stamp. No alarm comes until `timeout` after that.
    heard: Mapping[str, float] = field(default_factory=dict)
    # For each holder, the latest term that ended in an alarm.
    revoked: Mapping[str, int] = field(default_factory=dict)
    closing: _Flag = False
    alarm: _Flag = False
    # It was not started by a mission node, and guards every one in its namespace.
    standalone: _Flag = True
    version: int = VERSION
