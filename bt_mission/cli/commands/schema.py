"""Write a schema, with which an editor completes and checks a tree or a YAML file.

The schemas of trees and of the configuration hold your own nodes and sections, so give the options
that you give to `check`.
"""

import argparse

from bt_mission.cli.offline import add_factory_arguments
from bt_mission.engine.errors import InputError

FILES = {
    "tree": "tree.xsd",
    "config": "config.schema.json",
    "scenario": "scenario.schema.json",
    "rules": "rules.schema.json",
    "world": "world.schema.json",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "kind",
        nargs="?",
        default="tree",
        choices=(*FILES, "all"),
        help="which file's schema (default: tree)",
    )
    parser.add_argument(
        "-o", "--output", metavar="PATH", help="write to this file or, with 'all', this folder"
    )
    add_factory_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    from pathlib import Path

    from bt_mission.cli.schemas import save_schemas, schema_text
    from bt_mission.factory import prepare_factory

    if args.kind == "all" and not args.output:
        raise InputError("'all' writes several files, so name their folder: -o .schemas")
    factory, _ = prepare_factory(args.config, args.plugin, args.trees or ())
    if args.kind == "all":
        paths = {kind: Path(args.output, name) for kind, name in FILES.items()}
        save_schemas({paths[kind]: schema_text(kind, factory, args.models) for kind in paths})
        print("\n".join(map(str, paths.values())))
    elif args.output:
        save_schemas({Path(args.output): schema_text(args.kind, factory, args.models)})
    else:
        print(schema_text(args.kind, factory, args.models), end="")
    return 0
