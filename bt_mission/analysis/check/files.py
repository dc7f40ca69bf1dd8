"""Checks files, folders and Groot2 projects together, and words the result."""

import gc
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from bt_mission.analysis.check.checker import Project
from bt_mission.engine.errors import Source, TreeError
from bt_mission.loading.catalog import Catalog, TreeFile, files_in, is_other_xml
from bt_mission.loading.description import is_project_file
from bt_mission.loading.factory import BaseFactory, Reading
from bt_mission.loading.loader import collector_paused
from bt_mission.loading.rules import NODE_ADVICE
from bt_mission.treefile import limits
from bt_mission.treefile.files import read_text
from bt_mission.treefile.problems import Problem, quoted

CheckFile = Callable[[Reading, Project], list[Problem]]


# A warning in more places than this gets one line.
_MOST_REPEATS = 3


class CheckedFiles:
    """The result of checking several paths together, so that each knows the others' trees.

    `found` has each problem once, at each of its places. `unusable` is about the arguments.
    """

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
            self.project.called = called_from_elsewhere(self._catalog)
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
        return problem._replace(source=source, assumed="").strictly()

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
        duplicates = (each for found in self._catalog.duplicates.values() for each in found)
        self.found += [each for each in duplicates if each.source.file in paths]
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


def called_from_elsewhere(catalog: Catalog) -> set[str]:
    """The trees that some file calls, although it does not define them itself."""
    called: set[str] = set()
    for file in catalog.files:
        if not is_project_file(file.path):
            called |= file.description.called_trees() - {*file.description.own_trees()}
    return called


def as_lines(checked: CheckedFiles) -> Iterator[str]:
    """What `check` prints. Of several files, what is missing in many places gets one line."""
    found = _one_warning_a_topic(checked.found)
    sums_up = checked.project.has_several_files
    shown = _summed_up(found) if sums_up else found
    yield from map(str, shown)
    if sums_up and (unknown := {p.topic for p in found if p.topic.startswith("node ")}):
        yield (
            f"{_counted(len(unknown), 'unknown node')}. Register yours in a --plugin, or give "
            "their --models. For a first models file, add --write-models FILE."
        )
    if not checked.unusable:
        errors = sum(problem.is_error for problem in shown)
        results = f"{_counted(errors, 'error')}, {_counted(len(shown) - errors, 'warning')}"
        yield f"Checked {_counted(checked.count, 'file')}: {results}"


def as_json(checked: CheckedFiles) -> str:
    """What `check` prints for editors and CI. It has every place, since an editor marks each."""
    found = _one_warning_a_topic(checked.found)
    errors = sum(problem.is_error for problem in found)
    problems = [
        {
            "file": problem.source.file,
            "line": problem.source.line,
            "severity": "error" if problem.is_error else "warning",
            "message": problem.message,
        }
        for problem in found
    ]
    counts = {"files": checked.count, "errors": errors, "warnings": len(found) - errors}
    unknown = checked.project.foreign.names
    return json.dumps({**counts, "problems": problems, "unknown_nodes": unknown}, indent=2)


def _one_warning_a_topic(found: Iterable[Problem]) -> list[Problem]:
    """Such a warning is about a whole file, of which each caller sees a part. The longest wins."""
    kept: dict[Problem | str, Problem] = {}
    for problem in found:
        key = problem if problem.is_error or not problem.topic else problem.source.file
        kept[key] = max(kept.get(key, problem), problem, key=lambda each: len(each.message))
    return list(kept.values())


def _summed_up(found: Iterable[Problem]) -> list[Problem]:
    places: dict[str, list[Problem]] = defaultdict(list)
    for problem in found:
        places[problem.message].append(problem)
    shown = []
    for alike in places.values():
        is_common = not alike[0].is_error and len(alike) > _MOST_REPEATS
        shown += [_sum_of(alike)] if alike[0].topic or is_common else alike
    return sorted(shown, key=lambda problem: problem.source)


def _sum_of(alike: Sequence[Problem]) -> Problem:
    first, sources = min(alike), {problem.source for problem in alike}
    message = first.message.removesuffix(NODE_ADVICE)
    if len(sources) > 1:
        files = _counted(len({source.file for source in sources}), "file")
        message += f" ({len(sources)} places in {files})"
    return first._replace(message=message)


def _counted(number: int, word: str) -> str:
    return f"1 {word}" if number == 1 else f"{number} {word}s"
