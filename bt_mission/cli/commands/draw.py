"""Draw a tree as text, as Graphviz's DOT or as SVG.

It draws every file that parses. Of several trees that no other calls, it draws all.
"""

import argparse
import sys
from pathlib import Path

from bt_mission.cli.offline import (
    add_factory_arguments,
    add_main_tree_argument,
    add_output_argument,
    emit,
)
from bt_mission.engine.errors import InputError

_BY_SUFFIX = {".svg": "svg", ".dot": "dot", ".gv": "dot", ".txt": "text", "": "text"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tree", metavar="TREE", help="an XML or JSON tree file, or a .btproj")
    parser.add_argument(
        "--format",
        choices=("text", "dot", "svg"),
        help="default: by the output file's suffix, or else text",
    )
    add_main_tree_argument(parser)
    add_output_argument(parser)
    add_factory_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    from bt_mission.analysis.drawing import FORMATS, outlines_of
    from bt_mission.factory import prepare_factory
    from bt_mission.loading.models import read_models

    chosen = args.format or _BY_SUFFIX.get(Path(args.output or "").suffix.lower())
    if chosen is None:
        raise InputError(f"'{args.output}' does not end in .svg, .dot or .txt, so give --format.")
    factory, _ = prepare_factory(args.config, args.plugin, args.trees or ())
    models = read_models(args.models, factory)
    read = factory.bt_file_reading(args.tree)
    outlines, warnings = outlines_of(factory, read, models, args.main_tree)
    for warning in warnings:
        print(warning, file=sys.stderr)
    emit(FORMATS[chosen](outlines), args.output)
    return 0
