"""Finds the command, prepares ROS if it needs that, and turns errors into exit codes."""

import importlib
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from types import ModuleType
from xml.etree import ElementTree

from bt_mission.cli import commands
from bt_mission.cli.output import tolerate_any_character
from bt_mission.cli.parser import Parser
from bt_mission.engine.errors import InputError, suggest
from bt_mission.portable.steps import SetupError
from bt_mission.portable.wheels import prepare_ros
from bt_mission.share import share_path

_UNUSABLE_INPUT = 2
_ROSDEP = "run 'rosdep install --from-paths src --ignore-src' in the workspace"
_REMEDIES = {
    "rclpy": "ROS 2 was not found. Source its setup.bash, or install bt_mission's 'ros' extra.",
    "nav2_msgs": f"nav2_msgs is not installed: {_ROSDEP}.",
    "control_msgs": f"control_msgs is not installed: {_ROSDEP}.",
    "PIL": f"Pillow, which reads a map's image, is not installed: {_ROSDEP}.",
    "python_qt_binding": (
        "Qt is not installed. With ROS: sudo apt install ros-$ROS_DISTRO-python-qt-binding. "
        "Without, install bt_mission's 'gui' extra, or PyQt6 or PySide6."
    ),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run `bt-mission`, and return its exit code."""
    tolerate_any_character()
    try:
        try:
            return _dispatch(list(sys.argv[1:] if argv is None else argv))
        finally:
            sys.stdout.flush()
    except (InputError, SetupError) as error:
        return _refuse(str(error))
    except ModuleNotFoundError as error:
        if error.name not in _REMEDIES:
            raise
        return _refuse(_REMEDIES[error.name])
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE


def _refuse(message: str) -> int:
    print(f"bt-mission: error: {message}", file=sys.stderr)
    return _UNUSABLE_INPUT


def _dispatch(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in _command_names():
        return _answer_without_command(arguments)
    name, *rest = arguments
    command = _load(name)
    needs_ros = getattr(command, "NEEDS_ROS", False)
    ros_start = rest.index("--ros-args") if needs_ros and "--ros-args" in rest else len(rest)

    parser = Parser(
        prog=f"bt-mission {name}",
        description=command.__doc__,
        epilog="ROS's own arguments follow --ros-args." if needs_ros else None,
    )
    command.add_arguments(parser)
    args = parser.parse_strictly(rest[:ros_start])
    if needs_ros:
        args.ros_args = rest[ros_start:]
        if find_spec("rclpy") is None:
            return _refuse(_REMEDIES["rclpy"])
        prepare_ros()
    return int(command.execute(args))


def _answer_without_command(arguments: list[str]) -> int:
    names = _command_names()
    parser = Parser(prog="bt-mission", usage="%(prog)s COMMAND [ARGUMENT ...]")
    parser.add_argument("--version", action="version", version=f"bt-mission {_version()}")
    if arguments and not arguments[0].startswith("-"):
        parser.error(f"There is no command '{arguments[0]}'.{suggest(arguments[0], names)}")
    summaries = (f"  {name:9} {(_load(name).__doc__ or '').splitlines()[0]}" for name in names)
    parser.description = "\n".join(
        ["Behavior-tree missions for ROS 2 robots.\n\ncommands (each takes --help):", *summaries]
    )
    parser.parse_strictly(arguments[:1])
    parser.print_help(sys.stderr)
    return _UNUSABLE_INPUT


def _command_names() -> list[str]:
    modules = pkgutil.iter_modules(commands.__path__)
    return sorted(each.name.replace("_", "-") for each in modules if not each.name.startswith("_"))


def _load(name: str) -> ModuleType:
    return importlib.import_module(f"{commands.__name__}.{name.replace('-', '_')}")


def _version() -> str | None:
    return ElementTree.parse(share_path("package.xml")).findtext("version")
