"""Programs that end with this process, however it ends."""

import contextlib
import ctypes
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bt_mission.engine.errors import InputError

_PR_SET_PDEATHSIG = 1
_LINES_SHOWN = 12
_TIDYING_TIME = 2.0
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def ending_with_parent(number: signal.Signals) -> Callable[[], None]:
    """A `preexec_fn` that has the kernel send the child this signal when its parent dies."""
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def arrange() -> None:
        prctl(_PR_SET_PDEATHSIG, number)
        if os.getppid() != parent:
            os._exit(1)

    return arrange


def ending(code: int) -> str:
    """How a program with this `returncode` came to its end."""
    return f"ended with exit code {code}" if code >= 0 else f"died: {signal.strsignal(-code)}"


class Child:
    """In a session of its own, so that Ctrl-C leaves it running while the robot brakes."""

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
        """A ROS program needs a `stop_signal` that lets it leave the graph and /dev/shm."""
        self._title = title
        self._stop_signal = stop_signal
        self._may_quit = may_quit
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                command,
                env=env,
                stdin=stdin,
                stdout=self._log,
                stderr=subprocess.STDOUT,
                pass_fds=pass_fds,
                start_new_session=True,
                preexec_fn=ending_with_parent(stop_signal),
            )
        except OSError as error:
            self._log.close()
            raise InputError(f"{title} cannot start: {command[0]}: {error.strerror}.") from None

    def check(self) -> None:
        """Raise InputError if the program has ended, unless it was free to."""
        code = self._process.poll()
        if code is None or (code == 0 and self._may_quit):
            return
        raise InputError(f"{self._title} {ending(code)}.{self.last_words()}")

    def wait(self, timeout: float) -> bool:
        """Whether the program has ended by then."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout)
        return self._process.returncode is not None

    def last_words(self) -> str:
        descriptor = self._log.fileno()
        tail = os.pread(descriptor, 4000, max(0, os.fstat(descriptor).st_size - 4000))
        lines = _COLOUR.sub("", tail.decode(errors="replace")).strip().splitlines()
        return f"\n{self._title} printed:\n" + "\n".join(lines[-_LINES_SHOWN:]) if lines else ""

    def close(self) -> None:
        """End the program and whatever it has started."""
        self._process.send_signal(self._stop_signal)
        self.wait(_TIDYING_TIME)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._log.close()
