"""The mission node's parameters."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from bt_mission.config.schema import Item, Kind, Number, kind_of
from bt_mission.engine.errors import InputError, nearest
from bt_mission.ros.rclpy_internals import given_parameters


class _Parameter(NamedTuple):
    """How one of the node's parameters is declared and checked."""

    default: Any
    description: str
    read_only: bool = False
    # Without one, the default's type decides.
    kind: Kind | None = None


_PARAMETERS = {
    "tree": _Parameter("", "The tree file. Read at each start."),
    "main_tree": _Parameter("", "Which of its trees to run; empty for the file's own choice."),
    "inputs": _Parameter([], "Blackboard values as KEY=VALUE. Read at each start."),
    "journal": _Parameter("", "The run journal's file; empty for none. Read at each start."),
    "resume": _Parameter(False, "The next start continues the journal's run."),
    "start_over": _Parameter(False, "The next start sets the journal's unfinished run aside."),
    "persist": _Parameter(False, "Resume the journal if it is unfinished; a signal leaves it so."),
    "missions": _Parameter([], "Folders or files of missions to serve as jobs.", read_only=True),
    "state": _Parameter("", "The folder that holds the job queue.", read_only=True),
    "master_control": _Parameter(
        False, "A master control will take the robot, so nothing else may move it.", read_only=True
    ),
    "breakpoints": _Parameter([], "Nodes to pause before: names, or # and a position."),
    "config": _Parameter("", "The configuration file.", read_only=True),
    "plugins": _Parameter([], "Modules or .py files that register leaves.", read_only=True),
    "trees": _Parameter([], "Folders or files whose trees can be called.", read_only=True),
    "autostart": _Parameter(True, "Start a mission as soon as the node is up.", read_only=True),
    "watchdog": _Parameter(True, "Start a watchdog, unless one guards the node.", read_only=True),
    "tick_rate": _Parameter(
        10.0,
        "Ticks a second of steady time, 0.01 to 1000.",
        read_only=True,
        kind=Number(least=0.01, most=1000),
    ),
    "groot_port": _Parameter(
        0,
        "The port for Groot2; 0 for none.",
        read_only=True,
        kind=Number(whole=True, least=0, most=65534),
    ),
    "groot_host": _Parameter("127.0.0.1", "The address that Groot2's port is on.", read_only=True),
}
_PATHS = ("tree", "journal", "missions", "state", "config", "plugins", "trees")


def declare_parameters(node: Node, defaults: Mapping[str, Any]) -> None:
    """Declare and check them all. `defaults` come from the command line; ROS's overrides win."""
    for name, (default, description, read_only, _) in _PARAMETERS.items():
        # Dynamic, so that 20 passes for 20.0, and since an empty list has no type.
        descriptor = ParameterDescriptor(
            description=description, read_only=read_only, dynamic_typing=True
        )
        value = defaults.get(name, default)
        node.declare_parameter(name, "" if value == [] else value, descriptor)
        parameter(node, name)
    _refuse_near_misses(given_parameters(node))


def _refuse_near_misses(given: Iterable[str]) -> None:
    """A shared parameter file may hold other nodes' names, so only a near miss is an error."""
    known = {*_PARAMETERS, "use_sim_time"}
    for name in set(given) - known:
        if meant := nearest(name, known, cutoff=0.85):
            raise InputError(f"there is no parameter '{name}'. Did you mean '{meant}'?")


def parameter(node: Node, name: str) -> Any:
    """A parameter's checked value, with `~` expanded in paths. Raises InputError."""
    value = checked_value(name, node.get_parameter(name).value)
    if name not in _PATHS:
        return value
    return (
        os.path.expanduser(value) if isinstance(value, str) else [*map(os.path.expanduser, value)]
    )


def checked_value(name: str, value: Any) -> Any:
    """The value in its proper type. Raises InputError. Others' parameters pass as they are."""
    if name not in _PARAMETERS:
        return value
    default, _, _, kind = _PARAMETERS[name]
    if isinstance(default, list):
        return _words(name, value)
    return (kind or kind_of(type(default))).read(Item(value, f"the parameter '{name}'"))


def _words(name: str, value: Any) -> list[str]:
    try:
        words = shlex.split(value) if isinstance(value, str) else list(value or ())
    except (ValueError, TypeError):
        words = [value, None]
    if not all(isinstance(word, str) for word in words):
        raise InputError(f"the parameter '{name}' must be a list of texts, not {value!r}")
    return [word for word in words if word]
