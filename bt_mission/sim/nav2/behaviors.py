"""The servers for Spin, BackUp and DriveOnHeading."""

import math
from typing import Any

from bt_mission.sim import messages
from bt_mission.sim.maneuvers import Maneuver, Straight, Turn
from bt_mission.sim.nav2.motion import MotionServer
from bt_mission.sim.tasks import TaskError


def _limits(goal: Any) -> tuple[float, bool]:
    avoids_walls = not getattr(goal, "disable_collision_checks", False)
    return messages.to_seconds(goal.time_allowance), avoids_walls


class SpinServer(MotionServer[Maneuver]):
    type_name, name = "Spin", "spin"

    def _is_valid(self, goal: Any) -> bool:
        return math.isfinite(goal.target_yaw)

    def _make_job(self, goal: Any) -> Maneuver:
        return Turn(self._body, self._world, goal.target_yaw, *_limits(goal))

    def _feedback(self, task: Maneuver) -> Any:
        return self._type.Feedback(angular_distance_traveled=task.covered)


class DriveOnHeadingServer(MotionServer[Maneuver]):
    type_name, name = "DriveOnHeading", "drive_on_heading"

    def _is_valid(self, goal: Any) -> bool:
        return math.isfinite(goal.target.x) and math.isfinite(goal.speed)

    def _command(self, goal: Any) -> tuple[float, float]:
        return goal.target.x, goal.speed

    def _check(self, goal: Any) -> None:
        distance, speed = self._command(goal)
        if goal.target.y or goal.target.z:
            raise TaskError("the robot only drives along x", "INVALID_INPUT")
        if (distance > 0) != (speed > 0):
            raise TaskError("the distance and the speed differ in sign", "INVALID_INPUT")

    def _make_job(self, goal: Any) -> Maneuver:
        distance, speed = self._command(goal)
        return Straight(self._body, self._world, distance, *_limits(goal)).at(speed)

    def _feedback(self, task: Maneuver) -> Any:
        return self._type.Feedback(distance_traveled=abs(task.covered))


class BackUpServer(DriveOnHeadingServer):
    type_name, name = "BackUp", "backup"

    def _command(self, goal: Any) -> tuple[float, float]:
        return -abs(goal.target.x), -abs(goal.speed)
