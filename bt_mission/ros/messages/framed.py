"""A bare pose or point that remembers the header of the message that it was taken from."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from bt_mission.ros.messages.interfaces import is_message, name_of, value_at

_BARE = {f"geometry_msgs/msg/{name}" for name in ("Pose", "Point", "PoseWithCovariance")}


class Framed:
    """Mixed into a message's class. To ROS, to scripts and to `==` it is still that message."""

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
    for owner in reversed(owners) if is_message(value) else ():
        if frame_of(header := getattr(owner, "header", None)):
            return framed(value, header)
    return value


def frame_of(header: Any) -> str:
    return str(getattr(header, "frame_id", "")).lstrip("/")


def unframed(value: Any) -> Any:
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
