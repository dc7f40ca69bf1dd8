"""Nodes that fire events, wait for them or for an answer, and are interrupted by them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any

from bt_mission.engine.checking import Reachability, Sequel, Surroundings
from bt_mission.engine.composites import ControlNode
from bt_mission.engine.errors import MissingInput
from bt_mission.engine.listeners import Asker, Listener, Question, plain
from bt_mission.engine.node import Node, Role
from bt_mission.engine.ports import FilledText, Input, Output
from bt_mission.engine.robot import STAYS
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Status
from bt_mission.nodes.support import (
    Attributes,
    Children,
    below,
    conclude,
    known_text,
    literal,
    read_or,
    report_commas,
)
from bt_mission.nodes.timing import Timed

Mode = Enum("Mode", {"return": "return", "transfer": "transfer"})


class OneEventListener(Listener):
    """Takes the event that its port names."""

    event = FilledText(str, description="The event's name")

    # Payloads of the events that were taken, and whose handling has not begun.
    waiting: tuple[Any, ...] = ()

    def bt_events(self) -> tuple[str, ...]:
        try:
            return (self.event,)
        except (MissingInput, ValueError):
            return ()

    def bt_events_named(self) -> list[str | None]:
        return [known_text(self, OneEventListener.event)]

    def bt_take(self, event: str, payload: Any) -> None:
        self.waiting = (*self.waiting, payload)

    def drop_waiting(self, why: str) -> None:
        dropped, self.waiting = self.waiting, ()
        for payload in dropped:
            self.bt_note_dropped("".join(self.bt_events()), payload, why)


class OnEvent(OneEventListener, ControlNode):
    """Runs its first child, the body, until an event interrupts it with the second, the handler.

    In mode `return` the body is suspended, and goes on at the interrupted leaf after the
    handler; if the handler fails, so does this node. In mode `transfer` the body is halted,
    and the handler's result is this node's. The innermost OnEvent that is free takes an event.
    """

    mode = Input(Mode, default="return", description="return or transfer")
    once = Input(bool, default=False, description="Take only one event in each run of this node")
    backlog = Input(int, default=0, description="Events that may wait while one is being handled")
    payload = Output(object, default=None, description="Receives the event's payload")

    bt_child_range = (2, 2)
    bt_progress = ("waiting", "transferred", "used", "body_result")
    bt_deadlines = ("since",)
    # When the running handler began.
    since: float | None = None
    transferred = False
    used = False
    # A body may fire the event in its last step; its result then waits for the handler.
    body_result = ""

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        return below(attributes, cls.backlog, 0)

    def bt_refusal(self, event: str) -> str:
        if self.used and (read_or(self, OnEvent.once, False) or self._transfers()):
            return "takes it only once in each of its runs"
        backlog = read_or(self, OnEvent.backlog, 0)
        in_hand = 0 if self.since is None else 1
        if len(self.waiting) + in_hand <= backlog:
            return ""
        full = f"its backlog of {backlog} is full" if backlog else "has no backlog"
        return f"is busy with an earlier one, and {full}"

    def bt_take(self, event: str, payload: Any) -> None:
        super().bt_take(event, payload)
        # Only where it can matter, so that `verify` finds equal states equal.
        follows_keys = self.bt_entries[OnEvent.once].key or self.bt_entries[OnEvent.mode].key
        self.used = bool(follows_keys) or self.once or self._transfers()

    def bt_suspends(self, child: Node) -> bool:
        return self.since is not None and child is self.children[0]

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        if child is self.children[0]:
            return Sequel(result)
        returns = literal(self.bt_attributes, OnEvent.mode) is not Mode["transfer"]
        repeats = returns and result is SUCCESS and not literal(self.bt_attributes, OnEvent.once)
        return Sequel(result, repeats, f"the next event of {self.bt_label}")

    def _transfers(self) -> bool:
        return read_or(self, OnEvent.mode, None) is Mode["transfer"]

    def bt_role(self, child: Node) -> Role | None:
        return Role.GUARDED if child is self.children[0] else Role.HANDLER

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        body, handler = self.children
        if self.since is None and self.waiting:
            self._interrupt(body)
        if self.since is not None:
            status = handler.bt_tick()
            if status is RUNNING:
                return RUNNING
            if status is FAILURE or self.transferred:
                return conclude(self, status, handler)
            handler.bt_reset()
            body.bt_postpone(self.tree.now() - self.since)
            self.since = None
        if not self.body_result and not self.waiting:
            status = body.bt_tick()
            if status is RUNNING:
                return RUNNING
            self.body_result = status.name
        if self.waiting:
            self.tree.wake()
            return RUNNING
        return conclude(self, Status[self.body_result], body)

    def _interrupt(self, body: Node) -> None:
        payload, self.waiting = self.waiting[0], self.waiting[1:]
        self.since = self.tree.now()
        self.transferred = self._transfers()
        if self.transferred:
            body.bt_reset()
        else:
            body.bt_suspend()
        self.tree.begin_round(self.children[1])
        self.payload = payload

    def bt_stop(self) -> None:
        self.drop_waiting("ended or was halted first")
        self.since, self.body_result = None, ""
        self.transferred = self.used = False
        # Idle first, so that an event fired by a child's halt is not taken and kept for ever.
        self.bt_state = IDLE
        for child in reversed(self.children):
            child.bt_reset()


class WaitForEvent(OneEventListener):
    """Is RUNNING until its event comes, and then succeeds. An earlier event is not kept for it."""

    payload = Output(object, default=None, description="Receives the event's payload")

    bt_yields_to_trees = True
    bt_keeps_result = True
    bt_motion = STAYS
    bt_progress = ("waiting",)

    def bt_refusal(self, event: str) -> str:
        return "has just taken one" if self.waiting else ""

    def bt_step(self) -> Status:
        if self.bt_state is IDLE:
            # A name that cannot be read is an error here, and not a wait for ever.
            _ = self.event
        elif self.bt_state is not RUNNING:
            return self.bt_state
        if not self.waiting:
            return RUNNING
        (self.payload,), self.waiting = self.waiting, ()
        return SUCCESS

    def bt_stop(self) -> None:
        self.drop_waiting("was halted first")


class FireEvent(Node):
    """Fires an event, and succeeds whether or not a node takes it."""

    event = FilledText(str, description="The event's name")
    payload = FilledText(object, default=None, description="A value to send with it")

    def bt_step(self) -> Status:
        self.tree.fire(self.event, self.payload)
        return SUCCESS

    def bt_find_slips(self, around: Surroundings) -> None:
        if (event := known_text(self, FireEvent.event)) is not None:
            around.report_if_unhandled(self, event)


def _choice_problems(choices: Sequence[str]) -> Iterator[str]:
    distinct = set(map(plain, choices))
    if not choices or "" in distinct:
        yield "port 'choices' needs at least one choice, and none may be empty"
    elif len(distinct) < len(choices):
        yield "port 'choices' has two that differ at most in case or spaces"


class _QuestionText(FilledText[str]):
    """What a person is asked."""

    is_only_shown = True


class Ask(Asker, Timed):
    """Is RUNNING until someone picks one of `choices`, and then succeeds, whichever it was.

    It fails if `timeout` passes first. The question stays open during a pause.
    """

    question = _QuestionText(str, description="The text. Each {key} in it is filled in")
    choices = FilledText(list[str], default="yes;no", description="The answers, separated by ';'")
    answer = Output(str, default=None, description="Receives the choice")
    timeout = Input(
        float, default=None, description="Seconds of the tree's clock; by default, no limit"
    )

    bt_yields_to_trees = True
    bt_keeps_result = True
    bt_motion = STAYS
    bt_progress = ("text", "offered", "chosen")
    text = ""
    offered: tuple[str, ...] = ()
    # An answer that was taken, until the next tick acts on it.
    chosen = ""

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        yield from below(attributes, cls.timeout, 0)
        if (choices := literal(attributes, cls.choices)) is not None:
            yield from _choice_problems(choices)

    def bt_step(self) -> Status:
        if self.bt_state is IDLE:
            self._open()
        elif self.bt_state is not RUNNING:
            return self.bt_state
        status = self.outcome()
        if status is not RUNNING:
            self._close()
        return status

    def outcome(self) -> Status:
        if self.chosen:
            self.answer = self.chosen
            return SUCCESS
        if self.time_is_up():
            return self.fail(f"nobody answered {self.text!r} in time")
        return RUNNING

    def _open(self) -> None:
        text = self.question
        offered = tuple(choice.strip() for choice in self.choices)
        for problem in _choice_problems(offered):
            raise ValueError(problem)
        if self.timeout is not None:
            self.start_timer(self.timeout)
        self.text, self.offered = text, offered

    def _close(self) -> None:
        self.text, self.offered, self.chosen, self.deadline = "", (), "", None

    def bt_question(self) -> Question | None:
        if not self.offered or self.chosen:
            return None
        left = None if self.deadline is None else max(self.deadline - self.tree.now(), 0.0)
        return Question(self.bt_index, self.text, self.offered, left)

    def bt_take_answer(self, choice: str) -> None:
        self.chosen = choice

    def bt_stop(self) -> None:
        if self.chosen:
            problem = f"the answer '{self.chosen}' to {self.text!r} was taken, but never used"
            self.tree.note_problem(self, f"{problem}: {self.bt_label} was halted")
        self._close()

    def bt_find_slips(self, around: Surroundings) -> None:
        report_commas(around, self, Ask.choices)
