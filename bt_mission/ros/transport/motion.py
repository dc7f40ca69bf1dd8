"""The servers that move the robot. None of them starts while another's halted goal runs on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Protocol

from bt_mission.config.general import GoalSettings

MOTION_TYPES = frozenset(
    (
        "control_msgs/action/FollowJointTrajectory",
        "control_msgs/action/GripperCommand",
        "control_msgs/action/ParallelGripperCommand",
        "nav2_msgs/action/BackUp",
        "nav2_msgs/action/DockRobot",
        "nav2_msgs/action/DriveOnHeading",
        "nav2_msgs/action/FollowWaypoints",
        "nav2_msgs/action/NavigateThroughPoses",
        "nav2_msgs/action/NavigateToPose",
        "nav2_msgs/action/Spin",
        "nav2_msgs/action/UndockRobot",
    )
)
# Navigation2's servers of these drive by goals to the `navigate_to_pose` beside them.
DELEGATING_TYPES = frozenset(("nav2_msgs/action/DockRobot", "nav2_msgs/action/FollowWaypoints"))


class Server(Protocol):
    """The client of an action or a service, as the group sees it."""

    name: str
    # Before the configuration has its say.
    moves: bool


class ActionServer(Server, Protocol):
    """A `Server` whose goals can outlast a halt."""

    def may_be_moving(self, asked_at: float) -> bool: ...


class MotionGroup:
    """The servers that move the robot, by their type or by the configuration."""

    def __init__(
        self,
        settings: GoalSettings,
        full_names: Callable[[str], Iterable[str]],
        actions: Callable[[], Iterable[ActionServer]],
    ) -> None:
        self._added = {full for name in settings.motion for full in full_names(name)}
        self._exempt = {full for name in settings.not_motion for full in full_names(name)}
        self._actions = actions

    def __contains__(self, server: Server) -> bool:
        return (server.moves or server.name in self._added) and server.name not in self._exempt

    def blocker(self, server: Server, asked_at: float) -> str:
        """The name of another member whose halted goal holds back what was asked for then."""
        if server in self:
            for other in self._actions():
                if other is not server and other in self and other.may_be_moving(asked_at):
                    return other.name
        return ""
