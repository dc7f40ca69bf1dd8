"""A Gazebo system that holds the physics until the robot's controller has caught up.

Gazebo would otherwise drive on with the last command while a busy machine keeps the controller
waiting. The controller sends, over a socket, the simulated time up to which Gazebo may run.
"""

import contextlib
import math
import os
import socket
import struct
import time
from typing import Any

_LIMIT = struct.Struct("d")
_CATCH_UP = 0.3  # wall seconds of delay that are made good


class Pacer:
    """The system. It also keeps the mean speed, as Gazebo never makes up for a late step."""

    def __init__(self, controller: socket.socket, speed: float) -> None:
        self._controller = controller
        self._speed = speed
        self._limit = math.inf  # the robot stands until the controller has heard from it
        self._due = 0.0

    def pre_update(self, info: Any, _: Any) -> None:
        if info.paused:
            return
        now = time.monotonic()
        self._due = max(self._due + info.dt.total_seconds() / self._speed, now - _CATCH_UP)
        if self._due > now:
            time.sleep(self._due - now)
        with contextlib.suppress(BlockingIOError):
            while True:
                may_run = info.sim_time.total_seconds() <= self._limit
                message = self._controller.recv(_LIMIT.size, socket.MSG_DONTWAIT if may_run else 0)
                if not message:
                    os._exit(0)  # nobody is left to stop the robot
                (self._limit,) = _LIMIT.unpack(message)


def get_system() -> Pacer:
    """Called by Gazebo's PythonSystemLoader."""
    descriptor, speed = os.environ["BT_MISSION_PACER"].split()
    controller = socket.socket(fileno=int(descriptor))
    controller.send(b"loaded")
    return Pacer(controller, float(speed))
