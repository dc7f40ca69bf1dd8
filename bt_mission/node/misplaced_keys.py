"""Keys of the configuration that were given as ROS parameters, which nothing would read."""

from collections.abc import Collection

from rclpy.node import Node

from bt_mission.engine.errors import printable
from bt_mission.ros.rclpy_internals import given_parameters


def warn_of_misplaced_keys(node: Node, config_keys: Collection[str]) -> None:
    """A warning only, as a shared parameter file may mean another node by them."""
    given = (n for n in given_parameters(node) if not node.has_parameter(n))
    names = sorted(name for name in given if name.partition(".")[0] in config_keys)
    if names:
        listing = ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)
        node.get_logger().warning(
            printable(
                f"These ROS parameters are ignored: {listing}. They are keys of the "
                "configuration, so put them in a file of their own, and give it with --config "
                "(in a launch file, config:=)."
            )
        )
