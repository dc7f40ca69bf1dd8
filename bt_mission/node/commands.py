"""The one table of what clients and operators can ask of a mission node."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.parameter import Parameter

from bt_mission.mission.mission import Mission
from bt_mission.node.job_server import JobServer
from bt_mission.node.runner import MissionRunner
from bt_mission.protocol import requests
from bt_mission.protocol.requests import RefusedError, Reply
from bt_mission.treefile.problems import quoted

# An abort this soon after another is a double click, not a wish to give up the clean-ups.
_DOUBLE_CLICK_SECONDS = 3.0


class Commands:
    """Carries out each command of `protocol.requests`, however it reached the node."""

    def __init__(
        self, node: Node, runner: MissionRunner, jobs: JobServer | None, start: Callable[[], None]
    ) -> None:
        """`jobs` is None unless the node serves jobs. `start` starts the parameters' mission."""
        self._node, self._runner, self._jobs, self._start_mission = node, runner, jobs, start
        # The run that was last aborted, and when.
        self._aborted_run, self._aborted_at = "", 0.0
        # Each gets the command and the request's id.
        self._table: dict[type, Callable[[Any, str], Reply]] = {
            requests.Start: self._start,
            requests.Pause: self._pause,
            requests.Resume: self._resume,
            requests.Step: self._resume,
            requests.Abort: self._abort,
            requests.Breakpoints: self._set_breakpoints,
            requests.Event: self._fire,
            requests.Answer: self._answer,
            requests.Submit: self._submit,
            requests.Cancel: self._cancel,
            requests.Get: self._get,
            requests.List: self._list,
            requests.Find: self._find,
            requests.Events: self._list_events,
            requests.Missions: self._describe_missions,
            requests.Control: lambda command, _: self._job_server().orders.give_control(command),
            requests.Order: lambda command, _: self._job_server().orders.take_order(command),
            requests.Instant: lambda command, _: self._job_server().orders.take_instant(command),
            requests.Actions: lambda *_: self._job_server().orders.describe_actions(),
        }

    @property
    def are_served(self) -> bool:
        """False until the queue has been squared with its journals. Requests must then wait."""
        return self._jobs is None or self._jobs.scheduler.is_recovered

    @property
    def is_reloading(self) -> bool:
        return self._jobs is not None and self._jobs.catalog.is_reloading

    def needs_reload(self, command: Any) -> bool:
        """Whether the command is about the missions, and an edit of them is not yet taken up."""
        if self._jobs is None or not isinstance(command, (requests.Submit, requests.Missions)):
            return False
        self._jobs.catalog.look_for_edits()
        return self.is_reloading

    def carry_out(self, command: Any, request_id: str) -> Reply:
        """Raises InputError or RefusedError to refuse. `after_reply` is due either way."""
        return self._table[type(command)](command, request_id)

    def after_reply(self) -> None:
        """Do the work that the sender need not wait for, such as starting its job."""
        if self._jobs is None:
            return
        before = self._runner.mission
        self._jobs.scheduler.step()
        if self._runner.mission is not before:
            self._runner.ticker.wake()

    def deliver(self, event: str, payload: Any) -> Mission:
        """Fire an event in the mission under way, and return that. Raises RefusedError."""
        mission = self._mission()
        if why_not := mission.tree.bt_deliver(event, payload):
            raise RefusedError(why_not)
        return mission

    def _start(self, *_: object) -> Reply:
        if self._jobs is not None:
            raise RefusedError("this node serves jobs: submit one with bt-mission submit")
        self._act(self._start_mission)
        assert self._runner.mission is not None
        return _state_of(self._runner.mission)

    def _pause(self, *_: object) -> Reply:
        if self._jobs is not None:
            self._act(self._jobs.scheduler.pause)
            return Reply(ok=True, state="paused")
        mission = self._mission()
        self._act(mission.pause)
        return _state_of(mission)

    def _resume(self, command: requests.Resume | requests.Step, _: str) -> Reply:
        one_step = isinstance(command, requests.Step)
        if self._jobs is not None:
            queue = self._jobs.queue
            meant = command.hold if isinstance(command, requests.Resume) else ""
            if meant and queue.held and meant != queue.hold_kind:
                raise RefusedError(f"the queue is now held for another reason: {queue.held}")
            self._act(self._jobs.scheduler.resume, one_step)
            return Reply(ok=True, state="running")
        mission = self._mission()
        self._act(mission.resume, one_step)
        return _state_of(mission)

    def _abort(self, command: requests.Abort, _: str) -> Reply:
        is_between_missions = self._runner.active is None
        if self._jobs and is_between_missions and self._jobs.scheduler.abort_unloaded(command.id):
            return Reply(ok=True, state="aborted")
        mission, now = self._mission(command.id), time.monotonic()
        is_again = mission.id == self._aborted_run and mission.verdict is not None
        if is_again and now - self._aborted_at < _DOUBLE_CLICK_SECONDS:
            return _state_of(mission)
        self._aborted_run, self._aborted_at = mission.id, now
        if self._jobs is not None:
            self._act(self._jobs.scheduler.abort, mission)
        else:
            self._act(mission.abort, "on request")
        return _state_of(mission)

    def _set_breakpoints(self, command: requests.Breakpoints, _: str) -> Reply:
        names = Parameter("breakpoints", Parameter.Type.STRING_ARRAY, list(command.nodes))
        (result,) = self._node.set_parameters([names])
        if not result.successful:
            raise RefusedError(result.reason)
        return Reply(ok=True)

    def _fire(self, command: requests.Event, _: str) -> Reply:
        self.deliver(command.event, command.payload).commit()
        return Reply(ok=True)

    def _answer(self, command: requests.Answer, request_id: str) -> Reply:
        try:
            mission = self._mission(command.id)
        except RefusedError as error:
            raise RefusedError(f"{error}, so it has no open question") from None
        self._act(mission.answer, command.choice, command.node, request_id)
        if self._jobs is not None:
            self._jobs.note_answer(command.node)
        return Reply(ok=True)

    def _submit(self, command: requests.Submit, request_id: str) -> Reply:
        jobs = self._job_server()
        return Reply(ok=True, job=jobs.shown(jobs.scheduler.submit(command, request_id)))

    def _cancel(self, command: requests.Cancel, request_id: str) -> Reply:
        jobs = self._job_server()
        job = jobs.scheduler.cancel(command.id, "cancelled on request", request_id)
        return Reply(ok=True, job=jobs.shown(job))

    def _get(self, command: requests.Get, _: str) -> Reply:
        jobs = self._job_server()
        return Reply(ok=True, job=jobs.shown(jobs.queue.get(command.id)))

    def _list(self, command: requests.List, _: str) -> Reply:
        jobs = self._job_server()
        page, after = jobs.page(command.after, command.latest)
        return Reply(ok=True, jobs=page, after=after, held=jobs.queue.held, robot=jobs.robot())

    def _find(self, command: requests.Find, _: str) -> Reply:
        return self._job_server().find(command)

    def _list_events(self, command: requests.Events, _: str) -> Reply:
        return Reply(ok=True, events=tuple(self._job_server().queue.store.events(command.after)))

    def _describe_missions(self, *_: object) -> Reply:
        catalog = self._job_server().catalog
        missions = catalog.described()
        return Reply(ok=True, missions=missions, places=tuple(catalog.places), poses=catalog.places)

    def _job_server(self) -> JobServer:
        if self._jobs is None:
            raise RefusedError("this mission node takes no jobs: start it with bt-mission serve")
        return self._jobs

    def _mission(self, name: str = "") -> Mission:
        """The mission under way. With a `name`, only if it goes by that."""
        mission = self._runner.active
        # Two jobs of one mission share a tree's name, so a job goes only by its id.
        if mission is not None and name in ("", mission.id, mission.job or mission.tree.name):
            return mission
        raise RefusedError(f"{quoted(name)} is not running" if name else "no mission is running")

    def _act(self, action: Callable[..., None], *arguments: object) -> None:
        """Do something to the mission with no tick in between, and then tick it at once."""
        with self._runner.held():
            action(*arguments)
        self._runner.ticker.advance()


def _state_of(mission: Mission) -> Reply:
    return Reply(ok=True, state=mission.state.value)
