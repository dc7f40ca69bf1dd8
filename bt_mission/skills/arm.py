"""Moving an arm to named postures, through a joint trajectory controller."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any

from bt_mission.config.schema import Converted, MapOf, Number, Positive
from bt_mission.engine.errors import Failed, suggest
from bt_mission.engine.node import Surroundings
from bt_mission.engine.ports import FilledText, Input
from bt_mission.ros.leaves.field_ports import FromField
from bt_mission.ros.leaves.interface import ActionLeaf
from bt_mission.ros.leaves.success import Expected
from bt_mission.ros.settings import RosName


def _with_joints(posture: dict[str, float]) -> dict[str, float]:
    if not posture:
        raise ValueError("a posture needs at least one 'joint: position'")
    return posture


_Posture = Annotated[dict[str, float], Converted(MapOf(Number()), _with_joints)]


@dataclass(frozen=True)
class ArmSettings:
    """The controller and the postures for MoveJoints."""

    action: RosName = "joint_trajectory_controller/follow_joint_trajectory"
    """A control_msgs/action/FollowJointTrajectory server."""
    duration: Positive = 5.0
    """Seconds for a motion, unless the leaf gives its own."""
    postures: dict[str, _Posture] = field(default_factory=dict)
    """Postures by name. Each maps joints to positions, in radians or metres."""


def _no_posture(name: str, postures: Iterable[str]) -> str:
    return f"'{name}' is not one of arm.postures.{suggest(name, postures)}"


class MoveJoints(ActionLeaf):
    """Move an arm to a posture of the configuration, straight in joint space and unplanned.

    A result whose `error_code` is not 0 is FAILURE. A halt cancels the motion.
    """

    bt_gives_way = True
    type_name = "control_msgs/action/FollowJointTrajectory"
    succeeds_if = Expected(error_code=0)

    posture = FilledText(str, description="One of `arm.postures`.")
    duration = Input(float, default=None, description="Seconds; unless given, `arm.duration`.")
    server_name = FilledText(
        str, default=None, description="The action; unless given, `arm.action`."
    )
    error_code_id = FromField("error_code", int, description="The result's `error_code`.")
    error_msg = FromField("error_string", str, description="The controller's message.")

    def interface_name(self) -> str:
        return self.server_name or self.tree.settings(ArmSettings).action

    def connect(self) -> None:
        interface = self.interface()
        if self.is_literal("server_name"):
            self.entity(interface)
        if self.is_literal("posture"):
            self._positions()

    def bt_warnings(self, around: Surroundings) -> Iterator[str]:
        arm = around.settings.get(ArmSettings)
        if arm and self.is_literal("posture") and self.posture not in arm.postures:
            yield f"port 'posture': {_no_posture(self.posture, arm.postures)}"

    def _positions(self) -> dict[str, float]:
        name, postures = self.posture, self.tree.settings(ArmSettings).postures
        if name not in postures:
            raise ValueError(_no_posture(name, postures))
        return postures[name]

    def fields(self) -> dict[str, Any]:
        positions, duration = self._positions(), self.duration
        if duration is None:
            duration = self.tree.settings(ArmSettings).duration
        if not 0 < duration < math.inf:
            raise Failed(f"port 'duration' must be more than 0 seconds, not {duration:g}")
        point = {
            "positions": list(positions.values()),
            "velocities": [0.0] * len(positions),
            "time_from_start": duration,
        }
        return {"trajectory": {"joint_names": list(positions), "points": [point]}}
