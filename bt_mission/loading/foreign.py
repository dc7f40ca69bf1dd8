"""Which node a name means in another project's tree, whose code is not at hand.

A name that the user has registered, or that BehaviorTree.CPP has, means that node. Any other
name of a shipped node means it if the element is written like it (see `difference`), and no
model replaces it. Otherwise it is the project's own node: its model's, or else unknown.
"""

from collections.abc import Mapping

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import suggest
from bt_mission.engine.node import Node
from bt_mission.loading.description import FORMAT_3, Description, Element, NodeModel
from bt_mission.loading.factory import BaseFactory
from bt_mission.loading.format3 import NEW_IN_FORMAT_4
from bt_mission.loading.models import (
    guessed_class,
    guessed_kind,
    guessed_ports,
    has_same_ports,
    modelled_class,
    ports_of,
)
from bt_mission.loading.rules import misspelling, refusal, required_ports, unknown_ports
from bt_mission.nodes.registry import BTCPP_NODES, FORMAT_3_NODES
from bt_mission.treefile.problems import Problem, Problems, quoted


def is_reserved(element: Element) -> bool:
    """Whether BehaviorTree.CPP has that name, in the file's format, so that no project can."""
    if element.type in NEW_IN_FORMAT_4:
        return not element.may_be_format_3
    is_format_3 = element.dialect == FORMAT_3
    return element.type in BTCPP_NODES or (is_format_3 and element.type in FORMAT_3_NODES)


def bad_literals(element: Element, cls: type[Node], scratch: Blackboard) -> dict[str, str]:
    """The ports that refuse what they are given, each with the cause."""
    causes = {
        name: refusal(port, element.attributes[name], scratch)
        for name, port in cls.bt_ports.items()
        if element.attributes.get(name, "") != ""
        # In format 3 a bare word names an output's key.
        and not (port.direction == "output" and element.dialect == FORMAT_3)
    }
    return {name: cause for name, cause in causes.items() if cause}


def takes_its_children(element: Element, cls: type[Node]) -> bool:
    count, (least, most) = len(element.children), cls.bt_child_range
    return count >= least and (most is None or count <= most)


def difference(element: Element, cls: type[Node]) -> str:
    """How the element is not written like this shipped node; empty if it is.

    It is if it has children just where the node does, every port that the node needs, and no port
    that the node lacks. A misspelt port or a bad value is a mistake, and no sign of another node.
    """
    is_leaf = cls.bt_child_range == (0, 0)
    if is_leaf and element.children:
        return "that takes no children"
    if not is_leaf and not element.children:
        return "that needs a child"
    if element.attributes.keys() == cls.bt_ports.keys():
        return ""
    unknown = unknown_ports(element, cls)
    unused = cls.bt_ports.keys() - element.attributes.keys()
    if any(misspelling(name, unused) for name in unknown):
        return ""
    missing = [name for name in required_ports(cls) if name in unused and name not in element.spare]
    # A parent with one port more is a later release's. Its rule is better than a guess.
    if unknown and (is_leaf or missing):
        return f"that has no port {quoted(unknown[0])}"
    if missing:
        return f"that needs the port '{missing[0]}'"
    return ""


# What a misfit of the children is filed under, beside those of ports.
_CHILDREN = ""


