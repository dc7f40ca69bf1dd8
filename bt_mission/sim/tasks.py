"""Work that a robot does one control period at a time: turning, driving straight and gripping."""

import math
from collections.abc import Callable, Iterator
from typing import Protocol

from bt_mission.sim.body import LIFT_HEIGHT, MAX_GAP, MAX_SPEED, STOP, Body, Velocity, touches
from bt_mission.sim.geometry import Pose, wrap
from bt_mission.sim.world import World

_TURN_RATE, _TURN_GAIN, _SLOWEST_TURN = 1.0, 2.2, 0.03
_SPEED_GAIN, _CREEPING_SPEED = 1.6, 0.02
# Seconds. Enough to brake, even if a command takes effect late.
_LOOKAHEAD = 0.7
_PROBES = 5

_TOLERANCE = 0.003
_STALL_TIME, _STALL_DISTANCE = 0.4, 0.001


class TaskError(Exception):
    """The task cannot be done; `code` is the result's, or the name of one of its constants."""

    def __init__(self, message: str, code: int | str = 0) -> None:
        super().__init__(message)
        self.code = code


class Task(Protocol):
    """The work of one goal. Each generator yields once a control period, or raises TaskError."""

    def run(self) -> Iterator[None]:
        """Do the work."""

    def halt(self) -> Iterator[None]:
        """Come to rest, after `run` has ended or been given up."""


def come_to_rest(body: Body) -> Iterator[None]:
    """Brake until the robot stands."""
    while True:
        body.drive(STOP)
        if body.velocity.at_rest:
            return
        yield


class Maneuver:
    """A motion by `amount`, of which `covered` is done. An `allowance` of 0 s is no limit."""

    tolerance: float

    def __init__(
        self, body: Body, world: World, amount: float, allowance: float, avoids_walls: bool = True
    ) -> None:
        self._body = body
        self._world = world
        self._avoids_walls = avoids_walls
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
            if self._avoids_walls:
                self._require_room(self._sign * min(left, rate * _LOOKAHEAD))
            body.drive(self._velocity(self._sign * rate))
            yield
            self.covered += self._moved_since(before)

    def halt(self) -> Iterator[None]:
        return come_to_rest(self._body)

    def _require_room(self, reach: float) -> None:
        body = self._body
        for probe in range(1, _PROBES + 1):
            pose = self._pose_after(reach * probe / _PROBES)
            if any(touches(pose, body.gap, wall) for wall in self._world.walls_near(pose.point)):
                raise TaskError("a wall is in the way", "COLLISION_AHEAD")
            if any(touches(pose, body.gap, obstacle) for obstacle in body.obstacles):
                raise TaskError("an obstacle is in the way", "COLLISION_AHEAD")

    def _rate(self, left: float) -> float:
        raise NotImplementedError

    def _velocity(self, rate: float) -> Velocity:
        raise NotImplementedError

    def _pose_after(self, amount: float) -> Pose:
        raise NotImplementedError

    def _moved_since(self, before: Pose) -> float:
        raise NotImplementedError


class Turn(Maneuver):
    """A turn on the spot. `amount` is radians to the left."""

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
    """A straight drive. `amount` is metres forwards."""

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


class Grip:
    """One gripper goal: it ends when the fingers are `gap` apart or have stalled."""

    def __init__(self, body: Body, gap: float) -> None:
        self._body = body
        self._gap = gap
        self._fingers_are_moving = False
        self.stalled = False

    @property
    def reached(self) -> bool:
        return abs(self._body.gap - self._gap) <= _TOLERANCE

    def run(self) -> Iterator[None]:
        body = self._body
        if not body.holding or self._gap > body.gap:
            yield from self._lift_to(0.0)
        body.move_fingers(min(max(self._gap, 0.0), MAX_GAP))
        self._fingers_are_moving = True
        yield from self._until_settled(lambda: body.gap, self._gap)
        self._fingers_are_moving = False
        self.stalled = not self.reached
        if body.holding:
            yield from self._lift_to(LIFT_HEIGHT)

    def halt(self) -> Iterator[None]:
        # Fingers that press on a cube go on pressing: a cancelled goal must not drop it.
        if self._fingers_are_moving and not self._body.holding:
            self._body.move_fingers(self._body.gap)
        yield from ()

    def _lift_to(self, height: float) -> Iterator[None]:
        self._body.move_lift(height)
        yield from self._until_settled(lambda: self._body.lift, height)

    def _until_settled(self, read: Callable[[], float], target: float) -> Iterator[None]:
        since, then = self._body.time, read()
        while abs(read() - target) > _TOLERANCE and self._body.time - since < _STALL_TIME:
            yield
            if abs(read() - then) > _STALL_DISTANCE:
                since, then = self._body.time, read()
