"""Finds every problem of one tree file, without running it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from xml.etree import ElementTree

from bt_mission.analysis.check.slips import Outside, find_slips
from bt_mission.config.general import Presets
from bt_mission.engine.errors import TreeError
from bt_mission.engine.node import Node
from bt_mission.engine.ports import reference
from bt_mission.engine.tree import Tree
from bt_mission.loading.description import Element, NodeModel
from bt_mission.loading.factory import BaseFactory, Reading
from bt_mission.loading.foreign import ModelSubstitute, difference
from bt_mission.loading.inputs import MissionInputs
from bt_mission.loading.loader import Loader, collector_paused, prepared
from bt_mission.loading.models import guessed_kind
from bt_mission.loading.rules import Substitute, names_a_port
from bt_mission.treefile.problems import Problem, Problems

# Where uses disagree, the first of these is taken.
_KINDS = ("Control", "Decorator", "Condition", "Action")
_NOTE = """
    Made from how the trees use these nodes. A port that is only ever given a key is an
    inout_port here: change it to input_port or output_port. Add each port's type.
  """


@collector_paused()
def check(
    factory: BaseFactory,
    read: Reading,
    models: Mapping[str, NodeModel] | None = None,
    provided: Collection[str] = (),
    consumed: Collection[str] = (),
    *,
    project: Project | None = None,
    presets: Presets | None = None,
    inputs: Mapping[str, Any] | None = None,
) -> list[Problem]:
    """Check every tree of a file. Outside it, `provided` keys are written and `consumed` read.

    The main tree starts with the values of `presets` and `inputs`.
    """
    project = project or Project()
    problems = project.new_problems()
    sections = factory.bt_sections
    settings = sections.settings if sections.is_configured else {}
    try:
        description = read(problems)
        modelled = ModelSubstitute(factory, models or {}, description, problems)
        substitute = project.foreign.watching(modelled) if project.notes_foreign else modelled
        loader = factory.bt_loader(description, problems, substitute)
        for name, is_main in _roots(loader, problems, project):
            blackboard = factory.bt_blackboard()
            root = loader.build(name, blackboard)
            if root is None:
                continue
            given = {*provided, *_declared_inputs(description.subtree_models.get(name))}
            find_slips(root, blackboard, Outside(settings, given, consumed, is_main), problems)
            if not problems.has_errors:
                make = partial(Tree, root, blackboard, name=name, is_only_read=True)
                tree = prepared(make, description)
                tree.bt_model = description.ports_of(name)
                _check_values(tree, factory, presets or Presets(), inputs or {}, is_main, problems)
    except TreeError as error:
        problems.fatal(error)
    return [problem.strictly() for problem in problems.in_order()]


def _check_values(
    tree: Tree,
    factory: BaseFactory,
    presets: Presets,
    given: Mapping[str, Any],
    is_main: bool,
    problems: Problems,
) -> None:
    """Report a model that contradicts itself, and each value that does not fit where it goes."""
    # A tree that is called gets its values from its caller, whose keys its targets may name.
    knows_places = is_main and factory.bt_sections.is_configured
    inputs = MissionInputs(tree, factory.bt_places, presets, problems, knows_places=knows_places)
    for source, message in inputs.wrong_literals():
        problems.error(source, message)
    if not is_main or problems.has_errors:
        return
    for wrong in inputs.wrong_values(given):
        source = wrong.source if wrong.source.file else inputs.source_of(wrong.input)
        problems.error(source, wrong.message)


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
    unreached = loader.unreached()
    called = description.called_trees() if unreached else set()
    for name in sorted(unreached, key=called.__contains__):
        if not loader.has_reached(name):
            yield name, False


@dataclass
class _Use:
    """How a project's trees use one foreign node."""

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
        """A substitute for the loader that does what `modelled` does, and notes foreign nodes."""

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
        """A first <TreeNodesModel> for those nodes, from how the trees use them."""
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
    """Problems in which errors on one topic count as one against the limit, to be summed up."""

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
    """What the check of one file knows of those that are checked with it. By default, none."""

    main_tree: str = ""
    has_several_files: bool = False
    # The trees that some file calls, although it does not define them itself.
    called: set[str] = field(default_factory=set)
    foreign: ForeignUses = field(default_factory=ForeignUses)
    notes_foreign: bool = True

    def new_problems(self) -> Problems:
        return _WithoutRepeats() if self.has_several_files else Problems()
