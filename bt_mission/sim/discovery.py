"""Keeps a simulation and real robots apart."""

import os


def keep_discovery_local() -> None:
    """Confine this process and its children to this machine. Call it before `rclpy.init`."""
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for way_out in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(way_out, None)
