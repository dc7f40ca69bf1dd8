"""One robot's mission: by default, the shipped one on the built-in simulated robot."""

from launch import Action, LaunchDescription

from bt_mission.cli.launch_arguments import MISSION_ARGUMENTS, mission_parameters
from bt_mission.cli.launching import after_simulator, describe, mission_node, rqt_panel


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, MISSION_ARGUMENTS, _actions)


def _actions(values: dict[str, str]) -> list[Action]:
    namespace = values["namespace"]
    mission = mission_node(mission_parameters(values), namespace)
    actions = after_simulator(values["sim"], namespace, [mission])
    return [*actions, rqt_panel(namespace)] if values["rqt"] == "true" else actions
