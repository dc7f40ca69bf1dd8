"""The text of files, which is UTF-8, and where included ones come from: the disk, or a store."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from bt_mission.engine.errors import InputError, Source, TreeError, suggest
from bt_mission.treefile import limits

BOM = "\ufeff"
# Old editors pad the end of a file with these.
_PADDING = "\0\x1a"
# What `read_text` makes of other bytes, and the zeros of UTF-16 and of binary files.
_NOT_UTF8 = re.compile("[\0\ud800-\udfff]")


def read_text(path: str | os.PathLike[str], max_bytes: int, error: type[InputError]) -> str:
    """The file's exact text. Whatever prevents reading it is raised as `error`.

    Bytes that are not UTF-8 are left for a parser to refuse, since a folder may hold files of
    other kinds, which are never parsed.
    """
    path = os.path.expanduser(path)
    source = Source(path)
    try:
        with open(path, "rb") as file:
            data = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise error(f"no such file.{similar_file(Path(path))}", source) from None
    except (OSError, ValueError) as problem:
        cause = getattr(problem, "strerror", None) or problem
        raise error(f"cannot be read: {cause}", source) from None
    if len(data) > max_bytes:
        raise error(f"the file is larger than the limit of {max_bytes // 2**20} MB", source)
    return data.decode("utf-8", "surrogateescape")


def require_utf8(text: str, source: Source, error: type[InputError]) -> None:
    """Raise `error` at the first line that is not UTF-8 text, or at the line of `source`."""
    if text.isascii() and "\0" not in text:
        return
    if found := _NOT_UTF8.search(text.rstrip(_PADDING)):
        line = source.line or with_newlines(text[: found.start()]).count("\n") + 1
        raise error("the file is not UTF-8 text. Save it as UTF-8", Source(source.file, line))


def legible(text: str) -> str:
    """Enough of a file's text to tell what kind of file it is, even if it is not UTF-8."""
    return _NOT_UTF8.sub("", text).lstrip(BOM)


def with_newlines(text: str) -> str:
    """The text with `\\n` for every line end."""
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def unpadded(text: str) -> str:
    """The text without a byte-order mark before it, or padding after it."""
    return text.lstrip(BOM).rstrip(_PADDING)


def aligned(text: str) -> str:
    """The text with `\\n` line ends and no byte-order mark or padding, but at the same offsets."""
    marks = len(text) - len(text.lstrip(BOM))
    body = unpadded(text).replace("\r\r\n", "  \n").replace("\r\n", " \n").replace("\r", "\n")
    return " " * marks + body


def similar_file(path: Path) -> str:
    """A sentence that names the file which a mistyped path may mean; empty if there is none."""
    try:
        return suggest(path.name, os.listdir(path.parent)[:2000])
    except OSError:
        return ""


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
    """The file as Windows finds it, where a backslash parts folders and case means nothing."""
    spelt = Path(path.replace("\\", "/"))
    found = folder
    for part in spelt.parts:
        if not os.path.exists(found / part):
            with suppress(OSError, ValueError):
                (part,) = (name for name in os.listdir(found) if name.lower() == part.lower())
        found /= part
    return found if os.path.exists(found) else folder / spelt


class Files:
    """Finds and reads the files that a tree includes, on the disk."""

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
        """A tree file's exact text. Raises TreeError."""
        if os.path.exists(path) and not os.path.isfile(path):
            raise TreeError("not a regular file")
        return read_text(path, limits.MAX_BYTES, TreeError)


class KeptFiles(Files):
    """Files that are read from `disk` once, and then kept. With no disk, only what is kept."""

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
