"""Errors and warnings about a tree, gathered so that they can be shown all at once."""

from collections.abc import Iterable
from typing import NamedTuple

from bt_mission.engine.errors import Source, TreeError
from bt_mission.engine.errors import printable as printable
from bt_mission.treefile.limits import MAX_PROBLEMS


def quoted(value: object) -> str:
    """A value in quotes for a message, cut short if it is long."""
    text = str(value)
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"


class Problem(NamedTuple):
    """One error or warning, which prints as `file:line: message`."""

    source: Source
    message: str
    is_error: bool
    # For an error that `draw` and `dry-run` get past: what they take for granted.
    assumed: str = ""
    # Problems with one topic are one piece of news, in however many places they are found.
    topic: str = ""
    # A slip lets the tree load, but would change what a robot does.
    is_slip: bool = False

    def strictly(self) -> "Problem":
        """As `check` and the commands that move a robot take it: a slip is an error."""
        return self._replace(is_error=True) if self.is_slip else self

    def __str__(self) -> str:
        place = f"{self.source}: " if self.source.file else ""
        return printable(f"{place}{'' if self.is_error else 'warning: '}{self.message}")


class Problems:
    """The problems of one load. Each is kept once, however many instances of a subtree have it."""

    # Whether it lets a tool go on past a gap.
    is_tolerant = False

    def __init__(self) -> None:
        self._errors: dict[Problem, None] = {}
        self._warnings: dict[Problem | str, Problem] = {}
        # Repeats count too, since each costs a search for the nearest name.
        self._error_reports = self._warning_reports = self._slip_reports = 0

    @property
    def has_errors(self) -> bool:
        return bool(self._errors)

    @property
    def takes_warnings(self) -> bool:
        return self._warning_reports < MAX_PROBLEMS

    @property
    def takes_slips(self) -> bool:
        return self._slip_reports < MAX_PROBLEMS

    def error(self, source: Source, message: str) -> None:
        self.add(Problem(source, message, True))

    def gap(self, source: Source, message: str, assumed: str, topic: str = "") -> None:
        """An error that a tolerant tool gets past, in the way that `assumed` says."""
        self.add(Problem(source, message, True, assumed, topic))

    def slip(self, source: Source, message: str) -> None:
        """A warning to whoever only draws or simulates the tree, and an error to the others."""
        self.add(Problem(source, message, False, is_slip=True))

    def warning(self, source: Source, message: str, topic: str = "") -> None:
        """Add a warning, in the place of any earlier one on the same topic."""
        self.add(Problem(source, message, False, topic=topic))

    def add(self, problem: Problem) -> None:
        if problem.is_error:
            self._error_reports += 1
            if self._error_reports > MAX_PROBLEMS:
                raise TreeError(f"stopped after {MAX_PROBLEMS} errors", problem.source)
            self._errors[problem] = None
        elif problem.is_slip:
            # Counted apart, so that no number of warnings can hide one.
            if self.takes_slips:
                self._slip_reports += 1
                self._warnings[problem] = problem
        elif self.takes_warnings:
            self._warning_reports += 1
            self._warnings[problem.topic or problem] = problem

    def extend(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self.add(problem)

    def fatal(self, error: TreeError) -> None:
        """Record the error that ended the search."""
        self._errors[Problem(error.source, error.message, True)] = None

    def in_order(self) -> list[Problem]:
        found = [*self._errors, *self._warnings.values()]
        return sorted(found, key=lambda problem: problem.source)

    def as_error(self) -> TreeError:
        first, *others = (problem for problem in self.in_order() if problem.is_error)
        return TreeError("\n".join([printable(first.message), *map(str, others)]), first.source)
