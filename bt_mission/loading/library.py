"""The missions that `serve` offers: the trees of some folders, as they were at one moment.

library = Library.read(["missions"], factory, config.presets())
inputs = library.check_inputs("Deliver", {"ward": "3"})
tree = library.create_tree("Deliver", clock=clock)
tree.blackboard.update(inputs)

stored = json.dumps(library.source_of("Deliver"))
same = Library.from_source(json.loads(stored), factory).create_tree("Deliver")
"""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from bt_mission.config.general import Presets
from bt_mission.engine.clock import Clock
from bt_mission.engine.errors import InputError, Source, TreeError, suggest
from bt_mission.engine.tree import Tree
from bt_mission.loading.catalog import Catalog, LinkedDescription, existing, files_in
from bt_mission.loading.description import Description, PortModel
from bt_mission.loading.factory import BaseFactory, FilePath
from bt_mission.loading.inputs import MissionInputs
from bt_mission.loading.loader import collector_paused
from bt_mission.loading.mission_port import MissionPort
from bt_mission.treefile.problems import Problems, quoted

_SOURCE_FORMAT = 1
# In a source since places, choices and ranges are checked. Earlier ones were accepted without.
_HAS_LIMITS = "has_limits"
_NO_PRESETS = Presets()


@dataclass(frozen=True)
class LibraryMission:
    """One tree of a library. With `errors`, which read `file:line: message`, it cannot run."""

    name: str
    source: Source
    inputs: Mapping[str, MissionPort] = field(default_factory=dict)
    outputs: Mapping[str, MissionPort] = field(default_factory=dict)
    fingerprint: str = ""
    errors: tuple[str, ...] = ()


