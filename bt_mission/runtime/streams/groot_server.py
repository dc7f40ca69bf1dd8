"""Serves Groot2 between ticks, on the thread that ticks, and never waits for a viewer."""

from __future__ import annotations

import ipaddress
import time

import zmq
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from bt_mission.engine.errors import InputError
from bt_mission.runtime.mission import Mission
from bt_mission.runtime.streams.cpu_budget import CpuBudget
from bt_mission.runtime.streams.groot_protocol import Responder

_POLL_SECONDS = 0.02
_TURN_SECONDS = 0.001
_VIEWER_GONE_SECONDS = 3.0
_MAX_FRAME_BYTES = 2**20
_MAX_FRAMES = 16
_MAX_QUEUED = 8

_ports_of_this_process: set[int] = set()


class GrootServer:
    def __init__(self, node: Node, host: str, port: int) -> None:
        """Raises InputError if the port cannot be had. Further robots take the next ports."""
        while port in _ports_of_this_process:
            port += 2  # Groot2 also connects to the port above the one that it is given.
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        try:
            self._socket = _listen(self._context, host, port)
        except InputError:
            self._context.destroy(linger=0)
            raise
        self._port = port
        _ports_of_this_process.add(port)
        self._log = node.get_logger()
        self._responder = Responder()
        self._budget = CpuBudget()
        self._frames: list[bytes] = []
        self._heard_at = 0.0
        # Runs only while a viewer is asking, to answer sooner than `update` would.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(_POLL_SECONDS, self.update, clock=steady)
        self._timer.cancel()
        self._log.info(f"Groot2 can connect to {host}, port {port}")

    def follow(self, mission: Mission) -> None:
        if problem := self._responder.show(mission.tree):
            self._log.warning(f"Groot2 cannot show this mission: {problem}")

    def update(self) -> None:
        if self._budget.spent:
            return
        now = time.monotonic()
        if self._socket.poll(0):
            self._heard_at = now
            if self._timer.is_canceled():
                self._timer.reset()
            with self._budget.spending():
                self._serve(now + _TURN_SECONDS)
        elif now - self._heard_at > _VIEWER_GONE_SECONDS:
            self._timer.cancel()

    def close(self) -> None:
        _ports_of_this_process.discard(self._port)
        self._timer.cancel()
        self._context.destroy(linger=0)

    def _serve(self, deadline: float) -> None:
        # Frame by frame, since nothing limits how many of them a request has.
        while True:
            try:
                frame = self._socket.recv(zmq.NOBLOCK, copy=False)
            except zmq.Again:
                return
            if len(self._frames) < _MAX_FRAMES:
                self._frames.append(frame.bytes)
            if not frame.more:
                frames, self._frames = self._frames, []
                self._answer(frames)
            is_short_so_far = 0 < len(self._frames) < _MAX_FRAMES
            if not is_short_so_far and time.monotonic() > deadline:
                return

    def _answer(self, frames: list[bytes]) -> None:
        # The way back ends with an empty frame, or is just the sender if there is none.
        start = frames.index(b"") + 1 if b"" in frames else 1
        try:
            reply = self._responder.reply(frames[start:])
        except Exception as error:
            # Raised from the timer, it would end the mission.
            reply = [b"error", ascii(error).encode()]
        # A router drops what a full or vanished peer cannot take.
        self._socket.send_multipart(frames[:start] + reply, zmq.NOBLOCK, copy=False)


def _listen(context: zmq.Context[zmq.Socket[bytes]], host: str, port: int) -> zmq.Socket[bytes]:
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise InputError(
            f"Groot2's host must be an IP address of this machine, or 0.0.0.0 for all, not {host!r}"
        ) from None
    if port > 0xFFFF:
        raise InputError(f"cannot serve Groot2 on port {port}: the highest port is 65535")
    socket = context.socket(zmq.ROUTER)
    socket.maxmsgsize = _MAX_FRAME_BYTES
    socket.sndhwm = socket.rcvhwm = _MAX_QUEUED
    socket.ipv6 = address.version == 6
    try:
        socket.bind(f"tcp://[{address}]:{port}" if socket.ipv6 else f"tcp://{address}:{port}")
    except zmq.ZMQError as error:
        socket.close()
        cause = zmq.strerror(error.errno or 0)
        hint = " Choose another port." if error.errno == zmq.EADDRINUSE else ""
        raise InputError(f"cannot serve Groot2 on {host}, port {port}: {cause}.{hint}") from None
    return socket
