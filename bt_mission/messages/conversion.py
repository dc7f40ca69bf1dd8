"""ROS messages from plain values, and poses that keep the frame of their message. Needs no rclpy.

Every value is checked here, since rclpy's own checks are optional and a wrong type that gets
past them aborts the process.
"""

from __future__ import annotations

import logging
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from functools import cache, lru_cache
from typing import Any

from bt_mission.engine.values import Converter, LiteralText, list_items
from bt_mission.messages.interfaces import (
    Field,
    field_of,
    fields_of,
    interface_type,
    is_message,
    name_of,
    value_at,
)
from bt_mission.messages.poses import Pose2D, Pose3D, is_panel_waypoint
from bt_mission.messages.templates import (
    JsonObject,
    Key,
    Text,
    has_fields,
    keys_in,
    parse_template,
)

_convert = Converter()
_INTEGER = re.compile(r"(u?)int(\d+)")
_FLOAT32_MAX = 3.402823466e38
_POSE, _STAMPED_POSE = "geometry_msgs/msg/Pose", "geometry_msgs/msg/PoseStamped"
_STAMPED_POSE_FIELD = Field("geometry_msgs/PoseStamped")
# YAML 1.1's truth values, which `ros2 topic pub` takes too.
_YAML_TRUTH = {"yes": True, "on": True, "no": False, "off": False}
_UNKNOWN = (Key, Text)
_BARE = {f"geometry_msgs/msg/{name}" for name in ("Pose", "Point", "PoseWithCovariance")}
_TIMES = ("builtin_interfaces/msg/Time", "builtin_interfaces/msg/Duration")


def convert_message(value: Any, kind: Any) -> Any:
    """The engine's conversion for ports whose type is a ROS message."""
    if not is_message(kind):
        return NotImplemented
    if isinstance(value, LiteralText):
        value = parse_template(str(value)) if has_fields(value) else str(value)
        if keys := list(keys_in(value)):
            raise ValueError(
                f"this port takes a whole key or a literal, not {{{keys[0]}}} in a literal"
            )
    return to_message(value, kind)


def to_message(value: Any, message_type: Any, blank: Any = None) -> Any:
    """Build a message from its fields. Fields that hold a template's Key are left as they are.

    `blank` is a new message of that type, to be filled in place of making one.
    """
    if isinstance(value, message_type):
        return deepcopy(value)
    message = message_type() if blank is None else blank
    _fill(message, _as_fields(value, message_type))
    if frame_of(getattr(value, "header", None)) and name_of(message_type) == _POSE:
        _warn_of_lost_frame(frame_of(value.header))
        return framed(message, value.header)
    return message


@lru_cache
def _warn_of_lost_frame(frame: str) -> None:
    if frame != "map":
        logging.getLogger("bt_mission").warning(
            "A pose in the frame '%s' is used as a geometry_msgs/Pose, which names no frame. "
            "If its receiver expects another frame, put a TransformPose before it.",
            frame,
        )


def _require_one_frame(message: Any) -> None:
    """A header would otherwise relabel a pose that came from another frame."""
    named = frame_of(getattr(message, "header", None))
    if not named:
        return
    for name in message.get_fields_and_field_types():
        value = getattr(message, name)
        items = value if isinstance(value, list) else [value, getattr(value, "pose", None)]
        for item in items:
            if isinstance(item, Framed) and frame_of(item.header) != named:
                raise ValueError(
                    f"field '{name}': it is in the frame '{frame_of(item.header)}', "
                    f"but the header says '{named}'; use TransformPose"
                )


