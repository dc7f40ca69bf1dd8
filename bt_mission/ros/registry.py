"""The ROS leaves that every factory knows."""

from bt_mission.engine.node import Node
from bt_mission.ros.leaves.generic import CallService, Publish, SendGoal, WaitForMessage

NODES: dict[str, type[Node]] = {
    leaf.__name__: leaf for leaf in (SendGoal, CallService, Publish, WaitForMessage)
}
