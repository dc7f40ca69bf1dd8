"""A mission for each of several robots: by default, the shipped one on three simulated robots."""

from pathlib import PurePosixPath

from launch import Action, LaunchDescription

from bt_mission.cli.launch_arguments import FLEET_ARGUMENTS, robot_groups
from bt_mission.launch import after_simulator, describe, fleet_nodes, master_control_links, viewers


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, FLEET_ARGUMENTS, _actions)


def _actions(values: dict[str, str]) -> list[Action]:
    groups = robot_groups(values)
    count = sum(map(len, groups))
    namespace = values["namespace"]
    if count == 1:
        # The simulator gives a robot a namespace only if there are several.
        namespace = str(PurePosixPath(namespace, "robot1"))
    links = master_control_links(values, [robot for group in groups for robot in group])
    robots = after_simulator(values, namespace, [*fleet_nodes(values, groups), *links], count)
    return [*robots, *viewers(values)]
