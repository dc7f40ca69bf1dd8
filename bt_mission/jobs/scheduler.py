"""Hands the queue's jobs to the runner, one after another, and stores how each went."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from bt_mission.engine.errors import InputError, printable
from bt_mission.jobs.interfaces import Catalog, Goals, Log, MissionFiles, Runner
from bt_mission.jobs.kept_keys import KeptKeys
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.record import JobRecord, Phase
from bt_mission.jobs.recovery import IDLE_JOURNAL, CrashMarker, Ending, Recovery
from bt_mission.jobs.store import QueueError, explained
from bt_mission.journal.file import JournalError, delete_journal
from bt_mission.protocol.events import EventKind
from bt_mission.protocol.jobs import Job
from bt_mission.protocol.requests import RefusedError, Submit
from bt_mission.protocol.states import MissionState
from bt_mission.protocol.values import plain_json

if TYPE_CHECKING:
    from bt_mission.mission.mission import Mission

_DISK_RETRY_SECONDS = 2.0
# So that the idle mission does not set off between two jobs that are submitted in a row.
_IDLE_DELAY_SECONDS = 1.0
_IDLE_RETRY_SECONDS = 30.0
_RESULTS = {
    MissionState.SUCCEEDED: Phase.SUCCEEDED,
    MissionState.FAILED: Phase.FAILED,
    MissionState.ABORTED: Phase.CANCELLED,
}


class Scheduler:
    """Keeps the robot and the queue in step. It is the `Supervisor` of the missions it starts.

    It starts nothing before `recover`. `on_ended` gets each job whose end is on the disk.
    """

    def __init__(
        self,
        queue: JobQueue,
        runner: Runner,
        catalog: Catalog,
        goals: Goals,
        log: Log,
        on_ended: Callable[[JobRecord], None],
        steady_clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.queue = queue
        self.is_recovered = False
        # The job that has the robot, as it was at its start. The idle mission is no job.
        self.job: JobRecord | None = None
        # Why the queue's file or a journal cannot be written, for as long as that lasts.
        self.problem = ""
        self.crash_marker = CrashMarker(queue.store.folder)
        self._runner, self._catalog, self._goals = runner, catalog, goals
        self._log, self._on_ended, self._now = log, on_ended, steady_clock
        self._keys = KeptKeys(queue, catalog.codec, self._warn)
        self._recovery = Recovery(queue, catalog, goals, self._keys, self.crash_marker)
        self._outputs: tuple[str, ...] = ()
        # Writes that failed, in their order. No job starts before they have been made.
        self._unwritten: list[Callable[[], object]] = []
        self._retry_at = 0.0
        self._idle_at = self._now() + _IDLE_DELAY_SECONDS

    def stop_robot(self) -> None:
        """Cancel the goals that an earlier process left. Raises InputError."""
        self._recovery.stop_robot()

    def recover(self) -> None:
        """Take over from the process that had the state folder before. Raises InputError."""
        self.stop_robot()
        for job_id, ending in self._recovery.square():
            self._end(job_id, ending)
        self._delete_idle_journal()
        self.is_recovered = True

    def step(self) -> None:
        """Do whatever is due. It never raises for the disk: it says so, and tries again."""
        if not self.is_recovered or self._now() < self._retry_at:
            return
        try:
            self._catch_up()
            self.queue.release_due()
            if self._runner.active is not None:
                self._preempt_if_due(self._runner.active)
            elif not self._runner.closing:
                with self._runner.held():
                    self._start_next()
            self.problem = ""
        except InputError as error:
            self._note_problem(str(error))

    def add_event(self, kind: EventKind, message: str, job: Job | None, **details: object) -> None:
        """Add an event to the feed, as soon as the disk allows. It never raises."""
        self._write(partial(self.queue.store.add_event, kind, message, job, details))

    def close(self) -> None:
        """Give the state folder up."""
        self.crash_marker.close()
        self.queue.store.close()

    # What clients and operators ask. Each raises InputError or RefusedError to refuse.
    # A `step` is due after each, once its sender has the answer.

    def submit(self, request: Submit, reply_to: str) -> JobRecord:
        """Add a job. It is on the disk when this returns."""
        accept = partial(self._catalog.accept, request.mission, request.inputs)
        return self.queue.submit(request, reply_to, accept)

    def cancel(self, job_id: str, why: str) -> JobRecord:
        """Cancel a job. For a repeating one, also the run that it has made."""
        mission = self._runner.active
        if mission is not None and self.job is not None and self.job.id == job_id:
            self._cancel_running(mission, why)
        else:
            self._catch_up()
            if run := self.queue.unfinished_run_of(self.queue.get(job_id)):
                with suppress(RefusedError):  # It has its result already, and is only stopping.
                    self.cancel(run.id, why)
            self._cancel_waiting([job_id], why)
        return self.queue.get(job_id)

    def cancel_all(self, job_ids: Sequence[str], why: str) -> list[JobRecord]:
        """Cancel jobs that do not repeat, with one sync for all that do not have the robot."""
        running = self.job.id if self.job else ""
        if running in job_ids:
            with suppress(RefusedError):
                self.cancel(running, why)
        if waiting := [job_id for job_id in job_ids if job_id != running]:
            self._catch_up()
            self._cancel_waiting(waiting, why)
        return [self.queue.get(job_id) for job_id in job_ids]

    def pause(self) -> None:
        """Stop the robot, and then hold the queue."""
        mission = self._runner.active
        if mission is not None and not mission.is_paused:
            mission.pause()
        self.queue.hold(self.queue.held or "paused")

    def resume(self, one_step: bool) -> None:
        """Let the paused job go on. Unless that is for one step, the queue goes on too."""
        self._catch_up()
        mission = self._runner.active
        is_paused = mission is not None and mission.is_paused
        if not is_paused and (one_step or not self.queue.held):
            raise RefusedError("no job is paused, and the queue is not held")
        if not one_step:
            self.queue.release()
        if mission is not None and is_paused:
            mission.resume(one_step)
        # Before the next tick, in case a job that came meanwhile pre-empts this one.
        self.step()

    def abort(self, mission: Mission) -> None:
        """Halt the mission that is under way, and cancel its job."""
        if mission.is_idle or mission.verdict is not None:
            mission.abort("on request")
        else:
            self.cancel(mission.job, "aborted on request")

    def _cancel_running(self, mission: Mission, why: str) -> None:
        """The robot stops first, whatever the queue's file says and whether or not it works."""
        if mission.verdict is not None:
            if mission.verdict.state is not MissionState.ABORTED:
                raise RefusedError(f"the job '{mission.job}' has already {mission.verdict.state}")
            return
        with self._runner.held():
            self._runner.tick_soon()
            mission.abort(why)
            if mission.state is MissionState.WAITING:
                # So that it shows as cancelled while its clean-ups wait for the robot.
                mission.suspend(why)
            if not self._write(partial(self.queue.begin_cancelling, mission.job, why)):
                raise RefusedError(f"the robot stops, but {self.problem}")

    def _cancel_waiting(self, job_ids: Sequence[str], why: str) -> None:
        ended = []
        with self.queue.store.transaction():
            for job_id in job_ids:
                before, after = self.queue.get(job_id), self.queue.cancel(job_id, why)
                if before.ended is None and after.ended is not None:
                    ended.append(after)
        for job in ended:
            self._on_ended(job)

    # Starting

    def _start_next(self) -> None:
        self._goals.remember()
        self._catalog.release_unused_if_due()
        if (job := self.queue.next()) is not None:
            self._start(job)
        elif self.queue.settings.idle and self._now() >= self._idle_at and not self.queue.held:
            self._start_idle()

    def _start(self, job: JobRecord) -> None:
        self.queue.begin_loading(job.id)
        try:
            with self.crash_marker:
                mission, files = self._load(job)
        except Exception as error:
            return self._fail_to_load(job, error)
        if mission.journal_problem:
            return  # It stops before its first tick, and is then put back.
        if held := self.queue.held:
            mission.pause(held.removeprefix("paused").strip())
        try:
            self.job = self.queue.start(job.id, files)
        except QueueError as error:
            # Nothing may be ticked that the queue does not know to have started.
            mission.suspend(str(error))
            raise
        self._outputs = self._catalog.outputs_of(files)
        self._say(f"Job {job.id} {'goes on' if job.phase.is_open else 'starts'}: {job.mission}")
        if job.phase.is_cancelled and mission.verdict is None:
            mission.abort(job.reason)
        self._preempt_if_due(mission)

    def _load(self, job: JobRecord) -> tuple[Mission, MissionFiles]:
        journal, inputs = job.journal_in(self.queue.store.folder), json.loads(job.inputs)
        files = self.queue.store.source(job.source)
        if not job.phase.is_open:
            files = self._catalog.newest_files(job.mission, inputs, files)
            # Left by a start that the queue never came to know of, and so never ticked.
            with explained(journal, "written"):
                delete_journal(journal)
        kept = self._keys.values()
        tree, values = self._catalog.create(files, inputs, kept)
        mission = self._runner.start_job(job.id, tree, values, journal, job.phase.is_open, self)
        if job.phase.is_preempted:
            # Other jobs have had these keys since.
            for name in set(self._keys.names) - set(inputs):
                if name in kept:
                    tree.blackboard[name] = kept[name]
                else:
                    tree.blackboard.pop(name, None)
        mission.commit()
        return mission, files

    def _fail_to_load(self, job: JobRecord, error: Exception) -> None:
        """Fail the job, unless it is new and the fault is the disk's."""
        if isinstance(error, (QueueError, JournalError)) and not job.phase.is_open:
            self.queue.put_back(job.id)
            raise error
        why = str(error) if isinstance(error, InputError) else f"it cannot be loaded: {error!a}"
        self._end(job.id, Ending(MissionState.FAILED, why))

    def _start_idle(self) -> None:
        self._delete_idle_journal()
        try:
            files = self._catalog.accept(self.queue.settings.idle, {})
            tree, values = self._catalog.create(files, {}, self._keys.values())
            journal = self.queue.store.folder / IDLE_JOURNAL
            self._runner.start_job("", tree, values, journal, False, self)
        except InputError as error:
            self._idle_at = self._now() + _IDLE_RETRY_SECONDS
            self._warn(f"The idle mission cannot start: {error}")

    def _delete_idle_journal(self) -> None:
        with suppress(OSError):  # Making the next one reports it.
            delete_journal(self.queue.store.folder / IDLE_JOURNAL)

    def _preempt_if_due(self, mission: Mission) -> None:
        other = None
        if self.job is not None:
            other = self.queue.preempting(self.job)
        elif mission.is_idle and not self.queue.held:
            other = self.queue.next()
        if mission.request_preemption(f"pre-empted by the job '{other.id}'" if other else ""):
            self._runner.tick_soon()

    # What missions tell

    def mission_changed(self, mission: Mission) -> None:
        """The mission has entered a state, and has not yet been ticked in it."""
        if self.job is None:
            return
        if mission.state is MissionState.RUNNING:
            self._write(partial(self.queue.run, mission.job))
        elif mission.state is MissionState.PAUSED:
            self._write(partial(self.queue.pause, mission.job, _paused(mission.message)))
        elif mission.state is MissionState.STOPPING:
            self._write(partial(self.queue.begin_stopping, mission.job))

    def mission_paused(self, why: str) -> None:
        """An operator, a breakpoint or the watchdog has stopped the robot."""
        self._write(partial(self.queue.hold, _paused(why)))

    def mission_finished(self, mission: Mission) -> None:
        """The robot has stopped and the journal is closed, so the next job may start."""
        job, self.job = self.job, None
        if mission.journal_problem:
            self._note_problem(mission.journal_problem)
        if mission.is_idle:
            self._end_idle(mission)
        elif job is None:
            self._write(partial(self.queue.put_back, mission.job))
        else:
            # Keys that the journal never got would be ahead of the job when it goes on.
            known = None if mission.journal_problem else dict(mission.tree.blackboard)
            ending = Ending(mission.state, mission.message, known, self._outputs, mission.preempted)
            self._idle_at = self._now() + _IDLE_DELAY_SECONDS
            self._write(partial(self._end, job.id, ending))
        self.step()

    def _end(self, job_id: str, ending: Ending) -> None:
        """One transaction holds the job's result, the kept keys, and a hold on the queue."""
        self._goals.remember()
        values = ending.values or {}
        with self.queue.store.transaction():
            if ending.values is not None:
                self._keys.save(ending.values)
            if ending.state is MissionState.SUSPENDED:
                job = self.queue.suspend(job_id, ending.message, ending.preempted)
            else:
                outputs = {key: plain_json(values[key]) for key in ending.outputs if key in values}
                job = self.queue.finish(job_id, _RESULTS[ending.state], ending.message, outputs)
        say = self._warn if job.phase is Phase.FAILED else self._say
        say(f"Job {job.id} {job.state}" + (f": {job.reason}" if job.reason else ""))
        if job.ended is not None:
            self._on_ended(job)

    def _end_idle(self, mission: Mission) -> None:
        """The idle mission runs once each time that the robot has nothing to do."""
        if mission.tree.cleanups:
            self._warn("The idle mission's clean-ups are dropped, since the robot is paused")
        if mission.preempted or mission.state is MissionState.SUSPENDED:
            self._idle_at = self._now() + _IDLE_DELAY_SECONDS
        elif mission.state is MissionState.FAILED:
            self._idle_at = self._now() + _IDLE_RETRY_SECONDS
        else:
            self._idle_at = math.inf
        self._write(partial(self._keys.save, dict(mission.tree.blackboard)))
        self._write(self._goals.remember)
        self._write(partial(self.queue.store.remember, "idle_run", mission.id))

    # A disk that fails

    def _write(self, write: Callable[[], object]) -> bool:
        """Store what has happened to the robot. False if that has to wait for the disk."""
        try:
            if not self._unwritten:
                write()
                return True
        except QueueError as error:
            self._note_problem(str(error))
        self._unwritten.append(write)
        return False

    def _catch_up(self) -> None:
        """Make the writes that have waited, so that the file is true. Raises QueueError."""
        while self._unwritten:
            self._unwritten[0]()
            del self._unwritten[0]

    def _note_problem(self, problem: str) -> None:
        if problem != self.problem:
            self._log.error(printable(f"Jobs have to wait: {problem}"))
        self.problem, self._retry_at = problem, self._now() + _DISK_RETRY_SECONDS

    def _warn(self, text: str) -> None:
        self._log.warning(printable(text))

    def _say(self, text: str) -> None:
        self._log.info(printable(text))


def _paused(why: str) -> str:
    return f"paused {why}".strip()
