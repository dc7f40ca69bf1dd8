"""BehaviorTree.CPP's script language."""

from bt_mission.script.operators import ScriptError
from bt_mission.script.program import Program

__all__ = ["Program", "ScriptError"]
