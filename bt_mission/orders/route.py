"""An order's nodes on the floor: which of them make one goal, and when one has been passed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

from bt_mission.protocol.orders import Waypoint

Point = tuple[float, float]
Pose = tuple[float, float, float]

# The `yaw_goal_tolerance` of Navigation2's own configuration.
_OWN_RADIANS = 0.25
# A distance that grows by less may be noise.
_RECEDING_METRES = 0.05
# Navigation2 plans through all poses of a goal, each time that it plans.
_MOST_POSES = 50


def point_of(node: Waypoint) -> Point:
    return node.x, node.y


def faces(node: Waypoint, yaw: float) -> bool:
    """Whether a robot with this heading has the node's `theta`, if it has one."""
    if node.theta is None:
        return True
    return abs(math.remainder(node.theta - yaw, math.tau)) <= (node.theta_deviation or _OWN_RADIANS)


def distance_to_line(point: Point, start: Point, end: Point) -> float:
    """Metres from a point to the nearest one between `start` and `end`."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    along = ((point[0] - start[0]) * dx + (point[1] - start[1]) * dy) / (dx * dx + dy * dy or 1.0)
    along = min(1.0, max(0.0, along))
    return math.dist(point, (start[0] + along * dx, start[1] + along * dy))


def one_goal(robot: Point, leg: Sequence[Waypoint], tolerance: float) -> list[Waypoint]:
    """The first nodes of a leg, as far as their way does not cross its own end.

    Navigation2 ends a goal as soon as the robot is at its last pose, so it would skip a loop.
    """
    points = [robot, *map(point_of, leg[:_MOST_POSES])]
    while len(points) > 2 and _crosses_its_end(points, tolerance):
        points.pop()
    return list(leg[: len(points) - 1])


def _crosses_its_end(points: Sequence[Point], tolerance: float) -> bool:
    end, was_there = points[-1], False
    for start, stop in pairwise(points[:-1]):
        was_there = was_there or distance_to_line(end, start, stop) <= tolerance
        if was_there and math.dist(stop, end) > tolerance:
            return True
    return False


def end_reached(robot: Point, ends: Sequence[Waypoint], tolerance: float) -> Waypoint | None:
    """Where a robot stands whose drive has ended, of the ends of goals that replaced each other.

    A goal that came too late for Navigation2's next plan ends where the one before it did.
    """
    for node in reversed(ends):
        if math.dist(robot, point_of(node)) <= tolerance:
            return node
    return ends[-1] if math.dist(robot, point_of(ends[-1])) <= ends[-1].deviation else None


class Approach:
    """How near the robot has come to a node that it need not stop at."""

    def __init__(self, node: Waypoint, robot: Point, tolerance: float) -> None:
        self.node = node
        self._tolerance = tolerance
        # A wide deviation is no reason to report a node that is still far ahead.
        self._radius = min(node.deviation or tolerance / 2, tolerance)
        # Its last position before the node. The same step may have passed the next node too.
        self.robot = robot
        self._nearest = math.dist(robot, point_of(node))

    def has_passed(self, robot: Point, is_struck_off: bool) -> bool:
        """Take the robot's next position. `is_struck_off` if Navigation2 is done with the node.

        A robot that has missed the node's deviation is not sent back: that lane may be one-way.
        """
        node = point_of(self.node)
        self._nearest = min(self._nearest, distance_to_line(node, self.robot, robot))
        is_receding = math.dist(robot, node) > self._nearest + _RECEDING_METRES
        was_near = is_struck_off or self._nearest <= self._tolerance / 2
        if self._nearest <= self._radius or (is_receding and was_near):
            return True
        self.robot = robot
        return False
