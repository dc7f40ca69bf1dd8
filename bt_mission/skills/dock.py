"""Getting onto a charger and off it again, through Navigation2's docking server."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary, ref

from bt_mission.config.schema import Positive
from bt_mission.engine.node import Node
from bt_mission.ros.leaves.calls import GoalFailed, connections_of, require_success, send_goal
from bt_mission.ros.messages.codes import constant_name
from bt_mission.ros.messages.interfaces import interface_type
from bt_mission.ros.settings import RosName

DOCK_ROBOT, UNDOCK_ROBOT = "nav2_msgs/action/DockRobot", "nav2_msgs/action/UndockRobot"

# For each mission node, the tree that has seen the robot off the dock. Any other must ask the
# server, since a halted Recharge, an earlier process or a person may have left it there.
_undocked_for: WeakKeyDictionary[Any, ref[Any]] = WeakKeyDictionary()


@dataclass(frozen=True)
class DockingSettings:
    """With this section, Recharge uses Navigation2's docking server, and drives undock first."""

    # Required, as the server cannot otherwise undock a robot that it has not docked itself.
    dock_type: str
    """The name of the dock's plugin. It must be a charging dock."""
    dock_id: str = ""
    """A dock in the server's database. Without it, the place `dock` is sent."""
    dock_action: RosName = "dock_robot"
    """A nav2_msgs/action/DockRobot server."""
    undock_action: RosName = "undock_robot"
    """A nav2_msgs/action/UndockRobot server."""
    max_staging_time: Positive = 1000.0
    """Seconds for the drive to the dock."""
    max_undocking_time: Positive = 30.0
    """Seconds for leaving the dock."""


def docking_of(leaf: Node) -> DockingSettings | None:
    """None if the configuration has no `docking`."""
    settings: DockingSettings | None = leaf.tree.bt_settings.get(DockingSettings)
    return settings


def connect_undocking(leaf: Node) -> None:
    if docking := docking_of(leaf):
        connections_of(leaf).action(interface_type(UNDOCK_ROBOT, "action"), docking.undock_action)


def note_docking(leaf: Node) -> None:
    _undocked_for.pop(connections_of(leaf), None)


def note_undocked(leaf: Node) -> None:
    _undocked_for[connections_of(leaf)] = ref(leaf.tree)


def phase(feedback: Any) -> str:
    return "docking: " + constant_name(feedback, feedback.state).lower().replace("_", " ")


async def enter_dock(leaf: Node, docking: DockingSettings, dock: dict[str, Any]) -> None:
    """`dock` is the goal's fields that say which. The server leaves a docked robot where it is."""

    def report(feedback: Any) -> None:
        leaf.feedback_message = phase(feedback)

    note_docking(leaf)
    goal = {"dock_type": docking.dock_type, "max_staging_time": docking.max_staging_time, **dock}
    result = await send_goal(DOCK_ROBOT, docking.dock_action, goal, on_feedback=report)
    require_success(docking.dock_action, result)


async def leave_dock(leaf: Node) -> None:
    """Awaited before every drive. Does nothing without `docking`, or once the robot is off."""
    docking = docking_of(leaf)
    if docking is None or _undocked_for.get(connections_of(leaf)) is ref(leaf.tree):
        return
    goal = {"dock_type": docking.dock_type, "max_undocking_time": docking.max_undocking_time}
    try:
        require_success(
            docking.undock_action, await send_goal(UNDOCK_ROBOT, docking.undock_action, goal)
        )
    except GoalFailed as failure:
        if not says_not_docked(failure):
            reason = f"the robot may still be on its dock: {failure}"
            raise GoalFailed(reason, failure.result, failure.aborted) from None
    note_undocked(leaf)


def says_not_docked(failure: GoalFailed) -> bool:
    """The server then aborts with an untouched result. For any fault it clears `success`."""
    result = failure.result
    return bool(failure.aborted and result and result.success and not result.error_code)
