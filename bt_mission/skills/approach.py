"""From a target to a goal on the floor: first its frame, then its heading, then the stand-off."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from bt_mission.engine.coroutines import next_tick
from bt_mission.engine.errors import Failed
from bt_mission.engine.node import Node
from bt_mission.ros.leaves.calls import connections_of
from bt_mission.ros.messages.interfaces import is_message
from bt_mission.ros.messages.poses import Pose2D
from bt_mission.ros.messages.spatial import IDENTITY, Pose3D
from bt_mission.skills.frames import lead_over_tf, origin_of, patiently, robot_pose
from bt_mission.skills.places import NavigationSettings

# Gives a target's value as it is at present, and whether that is a place.
ReadTarget = Callable[[], Awaitable[tuple[Any, bool]]]
# Metres. There is no line from the robot to a point that is nearer.
_SAME_SPOT = 1e-3


class Goal(NamedTuple):
    pose: Pose2D
    is_place: bool = False
    took_tf: bool = False


async def goal_for(leaf: Node, read: ReadTarget, stand_off: float | None) -> Goal:
    """Without a `stand_off`, a place has none and any other target the configured one."""
    navigation = leaf.tree.settings(NavigationSettings)
    value, is_place = await read()
    if stand_off is None:
        stand_off = 0.0 if is_place else navigation.stand_off
    as_given = Goal(Pose2D.of(Pose2D.of(value).backed_off(stand_off)), is_place)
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
                f"{leaf.bt_label} ({leaf.bt_source}): the target has no heading, and is "
                f"approached along the x axis of '{navigation.frame}', as there is {error}"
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
        heading = math.atan2(north, east) if distance > _SAME_SPOT else robot.heading or 0.0
        stand_off = min(stand_off, distance)
    pose = Pose2D(x, y, heading, frame)
    return Goal(Pose2D.of(pose.backed_off(stand_off)), took_tf=True)
