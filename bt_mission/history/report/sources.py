"""Finds the runs in state folders, journals and folders of journals. It only reads copies."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bt_mission.engine.errors import InputError, Source
from bt_mission.history.recording import Recording
from bt_mission.jobs.file import FILE_NAME, QueueError, check_format, explained
from bt_mission.journal.file import DAMAGE, JournalError
from bt_mission.journal.reader import copy_database, is_database
from bt_mission.protocol.jobs import JobState
from bt_mission.protocol.wire import display_text

# A repeating job never runs itself, and one that is due later has not begun to wait.
_JOBS = """SELECT id, mission, state, reason, started - max(submitted, coalesce(at, 0)), has_journal
FROM jobs WHERE every IS NULL AND NOT waits AND (ended IS NULL OR ended >= ?) ORDER BY number"""


class Run(NamedTuple):
    """`state` is a job's, or else a mission's. `waited` is None unless it is a job that started."""

    mission: str
    state: str
    reason: str
    waited: float | None
    recording: Recording | None


class RunFinder:
    """`since` is in seconds since the epoch. A journal that is found twice counts once."""

    def __init__(self, since: float) -> None:
        self.skipped: list[str] = []
        self._since = since
        self._seen_runs: set[str] = set()

    def runs(self, paths: Iterable[Path]) -> Iterator[Run]:
        """Raises InputError for a path that does not exist."""
        files = {os.path.realpath(file): file for path in paths for file in self._files(path)}
        # The files and folders that a queue answers for.
        taken: set[str] = set()
        for real_path, file in files.items():
            if file.name == FILE_NAME:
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


def _read_jobs(path: Path, since: float) -> list[tuple[Run, Path | None]]:
    with explained(path, "read"), TemporaryDirectory(prefix="bt_mission-") as folder:
        if not is_database(path):
            raise QueueError("this is not a bt_mission job queue", Source(str(path)))
        copy_database(path, copy := Path(folder, FILE_NAME))
        try:
            with closing(sqlite3.connect(copy)) as connection:
                check_format(connection, path)
                return [_job(path.parent, *row) for row in connection.execute(_JOBS, [since])]
        except DAMAGE:
            raise QueueError("the job queue is damaged", Source(str(path))) from None


def _job(
    folder: Path, job: str, mission: str, state: str, reason: str, waited: float | None, kept: int
) -> tuple[Run, Path | None]:
    waited = None if waited is None else max(0.0, waited)
    run = Run(display_text(mission), state, display_text(reason), waited, None)
    return run, folder / "journals" / f"{job}.db" if kept else None
