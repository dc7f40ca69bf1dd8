"""What a simulated robot publishes only to be seen: its transform, map, markers and plan."""

import math
from array import array
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from geometry_msgs.msg import Vector3
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from bt_mission.ros.transport.qos import LATCHED, advertise
from bt_mission.sim import messages
from bt_mission.sim.body import BASE_FRONT, BASE_HALF_WIDTH, BASE_REAR, CUBE_SIZE, Body
from bt_mission.sim.geometry import Capsule, Pose
from bt_mission.sim.messages import FRAME, LATEST, QUEUED
from bt_mission.sim.occupancy import CELL, FREE, OCCUPIED, UNKNOWN, OccupancyMap, resampled
from bt_mission.sim.world import World

_FINEST, _MOST_CELLS, _MARGIN = 0.02, 400_000, 0.06
_MOST_MAP_CELLS = 2_000_000
_OCCUPIED, _UNKNOWN = 100, -1

_Triple = tuple[float, float, float]
_COLORS = {"red": (0.86, 0.2, 0.2), "green": (0.15, 0.65, 0.3), "blue": (0.2, 0.4, 0.9)}
_OBJECT, _PLACE, _ROBOT, _TEXT = (0.9, 0.6, 0.1), (0.6, 0.7, 0.8), (0.1, 0.4, 0.8), (0.1, 0.1, 0.1)
_OBSTACLE = (0.55, 0.3, 0.15)
_BASE = (BASE_FRONT - BASE_REAR, 2 * BASE_HALF_WIDTH, 0.1)


class Display:
    """The publishers that serve viewers, each only while someone subscribes.

    `tf` is in the robot's namespace, as with Navigation2, so a fleet's frames never meet.
    """

    def __init__(self, node: Node, body: Body, world: World) -> None:
        self._body, self._world = body, world
        self._transforms = advertise(node, TFMessage, "tf", QUEUED)
        self._markers = advertise(node, MarkerArray, "markers", LATEST)
        self._plan = advertise(node, Path, "plan", LATEST)
        self._map = advertise(node, OccupancyGrid, "map", LATCHED)
        self._has_map = self._has_plan = False
        self._most_obstacles = 0

    def publish_transform(self) -> None:
        if self._transforms.get_subscription_count():
            self._transforms.publish(TFMessage(transforms=[messages.transform(self._body)]))

    def publish_scene(self, route: Sequence[Pose]) -> None:
        if not self._has_map and self._map.get_subscription_count():
            self._has_map = True
            self._map.publish(_map_message(self._world))
        if self._markers.get_subscription_count():
            shown = markers(self._world.named_places, self._body.objects)
            shown.markers.extend(self._obstacles())
            self._markers.publish(shown)
        if (route or self._has_plan) and self._plan.get_subscription_count():
            self._has_plan = bool(route)
            self._plan.publish(messages.path(route, self._body.time))

    def _obstacles(self) -> Iterator[Marker]:
        obstacles = self._body.obstacles
        self._most_obstacles = max(self._most_obstacles, len(obstacles))
        for number, (point, _, radius) in enumerate(obstacles):
            size = (2 * radius, 2 * radius, 0.4)
            marker = _marker("obstacles", Marker.CYLINDER, Pose(*point), size, _OBSTACLE)
            marker.id = number
            yield marker
        for number in range(len(obstacles), self._most_obstacles):
            yield Marker(ns="obstacles", id=number, action=Marker.DELETE)


def _map_message(world: World) -> OccupancyGrid:
    if world.map is None:
        return occupancy_grid(world.walls, world.bounds)
    return _shown_map(world.map)


@cache
def _shown_map(grid: OccupancyMap) -> OccupancyGrid:
    """The user's map, in larger cells if it is very large."""
    ratio = math.ceil(math.sqrt(grid.cells.size / _MOST_MAP_CELLS))
    values = np.zeros(3, np.int8)
    values[[FREE, UNKNOWN, OCCUPIED]] = 0, _UNKNOWN, _OCCUPIED
    return _grid_message(values[resampled(grid.cells, ratio)], ratio * CELL, *grid.origin)


@cache  # A fleet's rooms are alike.
def occupancy_grid(
    walls: tuple[Capsule, ...], bounds: tuple[float, float, float, float]
) -> OccupancyGrid:
    """The room as a map."""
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
    return _grid_message(cells, step, left, bottom)


def _grid_message(cells: Any, step: float, left: float, bottom: float) -> OccupancyGrid:
    grid = OccupancyGrid(data=array("b", cells.tobytes()))
    grid.header.frame_id = FRAME
    grid.info.resolution = step
    grid.info.height, grid.info.width = cells.shape
    grid.info.origin.position.x, grid.info.origin.position.y = float(left), float(bottom)
    return grid


def markers(places: Mapping[str, Pose], objects: Mapping[str, Pose]) -> MarkerArray:
    """The robot, the places and the objects, as RViz and the console draw them."""
    robot = _marker("robot", Marker.CUBE, Pose((BASE_FRONT + BASE_REAR) / 2, 0), _BASE, _ROBOT)
    robot.header.frame_id, robot.frame_locked = messages.BASE_FRAME, True
    shown = [robot, *_things(places, objects)]
    for number, marker in enumerate(shown):
        marker.id = number
    return MarkerArray(markers=shown)


def _things(places: Mapping[str, Pose], objects: Mapping[str, Pose]) -> Iterator[Marker]:
    for name, pose in places.items():
        yield _marker("places", Marker.CYLINDER, pose, (0.4, 0.4, 0.005), _PLACE, name)
        yield _marker("labels", Marker.TEXT_VIEW_FACING, pose, (0.0, 0.0, 0.15), _TEXT, name)
    for name, pose in objects.items():
        color = _COLORS.get(name, _OBJECT)
        yield _marker("objects", Marker.CUBE, pose, (CUBE_SIZE,) * 3, color, name)


def _marker(
    group: str, shape: int, pose: Pose, size: _Triple, color: _Triple, name: str = ""
) -> Marker:
    at = messages.pose_stamped(pose, 0.0)
    at.pose.position.z = size[2] / 2
    return Marker(
        header=at.header,
        ns=group,
        type=shape,
        pose=at.pose,
        scale=Vector3(x=size[0], y=size[1], z=size[2]),
        color=ColorRGBA(r=color[0], g=color[1], b=color[2], a=1.0),
        text=name,
    )
