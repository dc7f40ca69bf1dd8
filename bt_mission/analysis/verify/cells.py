"""A state as one whole number, in which each attribute that can change has a few bits.

The objects do not hold these attributes any more. Each is loaded from the number when code first
reads it. So a state costs nothing to restore, and what a piece of code has read and written is
known exactly, whoever wrote that code.
"""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from bt_mission.analysis.unlisted import Unlisted
from bt_mission.engine.codec import Codec, UnstorableError
from bt_mission.engine.status import Mark, Status
from bt_mission.engine.store import EMPTY

State = int
Simplify = Callable[[Any], Any]
"""Gives the one value that stands for all those which the tree cannot tell apart."""

_PLAIN = frozenset((type(None), bool, int, float, str, Status, Mark, type(EMPTY), Unlisted))


class LimitReached(BaseException):
    """The search cannot be completed. It is no Exception, which a node would catch."""


class Attribute(NamedTuple):
    """How the values of one attribute are kept.

    Unless it `is_data`, as a user's values are, it holds the engine's objects or a dict of them.
    """

    name: str
    simplify: Simplify | None = None
    is_data: bool = True


class Cell:
    """One attribute of one object. `label` is what a report calls it."""

    __slots__ = (
        *("bits", "codes", "first", "groups", "is_data", "is_loaded", "is_written", "label"),
        *("mask", "number", "simplify", "value", "values"),
    )

    def __init__(self, attribute: Attribute, value: Any, label: str, position: int) -> None:
        _, self.simplify, self.is_data = attribute
        self.label = label
        # Its bit in a set of cells.
        self.number = 1 << position
        self.first = self.value = value
        self.is_loaded = self.is_written = False
        # It gets another bit whenever it has run out of codes. Its first value has the code 0.
        self.bits: list[int] = []
        self.mask = 0
        self.codes: dict[Hashable, int] = {}
        self.values: dict[int, Any] = {}
        self.groups: list[Group] = []


class Group:
    """The bits of some cells, and all the other bits. Both follow the cells as those grow."""

    __slots__ = ("cells", "mask", "others")

    def __init__(self, cells: Iterable[Cell], all_bits: int = 0) -> None:
        self.cells = self.mask = 0
        for cell in cells:
            self.cells |= cell.number
            self.mask |= cell.mask
            cell.groups.append(self)
        self.others = all_bits & ~self.mask


class Footprint(NamedTuple):
    """What some code did to a state: it turned it into `state & written.others | codes`."""

    read: Group
    written: Group
    codes: int

    def applied_to(self, state: State) -> State:
        return state & self.written.others | self.codes


class _Copies(NamedTuple):
    """Makes a value that can be changed in place, so that each use gets its own."""

    make: Callable[[], Any]


