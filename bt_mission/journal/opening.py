"""Starting a journal, and taking a run up again from one."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from bt_mission.engine.node import Node
from bt_mission.engine.state import LostValueError, RestoreError, move_state, restore
from bt_mission.engine.status import FAILURE, SUCCESS
from bt_mission.engine.store import Entry
from bt_mission.engine.tree import Tree
from bt_mission.journal import migrations, state_tables
from bt_mission.journal.disk import Disk
from bt_mission.journal.file import (
    DAMAGE,
    GoalRow,
    JournalError,
    JournalFile,
    explained,
    read_summary,
)
from bt_mission.journal.recorder import Recorder, StateWriter
from bt_mission.journal.robot_history import robot_from_history
from bt_mission.loading.keys import entries_read
from bt_mission.protocol.outline import outline
from bt_mission.protocol.states import FINISHED


class OpenJournal(NamedTuple):
    """A journal that is ready to record, with what it knew of an earlier process."""

    recorder: Recorder
    run: dict[str, Any]
    # Goals that an earlier process may have left running.
    orphans: list[GoalRow]
    # Seconds since that process last wrote.
    age: float
    resumed: bool


class JournalOpener:
    """Starts or resumes the journal of one tree. Its methods raise JournalError."""

    def __init__(
        self,
        tree: Tree,
        bridged_keys: Collection[str],
        warn: Callable[[str], None],
        disk: Disk | None = None,
    ) -> None:
        self._tree = tree
        self._disk = disk or Disk()
        self._bridged_keys = bridged_keys
        self._warn = warn
        # The run's inputs. If it removes one, the journal must say so, or a resume would set it.
        for entry in tree.blackboard.store.entries():
            entry.pinned = True

    def start(self, path: Path, start_over: bool) -> OpenJournal:
        """Begin a new run. An earlier journal at `path` is kept under another name."""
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
        file = JournalFile.create(
            path, run, outline(self._tree), self._tree.bt_files, orphans, self._disk
        )
        return OpenJournal(self._recorder(file, False), run, orphans, age, resumed=False)

    def resume_or_start(self, path: Path) -> OpenJournal:
        """Resume the journal's run if that is unfinished, and otherwise begin a new one."""
        with explained(path, "opened"):
            exists = path.exists() and path.stat().st_size > 0
        if exists:
            with closing(JournalFile(path)) as file:
                state = read_summary(file).run["state"]
            if state not in FINISHED:
                return self.resume(path)
        return self.start(path, start_over=False)

    def resume(self, path: Path, earlier: Tree | None = None) -> OpenJournal:
        """Put the tree where the journal left it, suspended.

        `earlier` is the tree that wrote it last, if that is at hand. Then no value is lost.
        """
        file = JournalFile(path, self._disk)
        with ExitStack() as on_error:
            on_error.callback(file.close)
            run, orphans, age = read_summary(file)
            if run["state"] in FINISHED:
                raise JournalError(
                    f"this run has finished ({run['state']}): nothing to resume", path
                )
            if not migrations.has_fingerprint(self._tree, run["fingerprint"]):
                raise JournalError(
                    "the tree has changed since this run began. Resume it with the tree as it "
                    "was, or cancel its goals and begin anew with --start-over.",
                    path,
                )
            if earlier is None:
                _restore_tree(self._tree, file, run, self._bridged_keys, self._warn)
            else:
                move_state(earlier, self._tree)
            on_error.pop_all()
        recorder = self._recorder(file, True)
        self._tree.suspend()
        return OpenJournal(recorder, run, orphans, age, resumed=True)

    def _recorder(self, file: JournalFile, is_resumed: bool) -> Recorder:
        state = StateWriter(self._tree, self._bridged_keys, self._warn, is_resumed)
        return Recorder(file, self._tree, state, self._bridged_keys)


def _restore_tree(
    tree: Tree,
    file: JournalFile,
    run: Mapping[str, Any],
    bridged_keys: Collection[str],
    warn: Callable[[str], None],
) -> None:
    """Restore the journal's state into `tree`. Raises JournalError, and never writes."""
    with explained(file.path, "read"):
        (verdict,) = file.connection.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise JournalError(f"the journal is damaged: {' '.join(verdict.split())}", file.path)
        try:
            if file.version == 1:
                snapshot = migrations.read_format_1(file.connection, run, tree)
            else:
                snapshot = state_tables.read_snapshot(file.connection, run, tree.random.first_seed)
            restore(tree, snapshot, keep_other_entries=True)
            if snapshot.robot is None:
                tree.steps.restore(robot_from_history(file.connection, tree))
            lost = [e for e in tree.blackboard.store.lost if e.path not in bridged_keys]
            # A run with a verdict has only its clean-ups left.
            branches = list(tree.cleanups) if run.get("verdict") else [tree.root]
            _require_inputs_of_parents(branches, lost)
        except RestoreError as error:
            problem = f"this run cannot be resumed: {error}. Begin anew with --start-over."
            # Any other cause lies in a plugin, which may yet be put right.
            raise JournalError(problem, file.path, not isinstance(error, LostValueError)) from None
        except DAMAGE as error:
            raise JournalError(f"the journal cannot be restored: {error}", file.path) from None
    for entry in lost:
        warn(f"The blackboard entry '{entry.path}' is not restored: {entry.lost}")


def _require_inputs_of_parents(branches: list[Node], lost: list[Entry]) -> None:
    """Refuse if an unfinished control or decorator needs a lost entry.

    A loop without its list, for one, would skip work. A leaf that lacks an input says so.
    """
    while lost and branches:
        node = branches.pop()
        if node.children and node.bt_state not in (SUCCESS, FAILURE):
            branches += node.children
            ports = [entry for port, entry in node.bt_entries.items() if port.direction != "output"]
            needed = entries_read(node).union(*(port.origins for port in ports))
            for entry in lost:
                if entry in needed:
                    problem = f"{node.bt_label} needs '{entry.path}', which was not stored"
                    raise LostValueError(f"{problem}: {entry.lost}", node.bt_source)
