"""The robot's pose, velocity and battery, from its own topics."""

from __future__ import annotations

import math
import time
from contextlib import suppress

from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState

from bt_mission.client.robot import SILENCE_SECONDS
from bt_mission.config.skills import BatterySettings, NavigationSettings
from bt_mission.engine.errors import Failed
from bt_mission.orders.route import Pose
from bt_mission.ros.transport.inbox import Polled
from bt_mission.ros.transport.locator import Locator
from bt_mission.ros.transport.transforms import Transforms, ViewerTransforms
from bt_mission.skills.battery import is_on_charger, level_in
from bt_mission.vda5050.state import Readings

# Below these, in metres and radians a second, a reading is noise.
_CREEPING, _DRIFTING = 0.01, 0.02
# A robot that goes from driving to turning has not stopped. Without odometry, poses this far
# apart in time are compared.
_STANDING_SECONDS = 0.25
_BATTERY_SECONDS = 30.0


class _OwnTransforms(ViewerTransforms):
    """The TF that the mission node of this namespace takes, without need of the robot's clock."""

    has_own_topics = Transforms.has_own_topics


class Sensors:
    """Reads the topics in the node's namespace, as the configuration names them."""

    def __init__(
        self, node: Node, navigation: NavigationSettings, battery: BatterySettings
    ) -> None:
        self._navigation, self._battery_settings = navigation, battery
        self._locator = Locator(node, _OwnTransforms(node))
        self._odometry = Polled(node, Odometry, "odom")
        self._battery = Polled(node, BatteryState, battery.topic)
        self._pose: Pose | None = None
        self._compared: tuple[float, Pose | None] = (0.0, None)
        self._moved_at = -math.inf

    def read(self) -> Readings:
        """Due about ten times a second."""
        self._odometry.poll()
        self._battery.poll()
        pose, velocity, now = self._locate(), self._velocity(), time.monotonic()
        self._pose = pose or self._pose
        if velocity is None:
            self._compare_poses(now)
        elif math.hypot(*velocity[:2]) > _CREEPING or abs(velocity[2]) > _DRIFTING:
            self._moved_at = now
        is_driving = now - self._moved_at < _STANDING_SECONDS * (1 if velocity else 3)
        return self._with_battery(Readings(self._pose, pose is not None, velocity, is_driving))

    def _locate(self) -> Pose | None:
        frame, base = self._navigation.frame.lstrip("/"), self._navigation.robot_frame.lstrip("/")
        pose = self._locator.pose(frame, base, SILENCE_SECONDS)
        if pose is None:
            return None
        return round(pose.position[0], 4), round(pose.position[1], 4), pose.heading or 0.0

    def _velocity(self) -> tuple[float, float, float] | None:
        if self._odometry.age > SILENCE_SECONDS:
            return None
        twist = self._odometry.message.twist.twist
        velocity = round(twist.linear.x, 4), round(twist.linear.y, 4), round(twist.angular.z, 4)
        return velocity if all(map(math.isfinite, velocity)) else None

    def _compare_poses(self, now: float) -> None:
        then, before = self._compared
        if now - then < _STANDING_SECONDS:
            return
        self._compared = now, self._pose
        if before and self._pose:
            turned = abs(math.remainder(self._pose[2] - before[2], math.tau))
            if math.dist(before[:2], self._pose[:2]) > _CREEPING or turned > _DRIFTING:
                self._moved_at = now

    def _with_battery(self, readings: Readings) -> Readings:
        settings, state = self._battery_settings, self._battery.message
        if self._battery.age > max(_BATTERY_SECONDS, settings.max_age):
            return readings
        with suppress(Failed):
            level = level_in(state, settings.topic, settings.scale)
            readings = readings._replace(charge=round(100 * level, 1))
        voltage = round(state.voltage, 2) if 0 < state.voltage < math.inf else None
        return readings._replace(voltage=voltage, is_charging=is_on_charger(state))
