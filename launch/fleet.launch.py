"""A mission for each of several robots: by default, the shipped one on three simulated robots."""

from launch import Action, LaunchDescription

from bt_mission.cli.fleets import FLEET_ARGUMENTS, robot_groups
from bt_mission.cli.launch_parameters import mission_parameters, simulator_options, wants_watchdog
from bt_mission.cli.launching import (
    after_simulator,
    describe,
    fleet_nodes,
    rqt_panel,
    watchdog_node,
    web_console,
)


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, FLEET_ARGUMENTS, _actions)


def _actions(values: dict[str, str]) -> list[Action]:
    namespace, groups = values["namespace"], robot_groups(values)
    parameters, robots = mission_parameters(values), [name for group in groups for name in group]
    missions = fleet_nodes(parameters, namespace, groups)
    if wants_watchdog(values):
        missions.append(watchdog_node(parameters, namespace, robots))
    count = len(robots)
    # The simulator gives a robot a namespace only if there are several.
    simulated_in = namespace if count > 1 else f"{namespace.rstrip('/')}/robot1"
    options = [f"--robots={count}", *simulator_options(values)]
    actions = after_simulator(values["sim"], simulated_in, missions, options)
    actions += web_console(values["web_port"])
    return [*actions, rqt_panel(namespace)] if values["rqt"] == "true" else actions
