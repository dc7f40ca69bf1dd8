"""Say why a recorded run ended as it did: which leaf, where, and on what values."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("journal", type=Path, metavar="JOURNAL", help="the run's journal")


def execute(args: argparse.Namespace) -> int:
    from bt_mission.viewers.recording import Recording
    from bt_mission.viewers.terminal.screen import Screen
    from bt_mission.viewers.terminal.why import explanation

    screen = Screen()
    for line in explanation(Recording(args.journal)):
        screen.say(line)
    return 0
