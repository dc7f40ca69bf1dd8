"""ROS messages as plain data: in snapshots, and as JSON in the inputs of a job."""

from __future__ import annotations

from typing import Any

from bt_mission.engine.codec import Extension
from bt_mission.messages.conversion import Framed, framed, to_message
from bt_mission.messages.interfaces import interface_type, is_message, name_of

# No field can have this name.
_HEADER = "^header"
_JSON_TYPE, _JSON_HEADER = "__type", "__header"


def _split(value: Any) -> tuple[str, dict[str, Any]] | None:
    kind = type(value)
    if not is_message(kind):
        return None
    fields = {name: getattr(value, name) for name in kind.get_fields_and_field_types()}
    if isinstance(value, Framed):
        fields[_HEADER] = value.header
    return name_of(kind), fields


def _join(type_name: str, fields: dict[str, Any]) -> Any:
    """The message may also be a part of a service or an action."""
    kind = type_name.split("/")[1]
    if kind == "msg":
        header = fields.pop(_HEADER, None)
        return framed(to_message(fields, interface_type(type_name, kind)), header)
    whole, _, part = type_name.rpartition("_")
    return to_message(fields, getattr(interface_type(whole, kind), part))


# Fields go by name, so that a stored message outlives a field's being added.
MESSAGES = Extension("message", _split, _join)


def tagged(value: Any, names_type: bool = True) -> Any:
    """A value as JSON data, in which each outermost message names its type."""
    if is_message(value):
        names = value.get_fields_and_field_types()
        fields = {name: tagged(getattr(value, name), False) for name in names}
        if isinstance(value, Framed):
            fields[_JSON_HEADER] = tagged(value.header)
        return {_JSON_TYPE: name_of(type(value)), **fields} if names_type else fields
    if isinstance(value, list):
        return [tagged(item, names_type) for item in value]
    if isinstance(value, bytes):  # An octet.
        return value[0]
    return value.tolist() if hasattr(value, "tolist") else value


def untagged(value: Any) -> Any:
    """Each object that names a message's type becomes that message. Raises ValueError."""
    if isinstance(value, list):
        return list(map(untagged, value))
    # BehaviorTree.CPP's JSON names C++ types under the same key.
    if not (isinstance(value, dict) and "/msg/" in str(value.get(_JSON_TYPE))):
        return value
    fields = {name: item for name, item in value.items() if name not in (_JSON_TYPE, _JSON_HEADER)}
    message = to_message(fields, interface_type(str(value[_JSON_TYPE]), "msg"))
    return framed(message, untagged(value.get(_JSON_HEADER)))
