"""A mission's inputs, written KEY=VALUE."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from bt_mission.engine.errors import InputError


def parse_inputs(assignments: Iterable[str]) -> dict[str, Any]:
    """A value is a number or a truth value if it is plainly written as one; otherwise text."""
    inputs = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip() or key.endswith(":"):
            raise InputError(f"the input '{assignment}' is not of the form KEY=VALUE")
        inputs[key.strip()] = _value(text)
    return inputs


def _value(text: str) -> Any:
    if len(text) >= 2 and text[0] == text[-1] == "'":
        return text[1:-1]
    if text in ("true", "false"):
        return text == "true"
    with suppress(ValueError):
        # An identifier such as 007 keeps its zeros.
        return int(text) if str(int(text)) == text else text
    with suppress(ValueError):
        if "." in text and "_" not in text and math.isfinite(float(text)):
            return float(text)
    return text
