"""Gives a robot jobs from Python, as `bt-mission submit` and its kin do."""

from __future__ import annotations

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from uuid import uuid4

from bt_mission.engine.errors import InputError
from bt_mission.protocol.jobs import Job
from bt_mission.protocol.requests import MissionInfo, Reply

__all__ = ["Client", "Job", "NoAnswer", "Refused"]

_ASK_AGAIN_SECONDS = 1.0


class Refused(InputError):
    """Raised when the robot did not carry a request out. The message says why."""


class NoAnswer(InputError):
    """Raised when no robot answered in time. A request may still have been carried out."""


class Client:
    """A connection to one robot's mission node. Each call blocks until the robot has answered.

    It has a ROS context of its own, so it needs no `rclpy.init`, and disturbs no executor.
    Use one client in each thread.
    """

    def __init__(self, robot: str | None = None, *, timeout: float = 10.0) -> None:
        """`robot` is a namespace, needed only where there are several. `timeout` is per call."""
        from bt_mission.ros.transport.requests import RequestChannel

        self._timeout = timeout
        self._channel = RequestChannel()
        try:
            self._channel.connect(robot, timeout)
        except (LookupError, ValueError) as error:
            self.close()
            raise (NoAnswer if isinstance(error, LookupError) else Refused)(str(error)) from None

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Leave the ROS graph. The jobs go on."""
        self._channel.close()

    def submit(
        self,
        mission: str,
        inputs: Mapping[str, Any] | None = None,
        *,
        id: str | None = None,
        priority: int = 0,
        preempt: bool = False,
        at: str | float | None = None,
        every: str | float | None = None,
    ) -> Job:
        """Queue a job, and return it once it is on the robot's disk.

        Args:
            mission: The ID of a tree that the robot serves.
            inputs: The mission's inputs, as values that JSON can hold.
            id: Your name for the job. A repeat of the same request with it is the same job.
            priority: Higher goes first.
            preempt: Whether it suspends a running job of lower priority.
            at: Not before this time: "14:30", "+10m", or seconds since the epoch.
            every: Repeat it at this interval: "10m", or seconds.
        """
        job_id = uuid4().hex[:16] if id is None else id
        options: dict[str, Any] = {
            "priority": priority,
            "preempt": preempt,
            "at": at,
            "every": every,
        }
        try:
            return self._job(
                "submit", mission=mission, inputs=dict(inputs or {}), id=job_id, **options
            )
        except NoAnswer as error:
            raise NoAnswer(f"{error}. To be sure of it, repeat it with the id {job_id}") from None

    def job(self, id: str) -> Job:
        """Return one job as it is now. Raises `Refused` if the robot has none with this id."""
        return self._job("get", id=id)

    def jobs(self, latest: int = 1000) -> list[Job]:
        """Every unfinished job, and the `latest` that were submitted; oldest first."""
        found: list[Job] = []
        after: int | None = 0
        while after is not None:
            page = self._ask("list", after=after, latest=latest)
            found += page.jobs
            after = page.after
        return found

    def wait(self, id: str, timeout: float | None = None) -> Job:
        """Block until the job has finished, through any restart of the robot, and return it.

        Raises `NoAnswer` if that takes over `timeout` seconds.
        """
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while True:
            with suppress(NoAnswer):
                left = max(deadline - time.monotonic(), _ASK_AGAIN_SECONDS)
                if (job := self._job("get", min(left, self._timeout), id=id)).finished:
                    return job
            if (left := deadline - time.monotonic()) <= 0:
                raise NoAnswer(f"the job '{id}' has not finished in {timeout:g} s")
            if ended := self._channel.wait_for_end(id, min(left, _ASK_AGAIN_SECONDS)):
                return ended

    def cancel(self, id: str) -> Job:
        """Cancel a job, and return it.

        A running job stays `running` until the robot has stopped and its clean-ups have run.
        """
        return self._job("cancel", id=id)

    def answer(self, id: str, choice: str, node: int | None = None) -> None:
        """Answer the job's open question. Of several, `node` picks one: see `Job.questions`."""
        self._ask("answer", id=id, choice=choice, node=node)

    def fire(self, event: str, payload: Any = None) -> None:
        """Fire an event in the running mission. Raises Refused unless a node takes it."""
        self._ask("event", event=event, payload=payload)

    def missions(self) -> list[MissionInfo]:
        """What can be submitted: each has a `name`, its `inputs` and its `outputs`."""
        return list(self._ask("missions").missions)

    def _job(self, command: str, patience: float | None = None, **fields: Any) -> Job:
        job = self._ask(command, patience, **fields).job
        if job is None:
            raise NoAnswer("the robot's answer cannot be understood")
        return job

    def _ask(self, command: str, patience: float | None = None, **fields: Any) -> Reply:
        patience = patience or self._timeout
        try:
            reply = self._channel.ask({"command": command, **fields}, patience)
        except (TypeError, ValueError) as error:
            raise Refused(f"the request cannot be sent as JSON: {error}") from None
        if reply is None:
            raise NoAnswer(f"the robot '{self._channel.robot}' did not answer in {patience:g} s")
        if not reply.ok:
            raise Refused(reply.error)
        return reply
