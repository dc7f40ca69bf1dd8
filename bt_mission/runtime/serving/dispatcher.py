"""Hands the queue's jobs to the runner, one after another, and stores how each went."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from bt_mission.engine.errors import InputError
from bt_mission.jobs.file import QueueError, explained
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.record import JobRecord
from bt_mission.journal.file import JournalError, delete_journal
from bt_mission.protocol.jobs import JobState
from bt_mission.protocol.states import MissionState
from bt_mission.runtime.job_mission import JobMission
from bt_mission.runtime.loader import Order
from bt_mission.runtime.mission import Mission
from bt_mission.runtime.runner import MissionRunner
from bt_mission.runtime.serving.crashes import Crashes
from bt_mission.runtime.serving.endings import Ending, KeptKeys, store_ending
from bt_mission.runtime.serving.goals import LeftGoals
from bt_mission.runtime.serving.idle import Idle
from bt_mission.runtime.serving.missions import Missions
from bt_mission.treefile.problems import printable

_RETRY_SECONDS = 2.0
# Of the disk's reserve: with less than this left, a job's journal would fail in mid-run.
_DISK_FOR_A_JOB = 0.25


class Dispatcher:
    def __init__(self, runner: MissionRunner, queue: JobQueue, missions: Missions) -> None:
        self.queue, self.missions = queue, missions
        self.keys = KeptKeys(queue, missions.codec, self.warn)
        self.goals = LeftGoals(queue.store, runner.connections, self.warn)
        self.crashes = Crashes(queue)
        self.idle = Idle(queue.settings.idle, queue.store.folder)
        self.on_ended: list[Callable[[JobRecord], None]] = []
        # The job that the runner has in hand; None while it is free, or runs the idle mission.
        self.job: JobRecord | None = None
        # Why the queue's file or a journal cannot be written, for as long as that lasts.
        self.problem = ""
        self._runner = runner
        self._outputs: tuple[str, ...] = ()
        # Writes that failed. No job starts before they have been made.
        self._unwritten: list[Callable[[], object]] = []
        self._retry_at = 0.0
        runner.on_finished.append(self._take_result)

    @property
    def held(self) -> str:
        """Why no job may start. It is in the file, so it holds after a restart too."""
        return str(self.queue.store.remembered("held", ""))

    def hold(self, why: str) -> None:
        if why != self.held:
            self.queue.store.remember("held", why)

    def step(self) -> None:
        """Do whatever is due. It never raises for the disk: it says so, and tries again."""
        if time.monotonic() < self._retry_at:
            return
        try:
            while self._unwritten:
                self._unwritten[0]()
                del self._unwritten[0]
            self.queue.release_due(time.time())
            if self._runner.busy:
                self._make_way()
            elif not self._runner.closing:
                self._start_next()
            self.problem = ""
        except InputError as error:
            self._note_problem(error)

    def end(self, job: JobRecord, ending: Ending) -> None:
        self.goals.remember()
        job = store_ending(self.queue, self.keys, job, ending)
        say = self.warn if job.state == JobState.FAILED else self._say
        say(": ".join(filter(None, [f"Job {job.id} {job.state}", job.reason])))
        if job.ended is not None:
            self.announce(job)

    def announce(self, job: JobRecord) -> None:
        for callback in list(self.on_ended):
            callback(job)

    def warn(self, text: str) -> None:
        self._runner.log.warning(printable(text))

    def _say(self, text: str) -> None:
        self._runner.log.info(printable(text))

    def _note_problem(self, error: InputError) -> None:
        if str(error) != self.problem:
            self._runner.log.error(printable(f"Jobs have to wait: {error}"))
        self.problem, self._retry_at = str(error), time.monotonic() + _RETRY_SECONDS

    def write(self, write: Callable[[], object]) -> bool:
        """False if it could not be made yet. It is then made before any job starts."""
        try:
            if not self._unwritten:
                write()
                return True
        except QueueError as error:
            self._note_problem(error)
        self._unwritten.append(write)
        return False

    def _make_way(self) -> None:
        mission = self._runner.mission
        assert isinstance(mission, JobMission)
        if self.held:
            other = None
        else:
            other = self.queue.preempting(self.job) if self.job else self.queue.next()
        why = f"pre-empted by the job '{other.id}'" if other else ""
        if mission.give_way(why, for_good=self.job is None):
            self._runner.ticker.wake_through_executor()

    def _start_next(self) -> None:
        self.goals.remember()
        self.missions.release_unused_if_due()
        job, held = self.queue.next(), self.held
        # An interrupted job is loaded even so: it is then paused, as it was.
        if job is not None and (not held or (job.is_open and not (job.gave_way or job.ended))):
            if not (held and job.cancelling):
                self._start(job, held)
        elif job is None and not held and self.idle.is_due():
            self._start_idle()

    def _start(self, job: JobRecord, held: str) -> None:
        store = self.queue.store
        self.queue.require_disk(_DISK_FOR_A_JOB)
        with store.transaction(durable=False):
            job = store.update(job, at_work=True)
        try:
            with self.crashes:
                mission, source = self._load(job)
        except Exception as error:
            if isinstance(error, (QueueError, JournalError)) and not job.is_open:
                store.update(job, at_work=False)
                raise
            why = str(error) if isinstance(error, InputError) else f"it cannot be loaded: {error!a}"
            return self.end(job, Ending(MissionState.FAILED, why))
        if mission.journal_problem:
            # It stops before its first tick, and stays in the queue as it was.
            self.job = job._replace(is_open=False)
            return
        self.job, self._outputs = job, self.missions.outputs_of(source)
        mission.on_change, mission.on_pause = partial(self._follow, mission), self._keep_pause
        mission.around_tick = self.crashes
        if held:
            mission.pause(held.removeprefix("paused").strip())
        try:
            self.job = self._mark_started(job, source)
        except QueueError as error:
            # Nothing may be ticked that the queue does not know to have started.
            mission.suspend(str(error))
            raise
        self._say(f"Job {job.id} {'goes on' if job.is_open else 'starts'}: {job.mission}")
        if job.cancelling and mission.verdict is None:
            mission.abort(job.reason)
        self._make_way()

    def _load(self, job: JobRecord) -> tuple[JobMission, Any]:
        journal, inputs = job.journal_in(self.queue.store.folder), json.loads(job.inputs)
        source = self.queue.store.source(job.source)
        if not job.is_open:
            source = self.missions.newest_source(job.mission, inputs, source)
            # Left by a start that the queue never came to know of, and so never ticked.
            with explained(journal, "written"):
                delete_journal(journal)
        kept = self.keys.values()
        tree, values = self.missions.create(source, inputs, kept)
        order = Order(tree, values, str(journal), bool(job.is_open), persist=True, job=job.id)
        mission = self._run(order)
        if job.gave_way:
            # Other jobs have had these keys since.
            for name in set(self.keys.names) - set(inputs):
                if name in kept:
                    tree.blackboard[name] = kept[name]
                else:
                    tree.blackboard.pop(name, None)
        mission.commit()
        return mission, source

    def _run(self, order: Order) -> JobMission:
        mission = self._runner.start(order)
        assert isinstance(mission, JobMission)
        return mission

    def _mark_started(self, job: JobRecord, source: Any) -> JobRecord:
        store = self.queue.store
        shown = {} if job.cancelling else {"state": JobState.RUNNING.value, "reason": ""}
        opened = {"is_open": True, "has_journal": True, "gave_way": False}
        with store.transaction():
            began = {"source": store.add_source(source), "started": job.started or time.time()}
            return store.update(job, at_work=bool(job.cancelling), **began, **opened, **shown)

    def _start_idle(self) -> None:
        self.idle.forget_journal()
        try:
            source = self.missions.accept(self.idle.mission, {})
            tree, values = self.missions.create(source, {}, self.keys.values())
            order = Order(tree, values, str(self.idle.journal), job="")
            mission = self._run(order)
        except InputError as error:
            self.idle.ended(MissionState.FAILED)
            return self.warn(f"The idle mission cannot start: {error}")
        mission.on_pause = self._keep_pause

    def _keep_pause(self, why: str) -> None:
        self.write(partial(self.hold, f"paused {why}".strip()))

    def _follow(self, mission: Mission) -> None:
        """Runs as the mission enters a state, before its next tick."""
        if self.job is not None and not mission.finished:
            self.write(partial(self._store_state, self.job, mission.state, mission.message))

    def _store_state(self, job: JobRecord, state: MissionState, message: str) -> None:
        job, is_paused = self.queue.get(job.id), state is MissionState.PAUSED
        changes: dict[str, Any] = {"at_work": not is_paused}
        if not job.cancelling and job.is_open and state is not MissionState.STOPPING:
            shown = JobState.SUSPENDED if is_paused else JobState.RUNNING
            changes |= {"state": shown.value, "reason": f"paused {message}".strip() * is_paused}
        with self.queue.store.transaction(durable=False):
            self.queue.store.update(job, **changes)

    def _take_result(self, mission: Mission) -> None:
        job, self.job = self.job, None
        values = dict(mission.tree.blackboard)
        if mission.journal_problem:
            self._note_problem(InputError(mission.journal_problem))
        if job is None:
            if mission.tree.cleanups:
                self.warn("The idle mission's clean-ups are dropped, since the robot is paused")
            self.idle.ended(mission.state)
            self.write(partial(self.keys.save, values))
            self.write(self.goals.remember)
            self.write(partial(self.queue.store.remember, "idle_run", mission.id))
            if mission.gave_way or mission.state is MissionState.SUSPENDED:
                self.idle.after_a_job()
        elif not job.is_open:
            self.write(partial(self.queue.store.update, job, at_work=False))
        else:
            # Keys that the journal never got would be ahead of the job when it goes on.
            known = None if mission.journal_problem else values
            ending = Ending(mission.state, mission.message, known, self._outputs, mission.gave_way)
            self.idle.after_a_job()
            self.write(partial(self.end, job, ending))
        self.step()
