"""The ROS leaves that every factory knows, and the section that declares more."""

from bt_mission import ros
from bt_mission.engine.node import Node
from bt_mission.ros.leaves.declared import DeclaredLeaves

_PUBLIC = {name: getattr(ros, name) for name in ros.__all__}
NODES: dict[str, type[Node]] = {
    name: item
    for name, item in _PUBLIC.items()
    if isinstance(item, type) and issubclass(item, Node)
}
SECTIONS: dict[str, type] = {"leaves": DeclaredLeaves}
