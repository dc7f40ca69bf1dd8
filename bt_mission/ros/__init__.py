"""Leaves that talk to ROS 2, and what `async` leaves await. Importable without ROS."""

from bt_mission.ros.leaves.calls import GoalFailed, call_service, ros_node, send_goal
from bt_mission.ros.leaves.generic import CallService, Publish, SendGoal, WaitForMessage

__all__ = [
    "CallService",
    "GoalFailed",
    "Publish",
    "SendGoal",
    "WaitForMessage",
    "call_service",
    "ros_node",
    "send_goal",
]
