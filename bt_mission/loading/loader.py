"""From a description to a tree: link the calls, measure, resolve, build."""

import gc
import hashlib
import shlex
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from operator import attrgetter
from typing import Any, NamedTuple

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import LocatedError, Source, TreeError, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.tree import Tree
from bt_mission.loading import format3
from bt_mission.loading.builder import Builder
from bt_mission.loading.description import FORMAT_3, Description, Element
from bt_mission.loading.rules import TREE_ADVICE, Rules, misspelling, required_ports
from bt_mission.treefile import limits
from bt_mission.treefile.problems import Problems, quoted


class _Size(NamedTuple):
    """How large a tree is with its subtrees expanded."""

    nodes: int
    depth: int
    attributes: int
    characters: int


class Expansion:
    """Follows calls from the trees it is given. What exceeds a limit raises TreeError."""

    def __init__(self, description: Description, problems: Problems) -> None:
        self._description = description
        self._problems = problems
        self._sizes: dict[str, _Size] = {}
        self._calling: list[str] = []
        self._total = _Size(0, 0, 0, 0)
        # The elements of every tree reached, each once.
        self.elements: list[Element] = []

    def has_reached(self, name: str) -> bool:
        return name in self._sizes

    def add_root(self, name: str) -> None:
        size, total = self._measure(name, 0), self._total
        self._total = _Size(*(first + second for first, second in zip(total, size, strict=True)))
        _refuse_excess(self._total, self._description.source)

    def fingerprint(self) -> str:
        """A hash that ignores comments, layout, lines and the order of attributes and trees."""
        return self._hash(attrgetter("attributes"))

    def earlier_fingerprint(self) -> str:
        """The one in a journal of format 1. Empty if it cannot differ."""
        if not any(element.joined for element in self.elements):
            return ""
        return self._hash(_with_joined_lists)

    def _hash(self, attributes: Callable[[Element], Mapping[str, Any]]) -> str:
        facts = [
            (e.type, e.name, e.calls, e.dialect, len(e.children), sorted(attributes(e).items()))
            for e in self.elements
        ]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    def _measure(self, name: str, depth_above: int) -> _Size:
        root = self._description.trees[name]
        nodes = deepest = attributes = characters = 0
        self._calling.append(name)
        named_calls: dict[str, Element] = {}
        pending = [] if root is None else [(root, 1)]
        while pending:
            element, depth = pending.pop()
            self.elements.append(element)
            nodes += 1
            if element.children:
                pending += [(child, depth + 1) for child in reversed(element.children)]
            if element.calls and depth_above + depth <= limits.MAX_DEPTH:
                self._note_name(element, named_calls)
                called = self._link(element, depth_above + depth)
                nodes += called.nodes
                depth += called.depth
                attributes += called.attributes
                characters += called.characters
                _refuse_excess(_Size(nodes, 0, attributes, characters), element.source)
            if element.attributes:
                attributes += len(element.attributes)
                for value in element.attributes.values():
                    if type(value) is str:
                        characters += len(value)
            if depth > deepest:
                deepest = depth
                if depth_above + depth > limits.MAX_DEPTH:
                    limit = f"the limit of {limits.MAX_DEPTH} levels"
                    raise TreeError(f"with its subtrees, deeper than {limit}", element.source)
        self._calling.pop()
        size = self._sizes[name] = _Size(nodes, deepest, attributes, characters)
        return size

    def _note_name(self, call: Element, earlier: dict[str, Element]) -> None:
        first = earlier.setdefault(call.name, call)
        if call.name and first is not call and call.dialect != FORMAT_3:
            self._problems.warning(
                call.source,
                f"the SubTree on line {first.source.line} is named {quoted(call.name)} too, "
                "and BehaviorTree.CPP refuses that. Rename one of them.",
            )

    def _link(self, call: Element, depth: int) -> _Size:
        self._description.link(call)
        name, trees = call.calls, self._description.trees
        if name not in trees:
            known = islice(chain(trees, self._description.other_trees()), 500)
            message = f"there is no tree {quoted(name)}.{misspelling(name, known) or TREE_ADVICE}"
            self._problems.gap(call.source, message, "Here it is a leaf.", f"tree {name}")
        elif name in self._calling:
            cycle = " -> ".join([*self._calling[self._calling.index(name) :], name])
            message = f"recursion: {cycle}. A tree cannot call itself; use Repeat or Loop."
            self._problems.error(call.source, message)
        else:
            self._apply_model(call)
            call.body = trees[name]
            return self._sizes.get(name) or self._measure(name, depth)
        return _Size(0, 0, 0, 0)

    def _apply_model(self, call: Element) -> None:
        model = self._description.subtree_models.get(call.calls)
        autoremaps = call.attributes.get("_autoremap", "").strip().lower() in ("1", "true")
        if model is None or autoremaps or call.dialect == FORMAT_3:
            return
        defaults = {}
        for port, declared in model.ports.items():
            if port in call.attributes or port.startswith("_"):
                continue
            if declared.default:
                defaults[port] = declared.default
                self._report_misspelt(call, port, model.ports)
            else:
                message = f"the tree '{call.calls}' needs its port '{port}': add {port}=\"...\""
                self._problems.gap(call.source, message, "It is left without a value.")
        call.attributes = {**call.attributes, **defaults}

    def _report_misspelt(self, call: Element, port: str, ports: Container[str]) -> None:
        """A port gets its default, although the call has an attribute of nearly its name."""
        for name in call.attributes:
            if name not in ports and (hint := misspelling(name, [port])):
                message = f"the tree '{call.calls}' has no port {quoted(name)}.{hint}"
                self._problems.slip(call.source_of(name), f"{message} Else add it to its model.")


