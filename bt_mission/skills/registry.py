"""The skills that every factory knows, and their sections of the configuration."""

from bt_mission import skills
from bt_mission.engine.node import Node
from bt_mission.skills.arm import ArmSettings, MoveJoints
from bt_mission.skills.battery import BatterySettings
from bt_mission.skills.dock import DockingSettings
from bt_mission.skills.gripper import GripperSettings
from bt_mission.skills.nav2 import behaviors, docking, navigate
from bt_mission.skills.places import NavigationSettings, Places

NODES: dict[str, type[Node]] = {
    leaf.__name__: leaf
    for leaf in (
        *(getattr(skills, name) for name in skills.__all__),
        navigate.NavigateToPose,
        navigate.NavigateThroughPoses,
        navigate.FollowWaypoints,
        behaviors.Spin,
        behaviors.BackUp,
        behaviors.DriveOnHeading,
        behaviors.ClearEntireCostmap,
        docking.DockRobot,
        docking.UndockRobot,
        MoveJoints,
    )
}
SECTIONS: dict[str, type] = {
    "places": Places,
    "navigation": NavigationSettings,
    "battery": BatterySettings,
    "docking": DockingSettings,
    "gripper": GripperSettings,
    "arm": ArmSettings,
}
