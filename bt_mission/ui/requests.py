"""Requests to a mission node that never block, and that always get an answer."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

# Whether the request was carried out, and what the mission node said or why it was not.
# None means that it was sent to a mission node which gives no verdict.
Done = Callable[[bool | None, str], None]

ANSWER_SECONDS = 10.0
_POLL_SECONDS = 0.02


@dataclass(eq=False)
class Request:
    """`send` is tried until it is true; from then on the answer is up to `Requests.finish`.

    The `send` of one that `repeats` is called until the answer has come.
    """

    name: str
    send: Callable[[Request], bool]
    done: Done | None
    deadline: float = 0.0
    sent: bool = False
    forget: Callable[[], None] = lambda: None
    repeats: bool = False

    @property
    def why_unanswered(self) -> str:
        return f"the mission node {'did not answer' if self.sent else 'cannot be reached'}"


class Requests:
    """Holds each request until its server has been discovered, and gives it a deadline."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._open: list[Request] = []
        self._clients: dict[str, Any] = {}
        self._timer: Any = None

    def add(self, request: Request) -> None:
        request.deadline = time.monotonic() + ANSWER_SECONDS
        self._open.append(request)
        if self._timer is None:
            steady = Clock(clock_type=ClockType.STEADY_TIME)
            self._timer = self._node.create_timer(_POLL_SECONDS, self._poll, clock=steady)
        self._timer.reset()
        request.sent = request.send(request)

    def waiting_for(self, name: str) -> bool:
        return any(request.name == name for request in self._open)

    def call(
        self,
        request: Request,
        kind: Any,
        service: str,
        content: Any,
        verdict: Callable[[Any], tuple[bool, str]],
    ) -> bool:
        """A `send` for services. `verdict` turns the response into the request's answer."""
        if service not in self._clients:
            self._clients[service] = self._node.create_client(kind, service)
        client = self._clients[service]
        if not client.service_is_ready():
            return False

        def answered(future: Any) -> None:
            if future.result() is not None:
                self.finish(request, *verdict(future.result()))

        future = client.call_async(content)
        future.add_done_callback(answered)
        request.forget = lambda: client.remove_pending_request(future)
        return True

    def finish(self, request: Request, succeeded: bool | None, message: str) -> None:
        if self.drop(request) and request.done is not None:
            request.done(succeeded, message)

    def drop(self, request: Request) -> bool:
        """Forget it without an answer, and say whether it was still open."""
        if is_open := request in self._open:
            self._open.remove(request)
        return is_open

    def close(self) -> None:
        self._open.clear()
        if self._timer is not None:
            self._node.destroy_timer(self._timer)
        for client in self._clients.values():
            self._node.destroy_client(client)
        self._timer, self._clients = None, {}

    def _poll(self) -> None:
        for request in list(self._open):
            if time.monotonic() > request.deadline:
                request.forget()
                self.finish(request, False, f"Cannot {request.name}: {request.why_unanswered}")
            elif request.repeats or not request.sent:
                request.sent = request.send(request)
        if not self._open and self._timer is not None:
            self._timer.cancel()
