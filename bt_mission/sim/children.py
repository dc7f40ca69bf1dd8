"""Programs that end with this process, however it ends, and what they print."""

import contextlib
import ctypes
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from bt_mission.engine.errors import InputError

_PR_SET_PDEATHSIG = 1
_LINES_SHOWN, _BYTES_SHOWN = 12, 4000
_STOP_SECONDS = 6.0
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class Capture:
    """Output that is kept in a file until it is read, so that its writer never waits."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self.descriptor = self._file.fileno()
        self._read = 0

    def new_lines(self) -> list[str]:
        """The lines that have been completed since the last call."""
        unread = os.fstat(self.descriptor).st_size - self._read
        lines, end, _ = os.pread(self.descriptor, unread, self._read).rpartition(b"\n")
        self._read += len(lines) + len(end)
        return _text(lines).splitlines()

    def last_lines(self) -> list[str]:
        """The end of the output, whether or not it has been read."""
        start = max(0, os.fstat(self.descriptor).st_size - _BYTES_SHOWN)
        tail = os.pread(self.descriptor, _BYTES_SHOWN, start)
        return _text(tail).strip().splitlines()[-_LINES_SHOWN:]

    @contextlib.contextmanager
    def standard_error(self) -> Iterator[None]:
        """Capture this process's own. ROS logs to the descriptor, past `sys.stderr`."""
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


class Child:
    """A program in a session of its own, which Ctrl-C leaves running while the robot brakes."""

    def __init__(
        self,
        title: str,
        command: Sequence[str],
        env: Mapping[str, str],
        *,
        may_quit: bool = False,
        stop_signal: signal.Signals = signal.SIGKILL,
        stdin: Any = subprocess.DEVNULL,
        pass_fds: Sequence[int] = (),
    ) -> None:
        """Raises InputError if the program cannot start."""
        self._title = title
        self._stop_signal = stop_signal
        self._may_quit = may_quit
        self.output = Capture()
        try:
            self._process = subprocess.Popen(
                command,
                env=env,
                stdin=stdin,
                stdout=self.output.descriptor,
                stderr=subprocess.STDOUT,
                pass_fds=pass_fds,
                start_new_session=True,
                preexec_fn=_ending_with_parent(stop_signal),
            )
        except OSError as error:
            self.output.close()
            raise InputError(f"{title} cannot start: {command[0]}: {error.strerror}.") from None

    def fault(self) -> str:
        """How the program has ended. Empty while it runs, or if it was free to quit."""
        code = self._process.poll()
        if code is None or (code == 0 and self._may_quit):
            return ""
        if code < 0:
            return f"{self._title} died: {signal.strsignal(-code)}."
        return f"{self._title} ended with exit code {code}."

    def check(self) -> None:
        """Raise InputError if there is a fault, and quote the program."""
        if fault := self.fault():
            raise InputError(fault + self.last_words())

    def wait(self, timeout: float) -> bool:
        """Wait for the program's end, and tell whether it came."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout)
        return self._process.returncode is not None

    def last_words(self) -> str:
        """The end of its output, to follow a message."""
        lines = self.output.last_lines()
        if not lines:
            return ""
        return "\n".join(["", f"{self._title} printed:", *lines])

    def close(self) -> None:
        """End the program and whatever it has started."""
        self._process.send_signal(self._stop_signal)
        self.wait(_STOP_SECONDS)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self.output.close()


def start_command(
    title: str, *arguments: str, may_quit: bool = False, variables: Mapping[str, str] = {}
) -> Child:
    """Start a `bt-mission` command. SIGTERM ends it, so that it can leave the graph and tidy up."""
    command = [sys.executable, "-u", "-m", "bt_mission", *arguments]
    environment = {**os.environ, **variables}
    return Child(title, command, environment, may_quit=may_quit, stop_signal=signal.SIGTERM)


def _text(output: bytes) -> str:
    return _COLOUR.sub("", output.decode(errors="replace"))


def _ending_with_parent(number: signal.Signals) -> Callable[[], None]:
    """A `preexec_fn` that has the kernel send the child this signal when its parent dies."""
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def arrange() -> None:
        prctl(_PR_SET_PDEATHSIG, number)
        if os.getppid() != parent:
            os._exit(1)

    return arrange
