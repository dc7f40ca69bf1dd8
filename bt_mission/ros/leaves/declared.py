"""Leaves that a configuration file declares: one interface, with ports mapped to its fields."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar

from bt_mission.engine.blackboard import EMPTY
from bt_mission.engine.errors import Source
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Input, Output, Port, reference
from bt_mission.engine.values import Converter
from bt_mission.parsing.schema import Section
from bt_mission.ros.leaves import calls
from bt_mission.ros.leaves.generic import RosLeaf, read_field
from bt_mission.ros.messages.conversion import convert_message, python_type, to_message
from bt_mission.ros.messages.interfaces import NotInstalledError, field_at, interface_type
from bt_mission.ros.messages.names import checked_name
from bt_mission.ros.settings import Qos

Mapped = Mapping[Port[Any], str]


class DeclaredLeaf(RosLeaf):
    interface_kind: ClassVar[str]
    options: ClassVar[tuple[str, ...]]
    # For each group of ports, the attribute of the interface that holds their message.
    parts: ClassVar[Mapping[str, str]]

    ros_name: ClassVar[str]
    type_name: ClassVar[str]
    constants: ClassVar[Mapping[str, Any]]
    mapped: ClassVar[Mapping[str, Mapped]]
    timeout: ClassVar[float | None]
    max_age: ClassVar[float | None]
    latch: ClassVar[bool]

    def interface(self) -> Any:
        return interface_type(self.type_name, self.interface_kind)

    def fields(self) -> dict[str, Any]:
        """An input that the tree leaves out keeps its field's default."""
        values = {
            path: getattr(self, port.attribute) for port, path in self.mapped["inputs"].items()
        }
        return {**self.constants, **{path: v for path, v in values.items() if v is not None}}

    def write(self, group: str, message: Any) -> None:
        for port, path in self.mapped[group].items():
            setattr(self, port.attribute, read_field(message, path))


class DeclaredAction(DeclaredLeaf):
    interface_kind = "action"
    options = ("fields",)
    parts: ClassVar = {"inputs": "Goal", "outputs": "Result", "feedback": "Feedback"}

    def connect(self) -> None:
        calls.connections_of(self).action(self.interface(), self.ros_name)

    async def run(self) -> None:
        try:
            result = await calls.send_goal(
                self.interface(),
                self.ros_name,
                self.fields(),
                on_feedback=lambda feedback: self.write("feedback", feedback),
            )
        except calls.GoalFailed as failure:
            if failure.result is not None:
                with suppress(ValueError):  # The server's reason matters more than a short list.
                    self.write("outputs", failure.result)
            raise
        self.write("outputs", result)


class DeclaredService(DeclaredLeaf):
    interface_kind = "srv"
    options = ("fields", "timeout")
    parts: ClassVar = {"inputs": "Request", "outputs": "Response"}

    def connect(self) -> None:
        calls.connections_of(self).service(self.interface(), self.ros_name)

    async def run(self) -> None:
        response = await calls.call_service(
            self.interface(), self.ros_name, self.fields(), timeout=self.timeout
        )
        self.write("outputs", response)
        calls.require_success(self.ros_name, response)


class DeclaredPublish(DeclaredLeaf):
    interface_kind = "msg"
    options = ("fields", "latch")
    parts: ClassVar = {"inputs": ""}

    def connect(self) -> None:
        qos = calls.publishing_qos(self.latch)
        calls.connections_of(self).writer(self.interface(), self.ros_name, qos)

    async def run(self) -> None:
        await calls.publish(self.interface(), self.ros_name, self.fields(), self.latch)


class DeclaredWait(DeclaredLeaf):
    interface_kind = "msg"
    options = ("timeout", "max_age")
    parts: ClassVar = {"outputs": ""}

    def connect(self) -> None:
        calls.connections_of(self).reader(self.interface(), self.ros_name, Qos())

    async def run(self) -> None:
        reader = calls.connections_of(self).reader(self.interface(), self.ros_name, Qos())
        self.write("outputs", await calls.next_message(reader, self.max_age, self.timeout))


