"""Navigation2's actions and services under their usual names, on a simulated body."""

import math
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

import nav2_msgs.action
from nav2_msgs.msg import SpeedLimit
from nav2_msgs.srv import ClearEntireCostmap
from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node

from bt_mission.messages.interfaces import field_of, interface_type
from bt_mission.sim import messages
from bt_mission.sim.body import MAX_SPEED, Body
from bt_mission.sim.geometry import Pose
from bt_mission.sim.navigation import STAGING_DISTANCE, Docking, Tour
from bt_mission.sim.servers import NAVIGATION, TaskServer, TaskT
from bt_mission.sim.tasks import Maneuver, Straight, TaskError, Turn
from bt_mission.sim.world import World

_TF_ERROR = 202  # The planner's

# Navigation2's codes. Those of planning through poses lie 100 above those of planning to one.
_UNKNOWN_ERROR, _NO_VIAPOINTS_GIVEN = 100, 309
_PLANNER_CODES = range(200, 300)

_DOCK_ID = "dock"
_UNDOCKING_SPEED = 0.25


class MotionServer(TaskServer[TaskT]):
    """A server that moves the base. A new goal aborts the running one of its whole `group`."""

    type_name: ClassVar[str]
    name: ClassVar[str]

    def __init__(
        self,
        node: Node,
        body: Body,
        world: World,
        group: Iterable["MotionServer[Any]"],
        speed_limit: Callable[[], float],
        callbacks: CallbackGroup,
    ) -> None:
        self._speed_limit = speed_limit
        self._type = getattr(nav2_msgs.action, self.type_name)
        super().__init__(node, self._type, self.name, callbacks)
        self._body = body
        self._world = world
        self._group = group
        self._logger = node.get_logger()
        self._started = 0.0

    def _begin(self, handle: Any) -> None:
        for server in self._group:
            server.abandon("a newer goal took its place")
        self._started = self._body.time
        super()._begin(handle)

    def _elapsed(self) -> Any:
        return messages.to_duration(self._body.time - self._started)

    def _result(self, task: TaskT, error: TaskError | None) -> Any:
        result = with_fields(self._type.Result(), total_elapsed_time=self._elapsed())
        if error is not None:
            self._logger.warning(f"{self.type_name} gave up: {error}")
            with_fields(result, success=False, error_code=self._code(error), error_msg=str(error))
        return result

    def _code(self, error: TaskError) -> int:
        if isinstance(error.code, int):
            return error.code
        return getattr(self._type.Result, error.code, getattr(self._type.Result, "UNKNOWN", 0))


def with_fields(message: Any, **values: Any) -> Any:
    """Set those of the fields that this distribution's type has."""
    for field, value in values.items():
        if hasattr(message, field):
            setattr(message, field, value)
    return message


def pose_of(stamped: Any) -> Pose:
    return messages.to_pose(stamped.pose.position, stamped.pose.orientation)


def are_finite(poses: Iterable[Any]) -> bool:
    return all(math.isfinite(value) for stamped in poses for value in pose_of(stamped))


def require_our_frame(poses: Iterable[Any], code: int | str = _TF_ERROR) -> None:
    """Raise TaskError for a pose in another frame than the map."""
    for frame in (stamped.header.frame_id for stamped in poses):
        if frame not in (messages.FRAME, ""):
            raise TaskError(f"the only frame is '{messages.FRAME}', not '{frame}'", code)


class TourServer(MotionServer[Tour]):
    """A server that plans its way to one pose or several."""

    stops: ClassVar[bool] = True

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

    def _make_task(self, goal: Any) -> Tour:
        poses = list(map(pose_of, self._poses(goal)))
        first, loops = getattr(goal, "goal_index", 0), getattr(goal, "number_of_loops", 0)
        return Tour(self._body, self._world, poses, first, loops, self._speed_limit, self.stops)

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
    """Serves NavigateToPose."""

    type_name, name = "NavigateToPose", NAVIGATION

    def _poses(self, goal: Any) -> list[Any]:
        return [goal.pose]


class NavigateThroughPosesServer(TourServer):
    """Serves NavigateThroughPoses. It drives on at each pose that has room around it."""

    type_name, name = "NavigateThroughPoses", "navigate_through_poses"
    stops = False

    def _code(self, error: TaskError) -> int:
        code = super()._code(error)
        return code + 100 if code in _PLANNER_CODES else code


class FollowWaypointsServer(TourServer):
    """Serves FollowWaypoints. It gives up at a miss, as with Navigation2's `stop_on_failure`."""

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


def _limits(goal: Any) -> tuple[float, bool]:
    avoids_walls = not getattr(goal, "disable_collision_checks", False)
    return messages.to_seconds(goal.time_allowance), avoids_walls


