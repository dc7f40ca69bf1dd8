"""Blackboard values as clients get them: as short previews, or as ordinary JSON."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from itertools import islice
from typing import Any

from bt_mission.engine.values import field_names
from bt_mission.protocol.wire import VERSION

_LIMIT = 200
_ITEMS = 8
_DEPTH = 3


def preview(value: Any) -> str:
    """A short text for a value, at a cost that does not depend on the value's size.

    It never copies or pickles the value, and never calls a foreign `__repr__`.
    """
    try:
        text = _text(value, _DEPTH)
    except Exception:
        text = f"<{type(value).__name__}>"
    return text if len(text) <= _LIMIT else text[: _LIMIT - 1] + "…"


def _text(value: Any, depth: int) -> str:
    name = type(value).__name__
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, str):
        return repr(value[: _LIMIT + 1])
    if isinstance(value, float):
        return f"{value:.6g}"
    if value is None or isinstance(value, int):
        return repr(value)
    if hasattr(value, "get_fields_and_field_types"):
        # The header would fill the preview, and change with every message.
        names = [field for field in value.get_fields_and_field_types() if field != "header"]
        fields = (f"{field}={_text(getattr(value, field), depth - 1)}" for field in names)
        return (name if depth == _DEPTH else "") + _joined("(", fields, len(names), ")", depth)
    if isinstance(value, Mapping):
        pairs = (f"{_text(key, 0)}: {_text(item, depth - 1)}" for key, item in value.items())
        return _joined("{", pairs, len(value), "}", depth)
    if isinstance(value, (list, tuple, set, frozenset)):
        return _joined("[", (_text(item, depth - 1) for item in value), len(value), "]", depth)
    if getattr(value, "ndim", None) == 0:
        return _text(value.item(), 0)
    if name in ("array", "ndarray", "bytes", "bytearray", "deque"):
        return f"<{name} of {len(value)}>"
    return f"<{name}>"


def _joined(opening: str, parts: Iterable[str], count: int, closing: str, depth: int) -> str:
    shown, length = [], 0
    for part in islice(parts, _ITEMS if depth > 0 else 0):
        shown.append(part)
        length += len(part)
        if length > _LIMIT:
            break
    if count > len(shown):
        shown.append(f"… {count - len(shown)} more")
    return opening + ", ".join(shown) + closing


_MAX_ITEMS = 2000
_CHARACTERS_AN_ITEM = 16


def plain_json(value: Any) -> Any:
    """A value as ordinary JSON. One that is too large, or no JSON, is given as its preview."""
    try:
        return _Converter().plain(value)
    except (OverflowError, RecursionError):
        return preview(value)


class _Converter:
    """Makes one value plain, and raises OverflowError once it has grown too large."""

    def __init__(self) -> None:
        self._room = _MAX_ITEMS

    def plain(self, value: Any) -> Any:
        self._room -= 1 + (len(value) // _CHARACTERS_AN_ITEM if isinstance(value, str) else 0)
        if self._room < 0 or getattr(value, "nbytes", 0) > 8 * _MAX_ITEMS:
            raise OverflowError
        if isinstance(value, Enum):
            return value.name
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else None
        if value is None or isinstance(value, (str, int)):
            return value
        if hasattr(value, "tolist"):
            return self.plain(value.tolist())
        if isinstance(value, Mapping):
            return {str(key): self.plain(item) for key, item in value.items()}
        if not isinstance(value, type) and (names := field_names(value)) != ():
            return {name: self.plain(getattr(value, name)) for name in names}
        if isinstance(value, (list, tuple, set, frozenset, deque)):
            return [self.plain(item) for item in value]
        return preview(value)


@dataclass(frozen=True)
class Value:
    """An entry's preview. `age` is in seconds of the tree's clock."""

    key: str
    value: str = ""
    type: str = ""
    age: float | None = None


@dataclass(frozen=True)
class Values:
    """A message of `mission/blackboard`."""

    entries: tuple[Value, ...]
    run: str | None = None
    omitted: int = 0
    version: int = VERSION


NO_VALUES = Values(())
