"""What the names in one file mean: its nodes' classes, the trees it can call, and its keys."""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from enum import EnumMeta
from typing import Any

from bt_mission.analysis.reference import port_type
from bt_mission.engine.errors import NOWHERE
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Port, reference
from bt_mission.engine.store import EMPTY
from bt_mission.loading.catalog import Catalog, LinkedDescription
from bt_mission.loading.description import FORMAT_3, FORMAT_4, JSON, Description, Element, PortModel
from bt_mission.loading.foreign import ModelSubstitute
from bt_mission.loading.models import Modelled, default_text, guessed_class
from bt_mission.nodes import SubTree
from bt_mission.nodes.attachments import ATTACHMENTS
from bt_mission.nodes.registry import FORMAT_3_NODES, JSON_NODES
from bt_mission.script import Program
from bt_mission.treefile.problems import Problems
from bt_mission.ui.web.editor.drafts import Draft, Item
from bt_mission.ui.web.editor.project import Project

_OWN_NODES = {FORMAT_3: FORMAT_3_NODES, JSON: JSON_NODES}
_GROUPS = {"Control": "Controls", "Decorator": "Decorators"}


class Vocabulary:
    """The nodes and trees that one file can use. It holds for as long as the catalog does."""

    def __init__(self, project: Project, catalog: Catalog, draft: Draft) -> None:
        self._project, self._catalog = project, catalog
        listed = (file.description for file in catalog.files if file.path == draft.path)
        description = next(listed, Description())
        self.dialect = _dialect_of(draft, description)
        self._declares_format = not any(t and t.may_be_format_3 for t in description.trees.values())
        self._description = LinkedDescription(
            replace(description, trees={}), lambda: catalog, project.factory.bt_is_node, Problems()
        )
        self._substitute = ModelSubstitute(project.factory, project.models, self._description)
        own = _OWN_NODES.get(self.dialect, {})
        self._known = dict(project.factory.nodes)
        self._known |= {n: c for n, c in own.items() if not project.factory.bt_is_registered(n)}
        self._enums = project.factory.bt_blackboard().store.convert.enums
        self._classes: dict[tuple[object, ...], type[Node]] = {}

    def called_by(self, item: Item) -> str:
        """The tree that a node calls, if any. Format 3 also calls one by its ID as the tag."""
        if self.dialect == FORMAT_3 and item.type not in self._known and not item.calls:
            return item.type if item.type in self._catalog.owners else ""
        return item.calls

    def class_of(self, item: Item) -> type[Node]:
        """A node's class. Of an unknown node, one that fits how it is written."""
        if self.called_by(item):
            return SubTree
        key = (item.type, item.kind, min(len(item.children), 2), *item.attributes)
        if key not in self._classes:
            element = self._element(item.type, item.attributes)
            element.kind, element.children = item.kind, [element] * len(item.children)
            cls = self._substitute(element, self._known.get(item.type))
            self._classes[key] = cls or guessed_class(element)
        return self._classes[key]

    def class_named(self, name: str) -> type[Node] | None:
        """The class that a new node of this type would have."""
        return self._substitute(self._element(name, {}), self._known.get(name))

    def targets_of(self, cls: type[Node]) -> list[str]:
        """The ports that take places. Those of `At` are its drive's."""
        implied = self._known.get(cls.bt_first_child, cls)
        return [name for name in cls.bt_targets() or implied.bt_targets() if name in cls.bt_ports]

    def default_targets(self, item: Item) -> list[str]:
        """The places that a node goes to without naming them, as Recharge does."""
        cls = self.class_of(item)
        unset = (name for name in self.targets_of(cls) if name not in item.attributes)
        return [str(cls.bt_ports[name].default) for name in unset]

    def child_range(self, item: Item) -> tuple[int, int | None]:
        """How many children it takes, at least and at most."""
        if item.parent is None:
            return 1, 1
        cls = self.class_of(item)
        if cls is SubTree:
            return 0, 0
        is_unknown = issubclass(cls, Modelled) and cls.bt_is_guessed
        return (0, None) if is_unknown and item.children else cls.bt_child_range

    def keys_of(
        self, item: Item, attributes: Mapping[str, str] | None = None
    ) -> tuple[set[str], set[str]]:
        """The keys that a node reads and writes, as it is or with other `attributes`."""
        attributes = item.attributes if attributes is None else attributes
        reads: set[str] = set()
        writes: set[str] = set()
        cls = self.class_of(item)
        scripts = [attributes[name] for name in attributes if name in ATTACHMENTS]
        if cls is SubTree:
            passed = (self.key_passed(item, port, given) for port, given in attributes.items())
            reads.update(filter(None, passed))
            writes.update(reads)
        for name, port in cls.bt_ports.items():
            given = attributes.get(name, port.default)
            key = port.key_in(given)
            if key is None and self.dialect == FORMAT_3 and port.direction == "output":
                key = attributes.get(name)
            if key:
                (reads if port.direction == "input" else writes).add(key)
            elif port.type is Program and isinstance(given, str):
                scripts.append(given)
            reads.update(port.keys_filled(given))
        for script in scripts:
            with suppress(ValueError):  # `check` reports it.
                reads |= Program.from_text(script).reads - self._enums.keys()
                writes |= Program.from_text(script).writes
        with suppress(LookupError, ValueError):
            more_reads, more_writes = cls.bt_keys(attributes)
            reads, writes = reads | more_reads, writes | more_writes
        return _without_fields(reads), _without_fields(writes)

    def keys_named(self, item: Item, attributes: Mapping[str, str] | None = None) -> set[str]:
        reads, writes = self.keys_of(item, attributes)
        return reads | writes

    def key_passed(self, call: Item, port: str, given: str) -> str | None:
        """The caller's key behind a port of a subtree; None for a literal."""
        if port.startswith("_"):
            return None
        is_bare = self.dialect == FORMAT_3 and call.type != "SubTreePlus"
        return reference(given, port) or (given if is_bare else None)

    def palette(self) -> list[dict[str, Any]]:
        """Every node that can be added, with its documentation and its ports."""
        models = (self._project.models, self._description.node_models, self._catalog.models)
        names = dict.fromkeys([*self._known, *(name for each in models for name in each)])
        entries = list(self._calls())
        for name in names:
            if name != "SubTree" and (cls := self.class_named(name)):
                is_own = self._project.factory.bt_is_registered(name) or issubclass(cls, Modelled)
                group = "Your nodes" if is_own else _group_of(cls)
                entries.append(_entry(name, cls, group, self.targets_of(cls)))
        return entries

    def _calls(self) -> Iterator[dict[str, Any]]:
        for name, file in self._catalog.owners.items():
            files = (each.description for each in (file, *self._catalog.files))
            model = next((each.ports_of(name) for each in files if name in each.subtree_models), {})
            home = os.path.basename(file.source_of(name).file)
            if not file.description.nameless:
                yield {
                    "type": "SubTree",
                    "calls": name,
                    "kind": "SubTree",
                    "group": "Trees",
                    "doc": f"Runs the tree {name}, of {home}.",
                    "ports": [_tree_port(*each) for each in model.items()],
                    "takesChildren": False,
                }

    def _element(self, type: str, attributes: Mapping[str, str]) -> Element:
        element = Element(type, attributes, NOWHERE)
        element.dialect, element.may_be_format_3 = self.dialect, not self._declares_format
        return element


