"""JSON trees, as JavaScript tree editors save them."""

import json
from typing import Any

from bt_mission.engine.errors import Source
from bt_mission.engine.values import as_text
from bt_mission.loading.description import JSON, Description, Element
from bt_mission.treefile.document import JsonObject
from bt_mission.treefile.json_parser import parse_json
from bt_mission.treefile.problems import Problems

STRUCTURE = frozenset(("type", "name", "func", "children", "ports"))
# Editors write these on every node, so they never stand for a port of the same name.
_LAYOUT = frozenset(("id", "x", "y", "width", "height", "valid", "sleep"))


def read_json(text: str, file: str, problems: Problems) -> Description:
    """The one tree of a JSON file. Raises TreeError."""
    document = parse_json(text, file)
    assert isinstance(document.root, JsonObject)
    root = _NodeReader(document.root, file, problems).element()
    name = root.name or "Main"
    nameless = "" if root.name else name
    return Description(root.source, name, {name: root}, nameless=nameless, documents=[document])


class _NodeReader:
    """Derives the element of one JSON object."""

    def __init__(self, written: JsonObject, file: str, problems: Problems) -> None:
        self._written = written
        self._values = {each.name: each.value for each in written.attributes}
        self._source = Source(file, written.line)
        self._problems = problems

    def element(self) -> Element:
        element = self._new(self._text("type", required_by="a node"))
        element.name = self._text("name")
        for child in self._children():
            if isinstance(child, JsonObject):
                reader = _NodeReader(child, self._source.file, self._problems)
                element.children.append(reader.element())
            else:
                self._report("children", 'a child must be an object with a "type"')
                element.children.append(Element("", {}, self._source))
        self._add_ports(self._expand(element))
        return element

    def _children(self) -> tuple[Any, ...]:
        children = self._values.get("children")
        if type(children) is tuple:
            return children
        if _plain(children):
            self._report("children", '"children" must be a list')
        return ()

    def _expand(self, element: Element) -> Element:
        """Turn the functions that a node names into leaves. Gives the one that takes its ports."""
        if element.type == "Action":
            element.type = self._text("func", required_by="an Action")
        elif element.type == "Filter":
            if len(element.children) != 1:
                count = len(element.children)
                self._problems.error(self._source, f"Filter takes exactly 1 child, but has {count}")
                element.type = ""
            element.children.insert(0, self._test("func", "a Filter"))
            return element.children[0]
        elif element.type == "Condition":
            if element.children:
                self._problems.error(self._source, "Condition takes no children; use a Filter")
                element.type = ""
            test = self._test("name", "a Condition")
            if function := self._text("func"):
                element.children[:0] = [test, self._new(function)]
                return element.children[1]
            if element.type:
                element.type, element.kind = test.type, test.kind
        return element

    def _test(self, key: str, required_by: str) -> Element:
        test = self._new(self._text(key, required_by))
        test.kind = "Condition"
        return test

    def _add_ports(self, element: Element) -> None:
        given, ports = self._values.get("ports"), {}
        if isinstance(given, JsonObject):
            element.ports_origin, ports = given, _plain(given)
            element.attributes = _literals(ports)
        elif given:
            self._report("ports", '"ports" must be an object')
        other_keys = self._values.keys() - STRUCTURE - _LAYOUT
        others = {key: _plain(self._values[key]) for key in sorted(other_keys)}
        if others:
            element.spare = _literals(others)
        if lists := list(filter(_is_flat_list, (*ports.values(), *others.values()))):
            element.joined = {_literal(each): _joined(each) for each in lists}

    def _text(self, key: str, required_by: str = "") -> str:
        value = self._values.get(key)
        if value is not None and not isinstance(value, str):
            self._report(key, f'"{key}" must be text in double quotes')
            return ""
        text = (value or "").strip()
        if required_by and not text:
            self._problems.error(self._source, f'{required_by} needs a "{key}"')
        return text

    def _new(self, type_name: str) -> Element:
        element = Element(type_name, {}, self._source)
        element.dialect, element.origin = JSON, self._written
        return element

    def _report(self, key: str, message: str) -> None:
        line = next(each.line for each in self._written.attributes if each.name == key)
        self._problems.error(Source(self._source.file, line), message)


def _plain(value: Any) -> Any:
    """A document's value, with dicts and lists as `json.loads` would give them."""
    if isinstance(value, JsonObject):
        return {each.name: _plain(each.value) for each in value.attributes}
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value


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
