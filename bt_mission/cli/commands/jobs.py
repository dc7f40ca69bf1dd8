"""List a robot's jobs: every unfinished one, and the latest that have finished."""

import argparse

from bt_mission.cli.robots import add_robot_arguments, connect
from bt_mission.protocol.jobs import JobState
from bt_mission.protocol.wire import to_json

NEEDS_ROS = True

_LATEST_SHOWN, _LATEST_AS_JSON = 20, 1000
_EVERY_JOB = 2**53


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a JSON list, for programs")
    parser.add_argument(
        "--all",
        action="store_true",
        help=f"every job, not only the last {_LATEST_SHOWN} ({_LATEST_AS_JSON} as JSON)",
    )
    parser.add_argument(
        "--since", metavar="SPAN", help="leave out jobs that ended before the last 8h or 7d"
    )
    parser.add_argument(
        "--state",
        action="append",
        default=[],
        help=f"only jobs in this state, or in several with commas: {', '.join(JobState)}",
    )
    parser.add_argument("--mission", default="", help="only jobs of this mission")
    add_robot_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    from bt_mission.ui.job_text import hold_text, job_table

    latest = _LATEST_AS_JSON if args.json else _LATEST_SHOWN
    states = [state.strip().lower() for given in args.state for state in given.split(",")]
    is_search = bool(states or args.mission) or args.since is not None
    with connect(args) as robot:
        if is_search:
            jobs = robot.find(state=states, mission=args.mission, since=args.since)
        else:
            jobs = robot.jobs(_EVERY_JOB if args.all else latest)
        overview = robot.bt_overview()
    if args.json:
        print(to_json(jobs))
        return 0
    if is_search and not jobs:
        print("There are no such jobs.")
    else:
        print(job_table(jobs, with_times=is_search or args.all))
    if overview.robot and overview.robot.text:
        print(f"Robot: {overview.robot.text}")
    if overview.held:
        print(hold_text(overview.held))
    return 0
