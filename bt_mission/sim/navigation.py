"""Plans a way through the room, and drives along it: to a pose, on a tour, or to the dock."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from bt_mission.sim.body import (
    CUBE_SIZE,
    MAX_GAP,
    MAX_SPEED,
    MAX_TURN_RATE,
    REACH,
    TURNING_RADIUS,
    Body,
    Velocity,
    between_fingers,
    touches,
)
from bt_mission.sim.geometry import Capsule, Point, Pose, clamp, wrap
from bt_mission.sim.tasks import TaskError, come_to_rest
from bt_mission.sim.world import World

# Navigation2's codes for the same faults.
GOAL_OUTSIDE_MAP, START_OCCUPIED, GOAL_OCCUPIED, NO_VALID_PATH = 204, 205, 206, 208

_CRUISING_ROOM = TURNING_RADIUS + 0.12
TURNING_ROOM = TURNING_RADIUS + 0.04
_WIDTH_AMONG_WALLS, _WIDTH_IN_A_MAP = 0.8, 0.65  # what the clearances of the two searches come to
_RUN_IN = 0.35  # enough to settle on the line
_GOAL_TOLERANCE = 0.3
_WALL_MARGIN, _CUBE_MARGIN, _STOPPING_MARGIN = 0.015, 0.004, 0.03
_DENT = 0.005  # how far a robot that presses on a wall in Gazebo may reach into it
_PROBE_STEP, _LONGEST_LINE = 0.01, 1.0
_SIDES = 12
# Cubes are set down side by side. The open fingers then pass 3 cm from the next one.
_CUBE_PITCH, _MOST_STEPS_ASIDE = 0.1, 10
# The free floor in front of a cube that the robot needs for fetching it.
_LANE_LENGTH = 2 * _RUN_IN

FAILED_TO_MAKE_PROGRESS = 105  # Navigation2's code

_TURN_GAIN, _SPEED_GAIN = 2.2, 1.6
_CREEPING_SPEED, _LINE_SPEED = 0.02, 0.25
_PATH_LOOKAHEAD, _LINE_LOOKAHEAD = 0.3, 0.12
_PATIENCE = 10.0
_JUMP = 0.15  # further than the wheels go between two readings

STAGING_DISTANCE = 0.4
_STAGING_TOLERANCE = 0.5


class Route(NamedTuple):
    """A plan: straight to `exit`, along `path`, then straight to `end` if that is elsewhere."""

    exit: Pose
    path: list[Point]
    end: Pose


class Planner:
    """Plans among the walls, the given loose cubes and obstacles, with the fingers `gap` apart.

    The robot needs room to turn, and may leave or enter a tight spot only in a line.
    """

    def __init__(
        self, world: World, cubes: Sequence[Pose], gap: float, obstacles: Sequence[Capsule]
    ) -> None:
        self._world = world
        self._cube_poses = cubes
        self._cubes = [_solid(cube) for cube in cubes]
        self._obstacles = obstacles
        self._solids = [*world.walls, *obstacles, *self._cubes]
        self._gap = gap

    def route(self, start: Pose, goal: Pose) -> Route:
        if not self._world.contains(goal):
            raise TaskError("the goal is outside the room", GOAL_OUTSIDE_MAP)
        entry, end = self._way_in(goal)
        way_out = self._way_out(start)
        path = self._path(way_out.point, entry.point)
        if path is None:
            cause = self._why_no_path(way_out.point, entry.point)
            raise TaskError(f"no path leads to the goal: {cause}", NO_VALID_PATH)
        return Route(way_out, path, end)

    def free_spot(self, goal: Pose) -> Pose:
        """The goal, or the nearest pose beside it, at which a carried cube is in no other's way."""
        if self._is_free_spot(goal):
            return goal
        sides = [1, -1]
        for step in range(1, _MOST_STEPS_ASIDE + 1):
            for side in list(sides):
                spot = Pose(*goal.to_world((0.0, side * step * _CUBE_PITCH)), goal.yaw)
                if self._hits(spot, self._fixed_near(spot.point), _WALL_MARGIN):
                    sides.remove(side)
                elif self._is_free_spot(spot):
                    return spot
        return goal

    def _is_free_spot(self, spot: Pose) -> bool:
        carried = spot.ahead(REACH)
        return not any(
            _blocks(cube, carried) or _blocks(carried, cube) for cube in self._cube_poses
        )

    def room(self, point: Point) -> float:
        """The distance to the nearest solid. It is exact up to the room that the robot needs."""
        solids = (*self._fixed_near(point), *self._cubes)
        return min((solid.distance(point) for solid in solids), default=math.inf)

    def _fixed_near(self, point: Point) -> tuple[Capsule, ...]:
        return (*self._world.walls_near(point), *self._obstacles)

    def _hits(self, pose: Pose, solids: Sequence[Capsule], margin: float) -> bool:
        return any(touches(pose, self._gap, solid, margin) for solid in solids)

    def _way_out(self, start: Pose) -> Pose:
        """The nearest pose straight behind, or else ahead, that has room to turn."""
        near = self._fixed_near(start.point)
        touched = [wall for wall in near if self._hits(start, [wall], _WALL_MARGIN)]
        for direction in (-1, 1):
            for pose in _line(start, direction * _LONGEST_LINE):
                if self.room(pose.point) >= TURNING_ROOM:
                    return pose
                if self._hits(pose, touched or self._fixed_near(pose.point), -_DENT):
                    break
        raise TaskError("the robot is wedged, and has no room to turn", START_OCCUPIED)

    def _way_in(self, goal: Pose) -> tuple[Pose, Pose]:
        """Where the last straight line starts, and where it ends: short of a cube in the way."""
        if self.room(goal.point) >= _CRUISING_ROOM:
            return goal, goal
        entry = None
        for pose in _line(goal, -_LONGEST_LINE):
            if self._hits(pose, self._fixed_near(pose.point), _WALL_MARGIN):
                break
            if self.room(pose.point) >= TURNING_ROOM:
                entry = pose
                if math.dist(pose.point, goal.point) >= _RUN_IN:
                    break
        if entry is None:
            raise TaskError("there is no room for the robot at the goal", GOAL_OCCUPIED)
        for pose in _line(entry, math.dist(entry.point, goal.point)):
            if self._hits(pose, self._cubes, _CUBE_MARGIN):
                end = pose.ahead(-_STOPPING_MARGIN)
                if math.dist(end.point, goal.point) > _GOAL_TOLERANCE or self._is_barred(goal):
                    raise TaskError("an object blocks the way to the goal", GOAL_OCCUPIED)
                return entry, end
        return entry, goal

    def _is_barred(self, goal: Pose) -> bool:
        """Whether the goal is to grasp a cube, and stopping short would offer another one."""
        cubes = self._cube_poses
        wanted = [cube for cube in cubes if between_fingers(goal, self._gap, cube)]
        grasp = goal.ahead(REACH)
        return bool(wanted) and any(_blocks(cube, grasp) for cube in cubes if cube not in wanted)

    def _path(self, start: Point, goal: Point) -> list[Point] | None:
        if self._world.map is None:
            return self._shortest_path(start, goal)
        return self._world.map.path(start, goal, [*self._obstacles, *self._cubes])

    def _why_no_path(self, start: Point, goal: Point) -> str:
        if self._obstacles and Planner(self._world, self._cube_poses, self._gap, ())._path(
            start, goal
        ):
            return "an obstacle blocks the way"
        if self._cubes and Planner(self._world, (), self._gap, ())._path(start, goal):
            return "an object lies in the way"
        width = _WIDTH_AMONG_WALLS if self._world.map is None else _WIDTH_IN_A_MAP
        return f"the robot needs a way {width:g} m wide"

    def _corners(self) -> Iterator[Point]:
        """Points from which straight lines lead round the ends of each solid."""
        for solid in self._solids:
            radius = (solid.radius + _CRUISING_ROOM + 0.001) / math.cos(math.pi / _SIDES)
            for end in dict.fromkeys((solid.a, solid.b)):
                for side in range(_SIDES):
                    corner = Pose(*end, side * math.tau / _SIDES).ahead(radius)
                    if self._world.contains(corner) and self.room(corner.point) >= _CRUISING_ROOM:
                        yield corner.point

    def _is_free(self, a: Point, b: Point) -> bool:
        """A line that starts or ends near a solid may stay that near, but come no nearer."""
        line = Capsule(a, b)
        for solid in self._solids:
            gap = solid.gap(line)
            if gap < _CRUISING_ROOM and gap < min(solid.distance(a), solid.distance(b)) - 0.005:
                return False
        return True

    def _shortest_path(self, start: Point, goal: Point) -> list[Point] | None:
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
        return None


