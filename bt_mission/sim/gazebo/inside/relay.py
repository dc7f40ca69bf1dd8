"""The Gazebo half of the bridge: relay.py TRANSPORT_MODULE MESSAGE_MODULE TOPICS_FILE

Its standard input is a socket to the ROS half. Each packet is JSON: a topic's index in the file,
and the message's fields under their ROS names.
"""

import json
import os
import re
import socket
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

Fields = dict[str, Any]


def _numbers(message: Any, names: str) -> Fields:
    return {name: getattr(message, name) for name in names}


def _pose(pose: Any) -> Fields:
    position, orientation = _numbers(pose.position, "xyz"), _numbers(pose.orientation, "xyzw")
    return {"position": position, "orientation": orientation}


def _odometry(message: Any) -> Fields:
    twist = {part: _numbers(getattr(message.twist, part), "xyz") for part in ("linear", "angular")}
    return {"pose": {"pose": _pose(message.pose)}, "twist": {"twist": twist}}


def _joints(model: Any) -> Fields:
    return {
        "name": [joint.name for joint in model.joint],
        "position": [joint.axis1.position for joint in model.joint],
        "velocity": [joint.axis1.velocity for joint in model.joint],
    }


def _battery(message: Any) -> Fields:
    names = ("voltage", "current", "charge", "capacity", "percentage", "power_supply_status")
    return {name: getattr(message, name) for name in names}


# For each type, its converter and the least simulated time between two forwarded messages.
_TO_ROS: dict[str, tuple[Callable[[Any], Fields], float]] = {
    "gz.msgs.Odometry": (_odometry, 0.02),
    "gz.msgs.Model": (_joints, 0.05),
    "gz.msgs.BatteryState": (_battery, 0.2),
    "gz.msgs.Pose": (lambda pose: {"pose": _pose(pose)}, 0.02),
}


def _forwarder(ros: socket.socket, index: int, message_type: Any) -> Callable[..., None]:
    convert, period = _TO_ROS[message_type.DESCRIPTOR.full_name]
    forwarded_at = -period

    def forward(data: bytes, _: Any) -> None:
        nonlocal forwarded_at
        message = message_type.FromString(data)
        stamp = message.header.stamp
        now = stamp.sec + stamp.nsec * 1e-9
        if not 0.0 <= now - forwarded_at < period:
            forwarded_at = now
            header = {"stamp": {"sec": stamp.sec, "nanosec": stamp.nsec}}
            ros.send(json.dumps([index, {"header": header, **convert(message)}]).encode())

    return forward


def main(transport_module: str, message_module: str, topics_file: str) -> None:
    transport = import_module(transport_module)
    node, ros = transport.Node(), socket.socket(fileno=0)
    publishers = {}
    for index, entry in enumerate(json.loads(Path(topics_file).read_bytes())):
        topic, type_name = entry["gz_topic_name"], entry["gz_type_name"]
        name = type_name.rpartition(".")[2]
        module = re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
        message_type = getattr(import_module(f"{message_module}.{module}_pb2"), name)
        if entry["direction"] == "ROS_TO_GZ":
            publishers[index] = node.advertise(topic, message_type), message_type
        else:
            forward = _forwarder(ros, index, message_type)
            node.subscribe_raw(topic, forward, type_name, transport.SubscribeOptions())
    while packet := ros.recv(65536):
        index, fields = json.loads(packet)
        publisher, message_type = publishers[index]
        publisher.publish(message_type(**fields))
    os._exit(0)  # the bindings crash in an orderly exit while messages still arrive


if __name__ == "__main__":
    main(*sys.argv[1:])
