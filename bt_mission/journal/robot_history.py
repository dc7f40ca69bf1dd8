"""Works out the robot's loads and place for a journal of format 1 or 2, which stored neither.

Its history says which leaves ran, and the tree what each of them does to the robot.
"""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from bt_mission.engine.node import Node, Role
from bt_mission.engine.places import BEGUN
from bt_mission.engine.robot import (
    ERRAND,
    STAYS,
    TO_POSE,
    UNTRACKED,
    BranchState,
    Load,
    Place,
    RobotState,
)
from bt_mission.engine.status import RUNNING
from bt_mission.engine.tree import Tree
from bt_mission.journal.file import DAMAGE, JournalError, JournalFile, explained

_ROWS = "SELECT id, subject, value FROM history WHERE kind = 'node' ORDER BY id"
_LAST_WRITES = "SELECT subject, max(id) FROM history WHERE kind = 'value' GROUP BY subject"


class _Motion(NamedTuple):
    """A run of a leaf that moves the robot. Its place is None unless it arrived."""

    leaf: Node
    kind: str
    place: Place | None = None


def robot_from_history(connection: sqlite3.Connection, tree: Tree) -> RobotState:
    """The robot's part of the snapshot, for a tree that has been given the other parts."""
    replay = _Replay(connection, tree)
    if not replay.motions:
        return RobotState(loads=tuple(replay.loads.values()))
    last = replay.motions[-1]
    running = (node for node in tree.nodes if node.bt_state is RUNNING)
    return RobotState(
        place=last.place,
        loads=tuple(replay.loads.values()),
        last_motion=last.leaf.bt_index,
        branches=tuple(_branch(node, replay.motions) for node in running),
    )


def loads_in_journal(path: Path, tree: Tree) -> list[Load]:
    """What the run of a new tree's journal holds. If that is lost, whatever the tree can take.

    Raises JournalError for a fault that may pass.
    """
    try:
        with closing(JournalFile(path)) as file, explained(path, "read"):
            loads = _Replay(file.connection, tree).loads.values()
            # The new tree does not know what the keys held, and so not where a drive went.
            return [load._replace(origin=None) for load in loads]
    except (JournalError, *DAMAGE) as error:
        if isinstance(error, JournalError) and error.may_pass:
            raise
        return [Load(holder) for holder in sorted(tree.steps.holders_that_take) if holder]


class _Replay:
    """Goes through a history, and keeps the loads and the motions as the engine would have."""

    def __init__(self, connection: sqlite3.Connection, tree: Tree) -> None:
        self.loads: dict[str, Load] = {}
        self.motions: list[_Motion] = []
        self._tree = tree
        self._last_writes = dict(connection.execute(_LAST_WRITES))
        for row, index, letter in connection.execute(_ROWS):
            if letter in ("R", "S", "F"):
                self._follow_motion(tree.nodes[index], letter, row)
                self._follow_loads(tree.nodes[index], letter)

    def _follow_motion(self, node: Node, letter: str, row: int) -> None:
        kind = node.bt_motion_with(node.bt_attributes)
        if node.children or kind in ("", STAYS):
            return
        has_arrived = letter == "S" and kind != UNTRACKED
        place = self._destination(node, kind, row) if has_arrived else None
        if self.motions and self.motions[-1].leaf is node:
            self.motions.pop()
        self.motions.append(_Motion(node, kind, place))

    def _destination(self, leaf: Node, kind: str, row: int) -> Place:
        """Its ports tell only if their keys have not been written since it arrived, in `row`."""
        inputs = (entry for port, entry in leaf.bt_entries.items() if port.direction != "output")
        paths = (origin.path for entry in inputs for origin in entry.origins)
        is_unchanged = all(self._last_writes.get(path, 0) < row for path in paths)
        if kind in (TO_POSE, ERRAND) and is_unchanged:
            return Place(Node.bt_destination(leaf)[0], leaf.bt_index, leaf.bt_recalled_pose())
        return Place(f"where {leaf.bt_label} ended", leaf.bt_index)

    def _follow_loads(self, node: Node, letter: str) -> None:
        if holder := node.bt_takes:
            origin = self.motions[-1].place if self.motions else None
            load = self.loads.setdefault(holder, Load(holder, origin, node.bt_index))
            if letter == "S":
                self.loads[holder] = load._replace(is_certain=True)
            elif letter == "F" and not load.is_certain:
                del self.loads[holder]
        if letter == "S":
            self.loads.pop(node.bt_releases, None)
            for holder, load in self.loads.items():
                if node in self._tree.nodes[load.taker].bt_ancestors():
                    self.loads[holder] = load._replace(taker=node.bt_index)


def _branch(node: Node, motions: list[_Motion]) -> BranchState:
    """A running node belongs where the last motion of its own work ended, if that is certain.

    It is so if only a guard's errand, such as a recharge, has moved the robot since. After any
    other motion of a guard or a handler, its steps run where the robot is, as they did before.
    """
    own = _interrupter_around(node)
    for leaf, kind, place in reversed(motions):
        if _interrupter_around(leaf) is own:
            is_within = node is leaf or node in leaf.bt_ancestors()
            return BranchState(node.bt_index, BEGUN, None if is_within else place, place)
        if kind != ERRAND or own is not None:
            break
    return BranchState(node.bt_index, BEGUN, None, None)


def _interrupter_around(node: Node) -> Node | None:
    """The innermost guard or handler that the node is, or lies in."""
    for each in (node, *node.bt_ancestors()):
        if each.parent is not None and each.parent.bt_role(each) in (Role.GUARD, Role.HANDLER):
            return each
    return None
