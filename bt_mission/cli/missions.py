"""What the commands that run missions share. Needs ROS."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rclpy.parameter import Parameter

from bt_mission.cli.namespaces import namespace_arguments
from bt_mission.factory import prepare_factory
from bt_mission.protocol.states import MissionState
from bt_mission.ros.context import INTERRUPTED, StopSignals
from bt_mission.runtime.executor import spin
from bt_mission.runtime.node import MissionNode
from bt_mission.runtime.parameters import parameter
from bt_mission.runtime.serving.server import JobServer
from bt_mission.runtime.streams.attach import attach_streams
from bt_mission.runtime.streams.leaf_log import LeafLog


def make_node(defaults: Mapping[str, Any], **options: Any) -> MissionNode:
    given = {name: value for name, value in defaults.items() if value is not None}
    node = MissionNode(prepare_factory, given, **options)
    attach_streams(node)
    return node


def make_fleet(defaults: Mapping[str, Any], robots: Sequence[str]) -> list[MissionNode]:
    """A node for each robot. A relative namespace goes below the one that ROS was given."""
    nodes = []
    for robot, arguments in zip(robots, namespace_arguments(robots), strict=True):
        node = make_node(defaults, cli_args=arguments)
        if journal := parameter(node, "journal"):
            node.set_parameters([Parameter("journal", value=_journal_of(robot, Path(journal)))])
        node.state_subfolder = robot.strip("/").replace("/", "-")
        nodes.append(node)
    return nodes


def _journal_of(robot: str, shared: Path) -> str:
    name = robot.strip("/").replace("/", "-")
    return str(shared.parent / f"{shared.stem}-{name}{shared.suffix}")


def start_as_configured(nodes: Sequence[MissionNode]) -> None:
    """For `run` and `node`, whose progress shows in the log."""
    for node in nodes:
        node.runner.watchers.append(LeafLog(node))
        if parameter(node, "autostart") and parameter(node, "tree"):
            node.start()
        else:
            node.get_logger().info("Ready: call mission/start to begin")


def stay_up(nodes: Sequence[MissionNode], signals: StopSignals) -> None:
    """For `node` and `serve`. A node that has `missions` serves jobs. Raises InputError."""
    servers = []
    for node in nodes:
        if parameter(node, "missions") or parameter(node, "state"):
            node.runner.watchers.append(LeafLog(node))
            servers.append(JobServer(node))
        else:
            start_as_configured([node])
    spin(nodes, signals, until=lambda: any(server.refusal for server in servers))
    for server in servers:
        if server.refusal is not None:
            raise server.refusal


def exit_code(nodes: list[MissionNode], signals: StopSignals) -> int:
    if all(node.mission and node.mission.state is MissionState.SUCCEEDED for node in nodes):
        return 0
    return INTERRUPTED if signals.received else 1
