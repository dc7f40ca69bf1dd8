"""Puts nodes into the namespaces that a command line names. Needs ROS."""

from collections.abc import Sequence

from rclpy.node import Node


def namespace_arguments(robots: Sequence[str]) -> list[list[str]]:
    """`cli_args` for each robot's node. A relative namespace goes below the one that ROS has."""
    probe = Node("mission", start_parameter_services=False, enable_rosout=False)
    parent = probe.get_namespace().rstrip("/")
    probe.destroy_node()
    namespaces = (robot if robot.startswith("/") else f"{parent}/{robot}" for robot in robots)
    # Only a node's own rule wins over the process's.
    return [["--ros-args", "-r", f"__ns:={namespace}"] for namespace in namespaces]
