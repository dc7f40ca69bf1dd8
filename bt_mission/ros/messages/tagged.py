"""Messages as JSON that names their type, which is how a job's inputs hold them."""

from __future__ import annotations

from typing import Any

from bt_mission.ros.messages.conversion import to_message
from bt_mission.ros.messages.framed import Framed, framed
from bt_mission.ros.messages.interfaces import interface_type, is_message, name_of

_TYPE, _HEADER = "__type", "__header"


def tagged(value: Any, names_type: bool = True) -> Any:
    """A field's value, whole. Only the outermost messages need to name their type."""
    if is_message(value):
        names = value.get_fields_and_field_types()
        fields = {name: tagged(getattr(value, name), False) for name in names}
        if isinstance(value, Framed):
            fields[_HEADER] = tagged(value.header)
        return {_TYPE: name_of(type(value)), **fields} if names_type else fields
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
    if not (isinstance(value, dict) and "/msg/" in str(value.get(_TYPE))):
        return value
    fields = {name: item for name, item in value.items() if name not in (_TYPE, _HEADER)}
    message = to_message(fields, interface_type(str(value[_TYPE]), "msg"))
    return framed(message, untagged(value.get(_HEADER)))
