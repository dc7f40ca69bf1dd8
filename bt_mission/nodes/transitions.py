"""The table of a StateMachine: `FROM -> TO on TRIGGER if (CONDITION) do (SCRIPT); ...`."""

from __future__ import annotations

import re
from typing import NamedTuple

from bt_mission.script import Program

ANY_STATE = "*"
RESULTS = ("SUCCESS", "FAILURE")

_NAME = r"'[^']+'|(?:(?!->)[^\s;()'])+"
_HEAD = re.compile(rf"\s*({_NAME})\s*->\s*({_NAME})(?:\s+on\s+({_NAME}))?")
_CLAUSES = {word: re.compile(rf"\s*{word}\s*\(") for word in ("if", "do")}
_BRACKET_OR_TEXT = re.compile(r"'[^']*'|[()]")
_END = re.compile(r"\s*(?:;[\s;]*|\Z)")


class Transition(NamedTuple):
    """`trigger` is an event's name, one of RESULTS, or empty for "on every tick"."""

    source: str
    target: str
    trigger: str
    condition: Program | None
    script: Program | None

    def leaves(self, state: str) -> bool:
        return self.source == state or (self.source == ANY_STATE and self.target != state)


class Transitions(tuple[Transition, ...]):
    """Transitions, in the order in which they are tried."""

    @classmethod
    def from_text(cls, text: str) -> Transitions:
        found: list[Transition] = []
        position = 0
        while not found or position < len(text):
            try:
                transition, position = _transition(text, position)
            except ValueError as error:
                raise ValueError(f"transition {len(found) + 1}: {error}") from None
            found.append(transition)
        return cls(found)


def _transition(text: str, start: int) -> tuple[Transition, int]:
    head = _HEAD.match(text, start)
    if head is None:
        raise _unexpected("FROM -> TO", text, start)
    source, target, trigger = (name.strip("'") for name in head.groups(""))
    condition, position = _clause("if", text, head.end())
    script, position = _clause("do", text, position)
    end = _END.match(text, position)
    if end is None:
        raise _unexpected("on EVENT, if (...), do (...) or ';', in that order", text, position)
    return Transition(source, target, trigger, condition, script), end.end()


def _clause(word: str, text: str, start: int) -> tuple[Program | None, int]:
    opening = _CLAUSES[word].match(text, start)
    if opening is None:
        return None, start
    depth = 1
    for mark in _BRACKET_OR_TEXT.finditer(text, opening.end()):
        depth += {"(": 1, ")": -1}.get(mark.group(), 0)
        if depth == 0:
            return Program.from_text(text[opening.end() : mark.start()]), mark.end()
    raise ValueError(f"the bracket after '{word}' is not closed")


def _unexpected(wanted: str, text: str, position: int) -> ValueError:
    found = text[position : position + 40].strip()
    return ValueError(f"expected {wanted}, found {repr(found) if found else 'the end'}")
