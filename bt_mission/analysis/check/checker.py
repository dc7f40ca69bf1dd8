"""Finds every problem of one tree file, without running it."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from xml.etree import ElementTree

from bt_mission.analysis.check.reachability import warn_of_dead_branches
from bt_mission.analysis.check.warnings import warn_of_doubts, warn_of_stale_places
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import TreeError, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.ports import reference
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Tree
from bt_mission.loading.builder import Unusable
from bt_mission.loading.description import Element, NodeModel
from bt_mission.loading.factory import BaseFactory, Reading
from bt_mission.loading.foreign import ModelSubstitute, difference
from bt_mission.loading.keys import keys_of
from bt_mission.loading.loader import Loader, collector_paused, prepared
from bt_mission.loading.models import guessed_kind
from bt_mission.loading.rules import Substitute, names_a_port
from bt_mission.treefile.problems import Problem, Problems, quoted

# Where uses disagree, the first of these is taken.
_KINDS = ("Control", "Decorator", "Condition", "Action")
_NOTE = """
    Made from how the trees use these nodes. A port that is only ever given a key is an
    inout_port here: change it to input_port or output_port. Add each port's type.
  """


@dataclass
class _Use:
    kinds: set[str] = field(default_factory=set)
    # For each port, whether it was ever given a literal, as only an input can be.
    ports: dict[str, bool] = field(default_factory=dict)


class ForeignUses:
    """Notes the nodes that nothing describes, and those that cannot be ours of that name."""

    def __init__(self) -> None:
        self._uses: dict[str, _Use] = {}

    @property
    def names(self) -> list[str]:
        return sorted(self._uses)

    def watching(self, modelled: ModelSubstitute) -> Substitute:
        def substitute(element: Element, known: type[Node] | None) -> type[Node] | None:
            cls = modelled(element, known)
            may_differ = cls is known and modelled.may_be_foreign(element)
            if cls is None or (may_differ and difference(element, cls)):
                self._note(element)
            return cls

        return substitute

    def _note(self, element: Element) -> None:
        use = self._uses.setdefault(element.type, _Use())
        use.kinds.add(guessed_kind(element))
        for port in filter(names_a_port, element.attributes):
            given = element.attributes[port]
            is_literal = given != "" and reference(given, port) is None
            use.ports[port] = use.ports.get(port, False) or is_literal

    def as_models(self) -> str:
        root = ElementTree.Element("root", BTCPP_format="4")
        root.append(ElementTree.Comment(_NOTE))
        section = ElementTree.SubElement(root, "TreeNodesModel")
        for name, use in sorted(self._uses.items()):
            entry = ElementTree.SubElement(section, min(use.kinds, key=_KINDS.index), ID=name)
            for port, is_input in use.ports.items():
                ElementTree.SubElement(entry, "input_port" if is_input else "inout_port", name=port)
        ElementTree.indent(root)
        return ElementTree.tostring(root, encoding="unicode") + "\n"


class _WithoutRepeats(Problems):
    """Errors on one topic are summed up later, so they count as one against the limit."""

    def __init__(self) -> None:
        super().__init__()
        self._topics: set[str] = set()

    def add(self, problem: Problem) -> None:
        if problem.is_error and problem.topic and problem.topic in self._topics:
            self._errors[problem] = None
        else:
            self._topics.add(problem.topic)
            super().add(problem)


@dataclass
class Project:
    """By default, a file that is checked alone."""

    main_tree: str = ""
    has_several_files: bool = False
    # The trees that some file calls, although it does not define them itself.
    called: set[str] = field(default_factory=set)
    foreign: ForeignUses = field(default_factory=ForeignUses)

    def new_problems(self) -> Problems:
        return _WithoutRepeats() if self.has_several_files else Problems()


@collector_paused()
def check(
    factory: BaseFactory,
    read: Reading,
    models: Mapping[str, NodeModel] | None = None,
    provided: Collection[str] = (),
    consumed: Collection[str] = (),
    *,
    project: Project | None = None,
) -> list[Problem]:
    """Check every tree of a file. Outside it, `provided` keys are written and `consumed` read."""
    project = project or Project()
    problems = project.new_problems()
    try:
        description = read(problems)
        modelled = ModelSubstitute(factory, models or {}, description, problems)
        loader = factory.bt_loader(description, problems, project.foreign.watching(modelled))
        for name, is_main in _roots(loader, problems, project):
            blackboard = factory.bt_blackboard()
            root = loader.build(name, blackboard)
            if root is None:
                continue
            usage = _KeyUsage(root, blackboard, problems)
            given = {*provided, *_declared_inputs(description.subtree_models.get(name))}
            usage.warn_of_unwritten(given if is_main else list(blackboard.local))
            if is_main:
                usage.warn_of_unpublished(consumed, provided)
            warn_of_dead_branches(root, problems)
            warn_of_stale_places(root, problems)
            warn_of_doubts(root, factory, given, is_main, problems)
            if not problems.has_errors:
                prepared(lambda: Tree(root, blackboard), description)  # noqa: B023
    except TreeError as error:
        problems.fatal(error)
    return problems.in_order()


def _declared_inputs(model: NodeModel | None) -> list[str]:
    """A mission's inputs come with its job."""
    ports = model.ports if model else {}
    return [name for name, port in ports.items() if port.direction != "output"]


