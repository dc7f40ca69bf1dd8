"""Values as JSON text. Nothing is pickled, so decoding runs no code of the text's making."""

from __future__ import annotations

import json
import sys
from array import array
from base64 import b64decode, b64encode
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from bt_mission.engine import user_types
from bt_mission.engine.status import Status
from bt_mission.engine.values import LiteralText, SpeltFloat

MAX_ITEMS = 100_000
_BYTES_AN_ITEM = 16
_SETS = {"set": set, "frozenset": frozenset}
_MAPPINGS = {"dict": dict, "OrderedDict": OrderedDict, "Counter": Counter}


class UnstorableError(ValueError):
    """The value is of a kind that cannot be stored, or is too large."""


class Extension(NamedTuple):
    """One more kind of value, as a name and its fields. `split` gives None for other kinds."""

    tag: str
    split: Callable[[Any], tuple[str, dict[str, Any]] | None]
    join: Callable[[str, dict[str, Any]], Any]


class Codec:
    """Turns values into JSON text and back.

    Equal values of one type give equal text. A JSON object has one tag: what it holds.
    """

    def __init__(
        self, extensions: Iterable[Extension] = (), renamed: Mapping[str, str] | None = None
    ) -> None:
        """`renamed` gives today's name for each that earlier releases stored a class as."""
        self._renamed = renamed or {}
        records = Extension("record", user_types.split_record, user_types.join_record)
        self._extensions = {each.tag: each for each in (*extensions, records)}

    def encode(self, value: Any, max_items: int = MAX_ITEMS) -> str:
        """The value's text. Raises UnstorableError."""
        try:
            return _dumps(_Encoder(self._extensions.values(), max_items).tagged(value))
        except RecursionError:
            raise UnstorableError("it contains itself, or is nested too deeply") from None
        except ValueError as error:
            raise UnstorableError(str(error)) from None

    def decode(self, text: str) -> Any:
        """The value that `encode` gave this text for. Raises ValueError."""
        try:
            return json.loads(text, object_hook=self._untagged)
        except (LookupError, TypeError, AttributeError, ImportError, RecursionError) as error:
            raise ValueError(f"{type(error).__name__}: {error}") from None

    def _untagged(self, tagged: dict[str, Any]) -> Any:
        ((tag, content),) = tagged.items()
        if tag in ("record", "enum"):
            content[0] = self._renamed.get(content[0], content[0])
        if tag in self._extensions:
            return self._extensions[tag].join(content[0], dict(content[1]))
        if tag in _MAPPINGS:
            return _MAPPINGS[tag](dict(content))
        return _DECODERS[tag](content)


_dumps = json.JSONEncoder(separators=(",", ":")).encode


class _Encoder:
    """Makes one value fit for JSON, and counts its items against a limit."""

    def __init__(self, extensions: Iterable[Extension], max_items: int) -> None:
        self._extensions = extensions
        self._room = self._max_items = max_items

    def tagged(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, float):
            return value
        if kind in (str, LiteralText, bytes, bytearray):
            return self._text(value)
        if kind is SpeltFloat:
            return {"spelt": value.text}
        if kind is Status:
            return {"status": value.name}
        if kind is list:
            return self._items(value)
        if kind is tuple:
            return {"tuple": self._items(value)}
        if kind is deque:
            return {"queue": [self._items(value), value.maxlen]}
        if kind is array:
            return {"array": [value.typecode, self._items(value)]}
        if kind in _SETS.values():
            return {kind.__name__: sorted(self._items(value), key=_dumps)}
        if kind in _MAPPINGS.values():
            return {kind.__name__: self._pairs(value)}
        return self._object(value)

    def _spend(self, items: int) -> None:
        self._room -= items
        if self._room < 0:
            raise UnstorableError(f"it has more than {self._max_items} items")

    def _text(self, value: Any) -> Any:
        self._spend(len(value) // _BYTES_AN_ITEM)
        if isinstance(value, str):
            return value if type(value) is str else {"literal": str(value)}
        return {type(value).__name__: b64encode(value).decode()}

    def _items(self, items: Any) -> list[Any]:
        self._spend(len(items))
        return [self.tagged(item) for item in items]

    def _pairs(self, mapping: Any) -> list[Any]:
        self._spend(len(mapping))
        return [[self.tagged(key), self.tagged(item)] for key, item in mapping.items()]

    def _object(self, value: Any) -> Any:
        # A value can only be NumPy's if the program has imported that.
        numpy = sys.modules.get("numpy")
        if numpy and (type(value) is numpy.ndarray or isinstance(value, numpy.generic)):
            return self._numpy(value, is_array=type(value) is numpy.ndarray)
        if (member := user_types.split_member(value)) is not None:
            return {"enum": self._items(member)}
        for extension in self._extensions:
            if (parts := extension.split(value)) is not None:
                return {extension.tag: [parts[0], self._pairs(parts[1])]}
        raise UnstorableError(f"a {type(value).__name__} is not a kind of value that can be stored")

    def _numpy(self, value: Any, is_array: bool) -> Any:
        if value.dtype.kind in "OVT":
            raise UnstorableError(f"a NumPy array of {value.dtype} cannot be stored")
        self._spend(max(value.size, value.nbytes // _BYTES_AN_ITEM))
        data = b64encode(value.tobytes()).decode()
        return {"numpy": [value.dtype.str, list(value.shape) if is_array else None, data]}


def _from_numpy(content: list[Any]) -> Any:
    import numpy

    dtype, shape, data = content
    # frombuffer refuses arrays of objects, whose bytes would be pointers.
    flat = numpy.frombuffer(bytearray(b64decode(data)), dtype)
    return flat[0] if shape is None else flat.reshape(shape)


_DECODERS: dict[str, Callable[[Any], Any]] = {
    **_SETS,
    "array": lambda content: array(*content),
    "bytearray": lambda content: bytearray(b64decode(content)),
    "bytes": b64decode,
    "deque": deque,  # Journal format 1's, which has no `maxlen`.
    "enum": lambda content: user_types.join_member(*content),
    "literal": LiteralText,
    "numpy": _from_numpy,
    "queue": lambda content: deque(*content),
    "spelt": SpeltFloat,
    "status": lambda name: Status[name],
    "tuple": tuple,
}
