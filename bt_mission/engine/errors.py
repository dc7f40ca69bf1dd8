"""Errors, and the place in a file that they point to."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Any, NamedTuple

from bt_mission.engine.user_types import stored_as


@stored_as("Source")
class Source(NamedTuple):
    """A place in a file. Line 0 stands for the file as a whole."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


NOWHERE = Source("")


def printable(text: str) -> str:
    """One line, in which a file's control characters cannot act on a terminal."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def printable_lines(text: str) -> str:
    """As `printable`, but the line breaks stay. ROS's log needs it: it raises on a surrogate."""
    return "\n".join(map(printable, text.split("\n")))


class LocatedError(Exception):
    """An error that reads `file:line: message`."""

    def __init__(self, message: str, source: Source = NOWHERE) -> None:
        super().__init__(f"{source}: {message}" if source.file else message)
        self.message = message
        self.source = source


class InputError(LocatedError):
    """A file or an argument cannot be used."""

    def __str__(self) -> str:
        # It quotes files, and goes to terminals and logs.
        return printable_lines(super().__str__())


class TreeError(InputError):
    """Raised when a tree cannot be made, or a node cannot be registered.

    For a file, its text lists every error, each with the file and line.
    """


class ConfigError(InputError):
    """A configuration file cannot be used."""


class UnknownValue(BaseException):
    """Raised where code looks into a value that stands for any, as `verify` has them.

    `guess` gives a truth value to go on with. It is no Exception, which a node would catch.
    """

    def __init__(self, value: Any, guess: Callable[[], bool]) -> None:
        self.value, self.guess = value, guess


class TickError(LocatedError):
    """Raised by `Tree.tick` when a node raises an exception. The tree has been halted by then.

    Its text names the node, file and line. `__cause__` is the node's exception.
    """


class MissingInput(LookupError):
    """Raised when a node reads a port that has no value. Its text names the port and the key."""


class Failed(Exception):
    """Raise this in a node to end it with FAILURE and a reason: `raise Failed("no cup")`."""


def nearest(name: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    """The choice that is most like the name, in any case; empty if none reaches the cutoff."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    found = get_close_matches(name[:100].lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[found[0]] if found else ""


def suggest(name: str, choices: Iterable[str]) -> str:
    """Name the nearest choice, as a sentence to append to a message; empty if none is near."""
    meant = nearest(name, choices)
    return f" Did you mean '{meant}'?" if meant else ""
