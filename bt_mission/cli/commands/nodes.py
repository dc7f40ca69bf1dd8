"""List the nodes that trees can use, or write them as a palette for Groot2."""

import argparse
import shutil
import sys

from bt_mission.cli.offline import add_factory_arguments, add_output_argument, emit
from bt_mission.engine.errors import InputError, suggest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NODE", help="describe only these, in full")
    parser.add_argument(
        "--format",
        choices=("table", "xml", "markdown"),
        help="xml is the palette for Groot2 (default: xml for an .xml output file, else table)",
    )
    add_output_argument(parser)
    add_factory_arguments(parser, models=False)


def execute(args: argparse.Namespace) -> int:
    from bt_mission.analysis import reference
    from bt_mission.factory import prepare_factory
    from bt_mission.loading.models import palette

    known = prepare_factory(args.config, args.plugin)[0].nodes
    for name in args.names:
        if name not in known:
            raise InputError(f"There is no node '{name}'.{suggest(name, known)}")
    nodes = {name: known[name] for name in args.names} or known
    if args.format == "xml" or (not args.format and (args.output or "").endswith(".xml")):
        text = palette(nodes)
    elif args.names and args.format != "table":
        text = "\n".join(reference.entry(name, cls) for name, cls in nodes.items())
    elif args.format == "markdown":
        text = reference.markdown(nodes)
    else:
        is_terminal = sys.stdout.isatty() and not args.output
        text = reference.table(nodes, shutil.get_terminal_size().columns if is_terminal else 10_000)
    emit(text, args.output)
    return 0
