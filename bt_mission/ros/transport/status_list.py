"""An action server's list of its recent goals. It can be long, so it is read only when needed."""

import time
from typing import NamedTuple

from action_msgs.msg import GoalStatus, GoalStatusArray
from rclpy.node import Node

from bt_mission.ros.transport.inbox import Inbox
from bt_mission.ros.transport.qos import LATCHED

# A goal that has run beside another for longer was not ended to make room for it.
_TAKEOVER_SECONDS = 2.0
_RUNNING = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING)


class _Listed(NamedTuple):
    status: int
    accepted_at: tuple[int, int]  # on the server's clock
    noticed_at: float


class StatusList:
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
