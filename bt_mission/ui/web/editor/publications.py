"""Saving to a working robot: each publication is recorded, so that it can be rolled back."""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bt_mission.ui.web.editor.disk import (
    Change,
    Conflict,
    DiskSaver,
    DraftStore,
    Folders,
    text_on_disk,
)
from bt_mission.ui.web.editor.xml_text import Refusal

_MOST_KEPT = 50


class Publication(NamedTuple):
    """The files that were written together. `time` is in seconds since the epoch."""

    id: str
    time: float
    changes: list[Change]


class Publications:
    """A Saver that keeps what it has replaced, in a folder for these files alone."""

    def __init__(self, folders: Folders, state: Path | None = None) -> None:
        self._folders = folders
        given = ascii((sorted(folders.folders), sorted(folders.named), folders.config))
        name = hashlib.sha256(given.encode()).hexdigest()[:16]
        self.folder = (state or DraftStore().folder.parent).resolve() / "published" / name

    def save(self, changes: Sequence[Change]) -> None:
        """The record comes first, so that a power cut between two files can be rolled back."""
        earlier = sorted(self.folder.glob("[0-9]*"))
        record = self.folder / f"{int(earlier[-1].stem) + 1 if earlier else 1:08}.json"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for old in earlier[: 1 - _MOST_KEPT]:
                old.unlink()
        except OSError as error:
            raise Refusal(f"no record can be kept in {self.folder}: {error.strerror}") from None
        text = json.dumps({"time": time.time(), "changes": changes})
        DiskSaver().save([Change(str(record), None, text)])
        try:
            DiskSaver().save(changes)
        except Refusal:
            if all(text_on_disk(path) != after for path, _, after in changes):
                record.unlink()
            raise

    def last(self) -> Publication | None:
        """The newest one that is not rolled back. Raises Refusal."""
        record = max(self.folder.glob("[0-9]*.json"), default=None)
        if record is None:
            return None
        try:
            stored = json.loads(record.read_bytes())
            return Publication(record.stem, stored["time"], [Change(*c) for c in stored["changes"]])
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise Refusal(f"the record {record} cannot be read: {error}") from None

    def roll_back(self, publication_id: str) -> None:
        """Bring back the files from before the last publication. Raises Refusal."""
        last = self.last()
        if last is None or last.id != publication_id:
            raise Refusal("that is no longer the last publication")
        restored, created = [], []
        for path, before, after in last.changes:
            name = self._folders.name_of(path)
            if not self._folders.reaches(path) and path != self._folders.config:
                raise Refusal(f"{name} is not in the folders that the editor was given")
            if (now := text_on_disk(path)) == before:
                continue
            if now != after:
                raise Conflict(f"{name} has changed on the disk since, so nothing is rolled back")
            if before is None:
                created.append(path)
            else:
                restored.append(Change(path, after, before))
        self._folders.require_only_places(restored)
        DiskSaver().save(restored)
        record = self.folder / f"{last.id}.json"
        try:
            for path in created:
                os.unlink(path)
            record.rename(record.with_suffix(".rolled-back"))
        except OSError as error:
            raise Refusal(f"{error.filename} cannot be removed: {error.strerror}") from None
