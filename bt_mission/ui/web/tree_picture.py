"""A tree as boxes and lines, for the page to draw."""

from __future__ import annotations

from typing import Any

from bt_mission.analysis.layout import arrange, route
from bt_mission.protocol.outline import NodeInfo, Outline

# Of the page's monospaced type, in pixels.
_CHARACTER, _ROW, _PADDING = 7.3, 16, 12
_STATE_MARK = 18
_LONGEST = 30


def picture_of(outline: Outline) -> dict[str, Any]:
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
            "attributes": node.attributes,
        }
        for node in outline.nodes
    ]
    return {"name": outline.name, "nodes": nodes}


def _rows(node: NodeInfo) -> list[str]:
    own_name = node.name if node.name != node.type else ""
    detail = own_name or " ".join(f"{name}={value}" for name, value in node.attributes.items())
    rows = filter(None, [node.type or "?", detail])
    return [row if len(row) <= _LONGEST else f"{row[: _LONGEST - 1]}…" for row in rows]
