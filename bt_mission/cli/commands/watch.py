"""Watch live missions in the terminal: one robot's tree, or a line for each of several."""

import argparse

from bt_mission.cli.fleets import parse_namespace

NEEDS_ROS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "robots",
        nargs="*",
        type=parse_namespace,
        metavar="NAMESPACE",
        help="the robots to watch (default: all on the ROS graph)",
    )


def execute(args: argparse.Namespace) -> int:
    from bt_mission.ros.context import INTERRUPTED, StopSignals, ros_context
    from bt_mission.ui.terminal.watch import Watch

    signals = StopSignals()
    with ros_context(args.ros_args):
        Watch(args.robots).run(interrupted=lambda: signals.received)
    return INTERRUPTED if signals.received else 0
