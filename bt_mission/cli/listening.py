"""The options of the commands that serve a page."""

import argparse
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bt_mission.ui.web.access import Access

DEFAULT_PORT = 8080


def add_listening_arguments(parser: argparse.ArgumentParser) -> None:
    """The options that say where a page is served."""
    parser.add_argument(
        "--port",
        type=port_number,
        default=DEFAULT_PORT,
        help="0 takes any free one (default: %(default)s)",
    )
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)"
    )
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a further name under which browsers reach it, such as a proxy's; repeatable",
    )


def port_number(text: str) -> int:
    """Parse the value of --port."""
    if not (text.isdecimal() and len(text) <= 5 and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"'{text}' is not a port number from 0 to 65535.")
    return int(text)


def access_of(args: argparse.Namespace, has_edit_token: bool = False) -> "Access":
    """Who may use the page. The token leaves the environment, so that no child inherits it."""
    from bt_mission.ui.web.access import EDIT_TOKEN_VARIABLE, TOKEN_VARIABLE, Access

    token, edit_token = os.environ.pop(TOKEN_VARIABLE, ""), os.environ.pop(EDIT_TOKEN_VARIABLE, "")
    return Access(args.host, token, args.allow_host, edit_token if has_edit_token else None)
