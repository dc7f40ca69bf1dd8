"""Hands the queue's jobs to the runner, one after another, and stores how each went."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from bt_mission.engine.errors import InputError, printable
from bt_mission.engine.tree import Tree
from bt_mission.jobs.idle import IdleMission
from bt_mission.jobs.interfaces import Catalog, Goals, Log, MissionFiles, Runner
from bt_mission.jobs.kept_keys import KeptKeys
from bt_mission.jobs.pending_writes import PendingWrites
from bt_mission.jobs.queue import JobQueue, kind_of_pause
from bt_mission.jobs.record import JobRecord, Phase
from bt_mission.jobs.recovery import CLEANUP_NOT_RUN, CrashMarker, Ending, Recovery
from bt_mission.jobs.store import QueueError, explained
from bt_mission.journal.file import JournalError
from bt_mission.protocol.events import EventKind
from bt_mission.protocol.jobs import HoldKind, Job
from bt_mission.protocol.orders import ORDER_MISSION
from bt_mission.protocol.requests import RefusedError, Submit
from bt_mission.protocol.states import MissionState
from bt_mission.protocol.values import plain_json

if TYPE_CHECKING:
    from bt_mission.mission.mission import Mission

_LOADS_IN_A_STEP = 10
_MAX_CAUSE = 1000
# An abort has no request id of its own, so none is a second cancel after another.
_ABORT = "abort"
_MASTER_HAS_ROBOT = "a master control has the robot"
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
        self.crash_marker = CrashMarker(queue.store.folder)
        self._runner, self._catalog, self._goals = runner, catalog, goals
        self._log, self._on_ended, self._now = log, on_ended, steady_clock
        self._keys = KeptKeys(queue, catalog.codec, self._warn)
        self._recovery = Recovery(queue, catalog, goals, self._keys, self.crash_marker)
        self._outputs: tuple[str, ...] = ()
        self._writes = PendingWrites(log, steady_clock)
        self._idle = IdleMission(queue, runner, catalog, self._keys, log, steady_clock)
        # The trees of the pre-empted jobs, which may hold what no journal can.
        self._preempted_trees: dict[str, Tree] = {}
        self._catalog_revision = catalog.revision

    @property
    def problem(self) -> str:
        """Why the queue's file or a journal cannot be written, for as long as that lasts."""
        return self._writes.problem

    def stop_robot(self) -> None:
        """Cancel the goals that an earlier process left. Raises InputError."""
        self._recovery.stop_robot()

    def recover(self) -> None:
        """Take over from the process that had the state folder before. Raises InputError."""
        self.stop_robot()
        for job_id, ending in self._recovery.square():
            self._end(job_id, ending)
        self._idle.delete_journal()
        self.is_recovered = True

    def step(self) -> None:
        """Do whatever is due. It never raises for the disk: it says so, and tries again."""
        if not self.is_recovered or self._writes.must_wait:
            return
        try:
            self.queue.store.sync_again()
            self._writes.catch_up()
            for job in self.queue.release_due(self._catalog.accept):
                self.queue.unloadable.remove(job.id)
                self._warn(f"Job {job.id} {job.state}: {job.reason}")
                self._on_ended(job)
            self._retry_unloadable()
            if self._runner.active is not None:
                self._preempt_if_due(self._runner.active)
            elif not self._runner.closing:
                self._writes.write_results()
                with self._runner.held():
                    self._checkpoint_if_due()
                    self._start_next()
            self._writes.problem = ""
        except InputError as error:
            self._writes.note_problem(str(error))

    def add_event(self, kind: EventKind, message: str, job: Job | None, **details: object) -> None:
        """Add an event to the feed, as soon as the disk allows. It never raises."""
        self._writes.make(partial(self.queue.store.add_event, kind, message, job, details))

    @property
    def is_idling(self) -> bool:
        """Whether the idle mission has the robot."""
        return self._runner.active is not None and self._runner.active.is_idle

    def why_waiting(self, job: JobRecord) -> str:
        """What keeps a job from the robot, other than its time or its turn; else empty."""
        mission = self._runner.active
        if why := self.queue.unloadable.reasons.get(job.id):
            return f"it cannot be loaded, and waits: {why}"
        if job.phase in (Phase.READY, Phase.SCHEDULED) and (held := self.queue.held):
            return f"the queue is held: {held}"
        if job.phase is Phase.READY and self.queue.reserved not in (None, job.id):
            return f"{_MASTER_HAS_ROBOT}: bt-mission vda5050 --control local takes it back"
        if job.phase is not Phase.READY or mission is None:
            return ""
        is_urgent = self.job is not None and job.preempt and job.priority > self.job.priority
        if (is_urgent or mission.is_idle) and (bar := mission.tree.bt_preemption_bar()):
            other = "the idle mission" if mission.is_idle else f"the job '{mission.job}'"
            return f"waits for {other}: {bar}"
        return ""

    def close(self) -> None:
        """Give the state folder up."""
        self.crash_marker.close()
        self.queue.store.close()

    # What clients and operators ask. Each raises InputError or RefusedError to refuse.
    # A `step` is due after each, once its sender has the answer.

    def submit(self, request: Submit, reply_to: str) -> JobRecord:
        """Add a job. It is on the disk when this returns."""
        if request.mission == ORDER_MISSION:
            raise RefusedError(f"only a master control's order starts the mission {ORDER_MISSION}")
        accept = partial(self._catalog.accept, request.mission, request.inputs)
        return self.queue.submit(request, reply_to, accept)

    def cancel(self, job_id: str, why: str, request: str = "") -> JobRecord:
        """Cancel a job. For a repeating one, also the run that it has made.

        A second cancel, which is one with another `request` id, ends the job's clean-ups.
        """
        mission = self._runner.active
        if mission is not None and self.job is not None and self.job.id == job_id:
            self._cancel_running(mission, why, request)
            return self.queue.get(job_id)
        self._writes.catch_up()
        if self.queue.is_second_cancel(job_id, request):
            self._drop_cleanups(job_id)
        if run := self.queue.unfinished_run_of(self.queue.get(job_id)):
            self.cancel_all([run.id], why)
        self._cancel_waiting([job_id], why, request)
        return self.queue.get(job_id)

    def cancel_all(self, job_ids: Sequence[str], why: str) -> list[JobRecord]:
        """Cancel jobs that do not repeat, with one sync for all that do not have the robot.

        It ends no clean-up.
        """
        running, mission = self.job.id if self.job else "", self._runner.active
        if running in job_ids and mission is not None and mission.verdict is None:
            with suppress(RefusedError):
                self.cancel(running, why)
        if waiting := [job_id for job_id in job_ids if job_id != running]:
            self._writes.catch_up()
            self._cancel_waiting(waiting, why)
        return [self.queue.get(job_id) for job_id in job_ids]

    def pause(self, by: str = "") -> None:
        """Stop the robot, and then hold the queue. A person's pause, with no `by`, stands."""
        mission = self._runner.active
        if mission is not None and not mission.is_paused:
            mission.pause(by)
        if not (by and self.queue.held):
            self.queue.hold(HoldKind.PAUSED, _paused(by))

    def resume(self, one_step: bool) -> None:
        """Let the paused job go on. Unless that is for one step, the queue goes on too."""
        self._writes.catch_up()
        mission = self._runner.active
        is_paused = mission is not None and mission.is_paused
        if not is_paused and (one_step or not self.queue.held):
            raise RefusedError("no job is paused, and the queue is not held")
        if not one_step:
            self.queue.release()
            self.queue.unloadable.retry_soon()
        if mission is not None and is_paused:
            mission.resume(one_step)
        # Before the next tick, in case a job that came meanwhile pre-empts this one.
        self.step()

    def abort(self, mission: Mission) -> None:
        """Halt the mission that is under way, and cancel its job. Or else end its clean-ups."""
        if mission.is_idle or mission.verdict is not None:
            mission.abort("on request")
        else:
            self.cancel(mission.job, "aborted on request", _ABORT)

    def abort_unloaded(self, job_id: str) -> bool:
        """Cancel the job that would go on by itself, as once the disk has room. False if none."""
        job = self.queue.unfinished()
        if job is None or job_id not in ("", job.id):
            return False
        self.cancel(job.id, "aborted on request", _ABORT)
        return True

    def _cancel_running(self, mission: Mission, why: str, request: str) -> None:
        """The robot stops first, whatever the queue's file says and whether or not it works."""
        if mission.verdict is not None:
            return self._cancel_stopping(mission, mission.verdict.state, request)
        with self._runner.held():
            self._runner.tick_soon()
            mission.abort(why)
            if mission.state is MissionState.WAITING:
                # So that it shows as cancelled while its clean-ups wait for the robot.
                mission.suspend(why)
            if not self._writes.make(
                partial(self.queue.begin_cancelling, mission.job, why, request)
            ):
                raise RefusedError(f"the robot stops, but {self.problem}")

    def _cancel_stopping(self, mission: Mission, result: MissionState, request: str) -> None:
        """The job has its result, so only its clean-ups can be cancelled."""
        is_cancelled = self.queue.get(mission.job).phase.is_cancelled
        if is_cancelled or result is MissionState.ABORTED:
            if not self.queue.is_second_cancel(mission.job, request):
                return
        elif not mission.tree.cleanups:
            raise RefusedError(f"the job '{mission.job}' has already {result}")
        with self._runner.held():
            self._runner.tick_soon()
            mission.end_cleanups("was cancelled")

    def _drop_cleanups(self, job_id: str) -> None:
        """End a cancelled job that is not loaded, and say so in its journal."""
        unrun = [CLEANUP_NOT_RUN] if self.queue.robot.owes_cleanup(job_id) else []
        self._end(job_id, Ending(MissionState.ABORTED, "", failed_cleanups=unrun))
        job = self.queue.get(job_id)
        result = {"state": "aborted", "message": job.reason, "failed_cleanups": unrun}
        self._writes.add_result(job.journal_in(self.queue.store.folder), result)

    def _cancel_waiting(self, job_ids: Sequence[str], why: str, request: str = "") -> None:
        ended = []
        with self.queue.store.transaction():
            for job_id in job_ids:
                before, after = self.queue.get(job_id), self.queue.cancel(job_id, why, request)
                if before.ended is None and after.ended is not None:
                    ended.append(after)
        for job in ended:
            if not job.phase.is_open:
                self.queue.unloadable.remove(job.id)
            self._on_ended(job)

    # Starting

    def _checkpoint_if_due(self) -> None:
        """The queue cannot be used during a checkpoint, so that comes between two missions."""
        store = self.queue.store
        if store.checkpoints_due >= 1:
            store.checkpoint()
            store.wait_for_disk()

    def _start_next(self) -> None:
        self._goals.remember()
        self._catalog.release_unused_if_due()
        for _ in range(_LOADS_IN_A_STEP):
            if (job := self.queue.next()) is None:
                return self._idle.start_if_due(self)
            self._start(job)
            if self._runner.active is not None:
                return

    def _retry_unloadable(self) -> None:
        if self._catalog_revision != self._catalog.revision:
            self._catalog_revision = self._catalog.revision
            self.queue.unloadable.retry_soon()
        if self.job is None:  # A job is not pre-empted again and again for one that cannot start.
            self.queue.unloadable.retry_if_due(self._now())

    def _start(self, job: JobRecord) -> None:
        self.queue.begin_loading(job.id)
        try:
            with self.crash_marker:
                mission, files = self._load(job)
        except Exception as error:
            return self._fail_to_load(job, error)
        self.queue.unloadable.remove(job.id)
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
        self._preempted_trees.pop(job.id, None)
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
                journal.unlink(missing_ok=True)
        kept = self._keys.values()
        tree, values = self._catalog.create(files, inputs, kept)
        place, loads = self.queue.robot.place, self.queue.robot.loads
        resume, earlier = job.phase.is_open, self._preempted_trees.get(job.id)
        mission = self._runner.start_job(job.id, tree, values, journal, resume, self, earlier)
        if job.phase.is_preempted:
            tree.robot.leave()
            # Other jobs have had these keys since.
            for name in set(self._keys.names) - set(inputs):
                if name in kept:
                    tree.blackboard[name] = kept[name]
                else:
                    tree.blackboard.pop(name, None)
        mission.take_over(place, loads)
        mission.commit()
        return mission, files

    def _fail_to_load(self, job: JobRecord, error: Exception) -> None:
        """Fail the job if its journal is lost. Any other fault is the surroundings', so it waits.

        Its files and its inputs were sound when it was accepted, and have not changed.
        """
        if isinstance(error, JournalError) and job.phase.is_open and not error.may_pass:
            return self._end(job.id, Ending(MissionState.FAILED, str(error)))
        self.queue.put_back(job.id)
        if isinstance(error, (QueueError, JournalError)) and not job.phase.is_open:
            raise error
        why = " ".join(str(error).split()) if isinstance(error, InputError) else ascii(error)
        if self.queue.unloadable.add(job.id, why[:_MAX_CAUSE], self._now()):
            self._log.error(printable(f"Job {job.id} cannot be loaded, and waits: {why}"))

    def _preempt_if_due(self, mission: Mission) -> None:
        other = None
        is_waiting = mission.state in (MissionState.WAITING, MissionState.PAUSED)
        if self.job is not None and is_waiting and self.queue.is_too_late(self.job.id):
            with self._runner.held():
                self._runner.tick_soon()
                return mission.suspend("it is too late to start")
        if self.job is not None:
            other = self.queue.preempting(self.job)
        elif mission.is_idle and not self.queue.held:
            other = self.queue.next()
        why = f"pre-empted by the job '{other.id}'" if other else ""
        if mission.is_idle and self.queue.reserved is not None:
            why = _MASTER_HAS_ROBOT
        if mission.request_preemption(why):
            self._runner.tick_soon()
        if mission.is_idle:
            self._idle.abort_if_overdue(mission, other)

    # What missions tell

    def mission_changed(self, mission: Mission) -> None:
        """The mission has entered a state, and has not yet been ticked in it."""
        if self.job is None:
            return
        if mission.state is MissionState.RUNNING:
            self._writes.make(partial(self.queue.run, mission.job))
        elif mission.state is MissionState.PAUSED:
            self._writes.make(partial(self.queue.pause, mission.job, _paused(mission.message)))
        elif mission.state is MissionState.STOPPING:
            self._writes.make(partial(self.queue.begin_stopping, mission.job))

    def robot_changed(self, mission: Mission) -> None:
        """The robot's place or loads have changed, or whether the mission owes a clean-up."""
        facts = mission.place, mission.tree.robot.loads, mission.tree.bt_owes_cleanup()
        self._writes.make(partial(self.queue.robot.follow, mission.job, *facts))

    def mission_paused(self, why: str) -> None:
        """An operator, a breakpoint or the watchdog has stopped the robot."""
        self._writes.make(partial(self.queue.hold, kind_of_pause(_paused(why)), _paused(why)))

    def mission_finished(self, mission: Mission) -> None:
        """The robot has stopped and the journal is closed, so the next job may start."""
        job, self.job = self.job, None
        if mission.journal_problem:
            self._writes.note_problem(mission.journal_problem)
        if mission.is_idle:
            self._idle.note_end(mission)
            self._writes.make(partial(self._end_idle, mission))
        elif job is None:
            self._writes.make(partial(self.queue.put_back, mission.job))
        else:
            if mission.preempted and not mission.journal_problem:
                self._preempted_trees[job.id] = mission.tree
            if mission.journal_lacks_result:
                self._writes.add_result(job.journal_in(self.queue.store.folder), mission.summary)
            self._idle.start_soon()
            self._writes.make(partial(self._end, job.id, self._ending_of(mission)))
        self.step()

    def _ending_of(self, mission: Mission) -> Ending:
        # Keys that the journal never got would be ahead of the job when it goes on.
        known = None if mission.journal_problem else dict(mission.tree.blackboard)
        message, problems = mission.message, mission.tree.bt_failed_cleanups()
        if mission.verdict is not None and mission.state is not MissionState.SUSPENDED:
            message = mission.verdict.message  # The queue adds what the job has left.
        ending = Ending(mission.state, message, known, self._outputs, mission.preempted, problems)
        return ending._replace(set_down=mission.tree.robot.set_down)

    def _end(self, job_id: str, ending: Ending) -> None:
        """One transaction holds the job's result, the kept keys, and a hold on the queue."""
        self._goals.remember()
        was_held = self.queue.held
        with self.queue.store.transaction():
            if ending.values is not None:
                self._keys.save(ending.values)
            if ending.state is MissionState.SUSPENDED:
                job = self.queue.suspend(job_id, ending.message, ending.preempted)
            else:
                job = self._finish(job_id, ending)
        if not job.phase.is_open:
            self._preempted_trees.pop(job_id, None)
            self.queue.unloadable.remove(job_id)
        say = self._warn if job.phase is Phase.FAILED else self._say
        say(f"Job {job.id} {job.state}" + (f": {job.reason}" if job.reason else ""))
        self._announce_hold(was_held)
        if job.ended is not None:
            self._on_ended(job)

    def _finish(self, job_id: str, ending: Ending) -> JobRecord:
        values, problems, robot = ending.values or {}, ending.failed_cleanups, self.queue.robot
        outputs = {key: plain_json(values[key]) for key in ending.outputs if key in values}
        if problems is None:
            problems = [CLEANUP_NOT_RUN] if robot.owes_cleanup(job_id) else []
        loads = []
        if self._runner.active is None:  # Else they are another mission's.
            robot.hand_over()
            loads = robot.loads
        result = _RESULTS[ending.state]
        return self.queue.finish(
            job_id, result, ending.message, outputs, problems, loads, ending.set_down
        )

    def _announce_hold(self, was_held: str) -> None:
        if self.is_recovered and (held := self.queue.held) != was_held:
            self._warn(f"The queue is held ({held}): call mission/resume to go on")

    def _end_idle(self, mission: Mission) -> None:
        self._goals.remember()
        was_held = self.queue.held
        self._idle.store_end(mission)
        self._announce_hold(was_held)

    def _warn(self, text: str) -> None:
        self._log.warning(printable(text))

    def _say(self, text: str) -> None:
        self._log.info(printable(text))


def _paused(why: str) -> str:
    return f"paused {why}".strip()
