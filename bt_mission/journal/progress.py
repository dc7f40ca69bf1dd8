"""A tree's place in the journal: each node's progress, and the blackboard."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable
from copy import deepcopy
from typing import Any

from bt_mission.engine.blackboard import EMPTY, Entry
from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, Status
from bt_mission.engine.tree import Tree
from bt_mission.journal.codec import Codec, UnstorableError

# Sensor data is too costly to store again and again, and its topic will bring it anew.
_MAX_LIVE_ITEMS = 500
_ENTRY_TYPES = {kind.__name__: kind for kind in (bool, int, float, str)}


class Progress:
    """Writes only what differs from the journal. `live_keys` are those that topics write."""

    def __init__(
        self, tree: Tree, codec: Codec, live_keys: Collection[str], warn: Callable[[str], None]
    ) -> None:
        self._tree = tree
        self._codec = codec
        self._live_keys = live_keys
        self._warn = warn
        self._warned: set[str] = set()
        self._saved = [_copied(_snapshot(node)) for node in tree.nodes]

    def moved(self) -> bool:
        """Whether a running node has moved on, as a loop does without any change of outcome."""
        for node in self._tree.running:
            if node.bt_progress and _differs(node.bt_save(), self._saved[node.bt_index][-1]):
                return True
        return False

    def save(self, connection: sqlite3.Connection, written: Iterable[Entry]) -> None:
        rows = []
        for node, saved in zip(self._tree.nodes, self._saved, strict=True):
            current = _snapshot(node)
            if _differs(current, saved):
                self._saved[node.bt_index] = _copied(current)
                rows.append((node.bt_index, self._encode_node(node, current)))
        connection.executemany("INSERT OR REPLACE INTO progress VALUES (?, ?)", rows)
        entries = [
            (_board_number(entry), entry.key, *self._encode_entry(entry)) for entry in written
        ]
        connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", entries)

    def restore(self, connection: sqlite3.Connection) -> None:
        store = self._tree.blackboard.store
        store.refresh()
        for board, key, value, details in connection.execute("SELECT * FROM entries").fetchall():
            self._restore_entry(store.boards[board].local_entry(key), value, json.loads(details))
        nodes = self._tree.nodes
        for index, text in connection.execute("SELECT * FROM progress ORDER BY node").fetchall():
            state, outcome, reason, cause, place = self._codec.decode(text)
            node = nodes[index]
            node.bt_restore(Status[state], place)
            node.bt_reason = reason
            node.bt_cause = None if cause is None else nodes[cause]
            node.bt_show(Status[outcome])
            self._saved[index] = _copied(_snapshot(node))

    def _encode_node(self, node: Node, snapshot: tuple[Any, ...]) -> str:
        state, outcome, place = snapshot
        failed = outcome is FAILURE
        cause = node.bt_cause.bt_index if failed and node.bt_cause is not None else None
        head = [state.name, outcome.name, node.bt_reason if failed else "", cause]
        try:
            return self._codec.encode([*head, list(place)])
        except UnstorableError as error:
            self._warn_once(f"the place of {node.bt_label} ({node.bt_source})", error)
            return self._codec.encode([*head, []])

    def _encode_entry(self, entry: Entry) -> tuple[str | None, str]:
        details: dict[str, Any] = {"writes": entry.writes, "declared": entry.declared}
        if entry.type in _ENTRY_TYPES.values():
            details["type"] = entry.type.__name__
        try:
            deadline, writes, fallback = entry.store.expiring.get(entry, (0.0, -1, EMPTY))
            if writes == entry.writes:
                details["expires"] = time.time() + deadline - entry.store.now
                details["fallback"] = self._encode_value(fallback)
            if entry.path in self._live_keys and entry.value is not EMPTY:
                return self._codec.encode(entry.value, _MAX_LIVE_ITEMS), json.dumps(details)
            return self._encode_value(entry.value), json.dumps(details)
        except UnstorableError as error:
            if entry.path not in self._live_keys:
                self._warn_once(f"the blackboard entry '{entry.path}'", error)
            return None, json.dumps({"writes": entry.writes, "declared": True, "lost": str(error)})

    def _encode_value(self, value: Any) -> str | None:
        return None if value is EMPTY else self._codec.encode(value)

    def _restore_entry(self, entry: Entry, value: str | None, details: dict[str, Any]) -> None:
        if "lost" in details and entry.path not in self._live_keys:
            self._warn(f"The blackboard entry '{entry.path}' is not restored: {details['lost']}")
        entry.write(EMPTY if value is None else self._codec.decode(value))
        entry.writes, entry.declared = details["writes"], details["declared"]
        entry.type = _ENTRY_TYPES.get(details.get("type", ""), entry.type)
        if "expires" in details:
            fallback = details["fallback"]
            entry.expire(
                details["expires"] - time.time(),
                EMPTY if fallback is None else self._codec.decode(fallback),
            )

    def _warn_once(self, subject: str, error: Exception) -> None:
        if subject not in self._warned:
            self._warned.add(subject)
            self._warn(
                f"The journal cannot store {subject}, so a resumed run will lack it: {error}"
            )


def _snapshot(node: Node) -> tuple[Any, ...]:
    return node.bt_state, node.bt_outcome, node.bt_save() if node.bt_progress else ()


def _board_number(entry: Entry) -> int:
    """A subtree's entries have paths of the form `name#number/key`."""
    prefix = entry.path[: len(entry.path) - len(entry.key)]
    return int(prefix.rpartition("#")[2].rstrip("/")) if prefix else 0


def _copied(snapshot: tuple[Any, ...]) -> tuple[Any, ...]:
    state, outcome, place = snapshot
    try:
        return state, outcome, place and deepcopy(place)
    except Exception:  # Something that is not plain; it is reported when it is stored.
        return snapshot


def _differs(one: Any, other: Any) -> bool:
    try:
        return bool(one != other)
    except ValueError:  # NumPy arrays do not compare to one truth value.
        return True
