"""The layout that both simulators are built from."""

import math
import random
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

from bt_mission.config.schema import Converted, Item, ListOf, MapOf, Numbers, Record
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import Source
from bt_mission.share import share_path
from bt_mission.sim.body import MAX_GAP, touches
from bt_mission.sim.geometry import Capsule, Point, Pose

WALL_THICKNESS = 0.06
DROP_OFF_RADIUS = 0.35
DOCK_RADIUS = 0.15
_SCATTER_DISTANCE, _SCATTER_ANGLE = 0.2, 0.4
# Walls are looked up by squares of the floor. Those further off than `_NEAR` matter to no step.
_SQUARE, _NEAR = 0.25, 0.4


def _check_object_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name):
        raise ValueError(f"'{name}' cannot be part of a topic's name")


_POSE = Converted(Numbers(("x", "y", "yaw")), Pose._make)
_WALL = Converted(
    Numbers(("x1", "y1", "x2", "y2")), lambda ends: Capsule(ends[:2], ends[2:], WALL_THICKNESS / 2)
)


@dataclass(frozen=True)
class World:
    """Walls, objects where they lie at first, and places."""

    walls: Annotated[tuple[Capsule, ...], ListOf(_WALL, may_be_empty=False)]
    """Each is [x1, y1, x2, y2], in metres. The room is the rectangle that holds them all."""
    start: Annotated[Pose, _POSE]
    """Where the robot begins: [x, y, yaw]."""
    dock: Annotated[Pose, _POSE]
    """Where the robot charges: [x, y, yaw]."""
    drop_off: Annotated[Pose | None, _POSE] = None
    """Cubes that lie here count as delivered: [x, y, yaw]."""
    objects: Annotated[Mapping[str, Pose], MapOf(_POSE, _check_object_name)] = field(
        default_factory=dict
    )
    """Cubes by name, each [x, y, yaw]. The robot approaches each along its yaw."""
    places: Annotated[Mapping[str, Pose], MapOf(_POSE)] = field(default_factory=dict)
    """Poses by name, each [x, y, yaw]."""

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
        if not self.contains(pose):
            return False
        return not any(touches(pose, MAX_GAP, wall) for wall in self.walls_near(pose.point))

    def walls_near(self, point: Point) -> tuple[Capsule, ...]:
        """At least those within 0.4 m."""
        square = round(point[0] / _SQUARE), round(point[1] / _SQUARE)
        if square not in self._walls_by_square:
            middle, reach = (square[0] * _SQUARE, square[1] * _SQUARE), _NEAR + _SQUARE
            near = (wall for wall in self.walls if wall.distance(middle) < reach)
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


def load_worlds(count: int = 1, seed: int | None = None, path: str | None = None) -> list[World]:
    """A copy of the file, or of config/world.yaml, for each robot. A seed scatters each its way."""
    world = read_world(Path(path) if path else share_path("config/world.yaml"))
    return [world if seed is None else world.scattered(seed + index) for index in range(count)]


def read_world(path: Path) -> World:
    """Raises ConfigError."""
    file = Item(read_yaml(path), "the world", Source(str(path)))
    world: World = Record(World).read(file)
    for name in world.places:
        if name in ("dock", "drop_off"):
            raise file["places"][name].error(f"'{name}' goes beside 'places', not in it")
    for name, pose in world.objects.items():
        if name in world.named_places:
            raise file["objects"][name].error(f"'{name}' names both an object and a place")
        _check_inside(pose, file["objects"][name], world)
    for name, pose in [("start", world.start), *world.named_places.items()]:
        item = file["places"][name] if name in world.places else file[name]
        _check_inside(pose, item, world)
        if not world.fits(pose):
            raise item.error(f"at {item.name} the robot would touch a wall. Move it further away")
    return world


def _check_inside(pose: Pose, item: Item, world: World) -> None:
    if not world.contains(pose):
        span = "x from {0:g} to {2:g} and y from {1:g} to {3:g}".format(*world.bounds)
        raise item.error(f"{item.name} lies outside the walls, which span {span}")
