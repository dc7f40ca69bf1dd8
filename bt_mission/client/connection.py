"""A client's ROS node, and its end of each robot's `mission/requests` and `mission/replies`.

Nothing happens except inside `Connection.serve`, so every callback runs on the caller's thread.
"""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.serialization import deserialize_message
from std_msgs.msg import String

from bt_mission.config.general import Qos
from bt_mission.protocol.requests import CONTROLS, REPLIES_TOPIC, REQUESTS_TOPIC, Reply
from bt_mission.protocol.wire import from_json
from bt_mission.ros.transport.qos import advertise, subscribe

Replied = Callable[[Reply], None]

ANSWER_SECONDS = 10.0
_STATUS = "/mission/status"
_QOS = Qos("reliable", "volatile", 100)
# However many messages are waiting, the caller gets its turn after this much processor time.
_SERVING_SECONDS = 0.05
# Discovery is not mutual at once, so a request or its reply can be lost.
_FIRST_REPEAT_SECONDS, _LONGEST_REPEAT_SECONDS = 0.2, 1.0
# The outcome of these depends on their order, which a repeat must not change.
_ORDERED = (*CONTROLS, "breakpoints")
_STOPPING, _MOVING = ("pause", "abort"), ("start", "resume", "step")


class Peer(NamedTuple):
    """What answers a channel's requests, and its two topics."""

    title: str
    requests: str
    replies: str


_MISSION_NODE = Peer("the mission node", REQUESTS_TOPIC, REPLIES_TOPIC)


class Connection:
    """A ROS node of its own, through which a program follows robots and sends them requests."""

    def __init__(
        self, name: str, context: Context | None = None, cli_args: list[str] | None = None
    ) -> None:
        self.node = Node(
            f"{name}_{uuid4().hex[:8]}",
            context=context,
            cli_args=cli_args,
            start_parameter_services=False,
            enable_rosout=False,
            parameter_overrides=[Parameter("use_sim_time", value=False)],
        )
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._channels: list[RequestChannel] = []
        self._received = 0

    def find_robots(self) -> list[str]:
        """The namespaces that have a mission node, such as "/" and "/robot2", in natural order."""
        found = [
            topic.removesuffix(_STATUS) or "/"
            for topic, types in self.node.get_topic_names_and_types()
            if topic.endswith(_STATUS)
            and "std_msgs/msg/String" in types
            and self.node.count_publishers(topic)
        ]
        return sorted(found, key=natural_order)

    def listen(self, topic: str, take: Callable[[str], None], qos: Qos) -> Any:
        """Subscribe to a topic of strings. One that is not UTF-8 is given as empty."""
        # Raw, since rclpy would raise at such a string from inside the executor.
        return subscribe(self.node, String, topic, partial(self._receive, take), qos, raw=True)

    def open_channel(
        self, namespace: str, on_reply: Replied | None = None, peer: Peer = _MISSION_NODE
    ) -> RequestChannel:
        """Make the channel to one robot. `on_reply` hears every reply, also those to others."""
        channel = RequestChannel(self, namespace, on_reply, peer)
        self._channels.append(channel)
        return channel

    def serve(self, wait: float = 0.0) -> bool:
        """Take the messages that have arrived, and repeat or give up requests as they fall due.

        Waits up to `wait` seconds for a first message, and returns whether there was one.
        """
        deadline = time.thread_time() + _SERVING_SECONDS
        any_came = self._take_one(wait)
        # A first idle turn only ends the executor's batch. A second shows that no more has come.
        more_may_wait = any_came and not wait
        while more_may_wait and time.thread_time() < deadline:
            more_may_wait = self._take_one() or self._take_one()
        for channel in self._channels:
            channel.update()
        return any_came

    def close(self) -> None:
        """Leave the ROS graph. Open requests are dropped without a reply."""
        self._channels.clear()
        self._executor.shutdown(timeout_sec=0)
        self.node.destroy_node()

    def _take_one(self, wait: float = 0.0) -> bool:
        before = self._received
        self._executor.spin_once(timeout_sec=wait)
        return self._received > before

    def _receive(self, take: Callable[[str], None], serialized: bytes) -> None:
        self._received += 1
        try:
            text = deserialize_message(serialized, String).data
        except (UnicodeError, SystemError, RuntimeError):
            text = ""
        take(text)


