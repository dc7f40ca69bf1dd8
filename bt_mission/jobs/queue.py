"""The rules of the queue: what is accepted, what is cancelled, and which job is next."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

from bt_mission.engine.errors import InputError
from bt_mission.jobs.file import explained
from bt_mission.jobs.record import JobRecord
from bt_mission.jobs.settings import JobSettings
from bt_mission.jobs.store import JobStore
from bt_mission.jobs.times import read_span, read_time
from bt_mission.journal.file import delete_journal
from bt_mission.protocol.jobs import JobState
from bt_mission.protocol.requests import Submit
from bt_mission.treefile.problems import quoted

# New jobs are refused while the jobs in hand still have room to finish.
_RESERVE_BYTES = 4 * 2**20
_SHORTEST_PERIOD = 1.0
# So that a backlog of timed jobs or of old journals never holds up a tick.
_AT_ONCE = 50


class JobQueue:
    """Every method raises InputError: for a request that is refused, or a file that fails."""

    def __init__(self, folder: Path, settings: JobSettings) -> None:
        self.store = JobStore(folder)
        self.settings = settings

    def get(self, job_id: str) -> JobRecord:
        job = self.store.find(job_id)
        if job is None:
            raise InputError(f"there is no job {quoted(job_id)}")
        return job

    def submit(self, request: Submit, reply_to: str, accept: Callable[[], Any]) -> JobRecord:
        """`accept` checks the mission and its inputs, and gives the mission's files.

        It is not asked about a repeat, which is the same job whatever has changed since.
        """
        digest = _digest({**vars(request), "id": ""})
        job_id = request.id or _digest([reply_to or time.time_ns(), digest])[:16]
        if (known := self.store.find(job_id)) is not None:
            if known.request != digest:
                raise InputError(
                    f"the id '{job_id}' belongs to another request, for {known.mission}"
                )
            return known
        now = time.time()
        at, every = _timing(request, now)
        files = accept()
        self._require_room()
        with self.store.transaction():
            inputs, source = json.dumps(request.inputs), self.store.add_source(files)
            job = JobRecord(job_id, request.mission, digest, inputs, source, now, None, reply_to)
            job = job._replace(priority=request.priority, preempt=request.preempt)
            return self.store.add(job._replace(at=at, every=every, waits=at is not None))

    def cancel(self, job: JobRecord, why: str, is_loaded: bool) -> JobRecord:
        """A job that the robot has in hand only gets a note; it ends when the robot has stopped."""
        if job.state == JobState.CANCELLED or job.cancelling:
            return job
        if job.ended is not None:
            raise InputError(f"the job '{job.id}' has already {job.state}")
        if is_loaded:
            return self.store.update(job, cancelling=True, reason=why)
        ending = {"state": JobState.CANCELLED.value, "ended": time.time(), "waits": False}
        return self.store.update(job, cancelling=True, reason=why, **ending)

    def last_run_of(self, repeating: JobRecord) -> JobRecord | None:
        """The job that a repeating one has made, if that is still unfinished."""
        run = self.store.find(f"{repeating.id}@{repeating.runs}")
        return run if run is not None and run.ended is None else None

    def release_due(self, now: float) -> bool:
        """Put the jobs whose time has come in line. True if there were any."""
        due = self.store.timed(_AT_ONCE, until=now)
        if due:
            with self.store.transaction(durable=False):
                for job in due:
                    self._release(job, now)
        return bool(due)

    def next(self) -> JobRecord | None:
        """A job that has started goes before any that has not, unless that one pre-empts."""
        opened = self.store.opened()
        # One that a signal or a crash stopped may be where nothing can pre-empt it.
        interrupted = next((job for job in opened if not job.gave_way), None)
        if interrupted is not None:
            return interrupted
        if opened:
            return self.preempting(opened[0]) or opened[0]
        return next(iter(self.store.ready(1)), None)

    def preempting(self, job: JobRecord) -> JobRecord | None:
        urgent = self.store.most_urgent()
        return urgent if urgent is not None and urgent.priority > job.priority else None

    def prune(self) -> None:
        """Delete the oldest journals beyond the number that is kept. Their jobs stay."""
        for job in self.store.prunable(self.settings.keep_journals, _AT_ONCE // 10):
            with self.store.transaction(durable=False), explained(self.store.folder, "pruned"):
                delete_journal(job.journal_in(self.store.folder))
                self.store.update(job, has_journal=False)

    def require_disk(self, share: float = 1.0) -> None:
        if (free := self.store.free_bytes()) < _RESERVE_BYTES * share:
            raise InputError(f"the disk of {self.store.folder} is full: {free // 1024} kB are free")

    def _require_room(self) -> None:
        self.require_disk()
        if self.store.counts()[JobState.QUEUED] >= (limit := self.settings.max_queued):
            raise InputError(f"the queue is full: {limit} jobs are waiting (jobs.max_queued)")

    def _release(self, job: JobRecord, now: float) -> None:
        if job.every is None or job.at is None:
            self.store.update(job, waits=False)
            return
        # However many times were missed, or came while the last run was unfinished, they are one.
        runs = job.runs if self.last_run_of(job) else job.runs + 1
        if runs > job.runs:
            run = job._replace(id=f"{job.id}@{runs}", number=None, every=None, runs=0, waits=False)
            self.store.add(run._replace(submitted=now))
        periods = math.floor((now - job.at) / job.every) + 1
        self.store.update(job, runs=runs, at=job.at + periods * job.every)


def _timing(request: Submit, now: float) -> tuple[float | None, float | None]:
    try:
        every = None if request.every is None else read_span(request.every)
        at = every and now if request.at is None else read_time(request.at, now)
    except ValueError as error:
        raise InputError(str(error)) from None
    if every is not None and every < _SHORTEST_PERIOD:
        raise InputError(f"'every' must be {_SHORTEST_PERIOD:g} s or more")
    return at, every


def _digest(content: Any) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]
