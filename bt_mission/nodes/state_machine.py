"""A state machine whose states are trees, and its table of transitions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from bt_mission.engine.checking import Surroundings
from bt_mission.engine.composites import ControlNode
from bt_mission.engine.errors import TreeError, suggest
from bt_mission.engine.listeners import Listener
from bt_mission.engine.node import Node, Role
from bt_mission.engine.ports import Input, Output, reference
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Status
from bt_mission.nodes.support import Attributes, Children, conclude, literal, report_assignments
from bt_mission.script import Program

ANY_STATE = "*"
RESULTS = ("SUCCESS", "FAILURE")

_NAME = r"'[^']+'|(?:(?!->)[^\s;()'])+"
_HEAD = re.compile(rf"\s*({_NAME})\s*->\s*({_NAME})(?:\s+on\s+({_NAME}))?")
_CLAUSES = {word: re.compile(rf"\s*{word}\s*\(") for word in ("if", "do")}
_BRACKET_OR_TEXT = re.compile(r"'[^']*'|[()]")
_END = re.compile(r"\s*(?:;[\s;]*|\Z)")


class Transition(NamedTuple):
    """One row of the table. `trigger` is an event, one of RESULTS, or empty for every tick."""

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


_MAX_WAITING_EVENTS = 100


class _Exit(NamedTuple):
    """A transition whose scripts are bound to the machine's blackboard."""

    transition: Transition
    holds: Callable[[], bool] | None
    run: Callable[[], Any] | None


