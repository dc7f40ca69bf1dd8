"""Going back through a live mission's recent past, or through a journal."""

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
from bt_mission.ui.panel.qt import (
    QComboBox,
    QEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QPointF,
    QRectF,
    QSizePolicy,
    Qt,
    QTimer,
    QWidget,
    Signal,
    position_of,
)
from bt_mission.ui.panel.theme import Theme, mix, state_look
from bt_mission.ui.panel.widgets import Button, row

MAX_STOPS = 2000
# Of outcomes, reasons and values together, so that a huge tree keeps a shorter past.
_MAX_CHARACTERS = 10_000_000
# The bytes of a number in a set.
_MARK_WEIGHT = 60
# The timeline's share for a pause or for the time between missions, however long those are.
_LONGEST_REST = 2.0
_SPEEDS = (0.25, 1, 4, 16, 64)
_FRAME_MILLISECONDS = 33
_INSET = 8
_SNAP_PIXELS = 4


@dataclass
class Moment:
    """A mission at one time: its tree, status and blackboard."""

    outline: Outline | None = None
    status: MissionStatus | None = None
    values: Values = NO_VALUES


class Stop(NamedTuple):
    """A point on the timeline.

    `mark` is "failure" if a leaf failed here, "change" for another status, else empty.
    """

    time: float
    state: str
    mark: str
    moment: Callable[[], Moment]


class History:
    """The stops of a timeline. A stop's position stays the same when older stops are dropped."""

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
    """The recent past of a live robot, within a limit on memory."""

    def __init__(self) -> None:
        super().__init__()
        self._latest = Moment()
        self._status: MissionStatus | None = None
        self._heard_at = time.monotonic()
        self._weights: list[int] = []
        self._weight = 0
        self._awaiting_values: list[Moment] = []

    def record(self, moment: Moment) -> None:
        """Add a stop if something has changed. To be called after every message."""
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


class Timeline(QWidget):
    """The controls for going back in time.

    `position` is None at the present, which only a live history has.
    """

    moved = Signal()

    def __init__(self, live: bool) -> None:
        super().__init__()
        self.history = History()
        self.position: int | None = None
        self.seconds = 0.0
        self._live = live
        self._played_at = 0.0
        self._player = QTimer(self, interval=_FRAME_MILLISECONDS, timeout=self._play_on)
        self.back = Button("back", "Previous change (Left)", lambda: self.step(-1))
        self.play = Button("running", "Play the history (Space)", self.toggle_playing)
        self.forward = Button("step", "Next change (Right)", lambda: self.step(1))
        self.present = Button("follow", "Back to the present (End)", self.go_to_end, "Live")
        self.speed = QComboBox(toolTip="Playing speed", accessibleName="Playing speed")
        self.speed.addItems([f"{speed:g}×" for speed in _SPEEDS])
        self.speed.setCurrentIndex(_SPEEDS.index(1))
        self.track = _Track(self)
        row(self.back, self.play, self.forward, self.speed, self.track, self.present, into=self)
        self.present.setVisible(live)

    def set_history(self, history: History) -> None:
        self.history = history
        self.go_to_end()

    def refresh(self) -> None:
        for button in (self.back, self.play):
            button.setEnabled(len(self.history.stops) > 1)
        self.forward.setEnabled(self.position is not None)
        self.present.setEnabled(self.position is not None)
        self.track.update()

    def go_to_end(self) -> None:
        self._set_playing(False)
        self._move(None if self._live else self.history.last, self.history.end)

    def go_to(self, position: int) -> None:
        if self.history.stops:
            self._set_playing(False)
            self._move(position, self.history.stop_at(position).time)

    def scrub(self, seconds: float) -> None:
        """Go to a time, as when the track is dragged."""
        if seconds >= self.history.end:
            self.go_to_end()
        else:
            self._set_playing(False)
            self._move(self.history.position_at(seconds), max(seconds, self.history.start))

    def step(self, direction: int) -> None:
        """Go to the next change, or with -1 to the previous one."""
        position = self.history.last if self.position is None else self.position
        if direction > 0 and position >= self.history.last:
            self.go_to_end()
        else:
            self.go_to(self.history.next_change(position, direction))

    def toggle_playing(self) -> None:
        playing = self._player.isActive()
        if not playing and (self.position is None or self.position >= self.history.last):
            self.go_to(self.history.first)
        self._set_playing(not playing)

    def _set_playing(self, playing: bool) -> None:
        if playing != self._player.isActive():
            self._played_at = time.monotonic()
            self.play.set_symbol("paused" if playing else "running")
            if playing:
                self._player.start()
            else:
                self._player.stop()

    def _play_on(self) -> None:
        before, self._played_at = self._played_at, time.monotonic()
        seconds = self.seconds + (self._played_at - before) * _SPEEDS[self.speed.currentIndex()]
        if seconds >= self.history.end:
            self.go_to_end()
        else:
            self._move(self.history.position_at(seconds), seconds)

    def _move(self, position: int | None, seconds: float) -> None:
        before, self.position, self.seconds = self.position, position, seconds
        self.refresh()
        if position != before:
            self.moved.emit()


