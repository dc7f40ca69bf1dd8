"""What an `async` leaf awaits to reach ROS. A halt of the leaf withdraws the call."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from bt_mission.config.general import Qos
from bt_mission.engine.coroutines import next_tick, running_leaf
from bt_mission.engine.errors import Failed
from bt_mission.engine.node import Node
from bt_mission.messages.conversion import to_message
from bt_mission.messages.interfaces import error_name, interface_type
from bt_mission.ros.leaves.motions import drives_off

if TYPE_CHECKING:
    from bt_mission.ros.transport.connections import Connections
    from bt_mission.ros.transport.goal import Goal
    from bt_mission.ros.transport.goal_tracker import GoalTracker
    from bt_mission.ros.transport.lifecycle import Client
    from bt_mission.ros.transport.topics import TopicReader


# Called on each tick with whether the server has accepted the goal. Only then may it give another.
Steer = Callable[[bool], Any]

_QUIET_SECONDS = 1.0
# On success these hold nothing, so their defaults are no guess.
_ERROR_FIELDS = ("error_code", "error_msg", "error_string", "error_message")
_DETAIL_FIELDS = (*_ERROR_FIELDS, "message")


class GoalFailed(Failed):
    """Raised by `send_goal` when the goal does not succeed. Uncaught, it fails the leaf.

    Attributes:
        result: The server's result, or None if it gave none.
        aborted: Whether the server aborted the goal, and gave a `result`.
    """

    def __init__(self, reason: str, result: Any = None, aborted: bool = False) -> None:
        super().__init__(reason)
        self.result = result
        self.aborted = aborted


def connections_of(leaf: Node) -> Connections:
    """The connections of the mission node that runs the leaf. Raises Failed if none does."""
    try:
        connections: Connections = leaf.tree.resources["connections"]
    except KeyError:
        raise Failed("this leaf needs ROS: start the tree with `bt-mission run`") from None
    return connections


def ros_node() -> Any:
    """The mission's rclpy node, from inside an `async` leaf."""
    return connections_of(running_leaf()).node


def resolved_type(interface: Any, kind: str) -> Any:
    """An interface's class, from itself or from its name."""
    return interface_type(interface, kind) if isinstance(interface, str) else interface


def details(reply: Any) -> str:
    """A server's own code and message, or else the code's name, as the end of a sentence."""
    given = [(name, getattr(reply, name, None)) for name in _DETAIL_FIELDS]
    parts = [f"{name} {getattr(value, 'val', value)!r:.300}" for name, value in given if value]
    is_explained = any(value for field, value in given if field != "error_code")
    text = f" ({', '.join(parts)})" if parts else ""
    if not is_explained and (name := error_name(reply)):
        text += f": {name}"
    return text


async def send_goal(
    action_type: Any,
    name: str,
    goal: Any = None,
    *,
    on_feedback: Callable[[Any], None] | None = None,
) -> Any:
    """In an `async` leaf, send a goal to the action server `name`, and return its result.

    `action_type` is a class or a name. `goal` is a message or a dict of fields. `on_feedback` runs
    in a tick, with the latest feedback. Raises `GoalFailed` unless the goal succeeds.
    However the leaf ends, the goal is not left running.
    """
    return await steer_goal(action_type, name, goal, on_feedback, None)


async def steer_goal(
    action_type: Any,
    name: str,
    goal: Any,
    on_feedback: Callable[[Any], None] | None,
    steer: Steer | None,
) -> Any:
    """As `send_goal`, for a server at which a new goal pre-empts the last without a stop."""
    leaf = running_leaf()
    action_type = resolved_type(action_type, "action")
    connections = connections_of(leaf)
    client = connections.action(action_type, name)
    message = to_message({} if goal is None else goal, action_type.Goal, client.take_blank())

    def revise(is_accepted: bool) -> Any:
        nonlocal message
        if steer is None or (revised := steer(is_accepted)) is None:
            return None
        message = to_message(revised, action_type.Goal)
        return message

    if drives_off(leaf, client.type_name):
        await leaf.tree.host.prepare_to_drive(leaf)
    await _until_active(leaf, client, GoalFailed)
    sent = await _see_through(leaf, client, message, on_feedback, revise)
    if sent.rejected:
        # Its server may have been deactivated or restarted since it was last asked.
        was_active = connections.lifecycle.look_again(client)
        is_inactive = await _until_active(leaf, client, GoalFailed)
        if is_inactive or (connections.lifecycle.is_managed(client) and not was_active):
            sent = await _see_through(leaf, client, message, on_feedback, revise)
    if sent.problem:
        raise GoalFailed(sent.problem + details(sent.result), sent.result, sent.aborted)
    return MissingResult(action_type.Result, client.name) if sent.result is None else sent.result


