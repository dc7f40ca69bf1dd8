"""`bt-mission report`: what failed most, and where the time went, over many runs.

Times are in seconds, and texts are fit to be shown.
"""

from __future__ import annotations

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bt_mission.history.runs import Run, RunFinder, Step, steps_of
from bt_mission.protocol.jobs import FINISHED_JOB, JobState

_NUMBER = re.compile(r"((?:(?<!\w)-)?\d+(?:\.\d+)?(?:e[-+]?\d+)?)")


@dataclass(frozen=True)
class Durations:
    """The median and the 95th percentile of `count` durations."""

    count: int
    median: float
    p95: float


@dataclass(frozen=True)
class Reason:
    """A reason for failing, and how often it was given.

    Where the failures differ in a number, `text` has `#` for it.
    """

    text: str
    count: int


@dataclass(frozen=True)
class MissionFigures:
    """What the runs of one mission add up to."""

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
    """What the steps of one leaf add up to.

    `failed` leaves out a guard's `routine` failures. `ended` and `recovered` are parts of it.
    """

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
    """The figures of many runs.

    The busiest mission is first, and the leaf that ended the most runs.
    """

    missions: tuple[MissionFigures, ...]
    leaves: tuple[LeafFigures, ...]
    # Jobs that started, and count by mission only.
    without_journal: int
    # Each file that was passed over, with the cause.
    skipped: tuple[str, ...]


def make_report(paths: Iterable[Path], since: float = 0.0) -> Report:
    """Sum up the runs since a time, in seconds since the epoch. Raises InputError."""
    finder, without_journal = RunFinder(since), 0
    missions: defaultdict[str, _MissionTotals] = defaultdict(_MissionTotals)
    nodes: defaultdict[tuple[str, str, int], _NodeTotals] = defaultdict(_NodeTotals)
    for run in finder.runs(paths):
        steps = steps_of(run.recording) if run.recording else []
        if run.recording is None and run.waited is not None:
            without_journal += 1
        missions[run.mission].add(run, is_explained=any(step.ended_run for step in steps))
        for step in steps:
            nodes[step.node.label, step.node.file, step.node.line].add(step)
    by_mission = (each.figures(name) for name, each in missions.items())
    by_leaf = (each.figures(*key) for key, each in nodes.items() if each.is_leaf or each.reasons)
    return Report(
        tuple(sorted(by_mission, key=lambda each: (-each.runs, each.name))),
        tuple(sorted(by_leaf, key=lambda each: (-each.ended, -each.failed, -each.seconds))),
        without_journal,
        tuple(finder.skipped),
    )


class _MissionTotals:
    """The running totals of one mission."""

    def __init__(self) -> None:
        self._states: Counter[str] = Counter()
        self._reasons: Counter[str] = Counter()
        self._waiting: list[float] = []
        self._working: list[float] = []
        self._seconds = 0.0

    def add(self, run: Run, is_explained: bool) -> None:
        self._states[run.state] += 1
        if run.waited is not None:
            self._waiting.append(run.waited)
        if run.recording is not None:
            self._seconds += run.recording.ending.time
            if run.state in (JobState.SUCCEEDED, JobState.FAILED):
                self._working.append(run.recording.ending.time)
        if run.state == JobState.FAILED and not is_explained:
            self._reasons[run.reason] += 1

    def figures(self, name: str) -> MissionFigures:
        runs = self._states.total()
        succeeded, failed, cancelled = (self._states[state.value] for state in FINISHED_JOB)
        counts = runs, succeeded, failed, cancelled, runs - succeeded - failed - cancelled
        times = _durations(self._waiting), _durations(self._working), self._seconds
        return MissionFigures(name, *counts, *times, _merged(self._reasons))


class _NodeTotals:
    """The running totals of one node."""

    def __init__(self) -> None:
        self.is_leaf = False
        self.reasons: Counter[str] = Counter()
        self._routine: Counter[str] = Counter()
        self._working: list[float] = []
        self._runs = self._ended = self._recovered = 0
        self._seconds = 0.0

    def add(self, step: Step) -> None:
        self.is_leaf = not step.node.children
        self._runs += 1
        self._ended += step.ended_run
        self._recovered += step.is_recovered
        if step.reason or step.ended_run:
            (self._routine if step.is_routine else self.reasons)[step.reason] += 1
        if self.is_leaf:  # The time of a node above is that of its leaves.
            self._seconds += step.seconds
            if step.result:
                self._working.append(step.seconds)

    def figures(self, label: str, file: str, line: int) -> LeafFigures:
        failures = self.reasons.total(), self._ended, self._recovered, self._routine.total()
        reasons = _merged(self.reasons), _merged(self._routine)
        times = self._seconds, _durations(self._working)
        return LeafFigures(label, file, line, self._runs, *failures, *reasons, *times)


def _durations(seconds: Sequence[float]) -> Durations | None:
    if not seconds:
        return None
    p95 = sorted(seconds)[math.ceil(len(seconds) * 95 / 100) - 1]
    return Durations(len(seconds), statistics.median(seconds), p95)


def _merged(counts: Counter[str]) -> tuple[Reason, ...]:
    """Reasons that differ only in numbers are one."""
    alike: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for text in counts:
        alike[tuple(_NUMBER.split(text)[::2])].append(text)
    reasons = (Reason(_pattern(texts), sum(counts[t] for t in texts)) for texts in alike.values())
    return tuple(sorted(reasons, key=lambda reason: (-reason.count, reason.text)))


def _pattern(texts: list[str]) -> str:
    columns = zip(*map(_NUMBER.split, texts), strict=True)
    return "".join(column[0] if len(set(column)) == 1 else "#" for column in columns)
