"""The layout that both simulators are built from."""

import math
import random
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from bt_mission.engine.errors import Source
from bt_mission.parsing.schema import Converted, Item, ListOf, MapOf, Numbers, Record
from bt_mission.parsing.yaml_reader import read_yaml
from bt_mission.share import share_path
from bt_mission.sim.geometry import Capsule, Pose

WALL_THICKNESS = 0.06
DROP_OFF_RADIUS = 0.35
DOCK_RADIUS = 0.15
_SCATTER_DISTANCE, _SCATTER_ANGLE = 0.2, 0.4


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
    objects: Annotated[Mapping[str, Pose], MapOf(_POSE, _check_object_name)]
    start: Annotated[Pose, _POSE]
    drop_off: Annotated[Pose, _POSE]
    dock: Annotated[Pose, _POSE]

    def scattered(self, seed: int) -> "World":
        """The same room, with each object shifted and turned by chance."""
        chance = random.Random(seed)
        limits = (_SCATTER_DISTANCE, _SCATTER_DISTANCE, _SCATTER_ANGLE)
        objects = {
            name: Pose(*(v + chance.uniform(-d, d) for v, d in zip(pose, limits, strict=True)))
            for name, pose in self.objects.items()
        }
        return replace(self, objects=objects)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Lowest x, lowest y, highest x, highest y."""
        xs, ys = zip(*(end for wall in self.walls for end in (wall.a, wall.b)), strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def contains(self, pose: Pose) -> bool:
        left, bottom, right, top = self.bounds
        return left < pose.x < right and bottom < pose.y < top

    def at_dock(self, pose: Pose) -> bool:
        return math.dist(pose.point, self.dock.point) <= DOCK_RADIUS

    def at_drop_off(self, pose: Pose) -> bool:
        return math.dist(pose.point, self.drop_off.point) <= DROP_OFF_RADIUS


def load_worlds(count: int = 1, seed: int | None = None) -> list[World]:
    """A copy of config/world.yaml for each robot; with a seed, each is scattered differently."""
    world = read_world(share_path("config/world.yaml"))
    return [world if seed is None else world.scattered(seed + index) for index in range(count)]


def read_world(path: Path) -> World:
    """Raises ConfigError."""
    world: World = Record(World).read(Item(read_yaml(path), "the world", Source(str(path))))
    return world
