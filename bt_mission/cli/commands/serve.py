"""Stay up and run jobs from a queue that survives restarts."""

import argparse

from bt_mission.cli.commands.run import add_node_arguments

NEEDS_ROS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "missions", nargs="+", metavar="MISSIONS", help="folders or files; each tree is a mission"
    )
    parser.add_argument(
        "--state", required=True, metavar="DIR", help="the folder for the queue and the journals"
    )
    add_node_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    from bt_mission.cli.missions import make_node, stay_up
    from bt_mission.cli.output import ignore_output_errors
    from bt_mission.ros.context import StopSignals, ros_context

    ignore_output_errors()
    signals = StopSignals()
    with ros_context(args.ros_args):
        stay_up([make_node(vars(args), may_serve_jobs=True, logs_leaves=True)], signals)
    return 0
