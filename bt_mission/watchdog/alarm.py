"""Stopping the robot: the cancels of its goals, and the configured stop calls."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from action_msgs.srv import CancelGoal
from rclpy.node import Node
from unique_identifier_msgs.msg import UUID

from bt_mission.config.general import Qos
from bt_mission.config.watchdog import StopCall
from bt_mission.engine.errors import InputError
from bt_mission.messages.interfaces import interface_type, name_of
from bt_mission.protocol.lease import OpenGoal
from bt_mission.ros.leaves.calls import details
from bt_mission.ros.transport.qos import advertise
from bt_mission.ros.transport.servers import stop_call_type
from bt_mission.treefile.problems import printable

_MAX_UNANSWERED = 64
_REPEAT_SECONDS = 0.25
# After this long, a cancel is repeated less often.
_URGENT_SECONDS = 15.0
_SLOW_REPEAT_SECONDS = 1.0
# For how long a server that does not know a goal may yet accept it.
_UNKNOWN_SECONDS = 600.0
# A controller overwrites a single message until it has acted on the cancel.
_PUBLISH_SECONDS = 1.0
_ANSWER_SECONDS = 2.0
_STOP_QOS = Qos("reliable", "volatile", 10)
_LOOK_SECONDS = 0.25


class _RepeatingClient:
    """A service client for requests that are repeated until they are answered."""

    def __init__(self, node: Node, service_type: Any, name: str) -> None:
        self._node = node
        self._client = node.create_client(service_type, name)
        self._recent: deque[Any] = deque()

    def ready(self) -> bool:
        return bool(self._client.service_is_ready())

    def send(self, request: Any, take_answer: Callable[[Any], None]) -> None:
        self._recent.append(self._client.call_async(request))
        self._recent[-1].add_done_callback(lambda future: take_answer(future.result()))
        if len(self._recent) > _MAX_UNANSWERED:
            self._client.remove_pending_request(self._recent.popleft())

    def destroy(self) -> None:
        self._node.destroy_client(self._client)


@dataclass
class _Cancel:
    """One goal's cancel, until its server confirms it."""

    since: float
    asked_at: float = -math.inf
    unknown: bool = False
    last_news: str = ""


class Canceller:
    """Cancels goals at one action server, by their UUIDs.

    It is made as soon as a mission names the server, so that discovery is over before an alarm.
    """

    def __init__(self, node: Node, server: str) -> None:
        self.server = server
        self._log = node.get_logger()
        self._service = _RepeatingClient(node, CancelGoal, f"{server}/_action/cancel_goal")
        self._cancels: dict[str, _Cancel] = {}

    @property
    def busy(self) -> bool:
        return bool(self._cancels)

    def unconfirmed(self) -> bool:
        """Whether the server is there, and may be running one of the goals."""
        return any(not each.unknown for each in self._cancels.values()) and self._service.ready()

    def cancel(self, uuid: str, now: float) -> None:
        self._cancels.setdefault(uuid, _Cancel(now))

    def poll(self, now: float) -> None:
        for uuid, cancel in list(self._cancels.items()):
            age = now - cancel.since
            interval = _REPEAT_SECONDS if age < _URGENT_SECONDS else _SLOW_REPEAT_SECONDS
            if cancel.unknown and age > _UNKNOWN_SECONDS:
                del self._cancels[uuid]
            elif not self._service.ready():
                self._tell(uuid, "cannot be cancelled until its server is back")
            elif now - cancel.asked_at >= interval:
                cancel.asked_at = now
                request = CancelGoal.Request()
                request.goal_info.goal_id = UUID(uuid=list(bytes.fromhex(uuid)))
                self._service.send(request, partial(self._take_answer, uuid))

    def destroy(self) -> None:
        self._service.destroy()

    def _take_answer(self, uuid: str, reply: Any) -> None:
        if uuid not in self._cancels:
            return
        self._cancels[uuid].unknown = reply.return_code == reply.ERROR_UNKNOWN_GOAL_ID
        if reply.goals_canceling or reply.return_code == reply.ERROR_GOAL_TERMINATED:
            del self._cancels[uuid]
            how = "is cancelled" if reply.goals_canceling else "has ended, or is stopping"
            self._log.info(f"The goal {uuid[:8]} at '{self.server}' {how}")
        elif self._cancels[uuid].unknown:
            self._tell(uuid, "is unknown there. It is cancelled if it is accepted later")
        else:
            self._tell(uuid, "still runs: the server refuses the cancel, which is repeated")

    def _tell(self, uuid: str, news: str) -> None:
        if self._cancels[uuid].last_news != news:
            self._cancels[uuid].last_news = news
            self._log.warning(f"The goal {uuid[:8]} at '{self.server}' {news}")