def natural_order(name: str) -> list[str]:
    """A sort key that puts robot2 before robot10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


@dataclass(frozen=True)
class NoReply(Reply):
    """Stands for a reply that did not come. A request that was `sent` may have been carried out."""

    sent: bool = False


@dataclass
class _Request:
    """A request whose reply has not come yet."""

    command: str
    message: String
    replied: Replied
    deadline: float
    sent: bool = False
    due: float = 0.0
    pause: float = _FIRST_REPEAT_SECONDS


class RequestChannel:
    """The requests to one robot. Each is sent until its reply comes, and is carried out once.

    It joins the topics when it is first used, so a viewer that only looks stays off them.
    """

    def __init__(
        self, connection: Connection, namespace: str, on_reply: Replied | None, peer: Peer
    ) -> None:
        self._connection = connection
        self._peer = peer
        self._prefix = namespace.rstrip("/")
        self._on_reply = on_reply
        self._publisher: Any = None
        # By id, oldest first.
        self._open: dict[str, _Request] = {}

    def is_reachable(self) -> bool:
        """Whether the robot's subscription has been discovered."""
        if self._publisher is None:
            self._connection.listen(f"{self._prefix}/{self._peer.replies}", self._take, _QOS)
            topic = f"{self._prefix}/{self._peer.requests}"
            self._publisher = advertise(self._connection.node, String, topic, _QOS)
        return bool(self._publisher.get_subscription_count())

    def is_awaiting(self, command: str) -> bool:
        """Whether a request of this kind has yet to be answered."""
        return any(request.command == command for request in self._open.values())

    def ask(
        self,
        command: str,
        fields: Mapping[str, Any],
        replied: Replied,
        timeout: float | None = None,
    ) -> None:
        """Send a request. `replied` is called once, with its reply or in the end a `NoReply`."""
        request_id = uuid4().hex
        # The id comes first, where the robot finds it even in a request that it cannot read.
        head = {"request": request_id, "command": command}
        try:
            message = String(data=json.dumps({**head, **fields, **head}, allow_nan=False))
        except (TypeError, ValueError, RecursionError) as error:
            replied(Reply(ok=False, error=f"the request cannot be sent as JSON: {error}"))
            return
        if command in _STOPPING:
            # A late copy of one of these would set the robot moving again.
            for earlier in [key for key, each in self._open.items() if each.command in _MOVING]:
                self._give_up(earlier, f"a request to {command} came after it")
        deadline = time.monotonic() + (timeout or ANSWER_SECONDS)
        self._open[request_id] = _Request(command, message, replied, deadline)
        self._send_due()

    def update(self) -> None:
        """Give up the requests whose time is over, and send those that are due."""
        now = time.monotonic()
        for request_id, request in list(self._open.items()):
            if now > request.deadline:
                cause = "did not answer" if request.sent else "cannot be reached"
                self._give_up(request_id, f"{self._peer.title} {cause}")
        self._send_due()

    def forget(self) -> None:
        """Drop the open requests, without a reply."""
        self._open.clear()

    def _send_due(self) -> None:
        if not self._open or not self.is_reachable():
            return
        now, is_behind_another = time.monotonic(), False
        for request in self._open.values():
            if request.command in _ORDERED:
                if is_behind_another and request.command not in _STOPPING:
                    continue
                is_behind_another = True
            if now >= request.due:
                self._publisher.publish(request.message)
                request.sent, request.due = True, now + request.pause
                request.pause = min(2 * request.pause, _LONGEST_REPEAT_SECONDS)

    def _give_up(self, request_id: str, cause: str) -> None:
        if request := self._open.pop(request_id, None):
            request.replied(NoReply(ok=False, error=cause, sent=request.sent))

    def _take(self, text: str) -> None:
        if not self._open and self._on_reply is None:
            return
        reply = from_json(Reply, text)
        if reply is None:
            return
        if request := self._open.pop(reply.request, None):
            request.replied(reply)
        if self._on_reply is not None:
            self._on_reply(reply)
