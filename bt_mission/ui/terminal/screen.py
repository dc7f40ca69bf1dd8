"""The terminal itself: its screen and its keyboard."""

from __future__ import annotations

import os
import re
import select
import sys
import termios
import time
import tty
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.live import Live
from rich.text import Text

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


class Screen:
    """Standard output: a picture that is redrawn on a terminal, and plain lines in a pipe.

    It takes only `Text`, in which rich looks for no markup.
    """

    def __init__(self) -> None:
        self._console = Console(markup=False, emoji=False, highlight=False)
        self.interactive = sys.stdout.isatty() and not self._console.is_dumb_terminal
        self._live: Live | None = None
        self._drawn: object = None

    @property
    def width(self) -> int:
        return self._console.width

    @property
    def height(self) -> int:
        """The lines that a picture may take."""
        return max(1, self._console.height - 1)

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """While this lasts `draw` works. The last picture stays on the screen."""
        if not self.interactive:
            yield
            return
        with Live(console=self._console, auto_refresh=False, redirect_stderr=False) as self._live:
            # A hidden cursor would stay hidden after a kill.
            self._console.show_cursor(True)
            try:
                yield
            finally:
                self._live = None

    def draw(self, lines: Sequence[Text]) -> None:
        """Replace the picture, if it has changed."""
        if self._live is not None and (lines, self._console.size) != self._drawn:
            self._drawn = lines, self._console.size
            picture = Text("\n", no_wrap=True, overflow="ellipsis").join(lines[: self.height])
            self._live.update(picture, refresh=True)

    def say(self, line: Text | str) -> None:
        """Print a line that stays, above the picture."""
        if self.interactive:
            self._console.print(line, soft_wrap=True)
        else:
            print(str(line).rstrip(), flush=True)

    def wrapped(self, line: Text, most: int = 4) -> list[Text]:
        """A line, broken into at most `most` that fit the screen."""
        return list(line.wrap(self._console, self.width))[:most]


class Keyboard:
    """Single key presses, on a terminal. Close it, to give that its line editing back."""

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