def _solid(cube: Pose) -> Capsule:
    return Capsule(cube.point, cube.point, CUBE_SIZE / 2)


def _blocks(cube: Pose, other: Pose) -> bool:
    """Whether the cube is in the way of a robot that drives up to the other with open fingers."""
    grasp, solid = other.ahead(-REACH), _solid(cube)
    if math.dist(cube.point, grasp.point) > _LANE_LENGTH + TURNING_RADIUS + CUBE_SIZE:
        return False
    if between_fingers(grasp, MAX_GAP, cube):
        return True
    return any(touches(pose, MAX_GAP, solid, _CUBE_MARGIN) for pose in _line(grasp, -_LANE_LENGTH))


def _line(start: Pose, distance: float) -> Iterator[Pose]:
    steps = max(1, math.ceil(abs(distance) / _PROBE_STEP))
    return (start.ahead(distance * step / steps) for step in range(steps + 1))


class Drive:
    """One navigation goal. It plans again when a cube, an obstacle or a shove changes things.

    The gains allow for commands that take effect 0.2 s late.
    """

    def __init__(
        self,
        body: Body,
        world: World,
        goal: Pose,
        speed_limit: Callable[[], float] = lambda: MAX_SPEED,
        rolls_in: bool = False,
        onward: Point | None = None,
    ) -> None:
        """One that `rolls_in` does not stop first. With `onward`, it drives on at its goal."""
        self._body = body
        self._world = world
        self._goal = goal
        self._speed_limit, self._rolls_in, self._onward = speed_limit, rolls_in, onward
        self._passes = False
        self._waypoints: list[Point] = []
        self._progress = (body.time, body.pose)

    @property
    def waypoints(self) -> list[Point]:
        """Those that are still ahead."""
        return self._waypoints

    @property
    def distance_remaining(self) -> float:
        points = [self._body.pose.point, *(self._waypoints or [self._goal.point])]
        return sum(math.dist(a, b) for a, b in pairwise(points))

    def run(self) -> Iterator[None]:
        while not self._is_at_goal():
            if not self._rolls_in:
                yield from self.halt()
            self._rolls_in = False
            cubes, obstacles = self._loose_cubes(), self._body.obstacles
            planner = Planner(self._world, list(cubes.values()), self._body.gap, obstacles)
            goal = self._goal
            if self._body.holding and not self._world.at_dock(goal):
                goal = planner.free_spot(goal)
            for velocity in self._follow(planner.route(self._body.pose, goal)):
                self._check_progress()
                speed = clamp(velocity.linear, self._speed_limit())
                self._body.drive(velocity._replace(linear=speed))
                before = self._body.pose.point
                yield
                was_shoved = math.dist(before, self._body.pose.point) > _JUMP
                if was_shoved or self._body.obstacles != obstacles or self._have_moved(cubes):
                    break
            else:
                return

    def halt(self) -> Iterator[None]:
        return come_to_rest(self._body)

    def _is_at_goal(self) -> bool:
        pose, goal = self._body.pose, self._goal
        return math.dist(pose.point, goal.point) < 0.008 and abs(wrap(pose.yaw - goal.yaw)) < 0.02

    def _loose_cubes(self) -> dict[str, Pose]:
        return {n: cube for n, cube in self._body.objects.items() if n != self._body.holding}

    def _have_moved(self, cubes: dict[str, Pose]) -> bool:
        now = self._loose_cubes()
        if now.keys() != cubes.keys():
            return True
        return any(math.dist(cube.point, now[name].point) > 0.05 for name, cube in cubes.items())

    def _check_progress(self) -> None:
        body, (since, then) = self._body, self._progress
        if body.battery <= 0.0:
            raise TaskError("the battery is empty", FAILED_TO_MAKE_PROGRESS)
        turned = abs(wrap(body.pose.yaw - then.yaw))
        if math.dist(body.pose.point, then.point) > 0.05 or turned > 0.2:
            self._progress = (body.time, body.pose)
        elif body.time - since > _PATIENCE:
            raise TaskError("the robot is stuck", FAILED_TO_MAKE_PROGRESS)

    def _follow(self, route: Route) -> Iterator[Velocity]:
        self._waypoints = [*route.path, route.end.point]
        yield from self._straight_to(route.exit)
        del self._waypoints[0]
        self._passes = self._onward is not None and route.path[-1] == route.end.point
        for a, b in pairwise(route.path):
            yield from self._along(a, b, is_last=b == route.path[-1] and not self._passes)
            del self._waypoints[0]
        if self._passes:
            return
        yield from self._turn_to(route.end.yaw, 0.01)
        if route.path[-1] != route.end.point:
            yield from self._straight_to(route.end)

    def _turn_to(self, yaw: float, tolerance: float) -> Iterator[Velocity]:
        while abs(error := wrap(yaw - self._body.pose.yaw)) > tolerance:
            rate = _TURN_GAIN * error + math.copysign(0.03, error)
            yield Velocity(0.0, clamp(rate, MAX_TURN_RATE))

    def _along(self, a: Point, b: Point, is_last: bool) -> Iterator[Velocity]:
        """Follow one leg of the path: slowly into a sharp bend, and to a stop at the last."""
        line = Pose(*b, math.atan2(b[1] - a[1], b[0] - a[0]))
        while True:
            along, aside = line.to_local(self._body.pose.point)
            if -along < (0.004 if is_last else 0.05):
                return
            lookahead = min(_PATH_LOOKAHEAD, max(-along, _LINE_LOOKAHEAD))
            error = wrap(line.yaw - math.atan2(aside, lookahead) - self._body.pose.yaw)
            bend = 1.0 if is_last else self._bend_after(line)
            speed = min(
                MAX_SPEED,
                _CREEPING_SPEED + MAX_SPEED * max(0.0, 1.0 - 1.2 * bend) - _SPEED_GAIN * along,
                _CREEPING_SPEED + _SPEED_GAIN * self._distance_to_stop(),
            )
            speed *= max(0.0, 1.0 - (error / 0.6) ** 2)
            yield Velocity(speed, clamp(_TURN_GAIN * error, MAX_TURN_RATE))

    def _bend_after(self, line: Pose) -> float:
        after = self._waypoints[1]
        if self._onward is not None and self._passes and len(self._waypoints) == 2:
            after = self._onward
        ahead, aside = line.to_local(after)
        return abs(math.atan2(aside, ahead))

    def _distance_to_stop(self) -> float:
        if self._passes:
            return math.inf
        return self.distance_remaining - math.dist(*self._waypoints[-2:])

    def _straight_to(self, end: Pose) -> Iterator[Velocity]:
        """Forwards or backwards along the line through `end`, steering back onto it."""
        direction = -math.copysign(1.0, end.to_local(self._body.pose.point)[0])
        while True:
            along, aside = end.to_local(self._body.pose.point)
            remaining = -direction * along
            if remaining < 0.004:
                return
            heading = end.yaw - direction * math.atan2(aside, _LINE_LOOKAHEAD)
            error = wrap(heading - self._body.pose.yaw)
            speed = min(_LINE_SPEED, _CREEPING_SPEED + _SPEED_GAIN * remaining)
            yield Velocity(direction * speed, clamp(1.5 * _TURN_GAIN * error, MAX_TURN_RATE))


