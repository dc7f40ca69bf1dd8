"""`mission/tree`: a tree's shape, and the letters for its nodes' outcomes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bt_mission.engine.node import Node
from bt_mission.engine.status import Mark, Status
from bt_mission.engine.tree import Tree
from bt_mission.protocol.previews import preview
from bt_mission.protocol.wire import VERSION, to_plain

LETTERS = {
    Status.IDLE: "I",
    Status.RUNNING: "R",
    Status.SUCCESS: "S",
    Status.FAILURE: "F",
    Status.SKIPPED: "K",
}


def history_letter(outcome: Status, mark: Mark) -> str:
    """Lower case for a node that is suspended (`r`), or whose result is of an earlier round."""
    return LETTERS[outcome] if mark is Mark.CURRENT else LETTERS[outcome].lower()


@dataclass(frozen=True)
class NodeOutline:
    type: str = ""
    name: str = ""
    kind: str = ""
    parent: int | None = None
    file: str = ""
    line: int = 0
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class TreeOutline:
    """Nodes are in document order, and are known by their position in it."""

    nodes: tuple[NodeOutline, ...]
    name: str = ""
    run: str | None = None
    version: int = VERSION

    @classmethod
    def of(cls, tree: Tree, run: str | None = None) -> TreeOutline:
        return cls(tuple(map(_node_outline, tree.nodes)), tree.name, run)


def outline(tree: Tree) -> dict[str, Any]:
    """For a journal, which keeps the run's id and its own version elsewhere."""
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
