"""The mission node's side of the job queue: when it starts to serve, and what it publishes."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rclpy.logging import LoggingSeverity
from std_msgs.msg import String

from bt_mission.config.actions import ServedActions
from bt_mission.engine.errors import InputError, printable
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.record import JobRecord
from bt_mission.jobs.scheduler import Scheduler
from bt_mission.mission.left_goals import LeftGoals
from bt_mission.node.actions import JobAction, checked_actions
from bt_mission.node.catalog import MissionCatalog
from bt_mission.node.order_server import OrderServer
from bt_mission.node.replies import Replies
from bt_mission.node.runner import MissionRunner
from bt_mission.node.status import open_questions
from bt_mission.protocol.events import EventKind
from bt_mission.protocol.jobs import Job, JobList, Values
from bt_mission.protocol.requests import MAX_PAGE_JOBS, Find, Reply
from bt_mission.protocol.states import MissionState
from bt_mission.protocol.status import STARTING, RobotStatus
from bt_mission.protocol.values import preview
from bt_mission.protocol.wire import to_json
from bt_mission.ros.transport.qos import LATCHED, advertise

_STEP_SECONDS = 0.45
_CHECKPOINTS_PUT_OFF = 64
_PUBLISH_SECONDS = 0.2
_PAGE_TEXT = 100_000
# How many jobs of each kind `mission/jobs` has, so that it does not grow with the queue.
_STARTED, _READY, _SCHEDULED, _FINISHED = 10, 30, 10, 10
_MAX_VALUES_TEXT = 1000


class JobServer:
    """Takes a state folder at once, and serves its jobs once the node is alone in its namespace.

    It raises InputError. One that comes only later is left in `refusal`, and ends the process.
    """

    def __init__(
        self,
        runner: MissionRunner,
        catalog: MissionCatalog,
        folder: Path,
        actions: ServedActions,
        make_orders: Callable[[Scheduler], OrderServer],
        replies: Replies,
    ) -> None:
        self.refusal: InputError | None = None
        self.catalog = catalog
        self.queue = JobQueue(folder, catalog.settings, time.time, runner.disk, _seconds_since_boot)
        store = self.queue.store
        catalog.require_usable(has_jobs=bool(store.page(0, 0, 1)))
        remember = partial(store.remember, "goals")
        goals = LeftGoals(runner.connections, store.remembered("goals", []), remember)
        log = _job_log(runner.log)
        self.scheduler = Scheduler(self.queue, runner, catalog, goals, log, self._announce)
        self.orders = make_orders(self.scheduler)
        self._runner, self._node, self._replies = runner, runner.connections.node, replies
        self._action_fields = checked_actions(actions, catalog)
        self._actions: list[JobAction] = []
        self._publisher = advertise(self._node, String, "mission/jobs", LATCHED)
        self._published: object = None
        self._published_at = self._step_at = 0.0
        self._pruned_revision = -1
        runner.status.show_between_missions(self.robot(), STARTING)
        # The open questions that the feed has, by run, node and text, with their seconds left.
        self._asked: dict[tuple[str, int, str], float] = {}

    def update(self) -> None:
        """Due about ten times a second."""
        if not self.scheduler.is_recovered:
            return self._start_if_alone()
        self.catalog.update()
        now = time.monotonic()
        # Requests and results step at once, so this is only for what time brings.
        if now >= self._step_at:
            self._step_at = now + _STEP_SECONDS
            self.scheduler.step()
        self.orders.update()
        self._report_questions()
        with suppress(InputError):  # The scheduler meets the same, and reports it.
            if now - self._published_at >= _PUBLISH_SECONDS:
                self._publish_news()
            self._tidy_folder()
        for action in self._actions:
            action.update()

    def shut_down(self) -> None:
        """The process is ending. If it never came to serve, it still stops the robot."""
        # Not beside another node, whose goals a copy of its state folder would name.
        if self.scheduler.is_recovered or self.refusal or self._runner.other_nodes.present():
            return
        with suppress(InputError):  # The next start meets the same, and reports it.
            self.scheduler.stop_robot()

    def close(self) -> None:
        """Tell clients the last news, and give the state folder up."""
        for action in self._actions:
            action.close()
        if self.scheduler.is_recovered:
            with suppress(InputError):
                self._publish_news()
        self.scheduler.close()

    def report(self, kind: EventKind, message: str, **details: object) -> None:
        """Add an event to the feed, with the job that has the robot. It never raises."""
        record = self.scheduler.job
        job = None
        if record is not None:
            job = record.shown(self.queue.store.folder)
            with suppress(InputError):  # The job as it was at its start will do.
                job = self.shown(self.queue.get(record.id))
        self.scheduler.add_event(kind, message, job, **details)

    def note_answer(self, node: int | None) -> None:
        """A question was answered. If a loop asks it again at once, that is a new event."""
        self._asked = {key: left for key, left in self._asked.items() if node not in (None, key[1])}

    def shown(self, record: JobRecord) -> Job:
        """A job as clients see it, with its questions and what it waits for."""
        job = record.shown(self.queue.store.folder)
        mission = self._runner.active
        if mission is not None and mission.job == job.id:
            if mission.state is MissionState.WAITING and not job.reason:
                job = replace(job, reason=mission.message)
            elif mission.tree.cleanups and record.phase.is_cancelled:
                job = replace(job, reason=f"{job.reason}; its clean-up is under way")
            return replace(job, questions=open_questions(mission))
        if awaited := self.scheduler.why_waiting(record):
            return replace(job, reason="; ".join(filter(None, [job.reason, awaited])))
        return job

    def robot(self) -> RobotStatus:
        """Where the robot is, and what it holds."""
        if (mission := self._runner.active) is not None:
            return mission.robot
        return RobotStatus.of(self.queue.robot.place, self.queue.robot.loads)

    def page(self, after: int, latest: int) -> tuple[tuple[Job, ...], int | None]:
        """A page of the list of jobs, and the `after` for the next page if there is one."""
        records = self.queue.store.page(after, latest, MAX_PAGE_JOBS)
        page = _fitting_a_reply(records)
        is_last = len(page) == len(records) < MAX_PAGE_JOBS
        return tuple(map(self.shown, page)), None if is_last else page[-1].number

    def find(self, request: Find) -> Reply:
        """A page of the jobs that fit. Raises InputError."""
        records = self.queue.find(request, request.limit + 1)
        page = _fitting_a_reply(records[: request.limit])
        jobs, cursors = tuple(map(self.shown, page)), tuple(job.cursor for job in page)
        return Reply(ok=True, jobs=jobs, cursors=cursors, more=len(page) < len(records))

    def _start_if_alone(self) -> None:
        if self.refusal or self._runner.closing or not self._runner.other_nodes.known():
            return
        try:
            if self._runner.other_nodes.present():
                raise InputError(
                    f"another mission node runs in the namespace '{self._node.get_namespace()}'. "
                    "Stop it, or give each robot a namespace of its own."
                )
            self._start()
        except InputError as error:
            self.refusal = error

    def _start(self) -> None:
        self.scheduler.recover()
        self.orders.start()
        log, held = self._runner.log, self.queue.held
        log.info(f"Ready for jobs: {', '.join(self.catalog.names)}")
        if held:
            log.warning(printable(f"The queue is held ({held}): call mission/resume to go on"))
        for fields in self._action_fields:
            self._actions.append(JobAction(fields, self.scheduler, self._runner))
        self.scheduler.step()

    def _tidy_folder(self) -> None:
        store, disk = self.queue.store, self._runner.disk
        # A journal may go only once its job's end is on the disk.
        if self._pruned_revision != store.revision and not disk.is_busy:
            self._pruned_revision = store.revision
            self.queue.prune()
        # The scheduler makes checkpoints between missions, but one mission may never end.
        if store.checkpoints_due >= _CHECKPOINTS_PUT_OFF:
            store.checkpoint()
            disk.wait()

    def _announce(self, job: JobRecord) -> None:
        """Tell whoever submitted a job that it has ended."""
        reply = Reply(ok=True, request=job.reply_to, job=self.shown(job))
        self._replies.when_stored(reply, self._replies.publish)
        for action in self._actions:
            action.follow(job)
        self.orders.update()

    def _report_questions(self) -> None:
        mission = self._runner.active
        before, self._asked = self._asked, {}
        if mission is None:
            return
        for node, text, choices, left in mission.tree.bt_questions():
            key = mission.id, node, text
            self._asked[key] = left or 0.0
            # With more time left than before, it has timed out and is asked again.
            if key not in before or self._asked[key] > before[key] + _STEP_SECONDS:
                who = f"Job {mission.job}" if mission.job else "The idle mission"
                details = {"node": node, "question": text, "choices": choices}
                self.report(EventKind.JOB_ASKS, f"{who} asks: {text}", **details)

    def _publish_news(self) -> None:
        problems = tuple(self.catalog.problems)
        problems += tuple(filter(None, [self.scheduler.problem, self.queue.unloadable.problem]))
        mission, said = self._runner.active, None
        if mission is not None:
            bar = mission.tree.bt_preemption_bar()
            said = mission.id, mission.message, open_questions(mission), mission.robot, bar
        news = self.queue.store.revision, self.catalog.revision, problems, said, time.strftime("%z")
        if news != self._published:
            self._published, self._published_at = news, time.monotonic()
            jobs = self._job_list(problems)
            self._publisher.publish(String(data=to_json(jobs)))
            if mission is None:
                self._runner.status.show_between_missions(jobs.robot)

    def _job_list(self, problems: tuple[str, ...]) -> JobList:
        store = self.queue.store
        started = [job for job in store.opened() if job.ended is None][:_STARTED]
        waiting = [*store.ready(_READY), *store.timed(_SCHEDULED)]
        records = [*started, *waiting, *store.latest_finished(_FINISHED)]
        return JobList(
            counts=store.counts(),
            jobs=tuple(map(self._shown_briefly, records)),
            held=self.queue.held,
            hold_kind=self.queue.hold_kind or "",
            robot=self.robot(),
            problems=problems,
            library=self.catalog.revision,
            folder=str(store.folder),
            folder_id=store.folder_id,
            cursor=store.newest_event_id(),
            utc_offset=time.strftime("%z"),
            sim_time=bool(self._node.get_parameter("use_sim_time").value),
        )

    def _shown_briefly(self, record: JobRecord) -> Job:
        job = self.shown(record)
        if len(record.inputs) > _MAX_VALUES_TEXT:
            job = replace(job, inputs=_previews(job.inputs))
        if len(record.outputs) > _MAX_VALUES_TEXT:
            job = replace(job, outputs=_previews(job.outputs))
        return job


def _job_log(logger: Any) -> Any:
    """rclpy reads the source of each of its frames for a line, and `info` is one frame more."""
    info = partial(logger.log, severity=LoggingSeverity.INFO)
    return SimpleNamespace(info=info, warning=logger.warning, error=logger.error)


def _fitting_a_reply(records: list[JobRecord]) -> list[JobRecord]:
    size = 0
    for count, record in enumerate(records, 1):
        size += len(record.inputs) + len(record.outputs) + len(record.reason)
        if size >= _PAGE_TEXT:
            return records[:count]
    return records


def _seconds_since_boot() -> float:
    """Unlike `time.monotonic`, it counts on while the computer sleeps."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def _previews(values: Values) -> dict[str, str]:
    return {name[:80]: preview(value) for name, value in list(values.items())[:5]}
