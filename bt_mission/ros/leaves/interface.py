"""The four ways to use a ROS interface. Generic, declared and shipped leaves all derive from them.

A leaf names its interface, and maps its ports to fields:

    class Spin(ActionLeaf):
        type_name = "nav2_msgs/action/Spin"
        ros_name = "spin"
        spin_dist = ToField("target_yaw", float, default=1.57)
        turned = FromFeedback("angular_distance_traveled", float)

`timeout`, `max_age` and `latch` may each be a class attribute or a port.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, ClassVar

from bt_mission.engine.errors import Failed
from bt_mission.engine.node import Surroundings
from bt_mission.engine.ports import Port
from bt_mission.ros.leaves import calls
from bt_mission.ros.leaves.base import RosLeaf
from bt_mission.ros.leaves.field_ports import FromField, ToField, read_field
from bt_mission.ros.leaves.missing_result import MissingResult
from bt_mission.ros.leaves.success import Expected
from bt_mission.ros.messages.conversion import to_message
from bt_mission.ros.messages.interfaces import field_at, interface_type
from bt_mission.ros.settings import Qos


class InterfaceLeaf(RosLeaf):
    interface_kind: ClassVar[str]
    # For each group of ports, the attribute of the interface that holds their message.
    parts: ClassVar[Mapping[str, str]]

    type_name: ClassVar[str]
    ros_name: ClassVar[str]
    constants: ClassVar[Mapping[str, Any]] = {}
    succeeds_if: ClassVar[Expected] = Expected()
    succeeds_if_aborted: ClassVar[Expected] = Expected()

    @classmethod
    def message_type(cls, interface: Any, group: str) -> Any:
        return getattr(interface, cls.parts[group]) if cls.parts[group] else interface

    def interface(self) -> Any:
        return interface_type(self.type_name, self.interface_kind)

    def interface_name(self) -> str:
        """The action's, service's or topic's name. Asked at load, and at each start."""
        return self.ros_name

    def connect(self) -> None:
        self.entity(self.interface())

    def entity(self, interface: Any) -> Any:
        """The client, publisher or subscription, which leaves share."""
        raise NotImplementedError

    def fields(self) -> Any:
        """What is sent. Asked at each start."""
        ports = (port for port in self.bt_ports.values() if isinstance(port, ToField))
        values = {port.path: getattr(self, port.attribute) for port in ports}
        return {**self.constants, **{path: v for path, v in values.items() if v is not None}}

    def bt_warnings(self, around: Surroundings) -> Iterator[str]:
        """A port's type is wider than its field's: 300 is an int, but no uint8."""
        for port, entry in self.bt_entries.items():
            is_given = isinstance(port, ToField) and port.name in self.bt_attributes
            if (
                is_given
                and self.is_literal(port.name)
                and (misfit := self._misfit(port, entry.value))
            ):
                yield f"port '{port.name}': {misfit}. The leaf will fail."

    def _misfit(self, port: Any, value: Any) -> str:
        try:
            message = self.message_type(self.interface(), "inputs")
            field_at(message, port.path)
        except ValueError:
            return ""  # The type that is installed here, if any, may not be the robot's.
        try:
            to_message({port.path: value} if port.path else value, message)
        except ValueError as error:
            return str(error)
        return ""

    def write_outputs(self, message: Any, is_feedback: bool = False) -> None:
        """Runs for each feedback, and for the result, response or message."""
        for port in self.bt_ports.values():
            if isinstance(port, FromField) and port.of_feedback == is_feedback:
                if isinstance(message, MissingResult) and not self.bt_entries[port].key:
                    continue
                setattr(self, port.attribute, read_field(message, port.path))


class ActionLeaf(InterfaceLeaf):
    interface_kind = "action"
    parts: ClassVar = {"inputs": "Goal", "outputs": "Result", "feedback": "Feedback"}

    @classmethod
    def bt_server(cls, attributes: Mapping[str, Any]) -> str:
        name = attributes.get(getattr(cls, "name_port", "")) or getattr(cls, "ros_name", "")
        return f"the action '{name or cls.__name__}'"

    def entity(self, interface: Any) -> Any:
        return self.use_action(interface, self.interface_name())

    async def run(self) -> None:
        await self.send(self.fields())

    async def send(self, fields: Any) -> Any:
        """Give the result if it counts as success. Raises GoalFailed."""
        name = self.interface_name()
        try:
            result = await calls.send_goal(
                self.interface(), name, fields, on_feedback=self.take_feedback
            )
        except calls.GoalFailed as failure:
            if failure.result is None:
                raise
            with suppress(ValueError):  # The server's reason matters more than a short list.
                self.write_outputs(failure.result)
                counts = self.succeeds_if_aborted
                if failure.aborted and counts and not counts.mismatch(failure.result):
                    return failure.result
            raise
        self.write_outputs(result)
        if mismatch := self.succeeds_if.mismatch(result):
            reason = f"'{name}' ended the goal, but {mismatch}{calls.details(result)}"
            raise calls.GoalFailed(reason, result)
        return result

    def take_feedback(self, feedback: Any) -> None:
        self.write_outputs(feedback, is_feedback=True)


class ServiceLeaf(InterfaceLeaf):
    interface_kind = "srv"
    parts: ClassVar = {"inputs": "Request", "outputs": "Response"}

    def entity(self, interface: Any) -> Any:
        return self.use_service(interface, self.interface_name())

    async def run(self) -> None:
        name = self.interface_name()
        response = await calls.call_service(
            self.interface(), name, self.fields(), timeout=getattr(self, "timeout", None)
        )
        self.write_outputs(response)
        if mismatch := self.succeeds_if.mismatch(response):
            raise Failed(f"'{name}' answered, but {mismatch}{calls.details(response)}")
        if "success" not in self.succeeds_if:
            calls.require_success(name, response)


class PublisherLeaf(InterfaceLeaf):
    interface_kind = "msg"
    parts: ClassVar = {"inputs": ""}

    def entity(self, interface: Any) -> Any:
        is_known = not isinstance(getattr(type(self), "latch", None), Port) or self.is_literal(
            "latch"
        )
        qos = calls.publishing_qos(is_known and getattr(self, "latch", False))
        return calls.connections_of(self).writer(interface, self.interface_name(), qos)

    async def run(self) -> None:
        latch = getattr(self, "latch", False)
        await calls.publish(self.interface(), self.interface_name(), self.fields(), latch)


class SubscriberLeaf(InterfaceLeaf):
    interface_kind = "msg"
    parts: ClassVar = {"outputs": ""}

    def qos(self) -> Qos:
        return Qos()

    def entity(self, interface: Any) -> Any:
        return calls.connections_of(self).reader(interface, self.interface_name(), self.qos())

    async def receive(self, reader: Any) -> Any:
        max_age, timeout = getattr(self, "max_age", None), getattr(self, "timeout", None)
        return await calls.next_message(reader, max_age, timeout)

    async def run(self) -> None:
        self.write_outputs(await self.receive(self.entity(self.interface())))
