"""The trees of many files, by ID, and how a tree calls them without an <include>."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path
from typing import Any

from bt_mission.engine.errors import Source, TreeError
from bt_mission.loading import format3
from bt_mission.loading.description import (
    FORMAT_3,
    Description,
    Element,
    NodeModel,
    is_project_file,
)
from bt_mission.treefile.files import Files, KeptFiles, legible, similar_file, stamp_of, unpadded
from bt_mission.treefile.json_parser import is_json
from bt_mission.treefile.problems import Problem, Problems

_SUFFIXES = (".xml", ".json", ".btproj")
_XML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_XML_SECTION = re.compile(r"<(?:BehaviorTree|TreeNodesModel)\b|<root\b[^<>]*\bBTCPP_format\b")
_XML_TOP = re.compile(r"\s*(?:<[?!][^>]*>\s*)*<(\w+)")
_XML_ID = re.compile(r"""<BehaviorTree\b[^<>]*?\bID\s*=\s*["']([^"'<>]+)""")
_JSON_TYPE = re.compile(r'"type"\s*:\s*"[A-Z]')
_JSON_BODY = re.compile(r'"(?:children|func)"\s*:')


def existing(path: str | os.PathLike[str]) -> str:
    """The path of a folder or a file. Raises TreeError if there is none."""
    path = os.path.expanduser(path)
    if not os.path.exists(path):
        raise TreeError(f"no such folder or file.{similar_file(Path(path))}", Source(path))
    return path


def files_in(paths: Iterable[str], unreadable: list[OSError] | None = None) -> list[str]:
    """The files given, and those below the folders given that could be trees, in order."""
    files: list[str] = []
    for path in paths:
        files += _below(path, unreadable) if os.path.isdir(path) else [path]
    return list(dict.fromkeys(files))


def _below(top: str, unreadable: list[OSError] | None) -> Iterator[str]:
    """A folder's own files by name, then its subfolders'. Hidden ones and colcon's are left out."""
    seen = set()
    on_error = None if unreadable is None else unreadable.append
    for folder, folders, files in os.walk(top, onerror=on_error, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen or (folder != top and "COLCON_IGNORE" in files):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if name.lower().endswith(_SUFFIXES) and not name.startswith("."):
                yield os.path.join(folder, name)


def looks_like_trees(text: str) -> bool:
    """Whether it is meant to hold trees or their models, however broken it is."""
    text = legible(text)
    if is_json(text):
        return bool(_JSON_TYPE.search(text) and _JSON_BODY.search(text))
    return bool(_XML_SECTION.search(_XML_COMMENT.sub("", text)))


def is_other_xml(text: str) -> bool:
    """Whether it is plainly XML of another kind, such as a package.xml or a launch file."""
    top = _XML_TOP.match(_XML_COMMENT.sub("", legible(text)))
    return top is not None and top[1].lower() != "root" and not looks_like_trees(text)


def ids_in(text: str) -> list[str]:
    """The IDs that can be made out in a file which does not parse."""
    return [unescape(name) for name in _XML_ID.findall(_XML_COMMENT.sub("", legible(text)))]


Parse = Callable[[str, str, Files, Problems], Description]
"""Takes a file's text and path, where to get its includes, and where to report."""


@dataclass(eq=False)
class TreeFile:
    """A file with its includes. Its elements are copied for use, and never changed."""

    path: str
    description: Description
    problems: list[Problem] = field(default_factory=list)
    # The project file through which it was found, if any.
    listed_in: str = ""

    def is_among(self, paths: Container[str]) -> bool:
        return self.path in paths or self.listed_in in paths

    def source_of(self, name: str) -> Source:
        return self.description.defined_at.get(name, Source(self.path))

    def defines(self, name: str) -> bool:
        """Whether the tree is in the file itself, rather than in one that it includes."""
        return self.source_of(name).file == self.path

    def has_own_trees(self) -> bool:
        return any(map(self.defines, self.description.trees))


class Catalog:
    """The trees and models of many files, by ID.

    Of two trees with one ID it takes the first, in the order of the paths and then by name.
    """

    def __init__(self, parse: Parse, files: KeptFiles) -> None:
        self.texts = files
        self.files: list[TreeFile] = []
        self.owners: dict[str, TreeFile] = {}
        # For an ID that several files define, a slip about each that is not taken.
        self.duplicates: dict[str, list[Problem]] = {}
        # What is wrong with files that gave no tree.
        self.problems: list[Problem] = []
        # For each node, its different models. Those of files without trees come first.
        self.models: dict[str, list[NodeModel]] = {}
        self._parse = parse
        self._seen: set[str] = set()
        self._paths: list[str] = []
        self._found: list[str] = []

    @classmethod
    def read(
        cls, paths: Iterable[str], parse: Parse, disk: Files, drafts: Mapping[str, str]
    ) -> Catalog:
        """The texts in `drafts` stand in for the files at those paths."""
        catalog = cls(parse, KeptFiles(disk))
        for path, text in drafts.items():
            catalog.texts.keep(path, text)
        unreadable: list[OSError] = []
        catalog._paths = list(paths)
        catalog._found = files_in(catalog._paths, unreadable)
        for error in unreadable:
            catalog._report(str(error.filename), f"cannot be read: {error.strerror}")
        catalog.add(catalog._found)
        return catalog

    @classmethod
    def from_kept(cls, kept: Mapping[str, Any], parse: Parse) -> Catalog:
        """A catalog of the files that `kept` gave, made without the disk."""
        catalog = cls(parse, KeptFiles(None, dict(kept)))
        catalog.add(kept["files"])
        return catalog

    def kept(self, used: Container[TreeFile]) -> dict[str, Any]:
        """Some of its files with all that they include, as JSON-able data."""
        paths = [file.path for file in self.files if file in used]
        return {"files": paths, **self.texts.kept(paths)}

    def has_changed(self) -> bool:
        """Whether a file was added, changed or removed since. It reads none of them."""
        stamps = self.texts.stamps.items()
        return any(stamp_of(p) != old for p, old in stamps) or files_in(self._paths) != self._found

    def add(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._add_file(path)
        named = [(file, name) for file in self.files for name in file.description.trees]
        for file, name in sorted(named, key=lambda each: not each[0].defines(each[1])):
            self._claim(file, name)
        for file in sorted(self.files, key=TreeFile.has_own_trees):
            self._add_models(file)

    def _add_file(self, path: str, listed_in: str = "") -> None:
        try:
            text = self.texts.text(path)
        except TreeError as error:
            return self._report(path, error.message)
        if self.texts.identity(path) in self._seen:
            return
        self._seen.add(self.texts.identity(path))
        if looks_like_trees(text) or is_project_file(path):
            self.files.append(file := self._tree_file(path, text))
            file.listed_in = listed_in
            if is_project_file(path) and path in self._paths:
                # Last first, since of two included trees with one ID the later is used.
                for member in reversed(file.description.includes):
                    self._add_file(member, path)
        elif path in self._paths or not unpadded(text).strip():
            self._report(path, "there is no tree in this file", is_error=False)

    def _add_models(self, file: TreeFile) -> None:
        for name, model in file.description.node_models.items():
            known = self.models.setdefault(name, [])
            if all((model.kind, model.ports) != (other.kind, other.ports) for other in known):
                known.append(model)

    def _report(self, path: str, message: str, is_error: bool = True) -> None:
        self.problems.append(Problem(Source(path), message, is_error))

    def _tree_file(self, path: str, text: str) -> TreeFile:
        problems = Problems()
        try:
            description = self._parse(text, path, self.texts, problems)
        except TreeError as error:
            problems.fatal(error)
            # Its trees keep their IDs, so that a broken edit never hands a call to another file.
            description = Description(Source(path), trees=dict.fromkeys(ids_in(text)))
            if not description.trees:
                self.problems += problems.in_order()
        if description.nameless:
            description.trees[Path(path).stem] = description.trees.pop(description.nameless)
        return TreeFile(path, description, problems.in_order())

    def _claim(self, file: TreeFile, name: str) -> None:
        owner = self.owners.setdefault(name, file)
        taken, other = owner.source_of(name), file.source_of(name)
        if self.texts.identity(taken.file) != self.texts.identity(other.file):
            message = (
                f"the tree '{name}' is also defined at {taken}, which is the one used. "
                "Only this file's own calls reach this one. Rename one of them."
            )
            self.duplicates.setdefault(name, []).append(
                Problem(other, message, False, is_slip=True)
            )


class LinkedDescription(Description):
    """Takes the place of a description, and copies in the trees that it calls from a catalog.

    A call means the tree of that ID in the caller's own file, and otherwise the catalog's.
    A tree is copied when a call to it is reached, so a broken file harms only its callers.
    """

    def __init__(
        self,
        description: Description,
        catalog: Callable[[], Catalog],
        is_node: Callable[[Element], bool],
        problems: Problems,
    ) -> None:
        vars(self).update(vars(description))
        self.used: list[TreeFile] = []
        self._catalog = catalog
        self._is_node = is_node
        self._problems = problems
        self._own = set(self.trees)
        self._homes: dict[Element, TreeFile] = {}
        self._names: dict[tuple[str, Source], str] = {}
        for root in filter(None, self.trees.values()):
            self._find_calls_by_tag(root, self._own)

    def other_trees(self) -> Iterable[str]:
        return self._catalog().owners

    def other_models(self, node: str) -> list[NodeModel]:
        return self._catalog().models.get(node, [])

    def linked_files(self) -> dict[str, Any] | None:
        return self._catalog().kept(self.used) if self.used else None

    def link(self, call: Element) -> None:
        name, home = call.calls, self._homes.pop(call, None)
        if home is None and name in self._own:
            return
        if home is not None and name in home.description.trees:
            file = home
        elif name in self._catalog().owners:
            file = self._catalog().owners[name]
            if (name, file.source_of(name)) not in self._names:
                self._problems.extend(self._catalog().duplicates.get(name, ()))
        else:
            return
        call.name, call.calls = call.label, self.take(file, name)
        model = file.description.subtree_models.get(name)
        if model is None and home is not None:
            model = home.description.subtree_models.get(name)
        if model is not None:
            self.subtree_models[call.calls] = model

    def take(self, file: TreeFile, name: str) -> str:
        """Copy one tree, unless that is done. Gives the name that it has in the description."""
        key, trees = (name, file.source_of(name)), self.trees
        if key not in self._names:
            self._use(file)
            self._names[key] = f"{name}#{len(trees)}" if name in trees else name
            root = file.description.trees[name]
            trees[self._names[key]] = None if root is None else self._copy(root, file)
        return self._names[key]

    def _use(self, file: TreeFile) -> None:
        if file not in self.used:
            self.used.append(file)
            self._problems.extend(file.problems)
            for name, model in file.description.node_models.items():
                self.node_models.setdefault(name, model)

    def _copy(self, root: Element, file: TreeFile) -> Element:
        top = copy(root)
        for element in top.walk():
            element.children = [copy(child) for child in element.children]
        self._find_calls_by_tag(top, file.description.trees)
        self._homes |= {element: file for element in top.walk() if element.calls}
        return top

    def _find_calls_by_tag(self, root: Element, beside: Iterable[str]) -> None:
        if root.dialect != FORMAT_3:
            return
        for element in root.walk():
            if self._is_node(element):
                continue
            if element.type in beside or element.type in self.other_trees():
                format3.make_call(element)
