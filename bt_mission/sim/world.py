"""The layout that both simulators are built from."""

import math
import random
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from bt_mission.engine.errors import ConfigError, Source, suggest
from bt_mission.parsing.yaml_reader import read_yaml
from bt_mission.share import share_path
from bt_mission.sim.geometry import Capsule, Pose

WALL_THICKNESS = 0.06
DROP_OFF_RADIUS = 0.35
DOCK_RADIUS = 0.15
_SCATTER_DISTANCE, _SCATTER_ANGLE = 0.2, 0.4


@dataclass(frozen=True)
class World:
    """Walls, objects where they lie at first, and places."""

    walls: tuple[Capsule, ...]
    objects: Mapping[str, Pose]
    start: Pose
    drop_off: Pose
    dock: Pose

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
    layout = read_yaml(path)
    names = [field.name for field in fields(World)]

    def error(message: str, holder: Any = None, key: Any = None) -> ConfigError:
        return ConfigError(message, Source(str(path), holder.lines[key] if holder else 0))

    def numbers(holder: Any, key: Any, *meanings: str) -> list[float]:
        value = holder[key]
        if isinstance(value, list) and len(value) == len(meanings):
            found = [float(v) for v in value if type(v) in (int, float) and math.isfinite(v)]
            if len(found) == len(meanings):
                return found
        raise error(f"expected the numbers [{', '.join(meanings)}]", holder, key)

    def pose(holder: Any, key: str) -> Pose:
        return Pose(*numbers(holder, key, "x", "y", "yaw"))

    for key in layout if isinstance(layout, dict) else ():
        if key not in names:
            raise error(f"unknown key '{key}'.{suggest(str(key), names)}", layout, key)
    if not isinstance(layout, dict) or len(layout) < len(names):
        raise error(f"a world needs all of: {', '.join(names)}")
    walls, objects = layout["walls"], layout["objects"]
    if not (walls and isinstance(walls, list)):
        raise error("expected a list of walls", layout, "walls")
    if not isinstance(objects, dict):
        raise error("expected a pose for each object's name", layout, "objects")
    for name in objects:
        if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name)):
            raise error(f"'{name}' cannot be part of a topic's name", objects, name)
    ends = (numbers(walls, index, "x1", "y1", "x2", "y2") for index in range(len(walls)))
    return World(
        walls=tuple(Capsule((x1, y1), (x2, y2), WALL_THICKNESS / 2) for x1, y1, x2, y2 in ends),
        objects={name: pose(objects, name) for name in objects},
        start=pose(layout, "start"),
        drop_off=pose(layout, "drop_off"),
        dock=pose(layout, "dock"),
    )
