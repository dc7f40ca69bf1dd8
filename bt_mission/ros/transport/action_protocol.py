"""The services and topics that make up a ROS action, addressed by goal UUID.

rclpy's ActionClient is not used: it can cancel only a goal whose acknowledgement it has seen,
which rules out a lost acknowledgement and a goal from before a crash, and it keeps a future for
every goal for ever.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from rclpy.node import Node
from unique_identifier_msgs.msg import UUID

from bt_mission.config.general import Qos
from bt_mission.ros.transport.inbox import Inbox
from bt_mission.ros.transport.qos import LATCHED

Reply = Callable[[Any], None]

# A goal that has run beside another for longer was not ended to make room for it.
_TAKEOVER_SECONDS = 2.0
_RUNNING = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING)
_MAX_REPEATS = 16
# Deep enough that the feedback of other clients' goals does not push ours out.
_FEEDBACK_QOS = Qos("best_effort", "volatile", 16)


class _Listed(NamedTuple):
    """A goal in a server's status list."""

    status: int
    accepted_at: tuple[int, int]  # on the server's clock
    noticed_at: float


class StatusList:
    """An action server's list of its recent goals. It can be long, so it is read on demand."""

    def __init__(self, node: Node, topic: str) -> None:
        self.inbox = Inbox(node, GoalStatusArray, topic, LATCHED)
        self._goals: dict[bytes, _Listed] = {}

    def status(self, uuid: bytes) -> int | None:
        self._refresh()
        return self._goals[uuid].status if uuid in self._goals else None

    def has_running_goal(self) -> bool:
        self._refresh()
        return any(goal.status in _RUNNING for goal in self._goals.values())

    def has_newcomer_after(self, uuid: bytes) -> bool:
        """Whether the server has just accepted a goal that is younger than this one."""
        self._refresh()
        own, recently = self._goals.get(uuid), time.monotonic() - _TAKEOVER_SECONDS
        return own is not None and any(
            other.accepted_at > own.accepted_at and other.noticed_at > recently
            for other in self._goals.values()
        )

    def _refresh(self) -> None:
        for message in self.inbox.take():
            before, self._goals, now = self._goals, {}, time.monotonic()
            for goal in message.status_list:
                uuid, stamp = bytes(goal.goal_info.goal_id.uuid), goal.goal_info.stamp
                noticed_at = before[uuid].noticed_at if uuid in before else now
                self._goals[uuid] = _Listed(goal.status, (stamp.sec, stamp.nanosec), noticed_at)


class _Request(NamedTuple):
    """A request about a goal, until it is answered."""

    service: str
    uuid: bytes
    reply: Reply


class ActionProtocol:
    """The clients and subscriptions that reach one action server."""

    def __init__(self, node: Node, action_type: Any, name: str) -> None:
        self._node = node
        self._types = action_type.Impl
        base = f"{name}/_action"
        self._clients = {
            "goal": node.create_client(self._types.SendGoalService, f"{base}/send_goal"),
            "result": node.create_client(self._types.GetResultService, f"{base}/get_result"),
            "cancel": node.create_client(CancelGoal, f"{base}/cancel_goal"),
        }
        # Each new request would build a whole default goal. Sending copies it, so one does for all.
        self._goal_request = self._types.SendGoalService.Request()
        # Oldest first, by rclpy's future.
        self._unanswered: dict[Any, _Request] = {}
        self._feedback = Inbox(node, self._types.FeedbackMessage, f"{base}/feedback", _FEEDBACK_QOS)
        self.statuses = StatusList(node, f"{base}/status")
        # The list of the server that this one sends goals to.
        self._delegates: dict[str, StatusList] = {}

    def ready(self) -> bool:
        return all(client.service_is_ready() for client in self._clients.values())

    def servers(self) -> frozenset[bytes]:
        """One identity for each server on the graph. A restarted server has a new one."""
        publishers = self._node.get_publishers_info_by_topic(self.statuses.inbox.topic)
        return frozenset(bytes(publisher.endpoint_gid) for publisher in publishers)

    def take_feedback(self) -> dict[bytes, Any]:
        """For each goal's UUID, its latest feedback since the last call."""
        return {bytes(message.goal_id.uuid): message.feedback for message in self._feedback.take()}

    def watch_delegate(self, name: str) -> None:
        topic = f"{self._node.resolve_topic_name(name)}/_action/status"
        if topic not in self._delegates:
            self._delegates[topic] = StatusList(self._node, topic)

    def delegate_is_busy(self) -> bool:
        return any(delegate.has_running_goal() for delegate in self._delegates.values())

    def send_goal(self, uuid: bytes, goal: Any, reply: Reply) -> None:
        request = self._goal_request
        request.goal_id.uuid, request.goal = list(uuid), goal
        self._ask("goal", uuid, request, reply)

    def ask_result(self, uuid: bytes, reply: Reply) -> None:
        request = self._types.GetResultService.Request(goal_id=UUID(uuid=list(uuid)))
        self._ask("result", uuid, request, reply)

    def cancel(self, uuid: bytes, reply: Reply) -> None:
        request = CancelGoal.Request()
        request.goal_info.goal_id = UUID(uuid=list(uuid))
        self._ask("cancel", uuid, request, reply)

    def forget(self, uuid: bytes) -> None:
        """Expect no more answers about this goal."""
        for future, request in list(self._unanswered.items()):
            if request.uuid == uuid:
                self._drop(future)

    def deliver_replies(self) -> None:
        """Act on the answers that have come, ahead of their futures' callbacks."""
        for future in list(self._unanswered):
            if future.done():
                self._deliver(future)

    def destroy(self) -> None:
        for client in self._clients.values():
            self._node.destroy_client(client)
        self._feedback.destroy()
        self.statuses.inbox.destroy()
        for delegate in self._delegates.values():
            delegate.inbox.destroy()

    def _ask(self, service: str, uuid: bytes, request: Any, reply: Reply) -> None:
        """A repeat does not replace the first request, whose answer may only be slow."""
        future = self._clients[service].call_async(request)
        self._unanswered[future] = _Request(service, uuid, reply)
        future.add_done_callback(self._deliver)
        repeats = [
            each
            for each, asked in self._unanswered.items()
            if asked.service == service and asked.uuid == uuid
        ]
        if len(repeats) > _MAX_REPEATS:
            self._drop(repeats[1])

    def _deliver(self, future: Any) -> None:
        if future in self._unanswered:
            self._unanswered.pop(future).reply(future.result())

    def _drop(self, future: Any) -> None:
        self._clients[self._unanswered.pop(future).service].remove_pending_request(future)
