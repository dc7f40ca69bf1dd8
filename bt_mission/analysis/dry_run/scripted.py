"""What a dry run puts in the place of the nodes that it cannot run."""

from collections.abc import Callable, Iterator, Mapping, MutableSequence
from copy import copy
from typing import Any, ClassVar

from bt_mission.analysis.dry_run.facts import KEEP_RESULTS
from bt_mission.analysis.dry_run.scenario import LeafScript, given_for
from bt_mission.engine.composites import DecoratorNode
from bt_mission.engine.errors import MissingInput
from bt_mission.engine.leaves import Action
from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, RUNNING, SUCCESS, Status
from bt_mission.nodes import Fallback, Sequence

Record = Callable[[Node, str], None]
"""Takes a leaf, and the name of its result or HALTED."""

HALTED = "HALTED"


def is_typed(leaf: Node) -> bool:
    return getattr(leaf, "bt_is_typed", True)


def read_inputs(leaf: Node) -> Iterator[tuple[str, Any]]:
    """As the real leaf reads them. Those without a value are left out."""
    for port, entry in leaf.bt_entries.items():
        try:
            value = None if port.direction == "output" else port.__get__(leaf, type(leaf))
        except MissingInput:
            continue
        except ValueError:
            if is_typed(leaf):
                raise
            value = entry.value
        if value is not None:
            # A loop empties its queue in place.
            yield port.name, copy(value) if isinstance(value, MutableSequence) else value


class Scripted(Action):
    """Answers from its script; without one, it succeeds."""

    bt_scripts: ClassVar[Mapping[str, LeafScript]]
    # Whether the real leaf repeats its result until it is reset. None if there is no telling.
    bt_really_keeps: ClassVar[bool | None]
    # Whether its ports' types are the real ones, rather than a model's or a guess.
    bt_is_typed: ClassVar[bool]
    bt_note_inputs: ClassVar[Callable[[Node, dict[str, Any]], None]]

    @property
    def bt_script(self) -> LeafScript | None:
        return given_for(self.name, self.bt_type, self.bt_scripts)

    @property
    def bt_keeps_result(self) -> bool:
        script = self.bt_script
        if script is not None and script.keeps_result is not None:
            return script.keeps_result
        if self.bt_really_keeps is not None:
            return self.bt_really_keeps
        # Only an action can run. Any other unknown leaf may be a condition.
        return script is not None and script.can_run

    def on_start(self) -> Status:
        type(self).bt_note_inputs(self, dict(read_inputs(self)))
        return self.on_running()

    def on_running(self) -> Status:
        script = self.bt_script
        if script is None:
            return SUCCESS
        status = script.next()
        if status is FAILURE:
            return self.fail("its scripted outcome is FAILURE")
        if status is SUCCESS:
            for port, value in script.next_outputs().items():
                if port in self.bt_ports:
                    self.bt_entries[self.bt_ports[port]].write(value)
        return status

    def bt_tick(self) -> Status:
        if self.bt_state is not RUNNING and not self.bt_keeps_result:
            self.bt_reset()
        return super().bt_tick()


class PassThrough(DecoratorNode):
    """Stands for a foreign decorator."""

    def bt_step(self) -> Status:
        return self.bt_tick_child()


class AsSequence(Sequence):
    """Stands for a foreign control."""


class AsFallback(Fallback):
    """Stands for a foreign control whose name says that it tries one child after another."""


class Traced(Node):
    bt_record: ClassVar[Record]
    bt_was_running = False

    def bt_tick(self) -> Status:
        keeps_result = getattr(self, "bt_keeps_result", isinstance(self, KEEP_RESULTS))
        if self.bt_state in (SUCCESS, FAILURE) and keeps_result:
            return super().bt_tick()
        status = super().bt_tick()
        type(self).bt_record(self, status.name)
        self.bt_was_running = status is RUNNING
        return status

    def bt_stop(self) -> None:
        super().bt_stop()
        self._note_halt()

    def bt_suspend(self) -> None:
        super().bt_suspend()
        self._note_halt()

    def _note_halt(self) -> None:
        if self.bt_was_running:
            self.bt_was_running = False
            type(self).bt_record(self, HALTED)


def was_active(leaf: Node) -> bool:
    """While a result is recorded: whether the leaf was running already."""
    return isinstance(leaf, Traced) and leaf.bt_was_running
