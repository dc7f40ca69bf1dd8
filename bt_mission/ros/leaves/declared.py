"""The configuration's `leaves`: each is one interface, with ports mapped to its fields."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from bt_mission.config.json_schema import Schema, any_of, exactly_one_of, given, or_null
from bt_mission.config.schema import Choice, Item, Kind, MapOf, Positive, Record
from bt_mission.engine.errors import Source
from bt_mission.engine.node import MOTIONS, Node
from bt_mission.engine.ports import Port, reference
from bt_mission.engine.store import EMPTY
from bt_mission.engine.values import Converter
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
from bt_mission.ros.messages.conversion import convert_message, python_type, to_message
from bt_mission.ros.messages.interfaces import NotInstalledError, field_at, interface_type
from bt_mission.ros.settings import RosName

# The key that names the interface: the leaf's base, and its keys besides the groups of ports.
_BASES: dict[str, tuple[type[InterfaceLeaf], tuple[str, ...]]] = {
    "action": (ActionLeaf, ("fields", "succeeds_if", "succeeds_if_aborted")),
    "service": (ServiceLeaf, ("fields", "timeout", "succeeds_if")),
    "publish": (PublisherLeaf, ("fields", "latch")),
    "subscribe": (SubscriberLeaf, ("timeout", "max_age")),
}
_VERDICTS = ("succeeds_if", "succeeds_if_aborted")
_ROBOT_KEYS = ("motion", "takes", "releases")


@dataclass(frozen=True)
class _Output:
    """An output port of a declared leaf."""

    field: str | None = None
    """The dotted path of the message's field. Without one, the port's name."""
    description: str | None = None
    """The port's help text."""


@dataclass(frozen=True)
class _Input(_Output):
    """An input port of a declared leaf."""

    default: Any = None
    """The value if a tree gives none."""
    required: bool = False
    """A tree must give this port."""


@dataclass(frozen=True)
class _PortKind(Kind):
    """A mapping, or for short the path of its field."""

    record: Record

    def read(self, item: Item) -> Any:
        is_short = isinstance(item.value, str)
        return self.record.read(replace(item, value={"field": item.value}) if is_short else item)

    def json_schema(self) -> Schema:
        return any_of(self.record.json_schema(), {"type": "string"})


def _check_port_name(name: str) -> None:
    if not name.isidentifier() or name.startswith("_") or name in ("name", "ID"):
        raise ValueError(f"'{name}' cannot be a port's name in a tree file")


_Inputs = Annotated[dict[str, _Input], MapOf(_PortKind(Record(_Input)), _check_port_name)]
_Outputs = Annotated[dict[str, _Output], MapOf(_PortKind(Record(_Output)), _check_port_name)]


@dataclass(frozen=True)
class _Declaration:
    """One entry of the configuration's `leaves`."""

    type: str
    """The interface, such as std_srvs/srv/SetBool."""
    action: RosName = ""
    """The action that the leaf sends a goal to."""
    service: RosName = ""
    """The service that the leaf calls."""
    publish: RosName = ""
    """The topic that the leaf publishes on."""
    subscribe: RosName = ""
    """The topic that the leaf takes a message from."""
    description: str | None = None
    """The leaf's help text."""
    fields: dict[str, Any] = field(default_factory=dict)
    """Fields that are always sent with these values."""
    inputs: _Inputs = field(default_factory=dict)
    """Input ports, each with the field that it fills."""
    outputs: _Outputs = field(default_factory=dict)
    """Output ports, each with its field of the result, response or message."""
    feedback: _Outputs = field(default_factory=dict)
    """Output ports, each with its field of the feedback."""
    succeeds_if: dict[str, Any] = field(default_factory=dict)
    """The leaf fails unless the result or response has these values."""
    succeeds_if_aborted: dict[str, Any] = field(default_factory=dict)
    """An aborted goal is SUCCESS if its result has these values."""
    timeout: Positive | None = None
    """Seconds to wait for the response or the message."""
    max_age: float | None = None
    """Seconds. A message that is no older is taken at once."""
    latch: bool = False
    """Keep the message for later subscribers."""
    motion: Annotated[str, Choice(MOTIONS)] = ""
    """How the leaf moves the robot's base. Navigation2's types need not say it."""
    takes: str = ""
    """The holder with which the leaf takes a load, such as lift."""
    releases: str = ""
    """The holder whose load the leaf lets go."""


@dataclass(frozen=True)
class _LeavesKind(Kind):
    """Reads the configuration's `leaves`, and makes a class of each."""

    record: Record

    def read(self, item: Item) -> dict[str, tuple[type[Node], Source]]:
        return {name: (self._leaf(name, item[name]), item[name].source) for name in item.names()}

    def _leaf(self, name: str, item: Item) -> type[Node]:
        names = item.names(self.record.kinds)
        keys = [key for key in names if key in _BASES and item[key].value is not None]
        if len(keys) != 1:
            raise item.error(f"leaf '{name}' needs exactly one of: {', '.join(_BASES)}")
        item.names(_keys_beside(keys[0]))
        return _leaf_class(name, keys[0], self.record.read(item), item)

    def json_schema(self) -> Schema:
        rules = [
            {"if": given(key), "then": {"propertyNames": {"enum": _keys_beside(key)}}}
            for key in _BASES
        ]
        leaf = {**self.record.json_schema(), **exactly_one_of(_BASES), "allOf": rules}
        return or_null({"type": "object", "additionalProperties": leaf})


def _keys_beside(interface_key: str) -> list[str]:
    base, options = _BASES[interface_key]
    return [interface_key, "type", "description", *_ROBOT_KEYS, *options, *base.parts]


class DeclaredLeaves(dict[str, tuple[type[Node], Source]]):
    """Leaves by name. Each uses one action, service or topic, and maps ports to its fields."""

    bt_schema = _LeavesKind(Record(_Declaration))


def _leaf_class(name: str, key: str, declared: _Declaration, item: Item) -> type[Node]:
    base, ros_name = _BASES[key][0], getattr(declared, key)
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
        **{f"bt_{key}": getattr(declared, key) for key in _ROBOT_KEYS},
        **{f"port_{port.name}": port for port in ports},
    }
    return type(name, (base,), members)


def _expected(declared: _Declaration, key: str, item: Item, reply_type: Any) -> Expected:
    expected = Expected(getattr(declared, key))
    if key in item.names() and not expected:
        raise item[key].error(f"'{key}' needs at least one 'field: value'")
    if reply_type is not None:
        for path in expected:
            with item[key][path].blamed():
                expected.allowed(reply_type, path)
    return expected


def _port(name: str, port: _Output, group: str, message_type: Any) -> Port[Any]:
    path = name if port.field is None else port.field
    target = None if message_type is None else field_at(message_type, path)
    kind = object if target is None else python_type(target)
    options = {"alias": name, "description": port.description or f"The field {path}."}
    if not isinstance(port, _Input):
        return (FromFeedback if group == "feedback" else FromField)(path, kind, **options)
    is_array = target and target.many and python_type(target._replace(many=False)) is not str
    to_field: type[ToField[Any]] = ToArray if is_array else ToField
    if port.default is None:
        return to_field(path, kind, default=EMPTY if port.required else None, **options)
    if reference(port.default, name) is None:
        Converter([convert_message])(port.default, kind, literal=True)
    return to_field(path, kind, default=port.default, **options)
