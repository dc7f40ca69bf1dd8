"""Checks files, folders and Groot2 projects together, so that each knows the others' trees."""

import gc
import os
from collections.abc import Callable, Sequence

from bt_mission.analysis.check.project import Project
from bt_mission.engine.errors import Source, TreeError
from bt_mission.loading.catalog import Catalog, TreeFile
from bt_mission.loading.factory import BaseFactory, Reading
from bt_mission.loading.folders import files_in, is_other_xml
from bt_mission.loading.loader import collector_paused
from bt_mission.parsing import limits
from bt_mission.parsing.description import is_project_file
from bt_mission.parsing.problems import Problem, quoted
from bt_mission.parsing.text import read_text

CheckFile = Callable[[Reading, Project], list[Problem]]


class CheckedFiles:
    """`found` has each problem once, at each of its places. `unusable` is about the arguments."""

    @collector_paused()
    def __init__(
        self, factory: BaseFactory, paths: Sequence[str], check: CheckFile, main_tree: str = ""
    ) -> None:
        self.found: list[Problem] = []
        self.unusable: list[str] = []
        self.count = 0
        self._factory, self._check = factory, check
        paths = list(dict.fromkeys(map(os.path.expanduser, paths)))
        groups = [path for path in paths if os.path.isdir(path) or is_project_file(path)]
        self.project = Project(main_tree, has_several_files=bool(groups or paths[1:]))
        self._catalog = factory.bt_read_catalog(paths)
        self._identity = self._catalog.texts.identity
        self._files = {self._identity(file.path): file for file in self._catalog.files}
        if self.project.has_several_files:
            self.project.called = _called_from_elsewhere(self._catalog)
        for path in paths:
            if not os.path.isdir(path):
                self._check_named(path)
        self._check_groups(groups, named=set(map(self._identity, paths)))
        self.found = list(dict.fromkeys(map(self._plain, self.found)))
        if main_tree and main_tree not in self._catalog.owners:
            self.unusable.append(f"there is no tree {quoted(main_tree)} in these files")

    def _plain(self, problem: Problem) -> Problem:
        """A file may be reached by several paths, and a problem from several files."""
        file = self._files.get(self._identity(problem.source.file))
        source = Source(file.path, problem.source.line) if file else problem.source
        return problem._replace(source=source, assumed="")

    def _check_named(self, path: str) -> None:
        try:
            text = read_text(path, limits.MAX_BYTES, TreeError)
        except TreeError as error:
            return self.unusable.append(str(error))
        if not (self.project.has_several_files and is_other_xml(text)):
            self._check_text(path, text)

    def _check_groups(self, groups: list[str], named: set[str]) -> None:
        inside = set(files_in(groups))
        members = [file for file in self._catalog.files if file.is_among(inside)]
        for file in members:
            if self._identity(file.path) not in named:
                self._check_text(file.path, self._catalog.texts.text(file.path))
        paths = {file.path for file in members}
        rivals = (rival for rivals in self._catalog.rivals.values() for rival in rivals)
        self.found += [rival for rival in rivals if rival.source.file in paths]
        # Nothing shows that a file which cannot be read is a tree.
        tops = tuple(os.path.join(group, "") for group in groups)
        checked = {*named, *self._files}
        for problem in self._catalog.problems:
            path = problem.source.file
            if path.startswith(tops) and self._identity(path) not in checked:
                self.found.append(problem._replace(is_error=False))
        if groups and not self.count and not self.unusable:
            self.unusable.append(f"{groups[0]}: there is no tree file in this folder")

    def _check_text(self, path: str, text: str) -> None:
        self.count += 1
        file = self._files.get(self._identity(path))
        if file and self.project.has_several_files and _only_lists_and_models(file):
            self.found += file.problems
        else:
            read = self._factory.bt_text_reading(text, path, self._catalog)
            self.found += self._check(read, self.project)
            # Only this file's nodes: a full collection would search the whole catalog again.
            gc.collect(0)


def _only_lists_and_models(file: TreeFile) -> bool:
    return not file.description.main and not file.description.own_trees()


def _called_from_elsewhere(catalog: Catalog) -> set[str]:
    called: set[str] = set()
    for file in catalog.files:
        if not is_project_file(file.path):
            called |= file.description.called_trees() - {*file.description.own_trees()}
    return called
