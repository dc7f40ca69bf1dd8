"""Serve the console for browsers, and the HTTP API, for every robot on the ROS graph.

To listen beyond this machine, put a token in the variable BT_MISSION_WEB_TOKEN.
A webhook's URL that holds a secret goes in BT_MISSION_WEBHOOK, where `ps` does not show it.
"""

import argparse
import os
from pathlib import Path

from bt_mission.cli.listening import access_of, add_listening_arguments
from bt_mission.engine.errors import InputError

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


def execute(args: argparse.Namespace) -> int:
    import asyncio

    from bt_mission.ros.context import StopSignals, ros_context
    from bt_mission.ui.web.server import serve
    from bt_mission.ui.web.webhook import Receiver

    access = access_of(args)
    state = args.state
    if state and not state.is_dir():
        raise InputError(f"--state: {state} is not a folder")
    url = os.environ.pop(WEBHOOK_VARIABLE, "") or None
    if args.webhook is not None:
        url = args.webhook
    if args.webhook_state and url is None:
        raise InputError(f"--webhook-state needs --webhook, or the variable {WEBHOOK_VARIABLE}")
    receiver = None if url is None else Receiver.of(url, args.webhook_state)
    signals = StopSignals()
    with ros_context(args.ros_args):
        asyncio.run(
            serve(args.host, args.port, access, state, receiver, lambda: bool(signals.received))
        )
    return 0
