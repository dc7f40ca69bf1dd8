"""Write a schema, with which an editor completes and checks a tree or a YAML file.

The schemas of trees and of the configuration hold your own nodes and sections, so give the options
that you give to `check`.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bt_mission.cli.offline import add_factory_arguments
from bt_mission.engine.errors import InputError, Source

if TYPE_CHECKING:
    from bt_mission.factory import Factory

_NOTE = "Written by `bt-mission schema`. Write it again when your nodes or sections change."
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
    from bt_mission.factory import prepare_factory

    if args.kind == "all" and not args.output:
        raise InputError("'all' writes several files, so name their folder: -o .schemas")
    factory, _ = prepare_factory(args.config, args.plugin, args.trees or ())
    if args.kind == "all":
        paths = {kind: Path(args.output, name) for kind, name in FILES.items()}
        _save({paths[kind]: _schema_text(kind, factory, args.models) for kind in paths})
        print("\n".join(map(str, paths.values())))
    elif args.output:
        _save({Path(args.output): _schema_text(args.kind, factory, args.models)})
    else:
        print(_schema_text(args.kind, factory, args.models), end="")
    return 0


def _schema_text(kind: str, factory: "Factory", model_files: Sequence[str]) -> str:
    from bt_mission.analysis.rules import Rules
    from bt_mission.analysis.scenario import Scenario
    from bt_mission.analysis.xsd import tree_schema, vocabulary_of
    from bt_mission.config.json_schema import DRAFT
    from bt_mission.config.schema import Record
    from bt_mission.factory import config_schema
    from bt_mission.loading.models import read_models
    from bt_mission.sim.world_file import WorldFile

    if kind == "tree":
        return tree_schema(vocabulary_of(factory, read_models(model_files, factory)), _NOTE)
    records = {"scenario": Scenario, "rules": Rules, "world": WorldFile}
    body = config_schema(factory) if kind == "config" else Record(records[kind]).json_schema()
    head = {"$schema": DRAFT, "$comment": _NOTE}
    return json.dumps(head | body, indent=2) + "\n"


def _save(texts: Mapping[Path, str]) -> None:
    """Only an earlier schema is overwritten. Raises InputError."""
    try:
        for path in texts:
            old = path.read_bytes() if path.is_file() else b""
            if old and b"`bt-mission schema`" not in old:
                problem = "this file is not one of our schemas. Remove it, or choose another name"
                raise InputError(problem, Source(str(path)))
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", Source(str(path))) from None
