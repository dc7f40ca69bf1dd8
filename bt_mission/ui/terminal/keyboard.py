"""Single key presses, where standard input is a terminal."""

from __future__ import annotations

import os
import re
import select
import sys
import termios
import time
import tty
from contextlib import suppress

_KEY = re.compile(r"\x1b[\[O][\d;]*.|.", re.DOTALL)
_NAMES = {
    "C": "right",
    "D": "left",
    "A": "up",
    "B": "down",
    "H": "home",
    "1~": "home",
    "F": "end",
    "4~": "end",
}


class Keyboard:
    """Close it, to give the terminal its line editing back."""

    def __init__(self, wanted: bool) -> None:
        self.present = False
        # A background job that touched the terminal would be stopped.
        with suppress(OSError, termios.error):
            if wanted and sys.stdin and os.tcgetpgrp(0) == os.getpgrp():
                self._settings = termios.tcgetattr(0)
                tty.setcbreak(0)
                self.present = True

    def keys(self, wait: float) -> list[str]:
        """What is pressed within `wait` seconds: characters, and names such as "left"."""
        if not self.present:
            time.sleep(wait)
        elif select.select([0], [], [], wait)[0]:
            # The end of input means that the terminal has gone.
            pressed = _KEY.findall(os.read(0, 1024).decode(errors="replace") or "q")
            return [_NAMES.get(key[2:], key) for key in pressed]
        return []

    def close(self) -> None:
        if self.present:
            with suppress(termios.error):
                termios.tcsetattr(0, termios.TCSAFLUSH, self._settings)
