"""A robot's breakpoints, as a viewer shows and edits them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from bt_mission.client.connection import Replied
from bt_mission.client.robot import Robot
from bt_mission.protocol.outline import NodeInfo
from bt_mission.protocol.requests import Reply

# In other states the status lists none, although the node keeps them for the next mission.
_STATES_THAT_LIST_THEM = ("waiting", "running", "paused")


class Breakpoints:
    """The breakpoints of one robot.

    `names` holds a node's name where that is unique, since it outlasts an edit of the tree.
    """

    def __init__(self, robot: Robot) -> None:
        self.names: list[str] = []
        self._robot = robot
        self._unanswered = 0
        self._adopted = robot.status

    def within(self, nodes: Sequence[NodeInfo]) -> frozenset[int]:
        """The positions of those nodes that have a breakpoint."""
        names = set(self.names)
        if not names:
            return frozenset()
        return frozenset(node.index for node in nodes if names & _names_of(node))

    def adopt(self) -> None:
        """Take over what the mission reports: others may set breakpoints too."""
        status, outline = self._robot.status, self._robot.outline
        if status is None or outline is None or status is self._adopted:
            return
        self._adopted = status
        listed = status.state in _STATES_THAT_LIST_THEM and not self._unanswered
        if listed and status.breakpoints != self.within(outline.nodes):
            self.names = self._naming(outline.nodes, status.breakpoints)
            self._robot.note_breakpoints(self.names)

    def toggled(self, nodes: Sequence[NodeInfo], index: int) -> list[str]:
        """The names, with this node's breakpoint added or removed."""
        return self._naming(nodes, self.within(nodes) ^ {index})

    def replace(self, names: list[str], replied: Replied) -> None:
        """Show the new breakpoints at once, and take them back if the robot does not accept."""
        before, self.names = self.names, list(dict.fromkeys(names))

        def answered(reply: Reply) -> None:
            self._unanswered -= 1
            if not reply.ok and not self._unanswered:
                self.names = before
            replied(reply)

        self._unanswered += 1
        self._robot.set_breakpoints(self.names, answered)

    def _naming(self, nodes: Sequence[NodeInfo], indices: frozenset[int]) -> list[str]:
        """Names for exactly these nodes, after those that are meant for other trees."""
        uses = Counter(node.name for node in nodes)
        foreign = [name for name in self.names if name not in uses and not name.startswith("#")]
        return foreign + [
            # A name with a backslash may be the printable form of another.
            node.name if uses[node.name] == 1 and _is_plain(node.name) else f"#{node.index}"
            for node in nodes
            if node.index in indices
        ]


def _names_of(node: NodeInfo) -> set[str]:
    return {node.name, f"#{node.index}"}


def _is_plain(name: str) -> bool:
    return bool(name) and "\\" not in name and not name.startswith("#")
