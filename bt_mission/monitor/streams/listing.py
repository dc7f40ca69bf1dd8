"""The part of a blackboard that viewers get, at a cost that does not grow with it."""

from collections.abc import Iterable
from itertools import chain, islice

from bt_mission.engine.blackboard import EMPTY, Blackboard, Entry

_MAX_SHOWN = 200
_MAX_SEARCHED = 5000


def first_entries(boards: Iterable[Blackboard]) -> tuple[list[Entry], int]:
    """The first entries that hold a value, and how many more there are.

    Beyond the first few thousand, keys are counted whether or not they hold a value.
    """
    tables = [board.local.values() for board in boards]
    searched = islice(chain.from_iterable(tables), _MAX_SEARCHED)
    filled = [entry for entry in searched if entry.value is not EMPTY]
    unsearched = max(0, sum(map(len, tables)) - _MAX_SEARCHED)
    return filled[:_MAX_SHOWN], max(0, len(filled) - _MAX_SHOWN) + unsearched
