"""Keeps the work done for viewers to a small share of the thread that ticks."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_SHARE = 0.1


class CpuBudget:
    def __init__(self) -> None:
        self._resting_until = 0.0

    @property
    def spent(self) -> bool:
        return time.monotonic() < self._resting_until

    @contextmanager
    def spending(self) -> Iterator[None]:
        # Processor time, so that a busy machine does not count against the viewers.
        started = time.thread_time()
        try:
            yield
        finally:
            used = time.thread_time() - started
            self._resting_until = time.monotonic() + used * (1 / _SHARE - 1)