class Tour:
    """Drives to each pose from `first` on, and then to all of them `loops` more times."""

    def __init__(
        self,
        body: Body,
        world: World,
        poses: Sequence[Pose],
        first: int = 0,
        loops: int = 0,
        speed_limit: Callable[[], float] = lambda: MAX_SPEED,
        stops: bool = True,
    ) -> None:
        """Unless it `stops` at each pose, it does so only at the last, and where room is tight."""
        self._speed_limit, self._stops = speed_limit, stops
        self._body = body
        self._world = world
        self._loops = loops
        self._drive: Drive | None = None
        self.poses = poses
        self.index = first

    @property
    def distance_remaining(self) -> float:
        left = self.poses[self.index :]
        legs = pairwise(left if self._drive else [self._body.pose, *left])
        straight = sum(math.dist(a.point, b.point) for a, b in legs)
        return straight + (self._drive.distance_remaining if self._drive else 0.0)

    @property
    def route(self) -> list[Pose]:
        """From the robot to the last pose. Empty until a way has been planned."""
        if self._drive is None or not self._drive.waypoints:
            return []
        bends = self._drive.waypoints[:-1]
        return [self._body.pose, *(Pose(*point) for point in bends), *self.poses[self.index :]]

    def run(self) -> Iterator[None]:
        yield from self._lap(self.index)
        for _ in range(self._loops):
            yield  # Laps round a single pose would take no time.
            yield from self._lap(0)

    def _lap(self, first: int) -> Iterator[None]:
        for index in range(first, len(self.poses)):
            passes = not self._stops and index + 1 < len(self.poses)
            onward = self.poses[index + 1].point if passes else None
            goal, self.index = self.poses[index], index
            self._drive = Drive(
                self._body, self._world, goal, self._speed_limit, not self._stops, onward
            )
            yield from self._drive.run()

    def halt(self) -> Iterator[None]:
        return come_to_rest(self._body)