_KINDS: dict[str, type[DeclaredLeaf]] = {
    "action": DeclaredAction,
    "service": DeclaredService,
    "publish": DeclaredPublish,
    "subscribe": DeclaredWait,
}
_COMMON_KEYS = ("type", "description")


def declare_leaf(name: str, leaves: Section) -> type[Node]:
    """The class for the entry `name` of the configuration's `leaves`."""
    every_key = {key for base in _KINDS.values() for key in (*base.options, *base.parts)}
    section = leaves.section(name, (*_KINDS, *_COMMON_KEYS, *sorted(every_key)))
    kinds = [kind for kind in _KINDS if kind in section]
    if len(kinds) != 1:
        raise leaves.error(name, f"leaf '{name}' needs exactly one of: {', '.join(_KINDS)}")
    kind, base = kinds[0], _KINDS[kinds[0]]
    section = leaves.section(name, (kind, *_COMMON_KEYS, *base.options, *base.parts))
    with section.blaming(kind):
        ros_name = checked_name(section.text(kind))
    messages = _message_types(section, base)
    given = section.section("fields")
    constants = {path: given.value(path) for path in given}
    if messages.get("inputs"):
        for path, value in constants.items():
            with given.blaming(path):
                to_message({path: value}, messages["inputs"])
    mapped = {group: _ports(section, group, messages.get(group)) for group in base.parts}
    ports = [port for group in mapped.values() for port in group]
    if len({port.name for port in ports}) < len(ports):
        raise leaves.error(name, f"leaf '{name}' has two ports of the same name")
    members = {
        "__doc__": section.text("description", f"{kind.capitalize()} '{ros_name}'."),
        "ros_name": ros_name,
        "type_name": section.text("type"),
        "constants": constants,
        "mapped": mapped,
        "timeout": section.positive("timeout") if "timeout" in section else None,
        "max_age": section.number("max_age") if "max_age" in section else None,
        "latch": section.flag("latch", False),
        **{f"port_{port.name}": port for port in ports},
    }
    return type(name, (base,), members)


def _message_types(section: Section, base: type[DeclaredLeaf]) -> dict[str, Any]:
    """Empty where the package is not installed; the ports then take any value."""
    with section.blaming("type"), suppress(NotInstalledError):
        interface = interface_type(section.text("type"), base.interface_kind)
        return {
            g: getattr(interface, part) if part else interface for g, part in base.parts.items()
        }
    return {}


def _ports(leaf: Section, group: str, message_type: Any) -> Mapped:
    section = leaf.section(group)
    ports: dict[Port[Any], str] = {}
    for name in section:
        if not name.isidentifier() or name.startswith("_") or name in ("name", "ID"):
            raise section.error(name, f"'{name}' cannot be a port's name in a tree file")
        port = _port_section(section, name, is_input=group == "inputs")
        path = port.text("field", name)
        kind: Any = object
        default = port.value("default", EMPTY if port.flag("required", False) else None)
        if message_type is not None:
            with section.blaming(name):
                kind = python_type(field_at(message_type, path))
                if "default" in port and reference(default, name) is None:
                    Converter([convert_message])(default, kind, literal=True)
        description = port.text("description", f"The field {path}.")
        if group == "inputs":
            ports[Input(kind, default=default, alias=name, description=description)] = path
        else:
            ports[Output(kind, alias=name, description=description)] = path
    return ports


def _port_section(section: Section, name: str, is_input: bool) -> Section:
    """A port is a mapping, or for short the path of its field."""
    given = section.value(name, name)
    source: Source = section.source_of(name)
    if isinstance(given, str):
        return Section({"field": given}, f"'{name}'", source)
    keys = ("field", "description", *(("default", "required") if is_input else ()))
    return section.section(name, keys)
