"""The configuration's `places`, read again whenever its file changes."""

import os
from contextlib import suppress

from bt_mission.config.schema import Item, kind_of
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import InputError, Source
from bt_mission.loading.factory import BaseFactory
from bt_mission.skills.places import Places


class LivePlaces:
    """The configuration's `places`, read again whenever its file changes."""

    def __init__(self, config: str, factory: BaseFactory) -> None:
        self.problem = ""
        self._path, self._factory = config, factory
        self._seen = self._stamp()

    @property
    def poses(self) -> Places:
        places: Places = self._factory.bt_sections.settings[Places]
        return places

    def refresh(self) -> bool:
        """True if the file has changed. Trees that are made from then on get its places."""
        seen, self._seen = self._seen, self._stamp()
        if seen == self._seen:
            return False
        try:
            top = Item(read_yaml(self._path), "the configuration", Source(self._path))
            # An editor that has only begun to write leaves an empty file.
            if top.names():
                self._factory.configure(kind_of(Places).read(top["places"]))
            self.problem = ""
        except InputError as error:
            self.problem = str(error)
        return True

    def _stamp(self) -> tuple[int, ...]:
        with suppress(OSError):
            found = os.stat(self._path)
            return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
        return ()
