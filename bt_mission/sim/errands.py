"""Work that takes several drives: a tour of poses, and docking."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bt_mission.sim.body import Body
from bt_mission.sim.driving import Drive, come_to_rest
from bt_mission.sim.geometry import Pose
from bt_mission.sim.tasks import TaskError
from bt_mission.sim.world import World

STAGING_DISTANCE = 0.4
_STAGING_TOLERANCE = 0.5


class Tour:
    """Drives to each pose from `first` on, and then to all of them `loops` more times."""

    def __init__(
        self, body: Body, world: World, poses: Sequence[Pose], first: int = 0, loops: int = 0
    ) -> None:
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
        for lap in range(self._loops + 1):
            if lap:
                yield  # Laps round a single pose would take no time.
            for index in range(0 if lap else self.index, len(self.poses)):
                self.index, self._drive = index, Drive(self._body, self._world, self.poses[index])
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
