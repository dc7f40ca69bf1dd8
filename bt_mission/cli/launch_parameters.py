"""What the launch files' arguments mean for each process. Needs neither launch nor ROS."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from bt_mission.cli.commands.sim import speed
from bt_mission.cli.launch_arguments import MISSION_ARGUMENTS, parsed
from bt_mission.engine.errors import InputError, suggest
from bt_mission.share import share_path
from bt_mission.sim.world import read_world
from bt_mission.sim.world_mission import mission_for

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
    if values["world"]:
        options.append(f"--world={_file('world', values['world'])}")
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
    parameters: Parameters = {
        "tree": _file("tree", values["tree"] or str(share_path("config/mission.xml"))),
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
    fitted = mission_for(read_world(Path(_file("world", values["world"]))))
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
