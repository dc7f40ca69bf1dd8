"""Going back through a history: by dragging, from change to change, or by playing it."""

from __future__ import annotations

import time

from bt_mission.ui.panel.history import History
from bt_mission.ui.panel.parts import Button, row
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

_SPEEDS = (0.25, 1, 4, 16, 64)
_FRAME_MILLISECONDS = 33
_INSET = 8
_SNAP_PIXELS = 4


class Timeline(QWidget):
    """`position` is None at the present, which only a live history has."""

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
        if seconds >= self.history.end:
            self.go_to_end()
        else:
            self._set_playing(False)
            self._move(self.history.position_at(seconds), max(seconds, self.history.start))

    def step(self, direction: int) -> None:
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
            (self._player.start if playing else self._player.stop)()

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
