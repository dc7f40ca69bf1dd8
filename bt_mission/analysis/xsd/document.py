"""The schema as a whole: <root>, its sections, and the nodes that the user has."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from bt_mission.analysis.xsd.markup import (
    any_number_of,
    attribute,
    element,
    one_of,
    other_attributes,
    xs,
)
from bt_mission.analysis.xsd.nodes import COMMON, KINDS, children, node_elements, subtree_element
from bt_mission.analysis.xsd.vocabulary import Vocabulary

_PORT_TAGS = ("input_port", "output_port", "inout_port", "bidirectional_port")
# What Groot2 and BehaviorTree.CPP's exporter put into a model besides its ports.
_NOTES = ("description", "MetadataFields", "MetaFields")


def tree_schema(known: Vocabulary, note: str) -> str:
    """The XSD's text, for files in format 4."""
    calls = subtree_element(known.trees, known.tree_models)
    choices = xs("choice", *node_elements(known.nodes, known.enums), calls)
    common = xs("attributeGroup", *(attribute(*each) for each in COMMON.items()), name="common")
    schema = xs("schema", _root(), xs("group", choices, name="node"), common, doc=note)
    schema.set("xmlns:xs", "http://www.w3.org/2001/XMLSchema")
    ElementTree.indent(schema)
    text: bytes = ElementTree.tostring(schema, encoding="us-ascii")
    return text.decode() + "\n"


def _root() -> Element:
    return element(
        "root",
        "A file of behavior trees.",
        any_number_of(_tree(), _include(), _models()),
        attribute("BTCPP_format", "This schema describes format 4.", one_of(["4"])),
        attribute("main_tree_to_execute", "The ID of the tree to run, if the file has several."),
        attribute("project_name", "Written by Groot2, and ignored."),
        other_attributes("##other"),
    )


def _tree() -> Element:
    identifier = attribute("ID", "The tree's name, by which it is called or submitted as a job.")
    doc = "One tree, with one node at its top."
    return element("BehaviorTree", doc, *children(1, 1), identifier, other_attributes())


def _include() -> Element:
    return element(
        "include",
        "Makes the trees of another file available.",
        attribute("path", "The file, relative to this one or to the package.", required=True),
        attribute("ros_pkg", "A ROS package, in whose share folder the path begins."),
    )


def _models() -> Element:
    models = (_model(kind) for kind in (*KINDS, "SubTree"))
    doc = "Describes the ports of nodes, and the inputs and outputs of trees."
    return element("TreeNodesModel", doc, any_number_of(*models))


def _model(kind: str) -> Element:
    parts = any_number_of(*map(_port, _PORT_TAGS), *(xs("element", name=tag) for tag in _NOTES))
    identifier = attribute("ID", "The name that trees use for it.", required=True)
    return element(kind, "", parts, identifier, other_attributes())


def _port(tag: str) -> Element:
    return element(
        tag,
        "A port. The text inside describes it.",
        attribute("name", "The port's name.", required=True),
        attribute("type", "A C++ type, such as bool, int, double or std::string."),
        attribute("default", "The value if none is given."),
        other_attributes(),
    )
