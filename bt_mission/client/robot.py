"""Missions on the ROS graph, followed through a node that the caller spins.

Nothing here blocks. Use it from the thread that spins the node; callbacks run there too.
"""

from __future__ import annotations

import json
import posixpath
import re
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_msgs.msg import String
from std_srvs.srv import Trigger

from bt_mission.client.connection import Exchange, Replied, string_in
from bt_mission.client.summary import RobotSummary
from bt_mission.protocol.jobs import JobList
from bt_mission.protocol.outline import Outline, parse_outline
from bt_mission.protocol.requests import Reply
from bt_mission.protocol.status import MissionStatus
from bt_mission.protocol.values import NO_VALUES, Values
from bt_mission.protocol.wire import display_text, from_json
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import LATCHED, advertise, subscribe
from bt_mission.ui.requests import Done, Request, Requests

COMMANDS = ("start", "pause", "step", "resume", "abort")
# A mission node publishes its status about once a second.
SILENCE_SECONDS = 3.0
# A node's topics are discovered one by one. After this long, it has no `mission/requests`.
_DISCOVERY_SECONDS = 2.0
_STATUS = "/mission/status"
_SET_BREAKPOINTS = "set the breakpoints"
_EVERY_STATUS = Qos("reliable", "transient_local", 20)


def find_robots(node: Node) -> list[str]:
    """The namespaces that have a mission node, such as "/" and "/robot2", in natural order."""
    found = [
        topic.removesuffix(_STATUS) or "/"
        for topic, types in node.get_topic_names_and_types()
        if topic.endswith(_STATUS)
        and "std_msgs/msg/String" in types
        and node.count_publishers(topic)
    ]
    return sorted(found, key=natural_order)


