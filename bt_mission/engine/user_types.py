"""Enums, dataclasses and named tuples, taken apart and put together by their class's name.

A user's class is named by its module, and one of ours by what it gives `stored_as`. A name is
only looked up among the modules that are loaded already, and no constructor runs.
"""

from __future__ import annotations

import dataclasses
import os
import sys
from collections.abc import Callable
from enum import Enum, Flag
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)
_CLASSES: dict[str, type] = {}
_NAMES: dict[type, str] = {}


def stored_as(name: str) -> Callable[[_Class], _Class]:
    """Let a class of ours be stored under `name`. The class may then move; the name must stay."""

    def register(cls: _Class) -> _Class:
        _CLASSES[name], _NAMES[cls] = cls, name
        return cls

    return register


def is_ours(cls: type) -> bool:
    """Whether this package defines the class, in whichever module."""
    return cls.__module__.partition(".")[0] == "bt_mission"


def split_member(value: Any) -> list[Any] | None:
    """An enum member's class and name, or None for any other value."""
    if not isinstance(value, Enum):
        return None
    # Flags that are combined have no name of their own.
    return [_name_of(type(value)), value.value if isinstance(value, Flag) else value.name]


def join_member(class_name: str, member: str | int) -> Any:
    """The enum member that `split_member` took apart. Raises ValueError."""
    cls = _class_named(class_name)
    if issubclass(cls, Flag) and type(member) is int:
        return cls(member)
    if not issubclass(cls, Enum) or member not in cls.__members__:
        raise ValueError(f"{cls.__name__} has no member {member!r}")
    return cls[str(member)]


def split_record(value: Any) -> tuple[str, dict[str, Any]] | None:
    """A dataclass's or named tuple's class and fields, or None for any other value."""
    cls = type(value)
    if _is_named_tuple(cls):
        return _name_of(cls), value._asdict()
    if not _is_plain_dataclass(cls):
        return None
    names = (field.name for field in dataclasses.fields(cls))
    fields = {name: getattr(value, name) for name in names if hasattr(value, name)}
    # What `__post_init__` has added belongs to it too.
    return _name_of(cls), fields | getattr(value, "__dict__", {})


def join_record(class_name: str, fields: dict[str, Any]) -> Any:
    """The value that `split_record` took apart. A new field of its class takes its default."""
    cls = _class_named(class_name)
    if _is_named_tuple(cls):
        given = cls._field_defaults | fields
        if given.keys() != set(cls._fields):
            raise ValueError(f"the fields of {cls.__name__} have changed")
        return tuple.__new__(cls, [given[name] for name in cls._fields])
    if not _is_plain_dataclass(cls):
        raise ValueError(f"{cls.__name__} is not a dataclass")
    record = object.__new__(cls)
    for field in dataclasses.fields(cls):
        if field.name in fields:
            object.__setattr__(record, field.name, fields.pop(field.name))
        elif field.default is not dataclasses.MISSING:
            object.__setattr__(record, field.name, field.default)
        elif field.default_factory is not dataclasses.MISSING:
            object.__setattr__(record, field.name, field.default_factory())
        elif field.init:
            raise ValueError(f"{cls.__name__} has a new field '{field.name}' without a default")
    if fields:
        vars(record).update(fields)
    return record


def _is_named_tuple(cls: Any) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_field_defaults")


def _is_plain_dataclass(cls: Any) -> bool:
    """Whether it holds only its fields, as one that derives from a list does not."""
    return dataclasses.is_dataclass(cls) and cls.__new__ is object.__new__


def _name_of(cls: type) -> str:
    if cls in _NAMES:
        return _NAMES[cls]
    if is_ours(cls):
        raise ValueError(f"bt_mission's own class {cls.__name__} has no name to be stored as")
    name = f"{cls.__module__}:{_file_of(sys.modules.get(cls.__module__))}:{cls.__qualname__}"
    if _member_of(sys.modules.get(cls.__module__), cls.__qualname__) is not cls:
        raise ValueError(f"the class {cls.__name__} is not defined at the top of a loaded module")
    return name


def _class_named(name: str) -> Any:
    if name in _CLASSES:
        return _CLASSES[name]
    if ":" not in name:
        raise ValueError(f"bt_mission has no class that is stored as {name}")
    module, file, qualified = name.split(":")
    if module in sys.modules:
        found = {_member_of(sys.modules[module], qualified)}
    else:
        # A plugin's module is named after its path, which may have changed.
        others = (each for each in list(sys.modules.values()) if file and _file_of(each) == file)
        found = {_member_of(each, qualified) for each in others}
    found.discard(None)
    if len(found) != 1:
        raise ValueError(f"the class {qualified} of {file or module} is not loaded; is its plugin?")
    return found.pop()


def _file_of(module: Any) -> str:
    return os.path.basename(getattr(module, "__dict__", {}).get("__file__") or "").replace(":", "")


def _member_of(module: Any, qualified: str) -> type | None:
    # Not getattr, by which a module can import more.
    for step in qualified.split("."):
        module = getattr(module, "__dict__", {}).get(step)
    return module if isinstance(module, type) else None
