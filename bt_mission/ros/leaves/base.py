"""The four ways to use a ROS interface. Generic, declared and shipped leaves all derive from them.

A leaf names its interface, and maps its ports to fields:

    class Spin(ActionLeaf):
        type_name = "nav2_msgs/action/Spin"
        ros_name = "spin"
        spin_dist = ToField("target_yaw", float, default=1.57)
        turned = FromFeedback("angular_distance_traveled", float)

`timeout`, `max_age` and `latch` may each be a class attribute or a port.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from bt_mission.config.general import Qos
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.checking import Surroundings
from bt_mission.engine.coroutines import AsyncAction
from bt_mission.engine.errors import Failed, MissingInput, suggest
from bt_mission.engine.leaves import AsksAgain
from bt_mission.engine.node import Node
from bt_mission.engine.ports import FilledText, Output, Port
from bt_mission.engine.robot import STAYS, Place, Pose
from bt_mission.engine.status import Status
from bt_mission.engine.store import EMPTY
from bt_mission.engine.values import Converter, list_items, read_float
from bt_mission.messages.conversion import framed_value_at, python_type, to_message
from bt_mission.messages.interfaces import constants_of, field_at, fields_of, interface_type
from bt_mission.messages.poses import Pose2D
from bt_mission.ros.leaves import calls, motions
from bt_mission.ros.leaves.calls import MissingResult, connections_of, resolved_type

if TYPE_CHECKING:
    from bt_mission.ros.transport.goal_tracker import GoalTracker
    from bt_mission.ros.transport.services import ServiceClient

T = TypeVar("T")
_convert = Converter()
# What a float32 keeps of a number that a file spells.
_FLOAT_TOLERANCE = 1e-6


class RosLeaf(AsyncAction):
    """A leaf whose missing or unfit input is a FAILURE that the tree can handle."""

    bt_needs_ros = True
    bt_answers: ClassVar[tuple[Status, ...]] = (Status.SUCCESS, Status.FAILURE, Status.RUNNING)

    # The clients that `connect` has made.
    bt_clients: tuple[GoalTracker | ServiceClient, ...] = ()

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

    def bt_missing_at_start(self) -> str:
        """What the mission's first tick should wait for, on this leaf's behalf; else empty."""
        return ""

    def use_action(self, action_type: Any, name: str) -> GoalTracker:
        """The client of an action that this leaf sends goals to. The type is a class or a name."""
        client = connections_of(self).action(resolved_type(action_type, "action"), name)
        self._note_client(client)
        return client

    def use_service(self, service_type: Any, name: str, moves: bool = False) -> ServiceClient:
        """The client of a service that this leaf calls. The type is a class or a name."""
        client = connections_of(self).service(resolved_type(service_type, "srv"), name, moves)
        self._note_client(client)
        return client

    def _note_client(self, client: GoalTracker | ServiceClient) -> None:
        if client not in self.bt_clients:
            self.bt_clients += (client,)

    def is_literal(self, port_name: str) -> bool:
        """Whether the port's value is known at load."""
        entry = self.bt_entries[self.bt_ports[port_name]]
        return not entry.key and entry.value is not EMPTY


class ToField(FilledText[T]):
    """Fills a field of the goal, request or message. None leaves the field at its default."""

    def __init__(
        self,
        path: str,
        type: type[T] = object,  # type: ignore[assignment]
        **options: Any,
    ) -> None:
        super().__init__(type, **options)
        self.path = path


class ToArray(ToField[list[Any]]):
    """Fills an array of numbers or messages, whose items can have no bars of their own."""

    def _literal(self, given: Any, blackboard: Blackboard) -> Any:
        items = list_items(given, takes_bars=True) if isinstance(given, str) else given
        return super()._literal(items, blackboard)


class FromField(Output[T]):
    """Takes a field of the result, response or message."""

    of_feedback: ClassVar[bool] = False

    def __init__(
        self,
        path: str,
        type: type[T] = object,  # type: ignore[assignment]
        **options: Any,
    ) -> None:
        super().__init__(type, **options)
        self.path = path


class FromFeedback(FromField[T]):
    """Takes a field of an action's latest feedback."""

    of_feedback = True


