"""Turning on the spot and driving straight, without a plan, as Navigation2's behaviors do."""

import math
from collections.abc import Iterator

from bt_mission.sim.body import MAX_SPEED, Body, Velocity, touches
from bt_mission.sim.driving import come_to_rest
from bt_mission.sim.geometry import Pose, wrap
from bt_mission.sim.tasks import TaskError
from bt_mission.sim.world import World

_TURN_RATE, _TURN_GAIN, _SLOWEST_TURN = 1.0, 2.2, 0.03
_SPEED_GAIN, _CREEPING_SPEED = 1.6, 0.02
# Seconds. Enough to brake, even if a command takes effect late.
_LOOKAHEAD = 0.7
_PROBES = 5


class Maneuver:
    """A motion by `amount`, of which `covered` is done. An `allowance` of 0 s is no limit."""

    tolerance: float

    def __init__(
        self, body: Body, world: World, amount: float, allowance: float, avoids_walls: bool = True
    ) -> None:
        self._body = body
        self._walls = world.walls if avoids_walls else ()
        self._amount = amount
        self._sign = math.copysign(1.0, amount)
        self._deadline = body.time + allowance if allowance > 0 else math.inf
        self.covered = 0.0

    def run(self) -> Iterator[None]:
        body = self._body
        yield from self.halt()
        while (left := self._sign * (self._amount - self.covered)) > self.tolerance:
            if body.battery <= 0.0:
                raise TaskError("the battery is empty", "UNKNOWN")
            if body.time > self._deadline:
                raise TaskError("the time allowance has run out", "TIMEOUT")
            rate, before = self._rate(left), body.pose
            self._require_room(self._sign * min(left, rate * _LOOKAHEAD))
            body.drive(self._velocity(self._sign * rate))
            yield
            self.covered += self._moved_since(before)

    def halt(self) -> Iterator[None]:
        return come_to_rest(self._body)

    def _require_room(self, reach: float) -> None:
        for probe in range(1, _PROBES + 1):
            pose = self._pose_after(reach * probe / _PROBES)
            if any(touches(pose, self._body.gap, wall) for wall in self._walls):
                raise TaskError("a wall is in the way", "COLLISION_AHEAD")

    def _rate(self, left: float) -> float:
        raise NotImplementedError

    def _velocity(self, rate: float) -> Velocity:
        raise NotImplementedError

    def _pose_after(self, amount: float) -> Pose:
        raise NotImplementedError

    def _moved_since(self, before: Pose) -> float:
        raise NotImplementedError


class Turn(Maneuver):
    """`amount` is radians to the left."""

    tolerance = 0.01

    def _rate(self, left: float) -> float:
        return min(_TURN_RATE, _SLOWEST_TURN + _TURN_GAIN * left)

    def _velocity(self, rate: float) -> Velocity:
        return Velocity(0.0, rate)

    def _pose_after(self, amount: float) -> Pose:
        return self._body.pose._replace(yaw=self._body.pose.yaw + amount)

    def _moved_since(self, before: Pose) -> float:
        return wrap(self._body.pose.yaw - before.yaw)


class Straight(Maneuver):
    """`amount` is metres forwards."""

    tolerance = 0.004
    speed = MAX_SPEED

    def at(self, speed: float) -> "Straight":
        self.speed = min(abs(speed), MAX_SPEED)
        return self

    def _rate(self, left: float) -> float:
        return min(self.speed, _CREEPING_SPEED + _SPEED_GAIN * left)

    def _velocity(self, rate: float) -> Velocity:
        return Velocity(rate, 0.0)

    def _pose_after(self, amount: float) -> Pose:
        return self._body.pose.ahead(amount)

    def _moved_since(self, before: Pose) -> float:
        return before.to_local(self._body.pose.point)[0]
