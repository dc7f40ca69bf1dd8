"""The layout that both simulators are built from."""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from bt_mission.sim.body import DRIVING_DRAIN, MAX_GAP, touches
from bt_mission.sim.geometry import Capsule, Point, Pose

if TYPE_CHECKING:
    from bt_mission.sim.occupancy import OccupancyMap

DROP_OFF_RADIUS = 0.35
DOCK_RADIUS = 0.15
_SCATTER_DISTANCE, _SCATTER_ANGLE = 0.2, 0.4
# Walls are looked up by squares of the floor. Those further off than `_NEAR` matter to no step.
_SQUARE, _NEAR = 0.25, 0.4


@dataclass(frozen=True)
class World:
    """Walls, objects where they lie at first, and places. With a `map`, `walls` are its edges."""

    walls: tuple[Capsule, ...]
    start: Pose
    dock: Pose
    drop_off: Pose | None = None
    objects: Mapping[str, Pose] = field(default_factory=dict)
    places: Mapping[str, Pose] = field(default_factory=dict)
    map: "OccupancyMap | None" = None
    # The fraction of a full battery that a second of driving takes.
    drain: float = DRIVING_DRAIN
    # Why each place of the configuration that this world lacks is left out.
    left_out: tuple[str, ...] = ()

    @property
    def named_places(self) -> dict[str, Pose]:
        """Every place that a mission can name. The dock is last."""
        drop_off = {} if self.drop_off is None else {"drop_off": self.drop_off}
        return {**self.places, **drop_off, "dock": self.dock}

    def scattered(self, seed: int) -> "World":
        """The same room, with each object shifted and turned by chance."""
        chance = random.Random(seed)
        limits = (_SCATTER_DISTANCE, _SCATTER_DISTANCE, _SCATTER_ANGLE)
        objects = {
            name: Pose(*(v + chance.uniform(-d, d) for v, d in zip(pose, limits, strict=True)))
            for name, pose in self.objects.items()
        }
        return replace(self, objects=objects)

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Lowest x, lowest y, highest x, highest y."""
        xs, ys = zip(*(end for wall in self.walls for end in (wall.a, wall.b)), strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def contains(self, pose: Pose) -> bool:
        left, bottom, right, top = self.bounds
        return left < pose.x < right and bottom < pose.y < top

    def fits(self, pose: Pose) -> bool:
        """Whether the robot can stand there."""
        if not self.contains(pose) or (self.map and self.map.is_occupied(pose.point)):
            return False
        return not any(touches(pose, MAX_GAP, wall) for wall in self.walls_near(pose.point))

    def walls_near(self, point: Point) -> tuple[Capsule, ...]:
        """At least those within 0.4 m."""
        square = round(point[0] / _SQUARE), round(point[1] / _SQUARE)
        if square not in self._walls_by_square:
            middle, reach = (square[0] * _SQUARE, square[1] * _SQUARE), _NEAR + _SQUARE
            walls = (*self.walls, *(self.map.walls_near(middle, reach) if self.map else ()))
            near = (wall for wall in walls if wall.distance(middle) < reach)
            self._walls_by_square[square] = tuple(near)
        return self._walls_by_square[square]

    @cached_property
    def _walls_by_square(self) -> dict[tuple[int, int], tuple[Capsule, ...]]:
        return {}

    def at_dock(self, pose: Pose) -> bool:
        return math.dist(pose.point, self.dock.point) <= DOCK_RADIUS

    def at_drop_off(self, pose: Pose) -> bool:
        place = self.drop_off
        return place is not None and math.dist(pose.point, place.point) <= DROP_OFF_RADIUS
