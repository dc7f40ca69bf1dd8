"""The points at which a run can go more than one way."""

from collections.abc import Callable
from typing import Any, NamedTuple

from bt_mission.engine.node import Node


class Choice(NamedTuple):
    """`weights` has each option's chance, or None where it has none.

    If `decides`, a leaf's success hangs on options without a chance.
    """

    options: tuple[Any, ...]
    weights: tuple[float | None, ...] = ()
    decides: bool = False


Choose = Callable[[Choice, Node | None], Any]
"""Gives one of the options. With a leaf, paths that come to it in the same state may merge."""


class LimitReached(BaseException):
    """The search cannot be completed. It is no Exception, which a node would catch."""
