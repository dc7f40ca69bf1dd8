"""The skills that every factory knows."""

from bt_mission import skills
from bt_mission.engine.node import Node

NODES: dict[str, type[Node]] = {name: getattr(skills, name) for name in skills.__all__}
