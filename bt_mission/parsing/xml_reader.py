"""BehaviorTree.CPP's XML files, with their includes, as one description."""

from collections.abc import Container

from bt_mission.engine.errors import TreeError, suggest
from bt_mission.parsing import format3, limits
from bt_mission.parsing.description import (
    FORMAT_3,
    FORMAT_4,
    Description,
    Element,
    NodeModel,
    PortModel,
    is_project_file,
)
from bt_mission.parsing.files import Files
from bt_mission.parsing.problems import Problems, quoted
from bt_mission.parsing.xml_parser import XmlParser

_KINDS = ("Action", "Condition", "Control", "Decorator")
_CALLS = ("SubTree", "SubTreePlus")
_SECTIONS = ("BehaviorTree", "include", "TreeNodesModel")
_DIRECTIONS = {
    "input_port": "input",
    "output_port": "output",
    "inout_port": "inout",
    "bidirectional_port": "inout",
}
_LEFT_OUT, _READ_ONCE, _IGNORED = "The file is left out.", "Each is read once.", "It is ignored."


class XmlReader:
    """Reads one file and what it includes. `registered` holds the names of the user's nodes."""

    def __init__(self, problems: Problems, files: Files, registered: Container[str] = ()) -> None:
        self._problems = problems
        self._files = files
        self._registered = registered
        self._parser = XmlParser(problems)
        self._description = Description()
        self._defined_at = self._description.defined_at
        self._seen: set[str] = set()
        self._open: list[str] = []
        self._includes = 0
        self._size = 0

    def read(self, text: str, file: str) -> Description:
        self._open.append(self._files.identity(file))
        root = self._read_file(text, [file], FORMAT_4)
        self._description.source = root.source
        own = [section for section in root.children if section.type == "BehaviorTree"]
        only = own[0].attributes.get("ID", "") if len(own) == 1 else ""
        self._description.main = root.attributes.get("main_tree_to_execute") or only
        if len(own) == 1 and not only:
            self._description.nameless = list(self._defined_at)[-1]
        return self._description

    def _read_file(self, text: str, chain: list[str], inherited: str) -> Element:
        self._size += len(text)
        root = self._parser.parse(text, chain[-1])
        if root.type != "root":
            raise TreeError(f"the top element must be <root>, not <{root.type}>", root.source)
        trees = [section for section in root.children if section.type == "BehaviorTree"]
        elements = [each for tree in trees for top in tree.children for each in top.walk()]
        for element in elements:
            self._name_element(element)
        dialect = self._dialect_of(root, elements, inherited)
        if dialect == FORMAT_3 or "BTCPP_format" not in root.attributes:
            for element in elements:
                element.may_be_format_3 = True
        if dialect == FORMAT_3:
            for element in elements:
                element.dialect = FORMAT_3
                format3.modernize(element)
        for section in root.children:
            if section.type == "include":
                self._include(section, chain, dialect)
            elif section.type not in _SECTIONS:
                hint = suggest(section.type, _SECTIONS) if self._problems.takes_warnings else ""
                self._problems.warning(section.source, f"<{section.type}> is ignored here.{hint}")
        for section in root.children:
            if section.type == "TreeNodesModel":
                self._read_models(section)
        for tree in trees:
            self._define(tree, is_alone=len(trees) == 1)
        return root

    def _name_element(self, element: Element) -> None:
        """Move what identifies a node out of its attributes, which leaves ports and conditions."""
        attributes, tag = element.attributes, element.type
        if "name" in attributes:
            element.name = attributes.pop("name")
        if element.text:
            message = f"the text {quoted(element.text)} inside <{tag}> is ignored"
            self._problems.warning(element.source, message)
        if tag in _KINDS or tag in _CALLS:
            identifier = attributes.pop("ID", "")
            if not identifier:
                self._problems.error(element.source, f'<{tag}> needs an ID: <{tag} ID="..."/>')
                element.type = ""
            elif tag in _CALLS:
                element.calls = identifier
            else:
                element.type, element.kind = identifier, tag

    def _dialect_of(self, root: Element, elements: list[Element], inherited: str) -> str:
        declared: str | None = root.attributes.get("BTCPP_format")
        if declared is not None:
            major = declared.strip().partition(".")[0]
            if major not in (FORMAT_3, FORMAT_4):
                raise TreeError(f"BTCPP_format must be 3 or 4, not {quoted(declared)}", root.source)
            return major
        if inherited == FORMAT_3 or format3.shows_format_3(elements, self._registered):
            return FORMAT_3
        for call in (element for element in elements if element.calls):
            for port in format3.bare_remappings(call):
                word = call.attributes[port]
                self._problems.warning(
                    call.source_of(port),
                    f"{port}=\"{word}\" is read as the text '{word}', but format 3 means the key "
                    f'{{{word}}}. Put BTCPP_format="4" or BTCPP_format="3" on <root>.',
                )
        return FORMAT_4

    def _define(self, tree: Element, is_alone: bool) -> None:
        name = tree.attributes.get("ID", "")
        if not name:
            if not is_alone:
                message = "<BehaviorTree> needs an ID, as it is not alone"
                self._problems.gap(tree.source, message, "It is given one.")
            name = f"BehaviorTree_{len(self._defined_at)}"
        if name in self._defined_at:
            message = f"this tree replaces the tree '{name}' of {self._defined_at[name]}"
            self._problems.warning(tree.source, message)
        self._defined_at[name] = tree.source
        if len(tree.children) != 1:
            fix = "put them in a <Sequence>" if tree.children else "add one"
            count = f"exactly 1 node at its top, but has {len(tree.children)}"
            assumed = "They are taken as one." if tree.children else "It is taken as unknown."
            self._problems.gap(tree.source, f"the tree '{name}' needs {count}: {fix}", assumed)
        if len(tree.children) > 1:
            # So that the problems of all of them are found.
            wrapper = Element("Sequence", {}, tree.source)
            wrapper.children, tree.children = tree.children, [wrapper]
        self._description.trees[name] = tree.children[0] if tree.children else None

    def _include(self, include: Element, chain: list[str], dialect: str) -> None:
        self._includes += 1
        if self._includes > limits.MAX_INCLUDES:
            limit = f"the limit of {limits.MAX_INCLUDES:,}"
            raise TreeError(f"more than {limit} includes", include.source)
        try:
            path = self._path_of(include, chain[-1])
            real_path = self._files.identity(path)
        except (LookupError, ValueError) as error:
            self._problems.gap(include.source, f"cannot include: {error.args[0]}", _LEFT_OUT)
            return
        shown = " -> ".join([*chain, path])
        if real_path in self._open:
            self._problems.gap(include.source, f"the files include each other: {shown}", _READ_ONCE)
            return
        if real_path in self._seen:
            return
        if len(chain) > limits.MAX_INCLUDE_DEPTH:
            limit = f"the limit of {limits.MAX_INCLUDE_DEPTH}"
            raise TreeError(f"includes are nested deeper than {limit}: {shown}", include.source)
        self._seen.add(real_path)
        try:
            text = self._files.text(path)
        except TreeError as error:
            cause = error.message.rstrip(".")
            self._problems.gap(include.source, f"cannot include {shown}: {cause}", _LEFT_OUT)
            return
        if self._size + len(text) > limits.MAX_BYTES:
            limit = f"the limit of {limits.MAX_BYTES // 2**20} MB"
            raise TreeError(f"the files together are larger than {limit}", include.source)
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

    def _path_of(self, include: Element, including: str) -> str:
        path = include.attributes.get("path")
        if not path:
            raise ValueError('<include> needs a path: <include path="other.xml"/>')
        return self._files.included(including, path, include.attributes.get("ros_pkg", ""))

    def _read_models(self, section: Element) -> None:
        self._description.has_models_section = True
        for entry in section.children:
            if entry.type not in _KINDS and entry.type not in _CALLS:
                continue
            if not entry.attributes.get("ID"):
                self._problems.gap(entry.source, f"the model <{entry.type}> needs an ID", _IGNORED)
                continue
            is_call = entry.type in _CALLS
            models = self._description.subtree_models if is_call else self._description.node_models
            model = models.setdefault(
                entry.attributes["ID"], NodeModel(entry.type, {}, entry.source)
            )
            for port in (each for each in entry.children if each.type in _DIRECTIONS):
                given = port.attributes
                if not given.get("name"):
                    self._problems.gap(port.source, f"<{port.type}> needs a name", _IGNORED)
                    continue
                model.ports[given["name"]] = PortModel(
                    _DIRECTIONS[port.type],
                    given.get("type", ""),
                    given.get("default", ""),
                    port.text or given.get("description", ""),
                )
