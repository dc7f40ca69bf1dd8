"""What a configuration file can set, with the defaults that hold without one."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

from bt_mission.engine.blackboard import EMPTY
from bt_mission.engine.errors import NOWHERE, Source
from bt_mission.engine.node import Node
from bt_mission.ros.messages.poses import Pose2D

RELIABILITIES = ("auto", "reliable", "best_effort")
DURABILITIES = ("auto", "volatile", "transient_local")


@dataclass(frozen=True)
class Qos:
    """With `auto`, a subscription follows its publishers."""

    reliability: str = "auto"
    durability: str = "auto"
    depth: int = 1


@dataclass(frozen=True)
class Timeouts:
    """Deadlines of the transport, in seconds of steady time."""

    server: float = 10.0
    acknowledge: float = 5.0
    cancel: float = 10.0
    response: float = 10.0
    startup: float = 60.0


@dataclass(frozen=True)
class Navigation:
    action: str = "navigate_to_pose"
    frame: str = "map"
    stand_off: float = 0.0


@dataclass(frozen=True)
class Battery:
    topic: str = "battery_state"
    scale: str = "fraction"
    max_age: float = 5.0
    charge_timeout: float = 600.0
    qos: Qos = Qos()


@dataclass(frozen=True)
class Gripper:
    interface: str = "gripper_command"
    action: str = "gripper_controller/gripper_cmd"
    open: float = 0.08
    closed: float = 0.0
    tolerance: float = 0.005
    max_effort: float = 10.0
    joint: str = ""
    service: str = ""
    open_service: str = ""
    close_service: str = ""


@dataclass(frozen=True)
class BridgedTopic:
    """One direction of the bridge between a topic and a key."""

    topic: str
    type: str
    key: str
    field: str = ""
    qos: Qos = Qos()
    lifetime: float = math.inf
    fallback: Any = EMPTY
    required: bool = False
    source: Source = NOWHERE


@dataclass(frozen=True)
class Config:
    places: dict[str, Pose2D] = field(default_factory=dict)
    blackboard: dict[str, Any] = field(default_factory=dict)
    navigation: Navigation = Navigation()
    battery: Battery = Battery()
    gripper: Gripper = Gripper()
    timeouts: Timeouts = Timeouts()
    from_topics: tuple[BridgedTopic, ...] = ()
    to_topics: tuple[BridgedTopic, ...] = ()
    wait_for: tuple[str, ...] = ()
    plugins: tuple[tuple[str, Source], ...] = ()
    leaves: dict[str, tuple[type[Node], Source]] = field(default_factory=dict)

    @property
    def bridged_keys(self) -> set[str]:
        return {bridged.key for bridged in self.from_topics}

    @property
    def provided_keys(self) -> set[str]:
        return self.bridged_keys | set(self.blackboard)

    @property
    def consumed_keys(self) -> set[str]:
        return {bridged.key for bridged in self.to_topics}
