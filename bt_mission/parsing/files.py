"""Where the XML reader gets included files: from the disk, or from texts that were kept."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from bt_mission.engine.errors import TreeError
from bt_mission.parsing import limits
from bt_mission.parsing.text import read_text

FindPackage = Callable[[str], Path]
"""Gives a ROS package's share folder, or raises LookupError."""

Stamp = tuple[int, ...] | None


def stamp_of(path: str) -> Stamp:
    """What changes when a file does. None if there is no such file."""
    with suppress(OSError, ValueError):
        stat = os.stat(path)
        return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino
    return None


def _as_on_windows(folder: Path, path: str) -> Path:
    """There a backslash parts folders, and letter case means nothing."""
    spelt = Path(path.replace("\\", "/"))
    found = folder
    for part in spelt.parts:
        if not os.path.exists(found / part):
            with suppress(OSError, ValueError):
                (part,) = (name for name in os.listdir(found) if name.lower() == part.lower())
        found /= part
    return found if os.path.exists(found) else folder / spelt


class Files:
    """The disk."""

    def __init__(self, find_package: FindPackage) -> None:
        self._find_package = find_package

    def included(self, including: str, path: str, package: str) -> str:
        """The file that an <include> means. Raises LookupError."""
        folder, path = Path(os.path.expanduser(including)).parent, os.path.expanduser(path)
        if package and not os.path.isabs(path):
            folder = self._find_package(package)
        found = folder / path
        return str(found if os.path.exists(found) else _as_on_windows(folder, path))

    def identity(self, path: str) -> str:
        return os.path.realpath(path)

    def text(self, path: str) -> str:
        """Raises TreeError."""
        if os.path.exists(path) and not os.path.isfile(path):
            raise TreeError("not a regular file")
        return read_text(path, limits.MAX_BYTES, TreeError)


class KeptFiles(Files):
    """Asks `disk` each thing once, and keeps the answer. Without one, it has only what is kept."""

    def __init__(self, disk: Files | None, kept: dict[str, Any] | None = None) -> None:
        kept = kept or {}
        self._disk = disk
        self._texts: dict[str, str] = dict(kept.get("texts", {}))
        self._identities: dict[str, str] = dict(kept.get("identities", {}))
        self._includes: dict[str, dict[str, str]] = dict(kept.get("includes", {}))
        # Of every file that was asked for, as it was just before it was read.
        self.stamps: dict[str, Stamp] = {}

    def _disk_for(self, path: str) -> Files:
        if self._disk is None:
            raise TreeError(f"'{path}' is not among the stored files")
        return self._disk

    def included(self, including: str, path: str, package: str) -> str:
        known, spelling = self._includes.setdefault(including, {}), f"{package}:{path}"
        if spelling not in known:
            known[spelling] = self._disk_for(path).included(including, path, package)
        return known[spelling]

    def identity(self, path: str) -> str:
        if path not in self._identities:
            self._identities[path] = self._disk_for(path).identity(path)
        return self._identities[path]

    def text(self, path: str) -> str:
        identity = self.identity(path)
        if self._disk is not None and path not in self.stamps:
            self.stamps[path] = stamp_of(path)
        if identity not in self._texts:
            self._texts[identity] = self._disk_for(path).text(path)
        return self._texts[identity]

    def keep(self, path: str, text: str) -> None:
        """Take this as a file's text."""
        self._texts[self.identity(path)] = text

    def kept(self, paths: Iterable[str]) -> dict[str, Any]:
        """These files and all that they include, as plain data for a new KeptFiles."""
        identities, pending = {}, list(paths)
        while pending:
            if (path := pending.pop()) not in identities:
                identities[path] = self._identities[path]
                pending += self._includes.get(path, {}).values()
        return {
            "texts": {identity: self._texts[identity] for identity in identities.values()},
            "identities": identities,
            "includes": {p: dict(self._includes[p]) for p in identities if p in self._includes},
        }
