"""Subscriptions that are read on demand."""

from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node

from bt_mission.ros.rclpy_internals import take_message
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import subscribe

_REPORT_SECONDS = 5.0


class _NeverServed(ReentrantCallbackGroup):
    """A callback group whose entities the executor leaves out of its wait."""

    def can_execute(self, entity: Any) -> bool:
        return False


class Inbox:
    """A subscription whose messages wait in DDS until they are taken, even in mid-tick."""

    def __init__(self, node: Node, message_type: Any, topic: str, qos: Qos) -> None:
        self._node = node
        self._depth = qos.depth
        self._subscription = subscribe(
            node, message_type, topic, lambda _: None, qos, callback_group=_NeverServed()
        )
        self.topic: str = self._subscription.topic_name

    def take(self) -> list[Any]:
        """The messages that wait, oldest first."""
        return list(waiting_messages(self._node, self._subscription, self._depth))

    def destroy(self) -> None:
        self._node.destroy_subscription(self._subscription)


def waiting_messages(node: Node, subscription: Any, most: int) -> Iterator[Any]:
    """Take what has arrived, without the executor. What cannot be read is logged and dropped."""
    for _ in range(most):
        try:
            message = take_message(subscription)
        except Exception as error:
            text = dropped(subscription.topic_name, error)
            node.get_logger().error(text, throttle_duration_sec=_REPORT_SECONDS)
            continue
        if message is None:
            return
        yield message


def dropped(name: str, error: BaseException) -> str:
    """What the log says of a message that rclpy cannot convert."""
    cause = error.__cause__ or error
    return f"Dropped a message on '{name}' that cannot be read: {type(cause).__name__}: {cause}"
