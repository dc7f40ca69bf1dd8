"""Publishers and subscriptions without rclpy's default QoS event handlers.

The executor polls each handler before every callback, which a fleet's hundreds cannot afford.
"""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def publisher(node: Node, message_type: Any, topic: str, qos: QoSProfile | int = 10) -> Any:
    events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(message_type, topic, qos, event_callbacks=events)


def subscribe(
    node: Node, message_type: Any, topic: str, callback: Callable[[Any], None], depth: int = 1
) -> None:
    events = SubscriptionEventCallbacks(use_default_callbacks=False)
    node.create_subscription(message_type, topic, callback, depth, event_callbacks=events)