def read_field(message: Any, path: str) -> Any:
    """The value at a dotted path of a message. A pose keeps the message's frame."""
    if isinstance(message, MissingResult) and not path:
        raise message.bt_failure()
    try:
        return framed_value_at(message, path)
    except IndexError:
        raise ValueError(f"the message has no '{path}': the list is too short") from None


class Expected(dict[str, Any]):
    """For each field's path, a value or a list of them. A constant's name stands for its value."""

    def allowed(self, reply_type: type, path: str) -> list[Any]:
        """The values that the field at `path` may have. Raises ValueError if one does not fit."""
        field, given = field_at(reply_type, path), self[path]
        if field.many or field.is_message:
            raise ValueError(f"'{path}' is not a single value; name a field or an item in it")
        if given in (None, []):
            raise ValueError("it needs a value")
        owner = path.rpartition(".")[0]
        owner_type = python_type(field_at(reply_type, owner)) if owner else reply_type
        values = given if isinstance(given, list) else [given]
        return [_value(each, python_type(field), constants_of(owner_type)) for each in values]

    def mismatch(self, reply: Any) -> str:
        """The first field that has another value, in words. Empty if there is none."""
        for path, given in self.items():
            value = read_field(reply, path)
            if not any(_same(value, each) for each in self.allowed(type(reply), path)):
                wanted = " or ".join(map(str, given if isinstance(given, list) else [given]))
                return f"'{path}' is {value!r:.80}, not {wanted}"
        return ""


def _value(given: Any, kind: Any, constants: dict[str, Any]) -> Any:
    try:
        return _convert(constants.get(given, given) if isinstance(given, str) else given, kind)
    except ValueError as error:
        raise ValueError(f"{error}.{suggest(str(given), constants)}") from None


def _same(value: Any, wanted: Any) -> bool:
    if isinstance(value, float):
        return math.isclose(value, wanted, rel_tol=_FLOAT_TOLERANCE)
    return bool(value == wanted)


class InterfaceLeaf(RosLeaf):
    """A leaf that uses one action, service or topic, and maps its ports to fields."""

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
        """The type of the message that a group of ports belongs to."""
        return getattr(interface, cls.parts[group]) if cls.parts[group] else interface

    @classmethod
    def bt_motion_with(cls, attributes: Mapping[str, Any]) -> str:
        return cls.bt_motion or motions.motion_of_call(cls.type_given(attributes))

    @classmethod
    def type_given(cls, attributes: Mapping[str, Any]) -> str:
        """The interface's type, as far as the tree file tells it."""
        return getattr(cls, "type_name", "")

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
        """The fields that are sent. Asked at each start."""
        ports = (port for port in self.bt_ports.values() if isinstance(port, ToField))
        values = {port.path: getattr(self, port.attribute) for port in ports}
        return {**self.constants, **{path: v for path, v in values.items() if v is not None}}

    def bt_find_slips(self, around: Surroundings) -> None:
        """Literals that fit their port but not its field: 300 is an int, but no uint8."""
        for port, entry in self.bt_entries.items():
            if not (isinstance(port, ToField) and port.name in self.bt_attributes):
                continue
            if self.is_literal(port.name) and (misfit := self._misfit(port, entry.value)):
                around.slip(self, f", port '{port.name}': {misfit}. The leaf would fail.")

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
        """Copy the fields of a result, response, message or feedback to their ports."""
        for port in self.bt_ports.values():
            if isinstance(port, FromField) and port.of_feedback == is_feedback:
                if isinstance(message, MissingResult) and not self.bt_entries[port].key:
                    continue
                setattr(self, port.attribute, read_field(message, port.path))


