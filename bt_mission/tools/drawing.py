"""Pictures of a tree: text, Graphviz's DOT, and SVG, which needs no Graphviz."""

import time
import unicodedata
from collections.abc import Callable, Mapping
from html import escape

from bt_mission.engine.node import Node
from bt_mission.engine.tree import Tree
from bt_mission.loading.factory import BaseFactory, Reading
from bt_mission.loading.models import ModelSubstitute, guessed_class, is_a_namesake
from bt_mission.loading.rules import Substitute
from bt_mission.parsing.description import Description, Element, NodeModel
from bt_mission.parsing.problems import printable
from bt_mission.tools.layout import Box, arrange, route

_FILLS = {
    "Control": "#dbe9fa",
    "Decorator": "#ebe0f7",
    "SubTree": "#e4e7eb",
    "Action": "#dcf3e0",
    "Condition": "#fdf1cd",
}
_INK, _LINE = "#1d2733", "#7a8696"
_CHARACTER, _ROW, _PADDING, _MARGIN = 7.3, 16, 10, 14
_LONGEST = 40


def tree_to_draw(
    factory: BaseFactory, read: Reading, models: Mapping[str, NodeModel], main_tree: str = ""
) -> Tree:
    """The tree, in which any unknown node is taken at its word."""

    def stand_ins(description: Description) -> Substitute:
        modelled = ModelSubstitute(factory, models, description)

        def stand_in(element: Element, known: type[Node] | None) -> type[Node]:
            cls = modelled(element, known)
            return guessed_class(element) if cls is None or is_a_namesake(element, cls) else cls

        return stand_in

    return factory.bt_create(read, main_tree, time.monotonic, None, stand_ins)


def _attributes(node: Node) -> list[str]:
    given = node.bt_attributes.items()
    return [printable(f'{name}="{" ".join(str(value).split())}"') for name, value in given]


def _rows(node: Node) -> list[str]:
    rows = [node.bt_type, *([node.name] * (node.name != node.bt_type)), *_attributes(node)]
    return [
        row if len(row) <= _LONGEST else f"{row[: _LONGEST - 1]}…" for row in map(printable, rows)
    ]


def as_text(tree: Tree) -> str:
    lines = []
    pending = [(tree.root, "", "")]
    while pending:
        node, lead, indent = pending.pop()
        lines.append(" ".join([lead + printable(node.bt_label), *_attributes(node)]))
        for index, child in enumerate(reversed(node.children)):
            branch, stem = ("├─ ", "│  ") if index else ("└─ ", "   ")
            pending.append((child, indent + branch, indent + stem))
    return "\n".join(lines) + "\n"


def as_dot(tree: Tree) -> str:
    lines = [
        f'digraph "{_dot_escaped(printable(tree.name))}" {{',
        "  ordering=out;",
        f'  node [shape=box, style=filled, fontname="sans-serif", fontsize=11, color="{_LINE}"];',
        f'  edge [arrowhead=none, color="{_LINE}"];',
    ]
    for node in tree.nodes:
        label = "\\n".join(map(_dot_escaped, _rows(node)))
        style = ', style="filled,rounded"' if node.bt_kind == "Condition" else ""
        lines.append(f'  n{node.bt_index} [label="{label}", fillcolor="{_fill(node)}"{style}];')
        lines += [f"  n{node.bt_index} -> n{child.bt_index};" for child in node.children]
    return "\n".join([*lines, "}\n"])


def _dot_escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _fill(node: Node) -> str:
    return _FILLS.get(node.bt_kind, _FILLS["Action"])


def _columns(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(each) in "WF" for each in text)


def _size(rows: list[str]) -> tuple[float, float]:
    return max(map(_columns, rows)) * _CHARACTER + 2 * _PADDING, len(rows) * _ROW + _PADDING


def _boxes(tree: Tree) -> list[Box]:
    """In document order, with a margin above and to the left."""
    children = [[child.bt_index for child in node.children] for node in tree.nodes]
    boxes = arrange(children, lambda n: _size(_rows(tree.nodes[n])), (), sideways=False).values()
    left = min(box.x for box in boxes)
    return [box._replace(x=box.x - left + _MARGIN, y=box.y + _MARGIN) for box in boxes]


def as_svg(tree: Tree) -> str:
    boxes = _boxes(tree)
    width = round(max(box.x + box.width for box in boxes) + _MARGIN)
    height = round(max(box.y + box.height for box in boxes) + _MARGIN)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="monospace" font-size="12" '
        f'text-anchor="middle" fill="{_INK}">',
        f"<title>{escape(printable(tree.name))}</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for node, box in zip(tree.nodes, boxes, strict=True):
        if node.parent is not None:
            points = route(boxes[node.parent.bt_index], box, sideways=False)
            path = "L".join(f"{x:.0f} {y:.0f}" for x, y in points)
            parts.append(f'<path d="M{path}" fill="none" stroke="{_LINE}"/>')
        parts.append(_svg_box(node, box))
    return "\n".join([*parts, "</svg>\n"])


def _svg_box(node: Node, box: Box) -> str:
    radius = 13 if node.bt_kind == "Condition" else 3
    parts = [
        f"<g><title>{escape(printable(str(node.bt_source)))}</title>",
        f'<rect x="{box.x:.0f}" y="{box.y:.0f}" width="{box.width:.0f}" '
        f'height="{box.height}" rx="{radius}" fill="{_fill(node)}" stroke="{_LINE}"/>',
    ]
    for number, row in enumerate(_rows(node), 1):
        weight = ' font-weight="bold"' if number == 1 else ""
        place = f'x="{box.x + box.width / 2:.0f}" y="{box.y + number * _ROW + 1:.0f}"'
        parts.append(f"<text {place}{weight}>{escape(row)}</text>")
    return "".join([*parts, "</g>"])


FORMATS: Mapping[str, Callable[[Tree], str]] = {"text": as_text, "dot": as_dot, "svg": as_svg}
