"""The values that a tree's nodes share.

A key is resolved to its Entry once, when the tree is built, so a port costs no look-up.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any, Final

from bt_mission.engine.clock import Clock
from bt_mission.engine.codec import Codec
from bt_mission.engine.lock import TreeLock
from bt_mission.engine.values import Converter


class _Empty:
    def __repr__(self) -> str:
        return "<no value>"


EMPTY: Final[Any] = _Empty()


class Store:
    """What the blackboards of one tree have in common."""

    def __init__(
        self,
        clock: Clock = time.monotonic,
        convert: Converter | None = None,
        codec: Codec | None = None,
    ) -> None:
        self.clock = clock
        self.convert = convert or Converter()
        self.codec = codec or Codec()
        self.lock = TreeLock()
        self.now = clock()
        self.boards: list[Blackboard] = []
        # An ordered set, which a journal empties. Without one, a removed entry leaves it too.
        self.written: dict[Entry, None] = {}
        self.is_journaled = False
        # Entry: (its write count when it was restored without its value, and why).
        self.lost: dict[Entry, tuple[int, str]] = {}
        # Entry: (when it expires, its write count then, the value to fall back to).
        self.expiring: dict[Entry, tuple[float, int, Any]] = {}
        self.on_write_from_thread: Callable[[], None] = lambda: None

    def refresh(self) -> None:
        """Read the clock, and expire what is due."""
        self.now = self.clock()
        if not self.expiring:
            return
        for entry, (deadline, writes, fallback) in list(self.expiring.items()):
            if entry.writes != writes:
                self.expiring.pop(entry, None)
            elif deadline <= self.now:
                self.expiring.pop(entry, None)
                entry.write(fallback)
                if fallback is EMPTY and not entry.pinned:
                    entry.remove()

    def entries(self) -> list[Entry]:
        return [entry for board in self.boards for entry in list(board.local.values())]

    def take_written(self) -> list[Entry]:
        """Empty `written`, one by one, since a leaf's own thread may add to it meanwhile."""
        taken = []
        while self.written:
            taken.append(self.written.popitem()[0])
        return taken[::-1]


class Entry:
    """One value. `declared` is false until a port names its key or something writes it.

    A `pinned` entry may be held by a node, and so stays on its blackboard when it is removed.
    """

    __slots__ = (
        *("__weakref__", "board", "declared", "key", "path", "pinned", "port_type"),
        *("stamp", "store", "type", "value", "writes"),
    )

    def __init__(
        self, store: Store, key: str = "", path: str = "", value: Any = EMPTY, board: int = 0
    ) -> None:
        self.store = store
        self.board = board
        self.pinned = False
        self.port_type: Any = None
        self.key = key
        self.path = path
        self.value = value
        self.type: Any = None
        self.declared = False
        self.writes = 0
        self.stamp = 0.0

    @property
    def lost(self) -> str:
        """Why a restored tree lacks this entry's value; empty if it does not."""
        writes, why = self.store.lost.get(self, (0, ""))
        return why if writes == self.writes and self.value is EMPTY else ""

    def write(self, value: Any) -> None:
        store = self.store
        self.value = value
        self.declared = True
        self.writes += 1
        self.stamp = store.now
        store.written[self] = None

    def expire(self, lifetime: float, fallback: Any = EMPTY) -> None:
        """Replace the present value after `lifetime` seconds, unless it is written again."""
        self.store.expiring[self] = (self.stamp + lifetime, self.writes, fallback)

    def remove(self) -> None:
        self.value = EMPTY
        self.type = None
        self.declared = False
        store = self.store
        store.expiring.pop(self, None)
        store.lost.pop(self, None)
        store.written[self] = None
        if self.key and not self.pinned:
            store.boards[self.board].local.pop(self.key, None)
            if not store.is_journaled:
                store.written.pop(self, None)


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
        """Write a value. After `lifetime` seconds it gives way to `fallback`, or to nothing."""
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
            self.store.on_write_from_thread()

    def _expire(self) -> None:
        if self.store.expiring:
            with self.store.lock.between_ticks():
                self.store.refresh()

    def age(self, key: str) -> float:
        """Seconds since `key` was written. Raises KeyError if it has no value."""
        return self.store.clock() - self._filled(key).stamp

    def _filled(self, key: str) -> Entry:
        self._expire()
        entry = self.find(key) if isinstance(key, str) else None
        if entry is None or entry.value is EMPTY:
            raise KeyError(key)
        return entry

    def __getitem__(self, key: str) -> Any:
        return self._filled(key).value

    def __setitem__(self, key: str, value: Any) -> None:
        self.set(key, value)

    def __delitem__(self, key: str) -> None:
        with self._writing():
            self._filled(key).remove()

    def __iter__(self) -> Iterator[str]:
        self._expire()
        return iter([key for key, entry in self.local.copy().items() if entry.value is not EMPTY])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"Blackboard({dict(self)!r})"
