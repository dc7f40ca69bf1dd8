"""Errors and warnings about a tree, gathered so that they can be shown all at once."""

from collections.abc import Iterable
from typing import NamedTuple

from bt_mission.engine.errors import Source, TreeError
from bt_mission.engine.errors import printable as printable
from bt_mission.parsing.limits import MAX_PROBLEMS


def quoted(value: object) -> str:
    text = str(value)
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"


class Problem(NamedTuple):
    source: Source
    message: str
    is_error: bool

    def __str__(self) -> str:
        place = f"{self.source}: " if self.source.file else ""
        return printable(f"{place}{'' if self.is_error else 'warning: '}{self.message}")


class Problems:
    """Each problem is kept once, however many instances of a subtree have it."""

    def __init__(self) -> None:
        self._errors: dict[Problem, None] = {}
        self._warnings: dict[Problem, None] = {}
        # Repeats count too, since each costs a search for the nearest name.
        self._error_reports = self._warning_reports = 0

    @property
    def has_errors(self) -> bool:
        return bool(self._errors)

    @property
    def takes_warnings(self) -> bool:
        return self._warning_reports < MAX_PROBLEMS

    def error(self, source: Source, message: str) -> None:
        self._error_reports += 1
        if self._error_reports > MAX_PROBLEMS:
            raise TreeError(f"stopped after {MAX_PROBLEMS} errors", source)
        self._errors[Problem(source, message, True)] = None

    def extend(self, problems: Iterable[Problem]) -> None:
        for source, message, is_error in problems:
            (self.error if is_error else self.warning)(source, message)

    def fatal(self, error: TreeError) -> None:
        """Record the error that ended the search."""
        self._errors[Problem(error.source, error.message, True)] = None

    def warning(self, source: Source, message: str) -> None:
        if self.takes_warnings:
            self._warning_reports += 1
            self._warnings[Problem(source, message, False)] = None

    def in_order(self) -> list[Problem]:
        return sorted([*self._errors, *self._warnings], key=lambda problem: problem.source)

    def as_error(self) -> TreeError:
        first, *others = (problem for problem in self.in_order() if problem.is_error)
        return TreeError("\n".join([printable(first.message), *map(str, others)]), first.source)
