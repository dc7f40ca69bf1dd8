"""Poses in space, with their frame and stamp: what TF needs before a pose can be laid flat."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from bt_mission.engine.user_types import stored_as
from bt_mission.ros.messages.interfaces import is_message
from bt_mission.ros.messages.poses import Pose2D

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
IDENTITY: Quaternion = (0.0, 0.0, 0.0, 1.0)
# An axis whose shadow on the floor is shorter than this is within 10 degrees of the vertical.
_UPRIGHT = math.sin(math.radians(10))


@stored_as("Pose3D")
class Pose3D(NamedTuple):
    """A point has no `orientation`. `stamp` is in nanoseconds, and 0 stands for the latest."""

    position: Vector
    orientation: Quaternion | None = None
    frame: str = ""
    stamp: int = 0

    @classmethod
    def of(cls, value: Any) -> Pose3D:
        """From whatever `Pose2D.of` takes. Raises ValueError."""
        flat = Pose2D.of(value)
        frame, stamp = flat.frame.lstrip("/"), 0
        if not is_message(value):
            return cls((flat.x, flat.y, 0.0), _about_z(flat.yaw), frame)
        while True:
            if hasattr(value, "header"):
                stamp = nanoseconds(value.header.stamp)
            if not (hasattr(value, "pose") or hasattr(value, "point")):
                break
            value = value.pose if hasattr(value, "pose") else value.point
        height = getattr(getattr(value, "position", value), "z", 0.0)
        orientation = _about_z(flat.yaw) if hasattr(value, "theta") else None
        if hasattr(value, "orientation"):
            orientation = _normalised(value.orientation)
        return cls((flat.x, flat.y, height), orientation, frame, stamp)

    @classmethod
    def of_transform(cls, stamped: Any) -> Pose3D:
        """Where a TransformStamped's child is, in its parent."""
        at, header = stamped.transform.translation, stamped.header
        rotation = _normalised(stamped.transform.rotation)
        return cls((at.x, at.y, at.z), rotation, header.frame_id, nanoseconds(header.stamp))

    def seen_from(self, origin: Pose3D) -> Pose3D:
        """This pose in the frame of `origin`, which is where this pose's own frame lies."""
        rotation = origin.orientation or IDENTITY
        x, y, z = map(sum, zip(origin.position, _rotated(self.position, rotation), strict=True))
        orientation = self.orientation and _product(rotation, self.orientation)
        return Pose3D((x, y, z), orientation, origin.frame, self.stamp or origin.stamp)

    def inverse(self, frame: str) -> Pose3D:
        """Where this pose's frame lies, seen from the pose, whose own frame is named `frame`."""
        x, y, z, w = self.orientation or IDENTITY
        rotation = (-x, -y, -z, w)
        east, north, up = _rotated(self.position, rotation)
        return Pose3D((-east, -north, -up), rotation, frame, self.stamp)

    def towards(self, later: Pose3D, stamp: int) -> Pose3D:
        """The pose at a stamp between this one's and a later one's, if it moved steadily."""
        part = (stamp - self.stamp) / (later.stamp - self.stamp)
        x, y, z = (a + (b - a) * part for a, b in zip(self.position, later.position, strict=True))
        rotation = _slerp(self.orientation or IDENTITY, later.orientation or IDENTITY, part)
        return Pose3D((x, y, z), rotation, self.frame, stamp)

    @property
    def is_finite(self) -> bool:
        return all(map(math.isfinite, (*self.position, *(self.orientation or ()))))

    @property
    def heading(self) -> float | None:
        """The way that the x axis points along the floor, if it points along it at all."""
        x, y, _ = _rotated((1, 0, 0), self.orientation) if self.orientation else (0, 0, 0)
        return math.atan2(y, x) if math.hypot(x, y) >= _UPRIGHT else None

    @property
    def is_level(self) -> bool:
        """Whether the z axis points up."""
        x, y, z = _rotated((0, 0, 1), self.orientation or IDENTITY)
        return z > 0 and math.hypot(x, y) < _UPRIGHT

    def stamped_fields(self) -> dict[str, Any]:
        """The fields of a geometry_msgs/PoseStamped."""
        stamp = dict(zip(("sec", "nanosec"), divmod(self.stamp, 10**9), strict=True))
        return {"header": {"frame_id": self.frame, "stamp": stamp}, "pose": self.pose_fields()}

    def pose_fields(self) -> dict[str, Any]:
        """The fields of a geometry_msgs/Pose."""
        return {
            "position": dict(zip("xyz", self.position, strict=True)),
            "orientation": dict(zip("xyzw", self.orientation or IDENTITY, strict=True)),
        }


def nanoseconds(stamp: Any) -> int:
    return int(stamp.sec * 10**9 + stamp.nanosec)


def _about_z(yaw: float) -> Quaternion:
    return 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)


def _normalised(q: Any) -> Quaternion | None:
    norm = math.hypot(q.x, q.y, q.z, q.w)
    return (q.x / norm, q.y / norm, q.z / norm, q.w / norm) if norm else None


def _product(left: Quaternion, right: Quaternion) -> Quaternion:
    (a, b, c, d), (x, y, z, w) = left, right
    return (
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    )


def _slerp(start: Quaternion, end: Quaternion, part: float) -> Quaternion:
    """The rotation after that part of the shorter turn from `start` to `end`."""
    x, y, z, w = start
    x, y, z, w = _product((-x, -y, -z, w), end)
    sine = math.hypot(x, y, z)
    if not sine:
        return start
    half_angle = math.atan2(sine, abs(w)) * part
    scale = math.copysign(math.sin(half_angle) / sine, w)
    return _product(start, (x * scale, y * scale, z * scale, math.cos(half_angle)))


def _rotated(vector: Vector, rotation: Quaternion) -> Vector:
    x, y, z, w = rotation
    return _product(_product(rotation, (*vector, 0.0)), (-x, -y, -z, w))[:3]
