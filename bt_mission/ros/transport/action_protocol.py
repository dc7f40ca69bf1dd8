"""The services and topics that make up a ROS action, addressed by goal UUID.

rclpy's ActionClient is not used: it can cancel only a goal whose acknowledgement it has seen,
which rules out a lost acknowledgement and a goal from before a crash, and it keeps a future for
every goal for ever.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatusArray
from action_msgs.srv import CancelGoal
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from unique_identifier_msgs.msg import UUID

from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import LATCHED, subscribe

Reply = Callable[[Any], None]

_MAX_REPEATS = 16


class ActionProtocol:
    def __init__(
        self, node: Node, action_type: Any, name: str, on_feedback: Callable[[bytes, Any], None]
    ) -> None:
        self._node = node
        self._types = action_type.Impl
        base = f"{name}/_action"
        self._clients = {
            "goal": node.create_client(self._types.SendGoalService, f"{base}/send_goal"),
            "result": node.create_client(self._types.GetResultService, f"{base}/get_result"),
            "cancel": node.create_client(CancelGoal, f"{base}/cancel_goal"),
        }
        self._unanswered: dict[tuple[str, bytes], list[Any]] = {}
        self._on_feedback = on_feedback
        self._status_bytes = b""
        self._statuses: dict[bytes, int] = {}
        feedback_qos = Qos("best_effort", "volatile", 1)
        self._feedback = subscribe(
            node, self._types.FeedbackMessage, f"{base}/feedback", self._take_feedback, feedback_qos
        )
        # Raw, because the list holds every recent goal and is seldom needed.
        self._status = subscribe(
            node, GoalStatusArray, f"{base}/status", self._take_status, LATCHED, raw=True
        )

    def ready(self) -> bool:
        return all(client.service_is_ready() for client in self._clients.values())

    def servers(self) -> frozenset[bytes]:
        """One identity for each server on the graph. A restarted server has a new one."""
        publishers = self._node.get_publishers_info_by_topic(self._status.topic_name)
        return frozenset(bytes(publisher.endpoint_gid) for publisher in publishers)

    def listed_status(self, uuid: bytes) -> int | None:
        """The goal's status in the server's latest list."""
        if self._status_bytes:
            listed = deserialize_message(self._status_bytes, GoalStatusArray).status_list
            self._statuses = {bytes(goal.goal_info.goal_id.uuid): goal.status for goal in listed}
            self._status_bytes = b""
        return self._statuses.get(uuid)

    def send_goal(self, uuid: bytes, goal: Any, reply: Reply) -> None:
        request = self._types.SendGoalService.Request(goal_id=UUID(uuid=list(uuid)), goal=goal)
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
        for service, client in self._clients.items():
            for future in self._unanswered.pop((service, uuid), ()):
                client.remove_pending_request(future)

    def destroy(self) -> None:
        for client in self._clients.values():
            self._node.destroy_client(client)
        self._node.destroy_subscription(self._feedback)
        self._node.destroy_subscription(self._status)

    def _ask(self, service: str, uuid: bytes, request: Any, reply: Reply) -> None:
        """A repeat does not replace the first request, whose answer may only be slow."""

        def answered(future: Any) -> None:
            if future in pending:
                pending.remove(future)
            if not pending and self._unanswered.get((service, uuid)) is pending:
                del self._unanswered[service, uuid]
            reply(future.result())

        client = self._clients[service]
        pending = self._unanswered.setdefault((service, uuid), [])
        pending.append(client.call_async(request))
        pending[-1].add_done_callback(answered)
        if len(pending) > _MAX_REPEATS:
            client.remove_pending_request(pending.pop(1))

    def _take_feedback(self, message: Any) -> None:
        self._on_feedback(bytes(message.goal_id.uuid), message.feedback)

    def _take_status(self, serialized: bytes) -> None:
        self._status_bytes = serialized
