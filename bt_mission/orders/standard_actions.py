"""The leaves behind the standard's actions `initPosition`, `startCharging` and `stopCharging`."""

from __future__ import annotations

import math

from bt_mission.config.skills import NavigationSettings, Places
from bt_mission.engine.coroutines import next_tick, until
from bt_mission.engine.errors import Failed
from bt_mission.engine.ports import Input
from bt_mission.engine.robot import RELATIVE, UNTRACKED
from bt_mission.messages.interfaces import interface_type
from bt_mission.messages.poses import Pose2D
from bt_mission.ros.leaves.base import RosLeaf
from bt_mission.ros.leaves.calls import (
    connections_of,
    publish,
    publishing_qos,
)
from bt_mission.skills.battery import BatteryReader
from bt_mission.skills.dock import (
    DOCK_ROBOT,
    connect_undocking,
    dock_robot,
    docking_of,
    leave_dock,
)
from bt_mission.skills.frames import where_is_robot

_ESTIMATE, _TOPIC = "geometry_msgs/msg/PoseWithCovarianceStamped", "initialpose"
# How sure the pose is said to be, and how near the localization must then come to it.
_METRES, _RADIANS = 0.25, 0.25


class InitPosition(RosLeaf):
    """Tell the localization where the robot is, on `initialpose`, and wait until it agrees."""

    bt_yields_to_trees = True
    bt_motion = UNTRACKED

    x = Input(float, description="Metres, in the navigation frame.")
    y = Input(float, description="Metres, in the navigation frame.")
    theta = Input(float, default=0.0, description="Radians.")
    timeout = Input(float, default=30.0, description="Seconds to wait for the localization.")

    def connect(self) -> None:
        connections_of(self).writer(interface_type(_ESTIMATE, "msg"), _TOPIC, publishing_qos(False))

    async def run(self) -> None:
        pose = Pose2D(self.x, self.y, self.theta, self.tree.settings(NavigationSettings).frame)
        stamped, covariance = pose.stamped_fields(), [0.0] * 36
        covariance[0] = covariance[7] = _METRES**2
        covariance[35] = _RADIANS**2
        estimate = {"pose": stamped["pose"], "covariance": covariance}
        await publish(interface_type(_ESTIMATE, "msg"), _TOPIC, {**stamped, "pose": estimate})
        deadline = self.tree.now() + self.timeout
        while not self._is_at(pose):
            if self.tree.now() >= deadline:
                raise Failed(f"the localization has not taken the pose in {self.timeout:g} s")
            await next_tick()

    def _is_at(self, pose: Pose2D) -> bool:
        robot = where_is_robot(self.tree)
        if robot is None or math.dist(robot[:2], pose[:2]) > _METRES:
            return False
        return abs(math.remainder(robot.yaw - pose.yaw, math.tau)) <= _RADIANS


class StartCharging(RosLeaf):
    """Wait until the battery charges. It does not drive to the charger, nor wait until it is full.

    With `docking` in the configuration, it first drives from the staging pose onto the dock.
    """

    bt_yields_to_trees = True
    bt_motion = RELATIVE

    timeout = Input(float, default=30.0, description="Seconds to wait for the battery to say so.")

    def connect(self) -> None:
        BatteryReader(self)
        connect_undocking(self)
        if docking := docking_of(self):
            self.use_action(DOCK_ROBOT, docking.dock_action)

    async def run(self) -> None:
        battery = BatteryReader(self)
        await until(battery.is_settled)
        if not battery.is_on_charger():
            await self._dock()
        deadline = self.tree.now() + self.timeout
        while not battery.is_on_charger():
            if self.tree.now() >= deadline:
                raise Failed(f"the battery has not begun to charge in {self.timeout:g} s")
            await next_tick()

    async def _dock(self) -> None:
        if (docking := docking_of(self)) is None:
            return
        # The way to the staging pose is the master control's to release.
        goal = {"dock_type": docking.dock_type, "navigate_to_staging_pose": False}
        if docking.dock_id:
            goal |= {"dock_id": docking.dock_id}
        elif (dock := self.tree.settings(Places).get("dock")) is not None:
            stamped = dock.stamped_fields(self.tree.settings(NavigationSettings).frame)
            goal |= {"use_dock_id": False, "dock_pose": stamped}
        else:
            raise Failed("the configuration has neither a docking.dock_id nor a place 'dock'")
        await dock_robot(self, docking, goal)


class StopCharging(RosLeaf):
    """Leave the dock, if the configuration has `docking`. Otherwise there is nothing to do."""

    bt_yields_to_trees = True
    bt_motion = RELATIVE

    def connect(self) -> None:
        connect_undocking(self)

    async def run(self) -> None:
        await leave_dock(self)
