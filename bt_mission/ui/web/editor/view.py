"""What the page draws of one tree: its nodes with their boxes, its inputs and its keys."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from bt_mission.analysis.drawing import columns
from bt_mission.analysis.layout import LEVEL_GAP, arrange
from bt_mission.engine.errors import Source, printable
from bt_mission.nodes.attachments import ATTACHMENTS
from bt_mission.ui.web.editor.drafts import Draft, Item
from bt_mission.ui.web.editor.edits import is_disabled
from bt_mission.ui.web.editor.vocabulary import Vocabulary
from bt_mission.ui.web.editor.xml_text import new_id

# These go with the type sizes of editor.css.
_TITLE_WIDTH, _ROW_WIDTH, _ROW_HEIGHT = 8.2, 7.3, 17
_MARGINS, _HEIGHT, _LEAST_WIDTH = 58, 36, 120
_MOST_CHARACTERS, _MOST_ROWS = 30, 4
_SLOT = (136, _HEIGHT)
_WORD = re.compile(r"[\w.:@-]+")


class Face(NamedTuple):
    """All about a node that does not depend on where it stands."""

    number: int
    facts: Mapping[str, Any]
    size: tuple[float, float]
    lacks_child: bool
    names: _Names


class _Names(NamedTuple):
    """The keys that a node names, and the words of it that are or may be places."""

    read: Collection[str] = ()
    written: Collection[str] = ()
    read_as_targets: Collection[str] = ()
    targets: Collection[str] = ()
    words: Collection[str] = ()


class Faces:
    """Keeps the faces of the tree that was last shown, since an edit changes few of them."""

    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], Face] = {}

    def of(self, tree: Item, vocabulary: Vocabulary) -> dict[Item, Face]:
        """Each node's, in the order of the text."""
        earlier, self._known, faces = self._known, {}, {}
        for item in tree.walk():
            spelling = (item.type, item.kind, item.name, item.calls, *item.attributes.items())
            key = (vocabulary, item is tree, len(item.children), spelling)
            face = earlier.get(key) or self._known.get(key) or _face(item, vocabulary)
            faces[item] = self._known[key] = face
        return faces


def new_faces(faces: Iterable[Face], known: Collection[int]) -> dict[int, Mapping[str, Any]]:
    """The facts of those that the page does not have yet, by their numbers."""
    return {face.number: face.facts for face in faces if face.number not in known}


def nodes_of(
    draft: Draft, faces: Mapping[Item, Face], folded: Collection[int], sideways: bool
) -> dict[str, Any]:
    """Every node, in the order of the text. Those that no fold hides have a box.

    A parent that lacks a child has a slot, which is the box in which one can be added.
    """
    items = list(faces)
    has_notes = draft.is_editable and draft.xml.document.comments
    numbers = {item: number for number, item in enumerate(items)}
    children: list[list[int]] = [[] for _ in items]
    sizes = [face.size for face in faces.values()]
    nodes = []
    for number, (item, face) in enumerate(faces.items()):
        node: dict[str, Any] = {"id": item.id, "line": item.line, "face": face.number}
        nodes.append(node)
        if item.parent:
            node["parent"] = item.parent.id
            children[numbers[item.parent]].append(number)
        if has_notes and (note := draft.xml.comment_above(item.id)):
            node["note"] = note
    parents_of_slots = {}
    for item, face in faces.items():
        if face.lacks_child and draft.is_editable:
            parents_of_slots[len(sizes)] = item.id
            children[numbers[item]].append(len(sizes))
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
    for number, (x, y, width, height) in boxes.items():
        box = round(x), round(y), round(width), round(height)
        if number in parents_of_slots:
            slots.append({"parent": parents_of_slots[number], "box": box})
        else:
            nodes[number]["box"] = box
    return {"nodes": nodes, "slots": slots}


def _face(item: Item, vocabulary: Vocabulary) -> Face:
    calls, (least, most) = vocabulary.called_by(item), vocabulary.child_range(item)
    node: dict[str, Any] = {"type": item.type}
    if item.parent is None:
        node |= {"kind": "Tree", "title": _cut(item.name or "This tree")}
    else:
        node["kind"] = vocabulary.class_of(item).bt_kind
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
        "disabled": is_disabled(item),
        "takesChildren": most != 0,
        "hasRoom": most is None or len(item.children) < most,
    }
    node |= {name: fact for name, fact in facts.items() if fact}
    names = _names(item, vocabulary) if item.parent else _Names()
    return Face(new_id(), node, _size(node), len(item.children) < least, names)


def _names(item: Item, vocabulary: Vocabulary) -> _Names:
    reads, writes = vocabulary.keys_of(item)
    ports = vocabulary.targets_of(vocabulary.class_of(item))
    targets = [item.attributes.get(port, "") for port in ports]
    return _Names(
        reads,
        writes,
        reads & {given.strip("{} ") for given in targets},
        [name for given in targets for name in given.split(";") if name.isidentifier()],
        [word for given in item.attributes.values() for word in given.split(";")],
    )


def _cut(text: str) -> str:
    text = printable(" ".join(text[: 4 * _MOST_CHARACTERS].split()))
    return text if len(text) <= _MOST_CHARACTERS else f"{text[: _MOST_CHARACTERS - 1]}…"


def _size(node: Mapping[str, Any]) -> tuple[float, float]:
    rows = node.get("rows", ())
    widths = [columns(node["title"]) * _TITLE_WIDTH, *(columns(row) * _ROW_WIDTH for row in rows)]
    return max(_LEAST_WIDTH, max(widths) + _MARGINS), _HEIGHT + len(rows) * _ROW_HEIGHT


def names_in(faces: Iterable[Face], places: Collection[str]) -> dict[str, Any]:
    """The keys that a tree names, and the places that it spells out."""
    read: set[str] = set()
    written: set[str] = set()
    as_targets: set[str] = set()
    spelt: set[str] = set()
    words: set[str] = set()
    for face in faces:
        read.update(face.names.read)
        written.update(face.names.written)
        as_targets.update(face.names.read_as_targets)
        spelt.update(face.names.targets)
        words.update(face.names.words)
    spelt |= words.intersection(places)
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
            if not draft.is_editable:
                continue
            for index in draft.ports(tree.name):
                port = draft.xml.elements[index]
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
