"""Moving an arm to named postures, through a joint trajectory controller."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from bt_mission.config.skills import ArmSettings
from bt_mission.engine.checking import Surroundings
from bt_mission.engine.errors import Failed, suggest
from bt_mission.engine.ports import FilledText, Input
from bt_mission.engine.robot import STAYS
from bt_mission.ros.leaves.base import ActionLeaf, Expected, FromField


def _no_posture(name: str, postures: Iterable[str]) -> str:
    return f"'{name}' is not one of arm.postures.{suggest(name, postures)}"


class MoveJoints(ActionLeaf):
    """Move an arm to a posture of the configuration, straight in joint space and unplanned.

    FAILURE if a joint ends further than `arm.tolerance` from its position, as when the arm is
    blocked. A halt cancels the motion.
    """

    bt_yields_to_trees = True
    bt_motion = STAYS
    type_name = "control_msgs/action/FollowJointTrajectory"
    succeeds_if = Expected(error_code=0)

    posture = FilledText(str, description="One of `arm.postures`.")
    duration = Input(float, default=None, description="Seconds; unless given, `arm.duration`.")
    server_name = FilledText(
        str, default=None, description="The action; unless given, `arm.action`."
    )
    error_code_id = FromField("error_code", int, description="The result's `error_code`.")
    error_msg = FromField("error_string", str, description="The controller's message.")

    _feedback: Any = None

    def interface_name(self) -> str:
        return self.server_name or self.tree.settings(ArmSettings).action

    def connect(self) -> None:
        interface = self.interface()
        if self.is_literal("server_name"):
            self.entity(interface)
        if self.is_literal("posture"):
            self._positions()

    def bt_find_slips(self, around: Surroundings) -> None:
        if arm := around.settings.get(ArmSettings):
            for name in around.literals_in(self, self.bt_entries[MoveJoints.posture]):
                if str(name) not in arm.postures:
                    around.slip(self, f", port 'posture': {_no_posture(str(name), arm.postures)}")

    def _positions(self) -> dict[str, float]:
        name, postures = self.posture, self.tree.settings(ArmSettings).postures
        if name not in postures:
            raise ValueError(_no_posture(name, postures))
        return postures[name]

    def fields(self) -> dict[str, Any]:
        arm, positions = self.tree.settings(ArmSettings), self._positions()
        duration = arm.duration if self.duration is None else self.duration
        if not 0 < duration < math.inf:
            raise Failed(f"port 'duration' must be more than 0 seconds, not {duration:g}")
        point = {
            "positions": list(positions.values()),
            "velocities": [0.0] * len(positions),
            "time_from_start": duration,
        }
        tolerances = [{"name": joint, "position": arm.tolerance_of(joint)} for joint in positions]
        # Without a tolerance the controller succeeds wherever the arm is, and without a time for
        # it, it waits for ever.
        return {
            "trajectory": {"joint_names": list(positions), "points": [point]},
            "goal_tolerance": tolerances,
            "goal_time_tolerance": arm.settle_time,
        }

    def take_feedback(self, feedback: Any) -> None:
        self._feedback = feedback

    async def run(self) -> None:
        self._feedback = None
        await super().run()
        if self._feedback is not None:
            self._require_arrival(self._feedback)

    def _require_arrival(self, feedback: Any) -> None:
        """For a controller that ignores a goal's tolerances, as older ones do."""
        arm, positions = self.tree.settings(ArmSettings), self._positions()
        reported = (feedback.joint_names, feedback.desired.positions, feedback.actual.positions)
        for joint, desired, actual in zip(*reported, strict=False):
            tolerance = arm.tolerance_of(joint)
            if joint not in positions or not tolerance:
                continue
            wanted = positions[joint]
            # The last feedback is a little older than the result, so only a clear miss counts.
            was_due = _angle_between(desired, wanted) <= tolerance
            if was_due and _angle_between(actual, wanted) > 2 * tolerance:
                raise Failed(f"the joint '{joint}' stopped at {actual:.3f}, not at {wanted:g}")


def _angle_between(one: float, other: float) -> float:
    """A continuous joint may be whole turns away from its position."""
    return abs(math.remainder(one - other, math.tau))
