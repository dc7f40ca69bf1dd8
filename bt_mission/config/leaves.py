"""The configuration's `leaves`: each is one interface, with ports mapped to its fields."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, NamedTuple

from bt_mission.config.general import RosName
from bt_mission.config.json_schema import Schema, any_of, exactly_one_of, given, or_null
from bt_mission.config.schema import Choice, Item, Kind, MapOf, Positive, Record
from bt_mission.engine.robot import MOTIONS

# The keys that can name the interface, each with those that may stand beside it.
_INTERFACES = {
    "action": ("fields", "succeeds_if", "succeeds_if_aborted", "inputs", "outputs", "feedback"),
    "service": ("fields", "timeout", "succeeds_if", "inputs", "outputs"),
    "publish": ("fields", "latch", "inputs"),
    "subscribe": ("timeout", "max_age", "outputs"),
}
ROBOT_KEYS = ("motion", "takes", "releases")


@dataclass(frozen=True)
class DeclaredOutput:
    """An output port of a declared leaf."""

    field: str | None = None
    """The dotted path of the message's field. Without one, the port's name."""
    description: str | None = None
    """The port's help text."""


@dataclass(frozen=True)
class DeclaredInput(DeclaredOutput):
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


_Inputs = Annotated[
    dict[str, DeclaredInput], MapOf(_PortKind(Record(DeclaredInput)), _check_port_name)
]
_Outputs = Annotated[
    dict[str, DeclaredOutput], MapOf(_PortKind(Record(DeclaredOutput)), _check_port_name)
]


@dataclass(frozen=True)
class Declaration:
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


class DeclaredLeaf(NamedTuple):
    """A declaration, with the key that names its interface and its lines in the file."""

    key: str
    declaration: Declaration
    item: Item


@dataclass(frozen=True)
class _LeavesKind(Kind):
    """Reads the configuration's `leaves`."""

    record: Record

    def read(self, item: Item) -> dict[str, DeclaredLeaf]:
        return {name: self._leaf(name, item[name]) for name in item.names()}

    def _leaf(self, name: str, item: Item) -> DeclaredLeaf:
        names = item.names(self.record.kinds)
        keys = [key for key in names if key in _INTERFACES and item[key].value is not None]
        if len(keys) != 1:
            raise item.error(f"leaf '{name}' needs exactly one of: {', '.join(_INTERFACES)}")
        item.names(_keys_beside(keys[0]))
        return DeclaredLeaf(keys[0], self.record.read(item), item)

    def json_schema(self) -> Schema:
        rules = [
            {"if": given(key), "then": {"propertyNames": {"enum": _keys_beside(key)}}}
            for key in _INTERFACES
        ]
        leaf = {**self.record.json_schema(), **exactly_one_of(_INTERFACES), "allOf": rules}
        return or_null({"type": "object", "additionalProperties": leaf})


def _keys_beside(interface_key: str) -> list[str]:
    return [interface_key, "type", "description", *ROBOT_KEYS, *_INTERFACES[interface_key]]


class DeclaredLeaves(dict[str, DeclaredLeaf]):
    """Leaves by name. Each uses one action, service or topic, and maps ports to its fields."""

    bt_schema = _LeavesKind(Record(Declaration))
