"""Which dock the robot is at, and getting off it, through Navigation2's docking server."""

from __future__ import annotations

import math
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any
from weakref import ref

from bt_mission.config.skills import DockingSettings, NavigationSettings
from bt_mission.engine.coroutines import until
from bt_mission.engine.errors import Failed
from bt_mission.engine.node import Node
from bt_mission.engine.tree import Tree
from bt_mission.messages.interfaces import constant_name, error_name
from bt_mission.ros.leaves.base import RosLeaf
from bt_mission.ros.leaves.calls import GoalFailed, connections_of, require_success, send_goal
from bt_mission.skills.battery import BatteryReader

DOCK_ROBOT, UNDOCK_ROBOT = "nav2_msgs/action/DockRobot", "nav2_msgs/action/UndockRobot"

# Sends an UndockRobot goal with that `dock_type`. Raises GoalFailed.
SendUndock = Callable[[str], Awaitable[None]]


@dataclass
class Visit:
    """One DockRobot goal, and how far the robot has got with it."""

    # Empty for a dock that was given by its pose.
    dock_id: str
    # May be empty. With an id, the server takes the type from its database.
    dock_type: str
    undock_action: str
    # Whether the robot has left the staging pose for the dock.
    has_begun: bool = False
    has_arrived: bool = False
    # The goal's `dock_pose`, for a dock that has no id.
    pose: Any = None

    @classmethod
    def of(cls, goal: Mapping[str, Any], undock_action: str) -> Visit:
        """The visit that a goal with these fields begins."""
        dock_type = goal.get("dock_type", "")
        if goal.get("use_dock_id", True):
            return cls(goal["dock_id"], dock_type, undock_action)
        return cls("", dock_type, undock_action, pose=goal["dock_pose"])

    def take_feedback(self, feedback: Any) -> str:
        """Note the goal's phase, and give it in words."""
        if feedback.state >= feedback.CONTROLLING:
            self.has_begun = True
        return "docking: " + constant_name(feedback, feedback.state).lower().replace("_", " ")


class DockState:
    """What a mission node knows of the robot and its docks. It lasts from job to job."""

    def __init__(self) -> None:
        self.last_visit: Visit | None = None
        # The steady time at which the server last drove the robot off a dock.
        self.undocked_at = -math.inf
        # The tree that has seen the robot off its dock. Any other must ask the server, since an
        # earlier process or a person may have left it there.
        self.undocked_for: ref[Tree] | None = None

    @property
    def visit(self) -> Visit | None:
        """The visit that has taken the robot to a dock, or part of the way onto it."""
        last = self.last_visit
        return last if last and last.has_begun else None


class LeavesRobotDocked(Node):
    """A leaf that ends on a dock. It keeps that in the journal, for a run that is resumed."""

    # The visit's dock_id, dock_type and undock_action, until the robot has undocked.
    docked_at: tuple[str, str, str] | None = None

    def bt_restored(self) -> None:
        super().bt_restored()
        if self.docked_at is not None and "connections" in self.tree.resources:
            state = dock_state_of(self)
            if state.last_visit is None and state.undocked_for is None:
                state.last_visit = Visit(*self.docked_at, has_begun=True, has_arrived=True)


def dock_state_of(leaf: Node) -> DockState:
    """What the leaf's mission node knows of the docks."""
    return connections_of(leaf).kept(DockState, DockState)


def docking_of(leaf: Node) -> DockingSettings | None:
    """The configuration's `docking`, or None if it has none."""
    settings: DockingSettings | None = leaf.tree.bt_settings.get(DockingSettings)
    return settings


def connect_undocking(leaf: RosLeaf) -> None:
    """Make at load what `leave_dock` will need."""
    if docking := docking_of(leaf):
        leaf.use_action(UNDOCK_ROBOT, docking.undock_action)
        BatteryReader(leaf)


async def prepare_to_dock(leaf: Node, visit: Visit) -> None:
    """Awaited before a DockRobot goal, whose server would drive away from another dock as it is."""
    state = dock_state_of(leaf)
    current = state.visit
    if current is None:
        can_stay = _is_charger(leaf, visit) and not BatteryReader(leaf).says("DISCHARGING")
    elif (current.dock_id, current.pose) == (visit.dock_id, visit.pose):
        # The server leaves a robot where it is only on a charger.
        can_stay = _is_charger(leaf, visit) or not current.has_arrived
        visit.has_begun = can_stay
    else:
        can_stay = False
    if not can_stay:
        await leave_dock(leaf)
    state.last_visit, state.undocked_for = visit, None


async def dock_robot(leaf: Node, docking: DockingSettings, goal: dict[str, Any]) -> None:
    """Send a DockRobot goal to the configured server, and wait until the robot is on the dock."""
    visit = Visit.of(goal, docking.undock_action)

    def report(feedback: Any) -> None:
        leaf.feedback_message = visit.take_feedback(feedback)

    await prepare_to_dock(leaf, visit)
    result = await send_goal(DOCK_ROBOT, docking.dock_action, goal, on_feedback=report)
    require_success(docking.dock_action, result)
    visit.has_begun = visit.has_arrived = True


