"""The configuration's `actions`: each goal is a job, whose id is the goal's UUID."""

from __future__ import annotations

import json
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from action_msgs.msg import GoalStatus

from bt_mission.config.actions import ServedAction, ServedActions
from bt_mission.engine.errors import ConfigError, InputError, printable, suggest
from bt_mission.jobs.record import JobRecord
from bt_mission.jobs.scheduler import Scheduler
from bt_mission.messages.conversion import to_message
from bt_mission.messages.interfaces import interface_type
from bt_mission.messages.storing import tagged
from bt_mission.mission.mission import Mission
from bt_mission.node.action_server import ActionWire
from bt_mission.node.catalog import MissionCatalog
from bt_mission.node.runner import MissionRunner
from bt_mission.protocol.jobs import JobState
from bt_mission.protocol.requests import MissionInfo, Submit, read_object
from bt_mission.protocol.states import MissionState
from bt_mission.ros.leaves.base import read_field


class ActionFields:
    """Maps one action's messages to jobs. Raises InputError if its type is not installed."""

    def __init__(self, name: str, action: ServedAction) -> None:
        self.name, self.action = name, action
        try:
            self.type = interface_type(action.type, "action")
        except ValueError as error:
            raise self._error(str(error)) from None

    def check(self, missions: Mapping[str, MissionInfo]) -> None:
        """Raises InputError if a fixed mission is absent, or lacks a port that is mapped."""
        action, name = self.action, self.action.mission
        if not name:
            return
        if name not in missions:
            raise self._error(f"there is no mission '{name}'.{suggest(name, missions)}")
        inputs, outputs = [port.name for port in missions[name].inputs], missions[name].outputs
        groups = ("input", action.inputs, inputs), ("output", action.outputs, outputs)
        for word, mapped, ports in groups:
            for port in mapped:
                if port not in ports:
                    raise self._error(f"'{name}' has no {word} '{port}'.{suggest(port, ports)}")
        for needed in missions[name].inputs:
            if needed.required and needed.name not in action.inputs and not action.json_inputs:
                raise self._error(f"'{name}' needs the input '{needed.name}': map a field to it")

    def request(self, job_id: str, goal: Any) -> Submit:
        """The job that a goal asks for. Raises InputError."""
        action = self.action
        try:
            inputs = {name: tagged(read_field(goal, path)) for name, path in action.inputs.items()}
        except ValueError as error:
            raise InputError(str(error)) from None
        listed = self._json_inputs(goal)
        if twice := listed.keys() & inputs.keys():
            raise InputError(f"the input '{min(twice)}' is given twice")
        # A goal has the limits of any other request.
        inputs = read_object(json.dumps(listed | inputs, ensure_ascii=False))
        mission = action.mission or read_field(goal, action.mission_field)
        return Submit(mission, inputs, job_id, action.priority, action.preempt)

    def result(
        self, state: str, reason: str, outputs: Mapping[str, Any], warn: Callable[[str], None]
    ) -> Any:
        action, constants = self.action, getattr(self.action.result, state)
        fields, problems = _fitting(action.outputs, outputs, self.type.Result, constants)
        for problem in problems:
            warn(problem)
        return _message(self.type.Result, fields, action.reason, "; ".join([reason, *problems]))

    def feedback(self, progress: str, keys: Mapping[str, Any], warn: Callable[[str], None]) -> Any:
        fields, problems = _fitting(self.action.feedback, keys, self.type.Feedback, {})
        for problem in problems:
            warn(problem)
        return _message(self.type.Feedback, fields, self.action.progress, progress)

    def _json_inputs(self, goal: Any) -> dict[str, Any]:
        path = self.action.json_inputs
        text = read_field(goal, path).strip() if path else ""
        if text and not text.startswith("{"):
            raise InputError(f"'{path}' must be empty, or a JSON object of the mission's inputs")
        return read_object(text) if text else {}

    def _error(self, message: str) -> ConfigError:
        return ConfigError(f"action '{self.name}': {message}", self.action.source)


def checked_actions(actions: ServedActions, catalog: MissionCatalog) -> list[ActionFields]:
    """The configuration's actions, checked against the missions. Raises InputError.

    A broken mission is reported elsewhere, and must not stop other jobs.
    """
    checked = [ActionFields(name, action) for name, action in actions.items()]
    sound = {mission.name: mission for mission in catalog.described()}
    for fields in checked:
        if fields.action.mission in sound or not catalog.problems:
            fields.check(sound)
    return checked


def _fitting(
    paths: Mapping[str, str], values: Mapping[str, Any], kind: Any, fields: dict[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """The fields that can be filled, and why each other cannot. An unset key fills nothing."""
    problems = []
    for name in (name for name in paths if name in values):
        try:
            # With the others, since two fields may disagree about a frame.
            more = {**fields, paths[name]: values[name]}
            to_message(more, kind)
            fields = more
        except Exception as error:  # A plugin's own value may raise anything.
            problems.append(f"'{name}' does not fit {error}")
    return fields, problems


def _message(kind: Any, fields: dict[str, Any], text_field: str, text: str) -> Any:
    text = text.removeprefix("; ").encode(errors="replace").decode()
    return to_message({**fields, text_field: text} if text_field else fields, kind)


# A client drops feedback that comes before it knows its goal, so it is repeated.
_REPEAT_SECONDS = 1.0
_MAX_PROGRESS = 1000


class FeedbackSender:
    """Sends the feedback of the goal whose job has the robot."""

    def __init__(self, fields: ActionFields, wire: ActionWire, warn: Callable[[str], None]) -> None:
        self._fields, self._wire, self._warn = fields, wire, warn
        self._sent: tuple[bytes, Any] | None = None
        self._sent_at = 0.0
        self._warned_for: bytes | None = None

    def update(self, uuid: bytes, mission: Mission) -> None:
        def warn_once(problem: str) -> None:
            if self._warned_for != uuid:
                self._warned_for = uuid
                self._warn(f"the feedback's {problem}")

        action, now = self._fields.action, time.monotonic()
        if uuid in self._wire.active and (action.feedback or action.progress):
            feedback = self._fields.feedback(_progress(mission), mission.tree.blackboard, warn_once)
            if (uuid, feedback) != self._sent or now - self._sent_at >= _REPEAT_SECONDS:
                self._sent, self._sent_at = (uuid, feedback), now
                self._wire.send_feedback(uuid, feedback)


def _progress(mission: Mission) -> str:
    if mission.state is MissionState.RUNNING:
        leaves = (node for node in mission.tree.running if not node.children)
        parts = [(leaf.bt_label, leaf.feedback_message) for leaf in leaves if leaf.bt_is_active()]
    else:
        parts = [(str(mission.state), mission.message)]
    return ", ".join(f"{what}: {said}" if said else what for what, said in parts)[:_MAX_PROGRESS]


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
        self._wire = ActionWire(
            runner.connections.node, fields.type, fields.name, self, runner.disk
        )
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
