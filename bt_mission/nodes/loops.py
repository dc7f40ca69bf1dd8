"""Decorators that run their child again: so many times, or for each item of a list."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, cast

from bt_mission.engine.checking import Handover, Reachability, Sequel, Surroundings
from bt_mission.engine.composites import DecoratorNode
from bt_mission.engine.errors import MissingInput
from bt_mission.engine.node import Node, Role
from bt_mission.engine.ports import InOut, Input, Output, Port, is_json
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.values import Converter, is_indexed, list_items
from bt_mission.nodes.support import (
    Attributes,
    Children,
    below,
    chosen_result,
    literal,
    not_a_result,
    read_or,
    report_commas,
)

FOREVER = -1


class CountingDecorator(DecoratorNode):
    """Counts the runs of its child. A halt clears the count."""

    bt_progress = ("done",)
    done = 0

    def bt_stop(self) -> None:
        self.done = 0
        self.child.bt_reset()

    def bt_condense(self) -> None:
        if any(not entry.key and entry.value == FOREVER for entry in self.bt_entries.values()):
            self.done = 0

    def counted_results(
        self, check: Reachability, count: Port[int], *for_ever: Status | None
    ) -> set[Status] | None:
        """For `bt_results`. `for_ever` is what a loop without end makes of SUCCESS and FAILURE."""
        rounds = literal(self.bt_attributes, count)
        if rounds == 0 and self.children:
            check.never_runs(self.children[0], f"{count.name} is 0", is_meant=True)
        return check.mapped(self, *for_ever) if rounds == FOREVER else None


class RepeatOrRetry(CountingDecorator):
    """Runs its child again for as long as it gives `repeats_on`, up to a limit."""

    repeats_on: ClassVar[Status]
    # Runs of a child that ends at once, before the tick is given up.
    runs_per_tick: ClassVar[int] = 1

    def limit(self) -> int:
        raise NotImplementedError

    def bt_step(self) -> Status:
        limit = self.limit()
        self.bt_state = RUNNING
        child = self.child
        instant_runs = 0
        while self.done < limit or limit == FOREVER:
            if instant_runs >= (1 if limit == FOREVER else self.runs_per_tick):
                self.tree.wake()
                return RUNNING
            if child.bt_state is IDLE:
                instant_runs += 1
                self.tree.begin_round(child)
            status = child.bt_tick()
            if status is RUNNING:
                return RUNNING
            child.bt_reset()
            if status is SKIPPED:
                return SKIPPED
            if status is not self.repeats_on:
                self.done, self.bt_cause = 0, child
                return status
            self.done += 1
            if status is FAILURE:
                limit = self.limit()
        done, self.done = self.done, 0
        if self.repeats_on is SUCCESS:
            return SUCCESS
        if not done:
            return self.fail("it is allowed no attempt")
        attempts = "1 attempt" if done == 1 else f"{done} attempts"
        return self.bt_fail(f"gave up after {attempts}", child)

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        return Sequel(result, repeats=result is self.repeats_on)


class Repeat(RepeatOrRetry):
    """Runs its child until it has succeeded `num_cycles` times, or fails.

    After a child that ended at once, the next cycle starts on the next tick; else in the same.
    """

    num_cycles = Input(int, description="How many times; -1 means for ever")

    repeats_on = SUCCESS

    def limit(self) -> int:
        return self.num_cycles

    def bt_results(self, check: Reachability) -> set[Status] | None:
        return self.counted_results(check, Repeat.num_cycles, None, FAILURE)


class RetryUntilSuccessful(RepeatOrRetry):
    """Runs its child until it succeeds, or has failed `num_attempts` times.

    After a child that ended at once, the next attempt starts on the next tick; else in the same.
    """

    num_attempts = Input(int, description="How many times at most; -1 means for ever")

    repeats_on = FAILURE

    def limit(self) -> int:
        return self.num_attempts

    def bt_results(self, check: Reachability) -> set[Status] | None:
        return self.counted_results(check, RetryUntilSuccessful.num_attempts, SUCCESS, None)


class KeepRunningUntilFailure(DecoratorNode):
    """Starts its child again on the tick after each SUCCESS, and fails when it does."""

    def bt_step(self) -> Status:
        took_time = self.child.bt_state is RUNNING
        status = self.bt_tick_round()
        # A child that answers at once is being polled, and the timer's pace is right for that.
        if status is SUCCESS and took_time:
            self.tree.wake()
        return FAILURE if status is FAILURE else RUNNING

    def bt_results(self, check: Reachability) -> set[Status] | None:
        results = check.mapped(self, None, FAILURE)
        return None if results is None else results - {SKIPPED}

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        return Sequel(result, repeats=result is SUCCESS)


class Loop(CountingDecorator):
    """Runs its child `count` times, whether it succeeds or fails, and then succeeds.

    Each round starts on the tick after the last one ended. A skipped child makes it SKIPPED.
    """

    count = Input(int, description="How many rounds; -1 means for ever")

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        return below(attributes, cls.count, FOREVER)

    def bt_step(self) -> Status:
        count = self.count
        if self.done < count or count == FOREVER:
            status = self.bt_tick_round()
            if status is RUNNING or status is SKIPPED:
                return status
            self.done += 1
            if self.done < count or count == FOREVER:
                self.tree.wake()
                return RUNNING
        self.bt_stop()
        return SUCCESS

    def bt_results(self, check: Reachability) -> set[Status] | None:
        return self.counted_results(check, Loop.count, None, None)

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        return Sequel(SUCCESS, repeats=True)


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

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        return Sequel(result, result is SUCCESS, f"another item of {self.bt_label}")

    def bt_literals_for(self, entry: Entry) -> Sequence[Any]:
        items = self.bt_entries[self.bt_ports["queue"]].value
        is_item = entry is self.bt_entries[self.bt_ports["value"]]
        return items if is_item and isinstance(items, list) else ()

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

    def bt_find_slips(self, around: Surroundings) -> None:
        report_commas(around, self, LoopString.queue)

    def bt_handover(self) -> Handover:
        entries = self.bt_entries
        return Handover(entries[LoopString.queue], entries[LoopString.value], _strings_in)


def _strings_in(value: Any) -> Iterable[str]:
    return cast("list[str]", Converter()(value, list[str]))


def _items_in(text: str) -> list[Any]:
    items = list_items(text, takes_bars=True)
    return items if is_json(text) else [item.strip() for item in items if item.strip()]


def _each_of(value: Any) -> Iterable[Any]:
    """The items that a ForEach takes from a value. Raises ValueError."""
    if isinstance(value, str):
        return _items_in(value)
    return cast("list[Any]", Converter()(value, list))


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

    def bt_role(self, child: Node) -> Role | None:
        return Role.STAGE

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

    def bt_handover(self) -> Handover:
        return Handover(self.bt_entries[ForEach.items], self.bt_entries[ForEach.item], _each_of)

    def bt_kept_place(self) -> str:
        return "its first item" if self.position else ""

    def bt_forget(self) -> None:
        self.position = 0
        super().bt_forget()

    def bt_find_slips(self, around: Surroundings) -> None:
        report_commas(around, self, ForEach.items)

    def bt_literals_for(self, entry: Entry) -> Sequence[Any]:
        return self._known_items() if entry is self.bt_entries[ForEach.item] else ()

    def bt_sequel(self, child: Node, result: Status, check: Reachability) -> Sequel:
        items = self._known_items()
        example = f", such as {items[1]!r:.60}," if len(items) > 1 else ""
        return Sequel(result, result is SUCCESS, f"another item of {self.bt_label}{example}")

    def _known_items(self) -> Sequence[Any]:
        try:
            return self.bt_items()
        except (MissingInput, TypeError, ValueError):
            return ()
