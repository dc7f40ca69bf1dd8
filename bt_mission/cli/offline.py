"""What the commands that need no ROS have in common."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from bt_mission.engine.errors import InputError, Source

if TYPE_CHECKING:
    from bt_mission.analysis.harness import Subject


def add_factory_arguments(parser: argparse.ArgumentParser, *, models: bool = True) -> None:
    parser.add_argument(
        "--plugin",
        action="append",
        default=[],
        metavar="MODULE",
        help="a module or .py file that registers nodes (repeatable)",
    )
    parser.add_argument("--config", metavar="FILE", help="the mission's YAML configuration")
    if models:
        add_trees_argument(parser)
        parser.add_argument(
            "--models",
            action="append",
            default=[],
            metavar="FILE",
            help="an XML file whose TreeNodesModel describes foreign nodes (repeatable)",
        )


def add_trees_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--trees",
        action="append",
        metavar="PATH",
        help="a folder or file whose trees can be called without <include> (repeatable)",
    )


def add_set_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a blackboard value that the mission starts with (repeatable)",
    )


def add_main_tree_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--main-tree", default="", metavar="ID", help="which of the file's trees to take"
    )


def add_subject_arguments(parser: argparse.ArgumentParser) -> None:
    """The options that `subject_of` reads, besides `tree`."""
    add_main_tree_argument(parser)
    add_factory_arguments(parser)
    add_set_argument(parser)


def subject_of(args: argparse.Namespace) -> "Subject":
    """The tree that `dry-run` or `verify` is to examine."""
    from bt_mission.analysis.harness import Subject
    from bt_mission.factory import prepare_factory, presets_of
    from bt_mission.loading.inputs import parse_inputs
    from bt_mission.loading.models import read_models

    factory, config = prepare_factory(args.config, args.plugin, args.trees or ())
    read, models = factory.bt_file_reading(args.tree), read_models(args.models, factory)
    presets = presets_of(factory, config)
    return Subject(factory, read, models, args.main_tree, presets, parse_inputs(args.set))


def add_output_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="write to this file")


def emit(text: str, output: str | None) -> None:
    """Print the text, or write it to a file. A mission's own files are never overwritten."""
    if output is None:
        print(text, end="")
        return
    path = Path(output)
    try:
        old = path.read_bytes().replace(b"\0", b"") if path.is_file() else b""
        if b"<BehaviorTree" in old or path.suffix in (".json", ".js", ".yaml", ".yml", ".py"):
            raise InputError(
                "this would take the place of a tree, config or plugin", Source(output)
            )
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", Source(output)) from None
