"""How a ROS interface moves the robot, by its type, and the drive back to a place."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from typing import Any

from bt_mission.engine.coroutines import AsyncAction
from bt_mission.engine.errors import Failed, MissingInput
from bt_mission.engine.node import Node
from bt_mission.engine.robot import ERRAND, RELATIVE, TO_POSE, UNTRACKED, Pose
from bt_mission.engine.status import CURRENT, Mark, Status
from bt_mission.messages.interfaces import fields_of
from bt_mission.messages.poses import Pose2D

# These take one pose or several, and so can drive to any place.
_TO_ANY_POSE = (
    "nav2_msgs/NavigateToPose",
    "nav2_msgs/NavigateThroughPoses",
    "nav2_msgs/FollowWaypoints",
)
# These end at a pose that they cannot be sent back to.
_ONE_WAY = ("nav2_msgs/FollowPath", "nav2_msgs/FollowGPSWaypoints")
_VELOCITIES = ("geometry_msgs/Twist", "geometry_msgs/TwistStamped")
_MOTIONS = {
    **dict.fromkeys((*_TO_ANY_POSE, *_ONE_WAY, "nav2_msgs/DockRobot"), TO_POSE),
    "nav2_msgs/AssistedTeleop": RELATIVE,
    "nav2_msgs/BackUp": RELATIVE,
    "nav2_msgs/DriveOnHeading": RELATIVE,
    "nav2_msgs/Spin": RELATIVE,
    "nav2_msgs/UndockRobot": RELATIVE,
    "nav2_msgs/LoadMap": UNTRACKED,
    "nav2_msgs/SetInitialPose": UNTRACKED,
    "robot_localization/SetPose": UNTRACKED,
}
_POSES = ("geometry_msgs/PoseStamped", "geometry_msgs/PoseWithCovarianceStamped")
# A pose on any other topic is only a report. A topic with a key in it may be any.
_COMMANDING_TOPIC = re.compile(r"goal|initial|set_pose|\{")
# What makes a velocity other than zero, in its fields' text: a digit, or a key.
_NOT_ZERO = re.compile(r"[1-9]|\{[^:{}]+\}")


def _short(type_name: str) -> str:
    """`package/Name`, whether or not the kind stands between them."""
    parts = type_name.strip().split("/")
    return f"{parts[0]}/{parts[-1]}"


def motion_of_call(type_name: str) -> str:
    """The motion of a goal or a request of this type. Empty if that is unknown."""
    return _MOTIONS.get(_short(type_name), "")


def motion_of_message(type_name: str, topic: str, fields: str) -> str:
    """The motion that publishing this starts. Empty for none, as for a velocity of zero."""
    if _short(type_name) in _VELOCITIES and _NOT_ZERO.search(fields):
        return UNTRACKED
    if _short(type_name) in _POSES and _COMMANDING_TOPIC.search(topic):
        return UNTRACKED
    return ""


def drives_off(leaf: Node, type_name: str) -> bool:
    """Whether a goal of this type moves the base, with no regard for a dock that it is on."""
    if _short(type_name) in ("nav2_msgs/DockRobot", "nav2_msgs/UndockRobot"):
        return False
    return (motion_of_call(type_name) or leaf.bt_motion) in (TO_POSE, ERRAND, RELATIVE)


def is_drive(type_name: str) -> bool:
    """Whether the base is meant to keep moving for as long as a goal of this type is open."""
    is_steered_by_hand = _short(type_name) == "nav2_msgs/AssistedTeleop"
    return motion_of_call(type_name) in (TO_POSE, RELATIVE) and not is_steered_by_hand


def drives_to_any_pose(type_name: str) -> bool:
    return _short(type_name) in _TO_ANY_POSE


def is_one_way(type_name: str) -> bool:
    return _short(type_name) in _ONE_WAY


def last_pose(goal: Any) -> Pose2D | None:
    """Where a goal of one of Navigation2's drives ends."""
    poses = [goal.pose] if hasattr(goal, "pose") else getattr(goal.poses, "goals", goal.poses)
    return Pose2D.of(poses[-1]) if poses else None


def goal_through(goal_type: Any, poses: list[dict[str, Any]]) -> dict[str, Any]:
    """The field of such a goal that holds these stamped poses. Kilted wraps a list in a message."""
    fields = fields_of(goal_type)
    if "pose" in fields:
        return {"pose": poses[-1]}
    if fields["poses"].many:
        return {"poses": poses}
    return {"poses": {"header": poses[0]["header"], "goals": poses}}


def lasting_pose(leaf: Node, goal: Pose2D | None, frame: str) -> Pose | None:
    """The goal if it lies in `frame`, and else the robot's pose, since other frames may move."""
    if goal is not None and goal.frame.lstrip("/") in ("", frame.lstrip("/")):
        return goal._replace(frame=frame.lstrip("/"))
    return leaf.tree.host.robot_pose()


class DriveBack(AsyncAction):
    """A drive that a leaf makes for an interrupted step. It is no part of the tree."""

    def __init__(self, leaf: Node, drive: Callable[[Pose2D], Awaitable[None]], to: Pose) -> None:
        super().__init__(leaf.name)
        self.tree, self.bt_index, self.bt_source = leaf.tree, leaf.bt_index, leaf.bt_source
        self._drive, self._pose = drive, Pose2D(*to)

    async def run(self) -> None:
        try:
            await self._drive(self._pose)
        except (MissingInput, ValueError) as error:
            raise Failed(str(error)) from None

    def bt_show(self, outcome: Status, mark: Mark = CURRENT) -> None:
        """Viewers show the step that waits for it."""
