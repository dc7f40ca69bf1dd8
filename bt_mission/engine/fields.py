"""The fields of a value, as scripts and `{key.field}` read them."""

import dataclasses
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from bt_mission.engine.errors import suggest

MAX_DEPTH = 32


def is_path(key: str) -> bool:
    """Whether a key's name can also be read as a shorter key and a field of its value."""
    return "." in key and all(key.split("."))


def is_indexed(value: Any) -> bool:
    """True for a list or its like, such as a tuple or a NumPy array."""
    if isinstance(value, Sequence):
        return not isinstance(value, str)
    return bool(getattr(value, "shape", ())) and hasattr(value, "__getitem__")


def field_names(value: Any) -> Any:
    if isinstance(value, Mapping):
        return value
    if hasattr(value, "get_fields_and_field_types"):
        return value.get_fields_and_field_types()
    if dataclasses.is_dataclass(value):
        return [field.name for field in dataclasses.fields(value)]
    if isinstance(value, SimpleNamespace):
        return vars(value)
    return getattr(value, "_fields", ()) if isinstance(value, tuple) else ()


def read_field(value: Any, name: str) -> Any:
    """A declared field, or an item of a mapping or a list; never a method. Raises LookupError."""
    names = field_names(value)
    if name in names:
        return value[name] if names is value else getattr(value, name)
    if name.isdecimal() and len(name) < 19 and (names is value or is_indexed(value)):
        return value[int(name)]
    raise KeyError(name)


def values_along(value: Any, names: Sequence[str]) -> list[Any]:
    """The value, and then each field in turn, for as long as there is one."""
    values = [value]
    for name in names:
        try:
            values.append(read_field(values[-1], name))
        except LookupError:
            break
    return values


def missing_field(key: str, value: Any, names: Sequence[str]) -> str:
    """Which of the fields the key's value lacks, in words. Empty if it lacks none."""
    *above, owner = values_along(value, names)
    if len(above) == len(names):
        return ""
    path, name = ".".join([key, *names[: len(above)]]), names[len(above)]
    if name.isdecimal() and is_indexed(owner):
        return f"'{path}' has no item {name}: its length is {len(owner)}"
    if known := list(map(str, field_names(owner))):
        hint = suggest(name, known) or f" Its fields: {', '.join(known[:20])}."
        return f"'{path}' has no field '{name}'.{hint}"
    return f"'{path}' has no field '{name}': it holds {owner!r:.40}"
