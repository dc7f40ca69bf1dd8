"""Standard output, as a picture that is redrawn where it is a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.text import Text


class Screen:
    """Takes only `Text`, in which rich looks for no markup."""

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
        if self._live is not None and (lines, self._console.size) != self._drawn:
            self._drawn = lines, self._console.size
            picture = Text("\n", no_wrap=True, overflow="ellipsis").join(lines[: self.height])
            self._live.update(picture, refresh=True)

    def say(self, line: Text | str) -> None:
        """A line that stays, above the picture."""
        if self.interactive:
            self._console.print(line, soft_wrap=True)
        else:
            print(str(line).rstrip(), flush=True)

    def wrapped(self, line: Text, most: int = 4) -> list[Text]:
        return list(line.wrap(self._console, self.width))[:most]
