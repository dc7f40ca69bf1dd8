"""VDA 5050's rules for orders and actions. Each is a function from one `OrderState` to the next."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable
from dataclasses import replace

from bt_mission.orders.route import Pose, faces
from bt_mission.protocol.orders import (
    BUILT_IN_ACTIONS,
    CANCEL_ORDER,
    FAILED,
    FINISHED,
    HARD,
    MAX_ACTIONS,
    MAX_NODES,
    NO_ROUTE_ERROR,
    NONE,
    ORDER_ERROR,
    ORDER_UPDATE_ERROR,
    RUNNING,
    WAITING,
    Order,
    OrderAction,
    OrderState,
    Rejection,
    Waypoint,
)
from bt_mission.treefile.problems import quoted

CANCELLED = "the order was cancelled"
NO_ORDER = "there is no order to cancel"
# So that neither a master control that polls, nor an order without end, grows the state for ever.
_ENDED_INSTANT_ACTIONS, _ENDED_ACTIONS = 200, 1000
_MAX_RESULT = 4000
_MAX_PARAMETERS = 1_000_000


class Rejected(Exception):
    """An order is not taken, and the one in hand stays as it is."""

    def __init__(self, kind: str, reason: str, action_id: str = "") -> None:
        super().__init__(reason)
        self.rejection = Rejection(kind, reason, action_id)


# What is left to do


def open_actions(state: OrderState) -> list[OrderAction]:
    """The actions that are missions, and have not ended."""
    return [each for each in state.actions if each.is_open and each.type not in BUILT_IN_ACTIONS]


def has_order(state: OrderState) -> bool:
    """Whether nodes are left, be it only of the horizon, or actions of the order."""
    if state.nodes and not state.failure:
        return True
    return any(not action.is_instant for action in open_actions(state))


def has_work(state: OrderState) -> bool:
    """Whether there is anything for a job to do, or to wait for."""
    return has_order(state) or bool(open_actions(state))


def is_cancelling(state: OrderState) -> bool:
    """Whether a cancel waits for the robot to stop."""
    return state.is_cancelled and bool(
        state.nodes or has_order(state) or _open_of_type(state, CANCEL_ORDER)
    )


def due_actions(state: OrderState) -> list[OrderAction]:
    """The open actions that have been triggered, in their turn. Instant ones go first."""
    actions = open_actions(state)
    instant = [action for action in actions if action.is_instant]
    edge = _edge_ahead(state)
    reached = [each for each in actions if each.sequence_id is not None and each.sequence_id < edge]
    # The robot enters an edge only when it may set off.
    if state.nodes and state.nodes[0].released and all(each.blocking == NONE for each in reached):
        reached += [action for action in actions if action.sequence_id == edge]
    return instant + reached


def startable(state: OrderState) -> list[OrderAction]:
    """The waiting actions that may start now."""
    if is_cancelling(state):
        return []
    running = [action for action in open_actions(state) if action.status == RUNNING]
    if any(action.blocking == HARD for action in running):
        return []
    batch: list[OrderAction] = []
    for action in due_actions(state):
        if action.status != WAITING:
            continue
        if action.blocking == HARD:
            return batch if batch or running else [action]
        batch.append(action)
    return batch


def has_left_edge(state: OrderState, action: OrderAction) -> bool:
    """Whether this is an action of an edge that lies behind the robot."""
    return action.is_of_edge and (action.sequence_id or 0) < _edge_ahead(state)


def why_standing(state: OrderState) -> str:
    """What the robot has to wait for; empty if it may drive."""
    for action in due_actions(state):
        if action.blocking != NONE:
            return f"the action {action.type}"
    if not state.nodes or state.failure or state.is_cancelled:
        return "the order's end"
    if not state.nodes[0].released:
        return f"the master control to release '{state.nodes[0].id}'"
    return ""


def leg(state: OrderState) -> list[Waypoint]:
    """The released nodes up to the first at which the robot must stand."""
    blocking = {each.sequence_id for each in open_actions(state) if each.blocking != NONE}
    nodes = []
    for node in state.nodes:
        if not node.released:
            break
        nodes.append(node)
        is_blocked = node.sequence_id in blocking or node.sequence_id + 1 in blocking
        if is_blocked or node.edge_id is None or not faces(node, node.heading):
            break
    return nodes


def _edge_ahead(state: OrderState) -> float:
    return state.nodes[0].sequence_id - 1 if state.nodes else math.inf


def _open_of_type(state: OrderState, kind: str) -> list[OrderAction]:
    return [action for action in state.actions if action.is_open and action.type == kind]


# What a master control sends


def is_repeat(state: OrderState, order_id: str, update_id: int) -> bool:
    return (order_id, update_id) == (state.order_id, state.update_id)


def accept(state: OrderState, order: Order, pose: Pose | None, tolerance: float) -> OrderState:
    """Take an order or an update, of a robot that stands at `pose`. Raises Rejected."""
    if is_repeat(state, order.id, order.update_id):
        return state
    if order.id == state.order_id:
        state = _stitched(state, order)
    else:
        state = _begun(state, order, pose, tolerance)
    _require_within_limits(state)
    return replace(state, update_id=order.update_id, map_id=order.map_id or state.map_id)


def _begun(state: OrderState, order: Order, pose: Pose | None, tolerance: float) -> OrderState:
    if has_order(state) or is_cancelling(state):
        raise Rejected(ORDER_ERROR, f"the order {quoted(state.order_id)} is still under way")
    if pose is None:
        raise Rejected(NO_ROUTE_ERROR, "the robot does not know where it is")
    first, *rest = order.nodes
    if not first.has_position:
        raise Rejected(NO_ROUTE_ERROR, f"the first node, {quoted(first.id)}, has no nodePosition")
    distance, reach = math.dist(pose[:2], (first.x, first.y)), max(first.deviation, tolerance)
    if distance > reach:
        problem = f"is {distance:.2f} m from the robot, and may be {reach:g} m"
        raise Rejected(NO_ROUTE_ERROR, f"the first node, {quoted(first.id)}, {problem}")
    # Within its deviation the robot is on the node. At most it has to turn, where it stands.
    here = replace(first, x=pose[0], y=pose[1], heading=pose[2])
    state = replace(
        state,
        order_id=order.id,
        nodes=(here, *_with_headings(first, rest)),
        actions=(*(action for action in state.actions if action.is_open), *order.actions),
        is_cancelled=False,
        failure="",
    )
    return pass_node(state) if faces(first, pose[2]) else state


def _stitched(state: OrderState, order: Order) -> OrderState:
    if order.update_id < state.update_id:
        raise Rejected(ORDER_UPDATE_ERROR, f"the robot already has the update {state.update_id}")
    if state.is_cancelled or state.failure:
        ending = "was cancelled" if state.is_cancelled else "has failed"
        raise Rejected(ORDER_UPDATE_ERROR, f"the order {ending}: send a new one")
    base = [node for node in state.nodes if node.released]
    end = base[-1] if base else state.last_node
    assert end is not None
    first, *rest = order.nodes
    if (first.id, first.sequence_id) != (end.id, end.sequence_id):
        wanted = f"{quoted(end.id)} with the sequenceId {end.sequence_id}"
        raise Rejected(ORDER_UPDATE_ERROR, f"an update must start at the base's end, {wanted}")
    # The node that they share keeps what it had at first.
    kept = (each for each in state.actions if (each.sequence_id or 0) <= end.sequence_id)
    added = (each for each in order.actions if (each.sequence_id or 0) > end.sequence_id)
    return replace(state, nodes=(*base, *_with_headings(end, rest)), actions=(*kept, *added))


def _with_headings(start: Waypoint, nodes: Iterable[Waypoint]) -> list[Waypoint]:
    route = [start]
    for node in nodes:
        last = route[-1]
        if (node.x, node.y) != (last.x, last.y):
            heading = math.atan2(node.y - last.y, node.x - last.x)
        else:
            heading = last.heading if last.theta is None else last.theta
        route.append(replace(node, heading=heading))
    return route[1:]


def _require_within_limits(state: OrderState) -> None:
    if len(state.nodes) > MAX_NODES:
        raise Rejected(ORDER_ERROR, f"more than {MAX_NODES} nodes would lie ahead")
    if excess := _excess(open_actions(state)):
        raise Rejected(ORDER_ERROR, excess)
    seen = set()
    for action in state.actions:
        if action.id in seen:
            raise Rejected(ORDER_ERROR, f"the actionId {quoted(action.id)} is in use", action.id)
        seen.add(action.id)


def _excess(actions: list[OrderAction]) -> str:
    if len(actions) > MAX_ACTIONS:
        return f"more than {MAX_ACTIONS} actions would be open"
    if len(json.dumps([action.inputs for action in actions])) > _MAX_PARAMETERS:
        return f"the open actions' parameters would take more than {_MAX_PARAMETERS} bytes"
    return ""


def add_instant(
    state: OrderState, action: OrderAction, status: str, result: str = ""
) -> OrderState:
    """List an instant action, as it stands on its arrival."""
    if status == WAITING and (excess := _excess([*open_actions(state), action])):
        status, result = FAILED, excess
    action = replace(action, sequence_id=None)
    return set_status(replace(state, actions=(*state.actions, action)), action.id, status, result)


def cancel(state: OrderState, action: OrderAction | None) -> OrderState:
    """Begin to cancel the order. `finish_cancel` is due once the robot has stopped."""
    if not (has_order(state) or state.failure or is_cancelling(state)):
        return add_instant(state, action, FAILED, NO_ORDER) if action else state
    state = _fail_actions(state, CANCELLED, lambda each: each.status == WAITING)
    state = replace(state, is_cancelled=True)
    return add_instant(state, action, RUNNING) if action else state


# What the robot does


def pass_node(state: OrderState) -> OrderState:
    """The robot has reached the next node."""
    state = replace(state, last_node=state.nodes[0], nodes=state.nodes[1:])
    missed = "the robot had left the edge before the action could start"
    return _fail_actions(
        state, missed, lambda each: each.status == WAITING and has_left_edge(state, each)
    )


def set_status(state: OrderState, action_id: str, status: str, result: str = "") -> OrderState:
    """Move an open action on. One that has ended stays as it is."""
    actions = tuple(
        _with_status(each, status, result) if each.id == action_id and each.is_open else each
        for each in state.actions
    )
    return replace(state, actions=_without_oldest(actions))


def finish_all(state: OrderState, kind: str) -> OrderState:
    """Finish the open actions of one type."""
    for action in _open_of_type(state, kind):
        state = set_status(state, action.id, FINISHED)
    return state


def finish_cancel(state: OrderState) -> OrderState:
    """The robot has stopped. The order's ids and its last node stay."""
    state = _fail_actions(state, CANCELLED, lambda each: each.status == RUNNING)
    return finish_all(replace(state, nodes=(), failure=""), CANCEL_ORDER)


