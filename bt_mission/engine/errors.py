"""Errors, and the place in a file that they point to."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple


class Source(NamedTuple):
    """A place in a file. Line 0 stands for the file as a whole."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


NOWHERE = Source("")


class LocatedError(Exception):
    """An error that reads `file:line: message`."""

    def __init__(self, message: str, source: Source = NOWHERE) -> None:
        super().__init__(f"{source}: {message}" if source.file else message)
        self.message = message
        self.source = source


class InputError(LocatedError):
    """A file or an argument cannot be used."""


class TreeError(InputError):
    """A tree, or a node offered for one, cannot be used."""


class ConfigError(InputError):
    """A configuration file cannot be used."""


class TickError(LocatedError):
    """A node raised an exception. The tree has been halted; `__cause__` is the exception."""


class MissingInput(LookupError):
    """An input port was read while it had no value."""


class Failed(Exception):
    """Raised in a leaf, ends that leaf with FAILURE and gives the reason."""


def suggest(name: str, choices: Iterable[str]) -> str:
    """Name the nearest choice, as a sentence to append to a message; empty if none is near."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(name[:100].lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
