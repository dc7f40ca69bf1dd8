"""The elements that can stand where a node can: by name, by kind and ID, and subtree calls."""

import inspect
from collections.abc import Collection, Iterator, Mapping
from xml.etree.ElementTree import Element

from bt_mission.analysis.xsd import markup
from bt_mission.analysis.xsd.markup import attribute, element, is_xml_name, one_of, xs
from bt_mission.analysis.xsd.ports import port_attribute
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Input
from bt_mission.loading.rules import NodeClasses
from bt_mission.parsing.description import NodeModel

COMMON = {
    "name": "A name for this node in logs, viewers and scenarios.",
    "_guard": "A condition that is tested on every tick. If false, the node is halted and fails.",
    "_failureIf": "If this is true before the node starts, the result is FAILURE.",
    "_successIf": "If this is true before the node starts, the result is SUCCESS.",
    "_skipIf": "If this is true before the node starts, the node is skipped.",
    "_while": "A condition that is tested on every tick. If false, the node is halted and skipped.",
    "_onSuccess": "A script that runs when the node succeeds.",
    "_onFailure": "A script that runs when the node fails.",
    "_post": "A script that runs when the node succeeds or fails.",
    "_onHalted": "A script that runs when the node is halted.",
    "_description": "A note for readers.",
    "_uid": "Written by BehaviorTree.CPP's exporter, and ignored.",
    "_fullpath": "Written by BehaviorTree.CPP's exporter, and ignored.",
}
KINDS = {"Action": (0, 0), "Condition": (0, 0), "Decorator": (1, 1), "Control": (1, None)}
_AUTOREMAP = Input(
    bool, default=False, alias="_autoremap", description="Share keys with the caller by name."
)


def children(least: int, most: int | None) -> list[Element]:
    limit = "unbounded" if most is None else str(most)
    return [] if most == 0 else [xs("group", ref="node", minOccurs=str(least), maxOccurs=limit)]


def node_elements(nodes: NodeClasses, enums: Collection[str]) -> Iterator[Element]:
    for name, cls in sorted(nodes.items()):
        if is_xml_name(name) and name not in (*KINDS, "SubTree"):
            yield _named(name, cls, enums)
    for kind, shape in KINDS.items():
        is_leaf = shape == (0, 0)
        fitting = {n: c for n, c in nodes.items() if (c.bt_child_range == (0, 0)) == is_leaf}
        yield _by_id(kind, fitting)


def _named(name: str, cls: type[Node], enums: Collection[str]) -> Element:
    ports = [port_attribute(cls.bt_ports[port], enums) for port in _declarable(cls.bt_ports)]
    doc = inspect.cleandoc(cls.__doc__ or "")
    return element(name, doc, *children(*cls.bt_child_range), *ports, *_common(cls.bt_ports))


def _by_id(kind: str, nodes: NodeClasses) -> Element:
    """XSD 1.0 cannot choose attributes by the ID, so any such node's port passes."""
    identifier = attribute("ID", "The node's type.", one_of(sorted(nodes)), required=True)
    names = sorted({port for cls in nodes.values() for port in cls.bt_ports} - {"ID"})
    ports = (attribute(name, "") for name in _declarable(names))
    doc = f'The long form: <{kind} ID="Name"/> is <Name/>, whose ports are checked more exactly.'
    return element(kind, doc, *children(*KINDS[kind]), identifier, *ports, *_common(names))


def subtree_element(trees: Collection[str], models: Mapping[str, NodeModel]) -> Element:
    """Known trees and ports are offered. Others pass, as the file itself may define them."""
    offered = markup.any_but_offering(sorted(trees)) if trees else None
    texts: dict[str, list[str]] = {}
    for tree, model in sorted(models.items()):
        for name in _declarable(model.ports.keys() - {"ID", "_autoremap"}):
            port = model.ports[name]
            texts.setdefault(name, []).append(f"{tree}, {port.direction}. {port.description}")
    return element(
        "SubTree",
        "Runs another tree, with a blackboard of its own. Each attribute sets one of its keys.",
        attribute("ID", "The tree to run.", offered, required=True),
        port_attribute(_AUTOREMAP, ()),
        *(attribute(name, "\n".join(lines)) for name, lines in sorted(texts.items())),
        xs("attributeGroup", ref="common"),
        markup.other_attributes(),
    )


def _declarable(ports: Collection[str]) -> list[str]:
    return [name for name in ports if is_xml_name(name) and name not in COMMON]


def _common(ports: Collection[str]) -> list[Element]:
    namespace = "##other" if all(map(is_xml_name, ports)) else "##any"
    return [xs("attributeGroup", ref="common"), markup.other_attributes(namespace)]
