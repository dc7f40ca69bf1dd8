"""A map's walls as one mesh. As thousands of boxes, they would slow every step of the physics."""

import struct

import numpy as np

from bt_mission.engine.errors import ConfigError
from bt_mission.sim.occupancy import CELL, OCCUPIED, OccupancyMap, rectangles

_MOST_BOXES = 50_000
# The corners of a box of size 1, by its top and its four sides, anticlockwise from outside.
_FACES = np.array(
    [
        [(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)],
        [(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)],
        [(1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 0, 1)],
        [(1, 1, 0), (0, 1, 0), (0, 1, 1), (1, 1, 1)],
        [(0, 1, 0), (0, 0, 0), (0, 0, 1), (0, 1, 1)],
    ]
)
_TRIANGLES = np.concatenate((_FACES[:, [0, 1, 2]], _FACES[:, [0, 2, 3]]))
_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])


def wall_mesh(grid: OccupancyMap, height: float) -> bytes:
    """A binary STL file, measured from the map's origin; empty without walls.

    Raises ConfigError.
    """
    boxes = rectangles(grid.cells == OCCUPIED) * CELL
    if len(boxes) > _MOST_BOXES:
        raise ConfigError(
            f"This map's walls make {len(boxes):,} boxes, and Gazebo is given up to "
            f"{_MOST_BOXES:,}. Crop the map, or use the built-in simulator."
        )
    if not len(boxes):
        return b""
    bottom, left, top, right = boxes.T
    lows = np.column_stack((left, bottom, np.zeros(len(boxes))))
    sizes = np.column_stack((right - left, top - bottom, np.full(len(boxes), height)))
    triangles = np.zeros((len(boxes), len(_TRIANGLES)), _STL_TRIANGLE)
    triangles["corners"] = lows[:, None, None] + sizes[:, None, None] * _TRIANGLES
    first, second, third = _TRIANGLES.transpose(1, 0, 2)
    triangles["normal"] = np.cross(second - first, third - first)
    return struct.pack("<80xI", triangles.size) + triangles.tobytes()
