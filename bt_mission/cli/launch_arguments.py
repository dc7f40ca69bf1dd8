"""The launch files' arguments, and what they mean for each process. Needs no launch or ROS."""

import os
import re
import shlex
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, TypeVar

from bt_mission.cli.commands.sim import fault_interval, fault_seed, robot_count, speed
from bt_mission.cli.commands.vda5050 import require_paho
from bt_mission.cli.fleets import numbered_robots, parse_robots
from bt_mission.cli.listening import port_number
from bt_mission.config.schema import Choice, Item
from bt_mission.config.vda5050 import Address
from bt_mission.engine.errors import InputError, suggest
from bt_mission.share import share_path
from bt_mission.sim.world_file import read_world
from bt_mission.sim.world_mission import mission_for

T = TypeVar("T")

FLAG = ("true", "false")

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

_NOT_WITH_MISSIONS = {
    "tree": "Each job names its own mission",
    "main_tree": "Each job names its own mission",
    "inputs": "Each job is submitted with its own inputs",
    "journal": "Each job gets a journal in the state folder",
    "resume": "Unfinished jobs always go on",
    "start_over": "To drop an unfinished job, use `bt-mission cancel`",
    "autostart": "To hold the queue, call mission/pause",
}


class Argument(NamedTuple):
    """A launch argument. Without choices, it takes any text."""

    default: str
    description: str
    choices: Sequence[str] = ()


MISSION_ARGUMENTS = {
    "tree": Argument("", "The mission's XML or JSON file; empty for the simulation's own"),
    "main_tree": Argument("", "Which of the file's trees to run; empty for the file's own choice"),
    "config": Argument("", "The YAML config; empty for the simulation's, or none with sim:=none"),
    "sim": Argument("builtin", "The simulated robot to start", ("builtin", "gazebo", "none")),
    "world": Argument("", "A world file or a Navigation2 map; empty for the shipped room"),
    "speed": Argument("1", "Simulated seconds per second, as far as the machine keeps up"),
    "faults": Argument("", "The seed of the simulator's random faults; empty for none"),
    "fault_interval": Argument("", "The mean simulated seconds between two; empty for 60"),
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
    "webhook": Argument("", "With web_port, POST the robots' events to this URL"),
    "vda5050_broker": Argument("", "With missions, take a master control's orders at this broker"),
}

FLEET_ARGUMENTS = {
    "robots": Argument("3", "A number N for robot1 to robotN, or namespaces separated by commas"),
    "processes": Argument("1", "How many processes share the robots' missions"),
    **MISSION_ARGUMENTS,
    "namespace": Argument("", "The namespace above the robots' own"),
    "journal": Argument("", "Record the runs: run.db gives run-robot1.db and so on"),
    "state": Argument("", "With missions, the job queues: each robot gets a folder below this one"),
}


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
    for name in ("speed", "faults", "fault_interval"):
        if name in names and values["sim"] == "none":
            raise InputError(f"{name}:= is the simulator's, so it cannot go with sim:=none.")
    if values["fault_interval"] and not values["faults"]:
        raise InputError("fault_interval:= needs random faults, as in faults:=1.")
    if "web_host" in names and not values["web_port"]:
        raise InputError("web_host:= needs the console's port, as in web_port:=8080.")
    if values["webhook"] and not values["web_port"]:
        raise InputError("webhook:= is served by the console, so add a port, as in web_port:=8080.")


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
    if values["vda5050_broker"]:
        # Before launch logs it, with a password that it may hold.
        Address.of(values["vda5050_broker"])
        require_paho()
        if not values["missions"]:
            raise InputError("vda5050_broker:= needs missions:= and state:=, as orders are jobs.")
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


def robot_groups(values: Mapping[str, str]) -> list[list[str]]:
    """The robots of each process, from the fleet's launch arguments. Raises InputError."""
    robots = parsed(values, "robots", parse_robots)
    if values["sim"] != "none" and robots != numbered_robots(len(robots)):
        raise InputError(
            "Simulated robots are named robot1 to robotN: give robots:= a number, or add sim:=none."
        )
    processes = min(parsed(values, "processes", robot_count), len(robots))
    return [robots[first::processes] for first in range(processes)]


def mission_parameters(values: Mapping[str, str]) -> Parameters:
    """Turn checked values into the mission node's parameters. Raises InputError."""
    values = _with_defaults(values)
    simulated, sim_time = values["sim"] != "none", values["use_sim_time"]
    parameters = _for_jobs(values) if values["missions"] else _for_one_tree(values)
    parameters["use_sim_time"] = simulated if sim_time == "auto" else sim_time == "true"
    if values["config"]:
        parameters["config"] = _file("config", values["config"])
    elif simulated:
        # It names the simulated room's places, which mean nothing to another robot's mission.
        parameters["config"] = str(share_path("config/mission.yaml"))
    if values["world"]:
        parameters |= _fitted_to_world(values)
    if plugins := _items(values["plugin"]):
        parameters["plugins"] = plugins
    if values["vda5050_broker"]:
        parameters["master_control"] = True
    if values["watchdog"] != "auto":
        parameters["watchdog"] = values["watchdog"] == "true"
    return parameters


