"""The configured stop calls. Their publishers and clients are made ahead of any alarm."""

from __future__ import annotations

import math
from typing import Any

from rclpy.node import Node

from bt_mission.parsing.problems import printable
from bt_mission.ros.leaves.calls import details
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import advertise
from bt_mission.ros.watchdog_settings import StopCall
from bt_mission.runtime.watchdog.requests import Requests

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
