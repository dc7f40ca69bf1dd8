"""Which results or responses count as success."""

from __future__ import annotations

import math
from typing import Any

from bt_mission.engine.errors import suggest
from bt_mission.engine.values import Converter
from bt_mission.ros.leaves.field_ports import read_field
from bt_mission.ros.messages.codes import constants_of
from bt_mission.ros.messages.conversion import python_type
from bt_mission.ros.messages.interfaces import field_at

_convert = Converter()
# What a float32 keeps of a number that a file spells.
_FLOAT_TOLERANCE = 1e-6


class Expected(dict[str, Any]):
    """For each field's path, a value or a list of them. A constant's name stands for its value."""

    def allowed(self, reply_type: type, path: str) -> list[Any]:
        """Raises ValueError if there is no such field, or a value does not fit it."""
        field, given = field_at(reply_type, path), self[path]
        if field.many or field.is_message:
            raise ValueError(f"'{path}' is not a single value; name a field or an item in it")
        if given in (None, []):
            raise ValueError("it needs a value")
        owner = path.rpartition(".")[0]
        owner_type = python_type(field_at(reply_type, owner)) if owner else reply_type
        values = given if isinstance(given, list) else [given]
        return [_value(each, python_type(field), constants_of(owner_type)) for each in values]

    def mismatch(self, reply: Any) -> str:
        """The first field that has another value, in words. Empty if there is none."""
        for path, given in self.items():
            value = read_field(reply, path)
            if not any(_same(value, each) for each in self.allowed(type(reply), path)):
                wanted = " or ".join(map(str, given if isinstance(given, list) else [given]))
                return f"'{path}' is {value!r:.80}, not {wanted}"
        return ""


def _value(given: Any, kind: Any, constants: dict[str, Any]) -> Any:
    try:
        return _convert(constants.get(given, given) if isinstance(given, str) else given, kind)
    except ValueError as error:
        raise ValueError(f"{error}.{suggest(str(given), constants)}") from None


def _same(value: Any, wanted: Any) -> bool:
    if isinstance(value, float):
        return math.isclose(value, wanted, rel_tol=_FLOAT_TOLERANCE)
    return bool(value == wanted)
