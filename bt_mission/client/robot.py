"""Robots as a client follows them: their status, tree, queue and blackboard. Nothing blocks."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from bt_mission.client.connection import Connection, Replied, natural_order
from bt_mission.client.summary import RobotSummary
from bt_mission.config.general import Qos
from bt_mission.protocol.jobs import JobList
from bt_mission.protocol.orders import MasterControlLink, OrderStatus
from bt_mission.protocol.outline import Outline, parse_outline
from bt_mission.protocol.status import MissionStatus
from bt_mission.protocol.values import NO_VALUES, Values
from bt_mission.protocol.wire import from_json
from bt_mission.ros.transport.qos import LATCHED

# A mission node publishes its status about once a second.
SILENCE_SECONDS = 3.0
_EVERY_STATUS = Qos("reliable", "transient_local", 20)


class Robot:
    """One namespace's mission, across missions and restarts of its node.

    `on_change` is called after each message. Silence calls nothing: read `silent` on a timer.
    """

    def __init__(
        self,
        connection: Connection,
        namespace: str,
        on_change: Callable[[Robot], None] | None = None,
    ) -> None:
        self.namespace = "/" + namespace.strip("/")
        self.status: MissionStatus | None = None
        # See `watch_order`. Both stay None on a robot that has never had a master control.
        self.order: OrderStatus | None = None
        self._link: MasterControlLink | None = None
        self._link_at = 0.0
        # Messages that could not be understood, and were dropped.
        self.malformed = 0
        self._connection = connection
        self._on_change = on_change
        self._outline: Outline | None = None
        self._values = NO_VALUES
        self._heard_at = time.monotonic()
        # None until this viewer sets any: one that only looks must never stop a robot.
        self._breakpoints: list[str] | None = None
        self._requests = connection.open_channel(self.namespace)
        self._queue: JobList | None = None
        self._subscriptions: dict[str, Any] = {}
        self._listen("tree", parse_outline, self._take_outline, LATCHED)
        self._listen("status", partial(from_json, MissionStatus), self._take_status, _EVERY_STATUS)
        self._listen_to_queue()

    @property
    def outline(self) -> Outline | None:
        """The tree that `status` is about, once both have arrived."""
        if self._outline is not None and self._is_current(self._outline.run):
            return self._outline
        return None

    @property
    def values(self) -> Values:
        """The blackboard of the mission that `status` is about. See `watch_values`."""
        return self._values if self._is_current(self._values.run) else NO_VALUES

    @property
    def queue(self) -> JobList | None:
        """The job queue. None unless the mission node serves jobs, and is being heard."""
        return None if self.status is None or self.silent else self._queue

    @property
    def quiet_seconds(self) -> float:
        """The time since the last status, or since following began."""
        return time.monotonic() - self._heard_at

    @property
    def silent(self) -> bool:
        """Whether no status has come for `SILENCE_SECONDS`."""
        return self.quiet_seconds > SILENCE_SECONDS

    @property
    def summary(self) -> RobotSummary:
        """What is known of the robot now, as a value."""
        silence = self.quiet_seconds if self.silent else 0.0
        return RobotSummary(
            self.namespace, self.outline, self.status, silence, self.malformed, self.queue
        )

    def watch_values(self, wanted: bool = True) -> None:
        """Start or stop following the blackboard, which is published only on demand."""
        if wanted and "blackboard" not in self._subscriptions:
            qos = Qos("reliable", "volatile", 1)
            self._listen("blackboard", partial(from_json, Values), self._take_values, qos)
        elif not wanted:
            self._stop_listening("blackboard")
            self._values = NO_VALUES

    def watch_order(self) -> None:
        """Start following `order` and `master_control`."""
        if "order" not in self._subscriptions:
            self._listen("order", partial(from_json, OrderStatus), self._take_order, _EVERY_STATUS)
            read_link = partial(from_json, MasterControlLink)
            self._listen("master_control", read_link, self._take_link, LATCHED)

    @property
    def master_control(self) -> MasterControlLink | None:
        """The robot's connection to a broker. None unless `bt-mission vda5050` is being heard."""
        return self._link if time.monotonic() - self._link_at <= SILENCE_SECONDS else None

    def ask(self, command: str, fields: Mapping[str, Any], replied: Replied) -> None:
        """Send one of `protocol.requests.COMMANDS`.

        `replied` is called once, with the reply or in the end with a `NoReply`.
        """
        self._requests.ask(command, fields, replied)

    def set_breakpoints(self, names: Iterable[str], replied: Replied = lambda _: None) -> None:
        """Replace the breakpoints, by name or as "#3". A restarted node is given them again."""
        self._breakpoints = list(names)
        self.ask("breakpoints", {"nodes": self._breakpoints}, replied)

    def note_breakpoints(self, names: list[str]) -> None:
        """Record the node's present breakpoints as the ones to give it after a restart."""
        if self._breakpoints is not None and not self._requests.is_awaiting("breakpoints"):
            self._breakpoints = names

    def _is_current(self, run: str | None) -> bool:
        return self.status is not None and self.status.run == run

    def _listen(
        self, topic: str, parse: Callable[[str], Any], take: Callable[[Any], None], qos: Qos
    ) -> None:
        name = f"{self.namespace.rstrip('/')}/mission/{topic}"
        receive = partial(self._receive, parse, take)
        self._subscriptions[topic] = self._connection.listen(name, receive, qos)

    def _stop_listening(self, topic: str) -> None:
        if topic in self._subscriptions:
            self._connection.node.destroy_subscription(self._subscriptions.pop(topic))

    def _receive(self, parse: Callable[[str], Any], take: Callable[[Any], None], text: str) -> None:
        content = parse(text)
        if content is None:
            self.malformed += 1
            return
        take(content)
        if self._on_change is not None:
            self._on_change(self)

    def _take_outline(self, outline: Outline) -> None:
        self._outline = outline

    def _listen_to_queue(self) -> None:
        """Only a live node gives a new subscription its latched queue."""
        self._stop_listening("jobs")
        self._queue = None
        self._listen("jobs", partial(from_json, JobList), self._take_queue, LATCHED)

    def _take_queue(self, queue: JobList) -> None:
        self._queue = queue

    def _take_order(self, order: OrderStatus) -> None:
        self.order = order

    def _take_link(self, link: MasterControlLink) -> None:
        self._link, self._link_at = link, time.monotonic()

    def _take_values(self, values: Values) -> None:
        self._values = values

    def _take_status(self, status: MissionStatus) -> None:
        earlier = self.status
        maybe_restarted = earlier and (self.silent or status.sequence != earlier.sequence + 1)
        self.status, self._heard_at = status, time.monotonic()
        # A node that runs a job replaces the queue of the one before it.
        if maybe_restarted and self._queue is not None and not status.job:
            self._listen_to_queue()
        if maybe_restarted and self._breakpoints and not status.breakpoints:
            self.set_breakpoints(self._breakpoints)


class Robots:
    """The robots that a connection follows. One that leaves the graph stays listed, as silent."""

    def __init__(
        self, connection: Connection, on_change: Callable[[Robot], None] | None = None
    ) -> None:
        # In natural order. Replaced as a whole, so that a callback may add to it during a loop.
        self.by_name: dict[str, Robot] = {}
        self._connection = connection
        self._on_change = on_change

    def discover(self) -> bool:
        """Follow the robots that are new on the graph, and say whether there were any."""
        new = [name for name in self._connection.find_robots() if name not in self.by_name]
        for namespace in new:
            self.follow(namespace)
        return bool(new)

    def follow(self, namespace: str) -> Robot:
        """Follow a namespace, whether or not it has a mission node yet.

        A relative one is below the connection's own, as any ROS name is.
        """
        name = posixpath.normpath(posixpath.join(self._connection.node.get_namespace(), namespace))
        if name not in self.by_name:
            robots = {**self.by_name, name: Robot(self._connection, name, self._on_change)}
            self.by_name = {each: robots[each] for each in sorted(robots, key=natural_order)}
        return self.by_name[name]
