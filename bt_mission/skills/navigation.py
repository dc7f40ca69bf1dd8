"""Driving, through Navigation2's NavigateToPose."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from bt_mission.config.skills import NavigationSettings, Places
from bt_mission.engine.errors import MissingInput
from bt_mission.engine.node import Node
from bt_mission.engine.ports import FilledText, Input, Output
from bt_mission.engine.robot import TO_POSE, Place, Pose
from bt_mission.engine.status import Status
from bt_mission.messages.poses import Pose2D
from bt_mission.ros.leaves.calls import send_goal
from bt_mission.ros.leaves.motions import DriveBack, lasting_pose
from bt_mission.skills.dock import connect_undocking
from bt_mission.skills.frames import ReadTarget, goal_for
from bt_mission.skills.targets import TargetLeaf, target_problems

_NAVIGATE_TO_POSE = "nav2_msgs/action/NavigateToPose"


class NavigationLeaf(TargetLeaf):
    """A leaf that drives to targets."""

    bt_progress: ClassVar[tuple[str, ...]] = ("goals_from_tf",)
    bt_motion = TO_POSE

    # (number, x, y, yaw) for each target of this run that took TF. After a pause the robot is
    # elsewhere and TF may have forgotten the stamp, so these are not worked out again.
    goals_from_tf: tuple[tuple[int, float, float, float], ...] = ()
    _targets_located = 0
    # Where this run leads, once that is worked out.
    _goal_name = ""
    _goal_pose: Pose2D | None = None

    @classmethod
    def bt_server(cls, attributes: Mapping[str, Any]) -> str:
        return "the base"

    def connect(self) -> None:
        action = self.tree.settings(NavigationSettings).action
        self.use_action(_NAVIGATE_TO_POSE, action)
        connect_undocking(self)

    def on_start(self) -> Status:
        self._targets_located = 0
        self._goal_name, self._goal_pose = "", None
        if self.bt_state is not Status.RUNNING:
            self.goals_from_tf = ()
        return super().on_start()

    def head_for(self, pose: Pose2D, name: str = "") -> None:
        """Note where this run leads. The name is kept, since its key may change on the way."""
        self._goal_name, self._goal_pose = name or Node.bt_destination(self)[0], pose

    def bt_destination(self) -> tuple[str, Pose | None]:
        frame = self.tree.settings(NavigationSettings).frame
        name = self._goal_name or Node.bt_destination(self)[0]
        return name, lasting_pose(self, self._goal_pose, frame)

    def bt_recalled_pose(self) -> Pose | None:
        if self.bt_motion != TO_POSE or len(self.bt_place_ports) != 1:
            return None  # No plain drive may be sent into a dock.
        frame, places = self.tree.settings(NavigationSettings).frame, self.tree.settings(Places)
        if self.goals_from_tf:
            _, x, y, yaw = self.goals_from_tf[-1]
            return lasting_pose(self, Pose2D(x, y, yaw), frame)
        name = Node.bt_destination(self)[0].strip()
        if name in self.blackboard or f"@{name}" in self.blackboard:
            return None
        try:
            pose = Pose2D.of(places.get(name, name)).backed_off(self.stand_off_for(name in places))
        except (MissingInput, ValueError):
            return None
        return lasting_pose(self, pose, frame) if pose.frame in ("", frame) else None

    def stand_off_for(self, is_place: bool) -> float:
        """Metres by which it stops short of a target that has a heading."""
        return 0.0

    def bt_way_back(self, place: Place) -> Node | None:
        return place.pose and DriveBack(self, self.drive_back, place.pose)

    async def drive_back(self, pose: Pose2D) -> None:
        """A plain drive to the pose, which writes no port and does nothing there."""
        action = self.tree.settings(NavigationSettings).action
        await send_goal(_NAVIGATE_TO_POSE, action, {"pose": pose.stamped_fields()})

    async def locate(self, target: Any) -> tuple[Pose2D, bool]:
        """The target's pose, and whether that is a place of the configuration.

        A message comes back in the navigation frame. A place or a literal keeps its own.
        """
        return await self._goal(lambda: self.look_up(target), 0.0)

    async def _goal(self, read: ReadTarget, stand_off: float | None) -> tuple[Pose2D, bool]:
        number = self._targets_located = self._targets_located + 1
        for kept, x, y, yaw in self.goals_from_tf:
            if kept == number:
                return Pose2D(x, y, yaw, self.tree.settings(NavigationSettings).frame), False
        goal = await goal_for(self, read, stand_off)
        if goal.took_tf:
            self.goals_from_tf += ((number, *goal.pose[:3]),)
        return goal.pose, goal.is_place

    async def drive(self, pose: Pose2D, on_distance: Callable[[float], None] | None = None) -> None:
        """Undock if need be, and drive to the pose. `on_distance` is told the metres left."""
        navigation = self.tree.settings(NavigationSettings)
        pose = pose._replace(frame=pose.frame or navigation.frame)
        self.head_for(pose)
        has_path = False

        def report(feedback: Any) -> None:
            nonlocal has_path
            distance = feedback.distance_remaining
            if not has_path:
                # Until it has planned, Navigation2 gives 0, or what is left of its last path.
                straight = _straight_distance(feedback.current_pose, pose)
                has_path = distance > straight / 2
                distance = distance if has_path else straight
            if has_path or distance:
                self.feedback_message = f"{distance:.1f} m to go"
                if on_distance is not None:
                    on_distance(distance)

        goal = {"pose": pose}
        await send_goal(_NAVIGATE_TO_POSE, navigation.action, goal, on_feedback=report)


def _straight_distance(robot: Any, goal: Pose2D) -> float:
    """Metres from the robot to the goal, or 0 if the two are in different frames."""
    at = robot.pose.position
    return math.dist((at.x, at.y), goal[:2]) if robot.header.frame_id == goal.frame else 0.0


class ApproachObject(NavigationLeaf):
    """Drive to a target, or to `stand_off` metres short of it, facing the way it faces.

    A message is transformed from its frame once, at its stamp. One without a heading is approached
    along the line from the robot. An unknown name is FAILURE. A halt cancels the drive.
    """

    target_ports = bt_place_ports = ("target",)

    target = FilledText[Any](
        default="object",
        description="`x;y;yaw`, a pose, or a name: a blackboard key, else a configured place.",
    )
    stand_off = Input(
        float,
        default=None,
        description="Metres to stop short. Unless given: the configured one, or 0 for a place.",
    )
    distance = Output(float, description="Metres still to drive.")
    progress = Output(float, description="The part of the way that is done, from 0 to 1.")

    @classmethod
    def bt_check(
        cls, attributes: Mapping[str, str], children: Sequence[tuple[str, str]]
    ) -> Iterable[str]:
        return target_problems(attributes, "target")

    async def run(self) -> None:
        goal, _ = await self._goal(lambda: self.read_target("target"), self.stand_off)
        longest = 0.0

        def report(distance: float) -> None:
            nonlocal longest
            longest = max(longest, distance)
            self.distance = distance
            self.progress = 1 - distance / longest if longest else 0.0

        self.progress = 0.0
        await self.drive(goal, report)
        self.distance, self.progress = 0.0, 1.0

    def stand_off_for(self, is_place: bool) -> float:
        if self.stand_off is not None:
            return self.stand_off
        return 0.0 if is_place else self.tree.settings(NavigationSettings).stand_off
