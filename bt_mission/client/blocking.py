"""The public `Client`, whose calls wait on a connection until the robot has answered."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

from bt_mission.engine.errors import InputError
from bt_mission.messages.interfaces import checked_name
from bt_mission.protocol.events import RobotEvent
from bt_mission.protocol.jobs import Job
from bt_mission.protocol.requests import MAX_PAGE_JOBS, MissionInfo, Reply

_ASK_AGAIN_SECONDS = 1.0
# Robots are discovered one by one, so the first is not taken for the only one at once.
_OTHER_ROBOTS_SECONDS = 0.7
_LOOK_SECONDS = 0.02


class Refused(InputError):
    """Raised when the robot did not carry a request out. The message says why.

    Attributes:
        input: The name of the mission's input that was wrong; else empty.
    """

    def __init__(self, message: str, input: str = "") -> None:
        super().__init__(message)
        self.input = input


class NoAnswer(InputError):
    """Raised when no robot answered in time. A request may still have been carried out."""


class Client:
    """A connection to one robot's mission node. Each call blocks until the robot has answered.

    It has a ROS context of its own, so it needs no `rclpy.init`, and disturbs no executor.
    Use one client in each thread.
    """

    def __init__(self, robot: str | None = None, *, timeout: float = 10.0) -> None:
        """`robot` is a namespace, needed only where there are several. `timeout` is per call."""
        # Imported here, so that `bt-mission --help` works without ROS.
        import rclpy
        from rclpy.signals import SignalHandlerOptions

        from bt_mission.client.connection import Connection

        self._timeout = timeout
        # The job that `wait` waits for, and its end once a reply has told of that.
        self._awaited_id = ""
        self._ended: Job | None = None
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._connection = Connection("mission_client", self._context)
        try:
            self._robot = self._only_robot() if robot is None else _namespace(robot)
            self._requests = self._connection.open_channel(self._robot, self._notice_end)
            if not self._serve_until(self._requests.is_reachable, timeout):
                found = ", ".join(self._connection.find_robots())
                hint = f"The robots: {found}" if found else "Is bt-mission serve running?"
                raise NoAnswer(
                    f"no mission node was found in the namespace '{self._robot}'. {hint}"
                )
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Leave the ROS graph. The jobs go on."""
        if self._context.ok():
            self._connection.close()
            self._context.try_shutdown()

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
        on: str | Sequence[str] | None = None,
        until: str | float | None = None,
    ) -> Job:
        """Queue a job, and return it once it is on the robot's disk.

        Args:
            mission: The ID of a tree that the robot serves.
            inputs: The mission's inputs, as values that JSON can hold.
            id: Your name for the job. A repeat of the same request with it is the same job.
            priority: Higher goes first.
            preempt: Whether it suspends a running job of lower priority.
            at: Not before this time: "14:30", "+10m", or seconds since the epoch.
            every: Repeat it at this interval: "10m", or seconds. Days keep the local time.
            on: Repeat it on these weekdays, at the time of day `at`: "mon,wed,fri", or a list.
            until: It fails if it has not started by then. It takes the same forms as `at`.
        """
        job_id = uuid4().hex[:16] if id is None else id
        options: dict[str, Any] = {
            "priority": priority,
            "preempt": preempt,
            "at": at,
            "every": every,
            "on": on,
            "until": until,
        }
        # A robot of an earlier release refuses a key that it does not know.
        options = {name: value for name, value in options.items() if value is not None}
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

    def find(
        self,
        *,
        state: str | Sequence[str] = (),
        mission: str = "",
        since: str | float | None = None,
        limit: int | None = None,
    ) -> list[Job]:
        """Search all of the robot's jobs. The unfinished come first, then those that ended last.

        Args:
            state: Only jobs in this state, or in one of these.
            mission: Only jobs of this mission.
            since: Leave out the jobs that ended longer ago than this: "8h", or seconds.
            limit: Give no more than this many.
        """
        filters: dict[str, Any] = {"state": state, "mission": mission, "since": since}
        # By id, since a job that ends between two pages is on both.
        found: dict[str, Job] = {}
        after = ""
        while limit is None or len(found) < limit:
            count = MAX_PAGE_JOBS if limit is None else min(limit - len(found), MAX_PAGE_JOBS)
            page = self._ask("find", after=after, limit=count, **filters)
            found.update((job.id, job) for job in page.jobs)
            if not page.more:
                break
            after = page.cursors[-1]
        return list(found.values())

    def events(self, after: str = "") -> list[RobotEvent]:
        """The next events after the one with this id, oldest first; empty if there are none yet.

        It gives up to 100. Call it again with the last one's `id`. If you are so far behind
        that the robot has deleted some, the first is of the kind `events_lost`.
        """
        return list(self._ask("events", after=after).events)

    def bt_overview(self) -> Reply:
        """A reply with no jobs, but with the queue's `held` and the `robot`."""
        return self._ask("list", after=2**53)

    def wait(self, id: str, timeout: float | None = None) -> Job:
        """Block until the job has finished, through any restart of the robot, and return it.

        Raises `NoAnswer` if that takes over `timeout` seconds.
        """
        self._awaited_id, self._ended = id, None
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while True:
            with suppress(NoAnswer):
                left = max(deadline - time.monotonic(), _ASK_AGAIN_SECONDS)
                if (job := self._job("get", min(left, self._timeout), id=id)).finished:
                    return job
            if (left := deadline - time.monotonic()) <= 0:
                raise NoAnswer(f"the job '{id}' has not finished in {timeout:g} s")
            self._serve_until(lambda: self._ended, min(left, _ASK_AGAIN_SECONDS))
            if self._ended is not None:
                return self._ended

    def cancel(self, id: str) -> Job:
        """Cancel a job, and return it.

        A running job stays `running` until the robot has stopped and its clean-ups have run.
        A second call ends those clean-ups, which holds the queue.
        """
        return self._job("cancel", id=id)

    def pause(self) -> None:
        """Stop the robot and keep its place. No job starts until `resume`."""
        self._ask("pause")

    def resume(self) -> None:
        """Let a paused mission go on, and a held queue move."""
        self._ask("resume")

    def bt_give_control(self, to_master: bool) -> None:
        """Let only a master control move the robot, or only local jobs."""
        self._ask("control", master=to_master)

    def abort(self, id: str | None = None) -> None:
        """End the running mission. It returns at once, while the robot stops and cleans up.

        With a job's `id`, it raises `Refused` unless that job is the one that runs.
        """
        self._ask("abort", id=id or "")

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
        from bt_mission.client.connection import NoReply

        patience = patience or self._timeout
        replies: list[Reply] = []
        self._requests.ask(command, fields, replies.append, patience)
        try:
            self._serve_until(lambda: replies, math.inf)
        finally:
            # After a Ctrl-C, the next call must not send this request again.
            self._requests.forget()
        reply = replies[0]
        if isinstance(reply, NoReply):
            raise NoAnswer(f"the robot '{self._robot}' did not answer in {patience:g} s")
        if not reply.ok:
            raise Refused(reply.error, reply.input)
        return reply

    def _notice_end(self, reply: Reply) -> None:
        if reply.job is not None and reply.job.id == self._awaited_id and reply.job.finished:
            self._ended = reply.job

    def _only_robot(self) -> str:
        find_robots = self._connection.find_robots
        if not self._serve_until(find_robots, self._timeout):
            raise NoAnswer(
                f"no mission node was found in {self._timeout:g} s. "
                "Is bt-mission serve running, with the same ROS_DOMAIN_ID?"
            )
        self._serve_until(lambda: len(find_robots()) > 1, _OTHER_ROBOTS_SECONDS)
        robots = find_robots() or ["/"]
        if len(robots) > 1:
            raise Refused(f"there are several robots, so name one: {', '.join(robots)}")
        return robots[0]

    def _serve_until(self, condition: Callable[[], object], timeout: float) -> bool:
        deadline = time.monotonic() + timeout
        while not condition():
            left = deadline - time.monotonic()
            if left <= 0:
                return False
            self._connection.serve(wait=min(left, _LOOK_SECONDS))
        return True


def _namespace(robot: str) -> str:
    name = robot.strip("/")
    try:
        return f"/{checked_name(name)}" if name else "/"
    except ValueError as error:
        raise Refused(str(error)) from None
