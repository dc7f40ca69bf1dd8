"""A robot's battery, and where it is on its map."""

from __future__ import annotations

import math
import time
from contextlib import suppress
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState

from bt_mission.client.robot import SILENCE_SECONDS
from bt_mission.ros.messages.spatial import IDENTITY, Pose3D
from bt_mission.ros.transport.qos import LATCHED
from bt_mission.ui.web.floor import Floor, FloorPlan
from bt_mission.ui.web.frames import Frames
from bt_mission.ui.web.topics import Polled

_BASES = ("base_link", "base_footprint")
_BATTERY_SECONDS = 30.0
_WAIT_FOR_TF_SECONDS = 1.0


class Site:
    """The `map` and TF of one namespace. Those of the root serve every robot that has none."""

    def __init__(self, node: Node, prefix: str) -> None:
        self.floor, self.frames = Floor(node, prefix), Frames(node, prefix)

    def poll(self) -> None:
        self.floor.poll()
        self.frames.poll()


class Sensors:
    """`pose` is None until there is one. The last one stays, with `live` false."""

    def __init__(self, node: Node, namespace: str, shared: Site) -> None:
        self.pose: dict[str, Any] | None = None
        self._node, self._prefix, self._shared = node, namespace.rstrip("/"), shared
        self._own = Site(node, self._prefix) if self._prefix else shared
        self._battery = Polled(node, BatteryState, f"{self._prefix}/battery_state")
        self._fallbacks: list[Polled] = []
        self._tf_at = time.monotonic()

    @property
    def plan(self) -> FloorPlan | None:
        return self._own.floor.plan or self._shared.floor.plan

    @property
    def frame(self) -> str:
        return self.plan.frame if self.plan else "map"

    @property
    def battery(self) -> dict[str, Any] | None:
        state = self._battery.message
        if self._battery.age > _BATTERY_SECONDS or not 0 <= state.percentage <= 100:
            return None
        # Some drivers give a percentage where the message asks for a fraction.
        level = state.percentage / (100 if state.percentage > 1.5 else 1)
        charging = state.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_CHARGING
        return {"level": round(min(level, 1.0), 2), "charging": charging}

    def poll(self, is_alone: bool, is_heard: bool) -> None:
        """`is_heard` is about the robot's mission node."""
        if self._own is not self._shared:
            self._own.poll()
        self._battery.poll()
        source, pose = "tf", self._by_tf(is_alone)
        if pose is not None:
            self._tf_at = time.monotonic()
            while self._fallbacks:
                self._fallbacks.pop().close()
        elif time.monotonic() - self._tf_at > _WAIT_FOR_TF_SECONDS:
            source, pose = self._by_topic(is_heard)
        if pose is not None and (place := flat(pose)):
            exact = pose.frame.lstrip("/") == self.frame
            self.pose = {"at": place, "source": source, "live": True, "exact": exact}
            self.pose["map"] = self.plan and self.plan.info["id"]
        elif self.pose is not None:
            self.pose = {**self.pose, "live": False}

    def on_map(self, pose: Pose3D) -> Pose3D | None:
        pose = pose._replace(frame=pose.frame or self.frame)
        own, shared = self._own.frames, self._shared.frames
        return own.seen_in(self.frame, pose) or shared.seen_in(self.frame, pose)

    def _by_tf(self, is_alone: bool) -> Pose3D | None:
        """On a fleet's shared `/tf`, only a frame with the robot's prefix is surely its own."""
        prefixed = [f"{self._prefix}/{base}" for base in _BASES]
        ways = [(self._own, [*_BASES, *prefixed]), (self._shared, [*prefixed, *_BASES * is_alone])]
        for site, bases in ways:
            for base in bases:
                if pose := site.frames.seen_in(self.frame, Pose3D((0, 0, 0), IDENTITY, base)):
                    return pose
        return None

    def _by_topic(self, is_heard: bool) -> tuple[str, Pose3D | None]:
        self._fallbacks = self._fallbacks or [
            Polled(self._node, PoseWithCovarianceStamped, f"{self._prefix}/amcl_pose", LATCHED),
            Polled(self._node, PoseWithCovarianceStamped, f"{self._prefix}/amcl_pose"),
            Polled(self._node, Odometry, f"{self._prefix}/odom"),
        ]
        for topic in self._fallbacks:
            topic.poll()
        amcl, odometry = min(self._fallbacks[:2], key=lambda each: each.age), self._fallbacks[2]
        # AMCL says nothing while the robot stands, and a lost robot's publishers stay on the graph.
        is_there = is_heard or min(amcl.age, odometry.age) <= SILENCE_SECONDS
        with suppress(ValueError):
            if amcl.message is not None and is_there and amcl.is_published:
                return "amcl_pose", Pose3D.of(amcl.message)
            if odometry.age <= SILENCE_SECONDS:
                pose = Pose3D.of(odometry.message)
                return "odom", self.on_map(pose) or pose
        return "", None


def flat(pose: Pose3D) -> list[float] | None:
    """As x, y and yaw. None if one is no number."""
    values = (*pose.position[:2], pose.heading or 0.0)
    return [round(value, 3) for value in values] if all(map(math.isfinite, values)) else None
