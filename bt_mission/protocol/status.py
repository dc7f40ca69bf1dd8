"""`mission/status`: a mission at one moment."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Annotated, Any

from bt_mission.protocol.failure import FailureReport
from bt_mission.protocol.outline import LETTERS
from bt_mission.protocol.states import FINISHED
from bt_mission.protocol.wire import VERSION, to_json

_UNKNOWN_OUTCOME = re.compile(f"[^{''.join(LETTERS.values())}]")


def _known_letters(value: Any) -> str | None:
    return _UNKNOWN_OUTCOME.sub("I", value) if isinstance(value, str) else None


@dataclass(frozen=True)
class RunningLeaf:
    node: int
    name: str = ""
    message: str = ""


@dataclass(frozen=True)
class MissionStatus:
    """For a reader, its node numbers come from outside, so may not be in the tree."""

    state: str
    message: str = ""
    run: str | None = None
    tree: str = ""
    running: tuple[RunningLeaf, ...] = ()
    failure: FailureReport | None = None
    outcomes: Annotated[str, _known_letters] = ""
    reasons: Mapping[int, str] = field(default_factory=dict)
    breakpoints: frozenset[int] = frozenset()
    held_at: int | None = None
    sequence: int = 0
    time: float = 0.0
    ticks: int = 0

    @property
    def finished(self) -> bool:
        return self.state in FINISHED

    def outcome(self, index: int) -> str:
        """I, R, S, F, or K for skipped."""
        return self.outcomes[index] if 0 <= index < len(self.outcomes) else "I"


_COUNTERS = ("sequence", "time", "ticks")
_KEYS = [each.name for each in fields(MissionStatus) if each.name not in _COUNTERS]
_KEYS_WHILE_IDLE = ("state", "message", "run")


class StatusJson:
    """A status that is encoded once, since a heartbeat has no news but its counters."""

    def __init__(self, status: MissionStatus) -> None:
        self._idle = status.run is None
        keys = _KEYS_WHILE_IDLE if self._idle else _KEYS
        self._members = to_json({key: getattr(status, key) for key in keys})[1:]

    def with_counters(self, sequence: int, time: float = 0.0, ticks: int = 0) -> str:
        clock = "" if self._idle else f'"time": {time:.3f}, "ticks": {ticks}, '
        return f'{{"version": {VERSION}, "sequence": {sequence}, {clock}{self._members}'
