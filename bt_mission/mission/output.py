"""Output that never raises: a closed terminal must not keep a clean-up from the robot."""

from __future__ import annotations

import io
import os
import signal
import sys
from contextlib import suppress
from typing import Any

from bt_mission.treefile.problems import printable


class _LossyFile(io.FileIO):
    def write(self, data: Any) -> int:
        with suppress(OSError):
            if written := super().write(data):
                return written
        return len(data)


def ignore_output_errors() -> None:
    """From here on, what standard output or error cannot take is dropped or escaped."""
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


def printable_lines(text: str) -> str:
    """For ROS's log, which raises on a lone surrogate."""
    return "\n".join(map(printable, text.split("\n")))
