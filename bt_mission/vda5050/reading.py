"""What a master control sends, read leniently: headers are not checked, and null is absence."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from bt_mission.engine.errors import InputError
from bt_mission.orders.rules import Rejected
from bt_mission.protocol.orders import (
    BLOCKING_TYPES,
    HARD,
    MAX_ACTIONS,
    MAX_NODES,
    ORDER_ERROR,
    VALIDATION_ERROR,
    Order,
    OrderAction,
    Waypoint,
)
from bt_mission.protocol.requests import read_object
from bt_mission.treefile.problems import quoted

MAX_MESSAGE_BYTES = 1_000_000
MAX_ID = 200
MAX_INSTANT_ACTIONS = 100
_MAX_METRES = 1e7
# Some masters write the largest number that they have, for no limit.
_HUGE = sys.float_info.max
# Masters round pi.
_HALF_TURN = math.pi + 1e-3
_KINDS = {str: "text", bool: "true or false", list: "an array", dict: "an object"}
# The optional fields that Navigation2 cannot honour, with the values that ask for nothing.
_UNSUPPORTED_OF_EDGE: dict[str, tuple[Any, ...]] = {
    "trajectory": (),
    "corridor": (),
    "maxRotationSpeed": (),
    "direction": ("",),
    "rotationAllowed": (True,),
    "minHeight": (0,),
}


class Vehicle(NamedTuple):
    """What an order must fit."""

    # Empty if the robot's map may have any name.
    map_id: str = ""
    # In metres; zero if it is not known.
    height: float = 0.0


class Fields:
    """A JSON object of a message. Each method raises Rejected, with the field's path."""

    def __init__(self, content: Any, path: str = "") -> None:
        if not isinstance(content, dict):
            raise Rejected(VALIDATION_ERROR, f"{path} must be an object")
        self._content, self._path = content, path

    def get(self, key: str) -> Any:
        return self._content.get(key)

    def invalid(self, key: str, problem: str) -> Rejected:
        return Rejected(VALIDATION_ERROR, f"{self._name(key)} {problem}")

    def unsupported(self, key: str, why: str = "is not supported") -> Rejected:
        return Rejected(ORDER_ERROR, f"{self._name(key)} {why}")

    def typed(self, key: str, kind: type, default: Any = None) -> Any:
        """Without a `default`, the field is required."""
        value = self._given(key, default)
        if not isinstance(value, kind):
            raise self.invalid(key, f"must be {_KINDS[kind]}")
        return value

    def id(self, key: str, default: str | None = None) -> str:
        text: str = self.typed(key, str, default)
        if len(text) > MAX_ID:
            raise self.invalid(key, f"is longer than {MAX_ID} characters")
        return text

    def number(self, key: str, least: float, most: float, default: float | None = None) -> float:
        value = self._given(key, default)
        if type(value) not in (int, float) or not least <= value <= most:
            raise self.invalid(key, f"must be a number from {least:.10g} to {most:.10g}")
        return float(value)

    def count(self, key: str) -> int:
        if not (value := self.number(key, 0, 2**32 - 1)).is_integer():
            raise self.invalid(key, "must be a whole number")
        return int(value)

    def object(self, key: str) -> Fields:
        return Fields(self.typed(key, dict), self._name(key))

    def objects(self, key: str, most: int, default: list[Any] | None = None) -> list[Fields]:
        items = self.typed(key, list, default)
        if len(items) > most:
            raise self.unsupported(key, f"has {len(items)} items, and may have {most}")
        return [Fields(item, f"{self._name(key)}[{index}]") for index, item in enumerate(items)]

    def _given(self, key: str, default: Any) -> Any:
        value = self.get(key)
        if value is None and default is None:
            raise self.invalid(key, "is missing")
        return default if value is None else value

    def _name(self, key: str) -> str:
        return f"{self._path}.{key}".removeprefix(".")


def read_message(payload: bytes) -> Fields:
    """Raises Rejected."""
    if len(payload) > MAX_MESSAGE_BYTES:
        raise Rejected(VALIDATION_ERROR, f"the message is larger than {MAX_MESSAGE_BYTES} bytes")
    try:
        return Fields(read_object(payload.decode("utf-8-sig"), MAX_MESSAGE_BYTES, "the message"))
    except UnicodeError:
        raise Rejected(VALIDATION_ERROR, "the message is not UTF-8") from None
    except InputError as error:
        raise Rejected(VALIDATION_ERROR, str(error)) from None


def read_order(message: Fields, vehicle: Vehicle) -> Order:
    """Raises Rejected. Whatever is malformed is found before what is only unsupported."""
    order_id, update_id = message.id("orderId"), message.count("orderUpdateId")
    if not order_id:
        raise message.invalid("orderId", "is empty")
    nodes, edges = message.objects("nodes", MAX_NODES), message.objects("edges", MAX_NODES)
    if len(edges) != len(nodes) - 1:
        counts = f"has {len(edges)} items, but there are {len(nodes)} nodes"
        raise message.invalid("edges", f"{counts}: an order has one node more than edges")
    route = [_first_node(nodes[0])]
    actions = list(_actions_of(nodes[0]))
    for edge, node in zip(edges, nodes[1:], strict=True):
        route.append(_next_node(route[-1], edge, node))
        actions += [*_actions_of(edge), *_actions_of(node)]
    if len(actions) > MAX_ACTIONS:
        raise Rejected(ORDER_ERROR, f"the order has more than {MAX_ACTIONS} actions")
    if message.get("zoneSetId"):
        raise message.unsupported("zoneSetId")
    for edge in edges:
        _require_supported(edge, vehicle)
    for index, node in enumerate(nodes):
        # The robot has the first node of an update already.
        if node.get("nodePosition") is None and (index or not update_id):
            raise node.unsupported("nodePosition", "is missing, and this robot needs it")
    return Order(order_id, update_id, tuple(route), tuple(actions), _map_of(nodes, vehicle))


