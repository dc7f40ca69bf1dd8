"""Gives an element the class of its model, where a model describes a foreign node."""

from collections.abc import Mapping

from bt_mission.engine.errors import suggest
from bt_mission.engine.node import Node
from bt_mission.loading import fit
from bt_mission.loading.factory import BaseFactory
from bt_mission.loading.models import (
    guessed_kind,
    guessed_ports,
    has_same_ports,
    modelled_class,
    ports_of,
)
from bt_mission.nodes.registry import BTCPP_NODES
from bt_mission.parsing.description import Description, Element, NodeModel
from bt_mission.parsing.problems import Problems, quoted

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
        if problems is None or (element.type in self._given and not problems.is_tolerant):
            return self._class_of(models[0])
        fitting = next((model for model in models if not self._misfits(element, model)), None)
        return self._class_of(fitting) if fitting else self._stretched(element, models[0], problems)

    def may_be_foreign(self, element: Element) -> bool:
        return not fit.is_reserved(element) and not self._factory.bt_is_registered(element.type)

    def _models_for(self, element: Element, cls: type[Node] | None) -> list[NodeModel]:
        name, linker = element.type, self._description.linker
        model = self._given.get(name) or self._description.node_models.get(name)
        models = [model] if model else list(linker.models_of(name) if linker else ())
        if cls is None or not models:
            return models
        # Another file's model, or one under a name of format 4, yields to a node that fits.
        if (model is None or name in BTCPP_NODES) and not _differs(element, cls):
            return []
        return [model for model in models if not self._only_describes(name, model, cls)]

    def _only_describes(self, name: str, model: NodeModel, cls: type[Node]) -> bool:
        """Groot2 copies the models of our own nodes into every file that it saves."""
        if model.kind != cls.bt_kind or not model.ports.keys() <= cls.bt_ports.keys():
            return False
        if cls.bt_gives_way and model.ports.keys() != cls.bt_ports.keys():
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
        refused = fit.bad_literals(element, cls, self._scratch)
        found = {port: f"{name}, port '{port}': {cause}." for port, cause in refused.items()}
        for port in fit.unknown_ports(element, cls):
            found[port] = f"{name} has no port {quoted(port)}.{suggest(port, model.ports)}"
        if not fit.takes_its_children(element, cls):
            found[_CHILDREN] = (
                f"{name} has the wrong number of children for its kind, {model.kind}."
            )
        return found

    def _stretched(self, element: Element, model: NodeModel, problems: Problems) -> type[Node]:
        misfits = self._misfits(element, model)
        for port, misfit in misfits.items():
            doubt = f"{misfit} Its model at {model.source} may be out of date."
            problems.warning(element.source_of(port), doubt)
        kind = guessed_kind(element) if misfits.pop(_CHILDREN, "") else ""
        return self._class_of(model, kind, *misfits)


def _differs(element: Element, cls: type[Node]) -> bool:
    return bool(fit.unknown_ports(element, cls) or fit.difference(element, cls))
