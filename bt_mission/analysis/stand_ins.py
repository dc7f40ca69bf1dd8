"""What takes the place of the nodes that cannot run without a robot, or without their code."""

import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property, partial
from types import CodeType, FunctionType
from typing import Any, ClassVar, Protocol

from bt_mission.engine.composites import DecoratorNode
from bt_mission.engine.errors import UnknownValue
from bt_mission.engine.leaves import Action
from bt_mission.engine.listeners import Question, choice_meant
from bt_mission.engine.node import Node
from bt_mission.engine.origins import ENGINE_CLASSES
from bt_mission.engine.robot import ERRAND, TO_POSE, Place, Pose
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.values import as_text
from bt_mission.loading.description import Element
from bt_mission.loading.foreign import ForeignNodes, ModelSubstitute
from bt_mission.loading.models import Modelled, guessed_class
from bt_mission.nodes import Ask, Fallback, Sequence
from bt_mission.treefile.problems import Problems

Answer = tuple[Status, Mapping[str, Any]]
"""A leaf's result, and the values that it writes, by port."""

_FAILED = "its scripted outcome is FAILURE"
_TRIES_IN_TURN = re.compile("fallback|selector", re.IGNORECASE)
# These describe a class's own code, which its stand-in does not run.
_NOT_INHERITED = ("bt_shape", "bt_progress", "bt_deadlines")


class Driver(Protocol):
    """What stand-ins ask of the harness that they are in."""

    def replaces(self, element: Element, cls: type[Node]) -> bool: ...
    def declarations(self, element: Element) -> dict[str, str]: ...
    def note_start(self, leaf: Node) -> None: ...
    def answer(self, leaf: Node) -> Answer: ...
    def answer_way_back(self, leaf: Node) -> Status: ...
    def has_lost_load(self, holder: str) -> bool: ...


class StandIn(Action):
    """A leaf that gives whatever answer its harness chooses.

    It has the declarations of the class that it stands for, and runs none of that class's code.
    """

    bt_driver: ClassVar[Driver]
    bt_original: ClassVar[type[Node]]
    # False if nothing says whether the real leaf is an action or a condition.
    bt_is_kind_known: ClassVar[bool]

    bt_progress = ("bt_suspended",)

    def bt_expect(self, can_run: bool, keeps_result: bool | None = None) -> None:
        """Decide whether it repeats its result until a reset. By default, as the real leaf does."""
        if keeps_result is not None:
            self.bt_keeps_result = keeps_result
        elif not self.bt_is_kind_known:
            # Only an action can run. Any other unknown leaf may be a condition.
            self.bt_keeps_result = can_run
        elif issubclass(self.bt_original, Modelled):
            self.bt_keeps_result = self.bt_kind == "Action"
        else:
            self.bt_keeps_result = self.bt_original.bt_keeps_result

    def on_start(self) -> Status:
        self.bt_driver.note_start(self)
        return self.on_running()

    def on_running(self) -> Status:
        status, outputs = self.bt_driver.answer(self)
        for port in outputs:
            # Leaves of one name may differ in their ports.
            if port in self.bt_ports:
                self.bt_entries[self.bt_ports[port]].write(outputs[port])
        return self.fail(_FAILED) if status is FAILURE else status

    def bt_tick(self) -> Status:
        if not self.bt_keeps_result and self.bt_state is not RUNNING:
            self.bt_state = IDLE
        return Action.bt_tick(self)

    def bt_destination(self) -> tuple[str, Pose | None]:
        """Its place has no coordinates. It has a frame of its own, which its inputs name."""
        given = [_spelt(entry) for entry in self.bt_destination_entries()]
        kind = "" if given and self._knows_poses else self.bt_type
        return given[0] if given else self.name, (0.0, 0.0, 0.0, repr((kind, *given)))

    def bt_destination_entries(self) -> list[Entry]:
        """The entries that say where it drives to, if it is a drive to a pose."""
        if not self._drives_to_pose:
            return []
        return [
            entry
            for port, entry in self.bt_entries.items()
            if port.direction != "output"
            and port.name in (self.bt_place_ports or self.bt_ports)
            and (port.name in self.bt_attributes or isinstance(port.default, str))
        ]

    def bt_way_back(self, place: Place) -> Node | None:
        has_been_there = place.leaf == self.bt_index and place.pose is not None
        can_drive = self._knows_poses or has_been_there
        return self._way_back if self._drives_to_pose and can_drive else None

    def bt_has_lost_load(self) -> bool:
        return self.bt_driver.has_lost_load(self.bt_takes or self.bt_releases)

    @cached_property
    def _knows_poses(self) -> bool:
        """Whether the real leaf can drive to any pose, rather than only run once more."""
        original = self.bt_original
        return issubclass(original, Modelled) or original.bt_way_back is not Node.bt_way_back

    @cached_property
    def _drives_to_pose(self) -> bool:
        return self.bt_motion_with(self.bt_attributes) in (TO_POSE, ERRAND)

    @cached_property
    def _way_back(self) -> Node:
        return WayBack(self)


