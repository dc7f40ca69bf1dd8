"""Stores what has happened to the robot, at once or else as soon as the disk allows."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from bt_mission.engine.errors import InputError, printable
from bt_mission.jobs.interfaces import Log
from bt_mission.jobs.store import QueueError
from bt_mission.journal.file import JournalError, write_end

_RETRY_SECONDS = 2.0


class PendingWrites:
    """The writes that have failed, in their order. No job starts before they have been made."""

    def __init__(self, log: Log, steady_clock: Callable[[], float]) -> None:
        # Why the queue's file or a journal cannot be written, for as long as that lasts.
        self.problem = ""
        self._log, self._now = log, steady_clock
        self._retry_at = 0.0
        self._writes: list[Callable[[], object]] = []
        self._results: dict[Path, Mapping[str, Any]] = {}

    @property
    def must_wait(self) -> bool:
        """Whether the disk has only just failed."""
        return self._now() < self._retry_at

    def make(self, write: Callable[[], object]) -> bool:
        """Write to the queue's file. False if that has to wait for the disk."""
        try:
            if not self._writes:
                self._attempt(write)
                return True
        except QueueError as error:
            self.note_problem(str(error))
        self._writes.append(write)
        return False

    def catch_up(self) -> None:
        """Make the writes that have waited, so that the file is true. Raises QueueError."""
        while self._writes:
            self._attempt(self._writes[0])
            del self._writes[0]

    def add_result(self, journal: Path, result: Mapping[str, Any]) -> None:
        """Note a result that a journal lacks. No job waits for that, since the queue has it."""
        self._results[journal] = result

    def write_results(self) -> None:
        """Give those journals their results. It syncs, so it is due only between missions."""
        for journal, result in list(self._results.items()):
            try:
                write_end(journal, result)
            except JournalError as error:
                if error.may_pass:
                    continue
            del self._results[journal]

    def note_problem(self, problem: str) -> None:
        if problem != self.problem:
            self._log.error(printable(f"Jobs have to wait: {problem}"))
        self.problem, self._retry_at = problem, self._now() + _RETRY_SECONDS

    def _attempt(self, write: Callable[[], object]) -> None:
        """A record that does not fit must hold up neither a halt nor the later writes."""
        try:
            write()
        except QueueError:
            raise
        except InputError as error:
            self._log.error(printable(f"The queue does not match the robot: {error}"))
