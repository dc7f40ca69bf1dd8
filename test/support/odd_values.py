"""Values of every kind that a journal stores, and a comparison that is exact about them."""

import math
from array import array
from collections import Counter, OrderedDict, deque
from dataclasses import dataclass, field, is_dataclass
from enum import Enum, Flag, IntEnum
from typing import NamedTuple

import numpy

from bt_mission import Status


class Colour(Enum):
    RED = "r"


class Floor(IntEnum):
    GROUND = 0


class Doors(Flag):
    FRONT = 1
    BACK = 2


@dataclass
class Parcel:
    name: str
    weights: list = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Slot:
    colour: Colour


class Stop(NamedTuple):
    place: str
    floor: Floor = Floor.GROUND


ODD_VALUES = [
    *(None, True, 1, 1.0, -0.0, 2**70, math.nan, -math.inf, "", "a: b", "half \ud800\0"),
    *(b"\0\xff", bytearray(b"x"), Status.SKIPPED, Colour.RED, Floor.GROUND, Doors(3)),
    *((), [[]], {"b", "a", 3}, frozenset([(1, 2)]), deque([1], maxlen=1), array("h", [1, -2])),
    *({"tuple": 1, (4, 5): [None]}, OrderedDict(b=1, a=2), Counter("aab")),
    *(Parcel("a", [Slot(Colour.RED)]), Stop("hall"), numpy.float32(0.1), numpy.bool_(True)),
    *(numpy.arange(6, dtype=">i2").reshape(2, 3).T, numpy.array(["ab"]), numpy.zeros((0, 2))),
]


def same(one, other):
    """Equal in type and value at every level; NaN is the same as NaN."""
    if type(one) is not type(other):
        return False
    if isinstance(one, numpy.ndarray):
        return one.dtype == other.dtype and numpy.array_equal(one, other)
    if type(one) is dict:
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, (list, tuple)):
        return len(one) == len(other) and all(map(same, one, other))
    if is_dataclass(one) or isinstance(one, (set, frozenset)):
        return one == other
    return repr(one) == repr(other)