class ActionLeaf(InterfaceLeaf):
    """A leaf that sends one goal, and ends with it."""

    interface_kind = "action"
    parts: ClassVar = {"inputs": "Goal", "outputs": "Result", "feedback": "Feedback"}

    # Where the last goal leads, if it is one of Navigation2's drives.
    _goal_pose: Pose2D | None = None

    @classmethod
    def bt_server(cls, attributes: Mapping[str, Any]) -> str:
        name = attributes.get(getattr(cls, "name_port", "")) or getattr(cls, "ros_name", "")
        return f"the action '{name or cls.__name__}'"

    def entity(self, interface: Any) -> Any:
        tracker = self.use_action(interface, self.interface_name())
        tracker.moves |= self.bt_motion not in ("", STAYS)
        return tracker

    async def run(self) -> None:
        fields = self.fields()
        if motions.drives_to_any_pose(self.type_given(self.bt_attributes)):
            self._goal_pose = motions.last_pose(to_message(fields, self.interface().Goal))
        await self.send(fields)

    def bt_destination(self) -> tuple[str, Pose | None]:
        name, type_name = super().bt_destination()[0], self.type_given(self.bt_attributes)
        if motions.drives_to_any_pose(type_name) or motions.is_one_way(type_name):
            return name, motions.lasting_pose(self, self._goal_pose, "map")
        return name, None

    def bt_way_back(self, place: Place) -> Node | None:
        type_name = self.type_given(self.bt_attributes)
        if motions.drives_to_any_pose(type_name):
            return place.pose and motions.DriveBack(self, self.drive_back, place.pose)
        return None if motions.is_one_way(type_name) else super().bt_way_back(place)

    async def drive_back(self, pose: Pose2D) -> None:
        """Send this leaf's server, with its behavior tree, to the one pose."""
        interface = self.interface()
        goal = motions.goal_through(interface.Goal, [pose.stamped_fields()])
        usual = to_message(self.fields(), interface.Goal)
        if getattr(usual, "behavior_tree", ""):
            goal["behavior_tree"] = usual.behavior_tree
        result = await calls.send_goal(interface, self.interface_name(), goal)
        if "missed_waypoints" in fields_of(interface.Result) and result.missed_waypoints:
            raise Failed(f"'{self.interface_name()}' missed the waypoint")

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
    """A leaf that makes one call, and ends with its response."""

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
    """A leaf that publishes one message."""

    interface_kind = "msg"
    parts: ClassVar = {"inputs": ""}

    @classmethod
    def bt_motion_with(cls, attributes: Mapping[str, Any]) -> str:
        return cls.bt_motion or motions.motion_of_message(
            cls.type_given(attributes), *cls.topic_and_fields(attributes)
        )

    @classmethod
    def topic_and_fields(cls, attributes: Mapping[str, Any]) -> tuple[str, str]:
        """What it publishes where, as the tree file and the declaration spell it."""
        ports = (port for port in cls.bt_ports.values() if isinstance(port, ToField))
        values = [attributes.get(port.name, port.default) for port in ports]
        given = [value for value in values if value is not EMPTY]
        return getattr(cls, "ros_name", ""), str([*cls.constants.values(), *given])

    def entity(self, interface: Any) -> Any:
        latch_is_port = isinstance(getattr(type(self), "latch", None), Port)
        if latch_is_port and not self.is_literal("latch"):
            qos = calls.publishing_qos(latch=False)
        else:
            qos = calls.publishing_qos(getattr(self, "latch", False))
        return connections_of(self).writer(interface, self.interface_name(), qos)

    async def run(self) -> None:
        latch = getattr(self, "latch", False)
        await calls.publish(self.interface(), self.interface_name(), self.fields(), latch)


class SubscriberLeaf(AsksAgain, InterfaceLeaf):
    """A leaf that takes one message."""

    interface_kind = "msg"
    parts: ClassVar = {"outputs": ""}
    bt_senses = True

    @classmethod
    def bt_motion_with(cls, attributes: Mapping[str, Any]) -> str:
        """One that takes only the next message always waits, and does that at its place."""
        max_age = attributes.get("max_age", getattr(cls, "max_age", None))
        return cls.bt_motion or (STAYS if read_float(str(max_age)) == 0 else "")

    def qos(self) -> Qos:
        return Qos()

    def entity(self, interface: Any) -> Any:
        return connections_of(self).reader(interface, self.interface_name(), self.qos())

    async def receive(self, reader: Any) -> Any:
        max_age, timeout = getattr(self, "max_age", None), getattr(self, "timeout", None)
        return await calls.next_message(reader, max_age, timeout)

    async def run(self) -> None:
        self.write_outputs(await self.receive(self.entity(self.interface())))
