"""Starting a journal, and taking a run up again from one."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from bt_mission.engine.tree import Tree
from bt_mission.journal.file import (
    GoalRow,
    JournalError,
    JournalFile,
    explained,
)
from bt_mission.journal.recorder import Recorder
from bt_mission.journal.resuming import restore_tree
from bt_mission.journal.state_writer import StateWriter
from bt_mission.journal.summary import read_summary
from bt_mission.protocol.outline import outline
from bt_mission.protocol.states import FINISHED


class OpenJournal(NamedTuple):
    recorder: Recorder
    run: dict[str, Any]
    # Goals that an earlier process may have left running.
    orphans: list[GoalRow]
    # Seconds since that process last wrote.
    age: float
    resumed: bool


class JournalOpener:
    def __init__(self, tree: Tree, live_keys: Collection[str], warn: Callable[[str], None]) -> None:
        self._tree = tree
        self._live_keys = live_keys
        self._warn = warn
        # The run's inputs. If it removes one, the journal must say so, or a resume would set it.
        for entry in tree.blackboard.store.entries():
            entry.pinned = True

    def start(self, path: Path, start_over: bool) -> OpenJournal:
        """An earlier journal at `path` is kept under another name, never overwritten."""
        orphans: list[GoalRow] = []
        age = 0.0
        with explained(path, "created"):
            if path.is_file() and not path.stat().st_size:
                path.unlink()
            taken = path.exists()
        if taken:
            earlier = JournalFile(path)
            with ExitStack() as on_error:
                on_error.callback(earlier.close)
                run, orphans, age = read_summary(earlier)
                if run["state"] not in FINISHED and not start_over:
                    raise JournalError(
                        "this journal holds an unfinished run. Continue it with --resume, "
                        "or set it aside and begin anew with --start-over.",
                        path,
                    )
                on_error.pop_all()
            self._warn(f"The earlier journal is kept as {earlier.set_aside()}")
        run = {
            "id": uuid4().hex,
            "started": time.time(),
            "fingerprint": self._tree.fingerprint,
            "state": "waiting",
            "message": "",
        }
        file = JournalFile.create(path, run, outline(self._tree), orphans)
        return OpenJournal(self._recorder(file), run, orphans, age, resumed=False)

    def resume_or_start(self, path: Path) -> OpenJournal:
        with explained(path, "opened"):
            exists = path.exists() and path.stat().st_size > 0
        if exists:
            with closing(JournalFile(path)) as file:
                exists = read_summary(file).run["state"] not in FINISHED
        return self.resume(path) if exists else self.start(path, start_over=False)

    def resume(self, path: Path) -> OpenJournal:
        file = JournalFile(path)
        with ExitStack() as on_error:
            on_error.callback(file.close)
            run, orphans, age = read_summary(file)
            if run["state"] in FINISHED:
                raise JournalError(
                    f"this run has finished ({run['state']}): nothing to resume", path
                )
            tree = self._tree
            if run["fingerprint"] not in (tree.fingerprint, tree.bt_earlier_fingerprint or None):
                raise JournalError(
                    "the tree has changed since this run began. Resume it with the tree as it "
                    "was, or cancel its goals and begin anew with --start-over.",
                    path,
                )
            restore_tree(self._tree, file, run, self._live_keys, self._warn)
            on_error.pop_all()
        recorder = self._recorder(file)
        self._tree.suspend()
        return OpenJournal(recorder, run, orphans, age, resumed=True)

    def _recorder(self, file: JournalFile) -> Recorder:
        state = StateWriter(self._tree, self._live_keys, self._warn)
        return Recorder(file, self._tree, state, self._live_keys)
