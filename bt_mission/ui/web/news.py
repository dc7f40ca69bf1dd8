"""Which parts of the robots have changed, and which of those changes can wait."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from bt_mission.protocol.wire import to_json

# The parts that go only to the pages that watch their robot.
DETAILS = frozenset({"map", "marks", "route", "queue", "library", "tree", "nodes"})
# Among more robots than this, each one's every step would keep a tablet painting all the time.
CROWD = 8
_UNKNOWN = object()


class Change(NamedTuple):
    """`text` is JSON, or None to take back a part that is no longer kept up to date.

    One that `can_wait` matters at once only to the pages that watch its robot.
    """

    robot: str
    part: str
    text: str | None
    can_wait: bool = False


class News:
    def __init__(self) -> None:
        self._told: dict[tuple[str, str], Any] = {}

    def of(self, robot: str, parts: Mapping[str, Any], fleet_size: int) -> list[Change]:
        """What differs from the last call for this robot."""
        gone = (part for part in DETAILS - parts.keys() if (robot, part) in self._told)
        changes = [Change(robot, part, None) for part in gone]
        for change in changes:
            del self._told[robot, change.part]
        for part, value in parts.items():
            told = self._told.get((robot, part), _UNKNOWN)
            if told is not value and told != value:
                self._told[robot, part] = value
                can_wait = _gist(part, told, fleet_size) == _gist(part, value, fleet_size)
                changes.append(Change(robot, part, to_json(value), can_wait))
        return changes


def _gist(part: str, value: Any, fleet_size: int) -> Any:
    """Without what keeps changing while all goes well."""
    if part == "robot" and isinstance(value, dict):
        return {**value, "activity": None, "battery": None}
    if part == "pose" and isinstance(value, dict) and fleet_size > CROWD:
        return {**value, "at": None}
    return value
