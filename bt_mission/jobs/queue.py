"""The job queue: every change of a job's phase, and the rule for whose turn it is."""

from __future__ import annotations

import json
import re
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from bt_mission.config.jobs import JobSettings
from bt_mission.engine.errors import InputError, printable
from bt_mission.engine.robot import Load, what_is_left
from bt_mission.jobs.record import JobRecord, Phase
from bt_mission.jobs.robot_record import RobotRecord
from bt_mission.jobs.schedule import Schedule, date_text
from bt_mission.jobs.store import JobStore, explained
from bt_mission.jobs.times import Moment, read_span
from bt_mission.jobs.unloadable import Unloadable
from bt_mission.journal.disk import Disk
from bt_mission.journal.file import delete_journal
from bt_mission.protocol.events import EventKind
from bt_mission.protocol.jobs import HoldKind, JobState
from bt_mission.protocol.lease import BY_THE_WATCHDOG
from bt_mission.protocol.orders import ORDER_MISSION
from bt_mission.protocol.requests import Find, Submit
from bt_mission.treefile.problems import quoted

# New jobs are refused while the jobs in hand still have room to finish.
_RESERVE_BYTES = 4 * 2**20
# With less than this left, a job's journal would fail in mid-run.
_BYTES_FOR_A_JOB = 2**20
# So that a backlog of timed jobs or of old journals never holds up a tick.
_RELEASED_AT_ONCE, _PRUNED_AT_ONCE = 50, 5
_REVIEWED_AT_ONCE, _REVIEW_SECONDS = 10, 2.0
_REPLANNED_AT_ONCE = 400
_SMALLEST_JUMP = 2.0
_MAX_REASON = 2000
# Behind this many jobs that cannot be loaded, the others wait too.
_MOST_PASSED_OVER = 100
_OUTCOMES = {Phase.SUCCEEDED: "succeeded", Phase.FAILED: "failed", Phase.CANCELLED: "was cancelled"}
# Of a job that is known only from its journal.
_UNKNOWN_REQUEST = ""
# A job may also kill the process from a thread or a callback, which looks like bad luck.
_PATIENCE_OUTSIDE_TICKS = 2

# Gives a mission's files, if it takes these inputs. Raises InputError.
Accept = Callable[[str, Mapping[str, Any]], Any]


class _ClockJump(NamedTuple):
    """The clock was set. The jobs above the number `after`, up to `last`, still have old times."""

    seconds: float
    after: int
    last: int


