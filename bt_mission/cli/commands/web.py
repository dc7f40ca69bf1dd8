"""Serve the console for browsers, and the HTTP API, for every robot on the ROS graph.

To listen beyond this machine, put a token in the variable BT_MISSION_WEB_TOKEN.
A webhook's URL that holds a secret goes in BT_MISSION_WEBHOOK, where `ps` does not show it.
The editor of --edit takes only the token in BT_MISSION_EDIT_TOKEN.
"""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from bt_mission.cli.listening import access_of, add_listening_arguments
from bt_mission.engine.errors import InputError

if TYPE_CHECKING:
    from bt_mission.ui.web.editor.editor import Editor
    from bt_mission.ui.web.editor.publications import Publications

NEEDS_ROS = True
WEBHOOK_VARIABLE = "BT_MISSION_WEBHOOK"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_listening_arguments(parser)
    parser.add_argument(
        "--state",
        type=Path,
        metavar="DIR",
        help="the robot's state folder, if this machine has it under another path than the robot",
    )
    parser.add_argument("--webhook", metavar="URL", help="POST each of the robots' events there")
    parser.add_argument(
        "--webhook-state",
        type=Path,
        metavar="FILE",
        help="where to note what the webhook has taken (default: in ~/.local/state/bt_mission)",
    )
    add = parser.add_argument
    add("--edit", nargs="+", metavar="MISSIONS", help="edit the missions that `serve` was given")
    add("--config", metavar="FILE", help="with --edit: the configuration, for its places")
    add(
        "--plugin",
        action="append",
        default=[],
        metavar="MODULE",
        help="with --edit: as for `serve`",
    )
    add("--rules", metavar="PATH", help="with --edit: a rules file, or a folder of NAME.rules.yaml")


def execute(args: argparse.Namespace) -> int:
    import asyncio

    from bt_mission.ros.context import StopSignals, ros_context
    from bt_mission.ui.web.server import serve
    from bt_mission.ui.web.webhook import Receiver

    access = access_of(args, has_edit_token=bool(args.edit))
    state = args.state
    if state and not state.is_dir():
        raise InputError(f"--state: {state} is not a folder")
    url = os.environ.pop(WEBHOOK_VARIABLE, "") or None
    if args.webhook is not None:
        url = args.webhook
    if args.webhook_state and url is None:
        raise InputError(f"--webhook-state needs --webhook, or the variable {WEBHOOK_VARIABLE}")
    receiver = None if url is None else Receiver.of(url, args.webhook_state)
    editing = _editing(args)
    signals = StopSignals()
    with ros_context(args.ros_args):
        asyncio.run(
            serve(
                args.host,
                args.port,
                access,
                state,
                receiver,
                lambda: bool(signals.received),
                editing,
            )
        )
    return 0


def _editing(args: argparse.Namespace) -> "tuple[Editor, Publications] | None":
    """Only the command line names the files, so that no robot on the graph can name others."""
    if not args.edit:
        if args.config or args.plugin or args.rules:
            raise InputError("--config, --plugin and --rules need --edit")
        return None
    from bt_mission.loading.catalog import existing
    from bt_mission.ui.web.editor.disk import DraftStore, Folders
    from bt_mission.ui.web.editor.editor import Editor
    from bt_mission.ui.web.editor.project import Options
    from bt_mission.ui.web.editor.publications import Publications
    from bt_mission.ui.web.editor.workspace import Workspace

    folders = Folders(list(map(existing, args.edit)), args.config)
    publications = Publications(folders)
    workspace = Workspace(folders, DraftStore(publications.folder / "drafts"), publications)
    options = Options(args.config, args.plugin, rules=args.rules and existing(args.rules))
    return Editor(workspace, options), publications