def _refuse_excess(size: _Size, source: Source) -> None:
    for amount, limit, what in (
        (size.nodes, limits.MAX_NODES, "nodes"),
        (size.attributes, limits.MAX_ATTRIBUTES, "attributes"),
        (size.characters, limits.MAX_BYTES, "characters in attributes"),
    ):
        if amount > limit:
            raise TreeError(f"with its subtrees, more than the limit of {limit:,} {what}", source)


def _with_joined_lists(element: Element) -> dict[str, Any]:
    return {name: element.joined.get(text, text) for name, text in element.attributes.items()}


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
        is_named = bool(wanted or self.description.main)
        may_guess = len(self.description.trees) == 1 or self._problems.is_tolerant
        if others or not (is_named or may_guess):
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
        if self._problems.is_tolerant and len(tops) == 1 and len(description.trees) > 1:
            chosen = f"{quoted(tops[0])} is taken as the main tree, since no other calls it."
            self._problems.warning(description.source, chosen)
        return tops

    def _find(self, name: str) -> str:
        call = Element("SubTree", {}, self.description.source)
        call.calls = name
        self.description.link(call)
        return call.calls if call.calls in self.description.trees else ""

    def _tops(self) -> list[str]:
        trees = self.description.trees
        own = self.description.own_trees() or list(trees)
        filled = [name for name in own if trees[name] is not None] or own
        called = self.description.called_trees() if len(filled) > 1 else ()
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
            if element.node_class is not None and element.node_class.bt_first_child:
                self._add_first_child(element, element.node_class)
        self._resolved = len(self._expansion.elements)
        return self.description.trees[name]

    def _add_first_child(self, element: Element, cls: type[Node]) -> None:
        ports = {name: given for name, given in element.attributes.items() if name in cls.bt_ports}
        if any(name not in ports for name in required_ports(cls)):
            return  # That is reported, and the leaf would only complain of its own default.
        child = element.first_child = Element(cls.bt_first_child, ports, element.source)
        # A mistake that both find then reads the same, and is kept once.
        child.implied_by = element.type
        child.origin, child.ports_origin = element.origin, element.ports_origin
        self._rules.resolve(child)

    def build(self, name: str, blackboard: Blackboard) -> Node | None:
        root = self.resolve(name)
        return None if root is None else Builder(self._problems).build(root, blackboard)

    def check_unreached_shapes(self) -> None:
        for name in self.unreached():
            root = self.description.trees[name]
            if root is None:
                continue
            for element in root.walk():
                self._rules.check_shape(element)

    def fingerprints(self) -> tuple[str, str]:
        return self._expansion.fingerprint(), self._expansion.earlier_fingerprint()

    def _find_calls_by_tag(self) -> None:
        trees = self.description.trees
        for root in trees.values():
            if root is None or root.dialect != FORMAT_3:
                continue
            for element in root.walk():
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
