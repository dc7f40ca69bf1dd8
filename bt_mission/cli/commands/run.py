"""Run one mission against the robot that is on the ROS graph."""

import argparse

from bt_mission.cli.offline import add_main_tree_argument, add_trees_argument
from bt_mission.engine.errors import InputError

NEEDS_ROS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tree", metavar="TREE", help="the tree file")
    parser.add_argument(
        "--set",
        dest="inputs",
        action="append",
        metavar="KEY=VALUE",
        help="put a value on the blackboard",
    )
    parser.add_argument("--journal", metavar="FILE", help="record the run, so that it can resume")
    parser.add_argument("--resume", action="store_true", help="continue the journal's run")
    parser.add_argument(
        "--start-over",
        action="store_true",
        help="cancel the goals of the journal's unfinished run, set it aside, and begin anew",
    )
    parser.add_argument(
        "--persist",
        action="store_true",
        help="resume the journal if it is unfinished, else begin anew; a signal suspends the run",
    )
    add_main_tree_argument(parser)
    add_node_arguments(parser)


def add_node_arguments(parser: argparse.ArgumentParser) -> None:
    """The options that `serve` has too."""
    parser.add_argument("--config", metavar="FILE", help="places, the topic bridge and more")
    parser.add_argument(
        "--plugin",
        dest="plugins",
        action="append",
        metavar="MODULE",
        help="a module or .py file that registers leaves",
    )
    parser.add_argument("--groot-port", type=int, metavar="PORT", help="serve Groot2 on this port")
    parser.add_argument(
        "--groot-host", metavar="ADDRESS", help="where to listen for Groot2 (default: 127.0.0.1)"
    )
    add_trees_argument(parser)
    add_watchdog_argument(parser)


def add_watchdog_argument(parser: argparse.ArgumentParser) -> None:
    """Add `--no-watchdog`, which `serve` and `node` have too."""
    parser.add_argument(
        "--no-watchdog",
        dest="watchdog",
        action="store_const",
        const=False,
        help="start no watchdog: if this process dies, the robot drives on",
    )


def execute(args: argparse.Namespace) -> int:
    from bt_mission.cli.missions import exit_code, make_node, start_as_configured
    from bt_mission.cli.output import ignore_output_errors
    from bt_mission.node.executor import spin
    from bt_mission.ros.context import StopSignals, ros_context

    if not args.tree:
        raise InputError("TREE is empty: give the tree's file")
    ignore_output_errors()
    signals = StopSignals()
    with ros_context(args.ros_args):
        node = make_node(vars(args), logs_leaves=True)
        start_as_configured([node])
        spin([node], signals, until=lambda: node.mission is not None and node.mission.finished)
    return exit_code([node], signals)
