"""Answer the question that a job asks."""

import argparse

from bt_mission.cli.robots import add_robot_arguments, connect

NEEDS_ROS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the job's id; under `run`, the tree's ID")
    parser.add_argument("choice", metavar="CHOICE", help="one of the question's choices")
    parser.add_argument(
        "--node", type=int, metavar="N", help="which of several open questions, as `jobs` shows it"
    )
    add_robot_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    with connect(args) as robot:
        robot.answer(args.id, args.choice, args.node)
    return 0
