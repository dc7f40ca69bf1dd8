"""Leaves that reach any action, service or topic without code."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, ClassVar

from bt_mission.engine.blackboard import EMPTY, Blackboard
from bt_mission.engine.coroutines import AsyncAction
from bt_mission.engine.errors import Failed, MissingInput
from bt_mission.engine.ports import Input, Output, reference
from bt_mission.engine.status import Status
from bt_mission.ros.leaves import calls
from bt_mission.ros.messages.conversion import to_message
from bt_mission.ros.messages.interfaces import NotInstalledError, field_at, interface_type, value_at
from bt_mission.ros.messages.names import checked_name
from bt_mission.ros.messages.templates import filled, keys_in, parse_template
from bt_mission.ros.settings import DURABILITIES, RELIABILITIES, Qos

Reliability = Enum("Reliability", RELIABILITIES)  # type: ignore[misc]
Durability = Enum("Durability", DURABILITIES)  # type: ignore[misc]


class RosLeaf(AsyncAction):
    """A leaf whose missing or unfit input is a FAILURE that the tree can handle."""

    bt_needs_ros = True

    def on_running(self) -> Status:
        try:
            return super().on_running()
        except (MissingInput, ValueError) as error:
            return self.fail(str(error))

    def setup(self, **resources: Any) -> None:
        if "connections" in resources:
            self.connect()

    def connect(self) -> None:
        """Make the ROS entities at load, so that discovery is over when the leaf runs."""

    def is_literal(self, port_name: str) -> bool:
        entry = self.bt_entries[self.bt_ports[port_name]]
        return not entry.key and entry.value is not EMPTY


class Fields(Input[Any]):
    """A message: a whole `{key}`, or YAML fields in which `{key}` may stand for a value."""

    def __init__(self, description: str) -> None:
        super().__init__(default=None, description=description)

    def _literal(self, given: Any, blackboard: Blackboard) -> Any:
        template = parse_template(given) if isinstance(given, str) else given
        for key in keys_in(template):
            blackboard.entry(key).declared = True
        return template


class InterfaceLeaf(RosLeaf):
    """What the four leaves share: a name, a type, and their checks at load."""

    interface_kind: ClassVar[str]
    name_port: ClassVar[str]
    fields_port: ClassVar[str] = ""
    sent_part: ClassVar[str] = ""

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
            checked_name(literals.get(cls.name_port, "name"))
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
            to_message(template, getattr(interface, cls.sent_part) if cls.sent_part else interface)

    @classmethod
    def _template(cls, attributes: Mapping[str, Any]) -> Any:
        given = attributes.get(cls.fields_port)
        try:
            return parse_template(given) if isinstance(given, str) else given
        except ValueError:
            return None  # The port itself reports this.

    @classmethod
    def bt_keys(cls, attributes: Mapping[str, str]) -> tuple[set[str], set[str]]:
        return set(keys_in(cls._template(attributes))), set()

    def connect(self) -> None:
        if self.is_literal("type"):
            interface = self.interface()
            if self.is_literal(self.name_port):
                self.entity(interface)

    def entity(self, interface: Any) -> Any:
        raise NotImplementedError

    def interface(self) -> Any:
        return interface_type(self.type, self.interface_kind)

    def fields(self) -> Any:
        value = getattr(self, self.fields_port)
        if self.is_literal(self.fields_port):
            value = filled(value, self._look_up)
        return {} if value is None else value

    def _look_up(self, key: str) -> Any:
        if key not in self.blackboard:
            raise Failed(f"port '{self.fields_port}' needs '{key}', but nothing is stored there")
        return self.blackboard[key]


class SendGoal(InterfaceLeaf):
    """Send a goal to any action server. SUCCESS if it succeeds; a halt cancels it."""

    interface_kind = "action"
    name_port = "action"
    fields_port = "goal"
    sent_part = "Goal"

    action = Input(str, description="The action's name.")
    goal = Fields("The goal's fields, as in `order: 5, pose: {target}`.")
    result = Output[Any](description="The result, also of a goal that was aborted.")
    feedback = Output[Any](description="The latest feedback.")

    def entity(self, interface: Any) -> Any:
        return calls.connections_of(self).action(interface, self.action)

    async def run(self) -> None:
        try:
            result = await calls.send_goal(
                self.interface(), self.action, self.fields(), on_feedback=self._write_feedback
            )
        except calls.GoalFailed as failure:
            if failure.result is not None:
                self.result = failure.result
            raise
        self.result = result

    def _write_feedback(self, feedback: Any) -> None:
        self.feedback = feedback


class CallService(InterfaceLeaf):
    """Call any service. FAILURE if it is missing, does not answer, or answers `success=False`."""

    interface_kind = "srv"
    name_port = "service"
    fields_port = "request"
    sent_part = "Request"

    service = Input(str, description="The service's name.")
    request = Fields("The request's fields, as in `data: true`.")
    response = Output[Any](description="The response.")
    timeout = Input(float, default=None, description="Seconds to wait for the response.")

    def entity(self, interface: Any) -> Any:
        return calls.connections_of(self).service(interface, self.service)

    async def run(self) -> None:
        name = self.service
        response = await calls.call_service(
            self.interface(), name, self.fields(), timeout=self.timeout
        )
        self.response = response
        calls.require_success(name, response)


class Publish(InterfaceLeaf):
    """Publish one message on any topic."""

    interface_kind = "msg"
    name_port = "topic"
    fields_port = "message"

    topic = Input(str, description="The topic's name.")
    message = Fields("The message's fields, as in `data: {text}`.")
    latch = Input(bool, default=False, description="Keep it for later subscribers.")

    def entity(self, interface: Any) -> Any:
        latch = self.is_literal("latch") and self.latch
        return calls.connections_of(self).writer(interface, self.topic, calls.publishing_qos(latch))

    async def run(self) -> None:
        await calls.publish(self.interface(), self.topic, self.fields(), self.latch)


class WaitForMessage(InterfaceLeaf):
    """Give the latest message on any topic; RUNNING until there is one that is young enough."""

    interface_kind = "msg"
    name_port = "topic"

    topic = Input(str, description="The topic's name.")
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

    def entity(self, interface: Any) -> Any:
        qos = Qos(self.reliability.name, self.durability.name)
        return calls.connections_of(self).reader(interface, self.topic, qos)

    async def run(self) -> None:
        interface, path = self.interface(), self.field
        if path:
            field_at(interface, path)
        reader = self.entity(interface)
        message = await calls.next_message(reader, self.max_age, self.timeout)
        self.message = read_field(message, path)
        self.age = reader.age()


def read_field(message: Any, path: str) -> Any:
    try:
        return value_at(message, path)
    except IndexError:
        raise ValueError(f"the message has no '{path}': the list is too short") from None
