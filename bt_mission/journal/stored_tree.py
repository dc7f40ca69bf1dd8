"""Which tree a resume runs: the one in the file, or else the one that the journal holds."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from bt_mission.engine.clock import Clock
from bt_mission.engine.errors import TreeError
from bt_mission.engine.tree import Tree
from bt_mission.journal.file import DAMAGE, JournalError, JournalFile, explained, read_summary
from bt_mission.journal.migrations import has_fingerprint, tree_from_outline
from bt_mission.loading.factory import BaseFactory
from bt_mission.protocol.states import FINISHED


def tree_to_resume(
    journal: Path,
    file: str,
    main_tree: str,
    factory: BaseFactory,
    clock: Clock,
    warn: Callable[[str], None],
) -> Tree:
    """The tree of the journal's unfinished run, whatever has become of `file`.

    Without such a run, it is the tree in `file`. Raises InputError.
    """
    began = _tree_of_unfinished_run(journal)
    is_other_tree = began is not None and main_tree not in ("", began.name)
    try:
        given = factory.create_tree_from_file(file, main_tree=main_tree, clock=clock)
    except TreeError as error:
        if began is None:
            raise
        change = f"{file} cannot be loaded ({str(error).splitlines()[0]})"
    else:
        if began is None or has_fingerprint(given, began.fingerprint):
            return given
        change = f"The tree in {file} has changed since this run began"
        if given.name != began.name and Path(file).name != Path(began.file).name:
            is_other_tree = True

    if is_other_tree:
        raise JournalError(
            f"this journal holds an unfinished run of another tree: '{began.name}' of "
            f"{began.file}. Resume that, or cancel its goals and begin anew with --start-over.",
            journal,
        )
    try:
        stored = began.tree(factory, clock)
    except (TreeError, *DAMAGE) as error:
        raise JournalError(
            f"{change}, and the journal's own tree cannot take its place: {error}\nResume with "
            "the tree and the plugins as they were, or begin anew with --start-over.",
            journal,
        ) from None
    warn(
        f"{change}. The run goes on with the tree that its journal holds. "
        "To run the file instead, begin anew with --start-over."
    )
    return stored


def has_unfinished_run(journal: Path) -> bool:
    """Whether there is a journal, whose run has begun and not ended. Raises JournalError."""
    with explained(journal, "read"):
        if not journal.exists() or not journal.stat().st_size:
            return False
        with closing(JournalFile(journal)) as file:
            return read_summary(file).run["state"] not in FINISHED


class _StoredTree:
    """What a journal holds of its tree."""

    def __init__(self, file: JournalFile, fingerprint: str) -> None:
        self.fingerprint = fingerprint
        (outline,) = file.connection.execute("SELECT outline FROM tree").fetchone()
        self._outline = json.loads(outline)
        self.name: str = self._outline["name"]
        self.file: str = self._outline["nodes"][0]["file"]
        self._files: Any = None
        if file.version >= 3:
            (content,) = file.connection.execute("SELECT content FROM files").fetchone()
            self._files = json.loads(content)

    def tree(self, factory: BaseFactory, clock: Clock) -> Tree:
        """Make the tree again. Raises TreeError."""
        if self._files is None:
            return tree_from_outline(self._outline, self.fingerprint, factory, clock)
        return factory.bt_create_from_files(self._files, clock=clock)


def _tree_of_unfinished_run(journal: Path) -> _StoredTree | None:
    """The tree of the journal's run, unless that has finished or there is no journal yet."""
    if not has_unfinished_run(journal):
        return None
    # With a damaged copy of its tree, the run can still go on with an unchanged file.
    with explained(journal, "read"), closing(JournalFile(journal)) as file, suppress(*DAMAGE):
        return _StoredTree(file, read_summary(file).run["fingerprint"])
    return None