class ModelSubstitute:
    """Gives modelled classes for foreign nodes, and for shipped nodes that a model replaces.

    The `given` models come first, then the file's own, then those of the project's other files.
    Only a given one is binding. The others are editors' copies, which BehaviorTree.CPP ignores:
    an element that does not fit one gets a warning, if there are `problems` to add that to.
    """

    def __init__(
        self,
        factory: BaseFactory,
        given: Mapping[str, NodeModel],
        description: Description,
        problems: Problems | None = None,
    ) -> None:
        self._factory = factory
        self._given = given
        self._description = description
        self._problems = problems
        self._scratch = factory.bt_blackboard()
        self._classes: dict[tuple[object, ...], type[Node]] = {}

    def __call__(self, element: Element, cls: type[Node] | None) -> type[Node] | None:
        if not self.may_be_foreign(element):
            return cls
        models = self._models_for(element, cls)
        if not models:
            return cls
        problems = self._problems
        if problems is None:
            return self._class_of(models[0])
        if element.type in self._given and not problems.is_tolerant:
            return self._class_of(models[0])
        for model in models:
            if not self._misfits(element, model):
                return self._class_of(model)
        return self._with_misfits_allowed(element, models[0], problems)

    def may_be_foreign(self, element: Element) -> bool:
        return not is_reserved(element) and not self._factory.bt_is_registered(element.type)

    def _models_for(self, element: Element, cls: type[Node] | None) -> list[NodeModel]:
        """The models that may stand for an element, whose shipped node is `cls` if it has one."""
        name = element.type
        own = self._given.get(name) or self._description.node_models.get(name)
        models = self._description.other_models(name) if own is None else [own]
        if cls is None or not models:
            return models
        # Another file's model, or one under a name of format 4, yields to a node that fits.
        can_yield = own is None or name in BTCPP_NODES
        if can_yield and not unknown_ports(element, cls) and not difference(element, cls):
            return []
        return [model for model in models if not self._is_a_copy(name, model, cls)]

    def _is_a_copy(self, name: str, model: NodeModel, cls: type[Node]) -> bool:
        """Whether the model is of our own node, such as Groot2 puts into every file it saves."""
        if model.kind != cls.bt_kind or not model.ports.keys() <= cls.bt_ports.keys():
            return False
        is_leaf = cls.bt_child_range == (0, 0)
        return name not in self._given or not is_leaf or has_same_ports(model, cls)

    def _class_of(self, model: NodeModel, kind: str = "", *open_ports: str) -> type[Node]:
        key = (id(model), kind, *open_ports)
        if key not in self._classes:
            ports = [*ports_of(model), *guessed_ports(open_ports)]
            self._classes[key] = modelled_class(kind or model.kind, ports)
        return self._classes[key]

    def _misfits(self, element: Element, model: NodeModel) -> dict[str, str]:
        """A sentence for each port that does not fit."""
        cls, name = self._class_of(model), element.type
        refused = bad_literals(element, cls, self._scratch)
        found = {port: f"{name}, port '{port}': {cause}." for port, cause in refused.items()}
        for port in unknown_ports(element, cls):
            found[port] = f"{name} has no port {quoted(port)}.{suggest(port, model.ports)}"
        if not takes_its_children(element, cls):
            found[_CHILDREN] = (
                f"{name} has the wrong number of children for its kind, {model.kind}."
            )
        return found

    def _with_misfits_allowed(
        self, element: Element, model: NodeModel, problems: Problems
    ) -> type[Node]:
        misfits = self._misfits(element, model)
        for port, misfit in misfits.items():
            message = f"{misfit} Its model at {model.source} may be out of date."
            problems.warning(element.source_of(port), message)
        kind = guessed_kind(element) if misfits.pop(_CHILDREN, "") else ""
        return self._class_of(model, kind, *misfits)


class Assumptions(Problems):
    """Problems in which a gap becomes a warning, at its first place, that says what is assumed."""

    is_tolerant = True

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def add(self, problem: Problem) -> None:
        if not problem.assumed:
            return super().add(problem)
        if problem.message not in self._said:
            self._said.add(problem.message)
            cause = problem.message.removesuffix(".")
            if not cause.endswith("?"):
                cause += "."
            self.warning(problem.source, f"{cause} {problem.assumed}")


class WarningsOnly(Assumptions):
    """Problems that are all warnings: a picture helps the most when the tree is wrong."""

    def add(self, problem: Problem) -> None:
        super().add(problem._replace(is_error=False))


class ForeignNodes:
    """Takes a node at its word if it is unknown, or cannot be the shipped one of its name."""

    def __init__(self, modelled: ModelSubstitute, problems: Problems) -> None:
        self._modelled = modelled
        self._problems = problems

    def __call__(self, element: Element, known: type[Node] | None) -> type[Node]:
        cls = self._modelled(element, known) or self._of_format_3(element)
        if cls is None:
            return guessed_class(element)
        may_differ = cls is known and self._modelled.may_be_foreign(element)
        if may_differ and (found := difference(element, cls)):
            message = f"{element.type} does not fit the built-in node: {found}"
            self._problems.gap(element.source, message, "It is taken as unknown.")
            return guessed_class(element)
        return cls

    def _of_format_3(self, element: Element) -> type[Node] | None:
        """A project that has moved to format 4 often keeps such a node as its own."""
        cls = FORMAT_3_NODES.get(element.type)
        if cls is None or difference(element, cls):
            return None
        message = f"{element.type} is a node of format 3 only"
        self._problems.gap(element.source, message, "It is taken as that node.")
        return cls
