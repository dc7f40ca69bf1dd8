"""The room as an occupancy grid."""

import math
from array import array
from functools import cache

import numpy as np
from nav_msgs.msg import OccupancyGrid

from bt_mission.sim.geometry import Capsule
from bt_mission.sim.messages import FRAME

_FINEST, _MOST_CELLS, _MARGIN = 0.02, 400_000, 0.06
_OCCUPIED = 100


@cache  # A fleet's rooms are alike.
def occupancy_grid(
    walls: tuple[Capsule, ...], bounds: tuple[float, float, float, float]
) -> OccupancyGrid:
    left, bottom = bounds[0] - _MARGIN, bounds[1] - _MARGIN
    width, height = bounds[2] + _MARGIN - left, bounds[3] + _MARGIN - bottom
    step = max(_FINEST, math.sqrt(width * height / _MOST_CELLS))
    x = left + step * (np.arange(math.ceil(width / step))[None, :] + 0.5)
    y = bottom + step * (np.arange(math.ceil(height / step))[:, None] + 0.5)
    cells = np.zeros((y.size, x.size), np.int8)
    for (ax, ay), (bx, by), radius in walls:
        dx, dy = bx - ax, by - ay
        along = np.clip(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy or 1.0), 0, 1)
        distance = np.hypot(x - ax - along * dx, y - ay - along * dy)
        # A wall that is thinner than a cell must still leave no gap.
        cells[distance <= max(radius, 0.71 * step) + 1e-6] = _OCCUPIED
    grid = OccupancyGrid(data=array("b", cells.tobytes()))
    grid.header.frame_id = FRAME
    grid.info.resolution, grid.info.width, grid.info.height = step, x.size, y.size
    grid.info.origin.position.x, grid.info.origin.position.y = float(left), float(bottom)
    return grid
