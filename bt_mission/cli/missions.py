"""What the commands that run missions share. Needs ROS."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rclpy.parameter import Parameter

from bt_mission.factory import prepare_factory
from bt_mission.node.executor import spin
from bt_mission.node.node import MissionNode
from bt_mission.node.parameters import parameter
from bt_mission.protocol.states import MissionState
from bt_mission.ros.context import INTERRUPTED, StopSignals, namespace_arguments


def make_node(defaults: Mapping[str, Any], **options: Any) -> MissionNode:
    """A mission node. `defaults` are for its parameters, and None stands for not given."""
    given = {name: value for name, value in defaults.items() if value is not None}
    if os.environ.get("BT_MISSION_WATCHDOG") == "false":
        given.setdefault("watchdog", False)
    return MissionNode(prepare_factory, given, **options)


def make_fleet(
    defaults: Mapping[str, Any], robots: Sequence[str], **options: Any
) -> list[MissionNode]:
    """A node for each robot. A relative namespace goes below the one that ROS was given."""
    nodes = []
    for robot, arguments in zip(robots, namespace_arguments(robots), strict=True):
        subfolder = robot.strip("/").replace("/", "-")
        node = make_node(defaults, cli_args=arguments, state_subfolder=subfolder, **options)
        if journal := parameter(node, "journal"):
            node.set_parameters([Parameter("journal", value=_journal_of(robot, Path(journal)))])
        nodes.append(node)
    return nodes


def _journal_of(robot: str, shared: Path) -> str:
    name = robot.strip("/").replace("/", "-")
    return str(shared.parent / f"{shared.stem}-{name}{shared.suffix}")


def start_as_configured(nodes: Sequence[MissionNode]) -> None:
    """Start each node's tree, or leave that to `mission/start`."""
    for node in nodes:
        if parameter(node, "autostart") and parameter(node, "tree"):
            node.start()
        else:
            node.get_logger().info("Ready: call mission/start to begin")


def stay_up(nodes: Sequence[MissionNode], signals: StopSignals) -> None:
    """Spin until a signal. A node that has `missions` serves jobs. Raises InputError."""
    start_as_configured([node for node in nodes if node.jobs is None])
    servers = [node.jobs for node in nodes if node.jobs is not None]
    spin(nodes, signals, until=lambda: any(server.refusal for server in servers))
    for server in servers:
        if server.refusal is not None:
            raise server.refusal


def exit_code(nodes: list[MissionNode], signals: StopSignals) -> int:
    """The exit code for missions that have ended: 0 only if all have succeeded."""
    if all(node.mission and node.mission.state is MissionState.SUCCEEDED for node in nodes):
        return 0
    return INTERRUPTED if signals.received else 1
