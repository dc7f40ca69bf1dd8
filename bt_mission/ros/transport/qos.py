"""QoS profiles, and entities that cost the executor no more than they must."""

from collections.abc import Callable
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from bt_mission.config.general import Qos

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import (  # type: ignore[no-redef,attr-defined,unused-ignore]
        PublisherEventCallbacks,
        SubscriptionEventCallbacks,
    )

LATCHED = Qos("reliable", "transient_local", 1)


def profile(qos: Qos) -> QoSProfile:
    """`auto` gives what most subscribers can match: reliable and transient local."""
    best_effort, volatile = qos.reliability == "best_effort", qos.durability == "volatile"
    return QoSProfile(
        depth=qos.depth,
        reliability=ReliabilityPolicy.BEST_EFFORT if best_effort else ReliabilityPolicy.RELIABLE,
        durability=DurabilityPolicy.VOLATILE if volatile else DurabilityPolicy.TRANSIENT_LOCAL,
    )


def offered(endpoint: Any) -> tuple[str, str]:
    """The reliability and durability of an endpoint on the graph."""
    qos = endpoint.qos_profile
    return (
        "best_effort" if qos.reliability == ReliabilityPolicy.BEST_EFFORT else "reliable",
        "transient_local" if qos.durability == DurabilityPolicy.TRANSIENT_LOCAL else "volatile",
    )


# rclpy's default event handlers are left out below: each is one more entity in every wait.
def subscribe(
    node: Node, kind: Any, topic: str, callback: Callable[[Any], None], qos: Qos, **options: Any
) -> Any:
    events = SubscriptionEventCallbacks(use_default_callbacks=False)
    return node.create_subscription(
        kind, topic, callback, profile(qos), event_callbacks=events, **options
    )


def advertise(node: Node, kind: Any, topic: str, qos: Qos, deadline: int = 0) -> Any:
    """A `deadline` promises subscribers a message at least every so many seconds."""
    events, offer = PublisherEventCallbacks(use_default_callbacks=False), profile(qos)
    offer.deadline = Duration(seconds=deadline)
    return node.create_publisher(kind, topic, offer, event_callbacks=events)
