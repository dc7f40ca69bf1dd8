"""What loading derives from documents or Python objects: trees of elements, in format 4's terms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from py_trees.behaviour import Behaviour

from bt_mission.engine.errors import NOWHERE, Source, TreeError
from bt_mission.engine.node import Node
from bt_mission.loading.py_trees_leaves import behaviour_class
from bt_mission.treefile.document import Document, JsonObject, XmlElement
from bt_mission.treefile.files import KeptFiles

if TYPE_CHECKING:
    from bt_mission.engine.node import Node
    from bt_mission.script import Program


FORMAT_3, FORMAT_4, JSON, PYTHON = "3", "4", "json", "python"


class Element:
    """One node of a description, which loading fills in as it finds out what the node is.

    `attributes` holds only ports and conditions. A step that reads them differently gives the
    element a new mapping, so copies of an element and the nodes made of it can share one.
    """

    # Defaults live on the class, since most elements change none of them.
    name = ""
    dialect = FORMAT_4
    # True where the file does not say that it is of format 4.
    may_be_format_3 = False
    # "Action", "Condition" and so on, where the file says what kind of node it expects.
    kind = ""
    # What it is derived from, if a document spells it out.
    origin: XmlElement | JsonObject | None = None
    # JSON keys that count as ports if the node has them, and as layout otherwise.
    spare: Mapping[str, Any] = {}
    # For JSON: the object that has its "ports".
    ports_origin: JsonObject | None = None
    # For JSON: its lists' literals, each with the `a;b` that journal format 1 has hashed.
    joined: Mapping[str, str] = {}
    # For a SubTree: the ID that it calls and, once that is looked up, the tree's root.
    calls = ""
    body: Element | None = None
    # What its reader has found. It is reported if a load reaches the element.
    slips: tuple[tuple[Source, str], ...] = ()
    # What the node turns out to be.
    node_class: type[Node] | None = None
    programs: Mapping[str, Program] = {}
    instance: Node | None = None
    # The leaf that its class puts before its children.
    first_child: Element | None = None
    # For such a leaf: the type of the element that implies it.
    implied_by = ""

    def __init__(self, type: str, attributes: Mapping[str, Any], source: Source) -> None:
        self.type = type
        self.attributes = attributes
        self.source = source
        self.children: list[Element] = []

    @property
    def label(self) -> str:
        """The name that the node gets."""
        return self.name or self.calls or self.type

    @property
    def written_type(self) -> str:
        """What the file calls it, for messages."""
        return self.implied_by or self.type

    def source_of(self, attribute: str) -> Source:
        """Where an attribute is written, which may be on a later line than the element."""
        if isinstance(self.origin, XmlElement) and self.origin.start_tag.isprintable():
            return self.source  # It is all on one line.
        for origin in filter(None, (self.ports_origin, self.origin)):
            for written in origin.attributes:
                if written.name == attribute:
                    return Source(self.source.file, written.line)
        return self.source

    def without(self, *names: str) -> dict[str, Any]:
        """Its attributes, other than these."""
        return {name: value for name, value in self.attributes.items() if name not in names}

    def walk(self) -> Iterator[Element]:
        """This element and all below it in document order, without entering subtrees."""
        pending = [self]
        while pending:
            element = pending.pop()
            yield element
            pending += element.children[::-1]


class PortModel(NamedTuple):
    """What a TreeNodesModel says about a port."""

    direction: str
    type: str
    default: str
    description: str
    # Only a tree's own ports have these. Each is as the file spells it.
    choices: str = ""
    min: str = ""
    max: str = ""
    source: Source = NOWHERE


class NodeModel(NamedTuple):
    """What a TreeNodesModel says about a node or a subtree."""

    kind: str
    ports: dict[str, PortModel]
    source: Source = NOWHERE


@dataclass
class Description:
    """The trees of one file and of those that it includes.

    Only a `LinkedDescription` can call the trees of other files.
    """

    source: Source = NOWHERE
    main: str = ""
    # None stands for a tree that is reported as unusable.
    trees: dict[str, Element | None] = field(default_factory=dict)
    defined_at: dict[str, Source] = field(default_factory=dict)
    # The name that was made up for the file's only tree, if that has none.
    nameless: str = ""
    # The files that this one includes itself.
    includes: list[str] = field(default_factory=list)
    # The file's own, and then those of all that it includes.
    documents: list[Document] = field(default_factory=list)
    # The texts of those documents, and which file each <include> has meant.
    files: KeptFiles | None = None
    # Whether it is made again from stored texts, whose unused trees have been checked before.
    is_stored = False
    has_models_section = False
    node_models: dict[str, NodeModel] = field(default_factory=dict)
    subtree_models: dict[str, NodeModel] = field(default_factory=dict)

    def own_trees(self) -> list[str]:
        """Those of the file itself, rather than of one that it includes."""
        file = self.source.file
        return [name for name in self.trees if self.defined_at.get(name, self.source).file == file]

    def ports_of(self, tree: str) -> dict[str, PortModel]:
        """The ports of a tree's model, without the `_autoremap` that Groot2 adds to some."""
        ports = self.subtree_models[tree].ports if tree in self.subtree_models else {}
        return {name: port for name, port in ports.items() if not name.startswith("_")}

    def called_trees(self) -> set[str]:
        """The IDs that any of its trees calls, other than its own."""
        calls = ((name, e.calls) for name, top in self.trees.items() if top for e in top.walk())
        return {called for caller, called in calls if called and called != caller}

    def other_trees(self) -> Iterable[str]:
        """The IDs that can be called, although the file neither has nor includes them."""
        return ()

    def other_models(self, node: str) -> list[NodeModel]:
        """The different models that the other files have of this node, the likeliest first."""
        return []

    def link(self, call: Element) -> None:
        """Take in the tree that is called, if another file has it."""

    def linked_files(self) -> dict[str, Any] | None:
        """The files that trees were taken from, as plain data; None if there are none."""
        return None


def is_project_file(path: str) -> bool:
    """Groot2's list of a project's files and models."""
    return path.lower().endswith(".btproj")


def describe(root: Behaviour) -> Description:
    """The description of a tree that was put together in Python. Raises TreeError."""
    seen: set[int] = set()
    top = _element(root, seen)
    name = top.name
    description = Description(main=name, trees={name: top})
    pending = [top]
    while pending:
        element = pending.pop()
        assert element.instance is not None
        children = [_element(child, seen) for child in element.instance.children]
        pending += children
        if element.instance.bt_kind != "SubTree":
            element.children = children
        elif len(children) == 1:
            element.calls = f"{element.name}#{len(description.trees)}"
            description.trees[element.calls] = children[0]
        else:
            raise TreeError(f"SubTree '{element.name}' takes exactly 1 child")
    return description


def _element(node: object, seen: set[int]) -> Element:
    if not isinstance(node, Behaviour):
        raise TreeError(f"{node!r} is not a node. Make one from its class, as in Sequence(...)")
    if id(node) in seen or (isinstance(node, Node) and hasattr(node, "tree")):
        raise TreeError(f"the node '{node.name}' is already in a tree. Make one for each place")
    seen.add(id(node))
    if not isinstance(node, Node):
        node = behaviour_class(type(node).__name__, node)(node.name)
    element = Element(node.bt_type, dict(node.bt_attributes), node.bt_source)
    element.name, element.dialect = node.name, PYTHON
    element.instance, element.node_class = node, type(node)
    return element
