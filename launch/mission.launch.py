"""One robot's mission: by default, the shipped one on the built-in simulated robot."""

from launch import Action, LaunchDescription

from bt_mission.cli.launch_arguments import MISSION_ARGUMENTS
from bt_mission.launch import after_simulator, describe, mission_node, viewers


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, MISSION_ARGUMENTS, _actions)


def _actions(values: dict[str, str]) -> list[Action]:
    robot = after_simulator(values, values["namespace"], [mission_node(values)])
    return [*robot, *viewers(values)]
