"""Puts a tree back where a journal left it, or says why that cannot be done."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any

from bt_mission.engine.node import Node
from bt_mission.engine.state import RestoreError, restore
from bt_mission.engine.status import FAILURE, SUCCESS
from bt_mission.engine.store import Entry
from bt_mission.engine.tree import Tree
from bt_mission.journal import migrations, state_tables
from bt_mission.journal.file import DAMAGE, JournalError, JournalFile, explained
from bt_mission.loading.keys import entries_read


def restore_tree(
    tree: Tree,
    file: JournalFile,
    run: Mapping[str, Any],
    live_keys: Collection[str],
    warn: Callable[[str], None],
) -> None:
    """Raises JournalError, and leaves the file as it was."""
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
            lost = [e for e in tree.blackboard.store.lost if e.path not in live_keys]
            # A run with a verdict has only its clean-ups left.
            _require_inputs_of_parents(
                list(tree.cleanups) if run.get("verdict") else [tree.root], lost
            )
        except RestoreError as error:
            problem = f"this run cannot be resumed: {error}. Begin anew with --start-over."
            raise JournalError(problem, file.path) from None
        except DAMAGE as error:
            raise JournalError(f"the journal cannot be restored: {error}", file.path) from None
    for entry in lost:
        warn(f"The blackboard entry '{entry.path}' is not restored: {entry.lost}")


def _require_inputs_of_parents(branches: list[Node], lost: list[Entry]) -> None:
    """A loop without its list, for one, would skip work. A leaf that lacks an input says so."""
    while lost and branches:
        node = branches.pop()
        if node.children and node.bt_state not in (SUCCESS, FAILURE):
            branches += node.children
            ports = [entry for port, entry in node.bt_entries.items() if port.direction != "output"]
            needed = entries_read(node).union(*(port.origins for port in ports))
            for entry in lost:
                if entry in needed:
                    problem = f"{node.bt_label} needs '{entry.path}', which was not stored"
                    raise RestoreError(f"{problem}: {entry.lost}", node.bt_source)
