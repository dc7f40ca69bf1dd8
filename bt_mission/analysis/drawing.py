"""Pictures of a tree: text, Graphviz's DOT, and SVG, which needs no Graphviz."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from html import escape

from bt_mission.analysis.layout import Box, arrange, route
from bt_mission.loading.description import Element, NodeModel, is_project_file
from bt_mission.loading.factory import BaseFactory, Reading
from bt_mission.loading.foreign import ForeignNodes, ModelSubstitute, WarningsOnly
from bt_mission.loading.loader import Loader
from bt_mission.protocol.outline import NodeInfo, NodeOutline, Outline
from bt_mission.treefile.problems import Problem, printable

_HEADING = "BehaviorTree"
_FILLS = {
    "Control": "#dbe9fa",
    "Decorator": "#ebe0f7",
    "SubTree": "#e4e7eb",
    "BehaviorTree": "#ffffff",
    "Action": "#dcf3e0",
    "Condition": "#fdf1cd",
}
_INK, _LINE = "#1d2733", "#7a8696"
_CHARACTER, _ROW, _PADDING, _MARGIN = 7.3, 16, 10, 14
_LONGEST = 40


def outlines_of(
    factory: BaseFactory, read: Reading, models: Mapping[str, NodeModel], main_tree: str = ""
) -> tuple[list[Outline], list[Problem]]:
    """The trees to draw of a file, and its warnings. Raises TreeError if it does not parse.

    No node is made, so whatever parses can be shown.
    """
    problems = WarningsOnly()
    description = read(problems)
    foreign = ForeignNodes(ModelSubstitute(factory, models, description, problems), problems)
    loader = factory.bt_loader(description, problems, foreign)
    is_project = is_project_file(description.source.file) and not main_tree
    names = list(description.trees) if is_project else []
    names = names or loader.main_trees(main_tree)
    outlines = [_outline(loader, name, is_headed=is_project or len(names) > 1) for name in names]
    return outlines, problems.in_order()


def _outline(loader: Loader, name: str, is_headed: bool) -> Outline:
    """One tree with its subtrees expanded. A heading names it, where there are several."""
    top = loader.resolve(name)
    if top is None or is_headed:
        source = loader.description.defined_at.get(name, loader.description.source)
        heading = Element(_HEADING, {}, source)
        heading.name, heading.kind, heading.body = name, _HEADING, top
        top = heading
    return Outline.of_nodes(name, list(_nodes(top)))


def _nodes(top: Element) -> Iterator[NodeOutline]:
    pending: list[tuple[Element, int | None]] = [(top, None)]
    index = 0
    while pending:
        each, parent = pending.pop()
        below = [*each.children, *filter(None, [each.body])]
        pending += [(child, index) for child in reversed(below)]
        kind = each.node_class.bt_kind if each.node_class else each.kind
        attributes = {name: str(given) for name, given in each.attributes.items()}
        file, line = each.source
        yield NodeOutline(each.type, each.label, kind, parent, file, line, attributes)
        index += 1


def _attributes(node: NodeInfo) -> list[str]:
    given = node.attributes.items()
    return [printable(f'{name}="{" ".join(value.split())}"') for name, value in given]


def _rows(node: NodeInfo) -> list[str]:
    own_name = [node.name] if node.name != node.type else []
    rows = [node.type, *own_name, *_attributes(node)]
    return [
        row if len(row) <= _LONGEST else f"{row[: _LONGEST - 1]}…" for row in map(printable, rows)
    ]


def as_text(outlines: Sequence[Outline]) -> str:
    """The trees as indented lines."""
    return "\n".join(map(_text_of, outlines))


def _text_of(outline: Outline) -> str:
    lines = []
    pending = [(0, "", "")]
    while pending:
        number, lead, indent = pending.pop()
        node = outline.nodes[number]
        lines.append(" ".join([lead + printable(node.label), *_attributes(node)]))
        for index, child in enumerate(reversed(node.children)):
            branch, stem = ("├─ ", "│  ") if index else ("└─ ", "   ")
            pending.append((child, indent + branch, indent + stem))
    return "\n".join(lines) + "\n"


def as_dot(outlines: Sequence[Outline]) -> str:
    """The trees as one graph for Graphviz."""
    lines = [
        f'digraph "{_dot_escaped(_title(outlines))}" {{',
        "  ordering=out;",
        f'  node [shape=box, style=filled, fontname="sans-serif", fontsize=11, color="{_LINE}"];',
        f'  edge [arrowhead=none, color="{_LINE}"];',
    ]
    first = 0
    for outline in outlines:
        for number, node in enumerate(outline.nodes, first):
            label = "\\n".join(map(_dot_escaped, _rows(node)))
            style = ', style="filled,rounded"' if node.kind == "Condition" else ""
            lines.append(f'  n{number} [label="{label}", fillcolor="{_fill(node)}"{style}];')
            lines += [f"  n{number} -> n{first + child};" for child in node.children]
        first += len(outline.nodes)
    return "\n".join([*lines, "}\n"])


def _title(outlines: Sequence[Outline]) -> str:
    return printable(", ".join(outline.name for outline in outlines))


def _dot_escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _fill(node: NodeInfo) -> str:
    return _FILLS.get(node.kind, _FILLS["Action"])


def columns(text: str) -> int:
    """Its width in a typeface of fixed pitch."""
    if text.isascii():
        return len(text)
    return len(text) + sum(unicodedata.east_asian_width(each) in "WF" for each in text)


def _size(rows: list[str]) -> tuple[float, float]:
    return max(map(columns, rows)) * _CHARACTER + 2 * _PADDING, len(rows) * _ROW + _PADDING


def _boxes(outline: Outline, top: float) -> list[Box]:
    """In document order, with a margin above and to the left."""
    children = [node.children for node in outline.nodes]
    boxes = arrange(children, lambda n: _size(_rows(outline.nodes[n])), (), sideways=False).values()
    left = min(box.x for box in boxes)
    return [box._replace(x=box.x - left + _MARGIN, y=box.y + top + _MARGIN) for box in boxes]


def as_svg(outlines: Sequence[Outline]) -> str:
    """The trees as one picture, each below the last."""
    width, height, parts = 0, 0, []
    for outline in outlines:
        boxes = _boxes(outline, height)
        width = max(width, round(max(box.x + box.width for box in boxes) + _MARGIN))
        height = round(max(box.y + box.height for box in boxes) + _MARGIN)
        for node, box in zip(outline.nodes, boxes, strict=True):
            if node.parent is not None:
                points = route(boxes[node.parent], box, sideways=False)
                path = "L".join(f"{x:.0f} {y:.0f}" for x, y in points)
                parts.append(f'<path d="M{path}" fill="none" stroke="{_LINE}"/>')
            parts.append(_svg_box(node, box))
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="monospace" font-size="12" '
        f'text-anchor="middle" fill="{_INK}">',
        f"<title>{escape(_title(outlines))}</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    return "\n".join([*head, *parts, "</svg>\n"])


def _svg_box(node: NodeInfo, box: Box) -> str:
    radius = 13 if node.kind == "Condition" else 3
    parts = [
        f"<g><title>{escape(printable(node.source))}</title>",
        f'<rect x="{box.x:.0f}" y="{box.y:.0f}" width="{box.width:.0f}" '
        f'height="{box.height}" rx="{radius}" fill="{_fill(node)}" stroke="{_LINE}"/>',
    ]
    for number, row in enumerate(_rows(node), 1):
        weight = ' font-weight="bold"' if number == 1 else ""
        place = f'x="{box.x + box.width / 2:.0f}" y="{box.y + number * _ROW + 1:.0f}"'
        parts.append(f"<text {place}{weight}>{escape(row)}</text>")
    return "".join([*parts, "</g>"])


FORMATS: Mapping[str, Callable[[Sequence[Outline]], str]] = {
    "text": as_text,
    "dot": as_dot,
    "svg": as_svg,
}
