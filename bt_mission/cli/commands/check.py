"""List every problem of tree files, without running them.

Files, folders and Groot2 projects that are given together know each other's trees and models.
Exits with 1 if there are errors, which include the slips for which a robot refuses a mission.
Warnings alone leave the exit code 0.
"""

import argparse
import os
import sys

from bt_mission.cli.offline import (
    add_factory_arguments,
    add_main_tree_argument,
    add_set_argument,
    emit,
)
from bt_mission.engine.errors import InputError, Source, TreeError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="TREE", help="an XML or JSON tree file, a folder or a .btproj")
    add("--format", choices=("text", "json"), default="text", help="default: text")
    add("--write-models", metavar="FILE", help="write first models of the unknown nodes")
    add_main_tree_argument(parser)
    add_factory_arguments(parser)
    add_set_argument(parser)


def execute(args: argparse.Namespace) -> int:
    from bt_mission.analysis.check.checker import Project, check
    from bt_mission.analysis.check.files import CheckedFiles, as_json, as_lines
    from bt_mission.factory import prepare_factory, presets_of
    from bt_mission.loading.factory import Reading
    from bt_mission.loading.inputs import parse_inputs
    from bt_mission.loading.models import read_models
    from bt_mission.treefile.problems import Problem

    models_file = args.write_models and os.path.expanduser(args.write_models)
    if models_file and os.path.lexists(models_file):
        raise InputError("this file exists already: choose another name", Source(models_file))
    factory, config = prepare_factory(args.config, args.plugin, args.trees or ())
    models = read_models(args.models, factory)
    inputs, presets = parse_inputs(args.set), presets_of(factory, config)
    provided = {*presets.keys, *inputs}

    def check_file(read: Reading, project: Project) -> list[Problem]:
        return check(
            factory,
            read,
            models,
            provided,
            config.consumed_keys,
            project=project,
            presets=presets,
            inputs=inputs,
        )

    checked = CheckedFiles(factory, args.files, check_file, args.main_tree)
    for line in [as_json(checked)] if args.format == "json" else as_lines(checked):
        print(line)
    if checked.unusable:
        raise TreeError("\n".join(checked.unusable))
    if models_file:
        emit(checked.project.foreign.as_models(), models_file)
        print(f"Wrote {models_file}", file=sys.stderr)
    return int(any(problem.is_error for problem in checked.found))