def _roots(loader: Loader, problems: Problems, project: Project) -> Iterator[tuple[str, bool]]:
    """The main tree, then each that it does not reach, callers before those that they call."""
    description = loader.description
    try:
        main = loader.main_tree(project.main_tree if project.main_tree in description.trees else "")
        # A tree that other files call gets its keys from them.
        yield main, main == project.main_tree or main not in project.called
    except TreeError as error:
        # A file of subtrees, or of models, is meant to be included.
        is_library = not description.main and (description.trees or description.node_models)
        if not is_library:
            problems.error(error.source, error.message)
        elif project.called.isdisjoint(description.trees):
            problems.warning(error.source, error.message)
    called = description.called_trees()
    for name in sorted(loader.unreached(), key=called.__contains__):
        if not loader.has_reached(name):
            yield name, False


class _KeyUsage:
    def __init__(self, root: Node, blackboard: Blackboard, problems: Problems) -> None:
        self._root = root
        self._blackboard = blackboard
        self._problems = problems
        self._reads: list[tuple[Node, str, Entry]] = []
        self._written: set[Entry] = set()
        pending = [root]
        while pending:
            node = pending.pop()
            pending += node.children[::-1]
            reads, writes = keys_of(node)
            if isinstance(node, Unusable):
                # It may write any key that it names.
                writes |= {text.strip("{}") for text in node.bt_attributes.values()}
            enums = blackboard.store.convert.enums
            self._reads += [
                (node, key, node.blackboard.source(key))
                for key in sorted(reads)
                if key not in enums
            ]
            self._written.update(map(node.blackboard.entry, writes))

    def warn_of_unwritten(self, provided: Collection[str]) -> None:
        filled = self._written | set(map(self._blackboard.entry, provided))
        names = sorted({entry.key for entry in filled})[:200]
        for node, key, source in self._reads:
            is_filled = any(each in filled or each.value is not EMPTY for each in source.origins)
            if is_filled or not self._problems.takes_warnings:
                continue
            # Of a field, it is the key that holds it which is missing.
            entry, key = source.origins[-1], key.partition(".")[0] or key
            filled.add(entry)
            message = f"{node.bt_label} reads the key {quoted(key)}, which nothing writes."
            fix = self._fix(entry, names) + _quoting_hint(node, key)
            self._problems.warning(node.bt_source, message + fix)

    def warn_of_unpublished(self, consumed: Collection[str], provided: Collection[str]) -> None:
        for key in sorted(consumed):
            if key not in provided and self._blackboard.entry(key) not in self._written:
                message = f"the config publishes the key {quoted(key)}, which nothing writes."
                hint = suggest(key, {entry.key for entry in self._written})
                self._problems.warning(self._root.bt_source, message + hint)

    def _fix(self, entry: Entry, written: list[str]) -> str:
        key = entry.key
        if self._blackboard.local.get(key) is entry:
            hint = suggest(key, [name for name in written if name != key])
            return hint or f" Write it in the tree, bridge it, or give --set {key}=VALUE."
        hint = "" if key in written else suggest(key, written)
        return hint or f' A subtree has its own keys: add {key}="{{{key}}}" to the SubTree.'


def _quoting_hint(node: Node, key: str) -> str:
    """For `answer == yes`, where a string was meant."""
    compared = re.compile(rf"[=!]=\s*{re.escape(key)}(?![\w.])")
    if any(compared.search(str(given)) for given in node.bt_attributes.values()):
        return f" If you mean the string, put it in quotes: '{key}'."
    return ""
