"""BehaviorTree.CPP's XML files, with their includes, as one description."""

from collections.abc import Container
from typing import cast

from bt_mission.engine.errors import Source, TreeError, suggest
from bt_mission.loading import format3
from bt_mission.loading.description import (
    FORMAT_3,
    FORMAT_4,
    Description,
    Element,
    NodeModel,
    PortModel,
    is_project_file,
)
from bt_mission.treefile import limits
from bt_mission.treefile.document import Document, XmlElement
from bt_mission.treefile.files import Files
from bt_mission.treefile.problems import Problems, quoted
from bt_mission.treefile.xml_parser import XmlParser

KINDS = ("Action", "Condition", "Control", "Decorator")
CALLS = ("SubTree", "SubTreePlus")
_SECTIONS = ("BehaviorTree", "include", "TreeNodesModel")
_DIRECTIONS = {
    "input_port": "input",
    "output_port": "output",
    "inout_port": "inout",
    "bidirectional_port": "inout",
}
_LEFT_OUT = "The file is left out."
_READ_ONCE = "Each is read once."
_IGNORED = "It is ignored."
_MOVE_IT = " Move it into a tree, or into a comment."
_AS_ONE = "They are taken as one."


class XmlReader:
    """Reads one file and what it includes. `registered` holds the names of the user's nodes."""

    def __init__(self, problems: Problems, files: Files, registered: Container[str] = ()) -> None:
        self._problems = problems
        self._files = files
        self._registered = registered
        self._parser = XmlParser()
        self._parsed: Document | None = None
        self._description = Description()
        self._defined_at = self._description.defined_at
        self._seen: set[str] = set()
        self._open: list[str] = []
        self._includes = 0
        self._size = 0

    def read(self, text: str, file: str, parsed: Document | None = None) -> Description:
        """The trees and models of a file, whose text may be `parsed` already. Raises TreeError."""
        # Files that are read together share the parser's limits, so it must see them all.
        if parsed and not _sections(cast(XmlElement, parsed.root), "include"):
            self._parsed = parsed
        self._open.append(self._files.identity(file))
        root = self._read_file(text, [file], FORMAT_4)
        self._description.source = Source(file, root.line)
        own = _sections(root, "BehaviorTree")
        only = own[0].get("ID") if len(own) == 1 else ""
        self._description.main = root.get("main_tree_to_execute") or only
        if len(own) == 1 and not only:
            self._description.nameless = list(self._defined_at)[-1]
        return self._description

    def _read_file(self, text: str, chain: list[str], inherited: str) -> XmlElement:
        file = chain[-1]
        root = self._root_of(text, file)
        trees = _sections(root, "BehaviorTree")
        tops = [[self._element(top, file) for top in tree.children] for tree in trees]
        dialect = self._apply_dialect(root, file, [top for each in tops for top in each], inherited)
        for section in root.children:
            if section.tag == "include":
                self._include(section, chain, dialect)
            elif section.tag not in _SECTIONS and self._problems.takes_slips:
                hint = suggest(section.tag, _SECTIONS) or _MOVE_IT
                message = f"<{section.tag}> is ignored here.{hint}"
                self._problems.slip(Source(file, section.line), message)
        for section in _sections(root, "TreeNodesModel"):
            self._read_models(section, file)
        for tree, its_tops in zip(trees, tops, strict=True):
            self._define(tree.get("ID"), Source(file, tree.line), its_tops, len(trees) == 1)
        return root

    def _root_of(self, text: str, file: str) -> XmlElement:
        self._size += len(text)
        document = self._parsed or self._parser.parse(text, file)
        self._description.documents.append(document)
        for stray in document.strays[:1]:
            message = f"<{stray.tag}> is outside <root>: it is ignored.{_MOVE_IT}"
            self._problems.slip(Source(file, stray.line), message)
        root = document.root
        assert isinstance(root, XmlElement)
        if root.tag != "root":
            message = f"the top element must be <root>, not <{root.tag}>"
            raise TreeError(message, Source(file, root.line))
        return root

    def _element(self, written: XmlElement, file: str) -> Element:
        """Derive a node and those below it. What identifies one is not among its attributes."""
        tag = written.tag
        attributes = written.values.copy()
        element = Element(tag, attributes, Source(file, written.line))
        element.origin = written
        if "name" in attributes:
            element.name = attributes.pop("name")
        if written.text:
            message = f"the text {quoted(written.text)} inside <{tag}> is ignored."
            element.slips = ((element.source, f"{message} Move it into a port, or a comment."),)
        if tag in KINDS or tag in CALLS:
            identifier = attributes.pop("ID", "")
            if not identifier:
                self._problems.error(element.source, f'<{tag}> needs an ID: <{tag} ID="..."/>')
                element.type = ""
            elif tag in CALLS:
                element.calls = identifier
            else:
                element.type, element.kind = identifier, tag
        for child in written.children:
            element.children.append(self._element(child, file))
        return element

    def _apply_dialect(
        self, root: XmlElement, file: str, tops: list[Element], inherited: str
    ) -> str:
        """Find a file's format, and put its elements into format 4's terms."""
        declared = _declared_format(root, file)
        if declared == FORMAT_4:
            return FORMAT_4
        elements = [element for top in tops for element in top.walk()]
        dialect = declared or self._undeclared_format(elements, inherited)
        for element in elements:
            element.may_be_format_3 = True
            if dialect == FORMAT_3:
                element.dialect = FORMAT_3
                element.type, element.attributes = format3.in_format_4(element)
        return dialect

    def _undeclared_format(self, elements: list[Element], inherited: str) -> str:
        if inherited == FORMAT_3 or format3.shows_format_3(elements, self._registered):
            return FORMAT_3
        for call in (element for element in elements if element.calls):
            for port in format3.bare_remappings(call):
                word = call.attributes[port]
                message = (
                    f"{port}=\"{word}\" is read as the text '{word}', but format 3 means the key "
                    f'{{{word}}}. Put BTCPP_format="4" or BTCPP_format="3" on <root>.'
                )
                call.slips += ((call.source_of(port), message),)
        return FORMAT_4

    def _define(self, name: str, source: Source, tops: list[Element], is_alone: bool) -> None:
        if not name:
            if not is_alone:
                message = "<BehaviorTree> needs an ID, as it is not alone"
                self._problems.gap(source, message, "It is given one.")
            name = f"BehaviorTree_{len(self._defined_at)}"
        if name in self._defined_at and tops:
            message = f"this tree replaces the tree '{name}' of {self._defined_at[name]}."
            tops[0].slips += ((source, f"{message} Rename or remove one of them."),)
        self._defined_at[name] = source
        needs = f"the tree '{name}' needs exactly 1 node at its top, but has {len(tops)}"
        if len(tops) == 1:
            self._description.trees[name] = tops[0]
        elif tops:
            self._problems.gap(source, f"{needs}: put them in a <Sequence>", _AS_ONE)
            # So that the problems of all of them are found.
            wrapper = self._description.trees[name] = Element("Sequence", {}, source)
            wrapper.children = tops
        else:
            self._problems.gap(source, f"{needs}: add one", "It is taken as unknown.")
            self._description.trees[name] = None

    def _include(self, include: XmlElement, chain: list[str], dialect: str) -> None:
        source = Source(chain[-1], include.line)
        self._includes += 1
        if self._includes > limits.MAX_INCLUDES:
            raise TreeError(f"more than the limit of {limits.MAX_INCLUDES:,} includes", source)
        try:
            path = self._path_of(include, chain[-1])
            real_path = self._files.identity(path)
        except (LookupError, ValueError) as error:
            self._problems.gap(source, f"cannot include: {error.args[0]}", _LEFT_OUT)
            return
        shown = " -> ".join([*chain, path])
        if real_path in self._open:
            self._problems.gap(source, f"the files include each other: {shown}", _READ_ONCE)
            return
        if real_path in self._seen:
            return
        if len(chain) > limits.MAX_INCLUDE_DEPTH:
            limit = f"the limit of {limits.MAX_INCLUDE_DEPTH}"
            raise TreeError(f"includes are nested deeper than {limit}: {shown}", source)
        self._seen.add(real_path)
        try:
            text = self._files.text(path)
        except TreeError as error:
            cause = error.message.rstrip(".")
            self._problems.gap(source, f"cannot include {shown}: {cause}", _LEFT_OUT)
            return
        if self._size + len(text) > limits.MAX_BYTES:
            limit = f"the limit of {limits.MAX_BYTES // 2**20} MB"
            raise TreeError(f"the files together are larger than {limit}", source)
        if len(chain) == 1:
            self._description.includes.append(path)
        self._open.append(real_path)
        self._read_included(text, [*chain, path], dialect)
        self._open.pop()

    def _read_included(self, text: str, chain: list[str], dialect: str) -> None:
        try:
            self._read_file(text, chain, dialect)
        except TreeError as error:
            # A project's other files are still of use.
            if not self._problems.is_tolerant and not is_project_file(chain[-2]):
                raise
            self._problems.gap(error.source, error.message, _LEFT_OUT)

    def _path_of(self, include: XmlElement, including: str) -> str:
        if not include.get("path"):
            raise ValueError('<include> needs a path: <include path="other.xml"/>')
        return self._files.included(including, include.get("path"), include.get("ros_pkg"))

    def _read_models(self, section: XmlElement, file: str) -> None:
        self._description.has_models_section = True
        for entry in section.children:
            if entry.tag in CALLS:
                self._read_model(entry, file, self._description.subtree_models)
            elif entry.tag in KINDS:
                self._read_model(entry, file, self._description.node_models)

    def _read_model(self, entry: XmlElement, file: str, models: dict[str, NodeModel]) -> None:
        source = Source(file, entry.line)
        if not entry.get("ID"):
            self._problems.gap(source, f"the model <{entry.tag}> needs an ID", _IGNORED)
            return
        model = models.setdefault(entry.get("ID"), NodeModel(entry.tag, {}, source))
        for port in entry.children:
            if port.tag not in _DIRECTIONS:
                continue
            if not port.get("name"):
                self._problems.gap(Source(file, port.line), f"<{port.tag}> needs a name", _IGNORED)
                continue
            declared = PortModel(
                _DIRECTIONS[port.tag],
                port.get("type"),
                port.get("default"),
                port.text or port.get("description"),
            )
            if entry.tag in CALLS:
                declared = declared._replace(
                    choices=port.get("choices").strip(),
                    min=port.get("min").strip(),
                    max=port.get("max").strip(),
                    source=Source(file, port.line),
                )
            model.ports[port.get("name")] = declared


def _sections(root: XmlElement, tag: str) -> list[XmlElement]:
    return [section for section in root.children if section.tag == tag]


def _declared_format(root: XmlElement, file: str) -> str:
    """The format that a file says it has; empty if it does not say."""
    declared = root.values.get("BTCPP_format")
    if declared is None:
        return ""
    major = declared.strip().partition(".")[0]
    if major not in (FORMAT_3, FORMAT_4):
        message = f"BTCPP_format must be 3 or 4, not {quoted(declared)}"
        raise TreeError(message, Source(file, root.line))
    return major
