"""Short texts for values, whose cost does not depend on a value's size."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import Enum
from itertools import islice
from typing import Any

_LIMIT = 200
_ITEMS = 8
_DEPTH = 3


def preview(value: Any) -> str:
    """Never copies or pickles the value, and never calls a foreign `__repr__`."""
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
