"""Say why a recorded run ended as it did: which leaf, where, and on what values."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("journal", type=Path, metavar="JOURNAL", help="the run's journal")


def execute(args: argparse.Namespace) -> int:
    from bt_mission.monitor.recording import Recording
    from bt_mission.monitor.terminal.explaining import explanation
    from bt_mission.monitor.terminal.screen import Screen

    screen = Screen()
    for line in explanation(Recording(args.journal)):
        screen.say(line)
    return 0