def may_skip(leaf: StandIn) -> bool:
    """Whether the real leaf's own code, or a function that it names, mentions SKIPPED."""
    classes = (cls for cls in leaf.bt_original.__mro__ if issubclass(cls, Node))
    members = (
        member for cls in classes if cls not in ENGINE_CLASSES for member in vars(cls).values()
    )
    pending, seen = list(members), set()
    while pending:
        item = pending.pop()
        item = getattr(item, "__func__", item.func if isinstance(item, partial) else item)
        if item is SKIPPED:
            return True
        if not isinstance(item, FunctionType) or item in seen:
            continue
        seen.add(item)
        for cell in item.__closure__ or ():
            with suppress(ValueError):
                pending.append(cell.cell_contents)
        if not str(item.__module__).startswith("bt_mission."):
            names = _names_in(item.__code__)
            pending += [
                SKIPPED if name == "SKIPPED" else item.__globals__.get(name) for name in names
            ]
    return False


def _names_in(code: CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names_in(each))]


def _spelt(entry: Entry) -> str:
    """An input's value as the name of a place. One that is not known is `{key}`."""
    with suppress(UnknownValue):
        if (value := entry.value) is not EMPTY:
            return as_text(value) if isinstance(value, (str, int, float, Enum)) else repr(value)
    return entry.key if "{" in entry.key else f"{{{entry.key}}}"


class WayBack(Node):
    """A stand-in's drive back to a place. It gives that leaf's answers, and has no state."""

    bt_reason = _FAILED

    def __init__(self, drive: StandIn) -> None:
        super().__init__(drive.name)
        self._drive = drive

    def bt_tick(self) -> Status:
        return self._drive.bt_driver.answer_way_back(self._drive)


class ScriptedAsk(Ask):
    """An `Ask` that its harness may answer too. A success without an `answer` takes the first."""

    bt_driver: ClassVar[Driver]

    def bt_tick(self) -> Status:
        if self.bt_state is IDLE:
            # The question's own start reports a value that does not fit.
            with suppress(ValueError):
                self.bt_driver.note_start(self)
        return super().bt_tick()

    def outcome(self) -> Status:
        if (status := super().outcome()) is not RUNNING:
            return status
        status, outputs = self.bt_driver.answer(self)
        if status is FAILURE:
            return self.fail(_FAILED)
        if status is SUCCESS:
            self._write(outputs.get("answer", self.offered[0]))
        return status

    def _write(self, answer: object) -> None:
        # Without `choices` it may be a project's own Ask, which can answer anything.
        if "choices" in self.bt_attributes:
            question = Question(self.bt_index, self.text, self.offered, None)
            answer = choice_meant(question, as_text(answer))
        self.bt_entries[Ask.answer].write(answer)


class PassThrough(DecoratorNode):
    """Stands for a foreign decorator."""

    def bt_step(self) -> Status:
        return self.bt_tick_child()


class AsSequence(Sequence):
    """Stands for a foreign control."""


