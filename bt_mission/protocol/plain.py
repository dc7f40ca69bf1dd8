"""Blackboard values as ordinary JSON, for clients that know neither Python nor ROS."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

from bt_mission.protocol.previews import preview

_MAX_ITEMS = 2000
_CHARACTERS_AN_ITEM = 16


def plain_json(value: Any) -> Any:
    """A value that is too large, or that JSON cannot hold, is given as its preview."""
    try:
        return _Converter().plain(value)
    except (OverflowError, RecursionError):
        return preview(value)


class _Converter:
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
        if (named := _fields_of(value)) is not None:
            return {str(name): self.plain(item) for name, item in named.items()}
        if isinstance(value, (list, tuple, set, frozenset, deque)):
            return [self.plain(item) for item in value]
        return preview(value)


def _fields_of(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, type):
        return None
    if hasattr(value, "get_fields_and_field_types"):
        names = value.get_fields_and_field_types()
    else:
        names = [each.name for each in fields(value)] if is_dataclass(value) else None
    names = getattr(value, "_fields", names)
    return None if names is None else {name: getattr(value, name) for name in names}
