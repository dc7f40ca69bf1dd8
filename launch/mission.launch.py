"""One robot's mission: by default, the shipped one on the built-in simulated robot."""

from launch import Action, LaunchDescription

from bt_mission.cli.launch_arguments import MISSION_ARGUMENTS
from bt_mission.cli.launch_parameters import mission_parameters, simulator_options, wants_watchdog
from bt_mission.cli.launching import (
    after_simulator,
    describe,
    mission_node,
    rqt_panel,
    watchdog_node,
    web_console,
)


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, MISSION_ARGUMENTS, _actions)


def _actions(values: dict[str, str]) -> list[Action]:
    namespace, parameters = values["namespace"], mission_parameters(values)
    nodes: list[Action] = [mission_node(parameters, namespace)]
    if wants_watchdog(values):
        nodes.append(watchdog_node(parameters, namespace))
    actions = after_simulator(values["sim"], namespace, nodes, simulator_options(values))
    actions += web_console(values["web_port"])
    return [*actions, rqt_panel(namespace)] if values["rqt"] == "true" else actions
