"""A first <TreeNodesModel> for a project's foreign nodes, from how its trees use them."""

from dataclasses import dataclass, field
from xml.etree import ElementTree

from bt_mission.engine.node import Node
from bt_mission.engine.ports import reference
from bt_mission.loading import fit
from bt_mission.loading.models import guessed_kind
from bt_mission.loading.rules import Substitute
from bt_mission.loading.substitutes import ModelSubstitute
from bt_mission.parsing.description import Element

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
            if cls is None or (may_differ and fit.difference(element, cls)):
                self._note(element)
            return cls

        return substitute

    def _note(self, element: Element) -> None:
        use = self._uses.setdefault(element.type, _Use())
        use.kinds.add(guessed_kind(element))
        for port in filter(fit.names_a_port, element.attributes):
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
