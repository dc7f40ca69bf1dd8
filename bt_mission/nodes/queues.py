"""Decorators that run their child once for each item of a list."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, cast

from bt_mission.engine.fields import is_indexed
from bt_mission.engine.filled_text import is_json
from bt_mission.engine.node import DecoratorNode
from bt_mission.engine.ports import InOut, Input, Output
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.engine.store import EMPTY
from bt_mission.engine.values import list_items
from bt_mission.nodes.support import (
    Attributes,
    Children,
    chosen_result,
    literal,
    not_a_result,
    read_or,
)


def _queue(kind: Any) -> Any:
    return InOut(kind, description="Items separated by ';', or a key that holds a list or a deque")


def _value(kind: type) -> Any:
    return Output(kind, default=None, description="Receives each item")


class QueueLoop(DecoratorNode):
    """Takes one item a tick. A list is copied when the loop starts; a deque is consumed."""

    if_empty = Input(Status, default=SUCCESS, description="The result once no item is left")

    bt_progress: ClassVar[tuple[str, ...]] = ("position", "busy", "copy")
    position = 0
    busy = False
    copy: tuple[Any, ...] | None = None

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        return not_a_result(attributes, cls.if_empty)

    def bt_step(self) -> Status:
        if self.bt_state is IDLE:
            self.position, self.busy, self.copy = 0, False, None
        if not self.busy:
            item = self._take()
            if item is EMPTY:
                self.copy = self.copy and ()
                # No parent will reset a root that gives SKIPPED.
                if self.parent is None:
                    self.bt_state = IDLE
                return chosen_result(self, self.if_empty, "its queue is empty")
            self.bt_entries[self.bt_ports["value"]].write(item)
            self.busy = True
        status = self.bt_tick_round()
        if status is RUNNING:
            return RUNNING
        self.busy = False
        if status is FAILURE:
            return FAILURE
        self.tree.wake()
        return RUNNING

    def bt_stop(self) -> None:
        self.copy = None
        self.child.bt_reset()

    def _take(self) -> Any:
        port = self.bt_ports["queue"]
        entry = self.bt_entries[port]
        if entry.key and isinstance(entry.value, deque):
            if not entry.value:
                return EMPTY
            item = entry.value.popleft()
            entry.mark_changed()
            return entry.store.convert(item, self.bt_ports["value"].type)
        if entry.key and self.copy is None:
            self.copy = tuple(read_or(self, port, ()))
        items = entry.value if self.copy is None else self.copy
        if self.position >= len(items):
            return EMPTY
        self.position += 1
        return items[self.position - 1]


class LoopInt(QueueLoop):
    """Runs its child for each integer of a queue, one a tick, and then gives `if_empty`.

    It fails when the child does. After a failure or a halt it starts from the first item.
    """

    queue = _queue(list[int])
    value = _value(int)


class LoopBool(QueueLoop):
    """A LoopInt for truth values."""

    queue = _queue(list[bool])
    value = _value(bool)


class LoopDouble(QueueLoop):
    """A LoopInt for real numbers."""

    queue = _queue(list[float])
    value = _value(float)


class LoopString(QueueLoop):
    """A LoopInt for texts. They are not trimmed."""

    queue = _queue(list[str])
    value = _value(str)


def _items_in(text: str) -> list[Any]:
    items = list_items(text, takes_bars=True)
    return items if is_json(text) else [item.strip() for item in items if item.strip()]


class ForEach(DecoratorNode):
    """Runs its child for each item of a list, and succeeds after the last.

    It keeps its position across a halt, and goes on with the interrupted item. If the child
    fails it fails, and starts from the first item next time. A skipped item is passed over.
    """

    items = Input(
        object,
        description="A key that holds a list, or items separated by ';' (by '|' if they hold ';')",
    )
    item = Output(object, default=None, description="Receives each item")

    bt_progress = ("position", "busy")
    position = 0
    busy = False
    # The last string that was read as a list, and its items.
    _parsed: tuple[str, Sequence[Any]] = ("", ())

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        if isinstance(text := literal(attributes, cls.items), str) and text.startswith("json:"):
            try:
                list_items(text)
            except ValueError as error:
                yield f"port 'items': {error}"

    def bt_step(self) -> Status:
        ended_at_once = False
        while True:
            fresh = not self.busy
            if fresh:
                items = self.bt_items()
                if self.position >= len(items):
                    self.position = 0
                    return SUCCESS
                if ended_at_once:
                    self.tree.wake()
                    return RUNNING
                self.item = items[self.position]
                self.busy = True
            status = self.bt_tick_round()
            if status is RUNNING:
                return RUNNING
            self.busy = False
            if status is FAILURE:
                number, self.position = self.position + 1, 0
                return self.bt_fail(f"at item {number}", self.child)
            if status is SKIPPED:
                self.child.bt_reset()
            self.position += 1
            ended_at_once = fresh

    def bt_items(self) -> Sequence[Any]:
        items: Any = self.items
        if isinstance(items, str):
            if items != self._parsed[0]:
                self._parsed = items, _items_in(items)
            return self._parsed[1]
        if is_indexed(items):
            return cast("Sequence[Any]", items)
        if isinstance(items, Mapping) or not isinstance(items, Iterable):
            raise TypeError(f"port 'items' needs a list, not a {type(items).__name__}")
        return list(items)

    def bt_stop(self) -> None:
        self.busy = False
        self.child.bt_reset()

    def bt_kept_place(self) -> str:
        return "its first item" if self.position else ""

    def bt_forget(self) -> None:
        self.position = 0
        super().bt_forget()
