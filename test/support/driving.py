"""The built-in robot under its planner, its referee and its faults, without ROS."""

from collections import deque
from unittest.mock import Mock

from bt_mission.sim.body import CONTROL_PERIOD, REACH, Velocity
from bt_mission.sim.builtin import BuiltinBody
from bt_mission.sim.faults import Faults
from bt_mission.sim.navigation import Drive
from bt_mission.sim.referee import Referee
from bt_mission.sim.tasks import Grip
from bt_mission.sim.world_file import load_worlds


class LateBody(BuiltinBody):
    """Its wheels get each command some control periods late."""

    def __init__(self, world, periods):
        super().__init__(world)
        self._queue = deque([Velocity()] * periods)
        self._latest = Velocity()

    def drive(self, velocity):
        self._latest = velocity

    def step(self, seconds):
        self._queue.append(self._latest)
        super().drive(self._queue.popleft())
        super().step(seconds)


class Bench:
    def __init__(self, seed=None, delay=0, world=None):
        self.world = world or load_worlds(seed=seed)[0]
        self.body = LateBody(self.world, delay)
        self.referee = Referee(self.body, self.world)
        self.tour = None
        servers = {"navigation": Mock(), "gripper": Mock()}
        self.faults = Faults(self.body, self.world, self.referee, servers, self._route, print)

    def _route(self):
        return self.tour.route if self.tour else []

    def wait(self, seconds):
        self.run(range(round(seconds / CONTROL_PERIOD) + 1))

    def run(self, steps, until=lambda: False):
        for _ in steps:
            self.body.step(CONTROL_PERIOD)
            self.referee.observe()
            self.faults.update()
            assert self.body.time < 2000
            if until():
                return

    def go(self, goal):
        drive = Drive(self.body, self.world, goal)
        self.run(drive.run())
        self.run(drive.halt())

    def grip(self, gap):
        grip = Grip(self.body, gap)
        self.run(grip.run())
        return grip

    def pick(self, name):
        self.go(self.body.objects[name].ahead(-REACH))
        return self.grip(0.0)
