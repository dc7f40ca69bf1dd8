"""Run a standalone watchdog, in place of the one that a mission node starts."""

import argparse

from bt_mission.cli.fleets import parse_namespace

NEEDS_ROS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--robot",
        action="append",
        type=parse_namespace,
        metavar="NAMESPACE",
        help="the mission node's namespace; repeat it to guard several (default: ROS's own)",
    )
    parser.add_argument(
        "--config", metavar="FILE", help="the mission's configuration, for its 'watchdog' section"
    )
    parser.add_argument("--for-node", action="append", help=argparse.SUPPRESS)


def execute(args: argparse.Namespace) -> int:
    from rclpy.node import Node

    from bt_mission.cli.output import ignore_output_errors
    from bt_mission.ros.context import StopSignals, namespace_arguments, ros_context
    from bt_mission.watchdog.process import Watchdog, read_settings

    settings = read_settings(args.config)
    ignore_output_errors()
    signals = StopSignals()
    with ros_context(args.ros_args):
        if args.for_node:
            watchdog = Watchdog.for_nodes(args.for_node)
        else:
            places = namespace_arguments(list(dict.fromkeys(args.robot))) if args.robot else [[]]
            nodes = [Node("watchdog", cli_args=at, start_parameter_services=False) for at in places]
            watchdog = Watchdog.standalone(nodes, settings)
        watchdog.run(interrupted=lambda: signals.received)
    return 0
