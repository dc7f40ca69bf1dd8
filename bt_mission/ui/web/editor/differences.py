"""How two texts differ line by line, and how two changes to one text go together."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from bt_mission.treefile.files import legible

_CONTEXT = 2
# difflib's time grows with the square of the lines. Beyond this they count as one change.
_MOST_LINES_COMPARED = 3000


class _Hunk(NamedTuple):
    """The lines that take the place of the old ones from `start` up to `end`."""

    start: int
    end: int
    lines: tuple[str, ...]


def changed_lines(before: str, after: str) -> list[tuple[str, int, str]]:
    """Lines to show, each with its sign and its number: "-", "+", or " " for a neighbour."""
    old = before.splitlines(keepends=True)
    hunks = _hunks(old, after.splitlines(keepends=True))
    rows: list[tuple[str, int, str]] = []
    shift = shown = 0
    for hunk, following in pairwise([*hunks, _Hunk(len(old), len(old), ())]):
        start, end, lines = hunk
        rows += [(" ", n + shift, old[n]) for n in range(max(shown, start - _CONTEXT), start)]
        rows += [("-", n, old[n]) for n in range(start, end)]
        rows += [("+", n, line) for n, line in enumerate(lines, start + shift)]
        shift += len(lines) - (end - start)
        shown = min(end + _CONTEXT, following.start)
        rows += [(" ", n + shift, old[n]) for n in range(end, shown)]
    return [(sign, number + 1, legible(line).rstrip("\r\n")) for sign, number, line in rows]


def merged(base: str, ours: str, theirs: str) -> str | None:
    """The text with both changes; None if they touch the same or neighbouring lines."""
    lines = base.splitlines(keepends=True)
    sides = (_hunks(lines, side.splitlines(keepends=True)) for side in (ours, theirs))
    hunks = sorted({hunk for side in sides for hunk in side})
    if any(second.start <= first.end for first, second in pairwise(hunks)):
        return None
    for hunk in reversed(hunks):
        lines[hunk.start : hunk.end] = hunk.lines
    return "".join(lines)


def _hunks(old: list[str], new: list[str]) -> list[_Hunk]:
    head = common_length(old, new)
    tail = common_length(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MOST_LINES_COMPARED:
        return [_Hunk(head, head + len(old), tuple(new))]
    return [
        _Hunk(head + start, head + end, tuple(new[first:last]))
        for kind, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]


def common_length(first: Sequence[str], second: Sequence[str]) -> int:
    """How many lines or characters the two have in common at their beginning."""
    unequal = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unequal, min(len(first), len(second)))
