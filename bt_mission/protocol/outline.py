"""A tree and its failure as plain data, for journals and for viewers."""

from __future__ import annotations

from typing import Any

from bt_mission.engine.blackboard import EMPTY
from bt_mission.engine.failure import Failure
from bt_mission.engine.node import Node
from bt_mission.engine.status import Mark, Status
from bt_mission.engine.tree import Tree
from bt_mission.protocol.previews import preview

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


def outline(tree: Tree) -> dict[str, Any]:
    """Nodes are in document order, and are known by their position in it."""
    return {"name": tree.name, "nodes": [_node_outline(node) for node in tree.nodes]}


def _node_outline(node: Node) -> dict[str, Any]:
    return {
        "type": node.bt_type,
        "name": node.name,
        "kind": node.bt_kind,
        "parent": None if node.parent is None else node.parent.bt_index,
        "file": node.bt_source.file,
        "line": node.bt_source.line,
        "attributes": {
            name: given if isinstance(given, str) else preview(given)
            for name, given in node.bt_attributes.items()
        },
    }


def failure_report(failure: Failure) -> dict[str, Any]:
    """To be taken at the moment of the failure, while the values are those that the node saw."""
    node = failure.node
    return {
        "text": str(failure),
        "node": node.bt_index,
        "name": node.name,
        "type": node.bt_type,
        "file": node.bt_source.file,
        "line": node.bt_source.line,
        "reason": failure.reason,
        "path": [
            {"node": step.bt_index, "reason": reason}
            for step, reason in zip(failure.path, failure.reasons, strict=True)
        ],
        "inputs": inputs_of(node),
    }


def inputs_of(node: Node) -> list[dict[str, Any]]:
    """What a node's input ports hold now, and the keys that its scripts and literals name."""
    inputs = []
    for port, entry in node.bt_entries.items():
        if port.direction == "output" or (not entry.key and entry.value in (None, EMPTY, "")):
            continue
        named = _keys_named(entry.value, node)
        if entry.key or not named or isinstance(entry.value, str):
            inputs.append({"port": port.name, "key": entry.path, "value": _shown(entry.value)})
        for key in named:
            value = node.blackboard.get(key, EMPTY)
            inputs.append({"port": port.name, "key": key, "value": _shown(value)})
    return inputs


def _keys_named(value: Any, node: Node) -> list[str]:
    if isinstance(value, str):  # A target's name, for example.
        return [key for key in (value, f"@{value}") if key in node.blackboard][:1]
    if isinstance(value, dict):
        named = getattr(node, "bt_keys", lambda _: ((), ()))(node.bt_attributes)[0]
        return sorted(named)
    return sorted(getattr(value, "reads", ()))


def _shown(value: Any) -> str | None:
    return None if value is EMPTY else preview(value)
