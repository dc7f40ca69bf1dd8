"""A tree as Groot2 wants it: XML with a block for each instance of a subtree, and statuses."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterable
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS
from bt_mission.engine.tree import Tree
from bt_mission.engine.values import SpeltFloat
from bt_mission.loading.models import models_section
from bt_mission.protocol.previews import preview
from bt_mission.runtime.streams.listing import MAX_SHOWN, first_entries, short
from bt_mission.treefile.problems import printable

MAX_NODES = 0xFFFF
STATUS_CODES = {IDLE: 0, RUNNING: 1, SUCCESS: 2, FAILURE: 3, SKIPPED: 4}
# Added to the result of a node that its parent has since reset.
_IDLE_AFTER = 10
_NOT_IN_XML_NAMES = re.compile(r"[^A-Za-z0-9_.-]|^(?![A-Za-z_])|^(?=xmlns$)")


def uid(node: Node) -> int:
    return node.bt_index + 1


class GrootTree:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._document = ElementTree.Element("root", BTCPP_format="4")
        main = _text(tree.name)
        self._boards = {main: tree.blackboard}
        self._sources_of_ids: dict[str, object] = {main: None}
        self._add_nodes(ElementTree.SubElement(self._document, "BehaviorTree", ID=main))
        classes = {_xml_name(node.bt_type): type(node) for node in tree.nodes}
        self._document.append(models_section(classes))
        self.xml: bytes = ElementTree.tostring(self._document, encoding="utf-8")
        self._document.clear()
        self._statuses = bytearray(b"".join(struct.pack("<HB", uid(n), 0) for n in tree.nodes))

    def statuses(self) -> bytes:
        self._statuses[2::3] = bytes(map(_status_code, self.tree.nodes))
        return bytes(self._statuses)

    def blackboards(self, names: Iterable[str]) -> dict[str, dict[str, Any]]:
        """Those that are named and exist; with no names, all."""
        dump: dict[str, dict[str, Any]] = {}
        room = MAX_SHOWN
        for name in islice(names or self._boards, MAX_SHOWN):
            if name in self._boards and name not in dump:
                entries, omitted = first_entries([self._boards[name]], room)
                room -= len(entries)
                dump[name] = {short(entry.key): _plain(entry.value) for entry in entries}
                if omitted:
                    dump[name]["…"] = f"{omitted} more"
        return dump

    def _add_nodes(self, main: ElementTree.Element) -> None:
        main.set("_fullpath", "")
        # For each node: the element that takes its children, and their subtree's path.
        inside: dict[Node | None, tuple[ElementTree.Element, str]] = {None: (main, "")}
        for node in self.tree.nodes:
            parent, path = inside[node.parent]
            attributes = {
                _xml_name(name): _text(given) if isinstance(given, str) else preview(given)
                for name, given in node.bt_attributes.items()
            }
            attributes["_uid"] = str(uid(node))
            if node.bt_kind != "SubTree":
                attributes["name"] = _text(node.name)
                element = ElementTree.SubElement(parent, _xml_name(node.bt_type), attributes)
                inside[node] = element, path
                continue
            name = self._subtree_id(node)
            path = f"{path}{'/' if path else ''}{name}::{uid(node)}"
            call = {"ID": name, "_fullpath": path}
            ElementTree.SubElement(parent, "SubTree", attributes | call)
            inside[node] = ElementTree.SubElement(self._document, "BehaviorTree", call), path
            self._boards[path] = node.children[0].blackboard

    def _subtree_id(self, call: Node) -> str:
        """The call's name, made unique if it is also the name of a different tree."""
        # A request separates the names of blackboards with semicolons.
        name, source = _text(call.name).replace(";", ","), call.children[0].bt_source
        is_free = self._sources_of_ids.setdefault(name, source) == source
        return name if is_free else f"{name}_{uid(call)}"


def _status_code(node: Node) -> int:
    outcome = node.bt_outcome
    if outcome is IDLE:
        return 0
    was_reset = node.bt_state is IDLE and (outcome is SUCCESS or outcome is FAILURE)
    return STATUS_CODES[outcome] + _IDLE_AFTER * was_reset


def _plain(value: Any) -> Any:
    if type(value) in (bool, float, SpeltFloat) or (type(value) is int and abs(value) < 2**63):
        return value
    return short(value) if type(value) is str else preview(value)


def _text(text: str) -> str:
    return printable(re.sub(r"\s", " ", text))


def _xml_name(name: str) -> str:
    return _NOT_IN_XML_NAMES.sub("_", name)
