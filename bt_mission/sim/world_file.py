"""Reads a world: a file of walls or a Navigation2 map, with the places of a configuration."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from bt_mission.config.schema import Converted, Item, ListOf, MapOf, Numbers, Positive, Record
from bt_mission.config.skills import PoseKind
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import ConfigError, Source
from bt_mission.share import share_path
from bt_mission.sim.body import DRIVING_DRAIN
from bt_mission.sim.geometry import Capsule, Pose
from bt_mission.sim.world import World

if TYPE_CHECKING:
    from bt_mission.sim.occupancy import OccupancyMap

_WALL_THICKNESS = 0.06
# A map's default `drive_time`, for each metre of its width and its height.
_SECONDS_PER_METRE = 20.0
_MAP_KEYS = {"image", "resolution", "occupied_thresh"}

StrPath = str | os.PathLike[str]


def _check_object_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name):
        raise ValueError(f"'{name}' cannot be part of a topic's name")


_POSE = Converted(Numbers(("x", "y", "yaw")), Pose._make)
_WALL = Converted(
    Numbers(("x1", "y1", "x2", "y2")), lambda ends: Capsule(ends[:2], ends[2:], _WALL_THICKNESS / 2)
)


@dataclass(frozen=True)
class WorldFile:
    """Walls or a map, objects where they lie at first, and places."""

    walls: Annotated[tuple[Capsule, ...], ListOf(_WALL, may_be_empty=False)] = ()
    """Each is [x1, y1, x2, y2], in metres. The room is the rectangle that holds them all."""
    map: str = ""
    """The YAML file of a Navigation2 map, in place of `walls`."""
    places_from: str = ""
    """A configuration file, whose places the world takes."""
    start: Annotated[Pose | None, _POSE] = None
    """Where the robot begins: [x, y, yaw]. Without it, at the place `start`, or else the dock."""
    dock: Annotated[Pose | None, _POSE] = None
    """Where the robot charges: [x, y, yaw]. Without it, at the configuration's place `dock`."""
    drop_off: Annotated[Pose | None, _POSE] = None
    """Cubes that lie here count as delivered. Without it, the configuration's `drop_off`."""
    objects: Annotated[Mapping[str, Pose], MapOf(_POSE, _check_object_name)] = field(
        default_factory=dict
    )
    """Cubes by name, each [x, y, yaw]. The robot approaches each along its yaw."""
    places: Annotated[Mapping[str, Pose], MapOf(_POSE)] = field(default_factory=dict)
    """Poses by name, each [x, y, yaw]. They go before those of a configuration."""
    drive_time: Positive | None = None
    """Seconds of driving on a full battery. Without it 200, or more in a large map."""


def load_worlds(
    count: int = 1, seed: int | None = None, path: StrPath | None = None, config: str | None = None
) -> list[World]:
    """A copy of the file, or of config/world.yaml, for each robot. A seed scatters each its way."""
    world = read_world(path or share_path("config/world.yaml"), config)
    return [world if seed is None else world.scattered(seed + index) for index in range(count)]


def read_world(path: StrPath, config: StrPath | None = None) -> World:
    """The world of a world file or a map, with the configuration's places. Raises ConfigError."""
    file, folder = _read(path, "the world"), Path(path).expanduser().parent
    grid: OccupancyMap | None
    if _MAP_KEYS & set(file.names()):
        keys, grid = WorldFile(), _read_map(path)
    else:
        keys = _read_keys(file)
        grid = _read_map(folder / os.path.expanduser(keys.map)) if keys.map else None
    nowhere = Pose(0.0, 0.0)
    floor = World(keys.walls, nowhere, nowhere) if grid is None else _floor_of(grid)

    configs = [folder / os.path.expanduser(keys.places_from)] if keys.places_from else []
    if config:
        configs.append(Path(config))
    places, left_out = _places(file, keys, configs, floor)
    for name, pose in keys.objects.items():
        if name in places or name == "dock":
            raise file["objects"][name].error(f"'{name}' names both an object and a place")
        if not floor.contains(pose):
            raise _outside(file["objects"][name], floor)
        if grid is not None and grid.is_occupied(pose.point):
            raise file["objects"][name].error(f"'{name}' lies in a wall of the map")
    if keys.start is not None and (misfit := _misfit(keys.start, file["start"], floor)):
        raise misfit
    start = keys.start or places.get("start") or places.get("dock") or _any_start(file, floor)
    if grid is None and "dock" not in places:
        raise file.error("the world needs 'dock', or a configuration with that place")
    return replace(
        floor,
        start=start,
        dock=places.pop("dock", start),
        drop_off=places.pop("drop_off", None),
        objects=keys.objects,
        places=places,
        drain=1 / keys.drive_time if keys.drive_time else floor.drain,
        left_out=tuple(left_out),
    )


