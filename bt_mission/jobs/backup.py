"""Copies a state folder, also while its robot works."""

from __future__ import annotations

import shutil
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from bt_mission.jobs.store import FILE_NAME, JobStore, QueueError, read_folder_id
from bt_mission.journal.disk import sync_path
from bt_mission.journal.file import JournalError
from bt_mission.journal.reader import copy_database, is_database


def back_up(folder: Path, backup: Path) -> None:
    """Make the new folder `backup`, whole or not at all. Raises InputError.

    The robot goes on with its jobs, so a `serve` that starts on the backup holds its queue.
    """
    with JobStore.explained(folder, "backed up"):
        if not is_database(folder / FILE_NAME):
            raise QueueError(f"this is no state folder, since it has no sound {FILE_NAME}", folder)
    with JobStore.explained(backup, "backed up"):
        if backup.exists():
            raise QueueError("this exists already. Name a new folder for each backup", backup)
        backup.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".backup-", dir=backup.parent) as scratch:
            draft = Path(scratch, "state")
            _copy(folder, draft)
            with closing(JobStore(draft)) as store, store.transaction():
                store.remember("behind", True)
                store.remember("backed_up", time.time())
            for path in (*draft.rglob("*"), draft):
                sync_path(path)
            draft.rename(backup)


def _copy(folder: Path, draft: Path) -> None:
    (draft / "journals").mkdir(parents=True)
    shutil.copymode(folder, draft)
    if read_folder_id(folder):
        shutil.copyfile(folder / "id", draft / "id")
    # The queue first: a journal may be ahead of it, as after a crash, but never behind.
    _copy_file(folder / FILE_NAME, draft / FILE_NAME)
    for journal in (folder / "journals").glob("[!.]*.db"):
        copy = draft / "journals" / journal.name
        try:
            _copy_file(journal, copy)
        except (JournalError, FileNotFoundError):
            if journal.exists():  # Else the robot has just pruned it. This one is damaged.
                shutil.copyfile(journal, copy)


def _copy_file(path: Path, copy: Path) -> None:
    if not copy_database(path, copy):
        raise QueueError("it changed too often while it was copied. Try again", path)
