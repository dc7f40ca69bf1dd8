"""A subscription that never wakes the executor. Its messages wait in DDS until they are taken.

Waking rclpy's executor costs far more than a message does, and Navigation2 sends 100 a second.
"""

from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node

from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import subscribe


class _NeverServed(CallbackGroup):
    """The executor leaves what it cannot execute out of its wait."""

    def can_execute(self, entity: Any) -> bool:
        return False

    def beginning_execution(self, entity: Any) -> bool:
        return False

    def ending_execution(self, entity: Any) -> None:
        pass


class Inbox:
    def __init__(self, node: Node, message_type: Any, topic: str, qos: Qos) -> None:
        self._node = node
        self._type = message_type
        self._depth = qos.depth
        self._subscription = subscribe(
            node, message_type, topic, lambda _: None, qos, raw=True, callback_group=_NeverServed()
        )
        self.topic: str = self._subscription.topic_name

    def take(self) -> list[bytes]:
        """The messages that wait, serialized, oldest first."""
        messages: list[bytes] = []
        handle = self._subscription.handle
        with handle:
            while len(messages) < self._depth and (taken := handle.take_message(self._type, True)):
                messages.append(taken[0])
        return messages

    def destroy(self) -> None:
        self._node.destroy_subscription(self._subscription)
