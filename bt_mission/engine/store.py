"""Where a tree's values are kept: one entry for each key, in one store for all its blackboards."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock, get_ident
from typing import TYPE_CHECKING, Any, Final

from bt_mission.engine.clock import Clock
from bt_mission.engine.codec import Codec
from bt_mission.engine.robot import Place, Pose
from bt_mission.engine.status import Status
from bt_mission.engine.values import Converter, missing_field, values_along

if TYPE_CHECKING:
    from bt_mission.engine.blackboard import Blackboard
    from bt_mission.engine.node import Node


_PATIENCE_SECONDS = 0.25


class Host:
    """What runs a tree. This one stands for a program that only ticks it, and has no robot."""

    def wake(self) -> None:
        """Tick the tree soon, ahead of the timer. Any thread may call this."""

    def report(self, problem: str) -> None:
        """Tell someone of a problem that has just been added to the tree's `problems`."""

    async def prepare_to_drive(self, leaf: Any) -> None:
        """Awaited before each goal that moves the base. Raises Failed."""

    def robot_pose(self) -> Pose | None:
        """Where the robot is measured to be; None if that is not known."""
        return None

    def arrival_pose(self, goal: Pose, seconds: float) -> Pose | None:
        """Where a drive ended that has just succeeded after so many seconds."""
        return self.robot_pose()

    def note_way_back(self, step: Node, place: Place, status: Status, is_start: bool) -> None:
        """Learn the result of one tick of the drive back to a step's place."""


class TreeLock:
    """Lets other threads fire events and write the blackboard, between two ticks.

    The thread that ticks holds it with `with`; any other uses `between_ticks`.
    """

    def __init__(self) -> None:
        self._lock = RLock()
        self._ticking_thread = get_ident()
        self._is_blocked = False

    def __enter__(self) -> None:
        self._lock.acquire()
        self._ticking_thread, self._is_blocked = get_ident(), False

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    @property
    def on_other_thread(self) -> bool:
        return get_ident() != self._ticking_thread

    @contextmanager
    def between_ticks(self) -> Iterator[None]:
        """A tick that does not end is blocked in a leaf, perhaps waiting for this very thread.

        The caller then goes ahead, as that leaf itself could.
        """
        held = self._lock.acquire(timeout=0 if self._is_blocked else _PATIENCE_SECONDS)
        self._is_blocked = not held
        try:
            yield
        finally:
            if held:
                self._lock.release()


class _Empty:
    """The value of an entry that has none."""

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
        self.host = Host()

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

    @property
    def absence(self) -> str:
        """Why it has no value, in words."""
        if self.lost:
            return f"'{self.key}' was lost when the run was resumed: {self.lost}"
        return f"nothing is stored under '{self.key}'" if self.key else "it was not given"

    @property
    def origins(self) -> tuple[Entry, ...]:
        """The blackboard's entries from which its value can come."""
        return (self,)

    def write(self, value: Any) -> None:
        store = self.store
        self.value = value
        self.declared = True
        self.writes += 1
        self.stamp = store.now
        store.written[self] = None

    def mark_changed(self) -> None:
        """Count a change that was made to the value in place as a write."""
        holder = next(each for each in self.origins if each.value is not EMPTY)
        holder.write(holder.value)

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


class FieldEntry(Entry):
    """Reads `job.src`: the key of that whole name if it has a value, or else a field of `job`.

    It is on no blackboard. In all but reading, it is the entry of the whole name.
    """

    __slots__ = ("paths",)
    # Each entry with the fields to follow from it, from the longest name to the shortest.
    paths: tuple[tuple[Entry, tuple[str, ...]], ...]

    def __init__(self, whole: Entry, owner: Entry, field: str) -> None:
        above = owner.paths if isinstance(owner, FieldEntry) else ((owner, ()),)
        paths = ((whole, ()), *((entry, (*names, field)) for entry, names in above))
        object.__setattr__(self, "paths", paths)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "paths")[0][0], name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.paths[0][0], name, value)

    def _nearest(self) -> tuple[Entry, tuple[str, ...]]:
        for entry, names in self.paths:
            if entry.value is not EMPTY or entry.lost:
                return entry, names
        return self.paths[0]

    @property
    def value(self) -> Any:
        entry, names = self._nearest()
        if not names or entry.value is EMPTY:
            return entry.value
        *owners, value = values_along(entry.value, names)
        return entry.store.convert.field(value, owners) if len(owners) == len(names) else EMPTY

    @property
    def writes(self) -> int:  # type: ignore[override]
        return sum(entry.writes for entry in self.origins)

    @property
    def lost(self) -> str:
        return self._nearest()[0].lost

    @property
    def absence(self) -> str:
        entry, names = self._nearest()
        if entry.value is not EMPTY:
            return missing_field(entry.key, entry.value, names)
        return entry.absence + ("" if entry.lost else f", nor under '{self.origins[-1].key}'")

    @property
    def origins(self) -> tuple[Entry, ...]:
        return tuple(entry for entry, _ in self.paths)

    def write(self, value: Any) -> None:
        self.origins[0].write(value)

    def remove(self) -> None:
        self.origins[0].remove()
