"""Drives a body to a pose. The gains allow for commands that take effect 0.2 s late."""

import math
from collections.abc import Iterator
from itertools import pairwise

from bt_mission.sim.body import MAX_SPEED, MAX_TURN_RATE, STOP, Body, Velocity
from bt_mission.sim.geometry import Point, Pose, clamp, wrap
from bt_mission.sim.planner import Planner, Route
from bt_mission.sim.tasks import TaskError
from bt_mission.sim.world import World

FAILED_TO_MAKE_PROGRESS = 105  # Navigation2's code

_TURN_GAIN, _SPEED_GAIN = 2.2, 1.6
_CREEPING_SPEED, _LINE_SPEED = 0.02, 0.25
_PATH_LOOKAHEAD, _LINE_LOOKAHEAD = 0.3, 0.12
_PATIENCE = 10.0


def come_to_rest(body: Body) -> Iterator[None]:
    while True:
        body.drive(STOP)
        if body.velocity.at_rest:
            return
        yield


class Drive:
    """One navigation goal. It plans again whenever a loose cube has moved."""

    def __init__(self, body: Body, world: World, goal: Pose) -> None:
        self._body = body
        self._world = world
        self._goal = goal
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
            yield from self.halt()
            cubes = self._loose_cubes()
            planner = Planner(self._world, list(cubes.values()), self._body.gap)
            for velocity in self._follow(planner.route(self._body.pose, self._goal)):
                self._check_progress()
                self._body.drive(velocity)
                yield
                if self._have_moved(cubes):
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
        now = self._body.objects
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
        for a, b in pairwise(route.path):
            yield from self._along(a, b, is_last=b == route.path[-1])
            del self._waypoints[0]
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
        ahead, aside = line.to_local(self._waypoints[1])
        return abs(math.atan2(aside, ahead))

    def _distance_to_stop(self) -> float:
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
