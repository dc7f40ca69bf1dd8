"""Poses, as people write them and as ROS messages hold them: on the floor, and in space."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bt_mission.engine.errors import suggest
from bt_mission.engine.user_types import stored_as
from bt_mission.engine.values import list_items
from bt_mission.messages.interfaces import is_message

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
IDENTITY: Quaternion = (0.0, 0.0, 0.0, 1.0)
# An axis whose shadow on the floor is shorter than this is within 10 degrees of the vertical.
_UPRIGHT = math.sin(math.radians(10))


# A mapping with one of these keys holds a message's fields, as `ros2 topic echo` prints them.
MESSAGE_KEYS = ("pose", "position", "point")
# The other fields of the messages that hold a pose.
_BESIDE_A_POSE = ("header", "frame", "covariance", "child_frame_id", "twist")


class _Unreadable(ValueError):
    """A written pose with a fault that can be named."""


@stored_as("Pose2D")
class Pose2D(NamedTuple):
    """A pose on the floor, in metres and radians. An empty frame stands for the configured one."""

    x: float
    y: float
    yaw: float = 0.0
    frame: str = ""

    @classmethod
    def of(cls, value: Any) -> Pose2D:
        """From `x;y;yaw`, a list, a mapping, or a message with a pose or a point in it.

        A mapping has `x`, `y` and `yaw`, or a message's fields, or is an entry of the waypoint
        files that RViz's Nav2 panel saves. Raises ValueError.
        """
        try:
            pose = cls._read(value, "")
        except _Unreadable:
            raise
        except (TypeError, ValueError, KeyError, OverflowError):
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
        if isinstance(value, Mapping) and any(key in value for key in MESSAGE_KEYS):
            return _from_fields(value, frame)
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
            q = value.orientation
            return cls(value.position.x, value.position.y, yaw_of(q.x, q.y, q.z, q.w), frame)
        if hasattr(value, "x") and hasattr(value, "y") and not hasattr(value, "w"):
            return cls(float(value.x), float(value.y), float(getattr(value, "theta", 0)), frame)
        raise TypeError

    def backed_off(self, distance: float) -> Pose2D:
        """The pose that lies `distance` metres behind this one."""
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

    def write_to(self, stamped: Any) -> None:
        """Fill a geometry_msgs/PoseStamped with `stamped_fields`, but faster: each drive does."""
        stamped.header.frame_id = self.frame or "map"
        position, orientation = stamped.pose.position, stamped.pose.orientation
        position.x, position.y = float(self.x), float(self.y)
        orientation.z, orientation.w = math.sin(self.yaw / 2), math.cos(self.yaw / 2)

    def __str__(self) -> str:
        return f"{self.x:.2f};{self.y:.2f};{self.yaw:.2f}"


def yaw_of(x: float, y: float, z: float, w: float) -> float:
    """The yaw of a quaternion, which need not be normalised."""
    return math.atan2(2 * (w * z + x * y), w**2 + x**2 - y**2 - z**2)


def is_panel_waypoint(fields: Mapping[str, Any]) -> bool:
    """Whether the mapping is as RViz's Nav2 panel saves a waypoint."""
    return isinstance(fields.get("pose"), list) and "orientation" in fields


def _from_fields(fields: Mapping[str, Any], frame: str) -> Pose2D:
    frame = _frame_in(fields) or frame
    if is_panel_waypoint(fields):
        _require_keys(fields, ("pose", "orientation", "frame"))
        x, y, _ = _numbers(fields, "pose", "xyz")
        qw, qx, qy, qz = _numbers(fields, "orientation", "wxyz")
        return Pose2D(x, y, _level_yaw(qx, qy, qz, qw), frame)
    if "pose" in fields:
        _require_keys(fields, ("pose", *_BESIDE_A_POSE))
        if not isinstance(fields["pose"], Mapping):
            raise _Unreadable("'pose' needs an 'orientation' beside it; or write just [x, y, yaw]")
        return _from_fields(fields["pose"], frame)
    if "point" in fields:
        _require_keys(fields, ("point", "header", "frame"))
        x, y, _ = _numbers(fields, "point", "xyz")
        return Pose2D(x, y, 0.0, frame)
    _require_keys(fields, ("position", "orientation", "header", "frame"))
    x, y, _ = _numbers(fields, "position", "xyz")
    if not isinstance(fields.get("orientation"), Mapping):
        # ROS's tools do not agree on the order of a quaternion's numbers.
        raise _Unreadable("'position' needs an 'orientation' with the keys x, y, z and w")
    return Pose2D(x, y, _level_yaw(*_numbers(fields, "orientation", "xyzw")), frame)


def _frame_in(fields: Mapping[str, Any]) -> str:
    header = fields.get("header") or {}
    if not isinstance(header, Mapping):
        raise _Unreadable("'header' must be a mapping with a 'frame_id'")
    _require_keys(header, ("frame_id", "stamp", "seq"))
    frame = str(header.get("frame_id") or fields.get("frame") or "")
    if "_optical" in frame:  # By REP 103, its z points forward.
        raise _Unreadable(f"a written pose lies on the floor, and cannot be in '{frame}'")
    return frame


def _require_keys(fields: Mapping[str, Any], known: Sequence[str]) -> None:
    for key in fields:
        if key not in known:
            hint = suggest(str(key), known) or f" The keys here: {', '.join(known)}."
            raise _Unreadable(f"unknown key {key!r:.80} in a pose.{hint}")


def _numbers(fields: Mapping[str, Any], key: str, names: str) -> list[float]:
    """From a list in the order of `names`, or a mapping in which those left out are 0."""
    given = fields.get(key)
    if isinstance(given, Mapping) and given:
        _require_keys(given, list(names))
        given = [given.get(name, 0) for name in names]
    if isinstance(given, list) and len(given) == len(names) and bool not in map(type, given):
        return [float(number) for number in given]
    raise _Unreadable(f"'{key}' must be the numbers {', '.join(names)}")


def _level_yaw(x: float, y: float, z: float, w: float) -> float:
    """A robot on a ramp leans a little. Numbers in the wrong order turn it over."""
    tilt = 2 * math.atan2(math.hypot(x, y), math.hypot(z, w))
    if not math.hypot(z, w) or tilt > math.radians(30):
        raise _Unreadable(
            "'orientation' is no heading on the floor; in a list, its order is w, x, y, z"
        )
    return yaw_of(x, y, z, w)


@stored_as("Pose3D")
class Pose3D(NamedTuple):
    """A pose in space, with its frame and stamp: what TF needs before it can be laid flat.

    A point has no `orientation`. `stamp` is in nanoseconds, and 0 stands for the latest.
    """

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
        orientation = None if self.orientation is None else _product(rotation, self.orientation)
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
        if self.orientation is None:
            return None
        x, y, _ = _rotated((1, 0, 0), self.orientation)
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
    """A Time or Duration message as a number."""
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
