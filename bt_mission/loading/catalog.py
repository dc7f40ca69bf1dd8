"""The trees of many files, by ID: what `--trees` lets a tree call without an <include>."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from bt_mission.engine.errors import Source, TreeError
from bt_mission.loading.folders import files_in, ids_in, looks_like_trees
from bt_mission.parsing.description import Description
from bt_mission.parsing.files import Files, KeptFiles, stamp_of
from bt_mission.parsing.problems import Problem, Problems

Parse = Callable[[str, str, Files, Problems], Description]
"""Takes a file's text and path, where to get its includes, and where to report."""


@dataclass(eq=False)
class TreeFile:
    """A file with its includes. Its elements are copied for use, and never changed."""

    path: str
    description: Description
    problems: list[Problem] = field(default_factory=list)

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
        self._parse = parse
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

    def has_changed(self) -> bool:
        """Whether a file was added, changed or removed since. It reads none of them."""
        stamps = self.texts.stamps.items()
        return any(stamp_of(p) != old for p, old in stamps) or files_in(self._paths) != self._found

    def add(self, paths: Iterable[str]) -> None:
        seen = set()
        for path in paths:
            try:
                text = self.texts.text(path)
            except TreeError as error:
                self._report(path, error.message)
                continue
            if self.texts.identity(path) in seen:
                continue
            seen.add(self.texts.identity(path))
            if looks_like_trees(text):
                self.files.append(self._tree_file(path, text))
            elif path in self._paths or not text.strip():
                self._report(path, "there is no tree in this file", is_error=False)
        named = [(file, name) for file in self.files for name in file.description.trees]
        for file, name in sorted(named, key=lambda each: not each[0].defines(each[1])):
            self._claim(file, name)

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
                f"the tree '{name}' is also defined at {taken}, which comes first and is used. "
                "Only this file's own calls reach this one. Rename one of them."
            )
            self.rivals.setdefault(name, []).append(Problem(other, message, False))
