"""`mission/jobs`: the counts, and a window of jobs whose size does not grow with the queue."""

from __future__ import annotations

import time
from dataclasses import replace

from std_msgs.msg import String

from bt_mission.jobs.record import JobRecord
from bt_mission.protocol.jobs import Job, JobList, JobState
from bt_mission.protocol.previews import preview
from bt_mission.protocol.states import MissionState
from bt_mission.protocol.wire import to_json
from bt_mission.ros.transport.qos import LATCHED, advertise
from bt_mission.runtime.runner import MissionRunner
from bt_mission.runtime.serving.dispatcher import Dispatcher
from bt_mission.runtime.status import open_questions

_QUEUED, _TIMED, _FINISHED, _OPEN = 30, 10, 10, 10
_MAX_VALUES_TEXT = 1000
_INTERVAL = 0.2


class JobListing:
    def __init__(self, runner: MissionRunner, dispatcher: Dispatcher) -> None:
        self._runner, self._dispatcher = runner, dispatcher
        self._publisher = advertise(runner.connections.node, String, "mission/jobs", LATCHED)
        self._published: object = None
        self._published_at = 0.0

    def shown(self, record: JobRecord) -> Job:
        job = record.shown(self._dispatcher.queue.store.folder)
        mission = self._runner.mission
        if mission is None or mission.job != job.id or mission.finished:
            held = self._dispatcher.held if job.state == JobState.QUEUED else ""
            return replace(job, reason=f"the queue is held: {held}") if held else job
        waits = mission.state is MissionState.WAITING and not job.reason
        reason = mission.message if waits else job.reason
        return replace(job, reason=reason, questions=open_questions(mission))

    def update(self, at_once: bool = False) -> None:
        dispatcher, mission, now = self._dispatcher, self._runner.mission, time.monotonic()
        problems = (*dispatcher.missions.problems, *filter(None, [dispatcher.problem]))
        news = dispatcher.queue.store.revision, dispatcher.missions.revision, problems
        state = (*news, mission and (mission.message, open_questions(mission)))
        if state != self._published and (at_once or now - self._published_at >= _INTERVAL):
            self._published, self._published_at = state, now
            self._publisher.publish(String(data=to_json(self._listing(problems))))

    def _listing(self, problems: tuple[str, ...]) -> JobList:
        dispatcher, store = self._dispatcher, self._dispatcher.queue.store
        started = [job for job in store.opened() if job.ended is None][:_OPEN]
        waiting = [*store.ready(_QUEUED), *store.timed(_TIMED)]
        records = [*started, *waiting, *store.latest_finished(_FINISHED)]
        jobs = tuple(map(self._brief, records))
        library, folder = dispatcher.missions.revision, str(store.folder)
        return JobList(
            store.counts(), jobs, dispatcher.held, problems, library, folder, store.folder_id
        )

    def _brief(self, record: JobRecord) -> Job:
        job = self.shown(record)
        for part in ("inputs", "outputs"):
            if len(getattr(record, part)) > _MAX_VALUES_TEXT:
                first = list(getattr(job, part).items())[:5]
                job = replace(job, **{part: {name[:80]: preview(value) for name, value in first}})  # type: ignore[arg-type]
        return job
