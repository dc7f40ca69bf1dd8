"""What the commands that talk to a robot share."""

import argparse

from bt_mission.cli.fleets import parse_namespace
from bt_mission.client import Client
from bt_mission.engine.errors import InputError
from bt_mission.ros.transport.udp import prefer_udp


def add_robot_arguments(parser: argparse.ArgumentParser) -> None:
    """Add `--robot`."""
    parser.add_argument(
        "--robot",
        type=parse_namespace,
        metavar="NAMESPACE",
        help="the robot; needed only where there are several",
    )


def connect(args: argparse.Namespace) -> Client:
    """A client of the robot that the arguments name. Raises InputError."""
    if args.ros_args:
        raise InputError("this command takes no --ros-args; name the robot with --robot")
    prefer_udp()
    return Client(args.robot)
