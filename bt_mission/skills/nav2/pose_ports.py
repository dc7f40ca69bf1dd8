"""Ports for a pose and for a list of poses, which also read Navigation2's spelling of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.ports import FilledText, is_json
from bt_mission.engine.values import list_items, read_float
from bt_mission.ros.messages.interfaces import interface_type
from bt_mission.ros.messages.poses import Pose2D, yaw_of
from bt_mission.skills.targets import is_name, refuse_commas

# nanoseconds;frame;x;y;z;qx;qy;qz;qw. The first two may be left out of a single pose.
_STAMPED_PARTS, _HEADER_PARTS = 9, 2


class PosePort(FilledText[Any]):
    def _literal(self, given: Any, blackboard: Blackboard) -> Any:
        if is_name(given):
            refuse_commas(given)
        return as_target(given)


class RoutePort(FilledText[Any]):
    def _literal(self, given: Any, blackboard: Blackboard) -> Any:
        return as_targets(given)


def as_target(value: Any) -> Any:
    """Text that spells a pose, as that pose. Anything else is left as it is."""
    if not isinstance(value, str) or is_name(value):
        return value
    parts = value.split(";")
    if len(parts) not in (_STAMPED_PARTS, _STAMPED_PARTS - _HEADER_PARTS):
        return Pose2D.of(value)
    x, y, _, qx, qy, qz, qw = map(float, parts[-7:])
    pose = Pose2D.of([x, y, yaw_of(qx, qy, qz, qw)])
    return pose._replace(frame=parts[1].strip() if len(parts) == _STAMPED_PARTS else "")


def as_targets(value: Any) -> list[Any]:
    """From text, a list, or a message that holds poses. Raises ValueError."""
    if isinstance(value, str) and (is_json(value) or "|" in value):
        value = [_row_as_pose(item) for item in list_items(value, takes_bars=True)]
    elif isinstance(value, str):
        value = _split(value.strip().removeprefix("[").removesuffix("]"))
    elif hasattr(value, "poses") or hasattr(value, "goals"):
        poses = value.poses if hasattr(value, "poses") else value.goals
        value = [_stamped(pose, value.header) for pose in poses]
    elif isinstance(value, Mapping | Pose2D) or not isinstance(value, Iterable):
        value = [value]
    return [as_target(item) for item in value]


def _row_as_pose(item: Any) -> Any:
    return item if isinstance(item, str) else Pose2D.of(item)


def _split(text: str) -> list[str]:
    if "," in text:
        return [item.strip() for item in text.split(",")]
    parts = [part.strip() for part in text.split(";")] if text.strip() else []
    if all(read_float(part) is None for part in parts):
        return parts
    first = len(parts) % _STAMPED_PARTS  # Kilted puts the list's own header first.
    if len(parts) < _STAMPED_PARTS or first not in (0, _HEADER_PARTS):
        return [text]
    starts = range(first, len(parts), _STAMPED_PARTS)
    return [";".join(parts[start : start + _STAMPED_PARTS]) for start in starts]


def _stamped(pose: Any, header: Any) -> Any:
    """A pose that names no frame is in that of its list."""
    if not hasattr(pose, "header"):
        return interface_type("geometry_msgs/msg/PoseStamped", "msg")(header=header, pose=pose)
    if not pose.header.frame_id:
        pose = copy(pose)
        pose.header = header
    return pose