def default_parameters(values: Mapping[str, str]) -> list[str]:
    """Name the parameters that no argument has chosen, which a group's SetParameter may."""
    names = ("tree", "config", "autostart", "use_sim_time")
    return [name for name in names if values[name] == MISSION_ARGUMENTS[name].default]


def simulator_options(values: Mapping[str, str]) -> list[str]:
    """Turn checked values into the options of `bt-mission sim`. Raises InputError."""
    values = _with_defaults(values)
    options = [f"--speed={parsed(values, 'speed', speed)}"]
    for name in ("world", "config"):
        if values[name]:
            options.append(f"--{name}={_file(name, values[name])}")
    if values["faults"]:
        options.append(f"--faults={parsed(values, 'faults', fault_seed)}")
        if values["fault_interval"]:
            options.append(f"--fault-interval={parsed(values, 'fault_interval', fault_interval)}")
    if values["sim"] == "gazebo":
        options.append("--gazebo")
        if values["gui"] == "true":
            options.append("--gui")
    return options


def _with_defaults(values: Mapping[str, str]) -> dict[str, str]:
    return {name: argument.default for name, argument in MISSION_ARGUMENTS.items()} | dict(values)


def _for_jobs(values: Mapping[str, str]) -> Parameters:
    for name, instead in _NOT_WITH_MISSIONS.items():
        if values[name] != MISSION_ARGUMENTS[name].default:
            raise InputError(f"{name}:= cannot go with missions:=, so leave it out. {instead}.")
    if not values["state"]:
        raise InputError("missions:= needs a folder for the job queue, as in state:=~/robot-state.")
    paths = [_file("missions", path, or_folder=True) for path in _items(values["missions"])]
    return {"missions": paths, "state": str(_absolute(values["state"]))}


def _for_one_tree(values: Mapping[str, str]) -> Parameters:
    if values["state"]:
        raise InputError(
            "state:= holds a job queue, so it needs missions:=. To record one tree, use journal:=."
        )
    if values["sim"] == "none" and not values["tree"]:
        raise InputError(
            "sim:=none commands a real robot, so it needs your own mission: give tree:=FILE or "
            "missions:=FOLDER. The default mission is only for the simulated room."
        )
    tree = values["tree"] or str(share_path("config/mission.xml"))
    parameters: Parameters = {
        # A resume needs no file, since the journal holds its tree.
        "tree": str(_absolute(tree)) if values["resume"] == "true" else _file("tree", tree),
        "autostart": values["autostart"] == "true",
    }
    if values["main_tree"]:
        parameters["main_tree"] = values["main_tree"]
    if values["inputs"]:
        parameters["inputs"] = _checked_inputs(values["inputs"])
    return parameters | _for_journal(values)


def _for_journal(values: Mapping[str, str]) -> Parameters:
    flags = [name for name in ("resume", "start_over") if values[name] == "true"]
    if len(flags) > 1:
        raise InputError("resume:=true and start_over:=true exclude each other. Give one of them.")
    if values["journal"]:
        return {"journal": str(_absolute(values["journal"])), **dict.fromkeys(flags, True)}
    if flags:
        raise InputError(f"{flags[0]}:=true needs the run's journal, as in journal:=run.db.")
    return {}


def _checked_inputs(text: str) -> str:
    example = """Write them as in inputs:="laps=3 room='ward a'"."""
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise InputError(f"inputs:={text} cannot be read: {error}. {example}") from None
    for word in words:
        if word.find("=") < 1:
            raise InputError(f"'{word}' in inputs:= is not KEY=VALUE. {example}")
    return text


def _fitted_to_world(values: Mapping[str, str]) -> Parameters:
    """The tree and the configuration for that world, where the user gives none."""
    if values["sim"] == "none":
        raise InputError("world:= describes a simulated room, so it cannot go with sim:=none.")
    config = _file("config", values["config"]) if values["config"] else None
    fitted = mission_for(read_world(_file("world", values["world"]), config))
    files = {"config": fitted.config} | ({} if values["missions"] else {"tree": fitted.tree})
    return {name: path for name, path in files.items() if not values[name]}


def _items(value: str) -> list[str]:
    return [item.strip() for item in value.split(",") if item.strip()]


def _absolute(value: str) -> Path:
    # Shells do not expand a tilde that follows ":=".
    return Path(os.path.expanduser(value)).absolute()


def _file(name: str, value: str, or_folder: bool = False) -> str:
    path, fits = _absolute(value), Path.exists if or_folder else Path.is_file
    if not fits(path):
        hint = suggest(path.name, (each.name for each in path.parent.glob("*") if fits(each)))
        kind = "folder or file" if or_folder else "file"
        raise InputError(f"{name}:={value} names no {kind} ({path}).{hint}")
    return str(path)
