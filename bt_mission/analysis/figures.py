"""What `draw` shows of a file. No node is made, so whatever parses can be shown."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from bt_mission.engine.errors import Source
from bt_mission.loading.factory import BaseFactory, Reading
from bt_mission.loading.loader import Loader
from bt_mission.loading.substitutes import ModelSubstitute
from bt_mission.loading.tolerance import ForeignNodes, WarningsOnly
from bt_mission.parsing.description import Element, NodeModel, is_project_file
from bt_mission.parsing.problems import Problem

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
