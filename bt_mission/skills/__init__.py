"""Leaves for a mobile robot with a gripper and a battery. Importable without ROS."""

from bt_mission.skills.battery import CheckBattery
from bt_mission.skills.gripper import CloseGripper, OpenGripper, PutBack
from bt_mission.skills.navigation import ApproachObject
from bt_mission.skills.poses import GetRobotPose, IsNear, TransformPose
from bt_mission.skills.recharge import Recharge
from bt_mission.skills.speech import SaySomething

__all__ = [
    "ApproachObject",
    "CheckBattery",
    "CloseGripper",
    "GetRobotPose",
    "IsNear",
    "OpenGripper",
    "PutBack",
    "Recharge",
    "SaySomething",
    "TransformPose",
]
