"""Serves one action of the configuration: each goal is a job, whose id is the goal's UUID."""

from __future__ import annotations

import json
from collections import OrderedDict
from contextlib import suppress
from typing import Any

from action_msgs.msg import GoalStatus

from bt_mission.engine.errors import InputError, printable
from bt_mission.jobs.record import JobRecord
from bt_mission.jobs.scheduler import Scheduler
from bt_mission.protocol.jobs import JobState
from bt_mission.runtime.runner import MissionRunner
from bt_mission.runtime.serving.actions_feedback import FeedbackSender
from bt_mission.runtime.serving.actions_fields import ActionFields
from bt_mission.runtime.serving.actions_wire import ActionWire

_STATUSES = {
    JobState.SUCCEEDED.value: GoalStatus.STATUS_SUCCEEDED,
    JobState.FAILED.value: GoalStatus.STATUS_ABORTED,
    JobState.CANCELLED.value: GoalStatus.STATUS_CANCELED,
}
_KEPT_REFUSALS, _MAX_REASON, _PAGE = 1000, 2000, 1000


class JobAction:
    """Serves an action whose goals are jobs. Each job's id is its goal's UUID.

    It is made after recovery, and takes up the goals of an earlier process.
    """

    def __init__(self, fields: ActionFields, scheduler: Scheduler, runner: MissionRunner) -> None:
        self._fields, self._scheduler, self._runner = fields, scheduler, runner
        self._store, self._sender = scheduler.queue.store, f"action {fields.name}"
        # The latest, for their senders to ask. All other results are on the disk.
        self._refusals: OrderedDict[bytes, str] = OrderedDict()
        self._wire = ActionWire(runner.connections.node, fields.type, fields.name, self)
        self._feedback = FeedbackSender(fields, self._wire, self._warn)
        after = 0
        while page := self._store.page(after, 0, _PAGE):
            after = page[-1].number or 0
            for job in page:
                self.follow(job, is_new=True)

    def take_goal(self, uuid: bytes, goal: Any) -> bool:
        is_repeat = False
        try:
            is_repeat = self._store.find(uuid.hex()) is not None
            job = self._scheduler.submit(self._fields.request(uuid.hex(), goal), self._sender)
        except Exception as error:  # Also a plugin's. The sender must get an answer.
            why = str(error) if isinstance(error, InputError) else f"an error: {error!a}"
            return self._refuse(uuid, why[:_MAX_REASON], is_repeat)
        self.follow(job, is_new=True)
        return job.reply_to == self._sender

    def after_reply(self) -> None:
        self._scheduler.step()

    def cancel(self, uuids: list[bytes]) -> list[bytes]:
        try:
            job_ids = [uuid.hex() for uuid in uuids]
            jobs = self._scheduler.cancel_all(job_ids, "cancelled by an action client")
        except InputError as error:
            self._warn(f"a cancel failed: {error}")
            return []
        for job in jobs:
            self.follow(job)
        return [bytes.fromhex(job.id) for job in jobs if job.phase.is_cancelled]

    def result_of(self, uuid: bytes) -> tuple[int, Any] | None:
        with suppress(InputError):
            job = self._store.find(uuid.hex())
            if job is not None and job.reply_to == self._sender and job.state in _STATUSES:
                return self._ending(job.state, job.reason, json.loads(job.outputs))
        why = self._refusals.get(uuid)
        return None if why is None else self._ending(JobState.FAILED.value, why, {})

    def update(self) -> None:
        """Send statuses and feedback. Due about ten times a second."""
        job, mission = self._scheduler.job, self._runner.mission
        if job is not None and mission is not None and job.reply_to == self._sender:
            uuid = bytes.fromhex(job.id)
            self._wire.advance(uuid, GoalStatus.STATUS_EXECUTING)
            self._feedback.update(uuid, mission)
        self._wire.publish_status()

    def close(self) -> None:
        """End the open goals, whose clients would otherwise wait for their results for ever."""
        why = "the robot's process is stopping; the job {} is kept, and goes on after the restart"
        for uuid in list(self._wire.active):
            self._wire.end(uuid, *self._ending(JobState.FAILED.value, why.format(uuid.hex()), {}))
        self._wire.drain()

    def _refuse(self, uuid: bytes, why: str, is_repeat: bool) -> bool:
        """A rejection carries no text, so a goal whose result can is accepted and aborted."""
        self._warn(f"refused the goal {uuid.hex()}: {why}")
        if is_repeat or not self._fields.action.reason:
            return False
        self._refusals[uuid] = f"refused: {why}"
        if len(self._refusals) > _KEPT_REFUSALS:
            self._refusals.popitem(last=False)
        self._wire.add(uuid)
        self._wire.end(uuid, GoalStatus.STATUS_ABORTED, None)
        return True

    def follow(self, job: JobRecord, is_new: bool = False) -> None:
        """Give a job's goal the status that the job has on the disk."""
        if job.reply_to != self._sender:
            return
        uuid = bytes.fromhex(job.id)
        if job.ended is not None:
            if uuid in self._wire.active:
                self._wire.end(uuid, *self._ending(job.state, job.reason, json.loads(job.outputs)))
            return
        if is_new:
            self._wire.add(uuid)
        if job.phase.is_cancelled:
            self._wire.advance(uuid, GoalStatus.STATUS_CANCELING)
        elif job.started is not None:
            self._wire.advance(uuid, GoalStatus.STATUS_EXECUTING)

    def _ending(self, state: str, reason: str, outputs: dict[str, Any]) -> tuple[int, Any]:
        return _STATUSES[state], self._fields.result(state, reason, outputs, self._warn)

    def _warn(self, text: str) -> None:
        self._runner.log.warning(printable(f"Action '{self._fields.name}': {text}"))
