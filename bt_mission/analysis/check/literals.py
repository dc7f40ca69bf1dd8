"""The values that a tree file spells out, and which of them can reach a port."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from bt_mission.engine.errors import MissingInput
from bt_mission.engine.node import Node
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.nodes import ForEach


def items_of(node: Node) -> list[Any]:
    """Empty unless it is a ForEach whose items are known before the tree runs."""
    try:
        return list(node.bt_items()) if isinstance(node, ForEach) else []
    except (MissingInput, TypeError, ValueError):
        return []


class Literals:
    def __init__(self, nodes: Iterable[Node]) -> None:
        self._items: dict[Entry, list[Any]] = defaultdict(list)
        for node in nodes:
            if isinstance(node, ForEach):
                self._items[node.bt_entries[ForEach.item]] += items_of(node)

    def behind(self, entry: Entry) -> list[Any]:
        """Without strings that have keys in them."""
        values = [entry.value, *self._items.get(entry, ())]
        given = (value for value in values if value is not EMPTY and value is not None)
        return [value for value in given if not (isinstance(value, str) and "{" in value)]
