"""Tells a job that kills the process from one that merely ran when the process was killed."""

from __future__ import annotations

import os
from contextlib import suppress

from bt_mission.jobs.file import explained
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.record import JobRecord

# A job may also kill the process from a thread or a callback, which looks like bad luck.
_PATIENCE_OUTSIDE_TICKS = 2


class Crashes:
    """A byte in a file is set while a job's own code runs, and so stays set if that is the end."""

    def __init__(self, queue: JobQueue) -> None:
        self._queue = queue
        path = queue.store.folder / "ticking"
        with explained(path, "opened"):
            self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
            self._died_in_job = os.pread(self._file, 1, 0) == b"1"

    def __enter__(self) -> None:
        self._mark(b"1")

    def __exit__(self, *_: object) -> None:
        self._mark(b"0")

    def count(self, job: JobRecord, last_step: int) -> str:
        """For the job that was at work when the process died. Gives why it fails, if it does."""
        in_a_row = 1 if last_step > job.last_step else job.crashes_in_a_row + 1
        crashes, limit = job.crashes + self._died_in_job, self._queue.settings.max_crashes
        self._mark(b"0")
        if crashes >= limit or in_a_row >= limit * _PATIENCE_OUTSIDE_TICKS:
            times = crashes if crashes >= limit else in_a_row
            return f"the process died {times} times while it ran this job (jobs.max_crashes)"
        self._queue.store.update(
            job, at_work=False, crashes=crashes, crashes_in_a_row=in_a_row, last_step=last_step
        )
        return ""

    def _mark(self, value: bytes) -> None:
        with suppress(OSError):
            os.pwrite(self._file, value, 0)
