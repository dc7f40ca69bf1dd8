"""A tree as boxes and lines, for `static/drawing.js` to draw. Needs no ROS."""

from __future__ import annotations

import re
from typing import Any

from bt_mission.analysis.layout import arrange, route
from bt_mission.protocol.outline import NodeInfo, Outline, entry_of, key_in

# Of the page's monospaced type, in pixels.
_CHARACTER, _ROW, _PADDING = 7.3, 16, 12
_STATE_MARK = 18
_LONGEST = 30
_SCRIPTS = ("code", "if")
_KEY_IN_TEXT = re.compile(r"\{(@?\w+)[^{}]{0,200}\}")
_KEY_IN_SCRIPT = re.compile(r"'[^']*'|(@?[A-Za-z_]\w*)")


def picture_of(outline: Outline) -> dict[str, Any]:
    """Each node's box, the line to it, its rows of text, and its ports."""
    rows = list(map(_rows, outline.nodes))

    def size_of(index: int) -> tuple[float, float]:
        width = max(map(len, rows[index])) * _CHARACTER + 2 * _PADDING + _STATE_MARK
        return width, len(rows[index]) * _ROW + _PADDING

    boxes = arrange([node.children for node in outline.nodes], size_of, (), sideways=True)
    nodes = [
        {
            "box": [round(value) for value in boxes[node.index]],
            "line": []
            if node.parent is None
            else route(boxes[node.parent], boxes[node.index], True),
            "rows": rows[node.index],
            "label": node.label,
            "source": node.source,
            "ports": [_port(outline, node, name) for name in node.attributes],
        }
        for node in outline.nodes
    ]
    return {"name": outline.name, "run": outline.run, "nodes": nodes}


def _rows(node: NodeInfo) -> list[str]:
    own_name = node.name if node.name != node.type else ""
    detail = own_name or " ".join(f"{name}={value}" for name, value in node.attributes.items())
    rows = filter(None, [node.type or "?", detail])
    return [row if len(row) <= _LONGEST else f"{row[: _LONGEST - 1]}…" for row in rows]


def _port(outline: Outline, node: NodeInfo, name: str) -> dict[str, Any]:
    """`keys` pairs each name in its text that may be a key with the blackboard's entry for it."""
    given = node.attributes[name]
    if name in _SCRIPTS or name.startswith("_"):
        keys = _KEY_IN_SCRIPT.findall(given)
    else:
        keys = _KEY_IN_TEXT.findall(given) or [key_in(given, name)]
    entries = [[key, entry_of(outline.nodes, node, key)] for key in dict.fromkeys(keys) if key]
    return {"name": name, "given": given, "keys": entries}
