"""Where the robot and a target are, and the goal on the floor that follows from that."""

from __future__ import annotations

import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple

from bt_mission.config.skills import NavigationSettings
from bt_mission.engine.coroutines import next_tick
from bt_mission.engine.errors import Failed
from bt_mission.engine.node import Node
from bt_mission.engine.robot import MOVED_METRES, Pose, distance
from bt_mission.engine.tree import Tree
from bt_mission.messages.interfaces import is_message
from bt_mission.messages.poses import IDENTITY, Pose2D, Pose3D
from bt_mission.ros.leaves.calls import connections_of

# Gives a target's value as it is at present, and whether that is a place.
ReadTarget = Callable[[], Awaitable[tuple[Any, bool]]]
# Metres. There is no line from the robot to a point that is nearer.
_SAME_SPOT = 1e-3
# Navigation2's default goal tolerance.
_ARRIVED_METRES = 0.25


def origin_of(leaf: Node, pose: Pose3D, frame: str) -> Pose3D:
    """Where the pose's frame lay in `frame`, at the pose's stamp. Raises Failed."""
    navigation, transforms = leaf.tree.settings(NavigationSettings), connections_of(leaf).transforms
    source, frame = (pose.frame or navigation.frame).lstrip("/"), frame.lstrip("/")
    if source == frame:
        return Pose3D((0.0, 0.0, 0.0), None, frame)
    if pose.stamp:
        return transforms.at(frame, source, pose.stamp)
    return transforms.current(frame, source, navigation.transform_max_age)


def lead_over_tf(leaf: Node, pose: Pose3D, frame: str) -> float:
    """Seconds by which the pose's stamp is later than TF's latest; 0 if that is unknown."""
    with suppress(Failed):
        latest = origin_of(leaf, pose._replace(stamp=0), frame).stamp
        if pose.stamp and latest:
            return (pose.stamp - latest) / 1e9
    return 0.0


def where_is_robot(tree: Tree) -> Pose2D | None:
    """Where the robot is now. None if that is unknown or stale.

    It is in the navigation frame, or for a robot that has only odometry, in that frame.
    It is cheap, and never waits. The first call starts the listening, and so may give None.
    """
    connections, navigation = tree.resources.get("connections"), tree.settings(NavigationSettings)
    if connections is None:
        return None
    frame, robot_frame = navigation.frame.lstrip("/"), navigation.robot_frame.lstrip("/")
    pose = connections.locator.pose(frame, robot_frame, navigation.transform_max_age)
    if pose is None:
        return None
    x, y, _ = pose.position
    return Pose2D(x, y, pose.heading or 0.0, pose.frame)


def where_drive_ended(tree: Tree, goal: Pose, seconds: float) -> Pose2D | None:
    """Where the robot is, unless TF shows that it was at the goal in the last `seconds`, and left.

    It was then moved before the drive's result was read, which must not pass for its place.
    """
    present = where_is_robot(tree)
    if present is None or not MOVED_METRES < distance(present, goal) < math.inf:
        return present
    robot_frame = tree.settings(NavigationSettings).robot_frame.lstrip("/")
    frames = tree.resources["connections"].transforms.frames
    for earlier in frames.track(present.frame, robot_frame, seconds):
        x, y, _ = earlier.position
        pose = Pose2D(x, y, earlier.heading or 0.0, present.frame)
        if distance(pose, goal) <= _ARRIVED_METRES:
            return pose
    return present


def robot_pose(leaf: Node, frame: str = "", robot_frame: str = "") -> Pose3D:
    """Where the robot is now, in `frame`. Raises Failed with the cause.

    Without a `frame` that is the navigation frame, or for a robot that has only odometry, its own.
    """
    navigation, connections = leaf.tree.settings(NavigationSettings), connections_of(leaf)
    target, base = (frame or navigation.frame).lstrip("/"), navigation.robot_frame.lstrip("/")
    transforms, max_age = connections.transforms, navigation.transform_max_age
    if robot_frame.lstrip("/") not in ("", base):
        return transforms.current(target, robot_frame.lstrip("/"), max_age)
    pose, source = connections.locator.locate(target, [(transforms, base)], max_age)
    if pose.frame != target and (frame or connections.locator.is_localized_in(target)):
        raise Failed(
            f"the robot's pose in '{target}' is unknown or stale: "
            f"there is only '{source}', in the frame '{pose.frame}'"
        )
    return pose


