"""What the command's options say of nodes, places and rules, and the check of drafts by that."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from bt_mission.analysis.check import checker
from bt_mission.analysis.check.files import called_from_elsewhere
from bt_mission.analysis.harness import Subject
from bt_mission.config.skills import Places
from bt_mission.engine.errors import InputError
from bt_mission.factory import prepare_factory, presets_of
from bt_mission.loading.catalog import Catalog
from bt_mission.loading.description import is_project_file
from bt_mission.loading.inputs import parse_inputs
from bt_mission.loading.library import Library
from bt_mission.loading.models import read_models
from bt_mission.node.edits import Edits
from bt_mission.treefile.document import Document
from bt_mission.treefile.files import Stamp, stamp_of
from bt_mission.treefile.problems import Problem

Texts = Mapping[str, str]
"""The text of each of the editor's files, by its real path."""

# It walks every tree of the project, and a catalog serves many checks.
_called_from_elsewhere = lru_cache(maxsize=1)(called_from_elsewhere)


@dataclass(frozen=True)
class Options:
    """Those of `check`, and where the rules are. They can be sent to another process."""

    config: str | None = None
    plugins: Sequence[str] = ()
    trees: Sequence[str] = ()
    models: Sequence[str] = ()
    # Each is KEY=VALUE.
    values: Sequence[str] = ()
    main_tree: str = ""
    # A rules file for every tree, or a folder that has NAME.rules.yaml for NAME.xml.
    rules: str | None = None
    # The draft's places, which stand in for those of the configuration.
    places: Places | None = None

    def stamps(self) -> list[Stamp]:
        """What changes when the configuration or a file of models does."""
        return [stamp_of(path) for path in (self.config, *self.models) if path]

    def rules_for(self, tree_file: str, folders: Sequence[str]) -> str | None:
        """The rules file that goes with a tree file, if there is one."""
        if self.rules and not os.path.isdir(self.rules):
            return self.rules
        name = f"{Path(tree_file).stem}.rules.yaml"
        beside = [self.rules, os.path.dirname(tree_file), self.config and Path(self.config).parent]
        near = [Path(os.path.realpath(folder), name) for folder in beside if folder]
        for found in (near, _below(folders, name)):
            for path in found:
                if path.is_file() and path.resolve() == path:
                    return str(path)
        return None


class Project:
    """The factory and the configuration, as `check` makes them of its options."""

    def __init__(self, options: Options) -> None:
        """Raises InputError."""
        self.options = options
        self.factory, self.config = prepare_factory(options.config, options.plugins, options.trees)
        self.models = read_models(options.models, self.factory)
        self.inputs = parse_inputs(options.values)
        self.presets = presets_of(self.factory, self.config)
        if options.places is not None:
            self.use_places(options.places)

    def use_places(self, places: Places) -> None:
        """Check and prove with these places from here on."""
        self.options = replace(self.options, places=places)
        self.factory.configure(places)

    @property
    def places(self) -> list[str]:
        """The configured places, and then the keys that a topic fills with a pose."""
        return [*self.factory.bt_places.places(), *sorted(self.presets.live_targets)]

    def catalog(self, texts: Texts) -> Catalog:
        """The trees of these files, and of those that the options name."""
        return self.factory.bt_read_catalog(texts, texts)

    def check(
        self, path: str, texts: Texts, catalog: Catalog, parsed: Document | None = None
    ) -> list[Problem]:
        """What `check` finds when it comes to this file, whose text may be `parsed` already."""
        together = checker.Project(self.options.main_tree, has_several_files=len(texts) > 1)
        together.notes_foreign = False
        if together.has_several_files:
            together.called = _called_from_elsewhere(catalog)
        listed = next((file for file in catalog.files if file.path == path), None)
        if listed and is_project_file(path):
            return [problem.strictly() for problem in listed.problems]
        found = checker.check(
            self.factory,
            self.factory.bt_text_reading(texts[path], path, catalog, parsed),
            self.models,
            {*self.presets.keys, *self.inputs},
            self.config.consumed_keys,
            project=together,
            presets=self.presets,
            inputs=self.inputs,
        )
        duplicates = (each for alike in catalog.duplicates.values() for each in alike)
        found += [each.strictly() for each in duplicates if each.source.file == path]
        return list(dict.fromkeys(found))

    def check_all(self, texts: Texts) -> list[Problem]:
        """What `check` finds in all these files."""
        catalog, found = self.catalog(texts), []
        for path in texts:
            try:
                found += self.check(path, texts, catalog)
            except InputError as error:
                found.append(Problem(error.source, error.message, True))
        return list(dict.fromkeys(found))

    def refusals(self, texts: Texts) -> list[str]:
        """Why `serve` would refuse these files. Unlike `check`, it takes each tree as a mission."""
        catalog = self.catalog(texts)
        names = [name for name, file in catalog.owners.items() if file.is_among(texts)]
        library = Library(catalog, names, self.factory, self.presets)
        edits = Edits((), self.factory, self.config, "")
        slips = edits.slips_in(library, self.factory.bt_sections.settings[Places])
        errors = [str(problem) for problem in library.problems if problem.is_error]
        return list(dict.fromkeys([*errors, *(slip for _, own in slips.values() for slip in own)]))

    def subject(self, path: str, tree: str, texts: Texts) -> Subject:
        """One tree, for `verify` or a dry run."""
        read = self.factory.bt_text_reading(texts[path], path, self.catalog(texts))
        return Subject(self.factory, read, self.models, tree, self.presets, self.inputs)


def _below(folders: Sequence[str], name: str) -> Iterator[Path]:
    for top in folders:
        for folder, inner, files in os.walk(top):
            inner[:] = sorted(each for each in inner if not each.startswith("."))
            if name in files and "COLCON_IGNORE" not in files:
                yield Path(folder, name)
