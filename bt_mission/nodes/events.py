"""Nodes that fire events, wait for them, and are interrupted by them."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import Any

from bt_mission.engine.errors import MissingInput
from bt_mission.engine.filled_text import FilledText
from bt_mission.engine.listeners import Listener
from bt_mission.engine.node import ControlNode, Node
from bt_mission.engine.ports import Input, Output
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Status
from bt_mission.nodes.support import Attributes, Children, below, conclude, read_or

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
        if len(self.waiting) + (self.since is not None) <= backlog:
            return ""
        full = f"its backlog of {backlog} is full" if backlog else "has no backlog"
        return f"is busy with an earlier one, and {full}"

    def bt_take(self, event: str, payload: Any) -> None:
        super().bt_take(event, payload)
        self.used = True

    def bt_suspends(self, child: Node) -> bool:
        return self.since is not None and child is self.children[0]

    def _transfers(self) -> bool:
        return read_or(self, OnEvent.mode, None) is Mode["transfer"]

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        body, handler = self.children
        if self.waiting and self.since is None:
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

    bt_gives_way = True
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
