"""Nodes about where the robot is, and what it holds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from bt_mission.engine.errors import Failed
from bt_mission.engine.leaves import Condition
from bt_mission.engine.ports import FilledText, Input
from bt_mission.nodes.sequences import Sequence
from bt_mission.nodes.support import Attributes, Children


class At(Sequence):
    """Drives to `target`, and runs its children there as a Sequence.

    Whoever moves the robot meanwhile, it drives back before it goes on. So an urgent job need not
    wait for it, unless the robot has a load. Viewers show the drive as its first child.
    """

    target = FilledText[Any](description="A place, a pose or a key, as for ApproachObject")
    stand_off = Input(float, default=None, description="Metres to stop short of it")

    bt_yields_to_trees = True
    bt_returns = True
    bt_first_child = "ApproachObject"

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        if "target" not in attributes:
            yield "port 'target' is required"


class IsHolding(Condition):
    """Succeeds if the robot has a load. After a halted grasp, it is taken to have one."""

    holder = Input(str, default=None, description="Such as gripper or lift; by default, any")

    bt_yields_to_trees = True

    bt_is_step = False

    def check(self) -> bool:
        self.tree.steps.check_loads()
        if not any(self.holder in (None, load.holder) for load in self.tree.robot.loads):
            raise Failed(f"the {self.holder or 'robot'} holds nothing")
        return True
