"""What a leaf awaits to learn from TF. Each asks once a tick, and fails with TF's own cause."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bt_mission.engine.coroutines import next_tick
from bt_mission.engine.errors import Failed
from bt_mission.engine.node import Node
from bt_mission.ros.leaves.calls import connections_of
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


def robot_pose(leaf: Node, frame: str = "", robot_frame: str = "") -> Pose3D:
    """Where the robot is at present. Raises Failed."""
    navigation = leaf.tree.settings(NavigationSettings)
    robot = Pose3D((0.0, 0.0, 0.0), None, robot_frame or navigation.robot_frame)
    return origin_of(leaf, robot, frame or navigation.frame)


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
                waited = time.monotonic() - began
                if (
                    waited >= connections.config.timeouts.server
                    or connections.transforms.is_absent()
                ):
                    raise
            leaf.feedback_message = "waiting for TF"
            await between()
    finally:
        leaf.feedback_message = ""
