"""A report's figures, as plain values. Times are in seconds, and texts are fit to be shown."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Durations:
    count: int
    median: float
    p95: float


@dataclass(frozen=True)
class Reason:
    """Where the failures differ in a number, `text` has `#` for it."""

    text: str
    count: int


@dataclass(frozen=True)
class MissionFigures:
    name: str
    runs: int
    succeeded: int
    failed: int
    cancelled: int
    unfinished: int
    # In the queue, of the jobs that have started.
    waiting: Durations | None
    # Of the runs that succeeded or failed, and still have their journals.
    working: Durations | None
    # The work of every run that has its journal.
    seconds: float
    # Of the failed runs that no leaf accounts for, commonest first.
    other_reasons: tuple[Reason, ...]


@dataclass(frozen=True)
class LeafFigures:
    """`failed` leaves out a guard's `routine` failures. `ended` and `recovered` are parts of it."""

    label: str
    file: str
    line: int
    runs: int
    failed: int
    ended: int
    recovered: int
    routine: int
    # Commonest first.
    reasons: tuple[Reason, ...]
    routine_reasons: tuple[Reason, ...]
    seconds: float
    # Of its runs that reached a result.
    working: Durations | None

    @property
    def source(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file


@dataclass(frozen=True)
class Report:
    """The busiest mission is first, and the leaf that ended the most runs."""

    missions: tuple[MissionFigures, ...]
    leaves: tuple[LeafFigures, ...]
    # Jobs that started, and count by mission only.
    without_journal: int
    # Each file that was passed over, with the cause.
    skipped: tuple[str, ...]
