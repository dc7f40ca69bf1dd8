"""Driving to a pose, and through several."""

from __future__ import annotations

from typing import Any

from bt_mission.engine.errors import Failed
from bt_mission.engine.node import Surroundings
from bt_mission.engine.status import Status
from bt_mission.ros.leaves.field_ports import ToField
from bt_mission.ros.messages.interfaces import fields_of
from bt_mission.ros.messages.poses import Pose2D
from bt_mission.skills.nav2.base import Nav2Action
from bt_mission.skills.nav2.pose_ports import PosePort, RoutePort, as_target, as_targets
from bt_mission.skills.places import NavigationSettings
from bt_mission.skills.targets import is_name

_BEHAVIOR_TREE = "The file of the tree that Navigation2 is to run, if not its usual."


class NavigateToPose(Nav2Action):
    """Drive to a pose with Navigation2. A halt cancels the drive."""

    type_name = "nav2_msgs/action/NavigateToPose"
    target_ports = ("goal",)

    goal = PosePort(description="`x;y;yaw`, a pose, or the name of a key or a place.")
    behavior_tree = ToField("behavior_tree", str, default=None, description=_BEHAVIOR_TREE)

    def usual_name(self) -> str:
        return self.tree.settings(NavigationSettings).action

    async def goal_fields(self) -> dict[str, Any]:
        async def read() -> tuple[Any, bool]:
            target, is_place = await self.read_target("goal")
            return as_target(target), is_place

        pose, _ = await self._goal(read, 0.0)
        return {**self.fields(), "pose": self.stamped(pose)}

    def take_feedback(self, feedback: Any) -> None:
        if feedback.distance_remaining:
            self.feedback_message = f"{feedback.distance_remaining:.1f} m to go"


class RouteLeaf(Nav2Action):
    """A leaf that visits poses in order, and keeps its place over a pause."""

    bt_progress = (*Nav2Action.bt_progress, "route", "visited")
    target_ports = ("goals",)

    goals = RoutePort(description="Poses or names with commas between them, a list, or a Path.")

    # (x, y, yaw, frame, label) of each pose. The port is read once, so that `visited` fits it.
    route: tuple[tuple[float, float, float, str, str], ...] = ()
    visited = 0
    # The index in the route of the first pose of the goal that is under way.
    first_sent = 0

    def literal_targets(self, port_name: str, around: Surroundings) -> list[Any]:
        try:
            routes = around.literals_in(self.bt_entries[RouteLeaf.goals])
            return [target for route in routes for target in as_targets(route)]
        except ValueError:
            return []

    def on_start(self) -> Status:
        if self.bt_state is not Status.RUNNING:
            self.route, self.visited = (), 0
        return super().on_start()

    async def poses_left(self) -> list[dict[str, Any]]:
        if not self.route:
            self.route = await self._read_route()
        self.first_sent = self.visited
        return [self.stamped(Pose2D(*stop[:4])) for stop in self.route[self.visited :]]

    async def _read_route(self) -> tuple[tuple[float, float, float, str, str], ...]:
        await self.wait_for_port("goals")
        route = []
        for target in as_targets(self.goals):
            pose, _ = await self.locate(target)
            route.append((*pose, f"'{target}'" if is_name(target) else str(pose)))
        if not route:
            raise Failed("port 'goals' holds no pose")
        return tuple(route)


class NavigateThroughPoses(RouteLeaf):
    """Drive through poses without stopping. After a pause, it goes on with those that are left."""

    type_name = "nav2_msgs/action/NavigateThroughPoses"
    ros_name = "navigate_through_poses"

    behavior_tree = ToField("behavior_tree", str, default=None, description=_BEHAVIOR_TREE)

    async def goal_fields(self) -> dict[str, Any]:
        poses = await self.poses_left()
        if fields_of(self.interface().Goal)["poses"].many:
            return {**self.fields(), "poses": poses}
        return {**self.fields(), "poses": {"header": poses[0]["header"], "goals": poses}}

    def take_feedback(self, feedback: Any) -> None:
        if (left := feedback.number_of_poses_remaining) > 0:
            self.visited = max(self.first_sent, len(self.route) - left)
            self.feedback_message = f"pose {self.visited + 1} of {len(self.route)}"
