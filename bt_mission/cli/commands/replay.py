"""Play a run's journal in the terminal or the panel, or export it for Perfetto."""

import argparse
import sys
from pathlib import Path

from bt_mission.cli.commands.sim import speed
from bt_mission.cli.parser import expanded_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("journal", type=Path, metavar="JOURNAL", help="the run's journal")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--speed",
        type=speed,
        default=1.0,
        metavar="X",
        help="recorded seconds per second, in a terminal (default: 1)",
    )
    where.add_argument("--gui", action="store_true", help="play it in the panel")
    where.add_argument(
        "--perfetto", type=expanded_path, metavar="FILE", help="write a trace to this file"
    )


def execute(args: argparse.Namespace) -> int:
    from bt_mission.history.perfetto import write_trace
    from bt_mission.history.recording import Recording
    from bt_mission.ui.terminal.replay import replay

    if args.gui:
        from bt_mission.ui.panel.app import replay as replay_in_panel

        return replay_in_panel(args.journal)
    recording = Recording(args.journal)
    if args.perfetto is None:
        replay(recording, args.speed)
    else:
        write_trace(recording, Path(args.perfetto))
        done = f"Wrote {args.perfetto}. Open it at https://ui.perfetto.dev"
        print(*recording.notes, done, sep="\n", file=sys.stderr)
    return 0
