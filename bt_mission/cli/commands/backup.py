"""Copy a robot's state folder, also while it works.

To restore it, give the copy to `serve --state`. The queue is then held until you resume it.
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("state", type=Path, metavar="DIR", help="the folder of `serve --state`")
    parser.add_argument("backup", type=Path, metavar="FOLDER", help="where the copy goes")


def execute(args: argparse.Namespace) -> int:
    from bt_mission.jobs.backup import back_up

    back_up(args.state, args.backup)
    print(f"The backup is in {args.backup}")
    return 0
