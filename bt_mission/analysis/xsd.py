"""An XML Schema for tree files, in XSD 1.0, which is what editors and libxml2 understand."""

import inspect
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import EnumMeta
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from bt_mission.analysis.reference import port_type
from bt_mission.engine.errors import NOWHERE, printable
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Input, Port
from bt_mission.engine.store import EMPTY
from bt_mission.loading import description
from bt_mission.loading.description import Description, NodeModel
from bt_mission.loading.factory import BaseFactory
from bt_mission.loading.foreign import ModelSubstitute
from bt_mission.loading.models import default_text
from bt_mission.loading.rules import NodeClasses

_PORT_TAGS = ("input_port", "output_port", "inout_port", "bidirectional_port")
# What Groot2 and BehaviorTree.CPP's exporter put into a model besides its ports.
_NOTES = ("description", "MetadataFields", "MetaFields")
_COMMON = {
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
_KINDS = {"Action": (0, 0), "Condition": (0, 0), "Decorator": (1, 1), "Control": (1, None)}
_AUTOREMAP = Input(
    bool, default=False, alias="_autoremap", description="Share keys with the caller by name."
)
# Editors save a port that is not filled in as empty text.
_KEY_OR_EMPTY = r"(\{.+\})?"
_WHOLE = r"[+\-]?[0-9]+"
_REAL = r"[+\-]?((\d+\.?\d*|\.\d+)([eE][+\-]?\d+)?|[iI][nN][fF](inity)?|[nN][aA][nN])"
_PATTERNS = {int: _WHOLE, float: _REAL, bool: "[01]|True|TRUE|False|FALSE"}
_XML_NAME = re.compile(r"[^\W\d][\w.-]*")


class Vocabulary(NamedTuple):
    """All that a user's trees can name: nodes, enums and other trees."""

    nodes: NodeClasses
    enums: Collection[str]
    trees: Collection[str]
    tree_models: Mapping[str, NodeModel]


def vocabulary_of(factory: BaseFactory, models: Mapping[str, NodeModel]) -> Vocabulary:
    """What this factory knows, with the trees and models in its folders.

    Of two models of one node, the first counts.
    """
    catalog, found = factory.bt_read_catalog(), Description()
    for file in reversed(catalog.files):
        found.node_models |= file.description.node_models
        found.subtree_models |= file.description.subtree_models
    substitute, nodes = ModelSubstitute(factory, models, found), dict(factory.nodes)
    for name in (*models, *found.node_models):
        if cls := substitute(description.Element(name, {}, NOWHERE), factory.nodes.get(name)):
            nodes[name] = cls
    enums = factory.bt_blackboard().store.convert.enums
    return Vocabulary(nodes, enums, catalog.owners, found.subtree_models)


def tree_schema(known: Vocabulary, note: str) -> str:
    """The XSD's text, for files in format 4."""
    calls = _subtree_element(known.trees, known.tree_models)
    choices = _xs("choice", *_node_elements(known.nodes, known.enums), calls)
    common = _xs("attributeGroup", *(_attribute(*each) for each in _COMMON.items()), name="common")
    schema = _xs("schema", _root(), _xs("group", choices, name="node"), common, doc=note)
    schema.set("xmlns:xs", "http://www.w3.org/2001/XMLSchema")
    ElementTree.indent(schema)
    text: bytes = ElementTree.tostring(schema, encoding="us-ascii")
    return text.decode() + "\n"


def _root() -> Element:
    return _element(
        "root",
        "A file of behavior trees.",
        _any_number_of(_tree(), _include(), _models()),
        _attribute("BTCPP_format", "This schema describes format 4.", _one_of(["4"])),
        _attribute("main_tree_to_execute", "The ID of the tree to run, if the file has several."),
        _attribute("project_name", "Written by Groot2, and ignored."),
        _other_attributes("##other"),
    )


def _tree() -> Element:
    identifier = _attribute("ID", "The tree's name, by which it is called or submitted as a job.")
    doc = "One tree, with one node at its top."
    return _element("BehaviorTree", doc, *_children(1, 1), identifier, _other_attributes())


def _include() -> Element:
    return _element(
        "include",
        "Makes the trees of another file available.",
        _attribute("path", "The file, relative to this one or to the package.", required=True),
        _attribute("ros_pkg", "A ROS package, in whose share folder the path begins."),
    )


def _models() -> Element:
    models = (_model(kind) for kind in (*_KINDS, "SubTree"))
    doc = "Describes the ports of nodes, and the inputs and outputs of trees."
    return _element("TreeNodesModel", doc, _any_number_of(*models))


def _model(kind: str) -> Element:
    parts = _any_number_of(*map(_port, _PORT_TAGS), *(_xs("element", name=tag) for tag in _NOTES))
    identifier = _attribute("ID", "The name that trees use for it.", required=True)
    return _element(kind, "", parts, identifier, _other_attributes())


def _port(tag: str) -> Element:
    return _element(
        tag,
        "A port. The text inside describes it.",
        _attribute("name", "The port's name.", required=True),
        _attribute("type", "place, or a C++ type such as bool, int, double or std::string."),
        _attribute("default", "The value if none is given."),
        _attribute("choices", "For a mission's input: the values that it takes, as in a;b;c."),
        _attribute("min", "For a mission's input: the least number that it takes."),
        _attribute("max", "For a mission's input: the greatest number that it takes."),
        _other_attributes(),
    )


def _children(least: int, most: int | None) -> list[Element]:
    limit = "unbounded" if most is None else str(most)
    return [] if most == 0 else [_xs("group", ref="node", minOccurs=str(least), maxOccurs=limit)]


def _node_elements(nodes: NodeClasses, enums: Collection[str]) -> Iterator[Element]:
    for name, cls in sorted(nodes.items()):
        if _is_xml_name(name) and name not in (*_KINDS, "SubTree"):
            yield _named(name, cls, enums)
    for kind, shape in _KINDS.items():
        is_leaf = shape == (0, 0)
        fitting = {n: c for n, c in nodes.items() if (c.bt_child_range == (0, 0)) == is_leaf}
        yield _by_id(kind, fitting)


def _named(name: str, cls: type[Node], enums: Collection[str]) -> Element:
    ports = [_port_attribute(cls.bt_ports[port], enums) for port in _declarable(cls.bt_ports)]
    doc = inspect.cleandoc(cls.__doc__ or "")
    return _element(name, doc, *_children(*cls.bt_child_range), *ports, *_common(cls.bt_ports))


def _by_id(kind: str, nodes: NodeClasses) -> Element:
    """XSD 1.0 cannot choose attributes by the ID, so any such node's port passes."""
    identifier = _attribute("ID", "The node's type.", _one_of(sorted(nodes)), required=True)
    names = sorted({port for cls in nodes.values() for port in cls.bt_ports} - {"ID"})
    ports = (_attribute(name, "") for name in _declarable(names))
    doc = f'The long form: <{kind} ID="Name"/> is <Name/>, whose ports are checked more exactly.'
    return _element(kind, doc, *_children(*_KINDS[kind]), identifier, *ports, *_common(names))


def _subtree_element(trees: Collection[str], models: Mapping[str, NodeModel]) -> Element:
    """A call. Known trees and ports are offered; others pass, as the file may define them."""
    offered = _any_but_offering(sorted(trees)) if trees else None
    texts: dict[str, list[str]] = {}
    for tree, model in sorted(models.items()):
        for name in _declarable(model.ports.keys() - {"ID", "_autoremap"}):
            port = model.ports[name]
            texts.setdefault(name, []).append(f"{tree}, {port.direction}. {port.description}")
    return _element(
        "SubTree",
        "Runs another tree, with a blackboard of its own. Each attribute sets one of its keys.",
        _attribute("ID", "The tree to run.", offered, required=True),
        _port_attribute(_AUTOREMAP, ()),
        *(_attribute(name, "\n".join(lines)) for name, lines in sorted(texts.items())),
        _xs("attributeGroup", ref="common"),
        _other_attributes(),
    )


def _declarable(ports: Collection[str]) -> list[str]:
    return [name for name in ports if _is_xml_name(name) and name not in _COMMON]


def _common(ports: Collection[str]) -> list[Element]:
    namespace = "##other" if all(map(_is_xml_name, ports)) else "##any"
    return [_xs("attributeGroup", ref="common"), _other_attributes(namespace)]


def _port_attribute(port: Port[Any], enums: Collection[str]) -> Element:
    """A port as an attribute. `enums` are the user's names for whole numbers."""
    kinds = list(_literals(port, enums))
    is_limited = bool(kinds) or port.direction == "output"
    kind = _either(*kinds, _matching(_KEY_OR_EMPTY)) if is_limited else None
    required = port.default is EMPTY and port.direction != "output"
    return _attribute(port.name, _help(port), kind, required)


def _literals(port: Port[Any], enums: Collection[str]) -> Iterator[Element]:
    """Nothing for a port that takes any text, or only a key."""
    is_enum = isinstance(port.type, EnumMeta)
    if port.direction == "output" or not (is_enum or port.type in _PATTERNS):
        return
    own = getattr(port.type, "__members__", ("true", "false") if port.type is bool else ())
    if words := [*own, *enums]:
        yield _one_of(words)
    yield _matching(_PATTERNS.get(port.type, _WHOLE))


def _help(port: Port[Any]) -> str:
    default = f" Default: {text}" if (text := default_text(port)) else ""
    facts = f"{port.direction.capitalize()}: {port_type(port)}.{default}"
    return f"{port.description}\n\n{facts}".strip()


def _is_xml_name(name: str) -> bool:
    """Whether a schema can declare it. Tree files also take names such as `arm::Move`."""
    return _XML_NAME.fullmatch(name) is not None and name != "xmlns"


def _xs(tag: str, *children: Element, doc: str = "", **attributes: str) -> Element:
    """An element of the schema. `doc` is what an editor shows on hover."""
    element = Element(f"xs:{tag}", attributes)
    if doc:
        text = _xs("documentation")
        text.text = "\n".join(map(printable, doc.splitlines()))
        element.append(_xs("annotation", text))
    element.extend(children)
    return element


def _attribute(name: str, doc: str, kind: Element | None = None, required: bool = False) -> Element:
    element = _xs("attribute", *([] if kind is None else [kind]), name=name, doc=doc)
    if required:
        element.set("use", "required")
    return element


def _other_attributes(namespace: str = "##any") -> Element:
    return _xs("anyAttribute", namespace=namespace, processContents="skip")


def _any_number_of(*elements: Element) -> Element:
    return _xs("choice", *elements, minOccurs="0", maxOccurs="unbounded")


def _element(name: str, doc: str, *content: Element) -> Element:
    """Declares an element. Mixed, as a schema otherwise refuses a line break inside a leaf."""
    return _xs("element", _xs("complexType", *content, mixed="true"), name=name, doc=doc)


def _one_of(words: Iterable[str]) -> Element:
    choices = (_xs("enumeration", value=word) for word in words if word.isprintable())
    return _xs("simpleType", _xs("restriction", *choices, base="xs:token"))


def _matching(pattern: str) -> Element:
    return _xs("simpleType", _xs("restriction", _xs("pattern", value=pattern), base="xs:token"))


def _either(*kinds: Element) -> Element:
    return _xs("simpleType", _xs("union", *kinds))


def _any_but_offering(words: Iterable[str]) -> Element:
    return _either(_one_of(words), _matching(".*"))
