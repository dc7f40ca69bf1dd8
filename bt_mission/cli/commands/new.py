"""Make a ROS package with a mission of its own, which runs on the simulator at once."""

import argparse
from pathlib import Path

_NEXT_STEPS = """Made the package {name}. Try it:

  cd {name}
  python -m pytest
  bt-mission demo missions/patrol.xml --config config/robot.yaml --world config/world.yaml

Its README.md says what each file is for.
If you use ./run, first open a shell that has these commands: ./run exec bash"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the package's name, and its new folder's")


def execute(args: argparse.Namespace) -> int:
    from bt_mission.cli.new_package.writing import write_package

    write_package(args.name, Path())
    print(_NEXT_STEPS.format(name=args.name))
    return 0
