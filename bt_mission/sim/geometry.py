"""Plane geometry. Every solid is a capsule: a line segment with a radius."""

import math
from typing import NamedTuple

Point = tuple[float, float]


class Pose(NamedTuple):
    """A position and a heading."""

    x: float
    y: float
    yaw: float = 0.0

    @property
    def point(self) -> Point:
        return self.x, self.y

    def ahead(self, distance: float) -> "Pose":
        return Pose(*self.to_world((distance, 0.0)), self.yaw)

    def to_world(self, local: Point) -> Point:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return self.x + cos * local[0] - sin * local[1], self.y + sin * local[0] + cos * local[1]

    def to_local(self, point: Point) -> Point:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        dx, dy = point[0] - self.x, point[1] - self.y
        return cos * dx + sin * dy, cos * dy - sin * dx


class Capsule(NamedTuple):
    """All points within `radius` of the segment from `a` to `b`."""

    a: Point
    b: Point
    radius: float = 0.0

    def nearest_on_axis(self, point: Point) -> Point:
        (ax, ay), (bx, by) = self.a, self.b
        dx, dy = bx - ax, by - ay
        if dx == dy == 0.0:
            return self.a
        along = ((point[0] - ax) * dx + (point[1] - ay) * dy) / (dx * dx + dy * dy)
        along = min(max(along, 0.0), 1.0)
        return ax + along * dx, ay + along * dy

    def distance(self, point: Point) -> float:
        """From the surface; negative inside."""
        return math.dist(point, self.nearest_on_axis(point)) - self.radius

    def gap(self, other: "Capsule") -> float:
        """Between the two surfaces; not positive where they touch."""
        if _separates(self, other) and _separates(other, self):
            return -self.radius - other.radius
        return min(
            min(self.distance(other.a), self.distance(other.b)) - other.radius,
            min(other.distance(self.a), other.distance(self.b)) - self.radius,
        )


def _separates(line: Capsule, ends: Capsule) -> bool:
    (ax, ay), (bx, by) = line.a, line.b
    first = (bx - ax) * (ends.a[1] - ay) - (by - ay) * (ends.a[0] - ax)
    second = (bx - ax) * (ends.b[1] - ay) - (by - ay) * (ends.b[0] - ax)
    return first * second < 0.0


def wrap(angle: float) -> float:
    """The same angle, between -pi and pi."""
    return math.remainder(angle, math.tau)


def clamp(value: float, limit: float) -> float:
    """The nearest value from -limit to limit."""
    return min(max(value, -limit), limit)


def move_towards(value: float, target: float, step: float) -> float:
    """The value after it has moved by at most `step`."""
    return min(max(target, value - step), value + step)
