"""A journal as a timeline of events, which can be entered at any position."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from os.path import expanduser
from pathlib import Path
from typing import Any, NamedTuple

from bt_mission.journal.file import JournalError
from bt_mission.journal.reader import Row, read_journal
from bt_mission.protocol.failure import FailureReport
from bt_mission.protocol.outline import EARLIER_ROUND, OUTCOME_NAMES, SUSPENDED, outline_from
from bt_mission.protocol.status import MissionStatus, RobotStatus, RunningLeaf
from bt_mission.protocol.values import Value, Values
from bt_mission.protocol.wire import display_text, from_plain

_KEYFRAME_EVERY = 512
# A tick's changes of outcome share one stamp. Its writes are noted just after them.
_WRITES_SECONDS = 0.02


class Event(NamedTuple):
    """One change, of one of four kinds.

    state: the mission entered the state `value`, with the message `reason`.
    node:  the node at index `node` took the letter `value`, for `reason`.
    value: the entry `key` took the preview `value`, or was emptied if that is None.
    robot: its `place` or its `load`, as `key` says, became `value`. A place's `reason` is the
           robot's whereabouts.
    """

    time: float
    wall: float
    kind: str
    node: int
    key: str
    value: str | None
    reason: str

    @property
    def only_dims(self) -> bool:
        """Whether a result has only become that of an earlier round, and nothing happened."""
        return self.kind == "node" and self.value in EARLIER_ROUND


def robot_after(event: Event, before: RobotStatus) -> RobotStatus:
    """What is known of the robot after an event of the kind `robot`."""
    if event.key == "load":
        return replace(before, load=event.value or "")
    return replace(before, place=event.value or "", whereabouts=event.reason)


class UnmarkedPauses:
    """Marks the nodes that a pause suspended, which a journal of format 1 does not record."""

    def __init__(self) -> None:
        self._running: set[int] = set()
        self._suspended: set[int] = set()

    def marked(self, events: Iterable[Event]) -> Iterator[Event]:
        """The events, with the missing marks put in."""
        for event in events:
            if event.kind == "node":
                self._suspended.discard(event.node)
                if event.value == "R":
                    self._running.add(event.node)
                else:
                    self._running.discard(event.node)
            elif event.kind == "state" and event.value == "paused":
                yield from _move(self._running, self._suspended, "r", event)
            elif event.kind == "state" and event.value == "running":
                yield from _move(self._suspended, self._running, "R", event)
            yield event


def _move(nodes: set[int], into: set[int], letter: str, at: Event) -> list[Event]:
    events = [Event(at.time, at.wall, "node", node, "", letter, "") for node in sorted(nodes)]
    into |= nodes
    nodes.clear()
    return events


@dataclass
class _Frame:
    """The state of a run at one position."""

    letters: bytearray
    state: str = "waiting"
    message: str = ""
    reasons: dict[int, str] = field(default_factory=dict)
    values: dict[str, Event] = field(default_factory=dict)
    robot: RobotStatus = field(default_factory=RobotStatus)

    def copy(self) -> _Frame:
        return replace(
            self, letters=self.letters[:], reasons=dict(self.reasons), values=dict(self.values)
        )

    def apply(self, event: Event) -> None:
        if event.kind == "state":
            self.state, self.message = event.value or "", event.reason
        elif event.kind == "node":
            self.letters[event.node] = ord(event.value or "I")
            self.reasons.pop(event.node, None)
            if event.value in ("F", "f"):
                self.reasons[event.node] = event.reason
        elif event.kind == "robot":
            self.robot = robot_after(event, self.robot)
        elif event.value is None:
            self.values.pop(event.key, None)
        else:
            self.values[event.key] = event


class Recording:
    """A journal that has been read, for replaying and explaining it.

    A position is the number of `events` that have happened: from `first` to `last`.

    `first` is above zero if the history was trimmed. `moments` are the positions between ticks.
    `ending` is the run's last recorded state, which a damaged history may not reach. `notes` are
    sentences for the viewer to show, about what the journal lacks. `stopped` is where the run got
    its result or its last suspension; after that come only clean-ups.
    """

    def __init__(self, path: str | Path) -> None:
        """Raises JournalError."""
        self.path = Path(expanduser(path))
        contents = read_journal(self.path)
        run = contents.run
        outline = outline_from(contents.outline)
        if outline is None:
            raise JournalError("the journal is damaged: its tree cannot be read", self.path)
        self.outline = replace(outline, run=display_text(str(run.get("id", ""))))
        self.failure = from_plain(FailureReport, run.get("failure"))
        self.open_goals = [display_text(action) for action in contents.open_goals]
        self.damaged = contents.damaged
        cut = run.get("trimmed_up_to")
        cut = cut if isinstance(cut, int) else 0
        pauses = UnmarkedPauses()
        trimmed = [row for row in contents.history if row.id <= cut]
        self.events = list(pauses.marked(self._events(trimmed, 0.0)))
        self.first = len(self.events)
        kept = [row for row in contents.history if row.id > cut]
        self.events += pauses.marked(self._events(kept, self.time_at(self.first)))
        self.last = len(self.events)
        self._times = [event.time for event in self.events]
        self._keyframes = list(self._make_keyframes())
        self.stopped = self._stop_position()
        self.moments = sorted({self.first, *self._moment_ends(), self.last})
        self.ending = self._ending(run)
        self.failed_cleanups = _texts(run.get("failed_cleanups"))
        self.notes = list(self._notes(trimmed=cut > 0))

    def time_at(self, position: int) -> float:
        """The time at a position, by the tree's clock, which stands still during a pause."""
        position = min(position, len(self.events))
        return self.events[position - 1].time if position > 0 else 0.0

    def position_at(self, time: float) -> int:
        """The position after everything that had happened by then."""
        return max(self.first, bisect_right(self._times, time))

    def status_at(self, position: int) -> MissionStatus:
        """The status that the mission had at a position."""
        frame = self._frame_at(position)
        letters = frame.letters.decode()
        outcomes = letters.upper()
        has_failed = frame.state == "failed" or (
            frame.state == "stopping" and position >= self.stopped
        )
        return MissionStatus(
            state=frame.state,
            message=frame.message,
            run=self.outline.run,
            tree=self.outline.name,
            time=self.time_at(position),
            sequence=position,
            outcomes=outcomes,
            suspended=_positions(SUSPENDED, letters),
            earlier_round=_positions("".join(EARLIER_ROUND), letters),
            reasons=frame.reasons,
            running=tuple(self._running_leaves(outcomes)),
            failure=self.failure if has_failed else None,
            robot=frame.robot,
        )

    def values_at(self, position: int) -> Values:
        """The blackboard's previews at a position."""
        now = self.time_at(position)
        writes = sorted(self._frame_at(position).values.items())
        entries = (Value(key, write.value or "", age=now - write.time) for key, write in writes)
        return Values(tuple(entries), self.outline.run)

    def _events(self, rows: list[Row], time: float) -> Iterator[Event]:
        for row in rows:
            # A resumed run goes on from its last commit, which may be a little earlier.
            time = max(time, float(row.time))
            value = row.value and display_text(row.value)
            reason = row.reason and display_text(row.reason)
            if row.kind == "node":
                known = type(row.subject) is int and 0 <= row.subject < len(self.outline.nodes)
                if known and value in OUTCOME_NAMES:
                    yield Event(time, row.wall, "node", row.subject, "", value, reason)
            elif row.kind in ("state", "value", "robot"):
                yield Event(
                    time, row.wall, row.kind, -1, display_text(str(row.subject)), value, reason
                )

    def _stop_position(self) -> int:
        """A suspension that the run came back from is not its end."""
        stopped, before = self.last, None
        for position, event in enumerate(self.events):
            if event.kind == "state":
                if before == "suspended" and event.value != "suspended":
                    stopped = self.last
                if event.value == "stopping":
                    stopped = min(stopped, max(position, self.first))
                before = event.value
        return stopped

    def _moment_ends(self) -> Iterator[int]:
        """A tick that only dimmed results is no moment of its own."""
        happened = False
        for position in range(self.first + 1, self.last):
            before, after = self.events[position - 1 : position + 1]
            happened = happened or not before.only_dims
            gap = max(abs(after.wall - before.wall), after.time - before.time)
            apart = gap > (0 if after.kind == "node" else _WRITES_SECONDS)
            if happened and (before.kind == "state" or apart):
                happened = False
                yield position

    def _ending(self, run: dict[str, Any]) -> MissionStatus:
        last = self.status_at(self.last)
        time, state = run.get("time"), run.get("state")
        if isinstance(time, float) and last.time < time < 1e11:
            last = replace(last, time=time)
        if isinstance(state, str):
            message = display_text(str(run.get("message", "")))
            last = replace(last, state=display_text(state), message=message, failure=self.failure)
        return last

    def _make_keyframes(self) -> Iterator[_Frame]:
        frame = _Frame(bytearray(b"I" * len(self.outline.nodes)))
        yield frame.copy()
        for position, event in enumerate(self.events, 1):
            frame.apply(event)
            if position % _KEYFRAME_EVERY == 0:
                yield frame.copy()

    def _frame_at(self, position: int) -> _Frame:
        position = max(0, min(position, self.last))
        frame = self._keyframes[position // _KEYFRAME_EVERY].copy()
        for event in self.events[position - position % _KEYFRAME_EVERY : position]:
            frame.apply(event)
        return frame

    def _running_leaves(self, outcomes: str) -> Iterator[RunningLeaf]:
        index = -1
        while (index := outcomes.find("R", index + 1)) >= 0:
            node = self.outline.nodes[index]
            if not node.children:
                yield RunningLeaf(index, node.name)

    def _notes(self, trimmed: bool) -> Iterator[str]:
        if trimmed:
            start = self.time_at(self.first + 1)
            yield f"History before {start:.1f} s was dropped, to keep the journal small."
        end = self.time_at(self.last)
        if self.damaged:
            yield f"The journal is cut short or damaged: it can be read up to {end:.1f} s."
            if self.ending.finished and not self.status_at(self.last).finished:
                yield f"The run ended as {self.ending.state}, at {self.ending.time:.1f} s."
        elif self.ending.state == "suspended":
            yield "The run was suspended in good order, and can be resumed from this journal."
        elif not self.ending.finished:
            yield "The run has not finished: it is still going, or its process was killed."


def _texts(stored: Any) -> list[str]:
    return [display_text(str(each)) for each in stored] if isinstance(stored, list) else []


def _positions(wanted: str, letters: str) -> frozenset[int]:
    return frozenset(found.start() for found in re.finditer(f"[{wanted}]", letters))
