"""What the page draws of one tree: its nodes with their boxes, its inputs and its keys."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any

from bt_mission.analysis.drawing import columns
from bt_mission.analysis.layout import LEVEL_GAP, arrange, route
from bt_mission.engine.errors import Source, printable
from bt_mission.nodes.attachments import ATTACHMENTS
from bt_mission.ui.web.editor.drafts import Draft, Item
from bt_mission.ui.web.editor.edits import is_disabled
from bt_mission.ui.web.editor.vocabulary import Vocabulary

# These go with the type sizes of editor.css.
_TITLE_WIDTH, _ROW_WIDTH, _ROW_HEIGHT = 8.2, 7.3, 17
_MARGINS, _HEIGHT, _LEAST_WIDTH = 58, 36, 120
_MOST_CHARACTERS, _MOST_ROWS = 30, 4
_SLOT = (136, _HEIGHT)
_WORD = re.compile(r"[\w.:@-]+")


def nodes_of(
    draft: Draft, tree: Item, vocabulary: Vocabulary, folded: Collection[int], sideways: bool
) -> dict[str, Any]:
    """Every node, in the order of the text. Those that no fold hides have a box.

    A parent that lacks a child has a slot, which is the box in which one can be added.
    """
    items = list(tree.walk())
    nodes = [_node(draft, item, vocabulary) for item in items]
    numbers = {item: number for number, item in enumerate(items)}
    children = [[numbers[child] for child in item.children] for item in items]
    sizes = [_size(node) for node in nodes]
    for number, item in enumerate(items):
        if draft.is_editable and len(item.children) < vocabulary.child_range(item)[0]:
            children[number].append(len(sizes))
            children.append([])
            sizes.append(_SLOT)
    closed = {number for number, item in enumerate(items) if item.id in folded}
    # A column for the tree's name alone would make every picture that much wider.
    is_headed = sideways and len(children[0]) == 1 and 0 not in closed
    if is_headed:
        (top,) = children[0]
        sizes[top] = max(sizes[0][0], sizes[top][0]), sizes[top][1]
    boxes = arrange(children, sizes.__getitem__, closed, sideways)
    if is_headed:
        boxes[0] = boxes[top]._replace(y=boxes[top].y - LEVEL_GAP - _HEIGHT, height=_HEIGHT)
    slots = []
    for number, box in boxes.items():
        if number < len(nodes):
            nodes[number]["box"] = [round(each) for each in box]
        for child in filter(boxes.__contains__, children[number]):
            points = route(box, boxes[child], sideways and not (is_headed and number == 0))
            line = [round(each) for point in points for each in point]
            if child < len(nodes):
                nodes[child]["edge"] = line
            else:
                slot = [round(each) for each in boxes[child]]
                slots.append({"parent": items[number].id, "box": slot, "edge": line})
    return {"nodes": nodes, "slots": slots}


def _node(draft: Draft, item: Item, vocabulary: Vocabulary) -> dict[str, Any]:
    calls, most = vocabulary.called_by(item), vocabulary.child_range(item)[1]
    node: dict[str, Any] = {"id": item.id, "type": item.type, "line": item.line}
    if item.parent is None:
        node |= {"kind": "Tree", "title": _cut(item.name or "This tree")}
    else:
        node |= {"kind": vocabulary.class_of(item).bt_kind, "parent": item.parent.id}
        node["title"] = _cut(item.name or calls or item.type)
    given = [f"{name}: {value}" for name, value in item.attributes.items() if value]
    if len(given) > _MOST_ROWS:
        given[_MOST_ROWS - 1 :] = [f"and {len(given) - _MOST_ROWS + 1} more"]
    rows = [calls or item.type, *given] if item.name and item.parent else given
    facts = {
        "name": item.name,
        "calls": calls,
        "attributes": item.attributes,
        "rows": list(map(_cut, rows)),
        "note": draft.is_editable and draft.xml.comment_above(item.id),
        "disabled": is_disabled(item),
        "takesChildren": most != 0,
        "hasRoom": most is None or len(item.children) < most,
    }
    # Most of them are empty, and a large tree is sent after every edit.
    return node | {name: fact for name, fact in facts.items() if fact}


@lru_cache(maxsize=2**14)
def _cut(text: str) -> str:
    text = printable(" ".join(text[: 4 * _MOST_CHARACTERS].split()))
    return text if len(text) <= _MOST_CHARACTERS else f"{text[: _MOST_CHARACTERS - 1]}…"


def _size(node: Mapping[str, Any]) -> tuple[float, float]:
    rows = node.get("rows", ())
    widths = [columns(node["title"]) * _TITLE_WIDTH, *(columns(row) * _ROW_WIDTH for row in rows)]
    return max(_LEAST_WIDTH, max(widths) + _MARGINS), _HEIGHT + len(rows) * _ROW_HEIGHT


def names_in(tree: Item, vocabulary: Vocabulary, places: Collection[str]) -> dict[str, Any]:
    """The keys that a tree names, and the places that it spells out."""
    read: set[str] = set()
    written: set[str] = set()
    as_targets: set[str] = set()
    spelt: set[str] = set()
    seen = set()
    for item in tree.walk():
        alike = (item.type, item.calls, *item.attributes.items())
        if item.parent is None or alike in seen:
            continue
        seen.add(alike)
        reads, writes = vocabulary.keys_of(item)
        read |= reads
        written |= writes
        for port in vocabulary.targets_of(vocabulary.class_of(item)):
            given = item.attributes.get(port, "")
            as_targets |= reads & {given.strip("{} ")}
            spelt.update(name for name in given.split(";") if name.isidentifier())
        spelt.update(w for each in item.attributes.values() for w in each.split(";") if w in places)
    keys = [
        {"name": key, "isWritten": key in written, "isPlace": key in as_targets}
        for key in sorted(read | written)
    ]
    return {"keys": keys, "places": sorted(spelt - written)}


def inputs_of(draft: Draft, tree: str) -> list[dict[str, Any]]:
    """The inputs and outputs that this file declares for a tree."""
    inputs: list[dict[str, Any]] = []
    for port in draft.ports(tree):
        element = draft.xml.elements[port]
        direction = element.tag.removesuffix("_port").replace("bidirectional", "inout")
        description = element.text or element.get("description")
        inputs.append(
            {**element.values, "id": port, "direction": direction, "description": description}
        )
    return [each for each in inputs if not each.get("name", "_").startswith("_")]


class Lines:
    """Finds the node that a remark is about, of which the tools give only the line."""

    def __init__(self, draft: Draft) -> None:
        self._at: dict[int, list[tuple[int, Item, str]]] = {}
        for number, tree in enumerate(draft.trees):
            for item in tree.walk():
                for line in range(item.line, item.last_line + 1):
                    self._at.setdefault(line, []).append((number, item, ""))
            for port in (
                map(draft.xml.elements.__getitem__, draft.ports(tree.name))
                if draft.is_editable
                else ()
            ):
                self._at.setdefault(port.line, []).append((number, tree, port.get("name")))

    def find(self, source: Source, text: str) -> dict[str, Any]:
        """The tree's number, the node, and the port or input if the text names one."""
        if source.line not in self._at:
            return {}
        words = set(_WORD.findall(text))
        words |= {word.rstrip(".:") for word in words}

        def likeness(found: tuple[int, Item, str]) -> tuple[bool, ...]:
            _, item, port = found
            values = (f"'{value.strip('{}')}'" for value in item.attributes.values())
            is_named = bool(item.name) and f"'{item.name}'" in text
            is_meant = port in words if port else item.type in words
            return is_meant, is_named, any(value in text for value in values), not item.name

        number, item, port = max(self._at[source.line], key=likeness)
        return {"tree": number, "node": item.id, "port": port or _port_named(item, text)}


def _port_named(item: Item, text: str) -> str:
    if named := re.search(r"port '([^']+)'", text):
        return named[1]
    conditions: Iterable[str] = (name for name in ATTACHMENTS if f" {name}" in text)
    values = (name for name, value in item.attributes.items() if f"'{value.strip('{}')}'" in text)
    return next(iter([*conditions, *values]), "")
