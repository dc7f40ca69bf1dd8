"""The floor plan, from a `map` topic."""

from __future__ import annotations

import math
import zlib
from typing import Any, NamedTuple

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node

from bt_mission.messages.poses import Pose2D
from bt_mission.ros.transport.inbox import Polled
from bt_mission.ros.transport.qos import LATCHED


class FloorPlan(NamedTuple):
    """Plans with the same `info["id"]` are alike."""

    frame: str
    info: dict[str, Any]
    cells: bytes


class Floor:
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
