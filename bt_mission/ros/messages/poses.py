"""Poses on the floor, as people write them and as ROS messages hold them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bt_mission.engine.user_types import stored_as
from bt_mission.engine.values import list_items


@stored_as("Pose2D")
class Pose2D(NamedTuple):
    """Metres and radians. An empty frame stands for the configured one."""

    x: float
    y: float
    yaw: float = 0.0
    frame: str = ""

    @classmethod
    def of(cls, value: Any) -> Pose2D:
        """From `x;y;yaw`, a list, a mapping, or a message with a pose or a point in it."""
        try:
            pose = cls._read(value, "")
        except (TypeError, ValueError, KeyError):
            shown = (
                repr(value)[:80] if isinstance(value, (str, list, dict)) else type(value).__name__
            )
            raise ValueError(f"{shown} is not a pose; write x;y;yaw") from None
        if not all(map(math.isfinite, pose[:3])):
            raise ValueError(f"the pose {pose} is not finite")
        return pose

    @classmethod
    def _read(cls, value: Any, frame: str) -> Pose2D:
        if isinstance(value, Pose2D):
            return value
        if isinstance(value, str):
            value = list_items(value)
        if isinstance(value, Mapping):
            given = cls(**value)
            frame = "" if value.get("frame") is None else str(given.frame)
            return cls(float(given.x), float(given.y), float(given.yaw), frame)
        if isinstance(value, Sequence) and len(value) in (2, 3):
            return cls(*map(float, value))  # type: ignore[arg-type]
        if hasattr(value, "header"):
            frame = value.header.frame_id
        for wrapped in ("pose", "point"):
            if hasattr(value, wrapped):
                return cls._read(getattr(value, wrapped), frame)
        if hasattr(value, "orientation") and hasattr(value, "position"):
            return cls(value.position.x, value.position.y, _yaw(value.orientation), frame)
        if hasattr(value, "x") and hasattr(value, "y") and not hasattr(value, "w"):
            return cls(float(value.x), float(value.y), float(getattr(value, "theta", 0)), frame)
        raise TypeError

    def backed_off(self, distance: float) -> Pose2D:
        return self._replace(
            x=self.x - distance * math.cos(self.yaw), y=self.y - distance * math.sin(self.yaw)
        )

    def pose_fields(self) -> dict[str, Any]:
        """The fields of a geometry_msgs/Pose."""
        half = self.yaw / 2
        return {
            "position": {"x": self.x, "y": self.y},
            "orientation": {"z": math.sin(half), "w": math.cos(half)},
        }

    def stamped_fields(self, frame: str = "map") -> dict[str, Any]:
        """The fields of a geometry_msgs/PoseStamped. Its zero stamp means the latest transform."""
        return {"header": {"frame_id": self.frame or frame}, "pose": self.pose_fields()}

    def __str__(self) -> str:
        return f"{self.x:.2f};{self.y:.2f};{self.yaw:.2f}"


def _yaw(q: Any) -> float:
    # This form also holds for a quaternion that is not normalised.
    return math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