def natural_order(name: str) -> list[str]:
    """A sort key that puts robot2 before robot10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


class Robot:
    """One namespace's mission, across missions and restarts of its node.

    `on_change` is called after each message. Silence calls nothing: read `silent` on a timer.
    """

    def __init__(
        self, node: Node, namespace: str, on_change: Callable[[Robot], None] | None = None
    ) -> None:
        self.namespace = "/" + namespace.strip("/")
        self.status: MissionStatus | None = None
        # Messages that could not be understood, and were dropped.
        self.malformed = 0
        self._node = node
        self._on_change = on_change
        self._outline: Outline | None = None
        self._values = NO_VALUES
        self._heard_at = time.monotonic()
        # None until this viewer sets any: one that only looks must never stop a robot.
        self._breakpoints: list[str] | None = None
        self._requests = Requests(node)
        self._exchange = Exchange(node, self.namespace, self._requests)
        self._queue: JobList | None = None
        self._events: Any = None
        self._subscriptions: dict[str, Any] = {}
        self._listen("tree", parse_outline, self._take_outline, LATCHED)
        self._listen("status", partial(from_json, MissionStatus), self._take_status, _EVERY_STATUS)
        self._listen_to_queue()

    @property
    def outline(self) -> Outline | None:
        """The tree that `status` is about, once both have arrived."""
        return self._outline if self._outline and self._is_current(self._outline.run) else None

    @property
    def values(self) -> Values:
        """The blackboard of the mission that `status` is about. See `watch_values`."""
        return self._values if self._is_current(self._values.run) else NO_VALUES

    @property
    def queue(self) -> JobList | None:
        """None unless the mission node serves jobs, and is being heard."""
        return None if self.status is None or self.silent else self._queue

    @property
    def quiet_seconds(self) -> float:
        """Since the last status, or since following began."""
        return time.monotonic() - self._heard_at

    @property
    def silent(self) -> bool:
        return self.quiet_seconds > SILENCE_SECONDS

    @property
    def summary(self) -> RobotSummary:
        silence = self.quiet_seconds if self.silent else 0.0
        return RobotSummary(
            self.namespace, self.outline, self.status, silence, self.malformed, self.queue
        )

    def watch_values(self, wanted: bool = True) -> None:
        """The mission node makes previews of its blackboard only while someone wants them."""
        if wanted and "blackboard" not in self._subscriptions:
            qos = Qos("reliable", "volatile", 1)
            self._listen("blackboard", partial(from_json, Values), self._take_values, qos)
        elif not wanted and "blackboard" in self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.pop("blackboard"))
            self._values = NO_VALUES

    def command(self, name: str, done: Done | None = None) -> None:
        """Call one of COMMANDS. `done` is called once, with the verdict and a message."""
        if name not in COMMANDS:
            raise ValueError(f"{name!r} is not one of {', '.join(COMMANDS)}")

        def send(request: Request) -> bool:
            # Breakpoints that were set before a start must hold from the first tick.
            if name == "start" and self._requests.waiting_for(_SET_BREAKPOINTS):
                return False
            content = Trigger.Request()
            return self._requests.call(request, Trigger, self._name(name), content, _triggered)

        self._requests.add(Request(name, send, done))

    def ask(self, command: str, fields: Mapping[str, Any], replied: Replied) -> None:
        """Send a request of `mission/requests`, again and again until its reply comes.

        `replied` is called once, with that reply or in the end with a `NoReply`.
        """
        self._exchange.ask(command, fields, replied)

    def fire(self, event: str, payload: Any = None, done: Done | None = None) -> None:
        """Send an event. `done` says whether a node took it, if the mission node tells."""
        fields, name = {"event": event, "payload": payload}, f"the event '{display_text(event)}'"
        found_at: float | None = None
        if self._events is None:
            qos = Qos("reliable", "volatile", 100)
            self._events = advertise(self._node, String, self._name("events"), qos)

        def replied(reply: Reply) -> None:
            if done is not None:
                done(
                    reply.ok,
                    f"A node took {name}" if reply.ok else f"Cannot fire {name}: {reply.error}",
                )

        def send(request: Request) -> bool:
            nonlocal found_at
            if self._exchange.is_served:
                self._requests.drop(request)
                self.ask("event", fields, replied)
            elif self._events.get_subscription_count():
                found_at = found_at or time.monotonic()
                if time.monotonic() - found_at >= _DISCOVERY_SECONDS:
                    self._events.publish(String(data=json.dumps(fields)))
                    unknown = f"This mission node does not say whether a node took {name}"
                    self._requests.finish(request, None, unknown)
            return False

        self._requests.add(Request(f"fire {name}", send, done))

    def set_breakpoints(self, nodes: Iterable[int | str], done: Done | None = None) -> None:
        """Replace the breakpoints, by index or by name. A restarted node is given them again."""
        self._breakpoints = [each if isinstance(each, str) else f"#{each}" for each in nodes]
        self._requests.add(Request(_SET_BREAKPOINTS, self._send_breakpoints, done))

    def note_breakpoints(self, names: list[str]) -> None:
        """The node has these now, so they are the ones to give it after a restart."""
        if self._breakpoints is not None and not self._requests.waiting_for(_SET_BREAKPOINTS):
            self._breakpoints = names

    def close(self) -> None:
        self._requests.close()
        self._exchange.close()
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.popitem()[1])
        if self._events is not None:
            self._node.destroy_publisher(self._events)
            self._events = None

    def _name(self, name: str) -> str:
        return f"{self.namespace.rstrip('/')}/mission/{name}"

    def _is_current(self, run: str | None) -> bool:
        return self.status is not None and self.status.run == run

    def _listen(
        self, topic: str, parse: Callable[[str], Any], take: Callable[[Any], None], qos: Qos
    ) -> None:
        receive = partial(self._receive, parse, take)
        # Raw, since rclpy raises from inside the executor at a string that is not UTF-8.
        self._subscriptions[topic] = subscribe(
            self._node, String, self._name(topic), receive, qos, raw=True
        )

    def _receive(
        self, parse: Callable[[str], Any], take: Callable[[Any], None], serialized: bytes
    ) -> None:
        content = parse(string_in(serialized))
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
        if "jobs" in self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.pop("jobs"))
        self._queue = None
        self._listen("jobs", partial(from_json, JobList), self._take_queue, LATCHED)

    def _take_queue(self, queue: JobList) -> None:
        self._queue = queue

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

    def _send_breakpoints(self, request: Request) -> bool:
        # An empty list has no type, so "none" is an empty text.
        wanted = Parameter("breakpoints", value=self._breakpoints or "").to_parameter_msg()
        for owner in self._node.get_publishers_info_by_topic(self._name("status")):
            if "UNKNOWN_" not in owner.node_name:
                service = f"{owner.node_namespace.rstrip('/')}/{owner.node_name}/set_parameters"
                content = SetParameters.Request(parameters=[wanted])
                return self._requests.call(request, SetParameters, service, content, _was_set)
        return False


class Fleet:
    """Every robot on the graph. One that leaves stays listed, as silent."""

    def __init__(self, node: Node, on_change: Callable[[Robot], None] | None = None) -> None:
        self.robots: dict[str, Robot] = {}
        self._node = node
        self._on_change = on_change

    def discover(self) -> bool:
        """Follow the robots that are new on the graph, and say whether there were any."""
        new = [name for name in find_robots(self._node) if name not in self.robots]
        for namespace in new:
            self.follow(namespace)
        return bool(new)

    def follow(self, namespace: str) -> Robot:
        """Follow a namespace, whether or not it has a mission node yet.

        A relative one is below the viewer's own, as any ROS name is.
        """
        name = posixpath.normpath(posixpath.join(self._node.get_namespace(), namespace))
        if name not in self.robots:
            robots = {**self.robots, name: Robot(self._node, name, self._on_change)}
            self.robots = {each: robots[each] for each in sorted(robots, key=natural_order)}
        return self.robots[name]

    def close(self) -> None:
        for robot in self.robots.values():
            robot.close()
        self.robots = {}


def _triggered(response: Any) -> tuple[bool, str]:
    return response.success, display_text(response.message)


def _was_set(response: Any) -> tuple[bool, str]:
    reasons = [display_text(result.reason) for result in response.results if not result.successful]
    return not reasons, "; ".join(reasons)
