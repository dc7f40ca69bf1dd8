"""What the timeline runs through: a live mission's recent past, or a journal."""

from __future__ import annotations

import time
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from bt_mission.history.recording import Recording
from bt_mission.protocol.outline import Outline
from bt_mission.protocol.status import MissionStatus
from bt_mission.protocol.values import NO_VALUES, Values

MAX_STOPS = 2000
# Of outcomes, reasons and values together, so that a huge tree keeps a shorter past.
_MAX_CHARACTERS = 10_000_000
# The bytes of a number in a set.
_MARK_WEIGHT = 60
# The timeline's share for a pause or for the time between missions, however long those are.
_LONGEST_REST = 2.0


@dataclass
class Moment:
    outline: Outline | None = None
    status: MissionStatus | None = None
    values: Values = NO_VALUES


class Stop(NamedTuple):
    """`mark` is "failure" if a leaf failed here, "change" for another status, else empty."""

    time: float
    state: str
    mark: str
    moment: Callable[[], Moment]


class History:
    """A stop's position stays the same when older stops are dropped."""

    def __init__(self) -> None:
        self.stops: list[Stop] = []
        self.first = 0
        self.end = 0.0

    @property
    def last(self) -> int:
        return self.first + len(self.stops) - 1

    @property
    def start(self) -> float:
        return self.stops[0].time if self.stops else 0.0

    def stop_at(self, position: int) -> Stop:
        return self.stops[max(0, min(position, self.last) - self.first)]

    def position_at(self, seconds: float) -> int:
        return self.first + max(0, bisect_right(self.stops, seconds, key=lambda s: s.time) - 1)

    def next_change(self, position: int, direction: int) -> int:
        """The nearest stop in that direction at which a status changed, or else that end."""
        position += direction
        while self.first < position < self.last and not self.stop_at(position).mark:
            position += direction
        return max(self.first, min(position, self.last))


class LiveHistory(History):
    def __init__(self) -> None:
        super().__init__()
        self._latest = Moment()
        self._status: MissionStatus | None = None
        self._heard_at = time.monotonic()
        self._weights: list[int] = []
        self._weight = 0
        self._awaiting_values: list[Moment] = []

    def record(self, moment: Moment) -> None:
        """To be called after every message."""
        before, self._latest = self._latest, moment
        if moment.values is not before.values and moment.values.entries:
            # Values come on a topic of their own: the next ones hold what a change wrote.
            for earlier in self._awaiting_values:
                if earlier.status and earlier.status.run == moment.values.run:
                    earlier.values = moment.values
            self._awaiting_values.clear()
        self._advance_clock()
        status = moment.status
        if moment.outline is None or status is None:
            return
        previous, self._status = self._status, status
        if previous is None or _has_changed(previous, status):
            failed = _has_new_failure(moment.outline, previous, status)
            mark = "failure" if failed else "change"
            self._add(Stop(self.end, status.state, mark, lambda: moment), _weigh(moment))
            self._awaiting_values = [*self._awaiting_values[-20:], moment]

    def _advance_clock(self) -> None:
        now = time.monotonic()
        if self.stops:
            self.end += min(now - self._heard_at, _LONGEST_REST)
            if self.stops[-1].state != "running":
                self.end = min(self.end, self.stops[-1].time + _LONGEST_REST)
        self._heard_at = now

    def _add(self, stop: Stop, weight: int) -> None:
        self.stops.append(stop)
        self._weights.append(weight)
        self._weight += weight
        while len(self.stops) > MAX_STOPS or (self._weight > _MAX_CHARACTERS and self.stops[1:]):
            del self.stops[0]
            self._weight -= self._weights.pop(0)
            self.first += 1


def recorded_history(recording: Recording) -> History:
    """One stop for each tick that changed something."""

    def moment_at(position: int) -> Moment:
        status, values = recording.status_at(position), recording.values_at(position)
        return Moment(recording.outline, status, values)

    history, nodes = History(), recording.outline.nodes
    state = recording.status_at(recording.first).state
    # An empty history gets one stop too.
    for start, end in list(pairwise(recording.moments)) or [(recording.first, recording.first)]:
        mark = ""
        for event in recording.events[start:end]:
            if event.kind == "state":
                state = event.value or ""
            if event.kind == "node" and event.value == "F" and not nodes[event.node].children:
                mark = "failure"
            elif event.kind != "value" and not event.only_dims:
                mark = mark or "change"
        history.stops.append(Stop(recording.time_at(end), state, mark, partial(moment_at, end)))
    history.end = history.stops[-1].time
    return history


def _essence(status: MissionStatus) -> object:
    return status.run, status.state, status.outcomes, status.suspended, status.held_at


def _has_changed(before: MissionStatus, now: MissionStatus) -> bool:
    """That a result is dimmed is no change. That a round gives it again is one."""
    return _essence(before) != _essence(now) or not before.earlier_round <= now.earlier_round


def _has_new_failure(outline: Outline, before: MissionStatus | None, now: MissionStatus) -> bool:
    known: set[int] = set()
    if before and before.run == now.run:
        known = before.reasons.keys() - (before.earlier_round - now.earlier_round)
    fresh = (index for index in now.reasons if index not in known and index < len(outline.nodes))
    return any(not outline.nodes[index].children for index in fresh)


def _weigh(moment: Moment) -> int:
    assert moment.status is not None
    reasons = sum(map(len, moment.status.reasons.values()))
    values = sum(len(entry.key) + len(entry.value) for entry in moment.values.entries)
    return (
        len(moment.status.outcomes)
        + _MARK_WEIGHT * len(moment.status.earlier_round)
        + reasons
        + values
    )
