"""What the servers that move the base share."""

import math
from collections.abc import Iterable
from typing import Any, ClassVar

import nav2_msgs.action
from rclpy.node import Node

from bt_mission.sim import messages
from bt_mission.sim.body import Body
from bt_mission.sim.geometry import Pose
from bt_mission.sim.servers import TaskServer, TaskT
from bt_mission.sim.tasks import TaskError
from bt_mission.sim.world import World

_TF_ERROR = 202  # The planner's


class MotionServer(TaskServer[TaskT]):
    """A new goal aborts the running one, at whichever of its `group` that is."""

    type_name: ClassVar[str]
    name: ClassVar[str]

    def __init__(
        self, node: Node, body: Body, world: World, group: Iterable["MotionServer[Any]"]
    ) -> None:
        self._type = getattr(nav2_msgs.action, self.type_name)
        super().__init__(node, self._type, self.name)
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
    for frame in (stamped.header.frame_id for stamped in poses):
        if frame not in (messages.FRAME, ""):
            raise TaskError(f"the only frame is '{messages.FRAME}', not '{frame}'", code)