def _dialect_of(draft: Draft, description: Description) -> str:
    if draft.is_json:
        return JSON
    root = draft.xml.elements[draft.xml.root] if draft.is_editable else None
    tops = (description.trees.get(name) for name in description.own_trees())
    is_format_3 = any(top and top.dialect == FORMAT_3 for top in tops)
    says_so = root and root.get("BTCPP_format").strip().startswith(FORMAT_3)
    return FORMAT_3 if is_format_3 or says_so else FORMAT_4


def _without_fields(keys: set[str]) -> set[str]:
    return {key.partition(".")[0] or key for key in keys}


def _group_of(cls: type[Node]) -> str:
    knows_robot = getattr(cls, "bt_needs_ros", False) or cls.bt_first_child or cls.bt_is_step
    if knows_robot and (cls.bt_first_child or cls.bt_kind not in _GROUPS):
        return "Robot"
    return _GROUPS.get(cls.bt_kind, "Logic and data")


def _entry(name: str, cls: type[Node], group: str, targets: list[str]) -> dict[str, Any]:
    return {
        "type": name,
        "calls": "",
        "kind": cls.bt_kind,
        "group": group,
        "doc": inspect.cleandoc(cls.__doc__ or ""),
        "ports": [_port(port, port.name in targets) for port in cls.bt_ports.values()],
        "takesChildren": cls.bt_child_range != (0, 0),
    }


def _port(port: Port[Any], is_target: bool) -> dict[str, Any]:
    choices = ["true", "false"] if port.type is bool else []
    if isinstance(port.type, EnumMeta):
        choices = port_type(port).split(", ")
    return {
        "name": port.name,
        "direction": port.direction,
        "type": "place" if is_target else port_type(port),
        "default": default_text(port),
        "required": port.default is EMPTY and port.direction != "output",
        "doc": port.description,
        "choices": choices,
    }


def _tree_port(name: str, port: PortModel) -> dict[str, Any]:
    return {
        "name": name,
        "direction": port.direction,
        "type": "place" if "place" in port.type else port.type or "any",
        "default": port.default,
        "required": not port.default,
        "doc": port.description,
        "choices": port.choices.split(";") if port.choices else [],
    }
