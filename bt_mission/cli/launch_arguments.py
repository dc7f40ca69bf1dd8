"""Checks the arguments of the launch files. Needs neither launch nor ROS."""

import re
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.util import find_spec
from typing import NamedTuple, TypeVar

from bt_mission.cli.commands.web import port_number
from bt_mission.config.schema import Choice, Item
from bt_mission.engine.errors import InputError, suggest

T = TypeVar("T")


class Argument(NamedTuple):
    """A launch argument. Without choices, it takes any text."""

    default: str
    description: str
    choices: Sequence[str] = ()


FLAG = ("true", "false")

MISSION_ARGUMENTS = {
    "tree": Argument("", "The mission's XML or JSON file; empty for the simulation's own"),
    "main_tree": Argument("", "Which of the file's trees to run; empty for the file's own choice"),
    "config": Argument("", "The YAML config; empty for the simulation's, or none with sim:=none"),
    "sim": Argument("builtin", "The simulated robot to start", ("builtin", "gazebo", "none")),
    "world": Argument("", "The simulated room's YAML file; empty for the shipped one"),
    "speed": Argument("1", "Simulated seconds per second, as far as the machine keeps up"),
    "gui": Argument("false", "With sim:=gazebo, open Gazebo's window", FLAG),
    "namespace": Argument("", "The robot's namespace, below that of the including group"),
    "rqt": Argument("false", "Open the rqt panel", FLAG),
    "autostart": Argument("true", "Start the mission without waiting for mission/start", FLAG),
    "use_sim_time": Argument("auto", "Follow /clock; auto does unless sim:=none", ("auto", *FLAG)),
    "plugin": Argument("", "Python modules or files that add nodes, separated by commas"),
    "journal": Argument("", "The file that records the run; empty for none"),
    "resume": Argument("false", "Carry on with the unfinished run in the journal", FLAG),
    "start_over": Argument("false", "Set the journal's unfinished run aside", FLAG),
    "inputs": Argument("", "Blackboard values as KEY=VALUE, separated by spaces"),
    "missions": Argument("", "Serve jobs from these folders or files, separated by commas"),
    "state": Argument("", "With missions, the folder for the job queue and its journals"),
    "watchdog": Argument(
        "auto",
        "Stop the robot if the mission node dies or freezes; auto does unless a parameter says no",
        ("auto", *FLAG),
    ),
    "web_port": Argument("", "Serve the console for browsers on this port; empty for none"),
    "web_host": Argument("127.0.0.1", "The console's address; any other needs a token"),
}

# launch itself reads these from the command line.
_OF_LAUNCH = (
    "emulate_tty",
    "launch-prefix",
    "launch-prefix-filter",
    "sigkill_timeout",
    "sigterm_timeout",
)
_NAMESPACE = re.compile(r"/|(/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", re.ASCII)


def check_command_line(command_line: Iterable[str], values: Mapping[str, str]) -> None:
    """Refuse a `name:=value` that is misspelt or would do nothing. Raises InputError.

    A file that includes ours is not held to this, as it may have a `gui` or `speed` of its own.
    """
    names = [item.partition(":=")[0] for item in command_line]
    for name in names:
        if name not in values and name not in _OF_LAUNCH:
            hint = suggest(name, values) or " --show-args lists them."
            raise InputError(f"There is no launch argument '{name}'.{hint}")
    if values["gui"] == "true" and values["sim"] != "gazebo":
        raise InputError(
            "gui:=true opens Gazebo's window, so it needs sim:=gazebo. See also rqt:=."
        )
    if "speed" in names and values["sim"] == "none":
        raise InputError("speed:= is the simulator's, so it cannot go with sim:=none.")
    if "web_host" in names and not values["web_port"]:
        raise InputError("web_host:= needs the console's port, as in web_port:=8080.")


def checked(given: Mapping[str, str], arguments: Mapping[str, Argument]) -> dict[str, str]:
    """Give every argument's value, with choices in lower case. Raises InputError."""
    values = {name: given.get(name, argument.default) for name, argument in arguments.items()}
    for name, argument in arguments.items():
        if argument.choices:
            item = Item(values[name].lower(), f"the launch argument '{name}'")
            values[name] = Choice(argument.choices).read(item)
    if not _NAMESPACE.fullmatch(values.get("namespace", "")):
        raise InputError(
            f"namespace:={values['namespace']} is not a ROS namespace. Use letters, digits and "
            "underscores, with no digit first, as in robot1 or fleet/robot1."
        )
    if values["web_port"]:
        parsed(values, "web_port", port_number)
    return values


def parsed(values: Mapping[str, str], name: str, parse: Callable[[str], T]) -> T:
    """Read a launch argument as the command line reads its option. Raises InputError."""
    try:
        return parse(values[name])
    except ArgumentTypeError as error:
        raise InputError(f"{name}:={values[name]} cannot be used: {error}") from None


def require_rqt() -> None:
    """Say what to install, since rosdep brings rqt only on request. Raises InputError."""
    if not all(map(find_spec, ("rqt_gui", "rqt_gui_py"))):
        raise InputError(
            "rqt:=true needs rqt, which is not installed: "
            "sudo apt install ros-$ROS_DISTRO-rqt-gui ros-$ROS_DISTRO-rqt-gui-py"
        )
