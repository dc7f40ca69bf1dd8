"""The set-up of standard output and error."""

from __future__ import annotations

import io
import os
import signal
import sys
from contextlib import suppress
from typing import Any


class _LossyFile(io.FileIO):
    """A file that drops what it cannot write."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            if written := super().write(data):
                return written
        return len(data)


def tolerate_any_character() -> None:
    """Let standard output take characters that its encoding lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A screen keeps its columns, and a pipe loses nothing.
        sys.stdout.reconfigure(errors="replace" if sys.stdout.isatty() else "backslashreplace")


def ignore_output_errors() -> None:
    """From here on, what standard output or error cannot take is dropped or escaped.

    It is for commands that move a robot: a closed terminal must not keep a clean-up from running.
    """
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    if sys.stdout is sys.__stdout__:
        sys.stdout = _lossy(sys.stdout, 1)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _lossy(sys.stderr, 2)


def _lossy(stream: Any, descriptor: int) -> io.TextIOWrapper:
    if stream is None:
        # It was closed from the start, so the descriptor may be some other file's by now.
        return open(os.devnull, "w", errors="backslashreplace")
    with suppress(OSError):
        stream.flush()
    file = _LossyFile(descriptor, "w", closefd=False)
    return io.TextIOWrapper(
        file if stream.write_through else io.BufferedWriter(file),
        stream.encoding,
        "backslashreplace",
        line_buffering=stream.line_buffering,
        write_through=stream.write_through,
    )