def _read(path: StrPath, title: str) -> Item:
    return Item(read_yaml(path), title, Source(str(path)))


def _read_keys(file: Item) -> WorldFile:
    keys: WorldFile = Record(WorldFile).read(file)
    if bool(keys.walls) == bool(keys.map):
        raise file.error("the world needs either 'walls' or a Navigation2 'map'")
    for name in keys.places:
        if name in ("dock", "drop_off"):
            raise file["places"][name].error(f"'{name}' goes beside 'places', not in it")
    return keys


def _read_map(path: StrPath) -> "OccupancyMap":
    # Imported here, since NumPy comes with ROS, and `schema` must work without.
    from bt_mission.sim.map_file import read_map

    return read_map(_read(path, "the map"), Path(path).expanduser().parent)


def _floor_of(grid: "OccupancyMap") -> World:
    """The map, with a wall round it, and a battery that is large enough for it."""
    left, bottom, right, top = grid.bounds
    corners = [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]
    walls = tuple(Capsule(a, b, _WALL_THICKNESS / 2) for a, b in pairwise(corners))
    drain = min(DRIVING_DRAIN, 1 / (_SECONDS_PER_METRE * (right - left + top - bottom)))
    return World(walls, Pose(0.0, 0.0), Pose(0.0, 0.0), map=grid, drain=drain)


def _places(
    file: Item, keys: WorldFile, configs: list[Path], floor: World
) -> tuple[dict[str, Pose], list[str]]:
    """The places, of which the first of each name counts, and why some are left out.

    A configuration is a real robot's too, so it may have places that this world lacks.
    """
    places, left_out = dict(keys.places), []
    places |= {name: pose for name in ("dock", "drop_off") if (pose := getattr(keys, name))}
    for name, pose in places.items():
        if misfit := _misfit(
            pose, file["places"][name] if name in keys.places else file[name], floor
        ):
            raise misfit
    named = {*places, *keys.objects}
    for path in configs:
        configuration = _read(path, "the configuration")
        configuration.names()
        for name, given in MapOf(PoseKind()).read(configuration["places"]).items():
            if name in named:
                continue
            named.add(name)
            item, pose = configuration["places"][name], Pose(given.x, given.y, given.yaw)
            misfit = _misfit(pose, item, floor)
            if given.frame.lstrip("/") not in ("", "map"):
                misfit = item.error(f"{item.name} is not in the frame 'map'")
            if misfit is None:
                places[name] = pose
            elif name == "dock":
                raise misfit
            else:
                left_out.append(str(misfit))
    return places, left_out


def _any_start(file: Item, floor: World) -> Pose:
    """As near as can be to where a robot began to make the map."""
    if floor.map is None:
        return floor.start
    point = floor.map.open_point_near((0.0, 0.0))
    if point is None:
        raise file.error(
            "the map has no free floor with room for the robot. "
            "Are its 'resolution', 'negate' and 'free_thresh' right?"
        )
    return Pose(*point)


def _misfit(pose: Pose, item: Item, floor: World) -> ConfigError | None:
    if not floor.contains(pose):
        return _outside(item, floor)
    if not floor.fits(pose):
        return item.error(f"at {item.name} the robot would touch a wall. Move it further away")
    return None


def _outside(item: Item, floor: World) -> ConfigError:
    span = "x from {0:g} to {2:g} and y from {1:g} to {3:g}".format(*floor.bounds)
    return item.error(f"{item.name} lies outside the walls, which span {span}")
