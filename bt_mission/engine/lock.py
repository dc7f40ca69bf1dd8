"""Lets other threads fire events and write the blackboard, between two ticks."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock, get_ident

_PATIENCE_SECONDS = 0.25


class TreeLock:
    """The thread that ticks holds it with `with`; any other uses `between_ticks`."""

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
