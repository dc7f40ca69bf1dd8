"""Leaves that ask TF where the robot is, and where a pose lies in another frame."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bt_mission.config.skills import NavigationSettings
from bt_mission.engine.coroutines import next_tick
from bt_mission.engine.errors import Failed
from bt_mission.engine.leaves import AsksAgain
from bt_mission.engine.ports import FilledText, Input, Output
from bt_mission.engine.status import Status
from bt_mission.messages.conversion import to_message
from bt_mission.messages.interfaces import interface_type
from bt_mission.messages.poses import Pose3D
from bt_mission.ros.leaves.calls import connections_of
from bt_mission.skills.frames import lead_over_tf, origin_of, robot_pose, with_origin
from bt_mission.skills.targets import TargetLeaf, target_problems

# For a static transform, whose publisher may be found a little after the others.
_SETTLE_SECONDS = 0.5
_FRAME = "Unless given: `navigation.frame`."
_ROBOT_FRAME = "Unless given: `navigation.robot_frame`."


class FrameLeaf(TargetLeaf):
    """A leaf that asks TF. The mission's first tick waits for TF, so that the leaf need not."""

    bt_is_step = False

    # The last stamped pose and its frame's origin, which TF forgets while a guard still needs it.
    _last: tuple[Pose3D, Pose3D] | None = None

    def connect(self) -> None:
        connections_of(self).transforms.listen()

    def missing_robot(self, frame: str = "") -> str:
        """For `bt_missing_at_start`, in a leaf that needs the robot's pose."""
        wanted = (frame or self.tree.settings(NavigationSettings).frame).lstrip("/")
        try:
            pose = robot_pose(self, frame, self.literal("robot_base_frame"))
        except Failed:
            return f"the robot's pose in '{wanted}', from TF, 'amcl_pose' or 'odom'"
        if pose.frame != wanted and not connections_of(self).transforms.is_absent():
            return f"the robot's pose in '{wanted}'"
        return self.missing_publishers()

    def missing_publishers(self) -> str:
        is_new = connections_of(self).transforms.listened() < _SETTLE_SECONDS
        return "TF's other publishers" if is_new else ""

    def literal(self, port_name: str) -> str:
        """The port's text, or nothing if that is not known at load."""
        return getattr(self, port_name) if self.is_literal(port_name) else ""

    def remembered_origin(self, pose: Pose3D, frame: str) -> Pose3D | None:
        """Where the pose's frame lay in `frame`, if this is the pose that was last asked about."""
        if self._last is None or not pose.stamp:
            return None
        last_pose, origin = self._last
        return origin if pose == last_pose and frame == origin.frame else None


def _pose_stamped(pose: Pose3D) -> Any:
    if not pose.is_finite:
        raise Failed(f"the pose in '{pose.frame}' is not finite")
    return to_message(pose.stamped_fields(), interface_type("geometry_msgs/PoseStamped", "msg"))


class GetRobotPose(FrameLeaf):
    """Give the robot's pose, from TF, or else `amcl_pose`, or else `odom`.

    FAILURE if that is unknown or stale; never RUNNING.
    """

    bt_answers = (Status.SUCCESS, Status.FAILURE)

    global_frame = FilledText(str, default="", description=f"The pose's frame. {_FRAME}")
    robot_base_frame = FilledText(str, default="", description=_ROBOT_FRAME)
    current_pose = Output[Any](description="A `PoseStamped`.")

    def bt_missing_at_start(self) -> str:
        return self.missing_robot(self.literal("global_frame"))

    async def run(self) -> None:
        pose = robot_pose(self, self.global_frame, self.robot_base_frame)
        self.current_pose = _pose_stamped(pose)


class TransformPose(FrameLeaf):
    """Give a pose or point in another frame, as it lay at its stamp.

    RUNNING while TF has not caught up with the stamp. FAILURE if there is no transform.
    """

    target_ports = ("input_pose",)

    input_pose = FilledText[Any](description="A message, or any other target of ApproachObject.")
    target_frame = FilledText(str, default="", description=_FRAME)
    as_point = Input(bool, default=False, description="Drop an orientation that means nothing.")
    output_pose = Output[Any](description="A `PoseStamped`; for a point, a `PointStamped`.")

    @classmethod
    def bt_check(
        cls, attributes: Mapping[str, str], children: Sequence[tuple[str, str]]
    ) -> Iterable[str]:
        return target_problems(attributes, "input_pose", required=True)

    def connect(self) -> None:
        if self._needs_tf():
            super().connect()

    def bt_missing_at_start(self) -> str:
        if not self._needs_tf():
            return ""
        if not connections_of(self).transforms.has_heard:
            return "a first transform from TF"
        return self.missing_publishers()

    def _needs_tf(self) -> bool:
        """What already lies in the navigation frame, as a place does, needs none."""
        return not self.is_literal("target_frame") or bool(self.target_frame)

    async def run(self) -> None:
        frame = (self.target_frame or self.tree.settings(NavigationSettings).frame).lstrip("/")
        pose = Pose3D.of((await self.read_target("input_pose"))[0])
        origin = self.remembered_origin(pose, frame)
        if origin is None:
            self._last = await with_origin(
                self, pose, lambda: self.read_target("input_pose"), frame
            )
            pose, origin = self._last
        message = _pose_stamped(pose.seen_from(origin))
        if pose.orientation is None or self.as_point:
            fields = {"header": message.header, "point": message.pose.position}
            message = to_message(fields, interface_type("geometry_msgs/PointStamped", "msg"))
        self.output_pose = message


class IsNear(AsksAgain, FrameLeaf):
    """SUCCESS if the robot is within `tolerance` metres of a target, measured along the floor.

    FAILURE also if the robot's pose is unknown or stale. Once it has answered, it never waits.
    """

    bt_checks_place = True
    target_ports = ("target",)

    target = FilledText[Any](description="A place, or any other target of ApproachObject.")
    tolerance = Input(float, default=0.5, description="Metres.")
    robot_base_frame = FilledText(str, default="", description=_ROBOT_FRAME)
    distance = Output(float, description="Metres from the robot to the target.")

    _has_answered = False

    @classmethod
    def bt_check(
        cls, attributes: Mapping[str, str], children: Sequence[tuple[str, str]]
    ) -> Iterable[str]:
        return target_problems(attributes, "target", required=True)

    def bt_missing_at_start(self) -> str:
        return self.missing_robot()

    async def run(self) -> None:
        while (distance := self._measure((await self.read_target("target"))[0])) is None:
            await next_tick()
        self.distance, self._has_answered, tolerance = distance, True, self.tolerance
        if not distance <= tolerance:
            raise Failed(f"the robot is {distance:.1f} m away, further than {tolerance:g} m")

    def _measure(self, value: Any) -> float | None:
        """None while TF is too new to know the target's frame or stamp."""
        target, robot = Pose3D.of(value), robot_pose(self, robot_frame=self.robot_base_frame)
        try:
            there = target.seen_from(self._origin(target, robot.frame))
        except Failed:
            if self._has_answered or not connections_of(self).transforms.discovering:
                raise
            return None
        return math.dist(robot.position[:2], there.position[:2])

    def _origin(self, target: Pose3D, frame: str) -> Pose3D:
        if origin := self.remembered_origin(target, frame):
            return origin
        # A detection often arrives just before its transform, for which a guard cannot wait.
        max_age = self.tree.settings(NavigationSettings).transform_max_age
        if 0 < lead_over_tf(self, target, frame) <= max_age:
            return origin_of(self, target._replace(stamp=0), frame)
        self._last = target, origin_of(self, target, frame)
        return self._last[1]
