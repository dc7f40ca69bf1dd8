"""The runs that a report is about: finding them on the disk, and splitting each into steps."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bt_mission.engine.errors import InputError, Source
from bt_mission.history.recording import Event, Recording
from bt_mission.jobs.store import FILE_NAME, QueueError, check_format, explained
from bt_mission.journal.file import APPLICATION_ID, DAMAGE, JournalError
from bt_mission.journal.reader import copy_database, is_database
from bt_mission.protocol.jobs import JobState
from bt_mission.protocol.outline import NodeInfo
from bt_mission.protocol.wire import display_text

# A repeating job never runs itself, and one that is due later has not begun to wait.
_JOBS = """SELECT id, mission, state, reason, started - max(submitted, coalesce(at, 0)), has_journal
FROM jobs WHERE every IS NULL AND NOT waits AND (ended IS NULL OR ended >= ?) ORDER BY number"""
# A journal knows a node only by its type's name, which may be that of a user's own control.
_CHOOSING = ("Fallback", "Selector", "Reactive", "SuspendingSequence")
_TESTING_FIRST = ("IfThenElse", "WhileDoElse", "Inverter")


class Run(NamedTuple):
    """A job, or a journal that belongs to no job.

    `state` is a job's, or else a mission's. `waited` is None unless it is a job that started.
    """

    mission: str
    state: str
    reason: str
    waited: float | None
    recording: Recording | None


class RunFinder:
    """Finds the runs in state folders, journals and folders of journals. It only reads copies.

    `since` is in seconds since the epoch. A journal that is found twice counts once.
    """

    def __init__(self, since: float) -> None:
        self.skipped: list[str] = []
        self._since = since
        self._seen_runs: set[str] = set()

    def runs(self, paths: Iterable[Path]) -> Iterator[Run]:
        """The runs under these paths. Raises InputError for a path that does not exist."""
        files = {os.path.realpath(file): file for path in paths for file in self._files(path)}
        # The files and folders that a queue answers for.
        taken: set[str] = set()
        for real_path, file in files.items():
            # A job may be called `jobs`.
            if file.name == FILE_NAME and not _is_journal(file):
                taken.add(real_path)
                yield from self._jobs(file, taken)
        for real_path, file in files.items():
            if taken.isdisjoint([real_path, os.path.dirname(real_path)]):
                yield from self._single_run(file)

    def _jobs(self, queue: Path, taken: set[str]) -> Iterator[Run]:
        taken.add(os.path.realpath(queue.with_name("idle.db")))
        try:
            jobs = _read_jobs(queue, self._since)
        except InputError as error:
            return self._skip(error)
        taken.add(os.path.realpath(queue.with_name("journals")))
        for run, journal in jobs:
            yield run._replace(recording=self._read(journal)) if journal else run

    def _single_run(self, journal: Path) -> Iterator[Run]:
        recording = self._read(journal)
        if recording and max((e.wall for e in recording.events), default=0) >= self._since:
            ending = recording.ending
            state = JobState.CANCELLED if ending.state == "aborted" else ending.state
            yield Run(recording.outline.name, state, ending.message, None, recording)

    def _files(self, path: Path) -> Iterator[Path]:
        path = Path(os.path.expanduser(path))
        if not os.path.exists(path):
            raise InputError("there is no such file or folder", Source(str(path)))
        if not path.is_dir():
            yield path
            return
        for folder, folders, names in os.walk(path, onerror=self._skip):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            yield from filter(_may_be_journal, (Path(folder, name) for name in sorted(names)))

    def _read(self, path: Path) -> Recording | None:
        try:
            recording = Recording(path)
            if recording.damaged:
                raise JournalError("the journal is cut short or damaged", path)
        except (InputError, *DAMAGE) as error:
            self._skip(error if isinstance(error, InputError) else f"{path}: it is damaged")
            return None
        run = recording.outline.run or str(path)
        is_new = run not in self._seen_runs
        self._seen_runs.add(run)
        return recording if is_new else None

    def _skip(self, cause: object) -> None:
        self.skipped.append(display_text(str(cause)))


def _may_be_journal(path: Path) -> bool:
    with suppress(OSError):
        return not path.name.startswith(".") and (path.suffix == ".db" or is_database(path))
    return False


def _is_journal(path: Path) -> bool:
    """By the application id in SQLite's header."""
    with suppress(OSError), path.open("rb") as file:
        return int.from_bytes(file.read(72)[68:], "big") == APPLICATION_ID
    return False