def instant_actions(message: Fields) -> list[Fields]:
    """Raises Rejected. Version 1.1 called the list `instantActions`, and some masters still do."""
    is_old = message.get("actions") is None and message.get("instantActions") is not None
    return message.objects("instantActions" if is_old else "actions", MAX_INSTANT_ACTIONS)


def read_action(action: Fields, sequence_id: int | None = None) -> OrderAction:
    """Raises Rejected."""
    # The schema of 2.0.0 has `actionName` by mistake.
    is_misnamed = action.get("actionType") is None and action.get("actionName") is not None
    kind = action.id("actionName" if is_misnamed else "actionType")
    blocking = action.typed("blockingType", str, HARD if sequence_id is None else None)
    if blocking not in BLOCKING_TYPES:
        raise action.invalid("blockingType", "must be NONE, SOFT or HARD")
    inputs: dict[str, Any] = {}
    for parameter in action.objects("actionParameters", MAX_ACTIONS, []):
        if (key := parameter.id("key")) in inputs:
            raise parameter.invalid("key", f"gives {quoted(key)} a second time")
        if parameter.get("value") is not None:
            inputs[key] = parameter.get("value")
    return OrderAction(action.id("actionId"), kind, blocking, sequence_id, inputs)


def _actions_of(owner: Fields) -> Iterator[OrderAction]:
    for action in owner.objects("actions", MAX_ACTIONS, []):
        yield read_action(action, owner.count("sequenceId"))


def _node(node: Fields) -> Waypoint:
    waypoint = Waypoint(node.id("nodeId"), node.count("sequenceId"), node.typed("released", bool))
    if node.get("nodePosition") is None:
        return replace(waypoint, has_position=False)
    position = node.object("nodePosition")
    has_theta = position.get("theta") is not None
    # The schema of 2.0.0 has this spelling by mistake.
    spelt = "Xy" if position.get("allowedDeviationXY") is None else "XY"
    return replace(
        waypoint,
        x=position.number("x", -_MAX_METRES, _MAX_METRES),
        y=position.number("y", -_MAX_METRES, _MAX_METRES),
        theta=position.number("theta", -_HALF_TURN, _HALF_TURN) if has_theta else None,
        deviation=min(position.number(f"allowedDeviation{spelt}", 0, _HUGE, 0), _MAX_METRES),
        theta_deviation=abs(position.number("allowedDeviationTheta", -math.tau, math.tau, 0)),
    )


def _first_node(node: Fields) -> Waypoint:
    first = _node(node)
    if first.sequence_id % 2:
        raise node.invalid("sequenceId", "is odd, but a node's is even")
    if not first.released:
        raise node.invalid("released", "is false, so the order has no base")
    return first


def _next_node(last: Waypoint, edge: Fields, node: Fields) -> Waypoint:
    end = _node(node)
    for step, owner in enumerate((edge, node), 1):
        if owner.count("sequenceId") != last.sequence_id + step:
            raise owner.invalid("sequenceId", f"must be {last.sequence_id + step}")
    for key, wanted in (("startNodeId", last.id), ("endNodeId", end.id)):
        if edge.id(key) != wanted:
            raise edge.invalid(key, f"must be {quoted(wanted)}")
    if end.released and not last.released:
        raise node.invalid("released", "is true, after a node that is not released")
    if edge.typed("released", bool) != end.released:
        raise edge.invalid("released", "differs from that of the node that it leads to")
    speed = min(edge.number("maxSpeed", 0, _HUGE, 0), _MAX_METRES)
    return replace(end, edge_id=edge.id("edgeId"), max_speed=speed)


def _require_supported(edge: Fields, vehicle: Vehicle) -> None:
    for key, harmless in _UNSUPPORTED_OF_EDGE.items():
        if edge.get(key) not in (None, *harmless):
            raise edge.unsupported(key)
    if edge.get("maxSpeed") == 0:
        raise edge.unsupported("maxSpeed", "is 0, so the robot could not drive there")
    is_forwards = edge.get("orientation") == 0 and edge.get("orientationType") != "GLOBAL"
    if edge.get("orientation") is not None and not is_forwards:
        raise edge.unsupported("orientation", "can only be 0, and TANGENTIAL")
    if edge.get("maxHeight") is not None:
        if not vehicle.height:
            raise edge.unsupported("maxHeight", "needs the robot's heightMax in its factsheet")
        if edge.number("maxHeight", 0, _HUGE) < vehicle.height:
            raise edge.unsupported("maxHeight", f"is below the robot's {vehicle.height:g} m")


def _map_of(nodes: list[Fields], vehicle: Vehicle) -> str:
    map_id = vehicle.map_id
    for node in nodes:
        if node.get("nodePosition") is not None:
            position = node.object("nodePosition")
            named = position.id("mapId", "")
            if named and map_id and named != map_id:
                raise position.unsupported("mapId", f"is not the robot's map, {quoted(map_id)}")
            map_id = map_id or named
    return map_id
