"""Slips of the hand that YAML reads as something else, without complaint."""

import re
from typing import Any

from bt_mission.engine.values import read_scalar

_NO_SPACE = re.compile(r"([\w./]+)(?::(?=\S)|：\s*)(.*)")
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9]+,[0-9]+")


def colon_hint(text: Any) -> str:
    """For text such as `laps:3`, which is no key and value."""
    match = _NO_SPACE.match(text) if isinstance(text, str) else None
    return f" Write '{match[1]}: ', with a plain colon and a space." if match else ""


def holds_its_value(key: str) -> bool:
    """Whether the key is surely such a slip, and not a name like `arm:left`."""
    match = _NO_SPACE.fullmatch(key)
    return match is not None and read_scalar(match[2]) is not None


def number_hint(value: Any) -> str:
    text = value if isinstance(value, str) else ""
    if _DECIMAL_COMMA.fullmatch(text):
        return "; write decimals with a point, and no comma between thousands"
    return "; remove the quotes" if type(read_scalar(text)) in (int, float) else ""
