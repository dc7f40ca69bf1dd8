"""Prove a mission's rules over every way in which its leaves can answer.

No leaf of yours is run, and no ROS is needed. Exits with 0 if every rule holds, 1 if one is
broken or the tree can raise an error, 2 for unusable files, and 3 if a verdict is unknown.
"""

import argparse
import atexit
import gc
import json
import sys

from bt_mission.cli.offline import add_subject_arguments, subject_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tree", metavar="TREE", help="an XML or JSON tree file")
    add("--rules", metavar="FILE", help="the rules, and what leaves and events can do, in YAML")
    add("--json", action="store_true", help="print the result as JSON")
    add("--counterexamples", metavar="DIR", help="write a scenario for dry-run for each story")
    add("--undisturbed", action="store_true", help="no pause, restart, pre-emption or cancel comes")
    add("--pauses", action="store_true", help="with --undisturbed: pauses do come")
    add("--restarts", action="store_true", help="with --undisturbed: restarts do come")
    add("--max-states", type=int, default=1_000_000, metavar="N", help="default: 1000000")
    add("--max-seconds", type=float, default=600, metavar="S", help="default: 600")
    add("--max-memory", type=float, default=2000, metavar="MB", help="default: 2000")
    add_subject_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    from bt_mission.analysis.rules import read_rules
    from bt_mission.analysis.verify.search import Limits
    from bt_mission.analysis.verify.verifier import disturbances_for, verify

    # Python would search all that a search has made for garbage, several times, as it exits.
    atexit.register(gc.freeze)
    limits = Limits(args.max_states, args.max_seconds, args.max_memory)
    subject = subject_of(args)
    rules = None if args.rules is None else read_rules(args.rules)
    disturbances = disturbances_for(args.undisturbed, args.pauses, args.restarts)
    report = verify(subject, rules, disturbances, limits, lambda line: print(line, file=sys.stderr))
    print(json.dumps(report.as_json()) if args.json else str(report))
    if args.counterexamples:
        for path in report.write_counterexamples(args.counterexamples).values():
            print(f"Wrote {path}", file=sys.stderr)
    return report.exit_code
