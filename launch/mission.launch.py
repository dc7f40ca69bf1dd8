"""One robot's mission: by default, the shipped one on the built-in simulated robot."""

from launch import Action, LaunchDescription

from bt_mission.cli.launch_arguments import MISSION_ARGUMENTS
from bt_mission.launch import after_simulator, describe, master_control_links, mission_node, viewers


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, MISSION_ARGUMENTS, _actions)


def _actions(values: dict[str, str]) -> list[Action]:
    nodes = [mission_node(values), *master_control_links(values)]
    robot = after_simulator(values, values["namespace"], nodes)
    return [*robot, *viewers(values)]
