"""Which nodes hide their children."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence

from bt_mission.protocol.outline import NodeInfo

_SHOWN_WHOLE = 60
_SHOWN_OF_LARGE = 12


class Folding:
    """A large tree starts folded, and opens along the path to the action. The user overrules."""

    def __init__(self, nodes: Sequence[NodeInfo]) -> None:
        self._parents = [node.index for node in nodes if node.children]
        self._by_default = _beyond_first_levels(nodes)
        self._chosen: dict[int, bool] = {}
        self._path: frozenset[int] = frozenset()
        self.folded = self._by_default

    def choose(self, nodes: Iterable[int], folded: bool) -> None:
        self._chosen.update(dict.fromkeys(nodes, folded))
        self._settle()

    def fold_all(self, folded: bool) -> None:
        self._by_default = frozenset(self._parents[1:] if folded else ())
        self._chosen, self._path = {}, frozenset()
        self._settle()

    def open_path(self, nodes: Iterable[int]) -> None:
        """The path that was open before closes again."""
        self._path = frozenset(nodes)
        self._settle()

    def _settle(self) -> None:
        closed = {node for node, folded in self._chosen.items() if folded}
        self.folded = self._by_default.difference(self._path, self._chosen) | closed


def _beyond_first_levels(nodes: Sequence[NodeInfo]) -> frozenset[int]:
    if len(nodes) <= _SHOWN_WHOLE:
        return frozenset()
    folded = {node.index for node in nodes[1:] if node.children}
    waiting, shown = deque(nodes[0].children), 1 + len(nodes[0].children)
    while waiting:
        node = nodes[waiting.popleft()]
        if node.kind != "SubTree" and shown + len(node.children) <= _SHOWN_OF_LARGE:
            folded.discard(node.index)
            shown += len(node.children)
            waiting.extend(node.children)
    return frozenset(folded)
