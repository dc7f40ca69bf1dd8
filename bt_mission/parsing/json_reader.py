"""JSON trees, as JavaScript tree editors save them."""

import json
from typing import Any

from bt_mission.engine.errors import Source, TreeError
from bt_mission.engine.values import as_text
from bt_mission.parsing.description import JSON, Description, Element
from bt_mission.parsing.json_parser import parse_json
from bt_mission.parsing.located import LocatedDict
from bt_mission.parsing.problems import Problems

STRUCTURE = frozenset(("type", "name", "func", "children", "ports"))
# Editors write these on every node, so they never stand for a port of the same name.
_LAYOUT = frozenset(("id", "x", "y", "width", "height", "valid", "sleep"))


def read_json(text: str, file: str, problems: Problems) -> Description:
    top = parse_json(text, file)
    if not isinstance(top, LocatedDict):
        raise TreeError(
            'a JSON tree is one object, such as {"type": "Start", ...}', Source(file, 1)
        )
    root = _Reader(problems).element(top, top.source)
    name = root.name or "Main"
    return Description(top.source, name, {name: root}, nameless="" if root.name else name)


class _Reader:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems

    def element(self, node: Any, source: Source) -> Element:
        if not isinstance(node, LocatedDict):
            self._problems.error(source, 'a child must be an object with a "type"')
            return Element("", {}, source)
        kind = self._text(node, "type", required_by="a node")
        element = _element(kind, node.source)
        element.name = self._text(node, "name")
        children = node.get("children") or []
        if not isinstance(children, list):
            self._problems.error(node.source_of("children"), '"children" must be a list')
            children = []
        for child in children:
            element.children.append(self.element(child, node.source_of("children")))
        holder = self._expand(element, node)
        self._add_ports(holder, node)
        return element

    def _expand(self, element: Element, node: LocatedDict) -> Element:
        """Turn the functions that a node names into leaves. Gives the one that takes its ports."""
        kind = element.type
        if kind == "Action":
            element.type = self._text(node, "func", required_by="an Action")
        elif kind == "Filter":
            if len(element.children) != 1:
                count = len(element.children)
                self._problems.error(node.source, f"Filter takes exactly 1 child, but has {count}")
                element.type = ""
            element.children.insert(0, self._test(node, "func", "a Filter"))
            return element.children[0]
        elif kind == "Condition":
            if element.children:
                self._problems.error(node.source, "Condition takes no children; use a Filter")
                element.type = ""
            test = self._test(node, "name", "a Condition")
            if function := self._text(node, "func"):
                element.children[:0] = [test, _element(function, node.source)]
                return element.children[1]
            element.type, element.kind = element.type and test.type, test.kind
        return element

    def _test(self, node: LocatedDict, key: str, required_by: str) -> Element:
        test = _element(self._text(node, key, required_by), node.source)
        test.kind = "Condition"
        return test

    def _add_ports(self, element: Element, node: LocatedDict) -> None:
        ports: Any = node.get("ports") or {}
        if not isinstance(ports, dict):
            self._problems.error(node.source_of("ports"), '"ports" must be an object')
            ports = {}
        element.attributes = _literals(ports)
        element.lines = {**node.lines, **ports.lines} if ports else node.lines
        if others := node.keys() - STRUCTURE - _LAYOUT:
            element.spare = _literals({key: node[key] for key in sorted(others)})
        if lists := list(filter(_is_flat_list, (*ports.values(), *map(node.get, others)))):
            element.joined = {_literal(each): _joined(each) for each in lists}

    def _text(self, node: LocatedDict, key: str, required_by: str = "") -> str:
        value = node.get(key)
        if value is not None and not isinstance(value, str):
            self._problems.error(node.source_of(key), f'"{key}" must be text in double quotes')
            return ""
        text = (value or "").strip()
        if required_by and not text:
            self._problems.error(node.source, f'{required_by} needs a "{key}"')
        return text


def _element(type_name: str, source: Source) -> Element:
    element = Element(type_name, {}, source)
    element.dialect = JSON
    return element


def _literals(values: dict[str, Any]) -> dict[str, str]:
    """Values as an XML file would spell them."""
    return {key: _literal(value) for key, value in values.items() if value is not None}


def _literal(value: Any) -> str:
    if _is_flat_list(value):
        joined = _joined(value)
        is_whole = all(map(_can_be_joined, value)) and not joined.startswith(("json:", "["))
        return joined if is_whole else "json:" + json.dumps(value, ensure_ascii=False)
    return json.dumps(value) if isinstance(value, (list, dict)) else as_text(value)


def _is_flat_list(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, (list, dict)) for item in value)


def _joined(items: Any) -> str:
    return ";".join(map(as_text, items))


def _can_be_joined(item: Any) -> bool:
    """Whether every reader of `a;b` would get this item back."""
    if not isinstance(item, str):
        return item is not None
    return bool(item) and item == item.strip() and ";" not in item and "|" not in item
