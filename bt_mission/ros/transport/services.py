"""Service calls that never block."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rclpy.node import Node

from bt_mission.config.general import Timeouts
from bt_mission.messages.interfaces import name_of
from bt_mission.ros.transport.motion import MotionGroup
from bt_mission.ros.transport.servers import (
    ServerPresence,
    Wait,
    service_types,
    wait_for_server,
    wait_for_standstill,
)

_LOST_SECONDS = 1.0


@dataclass(eq=False)
class Call:
    """One request, from its leaf's asking until the response."""

    request: Any
    timeout: float
    done: bool = False
    problem: str = ""
    response: Any = None
    waiting_for: str = ""
    since: float = field(default_factory=time.monotonic)
    server_seen: float = 0.0
    # Its tick is over, and it is released once the journal has that on the disk.
    is_committed: bool = False
    released: bool = False
    future: Any = None


class ServiceClient:
    """Sends one service its calls, and watches their deadlines."""

    def __init__(
        self,
        node: Node,
        service_type: Any,
        name: str,
        timeouts: Timeouts,
        motion: MotionGroup,
        on_result: Callable[[], None],
    ) -> None:
        self.name = name
        self.type_name = name_of(service_type)
        self.moves = False
        self._motion = motion
        self._node = node
        self._timeouts = timeouts
        self._on_result = on_result
        self._client = node.create_client(service_type, name)
        self.presence = ServerPresence(
            self._client.service_is_ready, self.type_name, lambda: service_types(node, name)
        )
        self._calls: list[Call] = []

    @property
    def busy(self) -> bool:
        return bool(self._calls)

    def submit(self, request: Any, timeout: float | None) -> Call:
        """Queue a call. It is sent once the journal has its tick on the disk."""
        self._calls.append(Call(request, self._timeouts.response if timeout is None else timeout))
        return self._calls[-1]

    def abandon(self, call: Call) -> None:
        """A call halted within its first tick is still sent, as `catch_on_halt` needs."""
        call.done = True
        if call.is_committed:
            self._drop(call)

    def discard_unsent(self, keep_halted: bool) -> None:
        for call in [call for call in self._calls if not call.released]:
            if not (keep_halted and call.done):
                self._finish(call, "was not called")

    def flush(self) -> None:
        for call in [call for call in self._calls if call.released and call.future is None]:
            self._send(call, time.monotonic())

    def take_asked(self) -> list[Callable[[], None]]:
        """For each call that was asked for since the last time, what lets it go out."""
        asked = [call for call in self._calls if not call.is_committed]
        for call in asked:
            call.is_committed = True
        return [partial(self._release, call) for call in asked]

    def _release(self, call: Call) -> None:
        if call in self._calls:
            call.released, call.since = True, time.monotonic()
            self._send(call, call.since)
            if call.done:
                self._drop(call)

    def poll(self, now: float) -> None:
        if not self._calls and self.presence.since is not None:
            return
        present = self.presence.check(now)
        for call in [call for call in self._calls if call.released]:
            self._send(call, now)
            if call.future is None:
                self._watch_waiting(call, now)
            elif now - call.since >= call.timeout:
                self._finish(call, f"did not answer in {call.timeout:g} s")
            elif present:
                call.server_seen = now
            elif now - call.server_seen >= _LOST_SECONDS:
                self._finish(call, "was lost: it left the ROS graph before it answered")

    def postpone(self, seconds: float, now: float) -> None:
        """Do not count time in which the node was not listening."""
        for call in self._calls:
            call.since = min(now, call.since + seconds)

    def destroy(self) -> None:
        self._node.destroy_client(self._client)

    def _send(self, call: Call, now: float) -> None:
        def answered(future: Any) -> None:
            call.response = future.result()
            self._finish(call, "")

        due = call.future is None and self.presence.usable(now)
        if due and not self._motion.blocker(self, call.since):
            call.since = call.server_seen = now
            call.waiting_for = ""
            call.future = self._client.call_async(call.request)
            call.future.add_done_callback(answered)

    def _watch_waiting(self, call: Call, now: float) -> None:
        limit, awaited, problem = self._wait_of(call, now)
        waited, text = now - call.since, f"waiting for {awaited}"
        if waited >= limit:
            self._finish(call, problem)
        elif waited >= 1 and call.waiting_for != text:
            call.waiting_for = text
            self._node.get_logger().info(f"Waiting for {awaited}")

    def _wait_of(self, call: Call, now: float) -> Wait:
        if self.presence.since is not None and (blocker := self._motion.blocker(self, call.since)):
            return wait_for_standstill(self._timeouts, blocker)
        described, mismatch = f"the service '{self.name}'", self.presence.mismatch(now)
        return wait_for_server(self._timeouts, described, self.type_name, mismatch)

    def _finish(self, call: Call, problem: str) -> None:
        self._drop(call)
        if not call.done:
            call.done = True
            if problem:
                call.problem = f"the service '{self.name}' {problem}"
            self._on_result()

    def _drop(self, call: Call) -> None:
        if call in self._calls:
            self._calls.remove(call)
            if call.future is not None:
                self._client.remove_pending_request(call.future)
