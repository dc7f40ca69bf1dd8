"""Watching and recharging the battery."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from bt_mission.config.schema import Positive
from bt_mission.engine.coroutines import next_tick
from bt_mission.engine.errors import Failed
from bt_mission.engine.leaves import Action, AsksAgain
from bt_mission.engine.node import Node, Surroundings
from bt_mission.engine.ports import FilledText, Input, Output
from bt_mission.engine.status import Status
from bt_mission.ros.leaves.calls import connections_of
from bt_mission.ros.messages.interfaces import interface_type
from bt_mission.ros.settings import Qos, RosName
from bt_mission.skills.dock import (
    DOCK_ROBOT,
    DockingSettings,
    connect_undocking,
    docking_of,
    enter_dock,
    leave_dock,
)
from bt_mission.skills.navigation import NavigationLeaf
from bt_mission.skills.places import NavigationSettings
from bt_mission.skills.targets import target_problems

# `percentage` is a float32, in which 0.7 is a little less than 0.7.
_DIGITS = 6


@dataclass(frozen=True)
class BatterySettings:
    """Where CheckBattery and Recharge get the charge from."""

    topic: RosName = "battery_state"
    """A sensor_msgs/msg/BatteryState topic."""
    scale: Literal["fraction", "percent"] = "fraction"
    """What the message's `percentage` holds: 0 to 1, or 0 to 100."""
    max_age: Positive = 5.0
    """Seconds of ROS time after which a reading is stale."""
    charge_timeout: Positive = 600.0
    """Recharge fails if the charge does not rise for this many seconds."""
    qos: Qos = field(default_factory=Qos)
    """The subscription's quality of service."""


class BatteryReader:
    """The battery's charge, as far as it can be trusted."""

    def __init__(self, leaf: Node) -> None:
        connections = connections_of(leaf)
        self._settings = leaf.tree.settings(BatterySettings)
        self._reader = connections.reader(
            interface_type("sensor_msgs/msg/BatteryState", "msg"),
            self._settings.topic,
            self._settings.qos,
        )
        self._reader.max_age = self._settings.max_age
        self._patience = connections.config.timeouts.server
        self._first_asked: float | None = None
        self.waiting_message = f"waiting for the first reading on '{self._reader.name}'"

    def level(self) -> float | None:
        """From 0 to 1; None while the first reading may still come. Raises Failed if unknown."""
        reader, settings = self._reader, self._settings
        if reader.message is None:
            self._first_asked = self._first_asked or time.monotonic()
            if time.monotonic() - self._first_asked < self._patience:
                return None
            raise Failed(f"no battery reading on '{reader.name}': {reader.diagnose()}")
        if reader.age() > settings.max_age:
            raise Failed(
                f"the battery reading on '{reader.name}' is stale: "
                f"older than battery.max_age, {settings.max_age:g} s"
            )
        reported: float = reader.message.percentage
        if math.isnan(reported):
            raise Failed(f"the battery's charge is unknown: '{reader.name}' reports NaN")
        full = 100 if settings.scale == "percent" else 1
        if not 0 <= round(reported / full, _DIGITS) <= 1:
            hint = "; set battery.scale: percent" if full == 1 and 1 < reported <= 100 else ""
            raise Failed(
                f"'{reader.name}' reports {reported:.4g}, outside the scale 0 to {full}{hint}"
            )
        return round(reported / full, _DIGITS)

    def says_full(self) -> bool:
        state = self._reader.message
        return bool(state.power_supply_status == state.POWER_SUPPLY_STATUS_FULL)


def _fraction_problems(port: str, given: Any) -> list[str]:
    with suppress(ValueError, TypeError):
        if not 0 <= float(given) <= 1:
            return [f"port '{port}' is a fraction from 0 to 1, not {given}; 20 % is 0.2"]
    return []


