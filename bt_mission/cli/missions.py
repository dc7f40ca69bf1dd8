"""What the commands that run missions share. Needs ROS."""

from collections.abc import Mapping
from typing import Any

from bt_mission.cli.loading import prepare_factory
from bt_mission.monitor.streams.attach import attach_streams
from bt_mission.ros.node import MissionNode
from bt_mission.ros.spinning import INTERRUPTED, StopSignals


def make_node(defaults: Mapping[str, Any], **options: Any) -> MissionNode:
    given = {name: value for name, value in defaults.items() if value is not None}
    node = MissionNode(prepare_factory, given, **options)
    attach_streams(node)
    return node


def exit_code(nodes: list[MissionNode], signals: StopSignals) -> int:
    if all(node.mission is not None and node.mission.state == "succeeded" for node in nodes):
        return 0
    return INTERRUPTED if signals.received else 1
