"""The part of a blackboard that viewers get, at a cost that does not grow with it."""

from collections.abc import Iterable
from itertools import chain, islice

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.treefile.problems import printable

MAX_SHOWN = 200
_SEARCHED_FOR_EACH = 25
_MAX_TEXT = 200


def first_entries(boards: Iterable[Blackboard], count: int = MAX_SHOWN) -> tuple[list[Entry], int]:
    """The first entries that hold a value, and how many more there are.

    Far beyond `count`, keys are counted whether or not they hold a value.
    """
    tables = [board.local for board in boards]
    reach = count * _SEARCHED_FOR_EACH
    searched = islice(chain.from_iterable(map(dict.values, tables)), reach)
    filled = [entry for entry in searched if entry.value is not EMPTY]
    unsearched = max(0, sum(map(len, tables)) - reach)
    return filled[:count], max(0, len(filled) - count) + unsearched


def short(text: str) -> str:
    """One line without terminal escapes, for viewers that print what they get."""
    return printable(text if len(text) <= _MAX_TEXT else text[: _MAX_TEXT - 1] + "…")
