"""The built-in simulator. Physics and control advance together, so load cannot change a result."""

import time
from collections.abc import Sequence

from rclpy.node import Node

from bt_mission.sim.body import CONTROL_PERIOD
from bt_mission.sim.physics import BuiltinBody
from bt_mission.sim.robot import Robot
from bt_mission.sim.world import World

_LONGEST_ADVANCE = 0.1  # wall seconds; a machine that cannot keep up simulates more slowly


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
