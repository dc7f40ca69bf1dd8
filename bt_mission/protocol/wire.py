"""Messages to and from JSON. A message is a dataclass, and each of its fields is a key.

Reading never raises. An unknown key is ignored, and a value of the wrong type is replaced by the
field's default. A field without a default is required: lacking it, the message is None, or is
left out of its list. Numbers are not negative, and every text has been through `display_text`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from functools import cache, partial
from types import UnionType
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

# Keys may be added within a version.
VERSION = 1
_MAX_TEXT = 4000
_BREAKS = re.compile(r"[\t\n\r\u2028\u2029]+")
# Control characters, those that reorder text, and halves of surrogate pairs.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

_Message = TypeVar("_Message")
# Gives None for what it cannot use.
_Reader = Callable[[Any], Any]


def display_text(text: str) -> str:
    """One line that no terminal takes for a command. It may still look like markup.

    Joiners and wide spaces stay, as languages need them; an error message's `printable` shows them.
    """
    line = _BREAKS.sub(" ", text[:_MAX_TEXT])
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], line)


def _members(value: Any) -> Any:
    return sorted(value) if isinstance(value, frozenset) else vars(value)


to_json: Callable[[Any], str] = json.JSONEncoder(default=_members, check_circular=False).encode


def to_plain(message: Any) -> dict[str, Any]:
    """As dictionaries and lists, for a journal to store."""
    return dict(json.loads(to_json(message)))


def from_json(kind: type[_Message], text: str) -> _Message | None:
    """The message that a text holds, or None."""
    return from_plain(kind, decoded(text))


def from_plain(kind: type[_Message], content: Any) -> _Message | None:
    """The message that decoded JSON holds, or None."""
    hint: Any = kind
    message: _Message | None = _reader(hint)(content)
    return message


def decoded(text: str) -> Any:
    """What a JSON text holds, or None."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


@cache
def _reader(hint: Any) -> _Reader:
    """`Annotated[type, function]` gives a field a reader of its own."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        own: _Reader = arguments[1]
        return own
    if origin is UnionType:
        return _reader(arguments[0])
    if origin in (tuple, frozenset):
        return partial(_collection, origin, _reader(arguments[0]))
    if origin is Mapping:
        return partial(_mapping, {int: _number_key, str: display_text}[arguments[0]], arguments[1])
    if is_dataclass(hint):
        hints = get_type_hints(hint, include_extras=True)
        required = {f.name for f in fields(hint) if f.default is f.default_factory is MISSING}
        return partial(_message, hint, {key: _reader(hints[key]) for key in hints}, required)
    return _SCALARS[hint]


def _message(kind: Any, readers: dict[str, _Reader], required: set[str], content: Any) -> Any:
    if not isinstance(content, dict):
        return None
    found = ((key, read(content.get(key))) for key, read in readers.items())
    usable = {key: value for key, value in found if value is not None}
    return kind(**usable) if required <= usable.keys() else None


def _collection(kind: Any, read: _Reader, content: Any) -> Any:
    if not isinstance(content, list):
        return None
    return kind(item for item in map(read, content) if item is not None)


def _mapping(read_key: _Reader, kind: Any, content: Any) -> Any:
    if not isinstance(content, dict):
        return None
    read = _reader(kind)
    pairs = ((read_key(key), value) for key, value in content.items())
    return {key: read(value) or kind() for key, value in pairs if key is not None}


def _number_key(key: str) -> int | None:
    return int(key) if key.isdecimal() and len(key) < 10 else None


_SCALARS: dict[type, _Reader] = {
    str: lambda value: display_text(value) if value and isinstance(value, str) else None,
    bool: lambda value: value if type(value) is bool else None,
    int: lambda value: value if type(value) is int and 0 <= value < 2**63 else None,
    float: lambda value: (
        float(value) if type(value) in (int, float) and 0 <= value < 2**63 else None
    ),
}
