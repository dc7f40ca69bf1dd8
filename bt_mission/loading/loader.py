"""From a description to a tree: link, measure, resolve, build."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import LocatedError, TreeError, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.tree import Tree
from bt_mission.loading.builder import Builder
from bt_mission.loading.expansion import Expansion
from bt_mission.loading.rules import Rules
from bt_mission.parsing import format3
from bt_mission.parsing.description import FORMAT_3, Description
from bt_mission.parsing.problems import Problems, quoted


class Loader:
    """Builds the trees of one description, and reports what is wrong to `problems`."""

    def __init__(self, description: Description, rules: Rules, problems: Problems) -> None:
        self.description = description
        self._rules = rules
        self._problems = problems
        self._expansion = Expansion(description, problems)
        self._resolved = 0
        self._find_calls_by_tag()

    def main_tree(self, wanted: str = "") -> str:
        """The name of the tree to run. Raises TreeError if there is no telling."""
        trees, source = self.description.trees, self.description.source
        name = wanted or self.description.main
        if not trees:
            raise TreeError("there is no <BehaviorTree> in this file", source)
        listing = f" The trees are: {', '.join(list(trees)[:20])}."
        if not name and len(trees) > 1:
            fix = 'put main_tree_to_execute="..." on <root>'
            raise TreeError(f"there are several trees, so {fix}.{listing}", source)
        if name and name not in trees:
            hint = suggest(name, list(trees)[:500]) or listing
            raise TreeError(f"there is no tree {quoted(name)} to execute.{hint}", source)
        return name or next(iter(trees))

    def unreached(self) -> list[str]:
        return [name for name in self.description.trees if not self.has_reached(name)]

    def has_reached(self, name: str) -> bool:
        return self._expansion.has_reached(name)

    def build(self, name: str, blackboard: Blackboard) -> Node | None:
        self._expansion.add_root(name)
        for element in self._expansion.elements[self._resolved :]:
            self._rules.resolve(element)
        self._resolved = len(self._expansion.elements)
        root = self.description.trees[name]
        return None if root is None else Builder(self._problems).build(root, blackboard)

    def check_unreached_shapes(self) -> None:
        for name in self.unreached():
            root = self.description.trees[name]
            for element in () if root is None else root.walk():
                self._rules.check_shape(element)

    def fingerprint(self) -> str:
        return self._expansion.fingerprint()

    def _find_calls_by_tag(self) -> None:
        trees = self.description.trees
        for root in trees.values():
            for element in root.walk() if root and root.dialect == FORMAT_3 else ():
                if element.type in trees and not self._rules.knows(element):
                    format3.make_call(element)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Loading makes many objects and no garbage; searching them doubles a large tree's time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def prepared(make_tree: Callable[[], Tree], description: Description) -> Tree:
    """Make a Tree, which lets its nodes prepare; whatever they raise becomes a TreeError."""
    try:
        return make_tree()
    except LocatedError as error:
        source = error.source if error.source.file else description.source
        raise TreeError(error.message, source) from error
    except Exception as error:
        raise TreeError(f"{type(error).__name__}: {error}", description.source) from error
