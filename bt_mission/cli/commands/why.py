"""Say why a recorded run ended as it did: which leaf, where, and on what values."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    where = "the run's journal; for a job, STATE/journals/ID.db"
    parser.add_argument("journal", type=Path, metavar="JOURNAL", help=where)


def execute(args: argparse.Namespace) -> int:
    from bt_mission.history.recording import Recording
    from bt_mission.history.why import explanation
    from bt_mission.ui.terminal.screen import Screen

    screen = Screen()
    for line in explanation(Recording(args.journal)):
        screen.say(line)
    return 0
