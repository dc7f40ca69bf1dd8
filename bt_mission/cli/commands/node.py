"""Run the mission node, which stays up between missions. Its ROS parameters say what to run."""

import argparse

from bt_mission.cli.commands.run import add_watchdog_argument
from bt_mission.cli.fleets import parse_robots
from bt_mission.cli.offline import add_trees_argument

NEEDS_ROS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--robots",
        type=parse_robots,
        metavar="ROBOTS",
        help="serve several robots, each with a node of its own: namespaces separated by commas, "
        "or a number N for robot1 to robotN",
    )
    add_trees_argument(parser)
    add_watchdog_argument(parser)


def execute(args: argparse.Namespace) -> int:
    from bt_mission.cli.missions import make_fleet, make_node, stay_up
    from bt_mission.cli.output import ignore_output_errors
    from bt_mission.ros.context import StopSignals, ros_context

    ignore_output_errors()
    signals = StopSignals()
    with ros_context(args.ros_args):
        given = {"trees": args.trees, "watchdog": args.watchdog}
        options = {"may_serve_jobs": True, "logs_leaves": True}
        if args.robots:
            stay_up(make_fleet(given, args.robots, **options), signals)
        else:
            stay_up([make_node(given, **options)], signals)
    return 0
