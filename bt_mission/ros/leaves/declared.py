"""The classes of the leaves that a configuration declares."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from bt_mission.config.leaves import (
    ROBOT_KEYS,
    Declaration,
    DeclaredInput,
    DeclaredLeaf,
    DeclaredOutput,
)
from bt_mission.config.schema import Item
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Port, reference
from bt_mission.engine.store import EMPTY
from bt_mission.engine.values import Converter
from bt_mission.messages.conversion import convert_message, python_type, to_message
from bt_mission.messages.interfaces import NotInstalledError, field_at, interface_type
from bt_mission.ros.leaves.base import (
    ActionLeaf,
    Expected,
    FromFeedback,
    FromField,
    InterfaceLeaf,
    PublisherLeaf,
    ServiceLeaf,
    SubscriberLeaf,
    ToArray,
    ToField,
)

_BASES: dict[str, type[InterfaceLeaf]] = {
    "action": ActionLeaf,
    "service": ServiceLeaf,
    "publish": PublisherLeaf,
    "subscribe": SubscriberLeaf,
}
_VERDICTS = ("succeeds_if", "succeeds_if_aborted")


def leaf_class(name: str, leaf: DeclaredLeaf) -> type[Node]:
    """The class for one of the configuration's `leaves`. Raises ConfigError."""
    key, declared, item = leaf
    base, ros_name = _BASES[key], getattr(declared, key)
    # Where the package is not installed, the ports take any value.
    messages = {}
    with item["type"].blamed(), suppress(NotInstalledError):
        interface = interface_type(declared.type, base.interface_kind)
        messages = {group: base.message_type(interface, group) for group in base.parts}
    if messages:
        for path, value in declared.fields.items():
            with item["fields"][path].blamed():
                to_message({path: value}, messages["inputs"])
    ports = []
    for group in base.parts:
        for port_name, port in getattr(declared, group).items():
            with item[group][port_name].blamed():
                ports.append(_port(port_name, port, group, messages.get(group)))
    if len({port.name for port in ports}) < len(ports):
        raise item.error(f"leaf '{name}' has two ports of the same name")
    if declared.takes and declared.releases:
        raise item["releases"].error(f"leaf '{name}' cannot both take a load and release one")
    members = {
        "__doc__": declared.description or f"{key.capitalize()} '{ros_name}'.",
        # This makes it count as shipped, since no code of a user's runs in it.
        "__module__": __name__,
        "ros_name": ros_name,
        "type_name": declared.type,
        "constants": declared.fields,
        **{key: _expected(declared, key, item, messages.get("outputs")) for key in _VERDICTS},
        **{option: getattr(declared, option) for option in ("timeout", "max_age", "latch")},
        **{f"bt_{key}": getattr(declared, key) for key in ROBOT_KEYS},
        **{f"port_{port.name}": port for port in ports},
    }
    return type(name, (base,), members)


def _expected(declared: Declaration, key: str, item: Item, reply_type: Any) -> Expected:
    expected = Expected(getattr(declared, key))
    if key in item.names() and not expected:
        raise item[key].error(f"'{key}' needs at least one 'field: value'")
    if reply_type is not None:
        for path in expected:
            with item[key][path].blamed():
                expected.allowed(reply_type, path)
    return expected


def _port(name: str, port: DeclaredOutput, group: str, message_type: Any) -> Port[Any]:
    path = name if port.field is None else port.field
    target = None if message_type is None else field_at(message_type, path)
    kind = object if target is None else python_type(target)
    options = {"alias": name, "description": port.description or f"The field {path}."}
    if not isinstance(port, DeclaredInput):
        return (FromFeedback if group == "feedback" else FromField)(path, kind, **options)
    is_array = target and target.many and python_type(target._replace(many=False)) is not str
    to_field: type[ToField[Any]] = ToArray if is_array else ToField
    if port.default is None:
        return to_field(path, kind, default=EMPTY if port.required else None, **options)
    if reference(port.default, name) is None:
        Converter([convert_message])(port.default, kind, literal=True)
    return to_field(path, kind, default=port.default, **options)
