"""`mission/status`: a mission at one moment."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any

from bt_mission.engine.robot import DRIVING_BACK, Load, Place, loads_text
from bt_mission.engine.user_types import stored_as
from bt_mission.protocol.alerts import Alert
from bt_mission.protocol.failure import FailureReport
from bt_mission.protocol.outline import LETTERS
from bt_mission.protocol.states import FINISHED, MissionState
from bt_mission.protocol.wire import VERSION, to_json

# The message of an idle node that has not yet taken over its queue.
STARTING = "starting"
_UNKNOWN_OUTCOME = re.compile(f"[^{''.join(LETTERS.values())}]")


def _known_letters(value: Any) -> str | None:
    return _UNKNOWN_OUTCOME.sub("I", value) if isinstance(value, str) else None


@dataclass(frozen=True)
class RunningLeaf:
    """A leaf that is running, and what it says of its progress."""

    node: int
    name: str = ""
    message: str = ""


@stored_as("OpenQuestion")
@dataclass(frozen=True)
class OpenQuestion:
    """A question that waits. `deadline` is the status's `time` at which it fails unanswered."""

    node: int
    question: str = ""
    choices: tuple[str, ...] = ()
    deadline: float | None = None


@dataclass(frozen=True)
class RobotStatus:
    """Where the robot is, and what it holds. Each field is empty where there is nothing to say."""

    # The name of the place where its last motion ended. Empty while it moves.
    place: str = ""
    # "at ward", "on the way to ward" or "driving back to ward".
    whereabouts: str = ""
    # Such as "a load from 'pharmacy'".
    load: str = ""

    @classmethod
    def of(cls, place: Place | None, loads: Sequence[Load], drive: str = "") -> RobotStatus:
        """`drive` is the whereabouts of a robot that may be on its way."""
        name = place.name if place else ""
        return cls(name, drive or (name and f"at {name}"), loads_text(loads))

    @property
    def is_driving_back(self) -> bool:
        """Whether it is on its way to a step that it was taken away from."""
        return self.whereabouts.startswith(DRIVING_BACK)

    @property
    def text(self) -> str:
        """All of it in one phrase, such as "at ward, with a load from 'pharmacy'"."""
        return ", ".join(filter(None, [self.whereabouts, self.load and f"with {self.load}"]))


@dataclass(frozen=True)
class MissionStatus:
    """A mission at one moment. Its node numbers come from outside, so may not be in the tree."""

    state: str
    message: str = ""
    run: str | None = None
    tree: str = ""
    running: tuple[RunningLeaf, ...] = ()
    failure: FailureReport | None = None
    outcomes: Annotated[str, _known_letters] = ""
    suspended: frozenset[int] = frozenset()
    earlier_round: frozenset[int] = frozenset()
    reasons: Mapping[int, str] = field(default_factory=dict)
    breakpoints: frozenset[int] = frozenset()
    held_at: int | None = None
    job: str = ""
    questions: tuple[OpenQuestion, ...] = ()
    robot: RobotStatus = RobotStatus()
    alerts: tuple[Alert, ...] = ()
    sequence: int = 0
    time: float = 0.0
    ticks: int = 0

    @property
    def finished(self) -> bool:
        return self.state in FINISHED or self.state == MissionState.SUSPENDED

    def outcome(self, index: int) -> str:
        """I, R, S, F, or K for skipped."""
        return self.outcomes[index] if 0 <= index < len(self.outcomes) else "I"

    def letter(self, index: int) -> str:
        """The outcome with its mark, as `history_letter` gives it."""
        outcome = self.outcome(index)
        if outcome == "R":
            return "r" if index in self.suspended else "R"
        return outcome.lower() if outcome != "I" and index in self.earlier_round else outcome

    @property
    def leaves(self) -> list[RunningLeaf]:
        """Those of `running`: first the ones at work, and then the suspended, which say so."""
        at_work = [leaf for leaf in self.running if self.letter(leaf.node) != "r"]
        stopped = (leaf for leaf in self.running if self.letter(leaf.node) == "r")
        return [*at_work, *(replace(leaf, message="suspended") for leaf in stopped)]


_COUNTERS = ("sequence", "time", "ticks")
_KEYS = [each.name for each in fields(MissionStatus) if each.name not in _COUNTERS]
_KEYS_WHILE_IDLE = ("state", "message", "run", "robot", "alerts")


class StatusJson:
    """A status that is encoded once, since a heartbeat has no news but its counters."""

    def __init__(self, status: MissionStatus) -> None:
        self._idle = status.run is None
        keys = _KEYS_WHILE_IDLE if self._idle else _KEYS
        self._members = to_json({key: getattr(status, key) for key in keys})[1:]

    def with_counters(self, sequence: int, time: float = 0.0, ticks: int = 0) -> str:
        clock = "" if self._idle else f'"time": {time:.3f}, "ticks": {ticks}, '
        return f'{{"version": {VERSION}, "sequence": {sequence}, {clock}{self._members}'
