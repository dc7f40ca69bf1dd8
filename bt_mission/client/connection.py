"""A viewer's end of `mission/requests` and `mission/replies`. Nothing here blocks."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.protocol.requests import REPLIES_TOPIC, REQUESTS_TOPIC, Reply
from bt_mission.protocol.wire import from_json
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import advertise, subscribe
from bt_mission.ui.requests import Request, Requests

Replied = Callable[[Reply], None]

_QOS = Qos("reliable", "volatile", 100)
# Discovery is not mutual at once, so a request or its reply can be lost.
_REPEAT_SECONDS = 0.5


@dataclass(frozen=True)
class NoReply(Reply):
    """Stands for a reply that did not come. A request that was `sent` may have been carried out."""

    sent: bool = False


class Exchange:
    """It joins the topics at the first request, so a viewer that only looks stays off them."""

    def __init__(self, node: Node, namespace: str, requests: Requests) -> None:
        self._node, self._prefix, self._requests = node, namespace.rstrip("/"), requests
        self._publisher: Any = None
        self._subscription: Any = None
        self._awaited: dict[str, Callable[[Reply], None]] = {}

    @property
    def is_served(self) -> bool:
        return bool(self._node.count_publishers(f"{self._prefix}/{REPLIES_TOPIC}"))

    def ask(self, command: str, fields: Mapping[str, Any], replied: Replied) -> None:
        request_id = uuid4().hex
        # The id comes first, where the robot finds it even in a request that it cannot read.
        head = {"request": request_id, "command": command}
        try:
            message = String(data=json.dumps({**head, **fields, **head}, allow_nan=False))
        except (TypeError, ValueError, RecursionError) as error:
            return replied(Reply(ok=False, error=f"the request cannot be sent as JSON: {error}"))
        due = 0.0

        def send(request: Request) -> bool:
            nonlocal due
            if time.monotonic() >= due and self._publisher.get_subscription_count():
                due = time.monotonic() + _REPEAT_SECONDS
                self._publisher.publish(message)
                return True
            return request.sent

        def take(reply: Reply) -> None:
            del self._awaited[request_id]
            self._requests.drop(request)
            replied(reply)

        def give_up(*_: object) -> None:
            take(NoReply(ok=False, error=request.why_unanswered, sent=request.sent))

        request = Request(command, send, give_up, repeats=True)
        self._join()
        self._awaited[request_id] = take
        self._requests.add(request)

    def close(self) -> None:
        self._awaited.clear()
        if self._publisher is not None:
            self._node.destroy_publisher(self._publisher)
            self._node.destroy_subscription(self._subscription)
        self._publisher = self._subscription = None

    def _join(self) -> None:
        if self._publisher is None:
            node, replies = self._node, f"{self._prefix}/{REPLIES_TOPIC}"
            self._subscription = subscribe(node, String, replies, self._take, _QOS, raw=True)
            self._publisher = advertise(node, String, f"{self._prefix}/{REQUESTS_TOPIC}", _QOS)

    def _take(self, serialized: bytes) -> None:
        reply = from_json(Reply, string_in(serialized)) if self._awaited else None
        if reply is not None and reply.request in self._awaited:
            self._awaited[reply.request](reply)


def string_in(serialized: bytes) -> str:
    """A std_msgs/String in CDR: a header that gives the byte order, a length, and the text."""
    length = int.from_bytes(serialized[4:8], "little" if serialized[1:2] == b"\x01" else "big")
    return serialized[8 : 7 + length].decode(errors="replace")
