"""Output that is kept in a file until it is read, so that its writer never waits."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager


class Capture:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self.descriptor = self._file.fileno()
        self._read = 0

    def new_lines(self) -> list[str]:
        """The lines that have been completed since the last call."""
        unread = os.fstat(self.descriptor).st_size - self._read
        lines, end, _ = os.pread(self.descriptor, unread, self._read).rpartition(b"\n")
        self._read += len(lines) + len(end)
        return lines.decode(errors="replace").splitlines()

    @contextmanager
    def standard_error(self) -> Iterator[None]:
        """ROS logs to the descriptor itself, which would tear a picture on the same terminal."""
        sys.stderr.flush()
        original = os.dup(2)
        os.dup2(self.descriptor, 2)
        try:
            yield
        finally:
            sys.stderr.flush()
            os.dup2(original, 2)
            os.close(original)

    def close(self) -> None:
        self._file.close()