class Docking:
    """Drives to the staging pose in front of `dock`, and onto the charger if that is there.

    `phase` is the name of a state in DockRobot's feedback.
    """

    def __init__(self, body: Body, world: World, dock: Pose, staging_time: float | None) -> None:
        """Without a `staging_time`, the robot must be at the staging pose already."""
        self._body = body
        self._world = world
        self._dock = dock
        self._staging_time = staging_time
        self.phase = "NAV_TO_STAGING_POSE"

    def run(self) -> Iterator[None]:
        body, world = self._body, self._world
        if world.at_dock(body.pose):
            return
        staging = self._dock.ahead(-STAGING_DISTANCE)
        if self._staging_time is not None:
            yield from self._drive(staging, "FAILED_TO_STAGE", self._staging_time)
        is_near = math.dist(body.pose.point, staging.point) <= _STAGING_TOLERANCE
        if not (is_near and world.at_dock(self._dock)):
            raise TaskError("no dock is in sight", "FAILED_TO_DETECT_DOCK")
        self.phase = "CONTROLLING"
        yield from self._drive(world.dock, "FAILED_TO_CONTROL")
        if not world.at_dock(body.pose):
            raise TaskError("an object blocks the dock", "FAILED_TO_CONTROL")

    def halt(self) -> Iterator[None]:
        return come_to_rest(self._body)

    def _drive(self, goal: Pose, code: str, allowance: float = math.inf) -> Iterator[None]:
        deadline = self._body.time + allowance
        try:
            for _ in Drive(self._body, self._world, goal).run():
                if self._body.time > deadline:
                    raise TaskError("the time allowance has run out")
                yield
        except TaskError as error:
            raise TaskError(str(error), code) from None