def fail(state: OrderState, why: str) -> OrderState:
    """The job has ended before its work."""
    failure = why if has_order(state) else state.failure
    return replace(_fail_actions(state, why, lambda _: True), failure=failure)


def relocate(state: OrderState, node: Waypoint, map_id: str) -> OrderState:
    """The robot has been told where it is. An order that is under way keeps its place."""
    if node.id and not has_order(state):
        number = state.last_node.sequence_id if state.last_node else 0
        state = replace(state, last_node=replace(node, sequence_id=number))
    return replace(state, map_id=map_id or state.map_id)


def _fail_actions(state: OrderState, why: str, fits: Callable[[OrderAction], bool]) -> OrderState:
    failed = {action.id for action in open_actions(state) if fits(action)}
    actions = (_with_status(a, FAILED, why) if a.id in failed else a for a in state.actions)
    return replace(state, actions=tuple(actions))


def _with_status(action: OrderAction, status: str, result: str) -> OrderAction:
    inputs = action.inputs if status in (WAITING, RUNNING) else {}
    return replace(action, status=status, result=result[:_MAX_RESULT], inputs=inputs)


def _without_oldest(actions: tuple[OrderAction, ...]) -> tuple[OrderAction, ...]:
    ended = [action for action in actions if not action.is_open]
    instant = [action.id for action in ended if action.is_instant]
    others = [action.id for action in ended if not action.is_instant]
    dropped = {*instant[:-_ENDED_INSTANT_ACTIONS], *others[:-_ENDED_ACTIONS]}
    return tuple(action for action in actions if action.id not in dropped)
