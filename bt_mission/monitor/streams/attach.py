"""Gives a mission node its streams."""

from bt_mission.monitor.streams.blackboard_topic import BlackboardTopic
from bt_mission.ros.node import MissionNode


def attach_streams(node: MissionNode) -> None:
    node.watchers.append(BlackboardTopic(node))
