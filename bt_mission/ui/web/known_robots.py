"""The robots that have served jobs, on the disk, so that a dead one is missed after a restart."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from bt_mission.protocol.wire import decoded, to_json

_NAMESPACE = re.compile(r"/|(/[A-Za-z_]\w*)+", re.ASCII)


class StateFolder(NamedTuple):
    """A state folder's path on its robot, and the id by which a copy of it is known."""

    path: str
    id: str


class KnownRobots:
    """The robots of one ROS domain. Each has a file, so that several consoles can share them."""

    def __init__(self, domain: int) -> None:
        home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
        self._directory = Path(home, "bt_mission", "console", f"domain-{domain}")
        self.folders: dict[str, StateFolder] = {}
        with self._reporting():
            for path in self._directory.glob("*.robot"):
                self._read(path)

    def note(self, name: str, folder: StateFolder) -> None:
        """Remember a robot, and where its journals are."""
        if self.folders.get(name) != folder:
            self.folders[name] = folder
            with self._reporting():
                self._directory.mkdir(parents=True, exist_ok=True)
                self._file_of(name).write_text(to_json(folder), "ascii")

    def forget(self, name: str) -> None:
        self.folders.pop(name, None)
        with self._reporting():
            self._file_of(name).unlink(missing_ok=True)

    def _file_of(self, name: str) -> Path:
        return self._directory / f"{name.replace('/', '+')}.robot"

    def _read(self, path: Path) -> None:
        """The name is the file's, so a power cut that spoils its text loses no robot."""
        name = path.stem.replace("+", "/")
        if _NAMESPACE.fullmatch(name):
            match decoded(path.read_text("ascii", "replace")):
                case [str(folder), str(folder_id)]:
                    self.folders[name] = StateFolder(folder, folder_id)
                case _:
                    self.folders[name] = StateFolder("", "")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """The console is of use without its memory, so a fault of the disk is only told."""
        try:
            yield
        except OSError as error:
            cause = f"{self._directory}: {error.strerror}. XDG_STATE_HOME can name another folder"
            print(f"The console cannot remember its robots in {cause}.", file=sys.stderr)
