"""The leaves for Navigation2's docking server."""

from __future__ import annotations

from typing import Any, cast

from bt_mission.config.skills import DockingSettings
from bt_mission.engine.errors import Failed
from bt_mission.engine.node import Node
from bt_mission.engine.robot import RELATIVE, Place, Pose
from bt_mission.ros.leaves.base import FromField, ToField
from bt_mission.ros.leaves.calls import require_success
from bt_mission.skills import dock
from bt_mission.skills.nav2.base import Nav2Action
from bt_mission.skills.targets import PosePort, as_target


class DockingLeaf(Nav2Action):
    """A goal for the docking server. It sees to undocking by itself."""

    dock_type = ToField("dock_type", str, default=None, description="The dock's plugin.")
    success = FromField("success", bool, description="The result's `success`.")

    def bt_way_back(self, place: Place) -> Node | None:
        """Only the docking server can take the robot back onto a dock."""
        return Node.bt_way_back(self, place)


class DockRobot(dock.LeavesRobotDocked, DockingLeaf):
    """Drive onto a dock, with Navigation2's docking server. It does not wait for a full battery.

    The next leaf that drives undocks first.
    """

    bt_progress = (*DockingLeaf.bt_progress, "docked_at")
    type_name = dock.DOCK_ROBOT
    delegates = True
    target_ports = ("dock_pose",)
    bt_place_ports = ("dock_id", "dock_pose")

    use_dock_id = ToField("use_dock_id", bool, default=True, description="Else `dock_pose`.")
    dock_id = ToField("dock_id", str, default=None, description="A dock that the server knows.")
    dock_pose = PosePort(default=None, description="`x;y;yaw`, a pose, a key or a place.")
    max_staging_time = ToField(
        "max_staging_time", float, default=1000.0, description="Seconds for the drive there."
    )
    navigate_to_staging_pose = ToField(
        "navigate_to_staging_pose", bool, default=True, description="False if it is there."
    )
    num_retries = FromField("num_retries", int, description="How often the server tried again.")

    _visit: dock.Visit

    def usual_name(self) -> str:
        return (dock.docking_of(self) or DockingSettings).dock_action

    def bt_destination(self) -> tuple[str, Pose | None]:
        """With no pose, so that no plain drive is sent into the dock."""
        return Node.bt_destination(self)

    async def goal_fields(self) -> dict[str, Any]:
        if self.use_dock_id and self.dock_id:
            return self.fields()
        if self.use_dock_id or self.dock_pose is None:
            raise Failed('it needs a dock_id, or a dock_pose and use_dock_id="false"')
        pose, _ = await self.locate(as_target(self.dock_pose))
        return {**self.fields(), "dock_pose": self.stamped(pose)}

    async def send(self, fields: Any) -> None:
        visit = self._visit = dock.Visit.of(fields, self._undock_action())
        await dock.prepare_to_dock(self, visit)
        require_success(self.interface_name(), await super().send(fields))
        visit.has_begun = visit.has_arrived = True
        # On a drive back, this is a copy that the journal does not know.
        leaf = cast(DockRobot, self.tree.nodes[self.bt_index])
        leaf.docked_at = visit.dock_id, visit.dock_type, visit.undock_action

    def take_feedback(self, feedback: Any) -> None:
        self.feedback_message = self._visit.take_feedback(feedback)

    def _undock_action(self) -> str:
        """That of the same server."""
        name, settings = self.interface_name(), dock.docking_of(self) or DockingSettings
        if name != settings.dock_action and name.split("/")[-1] == "dock_robot":
            return name.removesuffix("dock_robot") + "undock_robot"
        return settings.undock_action


class UndockRobot(DockingLeaf):
    """Drive off a dock, with Navigation2's docking server. SUCCESS also if it was not on one."""

    bt_motion = RELATIVE
    type_name = dock.UNDOCK_ROBOT

    max_undocking_time = ToField(
        "max_undocking_time", float, default=30.0, description="Seconds until the server gives up."
    )

    def usual_name(self) -> str:
        return (dock.docking_of(self) or DockingSettings).undock_action

    async def send(self, fields: Any) -> None:
        send_fields = super().send

        async def send(dock_type: str) -> None:
            result = await send_fields({**fields, "dock_type": dock_type})
            require_success(self.interface_name(), result)

        await dock.undock(self, send, self.dock_type or "")
