"""Give a simulated robot a fault, to see what its mission does. No real robot takes one."""

import argparse
import time
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from bt_mission.cli.robots import add_robot_arguments
from bt_mission.engine.errors import InputError
from bt_mission.protocol.faults import KINDS, read_fault
from bt_mission.protocol.requests import Reply
from bt_mission.sim.discovery import keep_discovery_local

if TYPE_CHECKING:
    from bt_mission.client.connection import Connection

NEEDS_ROS = True

_DISCOVERY_SECONDS = 6.0
# Robots are discovered one by one, so the first is not taken for the only one at once.
_OTHER_ROBOTS_SECONDS = 0.7


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = (f"  {name:7} {record.cls.__doc__}" for name, record in KINDS.items())
    parser.description = "\n".join([f"{__doc__}\n\nkinds:", *kinds])
    parser.add_argument("kind", metavar="KIND", choices=list(KINDS), help="one of those above")
    parser.add_argument(
        "--at", metavar="PLACE", help="block: a place or 'x;y' (default: ahead of the robot)"
    )
    parser.add_argument(
        "--size", type=float, metavar="METRES", help="block: the diameter (default: 1)"
    )
    parser.add_argument(
        "--to", metavar="PLACE", help="shove: a place or 'x;y;yaw' (default: aside)"
    )
    parser.add_argument(
        "--distance", type=float, metavar="METRES", help="shove: how far aside (default: 1)"
    )
    parser.add_argument(
        "--level", type=float, metavar="FRACTION", help="sag: the charge left (default: 0.2)"
    )
    parser.add_argument(
        "--server", metavar="NAME", help="kill, freeze: navigation (default) or gripper"
    )
    parser.add_argument(
        "--seconds",
        type=float,
        metavar="N",
        help="how long it lasts: simulated seconds, but real ones for kill and freeze "
        "(default: until 'fault clear')",
    )
    add_robot_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    if args.ros_args:
        raise InputError("this command takes no --ros-args; name the robot with --robot")
    names = {name for record in KINDS.values() for name in record.kinds}
    given = {name: value for name in sorted(names) if (value := getattr(args, name)) is not None}
    for name in given:
        if name not in KINDS[args.kind].kinds:
            raise InputError(f"'{args.kind}' takes no --{name}")
    read_fault(args.kind, given)
    keep_discovery_local()

    from bt_mission.client.connection import Connection
    from bt_mission.client.faults import FaultInjector
    from bt_mission.ros.context import ros_context

    replies: list[Reply] = []
    with ros_context([]), closing(Connection("mission_fault")) as connection:
        injector = FaultInjector(connection)
        robot = _find_robot(connection, injector.simulated_robots, args.robot)
        injector.inject(robot, args.kind, given, replies.append)
        _serve_until(connection, lambda: replies, float("inf"))
    if not replies[0].ok:
        raise InputError(replies[0].error)
    print(replies[0].state)
    return 0


def _find_robot(connection: "Connection", found: Callable[[], list[str]], named: str | None) -> str:
    if named is not None:
        _serve_until(connection, lambda: f"/{named.strip('/')}" in found(), _DISCOVERY_SECONDS)
        return named
    _serve_until(connection, found, _DISCOVERY_SECONDS)
    _serve_until(connection, lambda: len(found()) != 1, _OTHER_ROBOTS_SECONDS)
    robots = found() or ["/"]
    if len(robots) > 1:
        raise InputError(f"there are several robots, so name one: {', '.join(robots)}")
    return robots[0]


def _serve_until(connection: "Connection", condition: Callable[[], object], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        connection.serve(wait=0.02)
