"""Behavior-tree missions for ROS 2 robots."""

from bt_mission.engine.clock import ManualClock
from bt_mission.engine.composites import Control, Decorator
from bt_mission.engine.coroutines import AsyncAction, in_thread, sleep, until
from bt_mission.engine.errors import Failed, MissingInput, TickError, TreeError
from bt_mission.engine.leaves import Action, Condition
from bt_mission.engine.ports import InOut, Input, Output
from bt_mission.engine.status import Status
from bt_mission.engine.tree import Tree
from bt_mission.factory import Factory

__all__ = [
    "Action",
    "AsyncAction",
    "Condition",
    "Control",
    "Decorator",
    "Factory",
    "Failed",
    "InOut",
    "Input",
    "ManualClock",
    "MissingInput",
    "Output",
    "Status",
    "TickError",
    "Tree",
    "TreeError",
    "in_thread",
    "sleep",
    "until",
]
