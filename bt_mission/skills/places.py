"""The configuration's `navigation` and `places`."""

from __future__ import annotations

from dataclasses import dataclass

from bt_mission.config.json_schema import Schema, any_of
from bt_mission.config.schema import Anything, Item, Kind, MapOf, Positive
from bt_mission.ros.messages.poses import MESSAGE_KEYS, Pose2D
from bt_mission.ros.settings import RosName


@dataclass(frozen=True)
class NavigationSettings:
    """How ApproachObject, Recharge and the other leaves that drive reach Navigation2 and TF."""

    action: RosName = "navigate_to_pose"
    """A nav2_msgs/action/NavigateToPose server."""
    frame: str = "map"
    """The frame of a target that names none. Messages are transformed into it."""
    stand_off: float = 0.0
    """Metres to stop short of a target that is not one of the places."""
    robot_frame: str = "base_link"
    """The robot's own frame in TF."""
    transform_max_age: Positive = 2.0
    """Seconds of ROS time after which TF's latest transform is stale."""


@dataclass(frozen=True)
class PoseKind(Kind):
    """A pose in any of the forms that Pose2D takes."""

    def read(self, item: Item) -> Pose2D:
        numbers = item.value if isinstance(item.value, list) else []
        if isinstance(item.value, dict) and item.value.keys().isdisjoint(MESSAGE_KEYS):
            item.names(Pose2D._fields)
            numbers = [item[key].value for key in ("x", "y", "yaw")]
        if any(isinstance(number, bool) for number in numbers):
            raise item.misfit("a pose of numbers")
        with item.blamed():
            return Pose2D.of(Anything().read(item))

    def json_schema(self) -> Schema:
        number = {"type": ["number", "string"]}
        meanings = {"x": "Metres.", "y": "Metres.", "yaw": "Radians. Default: 0"}
        keys: Schema = {key: {**number, "description": text} for key, text in meanings.items()}
        frame = {"frame": {"description": "Its frame. Default: `navigation.frame`"}}
        mapping = {"properties": keys | frame, "required": ["x", "y"]}
        return any_of(
            {"type": "array", "items": list(keys.values()), "minItems": 2, "maxItems": 3},
            {"type": "object", **mapping, "additionalProperties": False},
            *({"type": "object", "required": [key]} for key in MESSAGE_KEYS),
            {"type": "string", "pattern": ";", "description": "x;y;yaw"},
        )


class Places(dict[str, Pose2D]):
    """Poses by name, each [x, y, yaw] in metres and radians. A name can stand for any pose."""

    bt_schema = MapOf(PoseKind())
