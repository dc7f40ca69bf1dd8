"""Gives a mission node its streams."""

from rclpy.exceptions import ParameterException

from bt_mission.engine.errors import InputError
from bt_mission.runtime.node import MissionNode
from bt_mission.runtime.parameters import parameter
from bt_mission.runtime.streams.blackboard_topic import BlackboardTopic

_said: set[str] = set()


def attach_streams(node: MissionNode) -> None:
    """Raises InputError, having closed the node."""
    node.runner.watchers.append(BlackboardTopic(node))
    try:
        _attach_groot(node)
        _attach_py_trees_ros(node)
    except InputError:
        node.close()
        raise


def _attach_groot(node: MissionNode) -> None:
    if port := parameter(node, "groot_port"):
        from bt_mission.runtime.streams.groot_server import GrootServer

        node.runner.watchers.append(GrootServer(node, parameter(node, "groot_host"), port))


def _attach_py_trees_ros(node: MissionNode) -> None:
    try:
        from bt_mission.runtime.streams.py_trees_streams import PyTreesStreams

        node.runner.watchers.append(PyTreesStreams(node))
    except ParameterException as error:
        raise InputError(f"a parameter of py_trees_ros is unusable: {error.args[0]}") from None
    except Exception as error:
        _say_why_not(node, error)


def _say_why_not(node: MissionNode, error: Exception) -> None:
    """Once in a process, however many mission nodes it has."""
    if repr(error) in _said:
        return
    _said.add(repr(error))
    if isinstance(error, ModuleNotFoundError) and error.name == "py_trees_ros":
        node.get_logger().info("py_trees_ros is not installed, so its viewers cannot attach")
    else:
        node.get_logger().warning(
            f"py_trees_ros is broken, so its viewers cannot attach: {error!r}"
        )
