"""`bt-mission replay`: a player on a screen, and the whole history as lines in a pipe."""

from __future__ import annotations

import time
from bisect import bisect_left, bisect_right
from contextlib import closing

from rich.text import Text

from bt_mission.client.summary import RobotSummary
from bt_mission.history.recording import Recording
from bt_mission.history.transcript import history_lines, timed
from bt_mission.ui.terminal.pictures import bar, mission_picture
from bt_mission.ui.terminal.screen import Keyboard, Screen

_FRAME_SECONDS = 0.05
_SLOWEST, _FASTEST = 1 / 64, 65536.0
_KEYS = "space play/pause   ← → step   + - speed   f next failure   Home End   q quit"


def replay(recording: Recording, speed: float) -> None:
    """Play a recording on a terminal, or print all of it into a pipe."""
    screen = Screen()
    if screen.interactive:
        return _play(Player(recording, speed), screen)
    screen.say(timed(recording.time_at(recording.first), f"tree {recording.outline.name}"))
    for line in history_lines(recording, recording.first, recording.last):
        screen.say(line)
    for note in recording.notes:
        screen.say(note)


class Player:
    """A position in a recording, which time and the keys move."""

    def __init__(self, recording: Recording, speed: float) -> None:
        self.recording = recording
        self.speed = speed
        self.position = recording.first
        self.time = recording.time_at(recording.first)
        self.playing = True

    def advance(self, seconds: float) -> None:
        """Let real time pass."""
        if self.playing:
            recording = self.recording
            self.time = min(self.time + seconds * self.speed, recording.time_at(recording.last))
            self.position = recording.position_at(self.time)
            self.playing = self.position < recording.last

    def press(self, key: str) -> None:
        """Act on a key, as `Keyboard.keys` names it."""
        recording, moments = self.recording, self.recording.moments
        if key == " ":
            playing = self.playing
            if self.position == recording.last:
                self._go_to(recording.first)
            self.playing = not playing
        elif key in ("+", "=", "up", "-", "down"):
            factor = 0.5 if key in ("-", "down") else 2.0
            self.speed = min(max(self.speed * factor, _SLOWEST), _FASTEST)
        elif key == "left":
            self._go_to(moments[max(bisect_left(moments, self.position) - 1, 0)])
        elif key in ("right", "f"):
            after = self.position if key == "right" else self._next_failure()
            self._go_to(moments[min(bisect_right(moments, after), len(moments) - 1)])
        elif key in ("home", "end"):
            self._go_to(recording.first if key == "home" else recording.last)

    def _go_to(self, position: int) -> None:
        self.position, self.time = position, self.recording.time_at(position)
        self.playing = False

    def _next_failure(self) -> int:
        events = self.recording.events
        ahead = range(self.position, len(events))
        failures = (at for at in ahead if events[at].kind == "node" and events[at].value == "F")
        return next(failures, len(events))


def _play(player: Player, screen: Screen) -> None:
    with closing(Keyboard(wanted=True)) as keyboard, screen.drawing():
        while True:
            began = time.monotonic()
            screen.draw(_picture(player, screen, keyboard.present))
            if not (player.playing or keyboard.present):
                return
            keys = keyboard.keys(_FRAME_SECONDS)
            if "q" in keys:
                return
            player.advance(time.monotonic() - began)
            for key in keys:
                player.press(key)


def _picture(player: Player, screen: Screen, with_keys: bool) -> list[Text]:
    recording = player.recording
    start, end = recording.time_at(recording.first), recording.time_at(recording.last)
    done = (player.time - start) / (end - start) if end > start else 1.0
    timeline = Text.assemble(
        "▶ " if player.playing else "‖ ",
        bar(done, max(10, min(50, screen.width - 32)), "cyan"),
        f" {player.time:.1f} of {end:.1f} s  ×{player.speed:g}",
    )
    notes = [Text(note, "yellow") for note in recording.notes]
    return mission_picture(
        screen,
        RobotSummary("/", recording.outline, recording.status_at(player.position)),
        above=[timeline, *notes],
        values=recording.values_at(player.position).entries,
        below=[Text(), Text(_KEYS, "dim")] if with_keys else [],
    )
