"""Reads and checks the missions and the configuration again.

It changes nothing that a mission uses, so it can run on a thread of its own.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from bt_mission.analysis.check.slips import Outside, slips_of
from bt_mission.config.general import Config
from bt_mission.config.schema import Item, kind_of
from bt_mission.config.skills import Places
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import InputError, Source
from bt_mission.factory import presets_of
from bt_mission.loading.factory import BaseFactory
from bt_mission.loading.library import Library


class Edit(NamedTuple):
    """The missions and places as their files are now."""

    library: Library
    # The old ones, if the new ones cannot be used.
    places: Places
    # The slips of each mission that has any, and those of them that are errors of its file.
    slips: dict[str, tuple[list[str], list[str]]]
    # Why the missions' folders could not be read.
    errors: list[str]


class Edits:
    """Follows the files of a node that serves jobs. One thread at a time may use it."""

    def __init__(
        self, paths: Sequence[str], factory: BaseFactory, config: Config, config_path: str
    ) -> None:
        self.presets = presets_of(factory, config)
        # Why the edited places are not in use.
        self.places_problem = ""
        self._paths, self._factory, self._config = paths, factory, config
        self._config_path = config_path
        self._config_stamp = _stamp(config_path)
        self._first_settings = self._settings = _sections(config_path) if config_path else {}
        self._plugin_stamps = {path: _stamp(path) for path in factory.bt_plugin_files}
        # The file's places, for as long as they are not in use.
        self._edited_places: Places | None = None

    def are_there(self, library: Library) -> bool:
        """Whether a file has changed since it was read. It reads none."""
        return _stamp(self._config_path) != self._config_stamp or library.has_changed()

    def not_in_force(self) -> list[str]:
        """The edits that take effect only at the next start."""
        first, now = self._first_settings, self._settings
        keys = sorted(key for key in {*first, *now} - {"places"} if first.get(key) != now.get(key))
        edits = [f"{self._config_path}: the edit of '{key}'" for key in keys]
        for path, stamp in self._plugin_stamps.items():
            if _stamp(path) != stamp:
                edits.append(f"{path}: the edit of this plugin")
        return [f"{edit} is not in force until the mission node is restarted" for edit in edits]

    def read(self, library: Library | None, sound: Mapping[str, Library]) -> Edit:
        """Read what has changed since `library`. `sound` are the missions that are on offer.

        Without a `library`, a folder that cannot be read raises InputError.
        """
        self._read_config()
        errors = []
        if library is None or library.has_changed():
            try:
                library = Library.read(self._paths, self._factory, self.presets)
            except InputError as error:
                if library is None:
                    raise
                errors.append(str(error))
        places: Places = self._factory.bt_sections.settings[Places]
        # A place may be renamed in the configuration and in its missions, in either order.
        if self._edited_places is not None:
            self.places_problem = self._first_new_slip(library, sound, self._edited_places)
            if not self.places_problem:
                places, self._edited_places = self._edited_places, None
        return Edit(library, places, self.slips_in(library, places), errors)

    def slips_in(self, library: Library, places: Places) -> dict[str, tuple[list[str], list[str]]]:
        """The `slips` of an Edit with these missions and places."""
        slips, called = {}, library.called()
        for name, mission in library.missions.items():
            if not mission.errors and (found := self._slips(name, library, places)):
                # A tree that relies on its caller is no mission, but nothing is wrong with it.
                own = self._slips(name, library, places, is_main=False) if name in called else found
                slips[name] = found, own
        return slips

    def _read_config(self) -> None:
        seen, self._config_stamp = self._config_stamp, _stamp(self._config_path)
        if seen == self._config_stamp:
            return
        self._edited_places, self.places_problem = None, ""
        try:
            # An editor that has only begun to write leaves an empty file.
            if settings := _sections(self._config_path):
                self._settings = settings
                top = Item(settings, "the configuration", Source(self._config_path))
                self._edited_places = kind_of(Places).read(top["places"])
        except InputError as error:
            self.places_problem = str(error)

    def _slips(
        self, name: str, library: Library, places: Places, is_main: bool = True
    ) -> list[str]:
        """They are sought here and not for each job, so that an accepted job runs all the same."""
        provided = {*self.presets.keys, *library.mission(name).inputs}
        settings = {**self._factory.bt_sections.settings, Places: places}
        outside = Outside(settings, provided, self._config.consumed_keys, is_main)
        return [str(slip) for slip in slips_of(library.examined_tree(name), outside)]

    def _first_new_slip(
        self, library: Library, sound: Mapping[str, Library], places: Places
    ) -> str:
        """A slip that a mission on offer would have with these places; empty if there is none."""
        is_broken = any(problem.is_error for problem in library.problems)
        for name, last_sound in sound.items():
            newest = library.missions.get(name)
            if newest is None and not is_broken:
                continue
            if newest is not None and not newest.errors and not self._slips(name, library, places):
                continue
            if slips := self._slips(name, last_sound, places):
                return slips[0]
        return ""


def _sections(path: str) -> Mapping[str, Any]:
    top = Item(read_yaml(path), "the configuration", Source(path))
    return top.value if top.names() else {}


def _stamp(path: str) -> tuple[int, ...]:
    with suppress(OSError):
        found = os.stat(path)
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return ()