class CheckBattery(AsksAgain, Action):
    """SUCCESS if the battery holds at least `min`. An unknown or stale charge is FAILURE.

    RUNNING only while it waits for the first reading.
    """

    bt_needs_ros = True
    bt_answers = (Status.SUCCESS, Status.FAILURE, Status.RUNNING)

    min = Input(float, default=0.2, description="The lowest charge that passes, from 0 to 1.")
    level = Output(float, description="The charge, from 0 to 1.")

    _battery: BatteryReader | None = None

    @classmethod
    def bt_check(
        cls, attributes: Mapping[str, str], children: Sequence[tuple[str, str]]
    ) -> Iterable[str]:
        return _fraction_problems("min", attributes.get("min"))

    def setup(self, **resources: Any) -> None:
        self._battery = BatteryReader(self) if "connections" in resources else None

    def on_start(self) -> Status:
        battery = self._battery or BatteryReader(self)
        level, least = battery.level(), self.min
        if not 0 <= least <= 1:
            return self.fail(f"port 'min' is a fraction from 0 to 1, not {least:g}")
        if level is None:
            self.feedback_message = battery.waiting_message
            return Status.RUNNING
        self.level = level
        self.feedback_message = ""
        if level < least:
            return self.fail(
                f"the battery is at {math.floor(level * 1000 + 1e-6) / 10:.1f}%, below {least:.0%}"
            )
        return Status.SUCCESS

    on_running = on_start


class Recharge(NavigationLeaf):
    """Drive to the dock, and wait there until the battery holds `until` or says that it is full.

    With `docking` in the configuration, Navigation2's docking server takes the robot onto the dock,
    and off it again.

    FAILURE if the charge is unknown, or does not rise for `battery.charge_timeout` seconds.
    """

    bt_progress = (*NavigationLeaf.bt_progress, "is_charged")

    target_ports = ("dock",)

    is_charged = False

    until = Input(float, default=0.8, description="The charge to wait for, from 0 to 1.")
    dock = FilledText[Any](
        default="dock", description="Where to charge; as ApproachObject's target."
    )

    @classmethod
    def bt_check(
        cls, attributes: Mapping[str, str], children: Sequence[tuple[str, str]]
    ) -> Iterable[str]:
        yield from _fraction_problems("until", attributes.get("until"))
        yield from target_problems(attributes, "dock")

    def literal_targets(self, port_name: str, around: Surroundings) -> list[Any]:
        docking, given = around.settings.get(DockingSettings), self.bt_entries[Recharge.dock].value
        has_an_id = docking and docking.dock_id and given == Recharge.dock.default
        return [] if has_an_id else super().literal_targets(port_name, around)

    def connect(self) -> None:
        BatteryReader(self)
        if docking := docking_of(self):
            dock_robot = interface_type(DOCK_ROBOT, "action")
            tracker = connections_of(self).action(dock_robot, docking.dock_action)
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
        for problem in _fraction_problems("until", wanted):
            raise Failed(problem)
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
        if docking and docking.dock_id and self.dock == type(self).dock.default:
            return await enter_dock(self, docking, {"dock_id": docking.dock_id})
        pose, _ = await self.locate(self.dock)
        if docking is None:
            return await self.drive(pose)
        stamped = pose.stamped_fields(self.tree.settings(NavigationSettings).frame)
        await enter_dock(self, docking, {"use_dock_id": False, "dock_pose": stamped})

    async def _charge(self, wanted: float) -> None:
        battery, now = BatteryReader(self), self.tree.now
        patience = self.tree.settings(BatterySettings).charge_timeout
        highest, rose_at = -1.0, now()
        while (level := battery.level()) is None or not (level >= wanted or battery.says_full()):
            if level is None:
                self.feedback_message = battery.waiting_message
            elif level > highest:
                highest, rose_at = level, now()
                self.feedback_message = f"charging: {level:.0%} of {wanted:.0%}"
            elif now() - rose_at > patience:
                raise Failed(f"the battery has not charged beyond {highest:.0%} in {patience:g} s")
            await next_tick()
