"""All that the editor does on the disk: which files it reaches, saving them, and keeping drafts."""

from __future__ import annotations

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from bt_mission.engine.errors import InputError, Source, TreeError
from bt_mission.journal.disk import sync_path
from bt_mission.loading.catalog import existing, files_in
from bt_mission.treefile import limits
from bt_mission.treefile.files import read_text
from bt_mission.treefile.problems import quoted
from bt_mission.ui.web.editor.drafts import SUFFIXES
from bt_mission.ui.web.editor.places_text import PlacesText
from bt_mission.ui.web.editor.xml_text import Refusal


class Conflict(Refusal):
    """A file has changed on the disk since its draft was begun."""


class Change(NamedTuple):
    """A file to be written. `before` is its text on the disk, or None if it is new."""

    path: str
    before: str | None
    after: str


class Saver(Protocol):
    """What Save does with the changed files."""

    def save(self, changes: Sequence[Change]) -> None:
        """Have each file hold its new text, or raise Refusal."""


class Folders:
    """The files and folders that the editor was given. It goes through no link that leaves them."""

    def __init__(self, paths: Sequence[str], config: str | None = None) -> None:
        """A file that ends in .xml need not exist yet. Raises InputError."""
        # The configuration, if its places can be edited.
        self.config = config and os.path.realpath(os.path.expanduser(config))
        if self.config and self.config.lower().endswith(SUFFIXES):
            self.config = None
        self.folders: list[str] = []
        self.named: list[str] = []
        for path in paths:
            real = os.path.realpath(path)
            if os.path.isdir(real):
                self.folders.append(real)
                continue
            if not (_is_xml(real) and os.path.isdir(os.path.dirname(real))):
                existing(path)
            if not real.lower().endswith(SUFFIXES):
                raise InputError("a tree file's name ends in .xml or .json", Source(path))
            self.named.append(real)
        self._tops = [*self.folders, *map(os.path.dirname, self.named)]
        self.home = os.path.commonpath(self._tops)

    def name_of(self, path: str) -> str:
        """What the page calls a file."""
        if path == self.config:
            return os.path.basename(path)
        return path.removeprefix(os.path.join(self.home, ""))

    def reaches(self, path: str) -> bool:
        """Whether this is the real path of a tree file below one of the folders."""
        is_below = any(Path(path).is_relative_to(top) for top in self._tops)
        return is_below and path.lower().endswith(SUFFIXES) and os.path.realpath(path) == path

    def require_only_places(self, changes: Sequence[Change]) -> None:
        """Raise InputError if they change anything else in the configuration, such as plugins."""
        for path, before, after in changes:
            if path == self.config:
                old, new = PlacesText(path, before or ""), PlacesText(path, after)
                if old.other_settings != new.other_settings:
                    raise Refusal(
                        f"that would change more of {os.path.basename(path)} than its places. "
                        "Discard its changes, and make them again"
                    )

    def candidates(self) -> Iterator[str]:
        """The real paths of the files that could be trees, the named ones first."""
        found = (*self.named, *map(os.path.realpath, files_in(self.folders)))
        return filter(self.reaches, dict.fromkeys(found))

    def new_path(self, name: str) -> str:
        """The real path for a new file. Raises Refusal."""
        if not _is_xml(name) or not name.isprintable() or len(os.path.basename(name)) > 60:
            raise Refusal("a new file's name ends in .xml, and has at most 60 characters")
        path = os.path.normpath(os.path.join(self.home, name))
        if any(part.startswith(".") for part in Path(name).parts) or not self.reaches(path):
            raise Refusal(f"{quoted(name)} is not in the folders that the editor was given")
        if not os.path.isdir(os.path.dirname(path)):
            raise Refusal(f"there is no folder {quoted(os.path.dirname(name))}")
        if os.path.lexists(path):
            raise Refusal(f"{quoted(name)} exists already")
        return path


def text_on_disk(path: str) -> str | None:
    """A file's exact text, or None if there is no such file. Raises TreeError."""
    if not os.path.lexists(path):
        return None
    if os.path.realpath(path) != path or not os.path.isfile(path):
        raise TreeError("this is not a regular file", Source(path))
    return read_text(path, limits.MAX_BYTES, TreeError)


class DiskSaver:
    """Writes all files beside their old ones first, and then moves each into its place."""

    def save(self, changes: Sequence[Change]) -> None:
        written: dict[str, str] = {}
        path = ""
        try:
            for path, _, after in changes:
                written[path] = _temporary(path)
                _write_like(written[path], after, path)
            # Writing took time, in which another program may have saved.
            for path, before, _ in changes:
                if text_on_disk(path) != before:
                    raise Conflict(f"{os.path.basename(path)} has changed on the disk")
            for path, temporary in written.items():
                os.replace(temporary, path)
                sync_path(os.path.dirname(path))
        except OSError as error:
            raise Refusal(f"{os.path.basename(path)} cannot be saved: {error.strerror}") from None
        finally:
            for temporary in written.values():
                with suppress(OSError):
                    os.unlink(temporary)


class DraftStore:
    """Keeps unsaved changes in a folder of the user's own, so that they outlive the server."""

    def __init__(self, folder: Path | None = None) -> None:
        state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
        self.folder = folder or state / "bt_mission/drafts"

    def all(self) -> Iterator[Change]:
        """Every draft, also those of other projects."""
        for file in sorted(self.folder.glob("*.json")):
            with suppress(OSError, ValueError, TypeError):
                yield Change(**json.loads(file.read_bytes()))

    def keep(self, change: Change) -> None:
        """Raises OSError."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = self._file_for(change.path)
        temporary = file.with_suffix(f".{os.getpid()}")
        temporary.write_text(json.dumps(change._asdict()))
        temporary.replace(file)

    def drop(self, path: str) -> None:
        """Raises OSError."""
        self._file_for(path).unlink(missing_ok=True)

    def _file_for(self, path: str) -> Path:
        return self.folder / f"{hashlib.sha256(os.fsencode(path)).hexdigest()}.json"


def _is_xml(path: str) -> bool:
    return path.lower().endswith(".xml")


def _temporary(path: str) -> str:
    """A hidden name, which `serve` takes for no mission."""
    return os.path.join(os.path.dirname(path), f".saving-{secrets.token_hex(8)}")


def _write_like(temporary: str, text: str, original: str) -> None:
    if os.path.realpath(original) != original:
        raise Refusal(f"{os.path.basename(original)} now leads through a link, and is not saved")
    with open(temporary, "xb") as file:
        if os.path.exists(original):
            # A rename would get past a file that is write-protected.
            os.close(os.open(original, os.O_WRONLY | os.O_NONBLOCK))
            stat = os.stat(original)
            with suppress(PermissionError):
                os.fchown(file.fileno(), stat.st_uid, stat.st_gid)
            shutil.copymode(original, temporary)
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
