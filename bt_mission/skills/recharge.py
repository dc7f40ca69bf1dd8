"""Going to the charger, and waiting there."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bt_mission.config.skills import BatterySettings, DockingSettings, NavigationSettings
from bt_mission.engine.checking import Surroundings, TargetForm
from bt_mission.engine.coroutines import next_tick
from bt_mission.engine.errors import Failed
from bt_mission.engine.ports import FilledText, Input
from bt_mission.engine.robot import ERRAND
from bt_mission.engine.status import Status
from bt_mission.skills.battery import BatteryReader, fraction_problems
from bt_mission.skills.dock import (
    DOCK_ROBOT,
    connect_undocking,
    dock_robot,
    docking_of,
    leave_dock,
)
from bt_mission.skills.navigation import NavigationLeaf
from bt_mission.skills.targets import ONE_TARGET, target_problems


class Recharge(NavigationLeaf):
    """Drive to the dock, and wait there until the battery holds `until` or says that it is full.

    With `docking` in the configuration, Navigation2's docking server takes the robot onto the dock,
    and off it again.

    FAILURE if the charge is unknown, or does not rise for `battery.charge_timeout` seconds.
    """

    bt_progress = (*NavigationLeaf.bt_progress, "is_charged")
    bt_motion = ERRAND

    target_ports = bt_place_ports = ("dock",)

    is_charged = False

    until = Input(float, default=0.8, description="The charge to wait for, from 0 to 1.")
    dock = FilledText[Any](
        default="dock", description="Where to charge; as ApproachObject's target."
    )

    @classmethod
    def bt_check(
        cls, attributes: Mapping[str, str], children: Sequence[tuple[str, str]]
    ) -> Iterable[str]:
        yield from fraction_problems("until", attributes.get("until"))
        yield from target_problems(attributes, "dock")

    @classmethod
    def bt_targets(cls) -> Mapping[str, TargetForm]:
        def read(dock: Any) -> list[Any]:
            # The default may stand for the docking server's own dock, which is no place.
            return [each for each in ONE_TARGET.read(dock) if each != Recharge.dock.default]

        return {"dock": TargetForm(read)}

    def literal_targets(self, port_name: str, around: Surroundings) -> list[Any]:
        docking, given = around.settings.get(DockingSettings), self.bt_entries[Recharge.dock].value
        if docking and docking.dock_id and given == Recharge.dock.default:
            return []
        return super().literal_targets(port_name, around)

    def connect(self) -> None:
        BatteryReader(self)
        if docking := docking_of(self):
            tracker = self.use_action(DOCK_ROBOT, docking.dock_action)
            tracker.delegates_to(self.tree.settings(NavigationSettings).action)
            connect_undocking(self)
        else:
            super().connect()

    def on_start(self) -> Status:
        if self.bt_state is not Status.RUNNING:
            self.is_charged = False
        return super().on_start()

    async def run(self) -> None:
        wanted = self.until
        if problems := fraction_problems("until", wanted):
            raise Failed(problems[0])
        if not self.is_charged:
            await self._go_to_dock()
            try:
                await self._charge(wanted)
            finally:
                self.feedback_message = ""
            self.is_charged = True
        await leave_dock(self)

    async def _go_to_dock(self) -> None:
        docking = docking_of(self)
        if docking is None:
            pose, _ = await self.locate(self.dock)
            return await self.drive(pose)
        goal = {"dock_type": docking.dock_type, "max_staging_time": docking.max_staging_time}
        if docking.dock_id and self.dock == Recharge.dock.default:
            goal |= {"dock_id": docking.dock_id}
        else:
            pose, _ = await self.locate(self.dock)
            stamped = pose.stamped_fields(self.tree.settings(NavigationSettings).frame)
            goal |= {"use_dock_id": False, "dock_pose": stamped}
        await dock_robot(self, docking, goal)

    async def _charge(self, wanted: float) -> None:
        battery, now = BatteryReader(self), self.tree.now
        patience = self.tree.settings(BatterySettings).charge_timeout
        highest, rose_at = -1.0, now()
        while True:
            level = battery.level()
            if level is None:
                self.feedback_message = battery.waiting_message
            elif level >= wanted or battery.says("FULL"):
                return
            elif level > highest:
                highest, rose_at = level, now()
                self.feedback_message = f"charging: {level:.0%} of {wanted:.0%}"
            elif now() - rose_at > patience:
                raise Failed(f"the battery has not charged beyond {highest:.0%} in {patience:g} s")
            await next_tick()
