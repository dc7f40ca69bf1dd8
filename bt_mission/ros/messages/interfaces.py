"""ROS interface types by name, and the types of their fields. Needs no rclpy."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from bt_mission.engine.errors import suggest

_TYPE_NAME = re.compile(r"([a-z][a-z0-9_]*)/(?:(msg|srv|action)/)?([A-Z]\w*)", re.ASCII)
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
    """`base` is a primitive's IDL name or a message's `package/Name`."""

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
    for folder in (spec.submodule_search_locations or []) if spec else []:
        for module in Path(folder, kind).glob("_[a-z]*.py"):
            with module.open("rb") as file:
                if b"generated from rosidl_generator_py" in file.readline():
                    return True
    return False


@cache
def fields_of(message_type: Any) -> dict[str, Field]:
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
    value = message
    for step in path.split(".") if path else ():
        value = value[int(step)] if step.isdigit() else getattr(value, step)
    # NumPy scalars and arrays would surprise scripts and could not be journaled.
    return value.tolist() if hasattr(value, "tolist") else value