class SpinServer(MotionServer[Maneuver]):
    """Serves Spin."""

    type_name, name = "Spin", "spin"

    def _is_valid(self, goal: Any) -> bool:
        return math.isfinite(goal.target_yaw)

    def _make_task(self, goal: Any) -> Maneuver:
        return Turn(self._body, self._world, goal.target_yaw, *_limits(goal))

    def _feedback(self, task: Maneuver) -> Any:
        return self._type.Feedback(angular_distance_traveled=task.covered)


class DriveOnHeadingServer(MotionServer[Maneuver]):
    """Serves DriveOnHeading."""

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

    def _make_task(self, goal: Any) -> Maneuver:
        distance, speed = self._command(goal)
        return Straight(self._body, self._world, distance, *_limits(goal)).at(speed)

    def _feedback(self, task: Maneuver) -> Any:
        return self._type.Feedback(distance_traveled=abs(task.covered))


class BackUpServer(DriveOnHeadingServer):
    """Serves BackUp, which ignores the signs of the distance and the speed."""

    type_name, name = "BackUp", "backup"

    def _command(self, goal: Any) -> tuple[float, float]:
        return -abs(goal.target.x), -abs(goal.speed)


class _NotDockedError(TaskError):
    """Undocking off the dock. Navigation2 aborts that, and leaves the result untouched."""


class DockRobotServer(MotionServer[Docking]):
    """Serves DockRobot. The one dock has the id `dock`, and is of any type."""

    type_name, name = "DockRobot", "dock_robot"

    def _is_valid(self, goal: Any) -> bool:
        return are_finite([goal.dock_pose])

    def _check(self, goal: Any) -> None:
        if not goal.use_dock_id:
            require_our_frame([goal.dock_pose], "UNKNOWN")
        elif goal.dock_id != _DOCK_ID:
            problem = f"the only dock is '{_DOCK_ID}', not '{goal.dock_id}'"
            raise TaskError(problem, "DOCK_NOT_IN_DB")

    def _make_task(self, goal: Any) -> Docking:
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
    """Serves UndockRobot, by backing away to the staging pose."""

    type_name, name = "UndockRobot", "undock_robot"

    def _is_valid(self, goal: Any) -> bool:
        return True

    def _check(self, goal: Any) -> None:
        if not self._world.at_dock(self._body.pose):
            raise _NotDockedError("the robot is not docked")

    def _make_task(self, goal: Any) -> Maneuver:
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


_FURTHER_SERVERS: tuple[type[MotionServer[Any]], ...] = (
    NavigateThroughPosesServer,
    FollowWaypointsServer,
    SpinServer,
    BackUpServer,
    DriveOnHeadingServer,
    DockRobotServer,
    UndockRobotServer,
)


class Nav2Stack:
    """One robot's Navigation2 servers.

    With `on_demand`, only navigate_to_pose is served before it has a client. Each server takes
    eight DDS endpoints, and time on every spin of the executor.
    """

    def __init__(
        self, node: Node, body: Body, world: World, on_demand: bool, callbacks: CallbackGroup
    ) -> None:
        self.servers: list[MotionServer[Any]] = []
        self._node = node
        self._speed_limit = MAX_SPEED
        self._arguments = node, body, world, self.servers, lambda: self._speed_limit, callbacks
        self._limits = node.create_subscription(
            SpeedLimit, "speed_limit", self._take_limit, 10, callback_group=callbacks
        )
        self.servers.append(NavigateToPoseServer(*self._arguments))
        self._unserved = {
            f"{node.resolve_topic_name(kind.name)}/_action/status": kind
            for kind in _FURTHER_SERVERS
            if hasattr(nav2_msgs.action, kind.type_name)  # Humble has no docking.
        }
        self.serve_more(only_if_wanted=on_demand)
        # The planner knows the room as it is, so there is nothing to forget.
        self._services = [
            node.create_service(
                ClearEntireCostmap,
                f"{costmap}/clear_entirely_{costmap}",
                lambda _, response: response,
                callback_group=callbacks,
            )
            for costmap in ("local_costmap", "global_costmap")
        ]

    @property
    def busy(self) -> bool:
        return any(server.busy for server in self.servers)

    @property
    def route(self) -> list[Pose]:
        """Empty unless the robot is on its way to a pose."""
        planning = (each for each in self.servers if isinstance(each, TourServer))
        return [pose for server in planning for pose in server.route]

    def destroy(self) -> None:
        for server in self.servers:
            server.destroy()
        for service in self._services:
            self._node.destroy_service(service)
        self._node.destroy_subscription(self._limits)

    def _take_limit(self, message: Any) -> None:
        limit = message.speed_limit * (MAX_SPEED / 100 if message.percentage else 1)
        self._speed_limit = limit if limit > 0 else MAX_SPEED

    def serve_more(self, only_if_wanted: bool = True) -> None:
        for topic in list(self._unserved):
            if not only_if_wanted or self._node.count_subscribers(topic):
                self.servers.append(self._unserved.pop(topic)(*self._arguments))
