"""The types under which the graph offers an action or a service."""

from contextlib import suppress

from rclpy.node import Node


def action_types(node: Node, name: str) -> set[str]:
    """`name` is a full name."""
    publishers = node.get_publishers_info_by_topic(f"{name}/_action/feedback")
    return {publisher.topic_type.removesuffix("_FeedbackMessage") for publisher in publishers}


def service_types(node: Node, name: str) -> set[str]:
    """Each node is asked, since the graph's own list also holds the types of clients."""
    types: set[str] = set()
    for other in node.get_node_names_and_namespaces():
        with suppress(RuntimeError):  # That node has just left.
            types.update(dict(node.get_service_names_and_types_by_node(*other)).get(name, ()))
    return types
