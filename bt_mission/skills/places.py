"""The configuration's `navigation` and `places`."""

from __future__ import annotations

from dataclasses import dataclass

from bt_mission.parsing.schema import Anything, Item, Kind, MapOf, Positive
from bt_mission.ros.messages.poses import Pose2D
from bt_mission.ros.settings import RosName


@dataclass(frozen=True)
class NavigationSettings:
    """The configuration's `navigation`."""

    action: RosName = "navigate_to_pose"
    frame: str = "map"
    stand_off: float = 0.0
    robot_frame: str = "base_link"
    transform_max_age: Positive = 2.0


@dataclass(frozen=True)
class PoseKind(Kind):
    """A pose in any of the forms that Pose2D takes."""

    def read(self, item: Item) -> Pose2D:
        if isinstance(item.value, dict):
            item.names(Pose2D._fields)
        with item.blamed():
            return Pose2D.of(Anything().read(item))


class Places(dict[str, Pose2D]):
    """The configuration's `places`."""

    bt_schema = MapOf(PoseKind())
