"""Gazebo behind the same robots as the built-in simulator."""

import time
from collections.abc import Sequence
from functools import partial

from rclpy.node import Node

from bt_mission.engine.errors import InputError
from bt_mission.sim.body import CONTROL_PERIOD
from bt_mission.sim.gazebo.body import GazeboBody
from bt_mission.sim.gazebo.rooms import lay_out
from bt_mission.sim.gazebo.server import Installation, Server
from bt_mission.sim.robot import Robot
from bt_mission.sim.world import World

_LEAD = 2.5 * CONTROL_PERIOD  # how far the physics may run ahead of the controllers
_START_TIMEOUT, _SILENCE = 120.0, 0.5


class GazeboSimulator:
    """One Gazebo with a room for each robot. A robot's odometry sets the beat of its control."""

    def __init__(
        self,
        nodes: Sequence[Node],
        worlds: Sequence[World],
        gazebo: Installation,
        speed: float,
        gui: bool,
        ros_args: Sequence[str],
    ) -> None:
        rooms = lay_out(worlds, [node.get_namespace() for node in nodes])
        self._logger = nodes[0].get_logger()
        self._make_server = partial(Server, gazebo, rooms, gui, ros_args)
        self._speed = speed
        self._started = self._stepped = time.monotonic()
        self._start(paced=gazebo.runs_python_systems)
        self._bodies: list[GazeboBody] = []
        self.robots: list[Robot] = []
        for node, room in zip(nodes, rooms, strict=True):
            body = GazeboBody(node, room, lambda model, pose: self._server.set_pose(model, pose))
            robot = Robot(node, body, room.world, len(nodes))
            body.on_step = partial(self._step, robot)
            self._bodies.append(body)
            self.robots.append(robot)

    @property
    def time(self) -> float:
        return min(body.time for body in self._bodies)

    @property
    def ready(self) -> bool:
        return not (self._awaiting_pacer or any(body.awaited for body in self._bodies))

    def advance(self) -> None:
        self._server.check()
        if self._awaiting_pacer and self.time > 0.0:
            self._confirm_pacer()
        now = time.monotonic()
        if not self.ready and now - self._started > _START_TIMEOUT:
            awaited = ", ".join(sorted(set().union(*(body.awaited for body in self._bodies))))
            raise InputError(
                f"Gazebo has reported nothing of {awaited} in {_START_TIMEOUT:.0f} s."
                f"{self._server.last_words()}"
            )
        if self.ready and now - self._stepped > _SILENCE:
            # Paused, or odometry was lost: then it takes a little more time to get new odometry.
            self._stepped = now
            for body in self._bodies:
                body.stop_wheels()
            self._server.allow(self.time + 2 * _LEAD)

    def close(self) -> None:
        self._server.close()

    def _start(self, paced: bool) -> None:
        if not paced:
            self._logger.warning(
                "This Gazebo cannot run Python systems, so it cannot be made to wait for the "
                "robot's controller. It runs no faster than real time."
            )
        self._server = self._make_server(self._speed if paced else min(self._speed, 1.0), paced)
        self._awaiting_pacer = paced
        self._logger.info(f"Gazebo is starting with GZ_PARTITION={self._server.partition}")

    def _confirm_pacer(self) -> None:
        self._awaiting_pacer = False
        if not self._server.has_pacer:
            self._server.close()
            self._start(paced=False)
            for body in self._bodies:
                body.await_readings()

    def _step(self, robot: Robot) -> None:
        if not self.ready:
            return
        self._stepped = time.monotonic()
        robot.notice_cancels()
        robot.control()
        robot.publish_changes()
        self._server.allow(self.time + _LEAD)
