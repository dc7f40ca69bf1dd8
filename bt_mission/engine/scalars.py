"""The one grammar of numbers and truth values. A reader gives None for text that is not one.

Ports, scripts, SubTree literals, `--set` and YAML all read with it. What one of them adds or
leaves out is written where it reads, and docs/reference/trees.md lists it.
"""

import re
from typing import Any

_TRUTH_VALUES = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_REAL = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")


def read_bool(text: str) -> bool | None:
    return _TRUTH_VALUES.get(text)


def read_int(text: str) -> int | None:
    return int(text) if _INTEGER.fullmatch(text) else None


def read_float(text: str) -> float | None:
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
