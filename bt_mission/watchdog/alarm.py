"""Stopping the robot: the cancels of its goals, and the configured stop calls."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from action_msgs.srv import CancelGoal
from rclpy.node import Node
from unique_identifier_msgs.msg import UUID

from bt_mission.protocol.lease import OpenGoal
from bt_mission.ros.leaves.calls import details
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import advertise
from bt_mission.ros.watchdog_settings import StopCall
from bt_mission.treefile.problems import printable

_MAX_UNANSWERED = 64


class Requests:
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


_REPEAT_SECONDS = 0.25
# After this long, a cancel is repeated less often.
_URGENT_SECONDS = 15.0
_SLOW_REPEAT_SECONDS = 1.0
# For how long a server that does not know a goal may yet accept it.
_UNKNOWN_SECONDS = 600.0


@dataclass
class _Cancel:
    since: float
    asked_at: float = -math.inf
    unknown: bool = False
    last_news: str = ""


class Canceller:
    """Made as soon as a mission names the server, so that discovery is over before an alarm."""

    def __init__(self, node: Node, server: str) -> None:
        self.server = server
        self._log = node.get_logger()
        self._requests = Requests(node, CancelGoal, f"{server}/_action/cancel_goal")
        self._cancels: dict[str, _Cancel] = {}

    @property
    def busy(self) -> bool:
        return bool(self._cancels)

    def unconfirmed(self) -> bool:
        """Whether the server is there, and may be running one of the goals."""
        return any(not each.unknown for each in self._cancels.values()) and self._requests.ready()

    def cancel(self, uuid: str, now: float) -> None:
        self._cancels.setdefault(uuid, _Cancel(now))

    def poll(self, now: float) -> None:
        for uuid, cancel in list(self._cancels.items()):
            age = now - cancel.since
            interval = _REPEAT_SECONDS if age < _URGENT_SECONDS else _SLOW_REPEAT_SECONDS
            if cancel.unknown and age > _UNKNOWN_SECONDS:
                del self._cancels[uuid]
            elif not self._requests.ready():
                self._tell(uuid, "cannot be cancelled until its server is back")
            elif now - cancel.asked_at >= interval:
                cancel.asked_at = now
                request = CancelGoal.Request()
                request.goal_info.goal_id = UUID(uuid=list(bytes.fromhex(uuid)))
                self._requests.send(request, partial(self._take_answer, uuid))

    def destroy(self) -> None:
        self._requests.destroy()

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


# A controller overwrites a single message until it has acted on the cancel.
_PUBLISH_SECONDS = 1.0
_ANSWER_SECONDS = 2.0


class StopMessage:
    def __init__(self, node: Node, call: StopCall) -> None:
        self.name = node.resolve_topic_name(call.topic)
        self.due = False
        self._log = node.get_logger()
        self._message = call.message()
        qos = Qos("reliable", "volatile", 10)
        self._publisher = advertise(node, call.interface(), call.topic, qos)
        self._until = 0.0

    def ready(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def begin(self, now: float) -> None:
        self.due, self._until = True, now + _PUBLISH_SECONDS
        if self.ready():
            self._log.info(f"Publishing the stop message on '{self.name}'")
        else:
            self._log.error(f"Nothing subscribes to the stop message on '{self.name}'")

    def poll(self, now: float) -> None:
        if self.due:
            self._publisher.publish(self._message)
            self.due = now < self._until


class StopRequest:
    def __init__(self, node: Node, call: StopCall) -> None:
        self.name = node.resolve_service_name(call.service)
        self.due = False
        self._log = node.get_logger()
        self._request = call.message()
        self._requests = Requests(node, call.interface(), call.service)
        self._asked_at = -math.inf

    def ready(self) -> bool:
        return self._requests.ready()

    def begin(self, now: float) -> None:
        self.due, self._asked_at = True, -math.inf
        if not self.ready():
            self._log.error(
                f"The stop service '{self.name}' is missing; it is called if it appears"
            )

    def poll(self, now: float) -> None:
        if self.due and now - self._asked_at >= _ANSWER_SECONDS and self.ready():
            self._asked_at = now
            self._requests.send(self._request, self._take_answer)

    def _take_answer(self, reply: Any) -> None:
        self.due = False
        if getattr(reply, "success", True) is False:
            self._log.error(printable(f"The stop service '{self.name}' failed{details(reply)}"))
        else:
            self._log.info(f"The stop service '{self.name}' has answered")


def make_stop(node: Node, call: StopCall) -> StopMessage | StopRequest:
    return StopMessage(node, call) if call.topic else StopRequest(node, call)


class Alarm:
    def __init__(self, node: Node, stop_calls: Iterable[StopCall]) -> None:
        # Empty while there is no alarm.
        self.cause = ""
        self.count = 0
        self.raised_at = 0.0
        self._node = node
        self._stops = [make_stop(node, call) for call in stop_calls]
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
            stop.begin(now)

    def cancel(self, goals: Iterable[OpenGoal], now: float) -> None:
        for goal in goals:
            self._canceller(goal.server).cancel(goal.uuid, now)

    def poll(self, now: float) -> None:
        for canceller in self._cancellers.values():
            canceller.poll(now)
        for stop in self._stops:
            stop.poll(now)

    def end(self) -> None:
        """A stop call that came later would hit the mission that has gone on."""
        self.cause = ""
        for stop in self._stops:
            stop.due = False
        self._node.get_logger().info("The alarm is over, and the lock is released")

    def stopping(self) -> bool:
        return bool(self.unconfirmed()) or any(stop.due and stop.ready() for stop in self._stops)

    def unconfirmed(self) -> list[str]:
        """The servers that may still run a goal."""
        return [server for server, each in self._cancellers.items() if each.unconfirmed()]

    def unreachable_stops(self) -> list[str]:
        return [stop.name for stop in self._stops if not stop.ready()]

    def _canceller(self, server: str) -> Canceller:
        if server not in self._cancellers:
            self._cancellers[server] = Canceller(self._node, server)
        return self._cancellers[server]
