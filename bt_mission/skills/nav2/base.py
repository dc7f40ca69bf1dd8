"""What the leaves for Navigation2's actions share."""

from __future__ import annotations

from typing import Any, ClassVar

from bt_mission.config.skills import NavigationSettings
from bt_mission.engine.errors import Failed
from bt_mission.engine.ports import FilledText, Input, Output
from bt_mission.messages.interfaces import fields_of
from bt_mission.messages.poses import Pose2D
from bt_mission.ros.leaves.base import ActionLeaf, ToField
from bt_mission.ros.leaves.calls import GoalFailed
from bt_mission.skills.dock import connect_undocking
from bt_mission.skills.navigation import NavigationLeaf

IGNORED_TIMEOUT = "Has no effect: the configuration's `timeouts` apply."


class Nav2Action(NavigationLeaf, ActionLeaf):
    """A goal that moves the base. The installed type decides which fields there are."""

    bt_yields_to_trees = True
    # The server drives by sending NavigateToPose goals of its own.
    delegates: ClassVar[bool] = False

    server_name = FilledText(
        str, default=None, description="The action, if not Navigation2's usual."
    )
    server_timeout = Input(float, default=None, description=IGNORED_TIMEOUT)
    error_code_id = Output(int, description="The result's `error_code`; 0 if there is none.")
    error_msg = Output(str, description="The server's message, or else why the leaf failed.")

    def interface_name(self) -> str:
        return self.server_name or self.usual_name()

    def usual_name(self) -> str:
        """The action's name, unless `server_name` gives another."""
        return self.ros_name

    def entity(self, interface: Any) -> Any:
        tracker = super().entity(interface)
        if self.delegates:
            tracker.delegates_to(self.tree.settings(NavigationSettings).action)
        return tracker

    def connect(self) -> None:
        interface = self.interface()
        if self.is_literal("server_name"):
            self.entity(interface)
        for port in self._ports_without_field():
            if self.is_literal(port.name):
                self._require_default(port)
        connect_undocking(self)

    def fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = super().fields()
        for port in self._ports_without_field():
            self._require_default(port)
            fields.pop(port.path, None)
        return fields

    def _ports_without_field(self) -> list[ToField[Any]]:
        known = fields_of(self.interface().Goal)
        ports = (port for port in self.bt_ports.values() if isinstance(port, ToField))
        return [port for port in ports if port.path.partition(".")[0] not in known]

    def _require_default(self, port: ToField[Any]) -> None:
        if getattr(self, port.attribute) != port.default:
            raise ValueError(
                f"port '{port.name}' cannot be honoured: "
                f"the installed {self.type_name} has no field '{port.path}'"
            )

    def stamped(self, pose: Pose2D) -> dict[str, Any]:
        """The fields of a PoseStamped, in the navigation frame unless the pose names another."""
        return pose.stamped_fields(self.tree.settings(NavigationSettings).frame)

    async def goal_fields(self) -> dict[str, Any] | None:
        """The goal's fields, or None if nothing is left to do. Asked at each start and resume."""
        return self.fields()

    async def run(self) -> None:
        self.error_code_id, self.error_msg = 0, ""
        try:
            if (fields := await self.goal_fields()) is not None:
                if self.delegates and not self.is_literal("server_name"):
                    self.entity(self.interface())
                await self.send(fields)
        except (Failed, ValueError) as failure:
            result = failure.result if isinstance(failure, GoalFailed) else None
            self.error_code_id = getattr(result, "error_code", 0)
            self.error_msg = getattr(result, "error_msg", "") or str(failure)
            raise
