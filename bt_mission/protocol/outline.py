"""`mission/tree`: a tree's shape, and the letters for its nodes' outcomes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

from bt_mission.engine.node import Node
from bt_mission.engine.status import Mark, Status
from bt_mission.engine.tree import Tree
from bt_mission.protocol.values import preview
from bt_mission.protocol.wire import VERSION, decoded, from_plain, to_plain

LETTERS = {
    Status.IDLE: "I",
    Status.RUNNING: "R",
    Status.SUCCESS: "S",
    Status.FAILURE: "F",
    Status.SKIPPED: "K",
}
# The letters in lower case, as `history_letter` gives them.
SUSPENDED = "r"
UNDER_WAY = ("R", SUSPENDED)
EARLIER_ROUND = ("s", "f", "k")

OUTCOME_NAMES = {letter: status.name for status, letter in LETTERS.items()}


def history_letter(outcome: Status, mark: Mark) -> str:
    """Lower case for a node that is suspended (`r`), or whose result is of an earlier round."""
    return LETTERS[outcome] if mark is Mark.CURRENT else LETTERS[outcome].lower()


@dataclass(frozen=True)
class NodeOutline:
    """A node as it is sent and stored."""

    type: str = ""
    name: str = ""
    kind: str = ""
    parent: int | None = None
    file: str = ""
    line: int = 0
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class TreeOutline:
    """A tree as it is sent and stored.

    Nodes are in document order, and are known by their position in it.
    """

    nodes: tuple[NodeOutline, ...]
    name: str = ""
    run: str | None = None
    version: int = VERSION

    @classmethod
    def of(cls, tree: Tree, run: str | None = None) -> TreeOutline:
        return cls(tuple(map(_node_outline, tree.nodes)), tree.name, run)


def outline(tree: Tree) -> dict[str, Any]:
    """A tree's outline for a journal, which keeps the run's id and its own version elsewhere."""
    content = to_plain(TreeOutline.of(tree))
    del content["run"], content["version"]
    return content


def _node_outline(node: Node) -> NodeOutline:
    return NodeOutline(
        type=node.bt_type,
        name=node.name,
        kind=node.bt_kind,
        parent=None if node.parent is None else node.parent.bt_index,
        file=node.bt_source.file,
        line=node.bt_source.line,
        attributes={
            name: given if isinstance(given, str) else preview(given)
            for name, given in node.bt_attributes.items()
        },
    )


@dataclass(frozen=True)
class NodeInfo(NodeOutline):
    """A node with its place in the tree.

    `index` is the node's position in document order, so a parent's is below its children's.
    """

    index: int = 0
    children: tuple[int, ...] = ()
    depth: int = 0
    # How many subtrees the tree has up to and with this node. A subtree's keys are named by it.
    subtrees: int = 0

    @property
    def label(self) -> str:
        return self.type if self.name in ("", self.type) else f"{self.type} '{self.name}'"

    @property
    def source(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file


@dataclass(frozen=True)
class Outline:
    """A tree's shape, for walking it. It has at least one node, and the first is the root."""

    run: str | None
    name: str
    nodes: tuple[NodeInfo, ...]

    @classmethod
    def of_nodes(cls, name: str, nodes: Sequence[NodeOutline], run: str | None = None) -> Outline:
        """The outline of these nodes, which are in document order."""
        children: list[list[int]] = [[] for _ in nodes]
        depths = [0]
        for index, node in enumerate(nodes[1:], 1):
            assert node.parent is not None
            children[node.parent].append(index)
            depths.append(depths[node.parent] + 1)
        subtrees = list(accumulate(int(node.kind == "SubTree") for node in nodes))
        infos = [
            NodeInfo(
                **vars(node),
                index=n,
                children=tuple(children[n]),
                depth=depths[n],
                subtrees=subtrees[n],
            )
            for n, node in enumerate(nodes)
        ]
        infos[0] = replace(infos[0], parent=None)
        return cls(run, name, tuple(infos))

    def path_to(self, index: int) -> list[NodeInfo]:
        """The nodes from the root down to this one. Empty for an index that is not there."""
        path = [self.nodes[index]] if 0 <= index < len(self.nodes) else []
        while path and (parent := path[-1].parent) is not None:
            path.append(self.nodes[parent])
        return path[::-1]


def key_in(text: str, port: str) -> str:
    """The key that a port's text refers to; empty for a literal."""
    text = text.strip()
    if text in ("=", "{=}"):
        return port
    return text[1:-1] if text.startswith("{") and text.endswith("}") else ""


def entry_of(nodes: Sequence[NodeInfo], node: NodeInfo, key: str) -> str:
    """The entry that a node means by a key, under the name that `mission/blackboard` gives it."""
    while key and not key.startswith("@") and node.parent is not None:
        node = nodes[node.parent]
        if node.kind != "SubTree":
            continue
        shares_keys = node.attributes.get("_autoremap", "").lower() in ("true", "1")
        if outer := key_in(node.attributes.get(key, ""), key):
            key = outer
        elif key in node.attributes or key.startswith("_") or not shares_keys:
            return f"{node.name}#{node.subtrees}/{key}"
    return key.removeprefix("@")


def parse_outline(text: str) -> Outline | None:
    """Read a message of `mission/tree`. None if it holds no tree."""
    return outline_from(decoded(text))


def outline_from(content: Any) -> Outline | None:
    """Read a decoded outline. None unless it is one tree, with parents before their children."""
    tree = from_plain(TreeOutline, content)
    # A node that was left out would shift the numbers of those after it.
    if tree is None or not tree.nodes or len(tree.nodes) != len(content["nodes"]):
        return None
    for index, node in enumerate(tree.nodes[1:], 1):
        if node.parent is None or node.parent >= index:
            return None
    return Outline.of_nodes(tree.name, tree.nodes, tree.run)


OUTCOME_NAMES |= {letter: OUTCOME_NAMES[letter.upper()] for letter in EARLIER_ROUND}
OUTCOME_NAMES[SUSPENDED] = "SUSPENDED"
