"""What takes the place of the nodes that cannot run without a robot or their code."""

import re
from collections.abc import Callable, Iterator, Mapping, MutableSequence
from contextlib import suppress
from copy import copy
from typing import Any, ClassVar

from bt_mission.analysis.facts import KEEP_RESULTS, keeps_result
from bt_mission.analysis.rules import given_for
from bt_mission.analysis.scenario import LeafScript
from bt_mission.engine.composites import DecoratorNode
from bt_mission.engine.errors import MissingInput
from bt_mission.engine.leaves import Action
from bt_mission.engine.listeners import Question, choice_meant
from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Status
from bt_mission.engine.values import as_text
from bt_mission.loading.models import Modelled, guessed_class
from bt_mission.loading.tolerance import ForeignNodes
from bt_mission.nodes import Fallback, Sequence
from bt_mission.nodes.events import Ask
from bt_mission.parsing.description import Element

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


class ScriptedAsk(Ask):
    """Its script says when it is answered. Without one, it takes its first choice at once."""

    bt_scripts: ClassVar[Mapping[str, LeafScript]]
    # Whether the scenario has an answer still to come, which a question should wait for.
    bt_answer_is_due: ClassVar[Callable[[], bool]]
    bt_note_inputs: ClassVar[Callable[[Node, dict[str, Any]], None]]

    def bt_tick(self) -> Status:
        if self.bt_state is IDLE:
            # The question's own start reports a value that does not fit.
            with suppress(ValueError):
                type(self).bt_note_inputs(self, dict(read_inputs(self)))
        return super().bt_tick()

    def outcome(self) -> Status:
        if (status := super().outcome()) is not RUNNING:
            return status
        script = given_for(self.name, self.bt_type, self.bt_scripts)
        unscripted = RUNNING if type(self).bt_answer_is_due() else SUCCESS
        status = unscripted if script is None else script.next()
        if status is FAILURE:
            return self.fail("its scripted outcome is FAILURE")
        if status is SUCCESS:
            self._write((script.outputs if script else {}).get("answer", self.offered[0]))
        return status

    def _write(self, answer: object) -> None:
        # Without `choices` it may be a project's own Ask, which can answer anything.
        if "choices" in self.bt_attributes:
            question = Question(self.bt_index, self.text, self.offered, None)
            answer = choice_meant(question, as_text(answer))
        self.bt_entries[Ask.answer].write(answer)


_TRIES_IN_TURN = re.compile("fallback|selector", re.IGNORECASE)


class ScriptedClasses:
    """Scripts the leaves that are unknown, need ROS or have a script; traces every leaf.

    `hooks` are the functions that the leaves' classes get as members.
    """

    def __init__(
        self,
        foreign: ForeignNodes,
        scripts: Mapping[str, LeafScript],
        hooks: Mapping[str, Callable[..., Any]],
    ) -> None:
        self._foreign = foreign
        self._scripts = scripts
        self._members: dict[str, Any] = {name: staticmethod(hook) for name, hook in hooks.items()}
        self._members["bt_scripts"] = scripts
        self._classes: dict[tuple[object, ...], type[Node]] = {}

    def __call__(self, element: Element, known: type[Node] | None) -> type[Node]:
        if element.calls and element.body is None and not element.children:
            cls = _as_a_leaf(element)
        else:
            cls = self._foreign(element, known)
        key = (cls, self._bases(element, cls), _really_keeps(element, cls))
        if key[1] and key not in self._classes:
            self._classes[key] = self._derive(*key)
        return self._classes.get(key, cls)

    def _bases(self, element: Element, cls: type[Node]) -> tuple[type[Node], ...]:
        """Of the class to take in the place of `cls`; none if that runs as it is."""
        is_foreign = issubclass(cls, Modelled)
        if element.calls or (cls.bt_child_range != (0, 0) and not is_foreign):
            return ()
        if cls.bt_kind == "Decorator":
            return (PassThrough,)
        if cls.bt_kind == "Control":
            return (AsFallback if _TRIES_IN_TURN.search(element.type) else AsSequence,)
        if cls is Ask:
            return Traced, ScriptedAsk
        is_named = given_for(element.label, element.type, self._scripts) is not None
        is_scripted = is_foreign or is_named or getattr(cls, "bt_needs_ros", False)
        return Traced, Scripted if is_scripted else cls

    def _derive(
        self, cls: type[Node], bases: tuple[type[Node], ...], keeps: bool | None
    ) -> type[Node]:
        if issubclass(bases[-1], cls):
            return type(cls.__name__, bases, self._members)
        declared = {
            "bt_kind": cls.bt_kind,
            "bt_check": staticmethod(cls.bt_check),
            "bt_really_keeps": keeps,
            "bt_is_typed": not issubclass(cls, Modelled),
        }
        derived: Any = type(cls.__name__, bases, self._members | declared)
        derived.bt_ports = cls.bt_ports
        return derived  # type: ignore[no-any-return]


def _as_a_leaf(call: Element) -> type[Node]:
    """A call to a tree that is not at hand becomes an unknown leaf, whose type is the ID."""
    call.type, call.calls = call.calls, ""
    for flag in ("_autoremap", "__shared_blackboard"):
        call.attributes.pop(flag, None)
    return guessed_class(call)


def _really_keeps(element: Element, cls: type[Node]) -> bool | None:
    if not issubclass(cls, Modelled):
        return keeps_result(cls)
    return None if cls.bt_is_guessed and not element.kind else cls.bt_kind == "Action"