class _StopMessage:
    """A stop call to a topic. Its publisher is made ahead of any alarm."""

    def __init__(self, node: Node, call: StopCall) -> None:
        self.call = call
        self.name = node.resolve_topic_name(call.topic)
        self.due = False
        self._node = node
        self._log = node.get_logger()
        self._publisher: Any = None
        self._message: Any = None
        self._until = math.inf
        self.use_type(name_of(call.interface()))

    def ready(self) -> bool:
        return self._publisher is not None and self._publisher.get_subscription_count() > 0

    def begin(self) -> None:
        self.due, self._until = True, math.inf
        if not self.ready():
            self._log.error(f"Nothing subscribes to the stop message on '{self.name}' yet")

    def poll(self, now: float) -> None:
        if not (self.due and self.ready()):
            return
        if self._until == math.inf:
            self._until = now + _PUBLISH_SECONDS
            self._log.info(f"Publishing the stop message on '{self.name}'")
        if hasattr(self._message, "header"):  # Controllers ignore a command with an old stamp.
            self._message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(self._message)
        self.due = now < self._until

    def use_type(self, type_name: str) -> None:
        """Publish in this type, which `stop_call_type` has chosen."""
        kind = interface_type(type_name, "msg")
        if self._publisher is not None:
            if isinstance(self._message, kind):
                return
            self._node.destroy_publisher(self._publisher)
            self._publisher = None
        self._message = _converted(self.call.message(), kind)
        # DDS allows a process one type for a topic. Another stop call there may have yet to change.
        with suppress(RuntimeError):
            self._publisher = advertise(self._node, kind, self.call.topic, _STOP_QOS)


def _converted(message: Any, kind: Any) -> Any:
    """The message as that type, which differs only between Twist and TwistStamped."""
    if isinstance(message, kind):
        return message
    return message.twist if hasattr(message, "twist") else kind(twist=message)


class _StopRequest:
    """A stop call to a service. Its client is made ahead of any alarm."""

    def __init__(self, node: Node, call: StopCall) -> None:
        self.call = call
        self.name = node.resolve_service_name(call.service)
        self.due = False
        self._log = node.get_logger()
        self._request = call.message()
        self._service = _RepeatingClient(node, call.interface(), call.service)
        self._asked_at = -math.inf

    def ready(self) -> bool:
        return self._service.ready()

    def begin(self) -> None:
        self.due, self._asked_at = True, -math.inf
        if not self.ready():
            self._log.error(
                f"The stop service '{self.name}' is missing; it is called if it appears"
            )

    def poll(self, now: float) -> None:
        if self.due and now - self._asked_at >= _ANSWER_SECONDS and self.ready():
            self._asked_at = now
            self._service.send(self._request, self._take_answer)

    def _take_answer(self, reply: Any) -> None:
        self.due = False
        if getattr(reply, "success", True) is False:
            self._log.error(printable(f"The stop service '{self.name}' failed{details(reply)}"))
        else:
            self._log.info(f"The stop service '{self.name}' has answered")


class Alarm:
    """What stops one robot: the cancels and the stop calls, from an alarm's start to its end."""

    def __init__(self, node: Node, stop_calls: Iterable[StopCall]) -> None:
        # Empty while there is no alarm.
        self.cause = ""
        self.count = 0
        self.raised_at = 0.0
        self._node = node
        # Why a stop call would not arrive, if its receiver takes another type.
        self.mismatch: InputError | None = None
        self._stops = [
            _StopMessage(node, call) if call.topic else _StopRequest(node, call)
            for call in stop_calls
        ]
        self._looked_at = -math.inf
        self._cancellers: dict[str, Canceller] = {}

    def prepare(self, servers: Collection[str]) -> None:
        """Keep a client for each of these servers, and for those with a goal to cancel."""
        for server, canceller in list(self._cancellers.items()):
            if server not in servers and not canceller.busy:
                self._cancellers.pop(server).destroy()
        for server in servers:
            self._canceller(server)

    def begin(self, cause: str, now: float) -> None:
        self.cause, self.raised_at = cause, now
        self.count += 1
        self._node.get_logger().error(f"Stopping the robot: {cause}")
        for stop in self._stops:
            stop.begin()

    def cancel(self, goals: Iterable[OpenGoal], now: float) -> None:
        for goal in goals:
            self._canceller(goal.server).cancel(goal.uuid, now)

    def poll(self, now: float) -> None:
        for canceller in self._cancellers.values():
            canceller.poll(now)
        if now - self._looked_at >= _LOOK_SECONDS:
            self._looked_at = now
            self._follow_receivers()
        for stop in self._stops:
            stop.poll(now)

    def end(self) -> None:
        """End the alarm. A stop call that came later would hit the mission that has gone on."""
        self.cause = ""
        for stop in self._stops:
            stop.due = False
        self._node.get_logger().info("The alarm is over, and the lock is released")

    def stopping(self) -> bool:
        """Whether something that is there has yet to take a cancel or a stop call."""
        return bool(self.unconfirmed()) or any(stop.due and stop.ready() for stop in self._stops)

    def unfinished(self) -> bool:
        """Whether a cancel or a stop call is left, also for a receiver that is not there."""
        cancelling = any(canceller.busy for canceller in self._cancellers.values())
        return cancelling or any(stop.due for stop in self._stops)

    def unconfirmed(self) -> list[str]:
        """The servers that may still run a goal."""
        return [server for server, each in self._cancellers.items() if each.unconfirmed()]

    def unreachable_stops(self) -> list[str]:
        return [stop.name for stop in self._stops if not stop.ready()]

    def _follow_receivers(self) -> None:
        known, self.mismatch = self.mismatch, None
        for stop in self._stops:
            if stop.ready():
                continue
            try:
                type_name = stop_call_type(self._node, stop.call)
            except InputError as error:
                self.mismatch = error
                continue
            if isinstance(stop, _StopMessage):
                stop.use_type(type_name)
        if self.mismatch and str(self.mismatch) != str(known):
            self._node.get_logger().error(printable(str(self.mismatch)))

    def _canceller(self, server: str) -> Canceller:
        if server not in self._cancellers:
            self._cancellers[server] = Canceller(self._node, server)
        return self._cancellers[server]
