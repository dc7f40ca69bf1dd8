"""Give a robot a job, and print the job's id once it is on the robot's disk."""

import argparse
import json
import sys

from bt_mission.cli.robots import add_robot_arguments, connect
from bt_mission.engine.errors import InputError
from bt_mission.engine.values import SpeltFloat
from bt_mission.loading.inputs import parse_inputs
from bt_mission.protocol.jobs import JobState

NEEDS_ROS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mission", metavar="MISSION", help="the ID of a tree that the robot serves")
    parser.add_argument("inputs", nargs="*", metavar="KEY=VALUE", help="the mission's inputs")
    parser.add_argument("--id", help="your name for the job; a repeat with it is the same job")
    parser.add_argument(
        "--priority", type=int, default=0, metavar="N", help="higher goes first (default: 0)"
    )
    parser.add_argument(
        "--preempt", action="store_true", help="suspend a running job of lower priority"
    )
    parser.add_argument("--at", metavar="TIME", help="not before 14:30, 2030-01-31T14:30 or +10m")
    parser.add_argument("--every", metavar="SPAN", help="repeat it every 90s, 10m, 1h30m or 1d")
    parser.add_argument(
        "--on", metavar="DAYS", help="repeat it at --at on mon,wed,fri or mon-fri or daily"
    )
    parser.add_argument("--until", metavar="TIME", help="it fails if it has not started by then")
    parser.add_argument(
        "--wait", action="store_true", help="wait for the result; exit with 0 only on success"
    )
    add_robot_arguments(parser)
    parser.set_defaults(options_between_arguments=True)


def execute(args: argparse.Namespace) -> int:
    if args.wait and (args.every or args.on):
        option = "--every" if args.every else "--on"
        raise InputError(f"a job with {option} never finishes, so --wait would wait for ever")
    # JSON would lose the spelling of 1.10, and the robot reads a number from text as well.
    given = parse_inputs(args.inputs).items()
    inputs = {key: value.text if isinstance(value, SpeltFloat) else value for key, value in given}
    names = ("id", "priority", "preempt", "at", "every", "on", "until")
    options = {name: getattr(args, name) for name in names}
    with connect(args) as robot:
        job = robot.submit(args.mission, inputs, **options)
        print(job.id, flush=True)
        if not args.wait:
            return 0
        job = robot.wait(job.id)
    outputs = json.dumps(job.outputs) if job.outputs else ""
    print(": ".join(filter(None, [f"Job {job.state}", job.reason, outputs])), file=sys.stderr)
    return 0 if job.state == JobState.SUCCEEDED else 1
