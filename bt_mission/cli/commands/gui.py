"""Open the rqt panel on its own, to watch and control live missions."""

import argparse

from bt_mission.cli.fleets import parse_namespace

NEEDS_ROS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "robot",
        nargs="?",
        type=parse_namespace,
        metavar="NAMESPACE",
        help="the robot to show first (default: the one picked last time, or the first found)",
    )


def execute(args: argparse.Namespace) -> int:
    from bt_mission.ui.panel.app import watch

    return watch(args.robot, args.ros_args)