async def patiently(
    leaf: Node, ask: Callable[[], Pose3D], between: Callable[[], Awaitable[None]] = next_tick
) -> Pose3D:
    """Ask until there is an answer, for `timeouts.server` at most."""
    connections, began = connections_of(leaf), time.monotonic()
    try:
        while True:
            try:
                return ask()
            except Failed:
                is_overdue = time.monotonic() - began >= connections.config.timeouts.server
                may_come = connections.locator.discovering or not connections.transforms.is_absent()
                if is_overdue or not may_come:
                    raise
            leaf.feedback_message = "waiting for TF"
            await between()
    finally:
        leaf.feedback_message = ""


class Goal(NamedTuple):
    """Where to drive for a target, and whether TF was needed to work that out."""

    pose: Pose2D
    is_place: bool = False
    took_tf: bool = False


async def goal_for(leaf: Node, read: ReadTarget, stand_off: float | None) -> Goal:
    """The goal for a target: first its frame, then its heading, then the stand-off.

    Without a `stand_off`, a place has none and any other target the configured one.
    """
    navigation = leaf.tree.settings(NavigationSettings)
    value, is_place = await read()
    if stand_off is None:
        stand_off = 0.0 if is_place else navigation.stand_off
    pose = Pose2D.of(value)
    if stand_off:
        pose = Pose2D.of(pose.backed_off(stand_off))
    as_given = Goal(pose, is_place)
    if not is_message(value):
        return as_given
    target = Pose3D.of(value)
    if target.frame not in ("", navigation.frame.lstrip("/")):
        target, origin = await with_origin(leaf, target, read, navigation.frame)
        if _lacks_orientation(target, origin, stand_off):
            target = target._replace(orientation=None)
        return await _approach(leaf, target.seen_from(origin), stand_off)
    if target.heading is None and stand_off:
        try:
            return await _approach(leaf, target, stand_off)
        except Failed as error:
            connections_of(leaf).node.get_logger().warning(
                f"{leaf.bt_label} ({leaf.bt_source}): the target has no heading, and is approached "
                f"along the x axis of '{navigation.frame}'. The robot's pose is unknown: "
                f"{error}"
            )
    return as_given


async def with_origin(
    leaf: Node, target: Pose3D, read: ReadTarget, frame: str
) -> tuple[Pose3D, Pose3D]:
    """The target, and where its frame lay. One from before TF's history is replaced by a newer."""

    async def read_again_if_too_old() -> None:
        nonlocal target
        # Asked before the wait, in which TF may catch up with a target that was ahead of it.
        is_too_old = lead_over_tf(leaf, target, frame) < 0
        await next_tick()
        if is_too_old:
            target = Pose3D.of((await read())[0])

    origin = await patiently(leaf, lambda: origin_of(leaf, target, frame), read_again_if_too_old)
    return target, origin


def _lacks_orientation(target: Pose3D, origin: Pose3D, stand_off: float) -> bool:
    """A detector that knows no orientation leaves the identity, which is the message's default."""
    if target.orientation != IDENTITY or target.frame.endswith("odom"):
        return False
    return bool(stand_off) or not origin.is_level


async def _approach(leaf: Node, target: Pose3D, stand_off: float) -> Goal:
    (x, y, _), heading = target.position, target.heading
    frame = leaf.tree.settings(NavigationSettings).frame
    if heading is None:
        robot = await patiently(leaf, lambda: robot_pose(leaf, frame))
        east, north = x - robot.position[0], y - robot.position[1]
        distance = math.hypot(east, north)
        heading = robot.heading or 0.0
        if distance > _SAME_SPOT:
            heading = math.atan2(north, east)
        stand_off = min(stand_off, distance)
    pose = Pose2D(x, y, heading, frame)
    return Goal(Pose2D.of(pose.backed_off(stand_off)), took_tf=True)
