"""One version of a tree file, and its trees as the editor shows them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bt_mission.engine.errors import Source, TreeError
from bt_mission.loading.description import Element
from bt_mission.loading.json_reader import read_json
from bt_mission.loading.xml_reader import CALLS, KINDS
from bt_mission.treefile.files import BOM, unpadded, with_newlines
from bt_mission.treefile.json_parser import is_json
from bt_mission.treefile.problems import Problems
from bt_mission.ui.web.editor.xml_text import Refusal, XmlText, new_id

TREE = "BehaviorTree"
SUFFIXES = (".xml", ".json", ".btproj")


@dataclass(eq=False)
class Item:
    """A node as its file writes it, or the `<BehaviorTree>` above a tree's top node."""

    id: int
    type: str
    # Its `name`, or for a tree its ID.
    name: str
    # Its ports and conditions.
    attributes: Mapping[str, str]
    line: int
    last_line: int
    # The ID of the tree that it calls.
    calls: str = ""
    # "Action", "Condition" and so on, where the file says so.
    kind: str = ""
    parent: Item | None = None
    children: list[Item] = field(default_factory=list)

    @property
    def label(self) -> str:
        return self.name or self.calls or self.type

    def walk(self) -> Iterator[Item]:
        """This item and all below it, in the order of the text."""
        pending = [self]
        while pending:
            item = pending.pop()
            yield item
            pending += item.children[::-1]

    def ancestors(self) -> Iterator[Item]:
        """From its parent up to its tree."""
        item = self
        while item.parent is not None:
            item = item.parent
            yield item


class Draft:
    """A file's text. If that is no tree file, it has an `error` and no trees.

    The configuration, which is known by its suffix, has neither.
    """

    def __init__(self, path: str, text: str, parsed: XmlText | None = None) -> None:
        self.path, self.text = path, text
        self.error: TreeError | None = None
        self.is_json = is_json(text, path)
        self.trees: list[Item] = []
        self._xml: XmlText | None = None
        if not path.lower().endswith(SUFFIXES):
            return
        try:
            if self.is_json:
                self.trees = [_json_tree(path, text)]
            else:
                self._take(parsed or XmlText(path, text))
        except TreeError as error:
            self.error = error

    @classmethod
    def of(cls, xml: XmlText) -> Draft:
        """The draft of a text that is parsed already."""
        return cls(xml.path, xml.text, xml)

    @property
    def name(self) -> str:
        return Path(self.path).name

    @cached_property
    def offers(self) -> list[object]:
        """What other files can know of this one: its trees' names, and all that is not a tree."""
        if self._xml is None:
            return [self.text]
        root = self._xml.elements[self._xml.root]
        sections = (each.span.of(self.text) for each in root.children if each.tag != TREE)
        return [root.start_tag, *sections, *(tree.name for tree in self.trees)]

    @property
    def ids(self) -> tuple[int, ...] | None:
        return self._xml.ids if self._xml else None

    @property
    def is_editable(self) -> bool:
        return self._xml is not None

    @property
    def xml(self) -> XmlText:
        """The text to make edits on. Raises Refusal."""
        if self._xml is None:
            cause = "it cannot be read" if self.error else "it is JSON. Convert it to format 4"
            raise Refusal(f"{self.name} cannot be edited: {cause}")
        return self._xml

    @cached_property
    def items(self) -> dict[int, Item]:
        return {item.id: item for tree in self.trees for item in tree.walk()}

    def item(self, node: int) -> Item:
        """Raises Refusal."""
        if node not in self.items:
            raise Refusal("that node is no longer in the file")
        return self.items[node]

    @property
    def main_tree(self) -> Item | None:
        """The tree that `run` takes."""
        if len(self.trees) == 1:
            return self.trees[0]
        name = self._xml and self._xml.elements[self._xml.root].get("main_tree_to_execute")
        return next((tree for tree in self.trees if tree.name == name), None)

    def models(self, tree: str) -> list[int]:
        """The elements that list a tree's inputs and outputs."""
        if (xml := self._xml) is None:
            return []
        sections = xml.children(xml.root, "TreeNodesModel")
        entries = ((each, xml.elements[each]) for part in sections for each in xml.children(part))
        return [each for each, entry in entries if entry.tag in CALLS and entry.get("ID") == tree]

    def ports(self, tree: str) -> list[int]:
        """A tree's inputs and outputs."""
        found = [port for model in self.models(tree) for port in self.xml.children(model)]
        return [port for port in found if self.xml.elements[port].tag.endswith("_port")]

    def _take(self, xml: XmlText) -> None:
        root = xml.elements[xml.root]
        if root.tag != "root":
            message = f"the top element must be <root>, not <{root.tag}>"
            raise TreeError(message, Source(self.path, root.line))
        self._xml = xml
        self.trees = [_item(xml, each, None) for each in xml.children(xml.root, TREE)]


def starter(path: str, blank: str = "") -> str:
    """A file with one empty tree, which is named after it. It keeps the style of a `blank` one."""
    words = re.findall(r"[^\W_]+", Path(path).stem)
    name = "".join(word[0].upper() + word[1:] for word in words) or "Main"
    lines = ['<root BTCPP_format="4">', f'  <{TREE} ID="{name}">', f"  </{TREE}>", "</root>", ""]
    mark = BOM if blank.startswith(BOM) else ""
    return mark + ("\r\n" if "\r\n" in blank else "\n").join(lines)


def is_blank(text: str) -> bool:
    return not unpadded(text).strip()


def _item(xml: XmlText, node: int, parent: Item | None) -> Item:
    element = xml.elements[node]
    attributes = element.values.copy()
    last_line = element.line
    if not element.start_tag.isprintable():
        last_line += with_newlines(element.start_tag).count("\n")
    name = attributes.pop("name" if parent else "ID", "")
    item = Item(node, element.tag, name, attributes, element.line, last_line, parent=parent)
    if element.tag in CALLS:
        item.calls = attributes.pop("ID", "")
    elif element.tag in KINDS and "ID" in attributes:
        item.type, item.kind = attributes.pop("ID"), element.tag
    if element.children:
        item.children = [_item(xml, child, item) for child in xml.children(node)]
    return item


def _json_tree(path: str, text: str) -> Item:
    description = read_json(text, path, Problems())
    tree = Item(new_id(), TREE, description.main, {}, 0, 0)
    tree.children = [_json_item(top, tree) for top in description.trees.values() if top]
    return tree


def _json_item(element: Element, parent: Item) -> Item:
    lines = [each.line for each in element.origin.attributes] if element.origin else []
    first, attributes = element.source.line, {**element.spare, **element.attributes}
    item = Item(new_id(), element.type, element.name, attributes, first, max([first, *lines]))
    item.kind, item.parent = element.kind, parent
    item.children = [_json_item(child, item) for child in element.children]
    return item
