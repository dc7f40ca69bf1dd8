"""Navigation2's waypoint follower, which reports success even if it missed every waypoint."""

from __future__ import annotations

from typing import Any

from bt_mission.engine.ports import Output
from bt_mission.ros.leaves.calls import GoalFailed, connections_of, details
from bt_mission.ros.messages.interfaces import interface_type
from bt_mission.skills.nav2.navigate import RouteLeaf
from bt_mission.skills.places import NavigationSettings


class _DriveWatch:
    """Notices that a drive fails, which the follower does not tell whoever cancels its goal."""

    def __init__(self, node: Any, action: str) -> None:
        from rclpy.qos import qos_profile_action_status_default as qos

        self.saw_failure = False
        self._under_way: set[bytes] = set()
        statuses = interface_type("action_msgs/msg/GoalStatusArray", "msg")
        topic = f"{node.resolve_topic_name(action)}/_action/status"
        self.subscription = node.create_subscription(statuses, topic, self._take, qos)

    def _take(self, statuses: Any) -> None:
        for goal in statuses.status_list:
            uuid = bytes(goal.goal_info.goal_id.uuid)
            if goal.status in (goal.STATUS_ACCEPTED, goal.STATUS_EXECUTING):
                self._under_way.add(uuid)
            elif goal.status != goal.STATUS_SUCCEEDED and uuid in self._under_way:
                self.saw_failure = True


class FollowWaypoints(RouteLeaf):
    """Stop at each pose, with Navigation2's waypoint follower. FAILURE if it missed any.

    After a pause, it goes on with those that are left.
    """

    type_name = "nav2_msgs/action/FollowWaypoints"
    ros_name = "follow_waypoints"
    delegates = True

    missed = Output(list[int], description="The indices in `goals`, from 0, of those missed.")

    _drives: _DriveWatch
    _keeps_count = True

    async def goal_fields(self) -> dict[str, Any]:
        self.missed = []
        await self.read_route()
        return {"poses": self.poses_until(len(self.route))}

    async def send(self, fields: Any) -> Any:
        node = connections_of(self).node
        self._drives = _DriveWatch(node, self.tree.settings(NavigationSettings).action)
        self._keeps_count = True
        try:
            result = await super().send(fields)
        except GoalFailed as failure:
            self._require_none_missed(failure.result)
            raise
        finally:
            node.destroy_subscription(self._drives.subscription)
        self._require_none_missed(result)
        return result

    def take_feedback(self, feedback: Any) -> None:
        current = min(self.first_sent + feedback.current_waypoint, len(self.route) - 1)
        if self._keeps_count:
            # After a miss, a pause must lead back to it. The feedback may have come first.
            self._keeps_count = not self._drives.saw_failure
            self.visited = current if self._keeps_count else max(self.first_sent, self.visited - 1)
        note = "" if self._keeps_count else ", after a miss"
        self.feedback_message = f"waypoint {current + 1} of {len(self.route)}{note}"

    def _require_none_missed(self, result: Any) -> None:
        missed = {
            self.first_sent + _index(waypoint): waypoint
            for waypoint in getattr(result, "missed_waypoints", ())
        }
        if missed:
            self.missed = list(missed)
            listed = "; ".join(self._label(index) + details(each) for index, each in missed.items())
            raise GoalFailed(f"'{self.interface_name()}' missed {listed}", result)

    def _label(self, index: int) -> str:
        name = f", {self.route[index][-1]}" if 0 <= index < len(self.route) else ""
        return f"waypoint {index + 1} of {len(self.route)}{name}"


def _index(waypoint: Any) -> int:
    """Humble gives a number, Jazzy a MissedWaypoint and Kilted a WaypointStatus."""
    return int(getattr(waypoint, "waypoint_index", getattr(waypoint, "index", waypoint)))
