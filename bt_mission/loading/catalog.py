"""The trees of many files, by ID: what `--trees` lets a tree call without an <include>."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bt_mission.engine.errors import Source, TreeError
from bt_mission.loading.folders import files_in, ids_in, looks_like_trees
from bt_mission.parsing.description import Description, NodeModel, is_project_file
from bt_mission.parsing.files import Files, KeptFiles, stamp_of
from bt_mission.parsing.problems import Problem, Problems
from bt_mission.parsing.text import unpadded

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


class Catalog:
    """Of two trees with one ID it takes the first, in the order of the paths and then by name."""

    def __init__(self, parse: Parse, files: KeptFiles) -> None:
        self.texts = files
        self.files: list[TreeFile] = []
        self.owners: dict[str, TreeFile] = {}
        # For an ID that several files define, a warning about each that is not taken.
        self.rivals: dict[str, list[Problem]] = {}
        # What is wrong with files that gave no tree.
        self.problems: list[Problem] = []
        # For each node, its different models. Those of files without trees come first.
        self.models: dict[str, list[NodeModel]] = {}
        self._parse = parse
        self._seen: set[str] = set()
        self._paths: list[str] = []
        self._found: list[str] = []

    @classmethod
    def read(cls, paths: Iterable[str], parse: Parse, disk: Files) -> Catalog:
        catalog = cls(parse, KeptFiles(disk))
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
        for file in sorted(
            self.files, key=lambda each: any(map(each.defines, each.description.trees))
        ):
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
            self.rivals.setdefault(name, []).append(Problem(other, message, False))
