"""Programs that a test starts, watches and ends."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

from bt_mission.portable.wheels import BOOTSTRAP_GUARD
from support.waiting import wait_until

CHECKOUT = Path(__file__).resolve().parents[2]


class Process:
    """A running program, in a process group of its own.

    `stdout`, `stderr` and `output` (both, in order of arrival) hold what it has printed so far.
    `env` is added to the test's environment; a value of None removes that variable.
    """

    def __init__(self, *command, env=None, cwd=None, stdin=subprocess.DEVNULL):
        self.command = [str(part) for part in command]
        if self.command[0] == "bt-mission":
            # After colcon build, the command is not on the PATH.
            self.command[:1] = [sys.executable, "-m", "bt_mission"]
        variables = {**os.environ, "PYTHONUNBUFFERED": "1", **(env or {})}
        self.popen = subprocess.Popen(
            self.command,
            env={name: str(value) for name, value in variables.items() if value is not None},
            cwd=cwd,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        self.pid = self.popen.pid
        self._lines = []
        self._readers = [
            threading.Thread(target=self._collect, args=(name,), daemon=True)
            for name in ("stdout", "stderr")
        ]
        for reader in self._readers:
            reader.start()

    @property
    def stdout(self):
        return self._text("stdout")

    @property
    def stderr(self):
        return self._text("stderr")

    @property
    def output(self):
        return self._text("stdout", "stderr")

    @property
    def returncode(self):
        """The exit code, or None while the program runs."""
        return self.popen.poll()

    def wait_for_line(self, text, timeout=60.0, count=1):
        """Return the `count`th line that holds `text`; fail at once if the program ends first."""
        __tracebackhide__ = True

        def line():
            ended = self.returncode is not None
            if ended:
                self._drain()
            found = [line for _, line in list(self._lines) if text in line]
            if len(found) >= count:
                return found[count - 1]
            assert not ended, f"Exit code {self.returncode} came before {text!r} from {self}"
            return None

        return wait_until(line, timeout, lambda: f"{text!r} from {self}").rstrip("\n")

    def wait(self, timeout=60.0):
        """Return the exit code, once the program has ended and its output is complete."""
        __tracebackhide__ = True
        wait_until(lambda: self.returncode is not None, timeout, lambda: f"the end of {self}")
        self._drain()
        return self.returncode

    def send_signal(self, number):
        """Signal the program alone."""
        self.popen.send_signal(number)

    def interrupt(self):
        """Send SIGINT to the program and its children, as Ctrl-C in a terminal does."""
        self._signal_group(signal.SIGINT)

    def stop(self):
        """End the program, politely at first, and whatever is left of its process group."""
        if self.returncode is None:
            self.send_signal(signal.SIGINT)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.popen.wait(10)
        self._signal_group(signal.SIGKILL)
        self.popen.wait()
        self._drain()

    def __str__(self):
        return f"`{' '.join(self.command)}`, which printed:\n{self.output[-6000:]}"

    __repr__ = __str__

    def _signal_group(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, number)

    def _collect(self, name):
        with getattr(self.popen, name) as stream:
            for line in stream:
                self._lines.append((name, line))

    def _drain(self):
        # Bounded, since a surviving child may hold the pipes open.
        for reader in self._readers:
            reader.join(5)

    def _text(self, *names):
        return "".join(line for name, line in list(self._lines) if name in names)


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


def outside_environment():
    """Give the `env` that hides this Python environment and its ROS from another one."""
    hidden = (
        BOOTSTRAP_GUARD,
        "AMENT_PREFIX_PATH",
        "BT_MISSION_DISTRO",
        "CMAKE_PREFIX_PATH",
        "LD_LIBRARY_PATH",
        "PYTHONPATH",
        "VIRTUAL_ENV",
    )
    folders = os.environ["PATH"].split(os.pathsep)
    ours = str(Path(sys.prefix, "bin")) if sys.prefix != sys.base_prefix else None
    return {**dict.fromkeys(hidden), "PATH": os.pathsep.join(f for f in folders if f != ours)}
