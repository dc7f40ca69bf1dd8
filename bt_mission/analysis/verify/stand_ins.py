"""The leaves that answer whatever the search chooses, in the place of those that cannot be run."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any, ClassVar

from bt_mission.analysis.dry_run.facts import keeps_result
from bt_mission.analysis.dry_run.scenario import given_for
from bt_mission.analysis.verify.choices import Choice, Choose
from bt_mission.analysis.verify.rules import Leaf
from bt_mission.engine.errors import ConfigError, suggest
from bt_mission.engine.leaves import Action
from bt_mission.engine.node import Node
from bt_mission.engine.origins import is_shipped
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Status
from bt_mission.loading.fit import is_a_namesake
from bt_mission.loading.models import Modelled, guessed_class
from bt_mission.loading.rules import Substitute
from bt_mission.nodes.events import Ask
from bt_mission.parsing.description import Element
from bt_mission.parsing.problems import quoted

ANSWERS = (SUCCESS, FAILURE, RUNNING)


class StandIn(Action):
    bt_progress = ("bt_suspended",)
    bt_original: ClassVar[type[Node]]
    # Whether nothing says if it is an action or a condition.
    bt_is_guessed: ClassVar[bool]

    bt_choose: Choose
    bt_tell: Callable[["StandIn", Status, dict[str, Any]], None] | None = None

    def bt_take_part(self, given: Leaf, choose: Choose) -> None:
        can = ANSWERS[:2] if self.bt_kind == "Condition" else ANSWERS
        self.bt_usual = self.bt_original.bt_answers or can
        answers = tuple(each for each in can if each in (given.answers or self.bt_usual))
        if not answers or (RUNNING in given.answers and RUNNING not in can):
            raise ConfigError(f"{self.bt_label} is a condition, which never runs", given.source)
        chances = {} if given.chance is None else {SUCCESS: given.chance, FAILURE: 1 - given.chance}
        decides = not chances and SUCCESS in answers and FAILURE in answers
        self.bt_choice = Choice(answers, tuple(map(chances.get, answers)), decides)
        self.bt_outputs = {port: Choice(values) for port, values in given.outputs.items()}
        self.bt_choose = choose
        if self.bt_is_guessed:
            self.bt_keeps_result = RUNNING in answers
        elif issubclass(self.bt_original, Modelled):
            self.bt_keeps_result = self.bt_kind == "Action"
        else:
            self.bt_keeps_result = keeps_result(self.bt_original)

    def on_start(self) -> Status:
        status: Status = self.bt_choose(self.bt_choice, self)
        outputs = {}
        if status is SUCCESS:
            for port, choice in self.bt_outputs.items():
                if port in self.bt_ports:
                    outputs[port] = self.bt_choose(choice, None)
                    self.bt_entries[self.bt_ports[port]].write(deepcopy(outputs[port]))
        if self.bt_tell is not None:
            self.bt_tell(self, status, outputs)
        return self.fail("its scripted outcome is FAILURE") if status is FAILURE else status

    on_running = on_start

    def bt_tick(self) -> Status:
        if not self.bt_keeps_result and self.bt_state is not RUNNING:
            self.bt_state = IDLE
        return super().bt_tick()

    def bt_restored(self) -> None:
        """Unlike a real action, it goes on where it was."""


def check_outputs(name: str, given: Leaf, leaves: list[Node]) -> None:
    ports = {p.name for leaf in leaves for p in leaf.bt_ports.values() if p.direction != "input"}
    for port in given.outputs.keys() - ports:
        problem = f"'{name}' has no output {quoted(port)}.{suggest(port, ports)}"
        raise ConfigError(problem, given.source)
    if given.replaces_the_leaf and any(isinstance(leaf, Ask) for leaf in leaves):
        problem = f"'{name}' is an Ask, which is tried with each of its choices and its timeout"
        raise ConfigError(f"{problem}; it takes no answers, outputs or chance", given.source)


class StandInClasses:
    """Only the shipped leaves that need no robot run their own code."""

    def __init__(self, modelled: Substitute, leaves: Mapping[str, Leaf]) -> None:
        self._modelled = modelled
        self._leaves = leaves
        self._classes: dict[Any, type[Node]] = {}

    def __call__(self, element: Element, cls: type[Node] | None) -> type[Node] | None:
        cls = self._modelled(element, cls)
        if element.children or element.calls:
            # To let a foreign parent pass its child's result on would prove another tree.
            return None if cls is not None and issubclass(cls, Modelled) else cls
        if cls is None or is_a_namesake(element, cls):
            shape = (element.type, element.kind, *element.attributes)
            if shape not in self._classes:
                self._classes[shape] = _derive(guessed_class(element), not element.kind)
            return self._classes[shape]
        if cls.bt_child_range != (0, 0) or cls is Ask or self._runs_itself(element, cls):
            return cls
        if cls not in self._classes:
            self._classes[cls] = _derive(cls, False)
        return self._classes[cls]

    def _runs_itself(self, element: Element, cls: type[Node]) -> bool:
        given = given_for(element.label, element.type, self._leaves)
        if given is not None and given.replaces_the_leaf:
            return False
        return is_shipped(cls) and not getattr(cls, "bt_needs_ros", False)


def _derive(cls: type[Node], is_guessed: bool) -> type[Node]:
    members = {"bt_kind": cls.bt_kind, "bt_original": cls, "bt_is_guessed": is_guessed}
    declared = {name: staticmethod(getattr(cls, name)) for name in ("bt_check", "bt_server")}
    derived: Any = type(cls.__name__, (StandIn,), members | declared)
    derived.bt_ports = cls.bt_ports
    return derived  # type: ignore[no-any-return]