def _fill(message: Any, fields: Mapping[str, Any]) -> None:
    for path, value in fields.items():
        name, dot, rest = str(path).partition(".")
        field = field_of(type(message), name)
        try:
            if dot and field.is_message and not field.many:
                _fill(getattr(message, name), {rest: value})
            elif dot:
                raise ValueError(f"it has no field '{rest}'")
            elif isinstance(value, Pose2D) and field == _STAMPED_POSE_FIELD:
                value.write_to(getattr(message, name))
            elif field.is_message and not field.many and isinstance(value, (Mapping, str)):
                _merge(getattr(message, name), value)
            elif not isinstance(value, _UNKNOWN):
                setattr(message, name, field_value(value, field))
        except (ValueError, AssertionError, OverflowError) as error:
            inner = str(error)
            if inner.startswith("field '"):
                raise ValueError(inner.replace("field '", f"field '{name}.", 1)) from None
            raise ValueError(f"field '{name}': {inner}") from None
    _require_one_frame(message)


def _merge(message: Any, value: Any) -> None:
    """Keep what a dotted path has put into the message already."""
    frame = frame_of(getattr(message, "header", None)) or "map"
    _fill(message, _as_fields(value, type(message), frame))


def _as_fields(value: Any, message_type: Any, frame: str = "map") -> Mapping[str, Any]:
    """The short forms of a message, as a mapping of its fields. `frame` is a pose's default."""
    name, fields = name_of(message_type), fields_of(message_type)
    is_pose = name in (_POSE, _STAMPED_POSE)
    if isinstance(value, Mapping):
        is_short_form = is_pose and ("x" in value or is_panel_waypoint(value))
        if not is_short_form:
            return value
    if is_pose:
        return _pose_fields(value, name == _STAMPED_POSE, frame)
    if name in _TIMES:
        seconds = _convert(value, float)
        if not math.isfinite(seconds):
            raise ValueError(f"{seconds} is not a time")
        return dict(zip(fields, divmod(round(seconds * 1e9), 10**9), strict=True))
    if len(fields) == 1:
        return dict.fromkeys(fields, value)
    if isinstance(value, str) and value.count(";") == len(fields) - 1:
        return dict(zip(fields, value.split(";"), strict=True))
    given = name_of(type(value)) if is_message(value) else repr(value)[:80]
    raise ValueError(f"{given} is not a {name}; give its fields: {', '.join(fields)}")


def _pose_fields(value: Any, stamped: bool, frame: str) -> Mapping[str, Any]:
    parts = value.split(";") if isinstance(value, str) else []
    if stamped and len(parts) == 9:  # Navigation2's form: nanoseconds;frame;position;quaternion.
        header = {"stamp": _convert(parts[0], int) / 1e9, "frame_id": parts[1]}
        return {"header": header, "pose": ";".join(parts[2:])}
    if len(parts) == 7:
        pose = {"position": ";".join(parts[:3]), "orientation": ";".join(parts[3:])}
        return {"header": {"frame_id": frame}, "pose": pose} if stamped else pose
    if is_message(value) and name_of(type(value)) == _POSE:
        return {"header": getattr(value, "header", {"frame_id": "map"}), "pose": value}
    if is_message(value) and name_of(type(value)) == _STAMPED_POSE:
        return {"position": value.pose.position, "orientation": value.pose.orientation}
    floor_pose = Pose2D.of(value)
    if is_message(value) and floor_pose.frame not in ("", "map"):  # Its z may not be a height.
        whole = Pose3D.of(value)
        return whole.stamped_fields() if stamped else whole.pose_fields()
    return floor_pose.stamped_fields(frame) if stamped else floor_pose.pose_fields()


def field_value(value: Any, field: Field) -> Any:
    """The value as a message's field of that type holds it. Raises ValueError."""
    if not field.many:
        return _item(value, field.base)
    if isinstance(value, str):
        is_text = python_type(Field(field.base)) is str
        value = list_items(value, takes_bars=not is_text, takes_brackets=not is_text)
    if isinstance(value, Mapping) or not isinstance(value, Iterable):
        raise ValueError(f"{repr(value)[:80]} is not a list")
    items = list(value)
    if field.length not in (None, len(items)):
        raise ValueError(f"it takes exactly {field.length} items, not {len(items)}")
    if field.limit is not None and len(items) > field.limit:
        raise ValueError(f"it takes {field.limit} items at most, not {len(items)}")
    return [_item(item, field.base) for item in items]


