"""The values that a tree's nodes share.

A key is resolved to its Entry once, when the tree is built, so a port costs no look-up.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any

from bt_mission.engine.store import EMPTY, Entry, FieldEntry, Store
from bt_mission.engine.values import MAX_DEPTH, is_path


class Blackboard(MutableMapping[str, Any]):
    """The values that a tree's nodes share, as a mutable mapping: `tree.blackboard["room"]`.

    Each instance of a subtree has its own. Any thread may write it; the write waits for the end
    of a tick that is under way.
    """

    def __init__(
        self,
        store: Store | None = None,
        parent: Blackboard | None = None,
        remapping: Mapping[str, str] | None = None,
        autoremap: bool = False,
        name: str = "",
    ) -> None:
        self.store: Store = store or (Store() if parent is None else parent.store)
        self.parent = parent
        self.remapping = remapping or {}
        self.autoremap = autoremap
        self.local: dict[str, Entry] = {}
        self._number = len(self.store.boards)
        self._prefix = "" if parent is None else f"{name}#{self._number}/"
        self.store.boards.append(self)

    def entry(self, key: str, pin: bool = True) -> Entry:
        """The entry that `key` stands for here; an undeclared one if there is none yet.

        Only a caller that does not keep the entry may leave it unpinned.
        """
        board, key = self.bt_home(key)
        return board.local_entry(key, pin)

    def source(self, key: str, pin: bool = True) -> Entry:
        """As `entry`, for a reader: a dotted name, be it reached by remapping, can be a field.

        Without `pin` it adds no entry, and the result holds only for the moment.
        """
        if pin and self.parent is None and "." not in key:
            return self.entry(key)
        return self._source(key, pin, MAX_DEPTH)

    def _source(self, key: str, pin: bool, depth_left: int) -> Entry:
        board, name = self._dotted_home(key)
        whole = self.entry(key) if pin else self.find(key) or Entry(self.store, name)
        if not depth_left or not is_path(name):
            return whole
        owner, _, field = name.rpartition(".")
        return FieldEntry(whole, board._source(owner, pin, depth_left - 1), field)

    def _dotted_home(self, key: str) -> tuple[Blackboard, str]:
        """Follow the remappings only until the name has a dot: its parts have their own homes."""
        board = self
        while board.parent is not None and key not in board.local and not key.startswith("@"):
            if key in board.remapping:
                key = board.remapping[key]
            elif "." in key or not board.autoremap or key.startswith("_"):
                break
            board = board.parent
        return board, key

    def local_entry(self, key: str, pin: bool = True) -> Entry:
        """This blackboard's own entry, which from now on hides any remapping of `key`."""
        entry = self.local.get(key)
        if entry is None:
            entry = self.local[key] = Entry(
                self.store, key, self._prefix + key, EMPTY, self._number
            )
        entry.pinned |= pin
        return entry

    def find(self, key: str) -> Entry | None:
        board, key = self.bt_home(key)
        return board.local.get(key)

    def bt_home(self, key: str) -> tuple[Blackboard, str]:
        board = self
        while True:
            if key.startswith("@"):
                return self.store.boards[0], key[1:]
            if board.parent is None or key in board.local:
                return board, key
            if key in board.remapping:
                key = board.remapping[key]
            elif not board.autoremap or key.startswith("_"):
                return board, key
            board = board.parent

    def set(
        self, key: str, value: Any, *, lifetime: float | None = None, fallback: Any = EMPTY
    ) -> None:
        """Write a value. After `lifetime` seconds it becomes `fallback`, or is removed."""
        with self._writing():
            self.store.refresh()
            entry = self.entry(key, pin=False)
            entry.write(value)
            if lifetime is not None:
                entry.expire(lifetime, fallback)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self.store.lock.between_ticks():
            yield
        if self.store.lock.on_other_thread:
            self.store.host.wake()

    def _expire(self) -> None:
        if self.store.expiring:
            with self.store.lock.between_ticks():
                self.store.refresh()

    def age(self, key: str) -> float:
        """Seconds since `key` was written. Raises KeyError if it has no value."""
        origins = self._filled(key).origins
        return self.store.clock() - next(e.stamp for e in origins if e.value is not EMPTY)

    def _filled(self, key: str) -> Entry:
        self._expire()
        if not isinstance(key, str):
            raise KeyError(key)
        entry = self.find(key)
        if entry is None or entry.value is EMPTY:
            entry = self.source(key, pin=False)
            if entry.value is EMPTY:
                raise KeyError(key)
        return entry

    def __getitem__(self, key: str) -> Any:
        return self._filled(key).value

    def __setitem__(self, key: str, value: Any) -> None:
        self.set(key, value)

    def __delitem__(self, key: str) -> None:
        with self._writing():
            entry = self._filled(key).origins[0]
            if entry.value is EMPTY:
                raise KeyError(key)
            entry.remove()

    def __iter__(self) -> Iterator[str]:
        self._expire()
        return iter([key for key, entry in self.local.copy().items() if entry.value is not EMPTY])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"Blackboard({dict(self)!r})"
