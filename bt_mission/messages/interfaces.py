"""ROS's interface types by name: their fields, constants and error codes. Needs no rclpy."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from bt_mission.engine.errors import suggest

_TYPE_NAME = re.compile(r"([a-z][a-z0-9_]*)/(?:(msg|srv|action)/)?([A-Z]\w*)", re.ASCII)
_NAME = re.compile(r"(~/|/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
_SEQUENCE = re.compile(r"sequence<(.+?)(?:, *(\d+))?>$")
_ARRAY = re.compile(r"(.+)\[(\d+)\]$")
_EXAMPLES = {
    "msg": "std_msgs/msg/String",
    "srv": "std_srvs/srv/Trigger",
    "action": "nav2_msgs/action/NavigateToPose",
}


class NotInstalledError(ValueError):
    """The package of an interface is not on this machine, so nothing can be said about it."""


class Field(NamedTuple):
    """The type of a message's field. `base` is a primitive's IDL name, or `package/Name`."""

    base: str
    many: bool = False
    length: int | None = None
    limit: int | None = None

    @property
    def is_message(self) -> bool:
        return "/" in self.base


def is_message(item: Any) -> bool:
    """True for a message, and for a message's class."""
    return hasattr(item, "get_fields_and_field_types")


def name_of(interface: type) -> str:
    """An interface class's name, as `package/kind/Name`."""
    package, kind = interface.__module__.split(".")[:2]
    return f"{package}/{kind}/{interface.__name__}"


@cache
def interface_type(name: str, kind: str) -> Any:
    """The class that `package/kind/Name` stands for. Raises ValueError if there is none."""
    match = _TYPE_NAME.fullmatch(name)
    if match is None or match[2] not in (None, kind):
        raise ValueError(f"'{name}' is not a type name of the form {_EXAMPLES[kind]}")
    package, _, short_name = match.groups()
    if not _is_generated(package, kind):
        raise NotInstalledError(
            f"type '{name}' is not installed: no package '{package}' with {kind} types was found. "
            "Install it, or source its workspace."
        )
    try:
        module = import_module(f"{package}.{kind}")
    except ImportError as error:
        raise NotInstalledError(f"type '{name}' cannot be loaded: {error}") from None
    if not isinstance(getattr(module, short_name, None), type):
        names = [known for known in dir(module) if known[0].isupper()]
        raise ValueError(f"{package} has no {kind} '{short_name}'.{suggest(short_name, names)}")
    return getattr(module, short_name)


def _is_generated(package: str, kind: str) -> bool:
    """Look before importing: a type name in a tree file must not run arbitrary modules."""
    try:
        spec = find_spec(package)
    except ValueError:
        return False
    if spec is None or not spec.submodule_search_locations:
        return False
    for folder in spec.submodule_search_locations:
        for module in Path(folder, kind).glob("_[a-z]*.py"):
            with module.open("rb") as file:
                if b"generated from rosidl_generator_py" in file.readline():
                    return True
    return False


@cache
def fields_of(message_type: Any) -> dict[str, Field]:
    """A message type's fields by name."""
    return {
        name: _parse_field(text) for name, text in message_type.get_fields_and_field_types().items()
    }


def _parse_field(text: str) -> Field:
    if match := _SEQUENCE.match(text):
        return Field(match[1], many=True, limit=int(match[2]) if match[2] else None)
    if match := _ARRAY.match(text):
        return Field(match[1], many=True, length=int(match[2]))
    return Field(text)


def field_of(message_type: Any, name: str) -> Field:
    """One field of a message type. Raises ValueError, which names the others."""
    fields = fields_of(message_type)
    if name not in fields:
        hint = suggest(name, fields) or f" Its fields: {', '.join(fields) or 'none'}."
        raise ValueError(f"{name_of(message_type)} has no field '{name}'.{hint}")
    return fields[name]


def field_at(message_type: Any, path: str) -> Field:
    """The field that a dotted path leads to. A number in the path picks an item of a list."""
    package, _, short_name = name_of(message_type).split("/")
    field = Field(f"{package}/{short_name}")
    owner = message_type
    for step in path.split("."):
        if field.many and step.isdigit():
            field = Field(field.base)
        elif field.is_message and not field.many:
            field = field_of(owner or interface_type(field.base, "msg"), step)
        else:
            raise ValueError(f"'{path}' goes on to '{step}' where there are no fields")
        owner = None
    return field


