"""A mission's inputs, written KEY=VALUE."""

import math
from collections.abc import Iterable
from typing import Any

from bt_mission.engine.errors import InputError
from bt_mission.engine.values import SpeltFloat, as_text, read_scalar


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
    value = read_scalar(text.strip())
    if value is None or not math.isfinite(value):
        return text
    if as_text(value) == text:
        return value
    # No spelling is lost: an identifier such as 007 or TRUE stays text.
    return SpeltFloat(text) if isinstance(value, float) else text
