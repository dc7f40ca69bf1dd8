"""ROS messages in snapshots. Fields go by name, so that one outlives a field's being added."""

from typing import Any

from bt_mission.engine.codec import Extension
from bt_mission.ros.messages.conversion import to_message
from bt_mission.ros.messages.framed import Framed, framed
from bt_mission.ros.messages.interfaces import interface_type, is_message, name_of

# No field can have this name.
_HEADER = "^header"


def _split(value: Any) -> tuple[str, dict[str, Any]] | None:
    kind = type(value)
    if not is_message(kind):
        return None
    fields = {name: getattr(value, name) for name in kind.get_fields_and_field_types()}
    return name_of(kind), fields | ({_HEADER: value.header} if isinstance(value, Framed) else {})


def _join(type_name: str, fields: dict[str, Any]) -> Any:
    """The message may also be a part of a service or an action."""
    kind = type_name.split("/")[1]
    if kind == "msg":
        header = fields.pop(_HEADER, None)
        return framed(to_message(fields, interface_type(type_name, kind)), header)
    whole, _, part = type_name.rpartition("_")
    return to_message(fields, getattr(interface_type(whole, kind), part))


MESSAGES = Extension("message", _split, _join)
