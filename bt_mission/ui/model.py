"""A mission's tree, as a viewer walks it. Needs no ROS."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from bt_mission.protocol.outline import NodeOutline, TreeOutline
from bt_mission.protocol.wire import decoded, from_plain


@dataclass(frozen=True)
class NodeInfo(NodeOutline):
    """`index` is the node's position in document order, so a parent's is below its children's."""

    index: int = 0
    children: tuple[int, ...] = ()
    depth: int = 0

    @property
    def label(self) -> str:
        return self.type if self.name in ("", self.type) else f"{self.type} '{self.name}'"

    @property
    def source(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file


@dataclass(frozen=True)
class Outline:
    """A tree's shape. It has at least one node, and the first is the root."""

    run: str | None
    name: str
    nodes: tuple[NodeInfo, ...]

    def path_to(self, index: int) -> list[NodeInfo]:
        """From the root down; empty for an index that the tree does not have."""
        path = [self.nodes[index]] if 0 <= index < len(self.nodes) else []
        while path and (parent := path[-1].parent) is not None:
            path.append(self.nodes[parent])
        return path[::-1]


def parse_outline(text: str) -> Outline | None:
    """From a message of `mission/tree`."""
    return outline_from(decoded(text))


def outline_from(content: Any) -> Outline | None:
    """None unless the nodes form one tree, with each parent before its children."""
    tree = from_plain(TreeOutline, content)
    # A node that was left out would shift the numbers of those after it.
    if tree is None or not tree.nodes or len(tree.nodes) != len(content["nodes"]):
        return None
    children: list[list[int]] = [[] for _ in tree.nodes]
    places: list[dict[str, Any]] = [{"parent": None}]
    for index, node in enumerate(tree.nodes[1:], 1):
        if node.parent is None or node.parent >= index:
            return None
        children[node.parent].append(index)
        places.append({"index": index, "depth": places[node.parent].get("depth", 0) + 1})
    nodes = zip(tree.nodes, places, children, strict=True)
    infos = (NodeInfo(**vars(node) | place, children=tuple(below)) for node, place, below in nodes)
    return Outline(tree.run, tree.name, tuple(infos))