def _read_jobs(path: Path, since: float) -> list[tuple[Run, Path | None]]:
    with explained(path, "read"), TemporaryDirectory(prefix="bt_mission-") as folder:
        if not is_database(path):
            raise QueueError("this is not a bt_mission job queue", path)
        copy_database(path, copy := Path(folder, FILE_NAME))
        try:
            with closing(sqlite3.connect(copy)) as connection:
                check_format(connection, path)
                return [_job(path.parent, *row) for row in connection.execute(_JOBS, [since])]
        except DAMAGE:
            raise QueueError("the job queue is damaged", path) from None


def _job(
    folder: Path, job: str, mission: str, state: str, reason: str, waited: float | None, kept: int
) -> tuple[Run, Path | None]:
    waited = None if waited is None else max(0.0, waited)
    run = Run(display_text(mission), state, display_text(reason), waited, None)
    return run, folder / "journals" / f"{job}.db" if kept else None


@dataclass
class Step:
    """One time that a node ran, and what became of its failure.

    `result` is S or F, and empty for a step that was halted or is still under way.
    """

    node: NodeInfo
    seconds: float = 0.0
    result: str = ""
    reason: str = ""
    # It failed as a test that chooses a branch.
    is_guard: bool = False
    is_routine: bool = False
    is_recovered: bool = False
    ended_run: bool = False


def steps_of(recording: Recording) -> list[Step]:
    """The steps of every node in a run. One that only passes a failure on has no `reason`."""
    reader = _StepReader(recording)
    for event in recording.events:
        if event.kind == "node" and not event.only_dims:
            reader.take(event)
    reader.finish()
    return reader.steps


class _StepReader:
    """Turns a recording's events into steps."""

    def __init__(self, recording: Recording) -> None:
        self.steps: list[Step] = []
        self._recording, self._outline = recording, recording.outline
        self._under_way: dict[int, Step] = {}
        self._running_since: dict[int, float] = {}
        self._letters: dict[int, str | None] = {}
        # Faults that nothing has made good yet, under their node and each node above it.
        self._faults_below: dict[int, list[Step]] = {}

    def take(self, event: Event) -> None:
        node, was_under_way = self._outline.nodes[event.node], event.node in self._under_way
        self._letters[node.index] = event.value
        if not was_under_way and event.value not in ("R", "S", "F"):
            return
        if not was_under_way:
            self._under_way[node.index] = Step(node)
            self.steps.append(self._under_way[node.index])
        self._count_time(node.index, event.time)
        if event.value == "R":
            self._running_since[node.index] = event.time
        elif event.value != "r":
            step = self._under_way.pop(node.index)
            if event.value == "S":
                self._succeed(step)
            elif event.value == "F":
                self._fail(step, event.reason, was_under_way)

    def finish(self) -> None:
        for index in list(self._running_since):
            self._count_time(index, self._recording.ending.time)
        failure, nodes = self._recording.failure, self._outline.nodes
        if failure and failure.node is not None and failure.node < len(nodes):
            node = nodes[failure.node]
            own = (s for s in reversed(self.steps) if s.node is node and s.result == "F")
            if (step := next(own, None)) is None:
                self.steps.append(step := Step(node, result="F"))
            step.reason, step.ended_run = failure.reason, True
            step.is_routine = step.is_recovered = False

    def _count_time(self, index: int, now: float) -> None:
        self._under_way[index].seconds += max(0.0, now - self._running_since.pop(index, now))

    def _succeed(self, step: Step) -> None:
        step.result = "S"
        for fault in self._faults_below.pop(step.node.index, ()):
            fault.is_recovered = True

    def _fail(self, step: Step, reason: str, was_under_way: bool) -> None:
        node, step.result = step.node, "F"
        # As a Timeout does. Any other node above a leaf only passes a failure on.
        halted_child = was_under_way and [*map(self._letters.get, node.children)] == ["I"]
        if node.children and not (halted_child and reason):
            return
        step.reason = reason or "it returned FAILURE"
        step.is_guard = not was_under_way and self._guards(node)
        step.is_routine = step.is_guard or node.kind == "Condition"
        if step.is_routine:
            return
        for above in self._outline.path_to(node.index):
            self._faults_below.setdefault(above.index, []).append(step)

    def _guards(self, node: NodeInfo) -> bool:
        """Whether the node, or a branch around it that has not been RUNNING, stands as a test."""
        while node.parent is not None and node.index not in self._under_way:
            parent = self._outline.nodes[node.parent]
            if parent.type in _TESTING_FIRST and node.index == parent.children[0]:
                return True
            if any(word in parent.type for word in _CHOOSING) and node.index != parent.children[-1]:
                return True
            node = parent
        return False