class JobQueue:
    """The jobs of one state folder, and the only writer of their rows.

    Each transition takes a job's id, reads the job afresh, and returns it as it then is. Every
    method raises InputError: for a request that is refused, or a file that fails.
    """

    def __init__(
        self,
        folder: Path,
        settings: JobSettings,
        clock: Callable[[], float] = time.time,
        disk: Disk | None = None,
        steady_clock: Callable[[], float] | None = None,
    ) -> None:
        """Without a `steady_clock` to compare it with, `clock` is taken never to be set."""
        self.store = JobStore(folder, clock, disk)
        self.robot = RobotRecord(self.store)
        self.unloadable = Unloadable()
        self.settings = settings
        self._clock, self._steady_clock = clock, steady_clock or clock
        self._clock_offset: float | None = None
        self._jumps: list[_ClockJump] = []
        self._last_inherited = self.store.last_number()
        # When the next series are checked, and the number of the last that was.
        self._review_at, self._reviewed = 0.0, 0

    # Whose turn it is

    def get(self, job_id: str) -> JobRecord:
        """The job with this id."""
        job = self.store.find(job_id)
        if job is None:
            raise InputError(f"there is no job {quoted(job_id)}")
        return job

    def find(self, request: Find, count: int) -> list[JobRecord]:
        """The unfinished jobs that fit, oldest first; then the finished, the last to end first."""
        try:
            since = 0.0 if request.since is None else self._clock() - read_span(request.since)
        except ValueError as error:
            raise InputError(f"'since': {error}") from None
        if not (cursor := re.fullmatch(r"([ue])([0-9]{1,15})", request.after or "u0")):
            raise InputError(f"'after': {quoted(request.after)} is not a cursor of a page of jobs")
        states, mission = set(request.state or JobState), request.mission
        if cursor[1] == "e":
            return self.store.finished(states, mission, since, int(cursor[2]), count)
        jobs = self.store.unfinished(states, mission, int(cursor[2]), count)
        return jobs + self.store.finished(states, mission, since, sys.maxsize, count - len(jobs))

    def next(self) -> JobRecord | None:
        """The job to load when the robot is free, if there is one.

        A job that has started goes before any that has not, unless that one pre-empts.
        """
        passed_over = self.unloadable.passed_over
        if (job := self.unfinished()) is not None:
            # A hold lets only this one be loaded: it is then paused, as it was.
            may_load = job.phase is Phase.SUSPENDED or not self.held
            return job if may_load and job.id not in passed_over else None
        if self.held:
            return None
        if (reserved := self.reserved) is not None:
            waiting = [*self.store.opened(), *filter(None, [self.store.find(reserved)])]
            return self._first_loadable([j for j in waiting if j.phase.is_open or j.ended is None])
        if (job := self._first_loadable(self.store.opened())) is not None:
            # An earlier release pre-empted in mid-carry, and then a load may still be this job's.
            may_carry = any(not load.is_certain for load in self.robot.loads)
            return job if may_carry else self.preempting(job) or job
        return self._first_loadable(self.store.ready(self._depth()))

    def unfinished(self) -> JobRecord | None:
        """The job that had the robot last, if it is not over and has not given way to another."""
        return next((job for job in self.store.opened() if not job.phase.is_preempted), None)

    def preempting(self, job: JobRecord) -> JobRecord | None:
        """The urgent job that should have the robot in place of this one, if there is one."""
        urgent = self._first_loadable(self.store.most_urgent(self._depth()))
        if urgent is None or urgent.priority <= job.priority or self.held:
            return None
        return urgent if self.reserved is None else None

    @property
    def reserved(self) -> str | None:
        """While a master control has the robot: the only job that may start, or an empty id."""
        job_id: str | None = self.store.remembered("reserved", None)
        return job_id

    def reserve(self, job_id: str | None) -> None:
        """Let no other job start, nor the idle mission. Those that have started go on."""
        if job_id != self.reserved:
            self.store.remember("reserved", job_id)

    def _depth(self) -> int:
        return min(len(self.unloadable.passed_over) + 1, _MOST_PASSED_OVER)

    def _first_loadable(self, jobs: Sequence[JobRecord]) -> JobRecord | None:
        return next((job for job in jobs if job.id not in self.unloadable.passed_over), None)

    def unfinished_run_of(self, series: JobRecord) -> JobRecord | None:
        """The last job that a repeating one has made, unless that has ended."""
        run = self.store.find(f"{series.id}@{series.runs}")
        return run if run is not None and run.ended is None else None

    # Holds

    @property
    def held(self) -> str:
        """Why no job may start; empty while the queue moves. It holds after a restart too."""
        return str(self.store.remembered("held", ""))

    @property
    def hold_kind(self) -> HoldKind | None:
        """What kind of hold that is; None while the queue moves."""
        if not (held := self.held):
            return None
        if stored := self.store.remembered("hold_kind", ""):
            return HoldKind(stored)
        # An earlier release stored only the sentence.
        return kind_of_pause(held) if held.startswith("paused") else HoldKind.FAILURES

    def hold(self, kind: HoldKind, why: str) -> None:
        """Let nothing start, pre-empt or clean up until `release`. A graver hold stands."""
        ranks, present = list(HoldKind), self.hold_kind
        if present is not None and ranks.index(kind) < ranks.index(present):
            return
        if (kind, why) != (present, self.held):
            with self.store.transaction():
                self.store.remember("held", why)
                self.store.remember("hold_kind", kind.value)
                message, details = f"The queue is held: {why}", {"kind": kind.value}
                self.store.add_event(EventKind.QUEUE_HELD, message, details=details)

    def hold_for_leftovers(
        self, event: str, failed_cleanups: Sequence[str], loads: Sequence[Load]
    ) -> None:
        """Hold the queue if `event`, a mission's end, has left something for a person."""
        if left := what_is_left(failed_cleanups, loads):
            self.hold(HoldKind.LOAD if loads else HoldKind.CLEANUP, f"{event}; {left}")

    def release(self) -> None:
        """End a hold. A person has dealt with its cause, and so has taken a load that was left."""
        if (kind := self.hold_kind) is None:
            return
        with self.store.transaction():
            if kind is HoldKind.LOAD:
                self.robot.set_loads([])
            for key, value in (("held", ""), ("hold_kind", ""), ("failures", 0)):
                self.store.remember(key, value)

    def _count_failure(self, job: JobRecord) -> None:
        count = self.store.remembered("failures", 0) + 1
        self.store.remember("failures", count)
        if self.settings.hold_on_failure or self.settings.max_failures == 1:
            self.hold(HoldKind.FAILURES, f"the job '{job.id}' failed")
        elif count >= self.settings.max_failures:
            self.hold(HoldKind.FAILURES, f"{count} jobs in a row failed, the last being '{job.id}'")

    # Before a job starts

    def submit(self, request: Submit, reply_to: str, accept: Callable[[], Any]) -> JobRecord:
        """Add a job. `accept` checks the mission and its inputs, and gives the mission's files.

        It is not asked about a repeat, which is the same job whatever has changed since.
        """
        digest = _request_digest(request)
        job_id = request.id or _digest([reply_to or time.time_ns(), digest])[:16]
        known = self.store.find(job_id)
        if known is not None and known.request not in (digest, _UNKNOWN_REQUEST):
            raise InputError(f"the id '{job_id}' belongs to another request, for {known.mission}")
        if known is not None:
            return known
        now = self._follow_clock()
        schedule = Schedule.asked_for(request, now)
        at, until = schedule.first_times(now) if schedule else (None, None)
        files = accept()
        self._require_room()
        with self.store.transaction():
            job = JobRecord(
                id=job_id,
                mission=request.mission,
                request=digest,
                inputs=json.dumps(request.inputs),
                source=self.store.add_source(files),
                submitted=now,
                reply_to=reply_to,
                priority=request.priority,
                preempt=request.preempt,
                at=at,
                every=schedule.every if schedule else None,
                until=until,
                schedule=schedule.to_json() if schedule else "",
                phase=Phase.READY if at is None else Phase.SCHEDULED,
            )
            return self.store.add(job)

    def release_due(self, accept: Accept) -> list[JobRecord]:
        """Do what time brings: put jobs in line, and end those that are too late, which it gives.

        Of a backlog it takes a part, but always the jobs whose turn is first.
        """
        now = self._follow_clock()
        if self._jumps:
            self._plan_some_again(now, _REPLANNED_AT_ONCE)
        if self._jumps:
            return []  # An old time would start a job early, or make it too late.
        self._review_series(accept)
        for preempting in (False, True):
            while due := self.store.due(_RELEASED_AT_ONCE, preempting):
                with self.store.transaction(durable=False):
                    in_line = [self._release(job, now, accept) for job in due]
                if any(in_line):
                    break
        late = self.store.too_late(_RELEASED_AT_ONCE)
        if not late:
            return []
        with self.store.transaction():
            return [self._expire(job) for job in late]

    def _release(self, job: JobRecord, now: float, accept: Accept) -> bool:
        """Whether that puts a job in line. Times that a series missed are one run."""
        if job.every is None:
            self.store.update(job, phase=Phase.READY)
            return True
        if (files := self._files_for(job, accept)) is None:
            return False
        assert job.at is not None
        runs = job.runs
        if self.unfinished_run_of(job) is None:
            runs += 1
            until = job.scheduled().run_until(job.at, now) or job.until
            window = Schedule(now, now, until=Moment("date", until)).to_json() if until else ""
            run = job._replace(id=f"{job.id}@{runs}", number=None, every=None, runs=0)
            run = run._replace(submitted=now, until=until, schedule=window, phase=Phase.READY)
            self.store.add(run._replace(source=self.store.add_source(files)))
        self._plan_next_run(job, runs, now)
        return runs > job.runs

    def _plan_next_run(self, series: JobRecord, runs: int, now: float) -> None:
        assert series.at is not None
        schedule = replace(series.scheduled(), fell_due=now)
        at = schedule.next_run(series.at, now)
        self.store.update(series, runs=runs, at=at, schedule=schedule.to_json())

    def _files_for(self, series: JobRecord, accept: Accept) -> Any:
        """The files for its next run. None if the series has to wait, and then it says why."""
        files, reason = None, ""
        try:
            files = accept(series.mission, json.loads(series.inputs))
        except Exception as error:  # Also a plugin's, which reads an input.
            cause = str(error) if isinstance(error, InputError) else ascii(error)
            reason = printable(f"it makes no runs until this is mended: {cause}")[:_MAX_REASON]
        if reason != series.reason:
            with self.store.transaction():
                job = self.store.update(series, reason=reason).shown(self.store.folder)
                if reason:
                    self.store.add_event(EventKind.SERIES_WAITS, f"Job {job.id}: {reason}", job)
        return files

    def _review_series(self, accept: Accept) -> None:
        """Check a few series in turn against the missions, so that an edit shows before a run."""
        if self._steady_clock() >= self._review_at:
            self._review_at = self._steady_clock() + _REVIEW_SECONDS
            some = self.store.series(self._reviewed, _REVIEWED_AT_ONCE)
            self._reviewed = (some[-1].number or 0) if len(some) == _REVIEWED_AT_ONCE else 0
            for series in some:
                self._files_for(series, accept)

    def is_too_late(self, job_id: str) -> bool:
        """Whether its `until` has passed before its first tick, as when the robot was not ready."""
        job = self.get(job_id)
        if job.until is None or job.has_ticked or job.phase.is_cancelled or self._jumps:
            return False
        return job.until <= self._clock()

    def _expire(self, job: JobRecord) -> JobRecord:
        assert job.until is not None
        if job.runs:
            phase, reason = Phase.SUCCEEDED, f"it repeated until {date_text(job.until)}"
        else:
            phase, reason = Phase.FAILED, f"too late: it had not started by {date_text(job.until)}"
        return self.store.update(
            job, phase=phase, reason=reason, ended=self._clock(), at_work=False
        )

    def _follow_clock(self) -> float:
        """The time. At the first call, and when the clock was set, jobs get their times anew."""
        now = self._clock()
        offset = now - self._steady_clock()
        is_first = self._clock_offset is None
        jump = 0.0 if self._clock_offset is None else offset - self._clock_offset
        if is_first or abs(jump) > _SMALLEST_JUMP:
            self._jumps.append(_ClockJump(jump, 0, self.store.last_number()))
            self._clock_offset = offset
        if is_first:  # Nothing is ticked yet.
            self._plan_some_again(now, sys.maxsize)
        return now

    def _plan_some_again(self, now: float, count: int) -> None:
        jump = self._jumps[0]
        if jobs := self.store.with_schedules(jump.after, jump.last, count):
            with self.store.transaction(durable=False):
                for job in jobs:
                    self._plan_again(job, now, jump.seconds)
        if len(jobs) < count:
            del self._jumps[0]
        else:
            self._jumps[0] = jump._replace(after=jobs[-1].number or 0)

    def _plan_again(self, job: JobRecord, now: float, jump: float) -> None:
        schedule = job.scheduled()
        # For an earlier process's job, the jump may well be the time that the robot was off.
        if job.number is not None and job.number > self._last_inherited:
            schedule = replace(schedule, spans_from=schedule.spans_from + jump)
        at, until = schedule.first_times(now)
        if job.phase is not Phase.SCHEDULED:
            at = job.at
        elif job.runs and job.at is not None:
            at = schedule.due_again(job.at, now)
        text = schedule.to_json()
        if (at, until, text) != (job.at, job.until, job.schedule):
            self.store.update(job, at=at, until=until, schedule=text)

    def begin_loading(self, job_id: str) -> JobRecord:
        """The job's own code is about to run, so a crash counts against it."""
        self._require_disk(_BYTES_FOR_A_JOB)
        with self.store.transaction(durable=False):
            return self.store.update(self.get(job_id), at_work=True)

    def put_back(self, job_id: str) -> JobRecord:
        """The job could not start, through no fault of its own. It keeps its phase and turn."""
        return self.store.update(self.get(job_id), at_work=False)

    # While it has the robot

    def start(self, job_id: str, files: Any) -> JobRecord:
        """The job is loaded, for the first time or to go on, and its journal exists."""
        job = self.get(job_id)
        if job.phase in (Phase.CLEANUP_DUE, Phase.CLEANUP_DUE_PREEMPTED):
            phase, reason = Phase.CLEANUP_DUE, job.reason
        elif job.phase.is_cancelled:
            phase, reason = Phase.CANCELLING, job.reason
        elif self.held:
            phase, reason = Phase.SUSPENDED, self.held
        else:
            phase, reason = Phase.RUNNING, ""
        with self.store.transaction():
            return self.store.update(
                job,
                phase=phase,
                reason=reason,
                source=self.store.add_source(files),
                started=job.started or self._clock(),
                has_journal=True,
                # Any other job first waits for the robot, which is no work of its own.
                at_work=phase.is_cancelled,
            )

    def run(self, job_id: str) -> JobRecord:
        """The job's tree is being ticked: after its wait for the robot, or after a pause."""
        if (job := self.get(job_id)).until is not None and not job.has_ticked:
            job = self.store.update(job, has_ticked=True)
        return self._follow(job, Phase.RUNNING, "", at_work=True)

    def pause(self, job_id: str, why: str) -> JobRecord:
        """The job stays loaded, but is not ticked."""
        return self._follow(self.get(job_id), Phase.SUSPENDED, why, at_work=False)

    def begin_stopping(self, job_id: str) -> JobRecord:
        """The job's tree is being halted, and may run its clean-ups."""
        if (job := self.get(job_id)).at_work:
            return job
        with self.store.transaction(durable=False):
            return self.store.update(job, at_work=True)

    def _follow(self, job: JobRecord, phase: Phase, reason: str, at_work: bool) -> JobRecord:
        # After a power cut, the journal and the hold say all that this does.
        with self.store.transaction(durable=False):
            if job.phase.is_cancelled or (phase, reason) == (job.phase, job.reason):
                return self.store.update(job, at_work=at_work)
            return self.store.update(job, phase=phase, reason=reason, at_work=at_work)

    # When it gives the robot up

    def suspend(self, job_id: str, why: str, preempted: bool) -> JobRecord:
        """The robot has stopped, and the job will go on from its journal, unless it is too late."""
        job = self.get(job_id)
        if self.is_too_late(job_id):
            return self._expire(job)
        if job.phase.is_cancelled:
            phase = Phase.CLEANUP_DUE_PREEMPTED if preempted else Phase.CLEANUP_DUE
            ended = job.ended or self._clock()
            return self.store.update(job, phase=phase, ended=ended, at_work=False)
        phase = Phase.PREEMPTED if preempted else Phase.SUSPENDED
        return self.store.update(job, phase=phase, reason=why[:_MAX_REASON], at_work=False)

    def finish(
        self,
        job_id: str,
        result: Phase,
        reason: str,
        outputs: Mapping[str, Any],
        failed_cleanups: Sequence[str] = (),
        loads: Sequence[Load] = (),
        set_down: str = "",
    ) -> JobRecord:
        """The job is over. `result` is SUCCEEDED, FAILED or CANCELLED.

        A cancel decides the result, unless the job had done all its work before it came.
        """
        job = self.get(job_id)
        if job.phase.is_cancelled and result is not Phase.SUCCEEDED:
            result, reason = Phase.CANCELLED, job.reason
        # A master control is told of an order's failure and of the load, and deals with both.
        is_order = job.mission == ORDER_MISSION
        if result is Phase.SUCCEEDED or is_order:
            loads = ()  # It meant to.
        left = what_is_left(failed_cleanups, loads)
        if set_down and not loads and result is not Phase.SUCCEEDED:
            left = "; ".join(filter(None, [left, set_down]))
        with self.store.transaction():
            self.robot.set_owed(job.id, False)
            self._remember_cancel(job.id, None)
            job = self.store.update(
                job,
                phase=result,
                reason="; ".join(filter(None, [reason[:_MAX_REASON], left])),
                outputs=json.dumps(outputs),
                ended=job.ended or self._clock(),
                at_work=False,
            )
            event = f"the job '{job.id}' {_OUTCOMES[result]}"
            self.hold_for_leftovers(event, failed_cleanups, loads)
            if result is Phase.FAILED and not is_order:
                self._count_failure(job)
            elif result is Phase.SUCCEEDED and self.store.remembered("failures", 0):
                self.store.remember("failures", 0)
            return job

    def cancel(self, job_id: str, why: str, request: str = "") -> JobRecord:
        """End a job that does not have the robot. One that has started still has to clean up."""
        job = self.get(job_id)
        if not _may_cancel(job):
            return job
        if not job.phase.is_open:
            phase = Phase.CANCELLED
        elif job.phase.is_preempted:
            phase = Phase.CLEANUP_DUE_PREEMPTED
        else:
            phase = Phase.CLEANUP_DUE
        with self.store.transaction():
            self._remember_cancel(job.id, request if phase.is_open else None)
            return self.store.update(job, phase=phase, reason=why, ended=self._clock())

    def begin_cancelling(self, job_id: str, why: str, request: str = "") -> JobRecord:
        """Cancel the job that has the robot. It ends when the robot has stopped."""
        job = self.get(job_id)
        if not _may_cancel(job):
            return job
        with self.store.transaction():
            self._remember_cancel(job.id, request)
            return self.store.update(job, phase=Phase.CANCELLING, reason=why)

    def is_second_cancel(self, job_id: str, request: str) -> bool:
        """Whether the job has clean-ups left from a cancel, and `request` is no repeat of that."""
        phase = self.get(job_id).phase
        first = self.store.remembered("cancels", {}).get(job_id)
        return phase.is_cancelled and phase.is_open and request != first

    def _remember_cancel(self, job_id: str, request: str | None) -> None:
        """A client may repeat its request across a restart. None forgets it."""
        cancels = self.store.remembered("cancels", {})
        if cancels.pop(job_id, None) != request:
            self.store.remember("cancels", cancels | ({} if request is None else {job_id: request}))

    # After a crash

    def adopt(self, job_id: str, mission: str, started: float) -> JobRecord:
        """The job has a journal, but the file has lost its start, or all of it."""
        job = self.store.find(job_id) or self.store.add(
            JobRecord(job_id, mission, _UNKNOWN_REQUEST, "{}", source="", submitted=started)
        )
        series_id, _, run = job_id.rpartition("@")
        series = self.store.find(series_id)
        if series is not None and series.every and run.isdecimal() and int(run) > series.runs:
            self._plan_next_run(series, int(run), self._clock())
        return self.store.update(job, phase=Phase.SUSPENDED, started=started, has_journal=True)

    def count_crash(self, job_id: str, in_own_code: bool, last_step: int) -> str:
        """The process died while the job was at work. Gives why it must fail, if it must."""
        job = self.get(job_id)
        limit = self.settings.max_crashes
        crashes = job.crashes + 1 if in_own_code else job.crashes
        in_a_row = 1 if last_step > job.last_step else job.crashes_in_a_row + 1
        if crashes >= limit or in_a_row >= limit * _PATIENCE_OUTSIDE_TICKS:
            times = crashes if crashes >= limit else in_a_row
            return f"the process died {times} times while it ran this job (jobs.max_crashes)"
        self.store.update(
            job, at_work=False, crashes=crashes, crashes_in_a_row=in_a_row, last_step=last_step
        )
        return ""

    def interrupt(self, job_id: str) -> JobRecord:
        """The process that had the job is gone, so the job no longer has the robot."""
        job = self.get(job_id)
        if job.phase is Phase.RUNNING:
            return self.store.update(job, phase=Phase.SUSPENDED, reason="the process died")
        if job.phase is Phase.CANCELLING:
            return self.store.update(job, phase=Phase.CANCELLING_SUSPENDED)
        return job

    # The disk

    def prune(self) -> None:
        """Delete the oldest journals and events beyond the numbers that are kept. Jobs stay."""
        self.store.prune_events(self.settings.keep_events)
        for job in self.store.prunable(self.settings.keep_journals, _PRUNED_AT_ONCE):
            with self.store.transaction(durable=False), explained(self.store.folder, "pruned"):
                delete_journal(job.journal_in(self.store.folder))
                self.store.update(job, has_journal=False)

    def _require_disk(self, needed: int) -> None:
        if (free := self.store.free_bytes()) < needed:
            raise InputError(f"the disk of {self.store.folder} is full: {free // 1024} kB are free")

    def _require_room(self) -> None:
        self._require_disk(_RESERVE_BYTES)
        if self.store.counts()["queued"] >= (limit := self.settings.max_queued):
            raise InputError(f"the queue is full: {limit} jobs are waiting (jobs.max_queued)")


def kind_of_pause(sentence: str) -> HoldKind:
    """The kind of hold that a mission's pause makes."""
    by_watchdog = sentence.startswith(f"paused {BY_THE_WATCHDOG}")
    return HoldKind.WATCHDOG if by_watchdog else HoldKind.PAUSED


def _may_cancel(job: JobRecord) -> bool:
    """False for a repeat of a cancel. Raises InputError for a job that has another result."""
    if job.phase in (Phase.SUCCEEDED, Phase.FAILED):
        raise InputError(f"the job '{job.id}' has already {job.state}")
    return not job.phase.is_cancelled


def _request_digest(request: Submit) -> str:
    # Format 1 knew neither `until` nor `on`, and a request that it stored must be known again.
    later = {key: value for key in ("until", "on") if (value := getattr(request, key)) is not None}
    fields = {key: value for key, value in vars(request).items() if key not in ("until", "on")}
    return _digest({**fields, **later, "id": ""})


def _digest(content: Any) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]
