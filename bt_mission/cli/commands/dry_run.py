"""Run a tree on scripted leaves and a manual clock, and print the trace.

Leaves that are unknown or need ROS are scripted: they succeed at once, unless --leaf or
--scenario gives other outcomes. Exits with 0 only if the tree succeeds.
"""

import argparse
import math

from bt_mission.cli.offline import add_subject_arguments, subject_of
from bt_mission.engine.errors import InputError, Source, TickError

_TICKS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tree", metavar="TREE", help="an XML or JSON tree file")
    parser.add_argument(
        "--leaf",
        action="append",
        default=[],
        metavar="NAME=OUTCOMES",
        help="a leaf's name or type, and one outcome for each call, such as "
        "'running*2,success'; they repeat, unless the last ends in '...' (repeatable)",
    )
    parser.add_argument("--scenario", metavar="FILE", help="outcomes, values and events in YAML")
    parser.add_argument(
        "--ticks", type=int, default=_TICKS, metavar="N", help="stop after N ticks (default: 1000)"
    )
    parser.add_argument(
        "--period", type=float, default=0.1, metavar="S", help="seconds a tick (default: 0.1)"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for random nodes")
    add_subject_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    from bt_mission.analysis.dry_run import DryRunner
    from bt_mission.analysis.scenario import LeafScript, Scenario, read_scenario

    if args.ticks < 1 or not 0 < args.period < math.inf:
        raise InputError("--ticks and --period must be numbers above 0.")
    subject = subject_of(args)
    scenario = read_scenario(args.scenario) if args.scenario else Scenario()
    for option in args.leaf:
        name, equals, outcomes = option.rpartition("=")
        if not equals:
            raise InputError(f"--leaf takes NAME=OUTCOMES, such as {option}=failure.")
        scenario.leaves[name] = LeafScript(outcomes, Source(f"--leaf {option}"))
    ticks = scenario.ticks if scenario.ticks and args.ticks == _TICKS else args.ticks
    try:
        runner = DryRunner(subject, scenario, args.period, args.seed)
    except TickError as error:
        message = f"{error.message}, in its setup. If it needs ROS, script it with --leaf."
        raise InputError(message, error.source) from None
    return 0 if runner.report(ticks, print) else 1