class Library:
    """The trees of some folders as missions, each checked and ready to be made.

    It never reads a file again. To take up edits, read a new one when `has_changed` says so.
    `missions` holds every tree by its ID, broken ones too. `problems` holds every error and
    warning once; each has `is_error`, and prints as `file:line: message`.
    """

    def __init__(
        self,
        catalog: Catalog,
        names: Iterable[str],
        factory: BaseFactory,
        presets: Presets = _NO_PRESETS,
        has_limits: bool = True,
    ) -> None:
        self._catalog, self._factory, self._presets = catalog, factory, presets
        self._has_limits = has_limits
        self._inputs: dict[str, MissionInputs] = {}
        self._built: dict[str, tuple[Tree, LinkedDescription]] = {}
        self.problems = list(catalog.problems)
        self.missions = {name: self._examine(name) for name in sorted(names)}
        self.problems += [each for found in catalog.duplicates.values() for each in found]
        self.problems += [problem for file in catalog.files for problem in file.problems]
        self.problems = sorted(set(self.problems))

    @classmethod
    @collector_paused()
    def read(
        cls, paths: Iterable[FilePath], factory: BaseFactory, presets: Presets = _NO_PRESETS
    ) -> Library:
        """Read the folders and files. Only a path that does not exist raises, with TreeError.

        The factory's own `add_trees` paths can be called, but are no missions. No mission
        requires a key that the `presets` give.
        """
        own = [existing(path) for path in paths]
        catalog = factory.bt_read_catalog(own)
        files = set(files_in(own))
        names = [name for name, file in catalog.owners.items() if file.is_among(files)]
        return cls(catalog, names, factory, presets)

    @classmethod
    def from_source(
        cls, source: Mapping[str, Any], factory: BaseFactory, presets: Presets = _NO_PRESETS
    ) -> Library:
        """A library of the one mission that `source_of` stored, made without the disk.

        It has the same fingerprint and lines. If the factory has since lost a node, the mission
        has `errors`. Raises TreeError if this is no such source.
        """
        if source.get("format") != _SOURCE_FORMAT:
            raise TreeError(f"the stored tree has the unknown format {source.get('format')!r}")
        catalog = Catalog.from_kept(source, factory.bt_parse)
        if source["mission"] not in catalog.owners:
            raise TreeError(f"the stored files lack the tree {quoted(source['mission'])}")
        return cls(catalog, [source["mission"]], factory, presets, _HAS_LIMITS in source)

    def has_changed(self) -> bool:
        """Whether a file, or an included one, was added, changed or removed. It reads none."""
        return self._catalog.has_changed()

    def mission(self, name: str) -> LibraryMission:
        """A mission that can run. Raises InputError for an unknown or a broken one."""
        if name not in self.missions:
            hint = _hint(name, self.missions, "The missions are")
            raise InputError(f"there is no mission {quoted(name)}.{hint}")
        if errors := self.missions[name].errors:
            raise TreeError("\n".join([f"the mission '{name}' cannot be built:", *errors]))
        return self.missions[name]

    def inputs_of(self, mission: str) -> MissionInputs:
        """The inputs of a mission that can run. Raises InputError."""
        return self._inputs[self.mission(mission).name]

    def check_inputs(self, mission: str, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """A job's first values: its inputs, else the configured ones, else the defaults.

        Raises InputError, which is a WrongInput if it is about one of the inputs.
        """
        if not self._has_limits:
            return self.inputs_of(mission).accepted_values(inputs)
        return self.inputs_of(mission).for_job(inputs)

    def create_tree(self, mission: str, *, clock: Clock = time.monotonic) -> Tree:
        """A new tree with an empty blackboard. Nothing is parsed again. Raises InputError."""
        first, description = self._built[self.mission(mission).name]
        return self._factory.bt_create_again(first, description, clock)

    def examined_tree(self, mission: str) -> Tree:
        """The tree that was built to check the mission. It is to be read, and never ticked."""
        return self._built[self.mission(mission).name][0]

    def called(self) -> set[str]:
        """The trees that another of its missions calls."""
        reached = ((name, built[1].trees) for name, built in self._built.items())
        return {called for name, trees in reached for called in trees if called != name}

    def source_of(self, mission: str) -> dict[str, Any]:
        """The texts that the mission needs, as JSON-able data for `from_source`.

        It is equal from one library to the next for as long as those files are.
        """
        used = self._built[self.mission(mission).name][1].used
        source = {"format": _SOURCE_FORMAT, "mission": mission, **self._catalog.kept(used)}
        return {**source, _HAS_LIMITS: True} if self._has_limits else source

    def _examine(self, name: str) -> LibraryMission:
        source, problems = self._catalog.owners[name].source_of(name), Problems()
        try:
            tree = self._build(name, problems)
            tree.bt_model = self._model_of(name)
            inputs = MissionInputs(tree, self._factory.bt_places, self._presets, problems)
            if problems.has_errors and self._has_limits:
                raise problems.as_error()
        except (TreeError, ValueError) as error:
            if not problems.has_errors:
                problems.fatal(
                    error if isinstance(error, TreeError) else TreeError(str(error), source)
                )
            self.problems += problems.in_order()
            errors = (str(problem) for problem in problems.in_order() if problem.is_error)
            return LibraryMission(name, source, errors=tuple(errors))
        # These are no errors of the mission: the places may change, and a job may give its own.
        for wrong in inputs.wrong_values({}):
            problems.warning(wrong.source, wrong.message)
        self.problems += problems.in_order()
        self._inputs[name] = inputs
        return LibraryMission(name, source, inputs.ports, inputs.outputs, tree.fingerprint)

    def _build(self, name: str, problems: Problems) -> Tree:
        file = self._catalog.owners[name]
        empty = Description(file.source_of(name), name)
        description = LinkedDescription(
            empty, lambda: self._catalog, self._factory.bt_is_node, problems
        )

        def read(_: Problems) -> Description:
            description.take(file, name)
            problems.extend(self._catalog.duplicates.get(name, ()))
            return description

        tree = self._factory.bt_create(read, name, time.monotonic, None, problems=problems)
        self._built[name] = tree, description
        return tree

    def _model_of(self, name: str) -> dict[str, PortModel]:
        """That of the tree's own file, or else of any, which the mission then needs too."""
        owner = self._catalog.owners[name]
        others = [] if name in self._catalog.duplicates else self._catalog.files
        for file in (owner, *others):
            if name in file.description.subtree_models:
                if file not in (used := self._built[name][1].used):
                    used.append(file)
                return file.description.ports_of(name)
        return {}


def _hint(name: str, known: Collection[str], listing: str) -> str:
    if not known:
        return ""
    return suggest(name, known) or f" {listing}: {', '.join(list(known)[:20])}."
