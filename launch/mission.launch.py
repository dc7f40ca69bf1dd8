"""One robot's mission: by default, the shipped one on the built-in simulated robot."""

from launch import Action, LaunchDescription

from bt_mission.cli.launch_arguments import MISSION_ARGUMENTS, mission_parameters, simulator_options
from bt_mission.cli.launching import (
    after_simulator,
    describe,
    mission_node,
    rqt_panel,
    watchdog_node,
)


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, MISSION_ARGUMENTS, _actions)


def _actions(values: dict[str, str]) -> list[Action]:
    namespace, parameters = values["namespace"], mission_parameters(values)
    nodes: list[Action] = [mission_node(parameters, namespace)]
    if values["watchdog"] == "true":
        nodes.append(watchdog_node(parameters, namespace))
    actions = after_simulator(values["sim"], namespace, nodes, simulator_options(values))
    return [*actions, rqt_panel(namespace)] if values["rqt"] == "true" else actions
