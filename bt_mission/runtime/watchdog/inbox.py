"""A subscription that is emptied on demand: it never wakes the executor, nor waits for it."""

from __future__ import annotations

from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import subscribe


class _NeverServed(ReentrantCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


class Inbox:
    def __init__(self, node: Node, topic: str, qos: Qos) -> None:
        self._depth = qos.depth
        self._subscription = subscribe(
            node, String, topic, lambda _: None, qos, callback_group=_NeverServed()
        )

    def take(self) -> list[str]:
        """The waiting messages, oldest first."""
        texts = []
        handle = self._subscription.handle
        with handle:
            for _ in range(self._depth):
                try:
                    taken = handle.take_message(String, False)
                except (UnicodeError, SystemError, RuntimeError):  # Not text, so not ours.
                    continue
                if taken is None:
                    break
                texts.append(taken[0].data)
        return texts