class StateMachine(Listener, ControlNode):
    """Runs one of its children, the states, and moves between them by a table of transitions.

    A transition is `FROM -> TO on TRIGGER if (CONDITION) do (SCRIPT)`; the last three parts are
    optional. FROM and TO are children's names; FROM may be `*`, and TO may be SUCCESS or FAILURE,
    which ends the machine. TRIGGER is an event, or the state's SUCCESS or FAILURE; without one,
    the condition is tested on every tick. A state that fails with no transition for that fails
    the machine. One that succeeds waits for its transitions; if it has none, the machine succeeds.
    """

    transitions = Input(Transitions, description="The transitions, separated by ';'")
    initial = Input(str, default=None, description="The first state; by default the first child")
    state = Output(str, default=None, description="Receives the name of each state entered")
    payload = Output(object, default=None, description="Receives each event's payload")

    bt_progress = ("current", "result", "waiting")
    current = ""
    # How the current state ended; empty while it runs.
    result = ""
    waiting: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        names = Counter(name or kind for kind, name in children)
        for name, count in names.items():
            if count > 1:
                yield f"{count} states are called '{name}': give each child a name of its own"
            if name in (*RESULTS, ANY_STATE):
                yield f"a state cannot be called '{name}'"
        if reference(attributes.get("transitions"), "transitions") is not None:
            yield "port 'transitions' must hold the table itself, not a key"
        table = literal(attributes, cls.transitions) or ()
        used = [row.source for row in table if row.source != ANY_STATE]
        used += [row.target for row in table if row.target not in RESULTS]
        for name in dict.fromkeys([*used, literal(attributes, cls.initial)]):
            if name is not None and name not in names:
                yield f"no child is called '{name}'.{suggest(name, names)}"

    @classmethod
    def bt_keys(cls, attributes: Attributes) -> tuple[set[str], set[str]]:
        table = literal(attributes, cls.transitions) or ()
        programs = [program for row in table for program in (row.condition, row.script) if program]
        return (
            {key for program in programs for key in program.reads},
            {key for program in programs for key in program.writes},
        )

    def bt_find_slips(self, around: Surroundings) -> None:
        for row in literal(self.bt_attributes, StateMachine.transitions) or ():
            place = f"the transition {row.source} -> {row.target}"
            report_assignments(around, self, place, row.condition)

    def bt_events_named(self) -> list[str | None]:
        table = literal(self.bt_attributes, StateMachine.transitions)
        return [None] if table is None else [row.trigger for row in table]

    def bt_prepare(self) -> None:
        self._states = {child.name: child for child in self.children}
        if len(self._states) < len(self.children):
            raise TreeError(f"{self.bt_label}: each state needs a name of its own", self.bt_source)
        board = self.blackboard
        self._exits = [
            _Exit(
                row,
                row.condition.bind_condition(board) if row.condition else None,
                row.script.bind(board) if row.script else None,
            )
            for row in self.transitions
        ]
        self._from_state: dict[str, list[_Exit]] = {}
        self._events = {way.transition.trigger for way in self._exits} - {"", *RESULTS}
        super().bt_prepare()

    def _ways_out(self) -> list[_Exit]:
        if self.current not in self._from_state:
            ways = [way for way in self._exits if way.transition.leaves(self.current)]
            self._from_state[self.current] = ways
        return self._from_state[self.current]

    def bt_events(self) -> set[str]:
        return self._events

    def bt_refusal(self, event: str) -> str:
        if len(self.waiting) >= _MAX_WAITING_EVENTS:
            return f"its backlog of {_MAX_WAITING_EVENTS} is full"
        # Behind another event, it is not yet known which state this one will meet.
        return "" if self.waiting else self._no_way_on(event)

    def _no_way_on(self, event: str) -> str:
        if any(way.transition.trigger == event for way in self._ways_out()):
            return ""
        return f"has no transition on it from the state '{self.current}'"

    def bt_take(self, event: str, payload: Any) -> None:
        self.waiting = (*self.waiting, (event, payload))

    def bt_role(self, child: Node) -> Role | None:
        return Role.ALTERNATIVE

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        if not self.current:
            self._enter(self.initial or self.children[0].name)
        way = self._by_event() or self._find(self.result, "")
        if way is not None and (ending := self._follow(way)) is not None:
            return ending
        if not self.result:
            status = self._states[self.current].bt_tick()
            if status is not RUNNING:
                self.result = "FAILURE" if status is FAILURE else "SUCCESS"
                if not self.waiting and (way := self._find(self.result)) is not None:
                    if (ending := self._follow(way)) is not None:
                        return ending
                    self.tree.wake()
        if self.waiting:
            self.tree.wake()
        elif self.result and not self._waits():
            return conclude(self, Status[self.result], self._states[self.current])
        return RUNNING

    def _waits(self) -> bool:
        """Whether the state that has ended stays current, until one of its transitions applies."""
        return self.result == "SUCCESS" and any(
            way.transition.source == self.current and way.transition.trigger != "FAILURE"
            for way in self._ways_out()
        )

    def _by_event(self) -> _Exit | None:
        while self.waiting:
            (event, payload), self.waiting = self.waiting[0], self.waiting[1:]
            self.payload = payload
            if (way := self._find(event)) is not None:
                return way
            if why := self._no_way_on(event):
                self.bt_note_dropped(event, payload, why)
        return None

    def _find(self, *triggers: str) -> _Exit | None:
        for way in self._ways_out():
            if way.transition.trigger in triggers and (way.holds is None or way.holds()):
                return way
        return None

    def _follow(self, way: _Exit) -> Status | None:
        """Leave the current state. Gives the machine's result, if the transition ends it."""
        left = self._states[self.current]
        cause = left if self.result == "FAILURE" else None
        left.bt_reset()
        if way.run is not None:
            way.run()
        target = way.transition.target
        if target == "SUCCESS":
            return conclude(self, SUCCESS, None)
        if target == "FAILURE":
            why = f"a transition led from '{self.current}' to FAILURE"
            return conclude(self, self.bt_fail(why, cause), cause)
        self._enter(target)
        return None

    def _enter(self, name: str) -> None:
        if name not in self._states:
            raise ValueError(f"no child is called '{name}'.{suggest(name, self._states)}")
        self.current, self.result = name, ""
        self.tree.begin_round(self._states[name])
        self.state = name

    def bt_stop(self) -> None:
        for event, payload in self.waiting:
            self.bt_note_dropped(event, payload, "ended or was halted first")
        self.current, self.result, self.waiting = "", "", ()
        # Idle first, so that an event fired by a child's halt is not taken and kept for ever.
        self.bt_state = IDLE
        self.bt_reset_children()
