"""Cancel a job. If it is running, wait until the robot has stopped. Twice ends its clean-ups."""

import argparse
from contextlib import suppress

from bt_mission.cli.robots import add_robot_arguments, connect
from bt_mission.client import NoAnswer

NEEDS_ROS = True

_STOPPING_SECONDS = 15.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the job's id")
    add_robot_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    from bt_mission.ui.job_text import hold_text

    with connect(args) as robot:
        job = robot.cancel(args.id)
        if not job.finished:
            with suppress(NoAnswer):
                job = robot.wait(args.id, _STOPPING_SECONDS)
        held = robot.bt_overview().held
    outcome = job.state if job.finished else "is cancelled, and is still stopping"
    print(f"Job {job.id} {outcome}")
    if held:
        print(hold_text(held))
    return 0