def _is_charger(leaf: Node, visit: Visit) -> bool:
    """Whether the dock is known to be the configuration's charger, or one of its type."""
    docking = docking_of(leaf)
    if docking is None:
        return False
    if visit.dock_id and visit.dock_id == docking.dock_id:
        return True
    return visit.dock_type == docking.dock_type


async def leave_dock(leaf: Node) -> None:
    """Awaited before every drive: undock, if the robot may be on a dock. Raises GoalFailed."""
    state, docking = dock_state_of(leaf), docking_of(leaf)
    if state.visit is not None:
        action = state.visit.undock_action
    elif docking is not None and (state.undocked_for != ref(leaf.tree) or _is_charging(leaf)):
        action = docking.undock_action
    else:
        return
    seconds = (docking or DockingSettings).max_undocking_time

    async def send(dock_type: str) -> None:
        goal = {"dock_type": dock_type, "max_undocking_time": seconds}
        require_success(action, await send_goal(UNDOCK_ROBOT, action, goal))

    try:
        await undock(leaf, send)
    except GoalFailed as failure:
        reason = f"the robot may still be on its dock: {failure}"
        raise GoalFailed(reason, failure.result, failure.aborted) from None


async def undock(leaf: Node, send: SendUndock, dock_type: str = "") -> None:
    """Get the robot off whichever dock it is on, if any. Raises GoalFailed."""
    state, docking = dock_state_of(leaf), docking_of(leaf)
    has_moved = await _undock_as_known(leaf, send, dock_type)
    if not has_moved and docking is not None:
        await until(BatteryReader(leaf).is_settled)
        if _is_charging(leaf):
            has_moved = await _undock_from_charger(leaf, send, docking)
    if has_moved:
        state.undocked_at = time.monotonic()
    state.last_visit, state.undocked_for = None, ref(leaf.tree)
    for node in leaf.tree.nodes:
        if isinstance(node, LeavesRobotDocked) and node.docked_at is not None:
            node.docked_at = None


async def _undock_as_known(leaf: Node, send: SendUndock, dock_type: str) -> bool:
    """Undock by the dock's type. False if the server says that the robot is not docked.

    The server asks only the plugin of the type that the goal names. Given none, it takes the type
    that it last docked at, or its only one.
    """
    visit, docking = dock_state_of(leaf).visit, docking_of(leaf)
    charger = docking.dock_type if docking else ""
    if visit is None:
        types = [dock_type] if dock_type else ["", charger]
    elif visit.dock_id and visit.has_arrived:
        types = ["", dock_type or visit.dock_type or charger]
    else:
        types = [visit.dock_type, dock_type or charger or visit.dock_type]
    types = list(dict.fromkeys(types))
    for each in types:
        try:
            if await _ask_to_undock(send, each):
                return True
            break
        except GoalFailed as failure:
            # The server remembers no type from a docking that did not succeed.
            may_go_on = each != types[-1] or (visit is not None and not visit.has_arrived)
            if error_name(failure.result) != "DOCK_NOT_VALID" or not may_go_on:
                raise
    # The charger's plugin knows nothing of another dock, so a guess at the type proves nothing.
    was_guess = bool(charger) and each == charger and not dock_type
    if not was_guess or visit is None or not visit.has_arrived:
        return False
    if not (_is_charger(leaf, visit) or _is_charging(leaf)):
        raise GoalFailed(
            f"the docking server has forgotten the type of the dock '{visit.dock_id}'. "
            "Give DockRobot or UndockRobot its dock_type"
        )
    return False


async def _ask_to_undock(send: SendUndock, dock_type: str) -> bool:
    """False if the server says that the robot is not docked."""
    try:
        await send(dock_type)
    except GoalFailed as failure:
        # It then aborts with an untouched result. For any fault it clears `success`.
        result = failure.result
        if failure.aborted and result.success and not result.error_code:
            return False
        raise
    return True


def _is_charging(leaf: Node) -> bool:
    """A battery may go on saying so for a while after an undocking, and that does not count."""
    if docking_of(leaf) is None:
        return False
    battery = BatteryReader(leaf)
    is_news = battery.history.off_charger_at >= dock_state_of(leaf).undocked_at
    return is_news and battery.is_on_charger()


async def _undock_from_charger(leaf: Node, send: SendUndock, docking: DockingSettings) -> bool:
    """For a server that denies the dock, as it does until it has itself docked the robot.

    It is told to dock where the robot stands, which takes no drive.
    """
    here = {"header": {"frame_id": leaf.tree.settings(NavigationSettings).robot_frame}}
    goal = {
        "use_dock_id": False,
        "dock_pose": here,
        "dock_type": docking.dock_type,
        "navigate_to_staging_pose": False,
    }
    denial = "its battery is charging, but the docking server says that it is not docked"
    try:
        require_success(docking.dock_action, await send_goal(DOCK_ROBOT, docking.dock_action, goal))
    except Failed as failure:
        result = failure.result if isinstance(failure, GoalFailed) else None
        # Some batteries say that they are full wherever the robot is.
        if error_name(result) == "FAILED_TO_DETECT_DOCK" and BatteryReader(leaf).says("FULL"):
            dock_state_of(leaf).undocked_at = time.monotonic()
            return False
        raise GoalFailed(f"{denial}, and {failure}", result) from None
    if not await _ask_to_undock(send, docking.dock_type):
        raise GoalFailed(denial)
    return True
