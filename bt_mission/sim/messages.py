"""Between the simulator's plain values and ROS messages."""

import math
from collections.abc import Iterable
from typing import Any

from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import Odometry, Path
from sensor_msgs.msg import BatteryState, JointState

from bt_mission.config.general import Qos
from bt_mission.sim.body import BATTERY_VOLTAGE, Body
from bt_mission.sim.geometry import Pose

FRAME, BASE_FRAME = "map", "base_link"
QUEUED, LATEST = Qos("reliable", "volatile", 10), Qos("reliable", "volatile", 1)


def _whole_and_nanoseconds(seconds: float) -> dict[str, int]:
    whole, micro = divmod(round(seconds * 1e6), 1_000_000)
    return {"sec": whole, "nanosec": micro * 1000}


def to_time(seconds: float) -> Time:
    return Time(**_whole_and_nanoseconds(seconds))


def to_duration(seconds: float) -> Duration:
    return Duration(**_whole_and_nanoseconds(seconds))


def to_seconds(stamp: Time) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def to_pose(position: Any, rotation: Any) -> Pose:
    """From a point or vector and a quaternion, which need not be of unit length."""
    x, y, z, w = rotation.x, rotation.y, rotation.z, rotation.w
    yaw = math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
    return Pose(position.x, position.y, yaw)


def _fill(header: Any, target: Any, pose: Pose, seconds: float) -> None:
    header.frame_id, header.stamp = FRAME, to_time(seconds)
    target.position.x, target.position.y = float(pose.x), float(pose.y)
    target.orientation.z, target.orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)


def pose_stamped(pose: Pose, seconds: float) -> PoseStamped:
    message = PoseStamped()
    _fill(message.header, message.pose, pose, seconds)
    return message


def path(poses: Iterable[Pose], seconds: float) -> Path:
    message = Path(poses=[pose_stamped(pose, seconds) for pose in poses])
    message.header.frame_id, message.header.stamp = FRAME, to_time(seconds)
    return message


def transform(body: Body) -> TransformStamped:
    """The robot's pose as the transform from the map to its base."""
    at = pose_stamped(body.pose, body.time)
    message = TransformStamped(header=at.header, child_frame_id=BASE_FRAME)
    message.transform.translation.x, message.transform.translation.y = map(float, body.pose.point)
    message.transform.rotation = at.pose.orientation
    return message


def odometry(body: Body) -> Odometry:
    message = Odometry(child_frame_id=BASE_FRAME)
    _fill(message.header, message.pose.pose, body.pose, body.time)
    message.twist.twist.linear.x, message.twist.twist.angular.z = map(float, body.velocity)
    return message


def joint_state(body: Body) -> JointState:
    """The gap between the fingers, as the gripper's action gives it."""
    message = JointState(name=["gripper_joint"], position=[float(body.gap)])
    message.header.stamp = to_time(body.time)
    return message


def battery_state(body: Body, charging: bool) -> BatteryState:
    """The battery's reading, with NaN for what is not simulated."""
    unmeasured = ("temperature", "current", "charge", "capacity", "design_capacity")
    message = BatteryState(present=True, **dict.fromkeys(unmeasured, math.nan))
    message.header.stamp = to_time(body.time)
    message.percentage = body.battery
    message.voltage = BATTERY_VOLTAGE
    if not charging:
        message.power_supply_status = BatteryState.POWER_SUPPLY_STATUS_DISCHARGING
    elif body.battery < 1.0:
        message.power_supply_status = BatteryState.POWER_SUPPLY_STATUS_CHARGING
    else:
        message.power_supply_status = BatteryState.POWER_SUPPLY_STATUS_FULL
    return message
