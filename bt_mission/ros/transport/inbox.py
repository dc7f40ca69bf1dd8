"""Subscriptions that are read on demand."""

import math
import time
from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node

from bt_mission.config.general import Qos
from bt_mission.engine.clock import Clock
from bt_mission.ros.rclpy_internals import take_message
from bt_mission.ros.transport.qos import subscribe

_REPORT_SECONDS = 5.0
# It matches every publisher.
_SENSOR = Qos("best_effort", "volatile", 1)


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


class Polled:
    """A topic's latest message, and its age."""

    def __init__(
        self, node: Node, kind: Any, topic: str, qos: Qos = _SENSOR, clock: Clock = time.monotonic
    ) -> None:
        self.message: Any = None
        self._node, self._clock = node, clock
        self._inbox = Inbox(node, kind, topic, qos)
        self._arrived = -math.inf
        # In steady time, whatever the `clock` is.
        self.heard_at = -math.inf

    @property
    def age(self) -> float:
        """Seconds since the last message arrived. Stamps are of the robot's own clock."""
        return self._clock() - self._arrived

    @property
    def is_published(self) -> bool:
        return bool(self._node.count_publishers(self._inbox.topic))

    def poll(self) -> list[Any]:
        """The messages since the last call."""
        messages = self._inbox.take()
        if messages:
            self.message, self._arrived = messages[-1], self._clock()
            self.heard_at = time.monotonic()
        return messages

    def close(self) -> None:
        self._inbox.destroy()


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
