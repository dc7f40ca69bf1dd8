"""A program on a pseudo-terminal."""

import contextlib
import os
import pty
import re
import select
import subprocess
import sys
import termios

from support.waiting import wait_until

# setsid(1) would do, but it forks, which loses the process id and the exit code.
_TAKE_TERMINAL = (
    "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); "
    "os.execv(sys.executable, [sys.executable, '-m', 'bt_mission', *sys.argv[1:]])"
)


class Terminal:
    """Runs `bt-mission` with these arguments. `raw` is all that it has written."""

    def __init__(self, *arguments, rows=30, columns=160):
        self.raw = b""
        self._seen = 0
        self._ours, self._theirs = pty.openpty()
        size = {"TERM": "xterm-256color", "LINES": str(rows), "COLUMNS": str(columns)}
        self.process = subprocess.Popen(
            [sys.executable, "-c", _TAKE_TERMINAL, *map(str, arguments)],
            env={**os.environ, **size},
            stdin=self._theirs,
            stdout=self._theirs,
            stderr=self._theirs,
            start_new_session=True,
        )

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self._ours)[3] & termios.ECHO)

    def press(self, keys):
        os.write(self._ours, keys.encode())

    def shows(self, *texts, timeout=60.0):
        """Wait until all the texts have been drawn since the last call; give what was drawn."""
        __tracebackhide__ = True
        wait_until(lambda: all(text in self._new() for text in texts), timeout, self._new)
        drawn, self._seen = self._new(), len(self.raw)
        return drawn

    def wait(self):
        wait_until(lambda: self._new() is None or self.process.poll() is not None, what=self._new)
        return self.process.returncode

    def _new(self):
        while select.select([self._ours], [], [], 0)[0]:
            self.raw += os.read(self._ours, 65536)
        return re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", self.raw[self._seen :].decode(errors="replace"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        for descriptor in (self._ours, self._theirs):
            with contextlib.suppress(OSError):
                os.close(descriptor)