def value_at(message: Any, path: str) -> Any:
    """What a dotted path leads to; the message itself for an empty path."""
    if not path:
        return message
    value = message
    for step in path.split("."):
        value = value[int(step)] if step.isdigit() else getattr(value, step)
    # NumPy scalars and arrays would surprise scripts and could not be journaled.
    return value.tolist() if hasattr(value, "tolist") else value


def checked_name(name: str) -> str:
    """The name, if it is valid for a topic, service or action. Raises ValueError."""
    if not _NAME.fullmatch(name) or len(name) > 200:
        raise ValueError(
            f"{name[:80]!r} is not a ROS name: it takes letters, digits, '_' and single '/', "
            "and no part starts with a digit"
        )
    return name


_PLANNING = (
    "UNKNOWN INVALID_PLANNER TF_ERROR START_OUTSIDE_MAP GOAL_OUTSIDE_MAP START_OCCUPIED "
    "GOAL_OCCUPIED TIMEOUT NO_VALID_PATH"
)
_NAVIGATING = "UNKNOWN FAILED_TO_LOAD_BEHAVIOR_TREE TF_ERROR TIMEOUT"
# Navigation2 passes on the code of whichever of its servers failed. Each numbers its own from
# a first code. They are listed here, since the generated nav2_msgs has only some of the actions.
_NAV2_RANGES = {
    100: "UNKNOWN INVALID_CONTROLLER TF_ERROR INVALID_PATH PATIENCE_EXCEEDED "
    "FAILED_TO_MAKE_PROGRESS NO_VALID_CONTROL CONTROLLER_TIMED_OUT",
    200: _PLANNING,
    300: f"{_PLANNING} NO_VIAPOINTS_GIVEN",
    400: "UNKNOWN TF_ERROR NO_VALID_GRAPH INDETERMINANT_NODES_ON_GRAPH TIMEOUT NO_VALID_ROUTE "
    "OPERATION_FAILED INVALID_EDGE_SCORER_USE",
    500: "UNKNOWN INVALID_SMOOTHER TIMEOUT SMOOTHED_PATH_IN_COLLISION FAILED_TO_SMOOTH_PATH "
    "INVALID_PATH",
    600: "UNKNOWN TASK_EXECUTOR_FAILED NO_VALID_WAYPOINTS STOP_ON_MISSED_WAYPOINT",
    700: "UNKNOWN TIMEOUT TF_ERROR COLLISION_AHEAD",
    710: "UNKNOWN TIMEOUT TF_ERROR INVALID_INPUT COLLISION_AHEAD",
    720: "UNKNOWN TIMEOUT TF_ERROR COLLISION_AHEAD INVALID_INPUT",
    730: "UNKNOWN TIMEOUT TF_ERROR",
    740: "UNKNOWN TIMEOUT",
    901: "DOCK_NOT_IN_DB DOCK_NOT_VALID FAILED_TO_STAGE FAILED_TO_DETECT_DOCK FAILED_TO_CONTROL "
    "FAILED_TO_CHARGE TIMEOUT",
    999: "UNKNOWN",
    9000: _NAVIGATING,
    9100: _NAVIGATING,
}
_NAV2_CODES = {
    code: name
    for first, names in _NAV2_RANGES.items()
    for code, name in enumerate(names.split(), first)
}


def constants_of(message_type: type) -> dict[str, Any]:
    """A message type's constants by name."""
    names = (name for name in dir(message_type) if name.isupper() and "__" not in name)
    values = {name: getattr(message_type, name) for name in names}
    return {name: value for name, value in values.items() if isinstance(value, int | float | str)}


def constant_name(message: Any, value: Any) -> str:
    """The name of the message's constant with that value. Empty unless exactly one has it."""
    names = [name for name, each in constants_of(type(message)).items() if each == value]
    return names[0] if len(names) == 1 else ""


def error_name(reply: Any) -> str:
    """The name of a reply's `error_code`; empty if it has none, or that is 0 or unknown."""
    code = getattr(reply, "error_code", 0)
    if hasattr(code, "val"):  # MoveIt's is a message, with constants of its own.
        reply, code = code, code.val
    if not isinstance(code, int) or not code:
        return ""
    name = constant_name(reply, code)
    if not name and type(reply).__module__.startswith("nav2_msgs."):
        return _NAV2_CODES.get(code, "")
    return name
