"""Say what failed most and where the time went, over many recorded runs."""

import argparse
import sys
import time
from pathlib import Path

from bt_mission.engine.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(options_between_arguments=True)
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="a state folder, a journal, or a folder that holds such",
    )
    parser.add_argument("--since", metavar="SPAN", help="only the last 8h or 7d, for example")
    parser.add_argument("--csv", action="store_true", help="print every figure, for a spreadsheet")


def execute(args: argparse.Namespace) -> int:
    from bt_mission.history.report import make_report
    from bt_mission.history.report_tables import report_csv, report_text
    from bt_mission.jobs.times import read_span

    try:
        since = 0.0 if args.since is None else time.time() - read_span(args.since)
    except ValueError as error:
        raise InputError(f"--since: {error}") from None
    report = make_report(args.paths, since)
    for cause in report.skipped:
        print(f"bt-mission: passed over {cause}", file=sys.stderr)
    if report.skipped and not report.missions:
        raise InputError("no run was found in what could be read")
    print(report_csv(report) if args.csv else f"{report_text(report)}\n", end="")
    return 0
