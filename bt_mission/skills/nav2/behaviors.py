"""Navigation2's behavior server, and the clearing of its costmaps."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from bt_mission.engine.checking import Surroundings
from bt_mission.engine.errors import Failed
from bt_mission.engine.node import Node
from bt_mission.engine.ports import FilledText, Input
from bt_mission.engine.robot import RELATIVE, Place
from bt_mission.engine.status import Status
from bt_mission.engine.values import read_float
from bt_mission.ros.leaves.base import ServiceLeaf, ToField
from bt_mission.skills.nav2.base import IGNORED_TIMEOUT, Nav2Action
from bt_mission.skills.targets import in_degrees


class RelativeMotion(Nav2Action):
    """A motion by so much from where the robot stands. After a pause, only the rest is asked."""

    bt_progress = (*Nav2Action.bt_progress, "covered")
    bt_motion = RELATIVE
    # The field of the goal that says how far, and that of the feedback.
    amount_field: ClassVar[str] = "target.x"
    covered_field: ClassVar[str] = "distance_traveled"

    time_allowance = ToField(
        "time_allowance", float, default=10.0, description="Seconds until the server gives up."
    )
    disable_collision_checks = ToField(
        "disable_collision_checks", bool, default=False, description="From Kilted on."
    )

    covered = 0.0
    _covered_before = _amount = 0.0

    def on_start(self) -> Status:
        if self.bt_state is not Status.RUNNING:
            self.covered = 0.0
        self._covered_before = self.covered
        return super().on_start()

    def bt_way_back(self, place: Place) -> Node | None:
        """That is left to the tree's drives, which know the server for it."""
        return None

    async def goal_fields(self) -> dict[str, Any] | None:
        fields = self.fields()
        for path, value in fields.items():
            if not math.isfinite(value):
                raise Failed(f"the goal's '{path}' would be {value}")
        amount = fields[self.amount_field]
        self._amount = abs(amount)
        if self.covered and self.covered >= abs(amount):
            return None
        return {**fields, self.amount_field: math.copysign(abs(amount) - self.covered, amount)}

    def take_feedback(self, feedback: Any) -> None:
        self.covered = self._covered_before + abs(getattr(feedback, self.covered_field))
        self.feedback_message = f"{self.covered:.2f} of {self._amount:.2f}"


class Spin(RelativeMotion):
    """Turn on the spot, with Navigation2's behavior server."""

    type_name = "nav2_msgs/action/Spin"
    ros_name = "spin"
    amount_field, covered_field = "target_yaw", "angular_distance_traveled"

    spin_dist = ToField("target_yaw", float, default=1.57, description="Radians to the left.")
    is_recovery = Input(bool, default=True, description="Has no effect.")

    def bt_find_slips(self, around: Surroundings) -> None:
        super().bt_find_slips(around)
        for given in around.literals_in(self, self.bt_entries[Spin.spin_dist]):
            angle = read_float(str(given)) or 0.0
            # Two or three full turns can be meant, but hardly five.
            if abs(angle) >= 30:
                slip = in_degrees(angle, ", port 'spin_dist': the angle")
                around.slip(self, f"{slip} For so many turns, put a Spin in a Repeat.")


class BackUp(RelativeMotion):
    """Drive straight backwards, with Navigation2's behavior server."""

    type_name = "nav2_msgs/action/BackUp"
    ros_name = "backup"

    backup_dist = ToField("target.x", float, default=0.15, description="Metres.")
    backup_speed = ToField("speed", float, default=0.025, description="Metres per second.")


class DriveOnHeading(RelativeMotion):
    """Drive straight ahead, with Navigation2's behavior server."""

    type_name = "nav2_msgs/action/DriveOnHeading"
    ros_name = "drive_on_heading"

    dist_to_travel = ToField("target.x", float, default=0.15, description="Metres.")
    speed = ToField("speed", float, default=0.025, description="Metres per second.")


class ClearEntireCostmap(ServiceLeaf):
    """Make one of Navigation2's costmaps forget its obstacles."""

    bt_yields_to_trees = True
    bt_is_step = False
    type_name = "nav2_msgs/srv/ClearEntireCostmap"

    service_name = FilledText(
        str, description="Such as local_costmap/clear_entirely_local_costmap."
    )
    server_timeout = Input(float, default=None, description=IGNORED_TIMEOUT)

    def interface_name(self) -> str:
        return self.service_name

    def connect(self) -> None:
        interface = self.interface()
        if self.is_literal("service_name"):
            self.entity(interface)
