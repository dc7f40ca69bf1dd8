"""List every problem of tree files, without running them.

Exits with 1 if there are errors. Warnings alone leave the exit code 0.
"""

import argparse

from bt_mission.cli.offline import add_factory_arguments, add_set_argument, show
from bt_mission.engine.errors import TreeError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="TREE", help="an XML or JSON tree file")
    add_factory_arguments(parser)
    add_set_argument(parser)


def execute(args: argparse.Namespace) -> int:
    from bt_mission.cli.loading import parse_inputs, prepare_factory
    from bt_mission.loading.models import read_models
    from bt_mission.tools.check.checker import check, summary

    factory, config = prepare_factory(args.config, args.plugin, args.trees or ())
    models = read_models(args.models, factory)
    provided = {*config.provided_keys, *parse_inputs(args.set)}
    found, unreadable = [], []
    for path in args.files:
        try:
            read = factory.bt_file_reading(path)
        except TreeError as error:
            unreadable.append(str(error))
        else:
            found += check(factory, read, models, provided, config.consumed_keys)
    found = list(dict.fromkeys(found))
    for problem in found:
        show(str(problem))
    if unreadable:
        raise TreeError("\n".join(unreadable))
    show(summary(found, len(args.files)))
    return int(any(problem.is_error for problem in found))
