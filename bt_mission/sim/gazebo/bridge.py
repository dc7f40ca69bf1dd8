"""The ROS half of the stand-in for ros_gz_bridge: python -m ...bridge TOPICS_FILE [ROS_ARGS]

Gazebo's bindings may need another Python than rclpy, so they run in `inside/relay.py`, at the
other end of the socket that is this program's standard input.
"""

import contextlib
import json
import os
import socket
import sys
import threading
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

from bt_mission.messages.storing import tagged
from bt_mission.ros.transport.qos import advertise, subscribe
from bt_mission.sim.messages import LATEST, QUEUED


def _fill(message: Any, fields: Mapping[str, Any]) -> Any:
    for name, value in fields.items():
        if isinstance(value, dict):
            _fill(getattr(message, name), value)
        else:
            setattr(message, name, value)
    return message


def _send(relay: socket.socket, index: int, message: Any) -> None:
    relay.send(json.dumps([index, tagged(message, names_type=False)]).encode())


def main(topics_file: str, *ros_args: str) -> None:
    rclpy.init(args=["bridge", *ros_args])
    node = Node(f"gazebo_bridge_{os.getpid()}", start_parameter_services=False)
    relay = socket.socket(fileno=0)
    publishers = {}
    for index, entry in enumerate(json.loads(Path(topics_file).read_bytes())):
        package, _, name = entry["ros_type_name"].split("/")
        message_type = getattr(import_module(f"{package}.msg"), name)
        topic = entry["ros_topic_name"]
        if entry["direction"] == "ROS_TO_GZ":
            subscribe(node, message_type, topic, partial(_send, relay, index), LATEST)
        else:
            publishers[index] = advertise(node, message_type, topic, QUEUED), message_type

    def publish_all() -> None:
        try:
            while packet := relay.recv(65536):
                index, fields = json.loads(packet)
                to_ros, message_type = publishers[index]
                to_ros.publish(_fill(message_type(), fields))
        finally:
            rclpy.try_shutdown()

    threading.Thread(target=publish_all, daemon=True).start()
    try:
        with contextlib.suppress(ExternalShutdownException):
            rclpy.spin(node)
    finally:
        node.destroy_node()


if __name__ == "__main__":
    main(*sys.argv[1:])
