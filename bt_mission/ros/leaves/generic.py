"""Leaves that reach any action, service or topic without code."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from typing import Any, ClassVar

from bt_mission.config.general import DURABILITIES, RELIABILITIES, Qos
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import Failed, MissingInput
from bt_mission.engine.ports import FilledText, Input, Output, fill, keys_in_text, reference
from bt_mission.engine.robot import Pose
from bt_mission.engine.store import EMPTY
from bt_mission.messages.conversion import to_message
from bt_mission.messages.interfaces import (
    NotInstalledError,
    checked_name,
    field_at,
    interface_type,
)
from bt_mission.messages.templates import Key, Text, filled, keys_in, parse_template
from bt_mission.ros.leaves.base import (
    ActionLeaf,
    FromFeedback,
    FromField,
    InterfaceLeaf,
    PublisherLeaf,
    ServiceLeaf,
    SubscriberLeaf,
    read_field,
)

Reliability = Enum("Reliability", RELIABILITIES)  # type: ignore[misc]
Durability = Enum("Durability", DURABILITIES)  # type: ignore[misc]


class Fields(Input[Any]):
    """A message: a whole `{key}`, or YAML fields in which `{key}` may stand for a value."""

    fills_keys = True

    def __init__(self, description: str) -> None:
        super().__init__(default=None, description=description)

    def keys_filled(self, given: Any) -> list[str]:
        try:
            is_literal = isinstance(given, str) and self.key_in(given) is None
            return list(keys_in(parse_template(given))) if is_literal else []
        except ValueError:
            return []  # Binding reports this.

    def _literal(self, given: Any, blackboard: Blackboard) -> Any:
        template = parse_template(given) if isinstance(given, str) else given
        for key in keys_in(template, in_text=False):
            blackboard.entry(key).declared = True
        return template


class GenericLeaf(InterfaceLeaf):
    """What the four leaves share: ports for the name and the type, and their checks at load."""

    name_port: ClassVar[str]
    fields_port: ClassVar[str] = ""

    type = Input(str, description="The interface, such as std_srvs/srv/SetBool.")

    @classmethod
    def bt_check(
        cls, attributes: Mapping[str, str], children: Sequence[tuple[str, str]]
    ) -> Iterable[str]:
        for port in (cls.name_port, "type"):
            if port not in attributes:
                yield f"port '{port}' is required"
        literals = {
            port: text for port, text in attributes.items() if reference(text, port) is None
        }
        try:
            if not keys_in_text(name := literals.get(cls.name_port, "name")):
                checked_name(name)
            if "type" in literals:
                cls._check_fields(interface_type(literals["type"], cls.interface_kind), literals)
        except NotInstalledError:
            pass  # `check` runs without ROS too; a mission meets this again in `connect`.
        except ValueError as error:
            yield str(error)

    @classmethod
    def _check_fields(cls, interface: Any, literals: Mapping[str, Any]) -> None:
        if literals.get("field"):
            field_at(interface, literals["field"])
        template = cls._template(literals)
        if template is not None:
            to_message(template, cls.message_type(interface, "inputs"))

    @classmethod
    def _template(cls, attributes: Mapping[str, Any]) -> Any:
        given = attributes.get(cls.fields_port)
        try:
            return parse_template(given) if isinstance(given, str) else given
        except ValueError:
            return None  # The port itself reports this.

    @classmethod
    def type_given(cls, attributes: Mapping[str, Any]) -> str:
        return str(attributes.get("type", ""))

    def bt_inputs(self) -> dict[str, Any]:
        inputs = super().bt_inputs()
        if self.fields_port:
            # The keys in the fields may have other values by the time of a drive back.
            with suppress(Failed):
                inputs[self.fields_port] = self.fields()
        return inputs

    def connect(self) -> None:
        if self.is_literal("type"):
            interface = self.interface()
            if self.is_literal(self.name_port):
                self.entity(interface)

    def interface_name(self) -> str:
        name: str = getattr(self, self.name_port)
        return name

    def interface(self) -> Any:
        return interface_type(self.type, self.interface_kind)

    def fields(self) -> Any:
        value = getattr(self, self.fields_port)
        if self.is_literal(self.fields_port):
            value = filled(value, self._look_up)
        return {} if value is None else value

    def _look_up(self, hole: Key | Text) -> Any:
        if isinstance(hole, Text):
            try:
                return fill(hole.text, self.blackboard.source)
            except MissingInput as error:
                raise Failed(f"port '{self.fields_port}' cannot be filled in: {error}") from None
        source = self.blackboard.source(hole.name)
        if source.value is EMPTY:
            is_plain = not source.lost and len(source.origins) == 1
            why = "nothing is stored there" if is_plain else source.absence
            raise Failed(f"port '{self.fields_port}' needs '{hole.name}', but {why}")
        return source.value


class SendGoal(GenericLeaf, ActionLeaf):
    """Send a goal to any action server. SUCCESS if it succeeds; a halt cancels it."""

    name_port = "action"
    fields_port = "goal"

    action = FilledText(str, description="The action's name.")
    goal = Fields("The goal's fields, as in `order: 5, pose: {target}`.")
    result = FromField[Any]("", description="The result, also of a goal that was aborted.")
    feedback = FromFeedback[Any]("", description="The latest feedback.")

    def bt_destination(self) -> tuple[str, Pose | None]:
        """No port of it names a place."""
        return f"the goal of {self.bt_label}", super().bt_destination()[1]


class CallService(GenericLeaf, ServiceLeaf):
    """Call any service. FAILURE if it is missing, does not answer, or answers `success=False`."""

    name_port = "service"
    fields_port = "request"

    service = FilledText(str, description="The service's name.")
    request = Fields("The request's fields, as in `data: true`.")
    response = FromField[Any]("", description="The response.")
    timeout = Input(float, default=None, description="Seconds to wait for the response.")


class Publish(GenericLeaf, PublisherLeaf):
    """Publish one message on any topic."""

    name_port = "topic"
    fields_port = "message"

    topic = FilledText(str, description="The topic's name.")
    message = Fields("The message's fields, as in `data: {text}`.")
    latch = Input(bool, default=False, description="Keep it for later subscribers.")

    @classmethod
    def topic_and_fields(cls, attributes: Mapping[str, Any]) -> tuple[str, str]:
        return str(attributes.get("topic", "")), str(attributes.get("message", ""))


class WaitForMessage(GenericLeaf, SubscriberLeaf):
    """Give the latest message on any topic; RUNNING until there is one that is young enough."""

    name_port = "topic"

    topic = FilledText(str, description="The topic's name.")
    message = Output[Any](description="The message, or its `field`.")
    field = Input(str, default="", description="A dotted path, such as pose.position.x.")
    age = Output(float, description="Seconds since the message arrived.")
    max_age = Input(float, default=None, description="Ignore an older one; 0 waits for the next.")
    timeout = Input(float, default=None, description="Seconds of the tree's clock until FAILURE.")
    reliability = Input(Reliability, default="auto", description="auto, reliable or best_effort.")
    durability = Input(Durability, default="auto", description="auto, volatile or transient_local.")

    def connect(self) -> None:
        if self.is_literal("reliability") and self.is_literal("durability"):
            super().connect()
        elif self.is_literal("type"):
            self.interface()

    def qos(self) -> Qos:
        return Qos(self.reliability.name, self.durability.name)

    async def run(self) -> None:
        interface, path = self.interface(), self.field
        if path:
            field_at(interface, path)
        reader = self.entity(interface)
        message = await self.receive(reader)
        self.message = read_field(message, path)
        self.age = reader.age()