class Cells:
    """The attributes that make up a state. All of them as they were at first are the state 0."""

    def __init__(self, codec: Codec) -> None:
        self.all: list[Cell] = []
        self.state: State = 0
        self.read: list[Cell] = []
        self.written: list[Cell] = []
        self._codec = codec
        self._next_bit = 1
        # With room to grow. A negative number would need none, but is slow to compute with.
        self._all_bits = 2**256 - 1
        self._groups: dict[int, Group] = {}
        self._classes: dict[Hashable, type] = {}

    def track(
        self,
        owner: Any,
        attributes: Iterable[Attribute],
        label: str = "",
        members: Mapping[str, Any] = {},
    ) -> None:
        """Make these attributes part of the state. The owner's class also gets the `members`."""
        cells = {
            each.name: Cell(each, getattr(owner, each.name), label, position)
            for position, each in enumerate(attributes, len(self.all))
        }
        cls = type(owner)
        key = (cls, *cells, *members)
        if key not in self._classes:
            accessors = {name: _Accessor(self, cls, name) for name in cells}
            tracked: Any = type(cls.__name__, (cls,), {"__slots__": (), **accessors, **members})
            if hasattr(cls, "bt_ports"):
                tracked.bt_ports = cls.bt_ports
            self._classes[key] = tracked
        for name, cell in cells.items():
            self._code(cell, cell.simplify(cell.value) if cell.simplify else cell.value)
            vars(self._classes[key])[name].cells[owner] = cell
            self.all.append(cell)
        owner.__class__ = self._classes[key]

    def enter(self, state: State, keeps_objects: bool = False) -> None:
        """Put every object into this state, and begin a footprint.

        With `keeps_objects`, the values that running code may still change in place stay.
        """
        kept = []
        if keeps_objects:
            kept = [c for c in self.written if c.is_data and not _is_constant(c.value)]
        for cell in self.read:
            cell.is_loaded = False
        for cell in self.written:
            cell.is_loaded = cell.is_written = False
        for cell in kept:
            cell.is_loaded = cell.is_written = True
        self.state, self.read, self.written = state, kept, kept.copy()

    def footprint(self) -> Footprint:
        """What has been done since `enter`. Raises LimitReached for a value that cannot be kept."""
        codes = read = written = 0
        for cell in self.written:
            written |= cell.number
            value = cell.simplify(cell.value) if cell.simplify else cell.value
            kind: Any = type(value)
            code = cell.codes.get((kind, value)) if kind in _PLAIN else None
            codes |= self._code(cell, value) if code is None else code
        for cell in self.read:
            read |= cell.number
        return Footprint(self.group(read), self.group(written), codes)

    def in_turn(self, first: Footprint, second: Footprint) -> Footprint:
        """The footprint of one piece of code followed by another."""
        read = self.group(first.read.cells | second.read.cells & ~first.written.cells)
        written = self.group(first.written.cells | second.written.cells)
        return Footprint(read, written, second.applied_to(first.codes))

    def group(self, cells: int) -> Group:
        """The one group of the cells that have these bits as their `number`."""
        if (group := self._groups.get(cells)) is None:
            digits = f"{cells:b}"[::-1]
            members = (self.all[each.start()] for each in re.finditer("1", digits))
            group = self._groups[cells] = Group(members, self._all_bits)
        return group

    def _code(self, cell: Cell, value: Any) -> int:
        key, kept = self._as_kept(cell, value)
        if (code := cell.codes.get(key)) is not None:
            return code
        number = len(cell.values)
        if number >> len(cell.bits):
            self._add_bit(cell)
        code = sum(bit for place, bit in enumerate(cell.bits) if number >> place & 1)
        cell.codes[key], cell.values[code] = code, kept
        return code

    def _add_bit(self, cell: Cell) -> None:
        bit, self._next_bit = self._next_bit, self._next_bit << 1
        cell.bits.append(bit)
        cell.mask |= bit
        groups: Iterable[Group] = cell.groups
        for group in groups:
            group.mask |= bit
        if bit > self._all_bits:
            self._all_bits, groups = bit * bit - 1, self._groups.values()
        for group in groups:
            group.others = self._all_bits & ~group.mask

    def _as_kept(self, cell: Cell, value: Any) -> tuple[Hashable, Any]:
        """What tells the value from others, and what is stored for it."""
        kind: Any = type(value)
        if kind in _PLAIN:
            # Not-a-number is equal to nothing.
            return (kind, "nan" if kind is float and math.isnan(value) else value), value
        if not cell.is_data:
            if kind is not dict:
                return (kind, value), value
            try:
                items = frozenset(value.items())
            except TypeError:  # What an expiring key falls back to may be a list.
                items = frozenset((key, repr(item)) for key, item in value.items())
            return items, _Copies(value.copy().copy)
        if _is_constant(value):
            # Inside a tuple, 1 and True would be taken for each other.
            return (kind, repr(value)), value
        try:
            text = self._codec.encode(value)
        except UnstorableError as error:
            if value is cell.first:
                return id(value), value
            raise LimitReached(f"the value of {cell.label} cannot be kept: {error}") from None
        return text, _Copies(partial(self._codec.decode, text))


def _is_constant(value: Any) -> bool:
    kind = type(value)
    return kind in _PLAIN or (issubclass(kind, tuple) and all(map(_is_constant, value)))


class _Accessor:
    """The descriptor through which code reaches one attribute's cells."""

    __slots__ = ("_cls", "_name", "_owner", "cells")

    def __init__(self, owner: Cells, cls: type, name: str) -> None:
        self.cells: dict[object, Cell] = {}
        self._owner, self._cls, self._name = owner, cls, name

    def __get__(self, instance: object, _: type) -> Any:
        try:
            cell = self.cells[instance]
        except KeyError:
            return getattr(self._cls, self._name)
        if cell.is_loaded:
            return cell.value
        cells = self._owner
        value = cell.values[cells.state & cell.mask]
        cell.is_loaded = True
        cells.read.append(cell)
        if type(value) is _Copies:
            value = value.make()
            cell.is_written = True
            cells.written.append(cell)
        cell.value = value
        return value

    def __set__(self, instance: object, value: Any) -> None:
        cell = self.cells[instance]
        cell.value = value
        if not cell.is_written:
            cell.is_loaded = cell.is_written = True
            self._owner.written.append(cell)
