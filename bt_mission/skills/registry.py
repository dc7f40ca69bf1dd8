"""The skills that every factory knows, and their sections of the configuration."""

from bt_mission import skills
from bt_mission.engine.node import Node
from bt_mission.skills.battery import BatterySettings
from bt_mission.skills.gripper import GripperSettings
from bt_mission.skills.places import NavigationSettings, Places

NODES: dict[str, type[Node]] = {name: getattr(skills, name) for name in skills.__all__}
SECTIONS: dict[str, type] = {
    "places": Places,
    "navigation": NavigationSettings,
    "battery": BatterySettings,
    "gripper": GripperSettings,
}
