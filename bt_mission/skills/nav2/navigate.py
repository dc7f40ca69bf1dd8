"""Driving to a pose, through several, and along waypoints."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Any

from bt_mission.config.skills import NavigationSettings
from bt_mission.engine.checking import Surroundings
from bt_mission.engine.errors import Failed
from bt_mission.engine.ports import Output
from bt_mission.engine.status import Status
from bt_mission.messages.interfaces import interface_type
from bt_mission.messages.poses import Pose2D
from bt_mission.ros.leaves.base import ActionLeaf, ToField
from bt_mission.ros.leaves.calls import GoalFailed, connections_of, details
from bt_mission.ros.leaves.motions import goal_through
from bt_mission.skills.nav2.base import Nav2Action
from bt_mission.skills.targets import PosePort, RoutePort, as_target, as_targets, is_name

_BEHAVIOR_TREE = "The file of the tree that Navigation2 is to run, if not its usual."
# Metres within which a pose counts as passed, as in Navigation2's own tree.
_PASSING_RADIUS = 0.7
# What a goal that has reached its end may still report, in metres: of its path, and between poses
# that Navigation2 has not yet struck off. It does that only every three seconds.
_PATH_LEFT_AT_END, _POSES_LEFT_AT_END = 1.0, 3.0


class NavigateToPose(Nav2Action):
    """Drive to a pose with Navigation2. A halt cancels the drive."""

    type_name = "nav2_msgs/action/NavigateToPose"
    target_ports = bt_place_ports = ("goal",)

    goal = PosePort(description="`x;y;yaw`, a pose, or the name of a key or a place.")
    behavior_tree = ToField("behavior_tree", str, default=None, description=_BEHAVIOR_TREE)

    def usual_name(self) -> str:
        return self.tree.settings(NavigationSettings).action

    async def goal_fields(self) -> dict[str, Any]:
        async def read() -> tuple[Any, bool]:
            target, is_place = await self.read_target("goal")
            return as_target(target), is_place

        pose, _ = await self._goal(read, 0.0)
        self.head_for(pose)
        return {**self.fields(), "pose": self.stamped(pose)}

    async def drive_back(self, pose: Pose2D) -> None:
        await ActionLeaf.drive_back(self, pose)

    def take_feedback(self, feedback: Any) -> None:
        if feedback.distance_remaining:
            self.feedback_message = f"{feedback.distance_remaining:.1f} m to go"


class RouteLeaf(Nav2Action):
    """A leaf that visits poses in order, and keeps its place over a pause."""

    bt_progress = (*Nav2Action.bt_progress, "route", "visited")
    target_ports = bt_place_ports = ("goals",)

    goals = RoutePort(description="Poses or names with commas between them, a list, or a Path.")

    # (x, y, yaw, frame, label) of each pose. The port is read once, so that `visited` fits it.
    route: tuple[tuple[float, float, float, str, str], ...] = ()
    visited = 0
    # The index in the route of the first pose of the goal that is under way.
    first_sent = 0

    def literal_targets(self, port_name: str, around: Surroundings) -> list[Any]:
        try:
            routes = around.literals_in(self, self.bt_entries[RouteLeaf.goals])
            return [target for route in routes for target in as_targets(route)]
        except ValueError:
            return []

    def on_start(self) -> Status:
        if self.bt_state is not Status.RUNNING:
            self.route, self.visited = (), 0
        return super().on_start()

    def poses_until(self, end: int) -> list[dict[str, Any]]:
        """The poses for the next goal: from the first that is not visited, to before `end`."""
        self.first_sent = self.visited
        return [self.stamped(Pose2D(*stop[:4])) for stop in self.route[self.visited : end]]

    async def read_route(self) -> None:
        """Set `route`, unless it was kept over a pause."""
        self.route = self.route or await self._located_route()
        last = self.route[-1]
        self.head_for(Pose2D(*last[:4]), name=last[4].strip("'"))

    async def _located_route(self) -> tuple[tuple[float, float, float, str, str], ...]:
        await self.wait_for_port("goals")
        route = []
        for target in as_targets(self.goals):
            pose, _ = await self.locate(target)
            route.append((*pose, f"'{target}'" if is_name(target) else str(pose)))
        if not route:
            raise Failed("port 'goals' holds no pose")
        return tuple(route)


class NavigateThroughPoses(RouteLeaf):
    """Drive through poses without stopping. After a pause, it goes on with those that are left.

    It does so too if Navigation2 ends early, where the path passes over its last pose.
    """

    type_name = "nav2_msgs/action/NavigateThroughPoses"
    ros_name = "navigate_through_poses"

    behavior_tree = ToField("behavior_tree", str, default=None, description=_BEHAVIOR_TREE)

    # The goal that is under way holds `route[first_sent:_end]`.
    _end = 0
    _feedback: Any = None

    async def goal_fields(self) -> dict[str, Any]:
        await self.read_route()
        return self.fields()

    async def send(self, fields: Any) -> None:
        self._end = len(self.route)
        while True:
            self._feedback = None
            poses = goal_through(self.interface().Goal, self.poses_until(self._end))
            await super().send({**fields, **poses})
            if self._has_ended_early():
                # The robot stands on the goal's last pose, so the same goal would end at once.
                self._end -= 1
            elif self._end < len(self.route):
                self.visited, self._end = self._end, len(self.route)
            else:
                return

    def take_feedback(self, feedback: Any) -> None:
        if feedback.number_of_poses_remaining <= 0:
            self._feedback = None
            return
        self._feedback = feedback
        self.visited = max(self.visited, self._end - feedback.number_of_poses_remaining)
        while self.visited < self._end - 1 and self._is_at_next_pose(feedback.current_pose):
            self.visited += 1
        self.feedback_message = f"pose {self.visited + 1} of {len(self.route)}"

    async def drive_back(self, pose: Pose2D) -> None:
        await ActionLeaf.drive_back(self, pose)

    def _is_at_next_pose(self, robot: Any) -> bool:
        x, y, _, frame, _ = self.route[self.visited]
        if robot.header.frame_id != (frame or self.tree.settings(NavigationSettings).frame):
            return False
        return math.dist((robot.pose.position.x, robot.pose.position.y), (x, y)) <= _PASSING_RADIUS

    def _has_ended_early(self) -> bool:
        left = [stop[:2] for stop in self.route[self.visited : self._end]]
        if self._feedback is None or len(left) < 2:
            return False
        if self._feedback.distance_remaining > _PATH_LEFT_AT_END:
            return True
        # That distance counts from the nearest point of the path, which here may be its end.
        return sum(math.dist(*leg) for leg in pairwise(left)) > _POSES_LEFT_AT_END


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
