"""Waiting for the disk, on a thread of its own, so that the node's thread can stop the robot."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable
from pathlib import Path
from threading import Condition, Thread

Work = Callable[[], str]
"""Something that waits for the disk. It gives why it failed, or else an empty text."""

# A healthy disk is done by then, which saves the way through the executor.
_PATIENCE_SECONDS = 0.003


class Disk:
    """Does each piece of work at once. This suits whoever has no robot to stop."""

    def __init__(self) -> None:
        # Why each piece of work has failed, until it is done again and succeeds.
        self.problems: dict[Work, str] = {}

    def start(self, work: Work) -> str:
        """Gives why the work has failed, if it was done at once."""
        if problem := work():
            self.problems[work] = problem
        else:
            self.problems.pop(work, None)
        return problem

    def then(self, callback: Callable[[str], None]) -> None:
        """Call back when all the work so far is done, with the first of the `problems`."""
        callback(self._first_problem())

    def linger(self) -> None:
        """Wait as long as a healthy disk needs, and make the callbacks that are then due."""

    def hold_back(self) -> None:
        """Have the callbacks that still wait also wait for all the work so far."""

    def wait(self) -> None:
        """Block until all the work so far is done, and called back."""

    @property
    def is_busy(self) -> bool:
        return False

    def _first_problem(self) -> str:
        # A copy, since another thread may do the work.
        return next(iter(self.problems.copy().values()), "")


class BackgroundDisk(Disk):
    """Does the work on another thread. Only the thread that made it may use it.

    `wake` is called from the other thread when `serve` is due.
    """

    def __init__(self, wake: Callable[[], None]) -> None:
        super().__init__()
        self._wake = wake
        self._changed = Condition()
        # Work is numbered as it is asked for. One sync of a file does for all that came before it.
        self._waiting: dict[Work, None] = {}
        self._asked = self._done = 0
        self._asked_when_idle = False
        self._callbacks: deque[tuple[int, Callable[[str], None]]] = deque()
        self._is_closed = False
        Thread(target=self._work, name="disk", daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return self._done < self._asked

    def start(self, work: Work) -> str:
        with self._changed:
            self._asked_when_idle |= not self.is_busy
            self._waiting[work] = None
            self._asked += 1
            self._changed.notify_all()
        return ""

    def then(self, callback: Callable[[str], None]) -> None:
        with self._changed:
            self._callbacks.append((self._asked, callback))
        self.serve()

    def linger(self) -> None:
        with self._changed:
            # A disk that is behind already is not waited for again.
            if self._asked_when_idle:
                self._asked_when_idle = False
                self._changed.wait_for(lambda: not self.is_busy, _PATIENCE_SECONDS)
        self.serve()

    def hold_back(self) -> None:
        with self._changed:
            self._callbacks = deque((self._asked, callback) for _, callback in self._callbacks)

    def wait(self) -> None:
        self.serve()
        # A callback may start more work.
        while self.is_busy or self._callbacks:
            with self._changed:
                self._changed.wait_for(lambda: not self.is_busy)
            self.serve()

    def serve(self) -> None:
        """Make the callbacks that are due, in their order."""
        while self._callbacks and self._callbacks[0][0] <= self._done:
            self._callbacks.popleft()[1](self._first_problem())

    def close(self) -> None:
        self.wait()
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._is_closed)
                if self._is_closed:
                    return
                batch, self._waiting, asked = self._waiting, {}, self._asked
            for work in batch:
                super().start(work)
            with self._changed:
                self._done = asked
                if self._callbacks:
                    self._wake()
                self._changed.notify_all()


def sync_path(path: Path | str) -> None:
    """Wait until a file's contents, or a folder's entries, are on the disk. Raises OSError."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
