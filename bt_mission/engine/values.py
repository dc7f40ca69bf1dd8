"""Values: the one grammar of scalars and lists, their fields, and conversion to a port's type."""

import dataclasses
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from types import SimpleNamespace
from typing import Any, get_args, get_origin

from bt_mission.engine.errors import suggest

# Ports, scripts, SubTree literals, `--set` and YAML all read scalars by these. What one of them
# adds or leaves out is written where it reads, and docs/reference/trees.md lists it.
_TRUTH_VALUES = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_REAL = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")


def read_bool(text: str) -> bool | None:
    """The truth value that a text spells; None if it spells none."""
    return _TRUTH_VALUES.get(text)


def read_int(text: str) -> int | None:
    """The whole number that a text spells; None if it spells none."""
    return int(text) if _INTEGER.fullmatch(text) else None


def read_float(text: str) -> float | None:
    """The number that a text spells; None if it spells none."""
    return float(text) if _REAL.fullmatch(text) else None


def read_scalar(text: str) -> bool | int | float | None:
    """The value of a text for which nothing names a type."""
    for read in (read_bool, read_int, read_float):
        if (value := read(text)) is not None:
            return value
    return None


class SpeltFloat(float):
    """A number that a string port reads as it was written, such as 1e3 or 1.10."""

    text: str

    def __new__(cls, text: str) -> "SpeltFloat":
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __reduce__(self) -> tuple[Any, ...]:
        return SpeltFloat, (self.text,)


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
    """The names of a mapping's keys, or of a message's, dataclass's or named tuple's fields."""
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


Conversion = Callable[[Any, Any], Any]
"""Takes a value and a type. Gives the converted value, or NotImplemented for another's type."""

InContext = Callable[[Any, Sequence[Any]], Any]
"""Takes a field's value and the values that enclose it. Gives what a port is to read."""

_DIGIT_TRUTH = {"1": True, "0": False}


class LiteralText(str):
    """Text from a tree file. Conversions may parse it, which they never do with a mere value."""


def type_name(kind: Any) -> str:
    """A port's type, as messages name it."""
    return str(kind) if get_origin(kind) else getattr(kind, "__name__", str(kind))


def split_items(text: str) -> list[str]:
    """Split on semicolons as BehaviorTree.CPP does: no trimming, no trailing empty item."""
    items = text.split(";")
    return items if items[-1] else items[:-1]


def list_items(text: str, takes_bars: bool = False, takes_brackets: bool = True) -> list[Any]:
    """The one syntax of lists. Where an item may be any string, bars and brackets are its own."""
    if text.startswith("json:"):
        return _json_list(text)
    if takes_brackets and text.lstrip().startswith("["):
        with suppress(ValueError):
            return _json_list(text)
    if takes_bars and "|" in text:
        return [item.strip() for item in text.split("|") if item.strip()]
    return split_items(text)


def as_text(value: Any) -> str:
    """A value as a tree file would spell it."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return value.name if isinstance(value, Enum) else str(value)


def as_written(value: Any) -> str:
    """As `as_text`, but a number that was given as 1e3 keeps that spelling."""
    return value.text if isinstance(value, SpeltFloat) else as_text(value)


_NUMBERS_IN_WORDS = {bool: "true or false", int: "a whole number", float: "a number"}


class Converter:
    """Converts values to port types. A value that does not fit raises ValueError."""

    def __init__(
        self,
        conversions: Iterable[Conversion] = (),
        enums: Mapping[str, int] | None = None,
        is_parsed: Callable[[str], bool] = lambda text: False,
        in_context: InContext | None = None,
    ) -> None:
        """`is_parsed` tells the texts that a conversion would parse, if a tree file gave them."""
        self._is_parsed = is_parsed
        self._in_context = in_context
        self._conversions = tuple(conversions)
        self.enums: Mapping[str, int] = {} if enums is None else enums

    def __call__(self, value: Any, kind: Any, literal: bool = False) -> Any:
        if kind is object or kind is Any or type(value) is kind:
            return value
        if kind in (bool, int, float):
            return self._number(value, kind)
        if kind is str and isinstance(value, (str, int, float, Enum)):
            return as_written(value)
        if (get_origin(kind) or kind) is list:
            return self._list(value, kind)
        if isinstance(value, get_origin(kind) or kind):
            return value
        if isinstance(kind, type) and issubclass(kind, Enum):
            return self._member(value, kind)
        if isinstance(value, str) and hasattr(kind, "from_text"):
            return kind.from_text(value)
        if literal and isinstance(value, str):
            value = LiteralText(value)
        for conversion in self._conversions:
            converted = conversion(value, kind)
            if converted is not NotImplemented:
                return converted
        raise _misfit(value, f"a {type_name(kind)}")

    def kept_literal(self, text: str) -> str:
        """A tree file's text, for storing until a port says what type it is."""
        return LiteralText(text) if self._is_parsed(text) else text

    def field(self, value: Any, owners: Sequence[Any]) -> Any:
        """A value that was taken out of `owners`, which are listed from the outermost."""
        if getattr(value, "shape", None) == ():  # NumPy's scalars would surprise scripts.
            return value.item()
        return self._in_context(value, owners) if self._in_context else value

    def _number(self, value: Any, kind: type) -> Any:
        wanted = _NUMBERS_IN_WORDS[kind]
        number = self._parse_number(value, kind) if isinstance(value, str) else value
        try:
            converted = kind(number)
        except (TypeError, ValueError, OverflowError):
            raise _misfit(value, wanted) from None
        if number is None or (kind is not float and converted != number):
            raise _misfit(value, wanted)
        return converted

    def _parse_number(self, text: str, kind: type) -> float | None:
        text = text.strip()
        if text in self.enums:
            return self.enums[text]
        if kind is bool:
            return _DIGIT_TRUTH.get(text, read_bool(text))
        if (whole := read_int(text)) is not None or kind is int:
            return whole
        real = read_float(text)
        return _unusual_float(text) if real is None else real

    def _list(self, value: Any, kind: Any) -> list[Any]:
        if isinstance(value, Mapping) or not isinstance(value, Iterable):
            raise _misfit(value, "a list")
        (item_kind,) = get_args(kind) or (object,)
        if isinstance(value, str):
            is_any_text = item_kind is str or hasattr(item_kind, "from_text")
            value = list_items(value, not is_any_text and item_kind is not object, not is_any_text)
        return [self(item, item_kind) for item in value]

    def _member(self, value: Any, kind: type[Enum]) -> Enum:
        if isinstance(value, str) and value in kind.__members__:
            return kind[value]
        try:
            return kind(self._parse_number(value, int) if isinstance(value, str) else value)
        except ValueError:
            names = ", ".join(kind.__members__)
            hint = suggest(str(value), kind.__members__)
            raise ValueError(f"{_misfit(value, f'one of {names}')}.{hint}") from None


def _unusual_float(text: str) -> float | None:
    """`inf`, `nan`, and digits of other scripts: numbers only where one is asked for."""
    try:
        return None if "_" in text else float(text)
    except ValueError:
        return None


def _json_list(text: str) -> list[Any]:
    try:
        items = json.loads(text.removeprefix("json:"))
    except (ValueError, RecursionError):
        items = None
    if not isinstance(items, list):
        raise _misfit(text, "a list in JSON")
    return items


def _misfit(value: Any, wanted: str) -> ValueError:
    plain = value is None or isinstance(value, (str, int, float))
    return ValueError(
        f"{repr(value)[:80] if plain else f'a {type(value).__name__}'} is not {wanted}"
    )
