"""A service client for requests that are repeated until they are answered."""

from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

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
