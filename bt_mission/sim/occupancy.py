"""A building as a grid of cells: its walls, and the ways between them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bt_mission.sim.geometry import Capsule, Point

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Cells = NDArray[np.uint8]
    Mask = NDArray[np.bool_]
    Indices = NDArray[np.int64]
else:
    Cells = Mask = Indices = np.ndarray

CELL = 0.05
# In the order in which they win where pixels merge.
FREE, UNKNOWN, OCCUPIED = 0, 1, 2
# From the robot's middle to a wall. Doors are narrow, so it is little more than it takes to turn.
CLEARANCE = 0.3
# A way may start or end this many cells from the nearest one that has that clearance.
_SLACK = 3
# Steps to the neighbours, as rows and columns. The first four are straight.
_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))
# What the search notes in a cell. From `_REACHED` up, it is the step that led there.
_CLOSED, _OPEN, _REACHED = 0, 1, 2


class OccupancyMap:
    """Cells of 5 cm, by row and column. `origin` is the outer corner of the first."""

    def __init__(self, cells: Cells, origin: Point) -> None:
        self.cells = cells
        self.origin = origin

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Lowest x, lowest y, highest x, highest y."""
        (x, y), (rows, columns) = self.origin, self.cells.shape
        return x, y, x + columns * CELL, y + rows * CELL

    def is_occupied(self, point: Point) -> bool:
        return bool((self.cells[self._window(point, 0)] == OCCUPIED).any())

    def walls_near(self, point: Point, reach: float) -> set[Capsule]:
        """The outlines of the occupied cells, at least of those within `reach`."""
        rows, columns = self._window(point, math.ceil(reach / CELL))
        walls = set()
        for bottom, left, top, right in rectangles(self.cells[rows, columns] == OCCUPIED).tolist():
            x0, y0 = self._middle(rows.start + bottom, columns.start + left)
            x1, y1 = self._middle(rows.start + top - 1, columns.start + right - 1)
            if x0 == x1 or y0 == y1:
                walls.add(Capsule((x0, y0), (x1, y1), CELL / 2))
            else:
                walls |= {Capsule((x0, y), (x1, y), CELL / 2) for y in (y0, y1)}
                walls |= {Capsule((x, y0), (x, y1), CELL / 2) for x in (x0, x1)}
        return walls

    def open_point_near(self, point: Point) -> Point | None:
        """The nearest on the known floor that has room for the robot, if there is any."""
        is_open = self._has_clearance & (self.cells == FREE)
        left, bottom, right, top = self.bounds
        inside = min(max(point[0], left), right), min(max(point[1], bottom), top)
        for doubling in range(max(self.cells.shape).bit_length() + 1):
            if cell := self._nearest(is_open, inside, 2**doubling):
                return self._middle(*cell)
        return None

    def path(self, start: Point, goal: Point, discs: Sequence[Capsule]) -> list[Point] | None:
        """The bends of a short way round the walls and the discs, with both ends. Else None.

        As with Navigation2's defaults, it leads through unknown cells only if it must.
        """
        passable = self._has_clearance.copy()
        for disc in discs:
            self._close(passable, disc)
        known = passable & (self.cells == FREE)
        for mask in (known,) if np.array_equal(known, passable) else (known, passable):
            first, last = self._nearest(mask, start, _SLACK), self._nearest(mask, goal, _SLACK)
            if first and last and (cells := _flood(mask, first, last)):
                points = [start, *(self._middle(*cell) for cell in cells), goal]
                return self._straightened(mask, points)
        return None

    @cached_property
    def _has_clearance(self) -> Mask:
        """Where the robot's middle may be. The map's edge counts as a wall."""
        reach = math.ceil(CLEARANCE / CELL)
        height, width = self.cells.shape
        solid = np.pad(self.cells == OCCUPIED, reach, constant_values=True)
        widened = solid[:, reach : reach + width].copy()
        too_near = np.zeros((height, width), bool)
        # The nearer a row is, the further to the sides its walls count.
        columns = 0
        for rows in range(reach, -1, -1):
            while math.hypot(max(rows - 0.5, 0), columns + 0.5) * CELL < CLEARANCE:
                columns += 1
                for shift in (reach - columns, reach + columns):
                    widened |= solid[:, shift : shift + width]
            for shift in (reach - rows, reach + rows):
                too_near |= widened[shift : shift + height]
        return ~too_near

    def _middle(self, row: int, column: int) -> Point:
        return self.origin[0] + (column + 0.5) * CELL, self.origin[1] + (row + 0.5) * CELL

    def _window(self, point: Point, reach: int) -> tuple[slice, slice]:
        """The rows and the columns that are up to `reach` from the point's."""
        row = math.floor((point[1] - self.origin[1]) / CELL)
        column = math.floor((point[0] - self.origin[0]) / CELL)
        return (
            slice(max(row - reach, 0), max(row + reach + 1, 0)),
            slice(max(column - reach, 0), max(column + reach + 1, 0)),
        )

    def _found_near(
        self, mask: Mask, point: Point, reach: int
    ) -> tuple[Indices, Indices, NDArray[np.float64]]:
        """The rows and columns of the mask's cells in a window, and how far from the point."""
        window = self._window(point, reach)
        rows, columns = np.nonzero(mask[window])
        rows, columns = rows + window[0].start, columns + window[1].start
        x, y = self._middle(0, 0)
        return rows, columns, np.hypot(x + columns * CELL - point[0], y + rows * CELL - point[1])

    def _nearest(self, mask: Mask, point: Point, reach: int) -> tuple[int, int] | None:
        rows, columns, distances = self._found_near(mask, point, reach)
        if not distances.size:
            return None
        return int(rows[distances.argmin()]), int(columns[distances.argmin()])

    def _close(self, mask: Mask, disc: Capsule) -> None:
        radius = disc.radius + CLEARANCE
        rows, columns, distances = self._found_near(mask, disc.a, math.ceil(radius / CELL))
        mask[rows[distances < radius], columns[distances < radius]] = False

    def _straightened(self, mask: Mask, points: list[Point]) -> list[Point]:
        """Of many points, those between which the robot can drive straight."""
        bends, here, last = [points[0]], 0, len(points) - 1
        while here < last:
            seen, stride = here + 1, 1 << (last - here).bit_length()
            while stride:
                further = min(seen + stride, last)
                if further > seen and self._sees(mask, points, here, further):
                    seen = further
                else:
                    stride //= 2
            here = seen
            bends.append(points[here])
        return bends

    def _sees(self, mask: Mask, points: list[Point], first: int, last: int) -> bool:
        a, b = np.array(points[first]), np.array(points[last])
        length = math.dist(points[first], points[last])
        along = np.arange(0.0, length, CELL / 2)
        # The way's two ends may have a little less clearance.
        if first == 0:
            along = along[along > 1.5 * CELL]
        if last == len(points) - 1:
            along = along[along < length - 1.5 * CELL]
        on_line = a + np.outer(along / (length or 1.0), b - a)
        columns, rows = ((on_line - self.origin) // CELL).astype(int).T
        return bool(mask[rows, columns].all())


def _flood(mask: Mask, first: tuple[int, int], last: tuple[int, int]) -> list[tuple[int, int]]:
    """The cells of a way between two, from a wave that spreads over the mask. Else none.

    The mask's edge must be closed. Every second wave is diagonal too, which makes it near round.
    """
    width = mask.shape[1]
    notes = mask.astype(np.uint8).ravel()
    steps = [rows * width + columns for rows, columns in _STEPS]
    start, end = first[0] * width + first[1], last[0] * width + last[1]
    notes[end], front, is_diagonal = _CLOSED, np.array([end]), False
    while notes[start] == _OPEN:
        front = np.concatenate([*_spread(notes, front, steps if is_diagonal else steps[:4])])
        is_diagonal = not is_diagonal
        if not front.size:
            return []
    way = [start]
    while way[-1] != end:
        way.append(way[-1] - steps[notes[way[-1]] - _REACHED])
    return [divmod(cell, width) for cell in way]


def _spread(notes: Cells, front: Indices, steps: Sequence[int]) -> Iterator[Indices]:
    for number, step in enumerate(steps):
        reached = front + step
        reached = reached[notes[reached] == _OPEN]
        notes[reached] = _REACHED + number
        yield reached


def resampled(cells: Cells, ratio: float) -> Cells:
    """The same floor in cells that are `ratio` times as wide. No wall is lost."""
    for axis, count in enumerate(cells.shape):
        firsts = (np.arange(math.ceil(count / ratio - 1e-6)) * ratio + 1e-6).astype(int)
        cells = np.maximum.reduceat(cells, np.minimum(firsts, count - 1), axis=axis)
    return np.ascontiguousarray(cells)


def rectangles(mask: Mask) -> Indices:
    """Rectangles that make up the mask: the first row and column of each, and those after it."""
    edges = np.diff(np.pad(mask, ((0, 0), (1, 1))).astype(np.int8))
    rows, lefts = np.nonzero(edges == 1)
    rights = np.nonzero(edges == -1)[1]
    order = np.lexsort((rows, rights, lefts))
    rows, lefts, rights = rows[order], lefts[order], rights[order]
    # A run of cells continues the one below it if both have the same ends.
    begins = np.ones(rows.size, bool)
    begins[1:] = (np.diff(lefts) != 0) | (np.diff(rights) != 0) | (np.diff(rows) != 1)
    ends = np.roll(begins, -1)
    return np.column_stack((rows[begins], lefts[begins], rows[ends] + 1, rights[ends]))