def _item(value: Any, base: str) -> Any:
    unknown = isinstance(value, _UNKNOWN)
    if "/" in base:
        return to_message({} if unknown else value, interface_type(base, "msg"))
    if unknown:
        value = "0"
    if base == "octet":
        return value if isinstance(value, bytes) and len(value) == 1 else bytes([_integer(value)])
    kind = python_type(Field(base))
    if kind is int:
        return _integer(value, base)
    if kind is bool and isinstance(value, str):
        value = _YAML_TRUTH.get(value.lower(), value)
    value = _convert(value.text if kind is str and isinstance(value, JsonObject) else value, kind)
    if base == "float" and math.isfinite(value) and abs(value) > _FLOAT32_MAX:
        raise ValueError(f"{value} does not fit a float32")
    if kind is str:
        value.encode()  # A lone surrogate raises here, as a ValueError.
        if base.endswith(">") and len(value) > int(base[base.index("<") + 1 : -1]):
            raise ValueError(f"the text is too long for a {base}")
    return value


def _integer(value: Any, base: str = "uint8") -> int:
    match = _INTEGER.fullmatch(base)
    assert match is not None
    number: int = _convert(value, int)
    size = 2 ** int(match[2])
    low = 0 if match[1] else -size // 2
    if not low <= number < low + size:
        raise ValueError(f"{number} does not fit a {base}")
    return number


def python_type(field: Field) -> Any:
    """The port type that suits a field."""
    if field.many:
        return list
    if field.is_message:
        return interface_type(field.base, "msg")
    if _INTEGER.fullmatch(field.base):
        return int
    return {"boolean": bool, "float": float, "double": float, "octet": object}.get(field.base, str)


class Framed:
    """A bare pose or point that remembers the header of the message that it was taken from.

    It is mixed into the message's class. To ROS, to scripts and to `==` it is still that message.
    """

    header: Any
    plain_type: Any

    def __eq__(self, other: object) -> bool:
        return bool(unframed(self) == unframed(other))

    def __reduce__(self) -> tuple[Any, ...]:
        return framed, (unframed(self), self.header)

    __hash__ = None  # type: ignore[assignment]


def framed(value: Any, header: Any) -> Any:
    """`value`, which remembers `header` if it is a bare pose or point and that names a frame."""
    if not (frame_of(header) and is_message(value) and name_of(type(value)) in _BARE):
        return value
    copy = _copy_as(_framed_type(getattr(value, "plain_type", value.__class__)), value)
    copy.header = header
    return copy


def framed_value_at(message: Any, path: str) -> Any:
    """As `value_at`. A pose or point remembers the nearest header above it that names a frame."""
    value = value_at(message, path)
    while path and is_message(value):
        path = path.rpartition(".")[0]
        header = getattr(value_at(message, path), "header", None)
        if frame_of(header):
            return framed(value, header)
    return value


def framed_within(value: Any, owners: Sequence[Any]) -> Any:
    """Likewise for a value that was taken out of `owners`, which are listed from the outermost."""
    if not is_message(value):
        return value
    for owner in reversed(owners):
        if frame_of(header := getattr(owner, "header", None)):
            return framed(value, header)
    return value


def frame_of(header: Any) -> str:
    """The frame that a header names. Empty if it names none, or is None."""
    return str(getattr(header, "frame_id", "")).lstrip("/")


def unframed(value: Any) -> Any:
    """The plain message, without the header that it remembers."""
    return _copy_as(value.plain_type, value) if isinstance(value, Framed) else value


def _copy_as(kind: Any, message: Any) -> Any:
    return kind(**{name: getattr(message, name) for name in kind.get_fields_and_field_types()})


@cache
def _framed_type(plain: Any) -> Any:
    # rosidl's C code knows a message by the module and name of its class.
    members = {"__module__": plain.__module__, "plain_type": plain, "__slots__": ("header",)}
    kind = type(plain)(plain.__name__, (Framed, plain), members)
    kind.__slots__ = plain.__slots__  # Humble's `repr` takes the fields from these.
    return kind
