"""The servers that plan: to a pose, through poses, and along waypoints."""

from typing import Any

from bt_mission.ros.messages.interfaces import field_of, interface_type
from bt_mission.sim import messages
from bt_mission.sim.body import MAX_SPEED
from bt_mission.sim.errands import Tour
from bt_mission.sim.geometry import Pose
from bt_mission.sim.nav2.motion import (
    MotionServer,
    are_finite,
    pose_of,
    require_our_frame,
    with_fields,
)
from bt_mission.sim.servers import NAVIGATION
from bt_mission.sim.tasks import TaskError

# Navigation2's codes. Those of planning through poses lie 100 above those of planning to one.
_UNKNOWN_ERROR, _NO_VIAPOINTS_GIVEN = 100, 309
_PLANNER_CODES = range(200, 300)


class TourServer(MotionServer[Tour]):
    @property
    def route(self) -> list[Pose]:
        return self._task.route if self.busy else []

    def _poses(self, goal: Any) -> list[Any]:
        return list(getattr(goal.poses, "goals", goal.poses))  # Kilted wraps the list.

    def _is_valid(self, goal: Any) -> bool:
        return are_finite(self._poses(goal))

    def _check(self, goal: Any) -> None:
        if not self._poses(goal)[getattr(goal, "goal_index", 0) :]:
            raise TaskError("the goal has no pose", _NO_VIAPOINTS_GIVEN)
        require_our_frame(self._poses(goal))

    def _make_job(self, goal: Any) -> Tour:
        poses = list(map(pose_of, self._poses(goal)))
        first, loops = getattr(goal, "goal_index", 0), getattr(goal, "number_of_loops", 0)
        return Tour(self._body, self._world, poses, first, loops)

    def _feedback(self, task: Tour) -> Any:
        distance = min(task.distance_remaining, 1e6)  # a wild goal must still fit the fields
        return with_fields(
            self._type.Feedback(),
            current_pose=messages.pose_stamped(self._body.pose, self._body.time),
            navigation_time=self._elapsed(),
            estimated_time_remaining=messages.to_duration(distance / MAX_SPEED),
            distance_remaining=distance,
            number_of_poses_remaining=min(len(task.poses) - task.index, 2**15 - 1),
            current_waypoint=task.index,
        )

    def _code(self, error: TaskError) -> int:
        return error.code if isinstance(error.code, int) else _UNKNOWN_ERROR


class NavigateToPoseServer(TourServer):
    type_name, name = "NavigateToPose", NAVIGATION

    def _poses(self, goal: Any) -> list[Any]:
        return [goal.pose]


class NavigateThroughPosesServer(TourServer):
    type_name, name = "NavigateThroughPoses", "navigate_through_poses"

    def _code(self, error: TaskError) -> int:
        return super()._code(error) + 100 * (error.code in _PLANNER_CODES)


class FollowWaypointsServer(TourServer):
    """Gives up at the first miss, as with Navigation2's `stop_on_failure`."""

    type_name, name = "FollowWaypoints", "follow_waypoints"

    def _result(self, task: Tour, error: TaskError | None) -> Any:
        if error is None:
            return super()._result(task, None)
        if task.index >= len(task.poses):
            return super()._result(task, TaskError(str(error), "NO_VALID_WAYPOINTS"))
        if isinstance(error.code, str):  # Not the drive's fault.
            return super()._result(task, error)
        result = super()._result(task, TaskError(str(error), "STOP_ON_MISSED_WAYPOINT"))
        result.missed_waypoints = [self._missed(task, error, type(result))]
        return result

    def _code(self, error: TaskError) -> int:
        return MotionServer._code(self, error)

    def _missed(self, task: Tour, error: TaskError, result_type: type) -> Any:
        item = field_of(result_type, "missed_waypoints")
        if not item.is_message:  # Humble
            return task.index
        kind = interface_type(item.base, "msg")
        pose = messages.pose_stamped(task.poses[task.index], self._body.time)
        return with_fields(
            kind(),
            **dict.fromkeys(("index", "waypoint_index"), task.index),
            **dict.fromkeys(("goal", "waypoint_pose"), pose),
            waypoint_status=getattr(kind, "FAILED", 0),
            error_code=error.code,
            error_msg=str(error),
        )
