"""A mission's side of its journal: what is written, and what a failure to write means."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from bt_mission.journal.file import JournalError
from bt_mission.journal.opening import OpenJournal
from bt_mission.mission.left_goals import open_goals
from bt_mission.protocol.status import RobotStatus
from bt_mission.ros.transport.connections import Connections


class JournalWriter:
    """Commits a mission to its journal, if it has one that is open. It never raises."""

    def __init__(
        self,
        journal: OpenJournal | None,
        connections: Connections,
        on_failure: Callable[[str], None],
    ) -> None:
        """`on_failure` gets the cause, once at most; nothing is written after that."""
        self.resumed = journal is not None and journal.resumed
        # The topics that had delivered before a resume, which waits to hear them again.
        self.heard_before = journal.run.get("heard", []) if journal and self.resumed else None
        self._recorder = journal.recorder if journal else None
        self._connections = connections
        self._on_failure = on_failure
        self._heard: set[str] = set(self.heard_before or ())
        self._goals = partial(open_goals, connections)
        self._summary: object = None
        self._run: dict[str, Any] = {}

    @property
    def is_in_checkpoint(self) -> bool:
        """Whether a commit would have to wait for the disk."""
        return self._recorder is not None and self._recorder.file.is_in_checkpoint

    def record(
        self, summary: dict[str, Any], tick_follows: bool = False, end_follows: bool = False
    ) -> None:
        """Commit what has happened, with the mission's `summary` and the topics heard so far."""
        recorder = self._recorder
        if recorder is None:
            return
        if summary is not self._summary or not self._connections.heard <= self._heard:
            self._heard |= self._connections.heard
            self._summary, self._run = summary, {**summary, "heard": sorted(self._heard)}
        try:
            recorder.record(self._run, self._goals, tick_follows, end_follows)
        except Exception as error:  # Whatever it is, it would recur, and keep the robot waiting.
            self.give_up(_cause(error))

    def give_up(self, why: str) -> None:
        """Write no more, since something could not be stored."""
        recorder, self._recorder = self._recorder, None
        if recorder is not None:
            # First, since closing waits for the disk.
            self._on_failure(why)
            with suppress(Exception):
                recorder.close()

    def note_robot(self, robot: RobotStatus) -> None:
        """The robot is elsewhere, or holds something else. The next `record` commits that."""
        if self._recorder is not None:
            self._recorder.note_robot(robot)

    def close(self) -> None:
        recorder, self._recorder = self._recorder, None
        try:
            if recorder is not None:
                recorder.close()
        except Exception as error:
            self._on_failure(_cause(error))


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, JournalError) else f"the journal failed: {error!a}"
