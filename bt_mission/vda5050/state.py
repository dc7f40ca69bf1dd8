"""The messages `state` and `visualization`, written strictly, and the errors that they report."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from bt_mission.orders import rules
from bt_mission.orders.route import Pose
from bt_mission.protocol.jobs import HoldKind
from bt_mission.protocol.orders import (
    BUILT_IN_ACTIONS,
    FAILED,
    RUNNING,
    OrderAction,
    OrderState,
    OrderStatus,
    Waypoint,
)

Message = dict[str, Any]

WARNING, FATAL = "WARNING", "FATAL"
_MOST_ACTION_ERRORS = 20


class Error(NamedTuple):
    """An entry of the state's `errors`."""

    type: str
    description: str
    references: tuple[tuple[str, str], ...] = ()
    level: str = WARNING

    def written(self) -> Message:
        references = [{"referenceKey": k, "referenceValue": v} for k, v in self.references]
        return {
            "errorType": self.type,
            "errorLevel": self.level,
            "errorDescription": self.description,
            "errorReferences": references,
        }


class Readings(NamedTuple):
    """What the robot's own topics say."""

    # The last that was known, and whether it still is.
    pose: Pose | None = None
    is_localized: bool = False
    # vx, vy and omega.
    velocity: tuple[float, float, float] | None = None
    is_driving: bool = False
    # In percent.
    charge: float | None = None
    voltage: float | None = None
    is_charging: bool = False


def robot_errors(status: OrderStatus, readings: Readings) -> Iterator[Error]:
    """The errors that follow from how things stand, and so last through a restart."""
    order = status.order
    if order.failure:
        references = _order_references(order)
        if order.nodes:
            references += (("nodeId", order.nodes[0].id),)
        yield Error("orderFailed", order.failure, references, FATAL)
    if status.held and status.hold_kind != HoldKind.PAUSED:
        yield Error("robotHeld", f"{status.held}. A person must resume the robot", level=FATAL)
    failed = [a for a in order.actions if a.status == FAILED and a.result != rules.CANCELLED]
    for action in failed[-_MOST_ACTION_ERRORS:]:
        kind = "noOrderToCancel" if action.result == rules.NO_ORDER else "actionFailed"
        topic = "instantActions" if action.is_instant else "order"
        yield Error(kind, action.result, (("topic", topic), ("actionId", action.id)))
    if not readings.is_localized:
        yield Error("positionUnknown", "the robot does not know where it is")
    if readings.charge is None:
        yield Error("batteryUnknown", "the battery's charge is not known, so the state says 0")


def state_of(
    status: OrderStatus, readings: Readings, errors: Iterable[Error], map_id: str, has_holder: bool
) -> Message:
    """The state without its header. `has_holder` if the robot can tell whether it has a load."""
    order, is_paused = status.order, bool(status.held)
    base = [node for node in order.nodes if node.released]
    battery: Message = {"batteryCharge": readings.charge or 0.0, "charging": readings.is_charging}
    if readings.voltage is not None:
        battery["batteryVoltage"] = readings.voltage
    state = {
        "orderId": order.order_id,
        "orderUpdateId": order.update_id,
        "lastNodeId": order.last_node.id if order.last_node else "",
        "lastNodeSequenceId": order.last_node.sequence_id if order.last_node else 0,
        "nodeStates": [_node_state(node) for node in order.nodes],
        "edgeStates": [_edge_state(node) for node in order.nodes if node.edge_id is not None],
        "actionStates": [_action_state(action, is_paused) for action in order.actions],
        "driving": readings.is_driving,
        "paused": is_paused,
        "newBaseRequest": len(base) <= 1 and len(base) < len(order.nodes) and not order.failure,
        "operatingMode": "AUTOMATIC" if status.is_automatic else "MANUAL",
        "batteryState": battery,
        "errors": [error.written() for error in errors],
        "information": [],
        "safetyState": {"eStop": "NONE", "fieldViolation": False},
        **visualization_of(readings, map_id),
    }
    if status.awaited:
        info = {"infoType": "waiting", "infoLevel": "INFO", "infoDescription": status.awaited}
        state["information"] = [info]
    if has_holder or status.loads:
        state["loads"] = [_load(order, holder) for holder in status.loads]
    return state


def visualization_of(readings: Readings, map_id: str) -> Message:
    """The robot's position and velocity, without a header."""
    x, y, theta = readings.pose or (0.0, 0.0, 0.0)
    position = {"x": x, "y": y, "theta": theta, "mapId": map_id}
    message = {"agvPosition": {**position, "positionInitialized": readings.is_localized}}
    if readings.velocity is not None:
        message["velocity"] = dict(zip(("vx", "vy", "omega"), readings.velocity, strict=True))
    return message


def _order_references(order: OrderState) -> tuple[tuple[str, str], ...]:
    return ("orderId", order.order_id), ("orderUpdateId", str(order.update_id))


def _node_state(node: Waypoint) -> Message:
    return {"nodeId": node.id, "sequenceId": node.sequence_id, "released": node.released}


def _edge_state(end: Waypoint) -> Message:
    return {"edgeId": end.edge_id, "sequenceId": end.sequence_id - 1, "released": end.released}


def _action_state(action: OrderAction, is_paused: bool) -> Message:
    stands = is_paused and action.status == RUNNING and action.type not in BUILT_IN_ACTIONS
    status = "PAUSED" if stands else action.status
    state = {"actionId": action.id, "actionType": action.type, "actionStatus": status}
    return {**state, "resultDescription": action.result} if action.result else state


def _load(order: OrderState, holder: str) -> Message:
    load = {"loadId": order.load_id, "loadType": order.load_type, "loadPosition": holder}
    return {key: value for key, value in load.items() if value}
