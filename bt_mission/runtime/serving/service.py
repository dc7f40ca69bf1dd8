"""A mission node's job service: what clients and operators can ask of the queue."""

from __future__ import annotations

import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from bt_mission.engine.errors import InputError
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.record import JobRecord
from bt_mission.protocol import requests
from bt_mission.protocol.requests import Reply
from bt_mission.protocol.states import MissionState
from bt_mission.runtime.controls import Controls
from bt_mission.runtime.mission import Mission, RefusedError
from bt_mission.runtime.runner import MissionRunner
from bt_mission.runtime.serving.dispatcher import Dispatcher
from bt_mission.runtime.serving.listing import JobListing
from bt_mission.runtime.serving.missions import Missions
from bt_mission.runtime.serving.recovery import recover

_PAGE_JOBS, _PAGE_TEXT = 200, 100_000
_STEP_SECONDS = 0.45


class JobService:
    """It takes the state folder at once, and serves from `start` on. Raises InputError."""

    def __init__(
        self, runner: MissionRunner, controls: Controls, missions: Missions, folder: Path
    ) -> None:
        self.queue = JobQueue(folder, missions.settings)
        missions.require_usable(has_jobs=bool(self.queue.store.page(0, 0, 1)))
        self.dispatcher = Dispatcher(runner, self.queue, missions)
        self._runner, self._missions, self._requests = runner, missions, controls.requests
        self._listing = JobListing(runner, self.dispatcher)
        self._pruned_at, self._step_at = -1, 0.0
        self.is_started = False
        self.dispatcher.on_ended.append(self._tell_sender)
        controls.commands |= {
            "start": _refuse_start,
            "pause": self._pause,
            "resume": partial(self._resume, one_step=False),
            "step": partial(self._resume, one_step=True),
            "abort": self._abort,
        }
        self._requests.hold()
        self._requests.after_reply = self.dispatcher.step
        self._requests.handlers |= {
            requests.Submit: lambda request, sender: self._reply(self.submit(request, sender)),
            requests.Cancel: lambda request, _: self._reply(self.cancel(request.id)),
            requests.Get: lambda request, _: self._reply(self.queue.get(request.id)),
            requests.List: self._page,
            requests.Missions: lambda *_: missions.described(),
        }

    def start(self) -> None:
        recover(self.dispatcher)
        self.is_started = True
        held = self.dispatcher.held
        self._runner.log.info(f"Ready for jobs: {', '.join(self._missions.names)}")
        if held:
            self.dispatcher.warn(f"The queue is held ({held}): call mission/resume to go on")
        try:
            self.dispatcher.step()
        finally:
            self._requests.release()

    def update(self) -> None:
        """Due about ten times a second."""
        self._missions.refresh_if_due()
        # Requests and results step at once, so this is only for what time brings.
        if (now := time.monotonic()) >= self._step_at:
            self._step_at = now + _STEP_SECONDS
            self.dispatcher.step()
        with suppress(InputError):  # The dispatcher meets the same, and reports it.
            self._listing.update()
            if self._pruned_at != (revision := self.queue.store.revision):
                self._pruned_at = revision
                self.queue.prune()

    def close(self) -> None:
        if self.is_started:
            with suppress(InputError):
                self._listing.update(at_once=True)
        self.queue.store.close()

    def submit(self, request: requests.Submit, sender: str = "") -> JobRecord:
        """The job is on the disk when this returns. Call `dispatcher.step` to start it at once."""
        accept = partial(self._missions.accept, request.mission, request.inputs)
        return self.queue.submit(request, sender, accept)

    def cancel(self, job_id: str, why: str = "cancelled on request") -> JobRecord:
        mission, loaded = self._runner.mission, self.dispatcher.job
        if mission is not None and loaded is not None and loaded.id == job_id:
            return self._cancel_loaded(mission, job_id, why)
        job = self.queue.get(job_id)
        if job.every and (run := self.queue.last_run_of(job)) is not None:
            with suppress(RefusedError):
                self.cancel(run.id, why)
        cancelled = self.queue.cancel(job, why, is_loaded=False)
        if job.ended is None:
            self.dispatcher.announce(cancelled)
        return cancelled

    def _cancel_loaded(self, mission: Mission, job_id: str, why: str) -> JobRecord:
        """The robot stops, whether or not the disk takes the news."""
        if mission.verdict is not None:
            if mission.verdict.state is not MissionState.ABORTED:
                raise RefusedError(f"the job '{job_id}' has already {mission.verdict.state}")
            return self.queue.get(job_id)
        queue = self.queue
        is_stored = self.dispatcher.write(lambda: queue.cancel(queue.get(job_id), why, True))
        with self._runner.ticker.held():
            mission.abort(why)
            if mission.state is MissionState.WAITING:
                # So that it shows as cancelled while its clean-ups wait for the robot.
                mission.suspend(why)
        self._runner.ticker.wake_through_executor()
        if not is_stored:
            raise RefusedError(f"the robot stops, but {self.dispatcher.problem}")
        return queue.get(job_id)

    def _reply(self, job: JobRecord) -> Reply:
        return Reply(ok=True, job=self._listing.shown(job))

    def _tell_sender(self, job: JobRecord) -> None:
        self._requests.send(Reply(ok=True, request=job.reply_to, job=self._listing.shown(job)))

    def _page(self, request: requests.List, _: str) -> Reply:
        records, size = self.queue.store.page(request.after, request.latest, _PAGE_JOBS), 0
        page: list[JobRecord] = []
        for record in records:
            if size < _PAGE_TEXT:
                page.append(record)
                size += len(record.inputs) + len(record.outputs) + len(record.reason)
        is_last = len(page) == len(records) < _PAGE_JOBS
        after = None if is_last else page[-1].number
        return Reply(ok=True, jobs=tuple(map(self._listing.shown, page)), after=after)

    def _pause(self) -> str:
        """The robot stops first. The pause is confirmed only once it is on the disk."""
        mission = self._runner.mission
        if mission and self._runner.busy and not mission.is_paused:
            mission.pause()
        self.dispatcher.hold(self.dispatcher.held or "paused")
        return "paused"

    def _resume(self, one_step: bool) -> str:
        mission = self._runner.mission
        is_paused = mission is not None and self._runner.busy and mission.is_paused
        if not is_paused and (one_step or not self.dispatcher.held):
            raise RefusedError("no job is paused, and the queue is not held")
        if not one_step:
            self.dispatcher.hold("")
        if mission is not None and is_paused:
            mission.resume(one_step)
        # Before the next tick, in case a job that came meanwhile pre-empts this one.
        self.dispatcher.step()
        return "running"

    def _abort(self) -> str:
        mission = self._runner.mission
        if mission is None or not self._runner.busy:
            raise RefusedError("no mission is running")
        if mission.job and mission.verdict is None:
            self.cancel(mission.job, "aborted on request")
        else:
            mission.abort("on request")
        return ""


def _refuse_start() -> str:
    raise RefusedError("this node serves jobs: submit one with bt-mission submit")
