"""Edit tree files in a browser, and see them checked and proved as you go.

It needs no ROS. A save changes only the bytes that were edited.
To listen beyond this machine, put a token in the variable BT_MISSION_WEB_TOKEN.
"""

import argparse

from bt_mission.cli.listening import access_of, add_listening_arguments
from bt_mission.cli.offline import add_factory_arguments, add_main_tree_argument, add_set_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a tree file, which may be new, or a folder")
    add("--rules", metavar="PATH", help="a rules file, or a folder with NAME.rules.yaml files")
    add_listening_arguments(parser)
    add_main_tree_argument(parser)
    add_factory_arguments(parser)
    add_set_argument(parser)


def execute(args: argparse.Namespace) -> int:
    import asyncio

    from bt_mission.loading.catalog import existing
    from bt_mission.ui.web.editor.disk import DiskSaver, DraftStore, Folders
    from bt_mission.ui.web.editor.editor import Editor
    from bt_mission.ui.web.editor.project import Options
    from bt_mission.ui.web.editor.server import serve
    from bt_mission.ui.web.editor.workspace import Workspace

    access = access_of(args)
    options = Options(
        config=args.config,
        plugins=args.plugin,
        trees=args.trees or (),
        models=args.models,
        values=args.set,
        main_tree=args.main_tree,
        rules=args.rules and existing(args.rules),
    )
    editor = Editor(Workspace(Folders(args.paths, args.config), DraftStore(), DiskSaver()), options)
    asyncio.run(serve(editor, args.host, args.port, access))
    return 0
