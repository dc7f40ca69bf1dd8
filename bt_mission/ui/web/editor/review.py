"""What a set of changes means: the difference of trees and places, and what it touches."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from bt_mission.protocol.jobs import Job, JobState
from bt_mission.ui.web.editor.differences import changed_lines
from bt_mission.ui.web.editor.disk import Change
from bt_mission.ui.web.editor.drafts import Draft, Item
from bt_mission.ui.web.editor.editor import Editor
from bt_mission.ui.web.editor.places_text import PlacesText
from bt_mission.ui.web.editor.vocabulary import Vocabulary

# What stands between the names in a port's value or a job's input.
_BETWEEN_NAMES = re.compile(r"[;,'\"\[\]{}=]")


class _Row(NamedTuple):
    """A node, or one of a tree's inputs."""

    depth: int
    type: str
    name: str
    ports: str


class Review:
    """Make it on the editor's thread. Raises InputError."""

    def __init__(self, editor: Editor, changes: Sequence[Change]) -> None:
        self.trees: list[dict[str, Any]] = []
        self.places: list[dict[str, Any]] = []
        self.files: list[dict[str, Any]] = []
        folders = editor.workspace.folders
        for path, before, after in changes:
            name = folders.name_of(path)
            self.files.append({"file": name, "lines": changed_lines(before or "", after)})
            if path == folders.config:
                self._compare_places(path, before or "", after)
            else:
                self._compare_trees(name, Draft(path, before or ""), Draft(path, after))
        # Each tree that is touched, with how.
        self.touched = self._touched(editor)

    def effect_on(self, job: Job) -> str:
        """What the changes mean for a job that has not finished; empty if nothing."""
        named = _names_in(map(str, job.inputs.values()))
        for place in self.places:
            if place["name"] in named and place["after"] is None:
                return f"It will fail: the place {place['name']} is no longer there."
        for place in self.places:
            if place["name"] in named:
                return f"It goes to {place['name']}, which changes."
        how = self.touched.get(job.mission, "")
        if how and job.state != JobState.QUEUED:
            return f"{how} This run keeps the tree that it began with."
        return how

    def _compare_places(self, path: str, before: str, after: str) -> None:
        old, new = PlacesText(path, before).places, PlacesText(path, after).places
        for name in {**old, **new}:
            if old.get(name) != new.get(name):
                self.places.append({"name": name, "before": old.get(name), "after": new.get(name)})

    def _compare_trees(self, file: str, before: Draft, after: Draft) -> None:
        old, new = _outlines(before), _outlines(after)
        for name in {**old, **new}:
            if old.get(name) != new.get(name):
                rows = _difference(old.get(name, []), new.get(name, []))
                self.trees.append({"file": file, "name": name, "rows": rows})

    def _touched(self, editor: Editor) -> dict[str, str]:
        touched = {tree["name"]: "Its tree changes." for tree in self.trees}
        callers: dict[str, list[str]] = {}
        for draft, vocabulary in editor.vocabularies().items():
            for tree in draft.trees:
                for item in tree.walk():
                    callers.setdefault(vocabulary.called_by(item), []).append(tree.name)
                named = _names_in(_values_of(draft, tree, vocabulary))
                for name in (place["name"] for place in self.places if place["name"] in named):
                    touched.setdefault(tree.name, f"It uses the place {name}, which changes.")
        pending = list(touched)
        for name in pending:
            for caller in callers.get(name, ()):
                if caller not in touched:
                    touched[caller] = f"It calls {name}, which is touched."
                    pending.append(caller)
        return touched


def _values_of(draft: Draft, tree: Item, vocabulary: Vocabulary) -> Iterator[str]:
    for item in filter(lambda each: each.parent, tree.walk()):
        yield from item.attributes.values()
        yield from vocabulary.default_targets(item)
    yield from (draft.xml.elements[port].get("default") for port in draft.ports(tree.name))


def _names_in(values: Iterable[str]) -> set[str]:
    return {name.strip() for value in values for name in _BETWEEN_NAMES.split(value)}


def _outlines(draft: Draft) -> dict[str, list[_Row]]:
    outlines = {}
    for tree in draft.trees:
        rows = []
        for item in tree.walk():
            depth = len(list(item.ancestors()))
            kind = (item.calls or item.type) if depth else "Tree"
            rows.append(_Row(depth, kind, item.name, _spelt(item.attributes.items())))
        for port in (draft.xml.elements[each] for each in draft.ports(tree.name)):
            details = _spelt(pair for pair in port.values.items() if pair[0] != "name")
            rows.append(_Row(1, port.tag.removesuffix("_port"), port.get("name"), details))
        outlines[tree.name] = rows
    return outlines


def _spelt(attributes: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{name}: {value}" for name, value in sorted(attributes))


def _difference(old: list[_Row], new: list[_Row]) -> list[tuple[str, _Row]]:
    """The rows that go ("-") and come ("+"), with their neighbours and ancestors (" ")."""
    before, after = ("".join(f"{tuple(row)!a}\n" for row in rows) for rows in (old, new))
    shown: list[tuple[str, _Row]] = []
    passed = 0
    for sign, number, _ in changed_lines(before, after):
        if sign == "-":
            shown.append((sign, old[number - 1]))
            continue
        row, ancestors = new[number - 1], list[_Row]()
        for skipped in reversed(new[passed : number - 1]):
            if skipped.depth < (ancestors[-1] if ancestors else row).depth:
                ancestors.append(skipped)
        shown += [*((" ", each) for each in reversed(ancestors)), (sign, row)]
        passed = number
    return shown
