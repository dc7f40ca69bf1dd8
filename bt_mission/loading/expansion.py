"""Links SubTree calls to their trees, and measures the result before any node is made."""

import hashlib
from collections.abc import Callable, Mapping
from itertools import chain, islice
from operator import attrgetter
from typing import Any, NamedTuple

from bt_mission.engine.errors import Source, TreeError
from bt_mission.loading.hints import TREE_ADVICE, misspelling
from bt_mission.parsing import limits
from bt_mission.parsing.description import FORMAT_3, Description, Element
from bt_mission.parsing.problems import Problems, quoted


class _Size(NamedTuple):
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
        return self._hash(_with_joined_lists) if any(e.joined for e in self.elements) else ""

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
                characters += sum([len(v) for v in element.attributes.values() if type(v) is str])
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
        if (linker := self._description.linker) is not None:
            linker.link(call)
        name, trees = call.calls, self._description.trees
        if name not in trees:
            known = islice(chain(trees, linker.names() if linker else ()), 500)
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
            else:
                message = f"the tree '{call.calls}' needs its port '{port}': add {port}=\"...\""
                self._problems.gap(call.source, message, "It is left without a value.")
        call.attributes = {**call.attributes, **defaults}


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
