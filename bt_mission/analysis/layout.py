"""Where a tree's nodes go in a picture. Time is linear in their number, and nothing recurses."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

_SIBLING_GAP = 12.0
LEVEL_GAP = 30.0


class Box(NamedTuple):
    """A node's rectangle, by its top left corner."""

    x: float
    y: float
    width: float
    height: float


def arrange(
    children: Sequence[Sequence[int]],
    size_of: Callable[[int], tuple[float, float]],
    folded: Container[int],
    sideways: bool,
) -> dict[int, Box]:
    """Boxes of the nodes that no fold hides, in document order. Node 0 is the root."""
    depths = _depths_of_visible(children, folded)
    sizes = {node: size_of(node) for node in depths}
    across, along = (1, 0) if sideways else (0, 1)

    thickness = [0.0] * (max(depths.values(), default=0) + 1)
    for node, depth in depths.items():
        thickness[depth] = max(thickness[depth], sizes[node][along])
    starts = [0.0]
    for level in thickness:
        starts.append(starts[-1] + level + LEVEL_GAP)

    shown = {node: () if node in folded else children[node] for node in depths}
    centres = _centres(shown, {node: size[across] for node, size in sizes.items()})
    boxes = {}
    for node, depth in depths.items():
        width, height = sizes[node]
        if sideways:
            boxes[node] = Box(starts[depth], centres[node] - height / 2, thickness[depth], height)
        else:
            boxes[node] = Box(centres[node] - width / 2, starts[depth], width, height)
    return boxes


def route(parent: Box, child: Box, sideways: bool) -> list[tuple[float, float]]:
    """The four points of the line from a node to its child. Siblings share its middle part."""
    if sideways:
        start, end = parent.y + parent.height / 2, child.y + child.height / 2
        bend = child.x - LEVEL_GAP / 2
        return [(parent.x + parent.width, start), (bend, start), (bend, end), (child.x, end)]
    start, end = parent.x + parent.width / 2, child.x + child.width / 2
    bend = child.y - LEVEL_GAP / 2
    return [(start, parent.y + parent.height), (start, bend), (end, bend), (end, child.y)]


def _depths_of_visible(children: Sequence[Sequence[int]], folded: Container[int]) -> dict[int, int]:
    depths = {}
    waiting = [(0, 0)] if children else []
    while waiting:
        node, depth = waiting.pop()
        depths[node] = depth
        if node not in folded:
            waiting.extend((child, depth + 1) for child in reversed(children[node]))
    return depths


def _centres(children: dict[int, Sequence[int]], breadths: dict[int, float]) -> dict[int, float]:
    """Push subtrees as close together as their contours allow, with each parent in the middle."""
    offsets = dict.fromkeys(children, 0.0)
    contours: dict[int, _Contour] = {}
    for node in reversed(children):
        family = children[node]
        contour = contours.pop(family[0]) if family else _Contour([], [])
        for child in family[1:]:
            offsets[child], contour = contour.joined(contours.pop(child))
        middle = offsets[family[-1]] / 2 if family else 0.0
        for child in family:
            offsets[child] -= middle
        contour.shift -= middle
        contour.lows.append(-breadths[node] / 2 - contour.shift)
        contour.highs.append(breadths[node] / 2 - contour.shift)
        contours[node] = contour
    for node, family in children.items():
        for child in family:
            offsets[child] += offsets[node]
    return offsets


@dataclass
class _Contour:
    """A subtree's two edges at each level, deepest first. `shift` is to be added to them all."""

    lows: list[float]
    highs: list[float]
    shift: float = 0.0

    def joined(self, other: _Contour) -> tuple[float, _Contour]:
        """How far along `other` must go, and the contour of both. Uses up both."""
        shared = range(-min(len(self.lows), len(other.lows)), 0)
        overlap = max(self.highs[level] - other.lows[level] for level in shared)
        distance = overlap + self.shift - other.shift + _SIBLING_GAP
        other.shift += distance
        if len(self.lows) >= len(other.lows):
            for level in shared:
                self.highs[level] = other.highs[level] + other.shift - self.shift
            return distance, self
        for level in shared:
            other.lows[level] = self.lows[level] + self.shift - other.shift
        return distance, other
