"""The robot of a tree that has none: what can be done to it, and what a reader is told of it."""

from collections.abc import Iterator

from bt_mission.analysis.facts import Facts
from bt_mission.engine.node import Node
from bt_mission.engine.robot import Load, Place, Pose
from bt_mission.engine.status import Status
from bt_mission.engine.store import Host
from bt_mission.engine.tree import Tree


class ImaginedRobot(Host):
    """A harness's host. The robot is wherever the tree has taken it, until someone shoves it."""

    def __init__(self, tree: Tree, facts: Facts) -> None:
        self._tree, self._facts = tree, facts
        self._shoved_metres = 0.0
        self._emptied: set[str] = set()
        self._told: dict[str, Load] = {}

    def shove(self, metres: float) -> None:
        """Move the robot away from where it stands, which counts as (0, 0)."""
        if self._tree.robot.place is not None:
            self._tree.robot.stopped_at = (0.0, 0.0, 0.0, "")
            self._shoved_metres += metres

    def robot_pose(self) -> Pose | None:
        if self._shoved_metres and self._tree.robot.place is None:
            self._shoved_metres = 0.0
        return (self._shoved_metres, 0.0, 0.0, "") if self._shoved_metres else None

    def lose_loads(self) -> None:
        """Let whatever the robot holds fall."""
        self._emptied |= {load.holder for load in self._tree.robot.loads if load.is_certain}

    def has_lost_load(self, holder: str) -> bool:
        """The tree remembers a loss, so each is told once."""
        is_lost = holder in self._emptied
        self._emptied.discard(holder)
        return is_lost

    def note_way_back(self, step: Node, place: Place, status: Status, is_start: bool) -> None:
        if is_start:
            self._facts.seen |= self._facts.bit("way back", step)
        if self._facts.observer is not None:
            self._facts.observer.on_way_back(step, place, status, is_start)

    def forget_news(self) -> None:
        """Another run begins."""
        self._told = {}

    def news(self, stopped: Node | None = None) -> Iterator[str]:
        """What the robot has taken, let go or lost since the last call, as a leaf has `stopped`."""
        robot = self._tree.robot
        for holder, told in list(self._told.items()):
            load = robot.taken.get(holder)
            if load is not None and not load.lost:
                continue
            del self._told[holder]
            if load is not None:
                yield f"the robot has lost {told}"
            else:
                where = f", at '{robot.place.name}'" if robot.place else ""
                yield f"the robot lets go of {told}{where}"
        for load in robot.loads:
            told_before = self._told.get(load.holder)
            if load.is_certain and not (told_before and told_before.is_certain):
                self._told[load.holder] = load
                yield f"the robot takes {load}"
            elif told_before is None and stopped is not None and stopped.bt_takes == load.holder:
                self._told[load.holder] = load
                yield f"the robot may hold {load}"
