"""Which blackboard entry a port stands for, through the remappings of the subtrees around it."""

from __future__ import annotations

from collections.abc import Sequence

from bt_mission.protocol.outline import NodeInfo


def entry_of_port(nodes: Sequence[NodeInfo], node: NodeInfo, port: str) -> str:
    """The entry's key as viewers list it; empty for a port that was given a literal."""
    key = _key_in(node.attributes[port], port)
    while key and not key.startswith("@") and node.parent is not None:
        node = nodes[node.parent]
        if node.kind != "SubTree":
            continue
        if outer := _key_in(node.attributes.get(key, ""), key):
            key = outer
        elif key in node.attributes or key.startswith("_") or not _shares_keys(node):
            number = sum(other.kind == "SubTree" for other in nodes[: node.index + 1])
            return f"{node.name}#{number}/{key}"
    return key.removeprefix("@")


def _key_in(text: str, port: str) -> str:
    text = text.strip()
    if text in ("=", "{=}"):
        return port
    return text[1:-1] if text.startswith("{") and text.endswith("}") else ""


def _shares_keys(subtree: NodeInfo) -> bool:
    return subtree.attributes.get("_autoremap", "").lower() in ("true", "1")
