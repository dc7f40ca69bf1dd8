"""From a description to a tree: link, measure, resolve, build."""

import gc
import shlex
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
from bt_mission.parsing.description import FORMAT_3, Description, Element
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
        first, *others = self.main_trees(wanted)
        if others or not (wanted or self.description.main or self._may_guess()):
            fix = f'give --main-tree {shlex.quote(first)}, or put main_tree_to_execute="..."'
            message = f"there are several trees, so {fix} on <root>.{self._listing()}"
            raise TreeError(message, self.description.source)
        return first

    def main_trees(self, wanted: str = "") -> list[str]:
        """The tree that is asked for, or else those that no other calls. Raises TreeError."""
        description = self.description
        name = wanted or description.main
        if name and (found := self._find(name)):
            return [found]
        if not description.trees:
            raise TreeError("there is no <BehaviorTree> in this file", description.source)
        if name:
            hint = suggest(name, list(description.trees)[:500]) or self._listing()
            message = f"there is no tree {quoted(name)} to execute.{hint}"
            if wanted or not self._problems.is_tolerant:
                raise TreeError(message, description.source)
            self._problems.gap(description.source, message, "That choice is ignored.")
        tops = self._tops()
        if self._problems.is_tolerant and len(tops) == 1 < len(description.trees):
            chosen = f"{quoted(tops[0])} is taken as the main tree, since no other calls it."
            self._problems.warning(description.source, chosen)
        return tops

    def _may_guess(self) -> bool:
        return len(self.description.trees) == 1 or self._problems.is_tolerant

    def _find(self, name: str) -> str:
        call = Element("SubTree", {}, self.description.source)
        call.calls = name
        if self.description.linker is not None:
            self.description.linker.link(call)
        return call.calls if call.calls in self.description.trees else ""

    def _tops(self) -> list[str]:
        trees, called = self.description.trees, self.description.called_trees()
        own = self.description.own_trees() or list(trees)
        filled = [name for name in own if trees[name] is not None] or own
        return [name for name in filled if name not in called] or filled

    def _listing(self) -> str:
        return f" The trees are: {', '.join(list(self.description.trees)[:20])}."

    def unreached(self) -> list[str]:
        return [name for name in self.description.trees if not self.has_reached(name)]

    def has_reached(self, name: str) -> bool:
        return self._expansion.has_reached(name)

    def resolve(self, name: str) -> Element | None:
        """The tree's top element, with the calls below it linked and every class found."""
        self._expansion.add_root(name)
        for element in self._expansion.elements[self._resolved :]:
            self._rules.resolve(element)
        self._resolved = len(self._expansion.elements)
        return self.description.trees[name]

    def build(self, name: str, blackboard: Blackboard) -> Node | None:
        root = self.resolve(name)
        return None if root is None else Builder(self._problems).build(root, blackboard)

    def check_unreached_shapes(self) -> None:
        for name in self.unreached():
            root = self.description.trees[name]
            for element in () if root is None else root.walk():
                self._rules.check_shape(element)

    def fingerprints(self) -> tuple[str, str]:
        return self._expansion.fingerprint(), self._expansion.earlier_fingerprint()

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
