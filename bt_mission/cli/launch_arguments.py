"""Checks the arguments of the launch files. Needs neither launch nor ROS."""

import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from bt_mission.engine.errors import InputError, suggest
from bt_mission.parsing.schema import Choice, Item
from bt_mission.share import share_path
from bt_mission.sim.world import read_world
from bt_mission.sim.world_mission import mission_for


class Argument(NamedTuple):
    """A launch argument. Without choices, it takes any text."""

    default: str
    description: str
    choices: Sequence[str] = ()


FLAG = ("true", "false")

MISSION_ARGUMENTS = {
    "tree": Argument("", "The mission's XML or JSON file; empty for the default mission"),
    "config": Argument(
        "", "The YAML config; empty for the shipped one, or for none with a tree and sim:=none"
    ),
    "sim": Argument("builtin", "The simulated robot to start", ("builtin", "gazebo", "none")),
    "world": Argument("", "The simulated room's YAML file; empty for the shipped one"),
    "namespace": Argument("", "The robot's namespace"),
    "rqt": Argument("false", "Open the rqt panel", FLAG),
    "autostart": Argument("true", "Start the mission without waiting for mission/start", FLAG),
    "use_sim_time": Argument("auto", "Follow /clock; auto does unless sim:=none", ("auto", *FLAG)),
    "plugin": Argument("", "Python modules or files that add nodes, separated by commas"),
    "journal": Argument("", "The file that records the run; empty for none"),
    "resume": Argument("false", "Carry on with the unfinished run in the journal", FLAG),
    "watchdog": Argument("false", "Stop the robot if the mission node dies or freezes", FLAG),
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

Parameters = dict[str, str | bool | list[str]]


def refuse_unknown(command_line: Iterable[str], arguments: Mapping[str, Argument]) -> None:
    """Refuse a misspelt `name:=value`, which launch would silently ignore."""
    for name in (item.partition(":=")[0] for item in command_line):
        if name not in arguments and name not in _OF_LAUNCH:
            hint = suggest(name, arguments) or " --show-args lists them."
            raise InputError(f"There is no launch argument '{name}'.{hint}")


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
    return values


def mission_parameters(values: Mapping[str, str]) -> Parameters:
    """Turn checked values into the mission node's parameters. Raises InputError."""
    values = {name: argument.default for name, argument in MISSION_ARGUMENTS.items()} | {**values}
    simulated = values["sim"] != "none"
    sim_time = values["use_sim_time"]
    parameters: Parameters = {
        "tree": _file("tree", values["tree"] or str(share_path("config/mission.xml"))),
        "autostart": values["autostart"] == "true",
        "use_sim_time": simulated if sim_time == "auto" else sim_time == "true",
    }
    if values["config"]:
        parameters["config"] = _file("config", values["config"])
    elif simulated or not values["tree"]:
        # It names the simulated room's places, which mean nothing to another robot's mission.
        parameters["config"] = str(share_path("config/mission.yaml"))
    if values["world"]:
        parameters |= _fitted_to_world(values)
    if plugins := [name.strip() for name in values["plugin"].split(",") if name.strip()]:
        parameters["plugins"] = plugins
    if values["journal"]:
        parameters["journal"] = str(Path(values["journal"]).expanduser().absolute())
    if values["resume"] == "true":
        if not values["journal"]:
            raise InputError("resume:=true needs the run's journal, as in journal:=run.db.")
        parameters["resume"] = True
    return parameters


def simulator_options(values: Mapping[str, str]) -> list[str]:
    return [f"--world={_file('world', values['world'])}"] if values["world"] else []


def _fitted_to_world(values: Mapping[str, str]) -> Parameters:
    """The tree and the configuration for that world, where the user gives none."""
    if values["sim"] == "none":
        raise InputError("world:= describes a simulated room, so it cannot go with sim:=none.")
    fitted = mission_for(read_world(Path(_file("world", values["world"]))))
    files = {"tree": fitted.tree, "config": fitted.config}
    return {name: path for name, path in files.items() if not values[name]}


def require_rqt() -> None:
    """Say what to install, since rosdep brings rqt only on request. Raises InputError."""
    if not all(map(find_spec, ("rqt_gui", "rqt_gui_py"))):
        raise InputError(
            "rqt:=true needs rqt, which is not installed: "
            "sudo apt install ros-$ROS_DISTRO-rqt-gui ros-$ROS_DISTRO-rqt-gui-py"
        )


def _file(name: str, value: str) -> str:
    # Shells do not expand a tilde that follows ":=".
    path = Path(value).expanduser().absolute()
    if not path.is_file():
        hint = suggest(path.name, (each.name for each in path.parent.glob("*") if each.is_file()))
        raise InputError(f"{name}:={value} names no file ({path}).{hint}")
    return str(path)
