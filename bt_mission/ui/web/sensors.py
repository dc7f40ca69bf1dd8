"""A robot's battery, its floor plan, and where it is on that."""

from __future__ import annotations

import math
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from sensor_msgs.msg import BatteryState

from bt_mission.client.robot import SILENCE_SECONDS
from bt_mission.messages.poses import Pose2D, Pose3D
from bt_mission.ros.transport.inbox import Polled
from bt_mission.ros.transport.locator import Locator
from bt_mission.ros.transport.qos import LATCHED
from bt_mission.ros.transport.transforms import NoTransform, Transforms, ViewerTransforms
from bt_mission.skills.battery import MOST_CHARGE

_BASES = ("base_link", "base_footprint")
_BATTERY_SECONDS = 30.0


class FloorPlan(NamedTuple):
    """Plans with the same `info["id"]` are alike."""

    frame: str
    info: dict[str, Any]
    cells: bytes


class Floor:
    """The floor plan that a `map` topic last gave."""

    def __init__(self, node: Node, prefix: str) -> None:
        self.plan: FloorPlan | None = None
        self._topic = Polled(node, OccupancyGrid, f"{prefix}/map", LATCHED)

    def poll(self) -> None:
        for grid in self._topic.poll():
            self.plan = _plan_of(grid)


def _plan_of(grid: Any) -> FloorPlan | None:
    """None for a grid that contradicts itself."""
    size, cells = grid.info, bytes(grid.data)
    try:
        origin = Pose2D.of(size.origin)[:3]
    except ValueError:
        return None
    if not (0 < len(cells) == size.width * size.height and 0 < size.resolution < math.inf):
        return None
    info = {"width": size.width, "height": size.height, "resolution": size.resolution}
    info["origin"] = origin
    info["id"] = f"{zlib.crc32(cells, zlib.crc32(repr(info).encode())):08x}"
    return FloorPlan(grid.header.frame_id.lstrip("/") or "map", info, cells)


class Site:
    """The `map` and TF of one namespace. Those of the root serve every robot that has none."""

    def __init__(self, node: Node, prefix: str) -> None:
        self.floor = Floor(node, prefix)
        self.transforms = ViewerTransforms(node, f"{prefix}/")
        self.transforms.listen()

    def poll(self) -> None:
        self.floor.poll()
        self.transforms.poll()


class Sensors:
    """What the console shows of one robot's own topics.

    `pose` is None until there is one. The last one stays, with `live` false.
    """

    def __init__(self, node: Node, namespace: str, shared: Site) -> None:
        self.pose: dict[str, Any] | None = None
        self._prefix, self._shared = namespace.rstrip("/"), shared
        self._own = Site(node, self._prefix) if self._prefix else shared
        self._battery = Polled(node, BatteryState, f"{self._prefix}/battery_state")
        self._locator = Locator(node, self._own.transforms, f"{self._prefix}/")

    @property
    def plan(self) -> FloorPlan | None:
        return self._own.floor.plan or self._shared.floor.plan

    @property
    def frame(self) -> str:
        return self.plan.frame if self.plan else "map"

    @property
    def battery(self) -> dict[str, Any] | None:
        state = self._battery.message
        if self._battery.age > _BATTERY_SECONDS:
            return None
        # Some drivers give a percentage where the message asks for a fraction.
        level = state.percentage / 100 if state.percentage > MOST_CHARGE else state.percentage
        if not 0 <= level <= MOST_CHARGE:
            return None
        charging = state.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_CHARGING
        return {"level": round(min(level, 1.0), 2), "charging": charging}

    def poll(self, is_alone: bool, is_heard: bool) -> None:
        """`is_heard` is about the robot's mission node."""
        if self._own is not self._shared:
            self._own.poll()
        self._battery.poll()
        try:
            pose, source = self._locator.locate(
                self.frame, self._robot_frames(is_alone), SILENCE_SECONDS, is_heard
            )
        except NoTransform:
            if self.pose is not None:
                self.pose = {**self.pose, "live": False}
            return
        self.pose = {
            "at": flat(pose),
            "source": source,
            "live": True,
            "exact": pose.frame == self.frame,
            "map": self.plan.info["id"] if self.plan else None,
        }

    def on_map(self, pose: Pose3D) -> Pose3D | None:
        """The pose in the map's frame. None if TF cannot bring it there."""
        source = pose.frame.lstrip("/") or self.frame
        for site in (self._own, self._shared):
            with suppress(NoTransform):
                return pose.seen_from(site.transforms.current(self.frame, source, SILENCE_SECONDS))
        return None

    def _robot_frames(self, is_alone: bool) -> list[tuple[Transforms, str]]:
        """On a fleet's shared `/tf`, only a frame with the robot's prefix is surely its own."""
        prefixed = [f"{self._prefix}/{base}".lstrip("/") for base in _BASES]
        own = [(self._own.transforms, base) for base in (*_BASES, *prefixed)]
        shared = [(self._shared.transforms, base) for base in prefixed]
        if is_alone:
            shared += [(self._shared.transforms, base) for base in _BASES]
        return list(dict.fromkeys(own + shared))


def flat(pose: Pose3D) -> list[float] | None:
    """As x, y and yaw. None if one is no number."""
    values = (*pose.position[:2], pose.heading or 0.0)
    return [round(value, 3) for value in values] if all(map(math.isfinite, values)) else None
