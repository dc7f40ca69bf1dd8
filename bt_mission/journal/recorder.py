"""Keeps a journal in step with a running mission."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable, Collection, Mapping
from typing import Any

from bt_mission.engine.status import RUNNING, Mark
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Change, Tree
from bt_mission.journal.file import GoalRow, JournalFile, write_run
from bt_mission.journal.state_writer import StateWriter
from bt_mission.protocol.outline import history_letter
from bt_mission.protocol.values import preview

MAX_HISTORY_ROWS = 200_000
_TRIM_EVERY = 1_000
_MAX_REASON = 500
# How long values, and the tree's time, may wait for a commit while no node moves.
_VALUES_SECONDS = 1.0
_TIME_SECONDS = 5.0


class Recorder:
    def __init__(
        self, file: JournalFile, tree: Tree, state: StateWriter, live_keys: Collection[str]
    ) -> None:
        self.file = file
        self._tree = tree
        self._state = state
        self._live_keys = live_keys
        self._store = tree.blackboard.store
        self._store.is_journaled = True
        self._history: list[tuple[Any, ...]] = []
        self._unsaved: dict[Entry, None] = {}
        self._previews: dict[Entry, str | None] = {}
        self._goals: list[GoalRow] | None = None
        self._run: Mapping[str, Any] = {}
        self._node_changed = self._leaf_changed = self._leaf_started = False
        self._sync_owed = False
        self._committed_at = 0.0
        self._untrimmed = 0
        tree.observers.append(self._take_changes)

    def record(
        self, run: Mapping[str, Any], goals: Callable[[], list[GoalRow]], tick_follows: bool = False
    ) -> None:
        """Commit what has happened since the last call. Raises JournalError.

        One transaction holds a step's end and the next goal's UUID, and comes before that goal.
        A loop starts its next round a tick later. If that tick follows at once, one sync does too.
        """
        if self._store.written:
            self._take_writes()
        if run is not self._run and run["state"] != self._run.get("state"):
            self._note("state", "mission", run["state"], run["message"])
        rows = goals()
        goals_changed = rows != self._goals
        unsent = goals_changed and not all(accepted for *_, accepted in rows)
        durable = self._leaf_started or self._sync_owed or unsent or run is not self._run
        durable |= self._leaf_changed and not tick_follows
        self._sync_owed = self._leaf_changed and not durable
        waited = time.monotonic() - self._committed_at
        values_due = bool(self._unsaved) and waited >= _VALUES_SECONDS
        if durable or goals_changed or values_due or self._node_changed or self._state.moved():
            self._commit(run, rows, durable)
        elif waited >= _TIME_SECONDS and run["state"] != "paused":
            with self.file.transaction(durable=False) as connection:
                self._state.write_time(connection)
            self._committed_at = time.monotonic()

    def close(self) -> None:
        self._store.is_journaled = False
        self._tree.observers.remove(self._take_changes)
        self.file.close(tidy=True)

    def _take_changes(self, changes: list[Change]) -> None:
        self._node_changed = True
        # One stamp for a tick's changes, by which a replay knows that they belong together.
        stamp = self._stamp()
        for node, outcome, reason, mark in changes:
            if node.bt_kind == "Action" and mark is Mark.CURRENT:
                self._leaf_changed = True
                self._leaf_started |= outcome is RUNNING
            self._history.append(
                (*stamp, "node", node.bt_index, history_letter(outcome, mark), _kept(reason))
            )

    def _take_writes(self) -> None:
        for entry in self._store.take_written():
            if entry.key:
                self._unsaved[entry] = None
                # A bridged key may change on every tick; it is sampled at each commit.
                if entry.path not in self._live_keys:
                    self._note_value(entry)

    def _note_value(self, entry: Entry) -> None:
        shown = None if entry.value is EMPTY else preview(entry.value)
        if shown != self._previews.get(entry):
            self._previews[entry] = shown
            if shown is None:
                del self._previews[entry]
            self._note("value", _kept(entry.path), shown, "")

    def _note(self, kind: str, subject: int | str, value: str | None, reason: str) -> None:
        self._history.append((*self._stamp(), kind, subject, value, _kept(reason)))

    def _stamp(self) -> tuple[float, float]:
        return self._tree.now(), time.time()

    def _commit(self, run: Mapping[str, Any], goals: list[GoalRow], durable: bool) -> None:
        if self._unsaved or self._store.expiring:
            with self._store.lock.between_ticks():
                self._store.refresh()
            self._take_writes()
        for entry in self._unsaved:
            if entry.path in self._live_keys:
                self._note_value(entry)
        with self.file.transaction(durable) as connection:
            if run is not self._run:
                write_run(connection, run)
            self._state.write(connection, self._unsaved)
            if goals != self._goals:
                connection.execute("DELETE FROM goals")
                connection.executemany("INSERT INTO goals VALUES (?, ?, ?, ?)", goals)
            connection.executemany(
                "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?)", self._history
            )
            self._untrimmed += len(self._history)
            if self._untrimmed >= _TRIM_EVERY:
                self._trim(connection)
        self._history.clear()
        self._unsaved.clear()
        self._run, self._goals = run, goals
        self._node_changed = self._leaf_changed = self._leaf_started = False
        self._committed_at = time.monotonic()

    def _trim(self, connection: sqlite3.Connection) -> None:
        """Drop the oldest rows, but keep each subject's last, so that a replay starts right."""
        self._untrimmed = 0
        (newest,) = connection.execute("SELECT max(id) FROM history").fetchone()
        cut = newest - MAX_HISTORY_ROWS
        if cut > 0:
            connection.execute(
                "DELETE FROM history WHERE id <= :cut AND (value IS NULL OR id NOT IN "
                "(SELECT max(id) FROM history WHERE id <= :cut GROUP BY kind, subject))",
                {"cut": cut},
            )
            write_run(connection, {"trimmed_up_to": cut})


def _kept(reason: str) -> str:
    return reason[:_MAX_REASON].encode(errors="replace").decode()
