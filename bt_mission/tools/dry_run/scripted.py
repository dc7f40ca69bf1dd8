"""The classes that a dry run puts in the place of a tree's leaves."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from bt_mission.engine.leaves import Action
from bt_mission.engine.node import DecoratorNode, Node
from bt_mission.engine.status import FAILURE, RUNNING, SUCCESS, Status
from bt_mission.loading.models import Modelled, guessed_class, is_a_namesake
from bt_mission.loading.rules import Substitute
from bt_mission.nodes.questions import Ask
from bt_mission.parsing.description import Element
from bt_mission.tools.dry_run.answers import ScriptedAsk
from bt_mission.tools.dry_run.scenario import LeafScript, given_for

Record = Callable[[Node, str], None]
"""Takes a leaf, and the name of its result or HALTED."""

HALTED = "HALTED"


class Scripted(Action):
    """Answers from its script; without one, it succeeds."""

    bt_scripts: ClassVar[Mapping[str, LeafScript]]

    @property
    def bt_script(self) -> LeafScript | None:
        return given_for(self.name, self.bt_type, self.bt_scripts)

    @property
    def bt_keeps_result(self) -> bool:
        return self.bt_script is not None and self.bt_script.keeps_result

    def on_start(self) -> Status:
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

    on_running = on_start

    def bt_tick(self) -> Status:
        # It may stand for a condition, which is asked again without being reset.
        if self.bt_state is not RUNNING and not self.bt_keeps_result:
            self.bt_reset()
        return super().bt_tick()


class PassThrough(DecoratorNode):
    """Stands for a foreign decorator."""

    def bt_step(self) -> Status:
        return self.bt_tick_child()


class _Traced(Node):
    bt_record: ClassVar[Record]
    bt_was_running = False

    def bt_tick(self) -> Status:
        if self.bt_state in (SUCCESS, FAILURE) and getattr(self, "bt_keeps_result", False):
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
    return isinstance(leaf, _Traced) and leaf.bt_was_running


class ScriptedClasses:
    """Scripts the leaves that are unknown, need ROS or have a script; traces every leaf."""

    def __init__(
        self,
        modelled: Substitute,
        scripts: Mapping[str, LeafScript],
        record: Record,
        answer_is_due: Callable[[], bool],
    ) -> None:
        self._answer_is_due = answer_is_due
        self.namesakes: list[Element] = []
        self._modelled = modelled
        self._scripts = scripts
        self._record = record
        self._classes: dict[tuple[type[Node], bool], type[Node]] = {}
        self._guessed: dict[tuple[str, ...], type[Node]] = {}

    def __call__(self, element: Element, cls: type[Node] | None) -> type[Node] | None:
        cls = self._modelled(element, cls)
        if cls is not None and not element.children and is_a_namesake(element, cls):
            self.namesakes.append(element)
            cls = None
        if cls is None and not element.children:
            shape = (element.type, *element.attributes)
            cls = self._guessed[shape] = self._guessed.get(shape) or guessed_class(element)
        if cls is None or element.calls:
            return cls
        is_foreign = issubclass(cls, Modelled)
        if cls.bt_child_range != (0, 0) and not (is_foreign and cls.bt_kind == "Decorator"):
            return None if is_foreign else cls
        is_named = given_for(element.label, element.type, self._scripts) is not None
        key = (cls, is_foreign or is_named or getattr(cls, "bt_needs_ros", False))
        if key not in self._classes:
            self._classes[key] = self._derive(*key)
        return self._classes[key]

    def _derive(self, cls: type[Node], is_scripted: bool) -> type[Node]:
        members: dict[str, Any] = {"bt_record": staticmethod(self._record)}
        if cls is Ask:
            members["bt_answer_is_due"] = staticmethod(self._answer_is_due)
            return type("Ask", (_Traced, ScriptedAsk), members | {"bt_scripts": self._scripts})
        if not is_scripted:
            return type(cls.__name__, (_Traced, cls), members)
        members |= {"bt_kind": cls.bt_kind, "bt_scripts": self._scripts}
        members["bt_check"] = staticmethod(cls.bt_check)
        bases = (PassThrough,) if cls.bt_kind == "Decorator" else (_Traced, Scripted)
        derived: Any = type(cls.__name__, bases, members)
        derived.bt_ports = cls.bt_ports
        return derived  # type: ignore[no-any-return]
