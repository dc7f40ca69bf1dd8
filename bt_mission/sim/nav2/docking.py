"""The docking server. Its one dock has the id `dock`, and is of any type."""

from typing import Any

from bt_mission.sim.errands import STAGING_DISTANCE, Docking
from bt_mission.sim.maneuvers import Maneuver, Straight
from bt_mission.sim.nav2.motion import MotionServer, are_finite, pose_of, require_our_frame
from bt_mission.sim.tasks import TaskError

_DOCK_ID = "dock"
_UNDOCKING_SPEED = 0.25


class _NotDockedError(TaskError):
    """Navigation2 aborts such a goal, and leaves its result untouched."""


class DockRobotServer(MotionServer[Docking]):
    type_name, name = "DockRobot", "dock_robot"

    def _is_valid(self, goal: Any) -> bool:
        return are_finite([goal.dock_pose])

    def _check(self, goal: Any) -> None:
        if not goal.use_dock_id:
            require_our_frame([goal.dock_pose], "UNKNOWN")
        elif goal.dock_id != _DOCK_ID:
            problem = f"the only dock is '{_DOCK_ID}', not '{goal.dock_id}'"
            raise TaskError(problem, "DOCK_NOT_IN_DB")

    def _make_job(self, goal: Any) -> Docking:
        dock = self._world.dock if goal.use_dock_id else pose_of(goal.dock_pose)
        staging_time = goal.max_staging_time if goal.navigate_to_staging_pose else None
        return Docking(self._body, self._world, dock, staging_time)

    def _feedback(self, task: Docking) -> Any:
        feedback = self._type.Feedback
        return feedback(state=getattr(feedback, task.phase), docking_time=self._elapsed())

    def _result(self, task: Docking, error: TaskError | None) -> Any:
        result = super()._result(task, error)
        result.success = result.success and self._world.at_dock(self._body.pose)
        return result


class UndockRobotServer(MotionServer[Maneuver]):
    type_name, name = "UndockRobot", "undock_robot"

    def _is_valid(self, goal: Any) -> bool:
        return True

    def _check(self, goal: Any) -> None:
        if not self._world.at_dock(self._body.pose):
            raise _NotDockedError("the robot is not docked")

    def _make_job(self, goal: Any) -> Maneuver:
        body, allowance = self._body, goal.max_undocking_time
        return Straight(body, self._world, -STAGING_DISTANCE, allowance).at(_UNDOCKING_SPEED)

    def _feedback(self, task: Maneuver) -> Any:
        return self._type.Feedback()

    def _result(self, task: Maneuver, error: TaskError | None) -> Any:
        if isinstance(error, _NotDockedError):
            return self._type.Result()
        if error is not None and error.code != "UNKNOWN":
            error = TaskError(str(error), "FAILED_TO_CONTROL")
        return super()._result(task, error)
