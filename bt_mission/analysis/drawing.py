"""Pictures of a tree: text, Graphviz's DOT, and SVG, which needs no Graphviz."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

from bt_mission.analysis.layout import Box, arrange, route
from bt_mission.engine.errors import Source
from bt_mission.loading.description import Element, NodeModel, is_project_file
from bt_mission.loading.factory import BaseFactory, Reading
from bt_mission.loading.foreign import ForeignNodes, ModelSubstitute, WarningsOnly
from bt_mission.loading.loader import Loader
from bt_mission.treefile.problems import Problem, printable

_HEADING = "BehaviorTree"


class Shape(NamedTuple):
    """One box. Its `parent` and `children` are positions in its figure."""

    type: str
    name: str
    kind: str
    attributes: Mapping[str, Any]
    source: Source
    parent: int | None
    children: list[int]

    @property
    def label(self) -> str:
        return self.type if self.name == self.type else f"{self.type} '{self.name}'"


class Figure(NamedTuple):
    """One tree with its subtrees expanded, in document order."""

    name: str
    shapes: list[Shape]


def figures_of(
    factory: BaseFactory, read: Reading, models: Mapping[str, NodeModel], main_tree: str = ""
) -> tuple[list[Figure], list[Problem]]:
    """The figures, and what is doubtful. Raises TreeError if the file does not parse."""
    problems = WarningsOnly()
    description = read(problems)
    foreign = ForeignNodes(ModelSubstitute(factory, models, description, problems), problems)
    loader = factory.bt_loader(description, problems, foreign)
    is_project = is_project_file(description.source.file) and not main_tree
    names = (is_project and list(description.trees)) or loader.main_trees(main_tree)
    figures = [_figure(loader, name, is_headed=is_project or len(names) > 1) for name in names]
    return figures, problems.in_order()


def _figure(loader: Loader, name: str, is_headed: bool) -> Figure:
    top = loader.resolve(name)
    if top is None or is_headed:
        source = loader.description.defined_at.get(name, loader.description.source)
        heading = Element(_HEADING, {}, source)
        heading.name, heading.kind, heading.body = name, _HEADING, top
        top = heading
    return Figure(name, _shapes(top))


def _shapes(top: Element) -> list[Shape]:
    shapes: list[Shape] = []
    pending: list[tuple[Element, int | None]] = [(top, None)]
    while pending:
        each, parent = pending.pop()
        if parent is not None:
            shapes[parent].children.append(len(shapes))
        below = [*each.children, *filter(None, [each.body])]
        pending += [(child, len(shapes)) for child in reversed(below)]
        kind = each.node_class.bt_kind if each.node_class else each.kind
        shapes.append(Shape(each.type, each.label, kind, each.attributes, each.source, parent, []))
    return shapes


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


def _attributes(shape: Shape) -> list[str]:
    given = shape.attributes.items()
    return [printable(f'{name}="{" ".join(str(value).split())}"') for name, value in given]


def _rows(shape: Shape) -> list[str]:
    rows = [shape.type, *([shape.name] * (shape.name != shape.type)), *_attributes(shape)]
    return [
        row if len(row) <= _LONGEST else f"{row[: _LONGEST - 1]}…" for row in map(printable, rows)
    ]


def as_text(figures: Sequence[Figure]) -> str:
    return "\n".join(map(_text_of, figures))


def _text_of(figure: Figure) -> str:
    lines = []
    pending = [(0, "", "")]
    while pending:
        number, lead, indent = pending.pop()
        shape = figure.shapes[number]
        lines.append(" ".join([lead + printable(shape.label), *_attributes(shape)]))
        for index, child in enumerate(reversed(shape.children)):
            branch, stem = ("├─ ", "│  ") if index else ("└─ ", "   ")
            pending.append((child, indent + branch, indent + stem))
    return "\n".join(lines) + "\n"


def as_dot(figures: Sequence[Figure]) -> str:
    lines = [
        f'digraph "{_dot_escaped(_title(figures))}" {{',
        "  ordering=out;",
        f'  node [shape=box, style=filled, fontname="sans-serif", fontsize=11, color="{_LINE}"];',
        f'  edge [arrowhead=none, color="{_LINE}"];',
    ]
    first = 0
    for figure in figures:
        for number, shape in enumerate(figure.shapes, first):
            label = "\\n".join(map(_dot_escaped, _rows(shape)))
            style = ', style="filled,rounded"' if shape.kind == "Condition" else ""
            lines.append(f'  n{number} [label="{label}", fillcolor="{_fill(shape)}"{style}];')
            lines += [f"  n{number} -> n{first + child};" for child in shape.children]
        first += len(figure.shapes)
    return "\n".join([*lines, "}\n"])


def _title(figures: Sequence[Figure]) -> str:
    return printable(", ".join(figure.name for figure in figures))


def _dot_escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _fill(shape: Shape) -> str:
    return _FILLS.get(shape.kind, _FILLS["Action"])


def _columns(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(each) in "WF" for each in text)


def _size(rows: list[str]) -> tuple[float, float]:
    return max(map(_columns, rows)) * _CHARACTER + 2 * _PADDING, len(rows) * _ROW + _PADDING


def _boxes(figure: Figure, top: float) -> list[Box]:
    """In document order, with a margin above and to the left."""
    children = [shape.children for shape in figure.shapes]
    boxes = arrange(children, lambda n: _size(_rows(figure.shapes[n])), (), sideways=False).values()
    left = min(box.x for box in boxes)
    return [box._replace(x=box.x - left + _MARGIN, y=box.y + top + _MARGIN) for box in boxes]


def as_svg(figures: Sequence[Figure]) -> str:
    """One tree below another."""
    width, height, parts = 0, 0, []
    for figure in figures:
        boxes = _boxes(figure, height)
        width = max(width, round(max(box.x + box.width for box in boxes) + _MARGIN))
        height = round(max(box.y + box.height for box in boxes) + _MARGIN)
        for shape, box in zip(figure.shapes, boxes, strict=True):
            if shape.parent is not None:
                points = route(boxes[shape.parent], box, sideways=False)
                path = "L".join(f"{x:.0f} {y:.0f}" for x, y in points)
                parts.append(f'<path d="M{path}" fill="none" stroke="{_LINE}"/>')
            parts.append(_svg_box(shape, box))
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="monospace" font-size="12" '
        f'text-anchor="middle" fill="{_INK}">',
        f"<title>{escape(_title(figures))}</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    return "\n".join([*head, *parts, "</svg>\n"])


def _svg_box(shape: Shape, box: Box) -> str:
    radius = 13 if shape.kind == "Condition" else 3
    parts = [
        f"<g><title>{escape(printable(str(shape.source)))}</title>",
        f'<rect x="{box.x:.0f}" y="{box.y:.0f}" width="{box.width:.0f}" '
        f'height="{box.height}" rx="{radius}" fill="{_fill(shape)}" stroke="{_LINE}"/>',
    ]
    for number, row in enumerate(_rows(shape), 1):
        weight = ' font-weight="bold"' if number == 1 else ""
        place = f'x="{box.x + box.width / 2:.0f}" y="{box.y + number * _ROW + 1:.0f}"'
        parts.append(f"<text {place}{weight}>{escape(row)}</text>")
    return "".join([*parts, "</g>"])


FORMATS: Mapping[str, Callable[[Sequence[Figure]], str]] = {
    "text": as_text,
    "dot": as_dot,
    "svg": as_svg,
}
