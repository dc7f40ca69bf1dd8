"""Topics that are read when their value is needed, so that a flood of messages wakes nothing."""

from __future__ import annotations

import math
import time
from typing import Any

from rclpy.node import Node

from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.inbox import Inbox

# It matches every publisher.
SENSOR = Qos("best_effort", "volatile", 1)


class Polled:
    """A topic's latest message, and its age."""

    def __init__(self, node: Node, kind: Any, topic: str, qos: Qos = SENSOR) -> None:
        self.message: Any = None
        self._node = node
        self._inbox = Inbox(node, kind, topic, qos)
        self._arrived = -math.inf

    @property
    def age(self) -> float:
        """Seconds since the last message arrived. Stamps are of the robot's own clock."""
        return time.monotonic() - self._arrived

    @property
    def is_published(self) -> bool:
        return bool(self._node.count_publishers(self._inbox.topic))

    def poll(self) -> list[Any]:
        """The messages since the last call."""
        messages = self._inbox.take()
        if messages:
            self.message, self._arrived = messages[-1], time.monotonic()
        return messages

    def close(self) -> None:
        self._inbox.destroy()
