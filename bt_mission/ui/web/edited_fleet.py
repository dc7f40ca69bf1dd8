"""The console's robots, as the editor needs to know them."""

from __future__ import annotations

from bt_mission.protocol.jobs import Job
from bt_mission.ui.web.access import ApiError
from bt_mission.ui.web.api import RobotGateway
from bt_mission.ui.web.editor.publishing import RobotState
from bt_mission.ui.web.robot_view import RobotView


class EditedFleet:
    """The editor's `Fleet`, over the console's connection. It only reads."""

    def __init__(self, robots: RobotGateway) -> None:
        self._robots = robots

    async def states(self) -> list[RobotState]:
        ros = self._robots.ros
        return await ros.call(lambda finish: finish(list(map(_state_of, ros.views.values()))))

    async def unfinished_jobs(self, robot: str) -> list[Job] | None:
        try:
            jobs = await self._robots.jobs(self._robots.one(robot), 0)
        except ApiError:
            return None
        return [job for job in jobs if not job.finished]

    def cells(self, robot: str) -> bytes:
        plan = self._robots.one(robot).sensors.plan
        return plan.cells if plan else b""


def _state_of(view: RobotView) -> RobotState:
    pose, plan = view.sensors.pose, view.sensors.plan
    queue = None if view.robot.silent else view.robot.queue
    return RobotState(
        view.robot.namespace,
        pose["at"][:3] if pose and pose["live"] and pose["exact"] else None,
        view.sensors.frame,
        plan.info if plan else None,
        queue.library if queue else None,
        queue.problems if queue else (),
    )
