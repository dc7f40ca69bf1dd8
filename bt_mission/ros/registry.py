"""The ROS leaves that every factory knows, and the sections that belong to no skill."""

from bt_mission import ros
from bt_mission.engine.node import Node
from bt_mission.ros.leaves.declared import DeclaredLeaves
from bt_mission.ros.watchdog_settings import WatchdogSettings

_PUBLIC = {name: getattr(ros, name) for name in ros.__all__}
NODES: dict[str, type[Node]] = {
    name: item
    for name, item in _PUBLIC.items()
    if isinstance(item, type) and issubclass(item, Node)
}
SECTIONS: dict[str, type] = {"leaves": DeclaredLeaves, "watchdog": WatchdogSettings}
