"""The built-in simulator. Physics and control advance together, so load cannot change a result."""

import math
import time
from collections.abc import Sequence

from rclpy.node import Node

from bt_mission.sim.body import (
    ACCELERATION,
    CHARGING_RATE,
    CONTROL_PERIOD,
    CUBE_SIZE,
    REACH,
    STOP,
    TURN_ACCELERATION,
    TURNING_RADIUS,
    Body,
    Velocity,
    between_fingers,
    outline,
    touches,
)
from bt_mission.sim.geometry import Capsule, Pose, move_towards, wrap
from bt_mission.sim.robot import Robot
from bt_mission.sim.world import World

_FINGER_SPEED, _LIFT_SPEED = 0.1, 0.1
_IDLE_DRAIN = 0.000002

_LONGEST_ADVANCE = 0.1  # wall seconds; a machine that cannot keep up simulates more slowly


class BuiltinBody(Body):
    """A kinematic differential drive with a gripper and a battery.

    Walls stop it, it pushes loose cubes, and it holds only a cube between its fingers.
    """

    def __init__(self, world: World) -> None:
        super().__init__(world.start, world.objects)
        self._world = world
        self._held_at = Pose(REACH, 0.0)

    def move_object(self, name: str, pose: Pose) -> None:
        self.objects[name] = pose
        if self.holding == name:
            self.holding = None

    def move_robot(self, pose: Pose) -> None:
        self.pose, self.velocity = pose, STOP
        self._move_cubes()

    def set_battery(self, level: float) -> None:
        self.battery = level

    def step(self, seconds: float) -> None:
        self.time += seconds
        self._step_wheels(seconds)
        self._step_fingers(seconds)
        self.lift = move_towards(self.lift, self._wanted_lift, _LIFT_SPEED * seconds)
        drain = _IDLE_DRAIN if self.velocity == STOP else self._world.drain
        change = CHARGING_RATE if self._charging else -drain
        self.battery = min(max(self.battery + change * seconds, 0.0), 1.0)

    def _step_wheels(self, seconds: float) -> None:
        wanted = self._wanted_velocity if self.battery > 0.0 else STOP
        if self.velocity == wanted == STOP:
            return
        self.velocity = Velocity(
            move_towards(self.velocity.linear, wanted.linear, ACCELERATION * seconds),
            move_towards(self.velocity.angular, wanted.angular, TURN_ACCELERATION * seconds),
        )
        if not self._roll(seconds):
            # Close what is left of the distance to the wall, so that the contact shows.
            for halving in range(1, 6):
                self._roll(seconds / 2**halving)
            self.velocity = STOP
        self._move_cubes()

    def _roll(self, seconds: float) -> bool:
        x, y, yaw = self.pose
        distance, turn = self.velocity.linear * seconds, self.velocity.angular * seconds
        heading = yaw + turn / 2
        pose = Pose(
            x + distance * math.cos(heading), y + distance * math.sin(heading), wrap(yaw + turn)
        )
        if any(touches(pose, self.gap, solid) for solid in self._solids_near(pose)):
            return False
        self.pose = pose
        return True

    def _solids_near(self, pose: Pose) -> tuple[Capsule, ...]:
        return (*self._world.walls_near(pose.point), *self.obstacles)

    def _move_cubes(self) -> None:
        for name, cube in self.objects.items():
            if name == self.holding:
                yaw = wrap(self.pose.yaw + self._held_at.yaw)
                self.objects[name] = Pose(*self.pose.to_world(self._held_at.point), yaw)
            elif math.dist(cube.point, self.pose.point) < TURNING_RADIUS + CUBE_SIZE:
                for solid in (*outline(self.pose, self.gap), *self._solids_near(cube)):
                    cube = _pushed_out(cube, solid)
                self.objects[name] = cube

    def _step_fingers(self, seconds: float) -> None:
        if self.gap == self.wanted_gap or (self.holding and self.wanted_gap <= self.gap):
            return
        gap = move_towards(self.gap, self.wanted_gap, _FINGER_SPEED * seconds)
        self.holding = None
        if gap < CUBE_SIZE <= self.gap:
            for name, cube in self.objects.items():
                if between_fingers(self.pose, self.gap, cube):
                    self.holding, gap = name, CUBE_SIZE
                    self._held_at = Pose(self.pose.to_local(cube.point)[0], 0.0)
                    break
        self.gap = gap
        self._move_cubes()


def _pushed_out(cube: Pose, solid: Capsule) -> Pose:
    depth = CUBE_SIZE / 2 - solid.distance(cube.point)
    if depth <= 0.0:
        return cube
    x, y = solid.nearest_on_axis(cube.point)
    away = Pose(cube.x, cube.y, math.atan2(cube.y - y, cube.x - x))
    return away.ahead(depth)._replace(yaw=cube.yaw)


class BuiltinSimulator:
    """Every robot in its own copy of the world, on one clock."""

    def __init__(self, nodes: Sequence[Node], worlds: Sequence[World], speed: float) -> None:
        self._bodies = [BuiltinBody(world) for world in worlds]
        self.robots = [
            Robot(node, body, world, len(nodes))
            for node, body, world in zip(nodes, self._bodies, worlds, strict=True)
        ]
        self.time = 0.0
        self._speed = speed
        self._advanced_at = time.monotonic()

    @property
    def ready(self) -> bool:
        return True

    def close(self) -> None:
        """There is nothing to end."""

    def advance(self) -> None:
        now = time.monotonic()
        self.time += self._speed * min(now - self._advanced_at, _LONGEST_ADVANCE)
        self._advanced_at = now
        for robot in self.robots:
            robot.notice_cancels()
        while self._bodies[0].time + CONTROL_PERIOD <= self.time:
            for robot, body in zip(self.robots, self._bodies, strict=True):
                robot.control()
                body.step(CONTROL_PERIOD)
            if time.monotonic() - now > _LONGEST_ADVANCE / 2:
                self.time = self._bodies[0].time
