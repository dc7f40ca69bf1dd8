"""What a leaf awaits to learn from TF. Each asks once a tick, and fails with TF's own cause."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bt_mission.engine.coroutines import next_tick
from bt_mission.engine.errors import Failed
from bt_mission.engine.node import Node
from bt_mission.engine.tree import Tree
from bt_mission.ros.leaves.calls import connections_of
from bt_mission.ros.messages.poses import Pose2D
from bt_mission.ros.messages.spatial import Pose3D
from bt_mission.skills.places import NavigationSettings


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
        return (pose.stamp - latest) / 1e9 if pose.stamp and latest else 0.0
    return 0.0


def where_is_robot(tree: Tree) -> Pose2D | None:
    """Where the robot is now, in the navigation frame. None if that is unknown or stale.

    It is cheap, and never waits. The first call starts the listening, and so may give None.
    """
    connections, navigation = tree.resources.get("connections"), tree.settings(NavigationSettings)
    if connections is None:
        return None
    frame, robot_frame = navigation.frame.lstrip("/"), navigation.robot_frame.lstrip("/")
    pose = connections.locator.pose(frame, robot_frame, navigation.transform_max_age)
    return None if pose is None else Pose2D(*pose.position[:2], pose.heading or 0.0, frame)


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
                if is_overdue or connections.transforms.is_absent():
                    raise
            leaf.feedback_message = "waiting for TF"
            await between()
    finally:
        leaf.feedback_message = ""
