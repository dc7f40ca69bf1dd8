"""Routes for a robot that needs room to turn, and may leave or enter a tight spot in a line."""

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bt_mission.sim import body
from bt_mission.sim.geometry import Capsule, Point, Pose
from bt_mission.sim.tasks import TaskError
from bt_mission.sim.world import World

# Navigation2's codes for the same faults.
GOAL_OUTSIDE_MAP, START_OCCUPIED, GOAL_OCCUPIED, NO_VALID_PATH = 204, 205, 206, 208

_CRUISING_ROOM = body.TURNING_RADIUS + 0.12
_TURNING_ROOM = body.TURNING_RADIUS + 0.04
_RUN_IN = 0.35  # enough to settle on the line
_GOAL_TOLERANCE = 0.3
_WALL_MARGIN, _CUBE_MARGIN, _STOPPING_MARGIN = 0.015, 0.004, 0.03
_PROBE_STEP, _LONGEST_LINE = 0.01, 1.0
_SIDES = 12


class Route(NamedTuple):
    """Drive straight to `exit`, then along `path`, then straight to `end` if that is elsewhere."""

    exit: Pose
    path: list[Point]
    end: Pose


class Planner:
    """Plans among the walls and the given loose cubes, with the fingers `gap` apart."""

    def __init__(self, world: World, cubes: Sequence[Pose], gap: float) -> None:
        self._world = world
        self._cubes = [Capsule(cube.point, cube.point, body.CUBE_SIZE / 2) for cube in cubes]
        self._solids = [*world.walls, *self._cubes]
        self._gap = gap

    def route(self, start: Pose, goal: Pose) -> Route:
        if not self._world.contains(goal):
            raise TaskError("the goal is outside the room", GOAL_OUTSIDE_MAP)
        entry, end = self._way_in(goal)
        way_out = self._way_out(start)
        return Route(way_out, self._shortest_path(way_out.point, entry.point), end)

    def _room(self, point: Point) -> float:
        return min(solid.distance(point) for solid in self._solids)

    def _hits(self, pose: Pose, solids: Sequence[Capsule], margin: float) -> bool:
        return any(body.touches(pose, self._gap, solid, margin) for solid in solids)

    def _way_out(self, start: Pose) -> Pose:
        """The nearest pose straight behind, or else ahead, that has room to turn."""
        touched = [wall for wall in self._world.walls if self._hits(start, [wall], _WALL_MARGIN)]
        for direction in (-1, 1):
            for pose in _line(start, direction * _LONGEST_LINE):
                if self._room(pose.point) >= _TURNING_ROOM:
                    return pose
                if self._hits(pose, touched or self._world.walls, 0.0):
                    break
        raise TaskError("the robot is wedged against a wall", START_OCCUPIED)

    def _way_in(self, goal: Pose) -> tuple[Pose, Pose]:
        """Where the last straight line starts, and where it ends: short of a cube in the way."""
        if self._room(goal.point) >= _CRUISING_ROOM:
            return goal, goal
        entry = None
        for pose in _line(goal, -_LONGEST_LINE):
            if self._hits(pose, self._world.walls, _WALL_MARGIN):
                break
            if self._room(pose.point) >= _TURNING_ROOM:
                entry = pose
                if math.dist(pose.point, goal.point) >= _RUN_IN:
                    break
        if entry is None:
            raise TaskError("there is no room for the robot at the goal", GOAL_OCCUPIED)
        for pose in _line(entry, math.dist(entry.point, goal.point)):
            if self._hits(pose, self._cubes, _CUBE_MARGIN):
                end = pose.ahead(-_STOPPING_MARGIN)
                if math.dist(end.point, goal.point) > _GOAL_TOLERANCE:
                    raise TaskError("an object blocks the way to the goal", GOAL_OCCUPIED)
                return entry, end
        return entry, goal

    def _corners(self) -> Iterator[Point]:
        """Points from which straight lines lead round the ends of each solid."""
        for solid in self._solids:
            radius = (solid.radius + _CRUISING_ROOM + 0.001) / math.cos(math.pi / _SIDES)
            for end in dict.fromkeys((solid.a, solid.b)):
                for side in range(_SIDES):
                    corner = Pose(*end, side * math.tau / _SIDES).ahead(radius)
                    if self._world.contains(corner) and self._room(corner.point) >= _CRUISING_ROOM:
                        yield corner.point

    def _is_free(self, a: Point, b: Point) -> bool:
        """A line that starts or ends near a solid may stay that near, but come no nearer."""
        line = Capsule(a, b)
        for solid in self._solids:
            gap = solid.gap(line)
            if gap < _CRUISING_ROOM and gap < min(solid.distance(a), solid.distance(b)) - 0.005:
                return False
        return True

    def _shortest_path(self, start: Point, goal: Point) -> list[Point]:
        """A* on the visibility graph. A line is tested only once it is the best candidate."""
        if self._is_free(start, goal):
            return [start, goal]
        unreached = {goal, *self._corners()}
        candidates = [(0.0, 0.0, [start, start])]
        while candidates:
            _, length, path = heapq.heappop(candidates)
            here = path[-1]
            if len(path) > 2 and not (here in unreached and self._is_free(path[-2], here)):
                continue
            if here == goal:
                return path[1:]
            unreached.discard(here)
            for point in unreached:
                further = length + math.dist(here, point)
                estimate = further + math.dist(point, goal)
                heapq.heappush(candidates, (estimate, further, [*path, point]))
        raise TaskError("no path leads to the goal", NO_VALID_PATH)


def _line(start: Pose, distance: float) -> Iterator[Pose]:
    steps = max(1, math.ceil(abs(distance) / _PROBE_STEP))
    return (start.ahead(distance * step / steps) for step in range(steps + 1))