async def _see_through(
    leaf: Node,
    client: GoalTracker,
    message: Any,
    on_feedback: Callable[[Any], None] | None,
    revise: Steer,
) -> Goal:
    sent = client.submit(message)
    replaced: list[Goal] = []
    waiting_for = ""
    try:
        while not sent.done:
            await next_tick()
            sent = sent.successor or sent
            if sent.is_unsent and _is_inactive(leaf, client):
                client.abandon(sent)
                await _until_active(leaf, client, GoalFailed)
                sent = client.submit(message)
            if sent.waiting_for != waiting_for:
                leaf.feedback_message = waiting_for = sent.waiting_for
            if on_feedback is not None and (feedback := client.feedback(sent)) is not None:
                on_feedback(feedback)
            if not sent.done and (revised := revise(sent.accepted)) is not None:
                replaced = [*(goal for goal in replaced if not goal.done), sent]
                message, sent = revised, client.submit(revised, preempts=True)
    finally:
        for goal in (sent, *replaced):
            client.abandon(goal.successor or goal)
        leaf.feedback_message = ""
    return sent


def _is_inactive(leaf: Node, client: Client) -> bool:
    """Asked while a goal or call waits for its server, since the node may only now be found."""
    node = connections_of(leaf).lifecycle.node_of(client)
    return node is not None and not node.is_active()


async def _until_active(leaf: Node, client: Client, failure: type[Failed]) -> bool:
    """Wait while the server's lifecycle node is not active. True if it said that it was not."""
    connections = connections_of(leaf)
    node = connections.lifecycle.node_of(client)
    if node is None or node.is_active():
        return False
    patience, began, was_inactive = connections.config.timeouts.startup, time.monotonic(), False
    try:
        while not node.is_active():
            was_inactive = was_inactive or node.has_answered
            if time.monotonic() - began > patience:
                raise failure(f"gave up waiting for {node.awaited}, which serves '{client.name}'")
            if time.monotonic() - began > _QUIET_SECONDS:
                _announce_wait(leaf, node.awaited)
            await next_tick()
    finally:
        leaf.feedback_message = ""
    return was_inactive


def _announce_wait(leaf: Node, awaited: str) -> None:
    if leaf.feedback_message != f"waiting for {awaited}":
        leaf.feedback_message = f"waiting for {awaited}"
        connections_of(leaf).node.get_logger().info(f"Waiting for {awaited}")


async def call_service(
    service_type: Any, name: str, request: Any = None, *, timeout: float | None = None
) -> Any:
    """In an `async` leaf, call the service `name`, and return its response.

    `service_type` is a class or a name. `request` is a message or a dict of fields.
    Raises `Failed` if the service is missing, or does not answer. A halt discards the response.
    """
    leaf = running_leaf()
    service_type = resolved_type(service_type, "srv")
    client = connections_of(leaf).service(service_type, name)
    message = to_message({} if request is None else request, service_type.Request)
    await _until_active(leaf, client, Failed)
    call = client.submit(message, timeout)
    try:
        while not call.done:
            await next_tick()
            if not call.done and call.future is None and _is_inactive(leaf, client):
                client.abandon(call)
                await _until_active(leaf, client, Failed)
                call = client.submit(message, timeout)
            leaf.feedback_message = call.waiting_for
    finally:
        client.abandon(call)
        leaf.feedback_message = ""
    if call.problem:
        raise Failed(call.problem)
    return call.response


def require_success(name: str, reply: Any) -> None:
    """Raise Failed if the reply has a `success` field, and that is false."""
    if getattr(reply, "success", True) is False:
        raise Failed(f"'{name}' answered success=False{details(reply)}")


async def publish(message_type: Any, name: str, message: Any, latch: bool = False) -> None:
    """Publish once, but not before discovery has had its chance to find the subscribers."""
    leaf = running_leaf()
    message = to_message(message, message_type)
    connections = connections_of(leaf)
    writer = connections.writer(message_type, name, publishing_qos(latch))
    while not (writer.discovered() and connections.may_send()):
        await next_tick()
    writer.publish(message)
    if mismatch := writer.mismatch():
        raise Failed(f"the message on '{writer.name}' reached no one: {mismatch}")


def publishing_qos(latch: bool) -> Qos:
    """The QoS with which a leaf publishes."""
    return Qos("reliable", "transient_local", 1) if latch else Qos("reliable", "volatile", 10)


async def next_message(reader: TopicReader, max_age: float | None, timeout: float | None) -> Any:
    """The latest message if it is younger than `max_age`, or else the next."""
    leaf = running_leaf()
    if reader.message is not None and (max_age is None or reader.age() < max_age):
        return reader.message
    count, started, described = reader.count, leaf.tree.now(), 0.0
    try:
        while reader.count == count:
            if timeout is not None and leaf.tree.now() - started >= timeout:
                raise Failed(f"no message on '{reader.name}' in {timeout:g} s: {reader.diagnose()}")
            if time.monotonic() - described > 1:
                described = time.monotonic()
                leaf.feedback_message = f"waiting for '{reader.name}': {reader.diagnose()}"
            await next_tick()
    finally:
        leaf.feedback_message = ""
    return reader.message


class MissingResult:
    """What stands for the result of a goal that succeeded, if the result itself never came.

    A leaf that does not need it succeeds. One that reads a field fails, and says why.
    """

    def __init__(self, result_type: Any, server: str) -> None:
        self._empty = result_type()
        self._server = server

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        default = getattr(self._empty, name)
        if name in _ERROR_FIELDS:
            return default
        raise self.bt_failure()

    def bt_failure(self) -> Failed:
        return Failed(
            f"the action server '{self._server}' lists the goal as succeeded, but its result, "
            "which this leaf needs, did not come or could not be read"
        )
