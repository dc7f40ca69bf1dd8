"""Every use of rclpy's private parts. They change even within a distribution.

Each is here because the public API cannot do the job at all. Speed is no reason to add one.
`test/ros/test_rclpy_internals.py` fails if the installed rclpy differs.
"""

from typing import Any

from rclpy.node import Node
from rclpy.subscription import Subscription


def take_message(subscription: Subscription) -> Any:
    """The oldest message that waits, or None. Raises if rclpy cannot convert it.

    The public way is the executor, which cannot be entered from one of its own callbacks. But a
    tick that was held up must know, before it acts, what the watchdog and the sensors said since.
    """
    with subscription.handle:
        taken = subscription.handle.take_message(subscription.msg_type, False)
    return None if taken is None else taken[0]


def release_after_failed_take(entity: Any) -> str:
    """Free an entity whose message rclpy could not convert, and give its name. Else give "".

    rclpy takes a message outside the `finally` that frees the entity and its callback group. So
    one bad message would freeze the node for good, and no public call undoes that.
    """
    if not getattr(entity, "_executor_event", False):
        return ""
    entity._executor_event = False
    entity.callback_group.ending_execution(entity)
    for attribute in ("topic_name", "srv_name", "_action_name"):
        if name := getattr(entity, attribute, ""):
            return str(name)
    return type(entity).__name__


def given_parameters(node: Node) -> list[str]:
    """The names of the parameters that the node was given, whether it has declared them or not.

    The public way is to declare them all, which would publish the values that a shared parameter
    file holds for other nodes.
    """
    return list(node._parameter_overrides)
