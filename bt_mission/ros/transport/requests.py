"""A client's end of `mission/requests` and `mission/replies`, in a ROS context of its own."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from typing import Any, TypeVar
from uuid import uuid4

import rclpy
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from bt_mission.protocol.jobs import Job
from bt_mission.protocol.requests import REPLIES_TOPIC, REQUESTS_TOPIC, Reply
from bt_mission.protocol.wire import from_json
from bt_mission.ros.messages.names import checked_name
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import advertise, subscribe

T = TypeVar("T")

_QOS = Qos("reliable", "volatile", 100)
# Robots are discovered one by one, so the first is not taken for the only one at once.
_OTHERS_SECONDS = 0.7
# Discovery is not mutual at once, so a first request or its reply can be lost.
_FIRST_REPEAT_SECONDS, _REPEAT_SECONDS = 0.2, 1.0
_LOOK_SECONDS = 0.02


class RequestChannel:
    def __init__(self) -> None:
        self.robot = ""
        self._context = Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = Node(
            f"mission_client_{uuid4().hex[:8]}",
            context=self._context,
            start_parameter_services=False,
            enable_rosout=False,
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)
        self._is_wanted: Callable[[Reply], bool] = lambda _: False
        self._found: Reply | None = None

    def connect(self, robot: str | None, timeout: float) -> None:
        """Raises LookupError if no robot is found, and ValueError if it is unclear which."""
        name = (self._only_robot(timeout) if robot is None else robot).strip("/")
        self.robot = "/" + (name and checked_name(name))
        prefix = self.robot.rstrip("/")
        self._requests = advertise(self._node, String, f"{prefix}/{REQUESTS_TOPIC}", _QOS)
        subscribe(self._node, String, f"{prefix}/{REPLIES_TOPIC}", self._take, _QOS)
        if not self._spin_until(self._requests.get_subscription_count, timeout):
            found = ", ".join(self._robots())
            hint = f"The robots: {found}" if found else "Is bt-mission serve running?"
            raise LookupError(f"no mission node was found in the namespace '{self.robot}'. {hint}")

    def ask(self, request: dict[str, Any], timeout: float) -> Reply | None:
        """Sends it again and again, which is safe, until its reply comes."""
        request_id, deadline = uuid4().hex, time.monotonic() + timeout
        # The id comes first, where the robot finds it even in a request that it cannot read.
        message = String(data=json.dumps({"request": request_id, **request}, allow_nan=False))
        self._is_wanted, self._found = lambda reply: reply.request == request_id, None
        pause = _FIRST_REPEAT_SECONDS
        while self._found is None and (left := deadline - time.monotonic()) > 0:
            self._requests.publish(message)
            self._spin_until(lambda: self._found, min(pause, left))
            pause = min(2 * pause, _REPEAT_SECONDS)
        return self._found

    def wait_for_end(self, job_id: str, timeout: float) -> Job | None:
        self._found = None
        self._is_wanted = lambda reply: bool(
            reply.job and reply.job.id == job_id and reply.job.finished
        )
        reply = self._spin_until(lambda: self._found, timeout)
        return reply.job if reply else None

    def close(self) -> None:
        if self._context.ok():
            self._executor.shutdown(timeout_sec=0)
            self._node.destroy_node()
            self._context.try_shutdown()

    def _only_robot(self, timeout: float) -> str:
        if not self._spin_until(self._robots, timeout):
            raise LookupError(
                f"no mission node was found in {timeout:g} s. "
                "Is bt-mission serve running, with the same ROS_DOMAIN_ID?"
            )
        self._spin_until(lambda: len(self._robots()) > 1, _OTHERS_SECONDS)
        first, *others = self._robots() or ["/"]
        if others:
            raise ValueError(
                f"there are several robots, so name one: {', '.join([first, *others])}"
            )
        return first

    def _robots(self) -> list[str]:
        names = (name for name, _ in self._node.get_topic_names_and_types())
        served = (
            n for n in names if n.endswith(f"/{REPLIES_TOPIC}") and self._node.count_publishers(n)
        )
        return sorted(name.removesuffix(f"/{REPLIES_TOPIC}") or "/" for name in served)

    def _spin_until(self, found: Callable[[], T], timeout: float) -> T:
        deadline = time.monotonic() + timeout
        while not (result := found()) and (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=min(left, _LOOK_SECONDS))
        return result

    def _take(self, message: Any) -> None:
        reply = from_json(Reply, message.data)
        if reply is not None and self._found is None and self._is_wanted(reply):
            self._found = reply
