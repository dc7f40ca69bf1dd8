"""`bt-mission sim` as a child that ends with this process, however that ends."""

from __future__ import annotations

import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from bt_mission.cli.demo.capture import Capture
from bt_mission.engine.errors import InputError
from bt_mission.sim.children import ending, ending_with_parent
from bt_mission.sim.runner import READY

_START_SECONDS, _STOP_SECONDS = 300.0, 6.0
_ERROR = "bt-mission: error: "


class SimulatorProcess:
    """In a session of its own, so that Ctrl-C leaves it serving while the mission stops."""

    def __init__(self, arguments: Sequence[str], show: Callable[[str], None]) -> None:
        """`show` is given what the simulator prints, except its last error."""
        self._show = show
        self._output = Capture()
        self._ready = False
        self._error: list[str] = []
        self._process = subprocess.Popen(
            [sys.executable, "-u", "-m", "bt_mission", "sim", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=self._output.descriptor,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            # Not SIGKILL: it has files to remove.
            preexec_fn=ending_with_parent(signal.SIGTERM),
        )

    def wait_until_ready(self, given_up: Callable[[], object]) -> None:
        """Raises InputError if the simulator does not start."""
        deadline = time.monotonic() + _START_SECONDS
        while not self._ready and not given_up():
            if fault := self.fault():
                raise InputError(fault)
            if time.monotonic() > deadline:
                raise InputError(f"The simulator was not ready after {_START_SECONDS:.0f} s.")
            time.sleep(0.05)

    def fault(self) -> str:
        """Why the simulator has ended; empty while it runs."""
        code = self._process.poll()
        for line in self._output.new_lines():
            if line == READY:
                self._ready = True
            elif self._error or line.startswith(_ERROR):
                self._error.append(line.removeprefix(_ERROR))
            else:
                self._show(line)
        if code is None:
            return ""
        return "\n".join(self._error) or f"The simulator {ending(code)}."

    def close(self) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_STOP_SECONDS)
        self._process.kill()
        self._process.wait()
        self._output.close()
