"""Copies the trees that are called from a catalog into the description that calls them."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any

from bt_mission.engine.errors import Source
from bt_mission.loading.catalog import Catalog, TreeFile
from bt_mission.parsing import format3
from bt_mission.parsing.description import FORMAT_3, Description, Element, NodeModel
from bt_mission.parsing.problems import Problems


class Linker:
    """A call means the tree of that ID in the caller's own file, and otherwise the catalog's.

    A tree is copied when a call to it is reached, so a broken file harms only its callers.
    """

    def __init__(
        self,
        description: Description,
        catalog: Callable[[], Catalog],
        is_node: Callable[[Element], bool],
        problems: Problems,
    ) -> None:
        self.used: list[TreeFile] = []
        self._description = description
        self._catalog = catalog
        self._is_node = is_node
        self._problems = problems
        self._own = set(description.trees)
        self._homes: dict[Element, TreeFile] = {}
        self._names: dict[tuple[str, Source], str] = {}
        description.linker = self
        for root in filter(None, description.trees.values()):
            self._find_calls_by_tag(root, self._own)

    def names(self) -> Iterable[str]:
        return self._catalog().owners

    def models_of(self, node: str) -> list[NodeModel]:
        return self._catalog().models.get(node, [])

    def kept(self) -> dict[str, Any] | None:
        return self._catalog().kept(self.used) if self.used else None

    def link(self, call: Element) -> None:
        name, home = call.calls, self._homes.pop(call, None)
        if home is None and name in self._own:
            return
        if home is not None and name in home.description.trees:
            file = home
        elif name in self._catalog().owners:
            file = self._catalog().owners[name]
            if (name, file.source_of(name)) not in self._names:
                self._problems.extend(self._catalog().rivals.get(name, ()))
        else:
            return
        call.name, call.calls = call.label, self.take(file, name)
        models = (each.description.subtree_models for each in (file, home) if each is not None)
        if model := next((each[name] for each in models if name in each), None):
            self._description.subtree_models[call.calls] = model

    def take(self, file: TreeFile, name: str) -> str:
        """Copy one tree, unless that is done. Gives the name that it has in the description."""
        key, trees = (name, file.source_of(name)), self._description.trees
        if key not in self._names:
            self._use(file)
            self._names[key] = f"{name}#{len(trees)}" if name in trees else name
            root = file.description.trees[name]
            trees[self._names[key]] = None if root is None else self._copy(root, file)
        return self._names[key]

    def _use(self, file: TreeFile) -> None:
        if file not in self.used:
            self.used.append(file)
            self._problems.extend(file.problems)
            for name, model in file.description.node_models.items():
                self._description.node_models.setdefault(name, model)

    def _copy(self, root: Element, file: TreeFile) -> Element:
        top = copy(root)
        for element in top.walk():
            element.children = [copy(child) for child in element.children]
        self._find_calls_by_tag(top, file.description.trees)
        self._homes |= {element: file for element in top.walk() if element.calls}
        return top

    def _find_calls_by_tag(self, root: Element, beside: Iterable[str]) -> None:
        for element in root.walk() if root.dialect == FORMAT_3 else ():
            if not self._is_node(element) and (
                element.type in beside or element.type in self.names()
            ):
                format3.make_call(element)