class AsFallback(Fallback):
    """Stands for a foreign control whose name says that it tries one child after another."""


class StandInClasses:
    """Gives the loader the class for each element: its own, or a stand-in's."""

    def __init__(self, driver: Driver, modelled: ModelSubstitute, problems: Problems) -> None:
        self._driver = driver
        self._modelled = modelled
        self._problems = problems
        self._classes: dict[tuple[object, ...], type[Node]] = {}

    def __call__(self, element: Element, known: type[Node] | None) -> type[Node] | None:
        cls = self._class_meant(element, known)
        if cls is None or element.calls or (base := self._base_for(element, cls)) is None:
            return cls
        is_guessed = issubclass(cls, Modelled) and cls.bt_is_guessed
        is_kind_known = bool(element.kind) or not is_guessed
        declared = self._driver.declarations(element) if base is StandIn else {}
        key = (cls, base, element.type, is_kind_known, *declared.items())
        if key not in self._classes:
            members = {
                "bt_driver": self._driver,
                "bt_original": cls,
                "bt_is_kind_known": is_kind_known,
            }
            self._classes[key] = type(cls.__name__, (base,), members)
            _copy_declarations(cls, self._classes[key])
            if base is StandIn:
                _declare(self._classes[key], declared)
        return self._classes[key]

    def _class_meant(self, element: Element, known: type[Node] | None) -> type[Node] | None:
        """The class that the file means, or None to have the loader refuse the element."""
        if self._problems.is_tolerant:
            if element.calls and element.body is None and not element.children:
                return _as_a_leaf(element)
            return ForeignNodes(self._modelled, self._problems)(element, known)
        cls = self._modelled(element, known)
        if element.children or element.calls:
            # To guess a foreign parent's rule would prove another tree.
            return None if cls is None or issubclass(cls, Modelled) else cls
        if cls is None:
            return guessed_class(element)
        return cls

    def _base_for(self, element: Element, cls: type[Node]) -> type[Node] | None:
        """The kind of stand-in that takes the place of `cls`, or None if that runs as it is."""
        if issubclass(cls, Modelled):
            if cls.bt_kind == "Decorator":
                return PassThrough
            if cls.bt_kind == "Control":
                return AsFallback if _TRIES_IN_TURN.search(element.type) else AsSequence
            return StandIn
        if cls.bt_child_range != (0, 0):
            return None
        needs_robot = getattr(cls, "bt_needs_ros", False) or self._driver.declarations(element)
        if needs_robot or self._driver.replaces(element, cls):
            return ScriptedAsk if cls is Ask else StandIn
        return None


def _copy_declarations(original: type[Node], stand_in: type[Node]) -> None:
    """Copy each `ClassVar` and class method of `Node` and `Action`, so that none can be missed."""
    for declaring in (Node, Action):
        for name, annotation in declaring.__annotations__.items():
            is_declaration = "ClassVar" in str(annotation) and name not in _NOT_INHERITED
            if is_declaration and hasattr(original, name):
                setattr(stand_in, name, getattr(original, name))
        for name, member in vars(declaring).items():
            is_declaration = isinstance(member, classmethod) and name.startswith("bt_")
            if is_declaration and hasattr(original, name):
                setattr(stand_in, name, staticmethod(getattr(original, name)))


def _declare(stand_in: Any, declared: Mapping[str, str]) -> None:
    """Add what a file says of a leaf's effect on the robot."""
    if issubclass(stand_in.bt_original, Modelled):
        stand_in.bt_is_step = True
    for name, value in declared.items():
        setattr(stand_in, name, value)
    if "bt_motion" in declared:
        stand_in.bt_motion_with = staticmethod(lambda _: declared["bt_motion"])


def _as_a_leaf(call: Element) -> type[Node]:
    """A call to a tree that is not at hand becomes an unknown leaf, whose type is the ID."""
    call.type, call.calls = call.calls, ""
    call.attributes = call.without("_autoremap", "__shared_blackboard")
    return guessed_class(call)