class _Track(QWidget):
    """A band in the colour of the mission's state, with a mark at each change and failure."""

    def __init__(self, timeline: Timeline) -> None:
        super().__init__()
        self._timeline = timeline
        self._summarised: object = None
        self._bands: list[tuple[int, str]] = []
        self._marks: dict[int, str] = {}
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMinimumSize(120, 30)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def x_of(self, seconds: float) -> int:
        history = self._timeline.history
        return self._xs_of([max(history.start, min(seconds, history.end))])[0]

    def paintEvent(self, _: QEvent) -> None:
        theme, painter, timeline = Theme(self.palette()), QPainter(self), self._timeline
        middle, end = self.height() // 2, self.width() - _INSET
        painter.fillRect(QRectF(_INSET, middle - 5, end - _INSET, 10), theme.line)
        self._summarise()
        for x, state in self._bands:
            colour = mix(theme.base, theme.colour(state_look(state)), 0.5)
            painter.fillRect(QRectF(x, middle - 5, end - x, 10), colour)
        for x, mark in self._marks.items():
            if mark == "failure":
                painter.fillRect(QRectF(x - 1, middle - 11, 3, 22), theme.colour("failure"))
            else:
                painter.fillRect(QRectF(x, middle - 5, 1, 10), theme.muted)
        if timeline.history.stops:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour("running") if self.hasFocus() else theme.text, 2))
            painter.setBrush(theme.base)
            x = end if timeline.position is None else self.x_of(timeline.seconds)
            painter.drawEllipse(QPointF(x, middle), 6.5, 6.5)
        painter.end()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click near a mark lands on it. Dragging is exact."""
        self._summarise()
        x = round(position_of(event).x())
        near = [mark for mark in self._marks if abs(mark - x) <= _SNAP_PIXELS]
        self._scrub_to(min(near, key=lambda mark: abs(mark - x), default=x))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._scrub_to(round(position_of(event).x()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        timeline = self._timeline
        actions = {
            Qt.Key.Key_Left: lambda: timeline.step(-1),
            Qt.Key.Key_Right: lambda: timeline.step(1),
            Qt.Key.Key_Home: lambda: timeline.go_to(timeline.history.first),
            Qt.Key.Key_End: timeline.go_to_end,
            Qt.Key.Key_Space: timeline.toggle_playing,
        }
        actions.get(event.key(), event.ignore)()

    def _scrub_to(self, x: int) -> None:
        history = self._timeline.history
        share = (x + 0.5 - _INSET) / (self.width() - 2 * _INSET)
        if history.stops:
            self._timeline.scrub(history.start + share * (history.end - history.start))

    def _summarise(self) -> None:
        history = self._timeline.history
        if self._summarised == (key := (history, history.last, history.end, self.width())):
            return
        self._summarised, self._bands, self._marks = key, [], {}
        state = None
        times = [stop.time for stop in history.stops]
        for x, stop in zip(self._xs_of(times), history.stops, strict=True):
            if stop.state != state:
                self._bands.append((x, state := stop.state))
            if stop.mark == "failure" or (stop.mark and x not in self._marks):
                self._marks[x] = stop.mark

    def _xs_of(self, times: list[float]) -> list[int]:
        """All at once, since a live history's stops all move with every message."""
        start, end = self._timeline.history.start, self._timeline.history.end
        scale = (self.width() - 2 * _INSET) / max(end - start, 1e-9)
        return [_INSET + round((seconds - start) * scale) for seconds in times]
