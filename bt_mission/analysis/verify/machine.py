"""The harness as a state machine, in which one function makes every choice of a tick."""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, ClassVar

from bt_mission.analysis.facts import Facts, add_progress, keeps_result
from bt_mission.analysis.harness import LONG, Draws, is_users
from bt_mission.analysis.rules import Claim, Leaf, Rules, give_effects, given_for, leaves_called
from bt_mission.analysis.verify.graph import Choice, Choose
from bt_mission.analysis.verify.outside import Outside
from bt_mission.analysis.verify.states import LimitReached, States
from bt_mission.engine.clock import ManualClock
from bt_mission.engine.errors import ConfigError, InputError, TickError, suggest
from bt_mission.engine.leaves import Action
from bt_mission.engine.node import Node
from bt_mission.engine.origins import is_shipped
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Status
from bt_mission.engine.store import EMPTY, Entry, FieldEntry
from bt_mission.engine.tree import Tree
from bt_mission.loading.factory import BaseFactory, Reading
from bt_mission.loading.fit import is_a_namesake
from bt_mission.loading.keys import keys_of
from bt_mission.loading.mission_ports import declared_defaults
from bt_mission.loading.models import Modelled, guessed_class
from bt_mission.loading.rules import Substitute
from bt_mission.loading.substitutes import ModelSubstitute
from bt_mission.nodes.events import Ask
from bt_mission.parsing.description import Description, Element, NodeModel
from bt_mission.parsing.problems import Problems, quoted

# A user's field that holds the present, once its tick is over.
_JUST_NOW = -1e-12
_MOST_OPTIONS = 10_000


@dataclass(frozen=True)
class Subject:
    """What is verified. Without `rules`, every event that the tree handles may come."""

    factory: BaseFactory
    read: Reading
    rules: Rules | None = None
    models: Mapping[str, NodeModel] = field(default_factory=dict)
    main_tree: str = ""
    # The rules' own values go over `defaults`, and `inputs` over those.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, Any] = field(default_factory=dict)
    pauses: bool = False
    restarts: bool = False


class Machine:
    """Its clock stands at zero, so a timer is either pending or has expired."""

    choose: Choose

    def __init__(self, subject: Subject) -> None:
        rules = self.rules = subject.rules or Rules()

        def stand_ins(description: Description, problems: Problems) -> StandInClasses:
            modelled = ModelSubstitute(subject.factory, subject.models, description, problems)
            return StandInClasses(modelled, rules.leaves)

        create = subject.factory.bt_create
        tree = self.tree = create(subject.read, subject.main_tree, ManualClock(), 0, stand_ins)
        first = {key: values[0] for key, values in rules.inputs.items()}
        given = {**subject.defaults, **first, **rules.blackboard, **subject.inputs}
        self.values = declared_defaults(tree) | given
        tree.blackboard.update(self.values)
        tree.random = CountableDraws(self._draw)
        self.tell_draw: Callable[[int], None] | None = None
        self.facts = Facts(tree)
        self.stand_ins = [node for node in tree.nodes if isinstance(node, StandIn)]
        self._give_answers()
        # A fair run leaves none of these running for ever.
        self.actions = {self.facts.watch(node) for node in (*self.stand_ins, *tree.askers)}
        self.names = give_effects(tree, self.facts, rules.leaves)
        self.claims = {
            text: Claim(text, self.names, rule.source)
            for rule in rules.rules.values()
            for text in (rule.never, rule.possible, rule.after, rule.eventually)
            if text
        }
        give_spoken_outputs(tree, self.stand_ins, self.names.read)
        self.memory = Memory(tree, self.facts)
        self.handled = sorted({event for node in tree.listeners for event in node.bt_events()})
        everything = dict.fromkeys(self.handled, (ANY_TEXT,))
        stops = ("pause",) * subject.pauses + ("restart",) * subject.restarts
        events = everything if subject.rules is None else rules.events
        self.outside = Outside(tree, self.facts, events, rules.inputs, stops, self._choose)
        self._users = UsersNodes(tree)
        self._condensing = [n for n in tree.nodes if type(n).bt_condense is not Node.bt_condense]
        self.outcomes: set[tuple[Node, Status]] = set()
        tree.report = lambda node: self.outcomes.add((node, node.bt_outcome))  # type: ignore[method-assign]
        self.states = States(tree)
        self._condense()
        self.start = self.states.take()

    def _give_answers(self) -> None:
        for name, given in self.rules.leaves.items():
            check_outputs(name, given, leaves_called(name, self.tree, given.source))
        for leaf in self.stand_ins:
            given = given_for(leaf.name, leaf.bt_type, self.rules.leaves) or Leaf()
            leaf.bt_take_part(given, self._choose)

    def _choose(self, choice: Choice, leaf: Node | None) -> Any:
        return self.choose(choice, leaf) if len(choice.options) > 1 else choice.options[0]

    def _draw(self, weights: Sequence[float]) -> int:
        if len(weights) > _MOST_OPTIONS:
            raise LimitReached(f"a node draws one of {len(weights):,} values")
        options, total = tuple(n for n, weight in enumerate(weights) if weight), sum(weights)
        number: int = self._choose(
            Choice(options, tuple(weights[n] / total for n in options)), None
        )
        if self.tell_draw is not None:
            self.tell_draw(number)
        return number

    def step(self, before_tick: Callable[[bool], None] | None) -> Status | TickError:
        """What comes from outside, of which `before_tick` learns, and then a tick.

        Without `before_tick`, nothing comes.
        """
        result: Status | TickError
        try:
            if before_tick is not None:
                before_tick(self.outside.act())
            self.states.present = None
            result = self.tree.tick()
        except TickError as error:
            result = error
        if result is FAILURE:
            self.facts.seen |= self.memory.left_at_end()
        self._users.check()
        self._condense()
        return result

    def _condense(self) -> None:
        """Make equal whatever differs only in how long ago, or how often, it happened."""
        for node in self._condensing:
            node.bt_condense()
        store = self.tree.blackboard.store
        for entry, (time, writes, fallback) in list(store.expiring.items()):
            del store.expiring[entry]
            if writes == entry.writes:
                store.expiring[entry] = time, 0, fallback
        for board in store.boards:
            for entry in board.local.values():
                entry.writes = 0
        for timer in self.outside.timers.pending():
            if timer.time not in (LONG, _JUST_NOW):
                self.facts.seen |= self.facts.bit("timer", timer.name)
                timer.move(LONG if timer.time > 0 else _JUST_NOW)

    def under_way(self) -> int:
        """The running actions and pending timers, each as the fact that it starts anew."""
        timers = (self.facts.bit("timer", timer.name) for timer in self.outside.timers.pending())
        actions = (each.bits["started"] for each in self.facts.running() if each in self.actions)
        return sum(timers) | sum(actions)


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


ANY_TEXT = "something"


def _said_by(speaker: Action) -> set[Entry]:
    """No string can stand for a value of which a field is read."""
    ports = speaker.bt_ports.items()
    filled = (k for name, port in ports for k in port.keys_filled(speaker.bt_attributes.get(name)))
    sources = (*speaker.bt_entries.values(), *map(speaker.blackboard.source, filled))
    return {source for source in sources if not isinstance(source, FieldEntry)}


def give_spoken_outputs(tree: Tree, stand_ins: list[StandIn], read: Collection[str]) -> None:
    """Without a value SaySomething would fail. `read` are the root's keys that the rules read."""
    real = [node for node in tree.nodes if not isinstance(node, StandIn)]
    # The only Action that runs its own code is one that speaks.
    speakers = [node for node in real if isinstance(node, Action)]
    said: dict[Node, set[Entry]] = {node: _said_by(node) for node in speakers}
    spoken = {entry for each in said.values() for entry in each if entry.value is EMPTY}
    if not spoken:
        return
    spoken -= {tree.blackboard.find(key) for key in read}
    for node in real:
        for key in set[str]().union(*keys_of(node)):
            source = node.blackboard.source(key)
            if source not in said.get(node, ()):
                spoken -= {*source.origins}
    for leaf in stand_ins:
        for port, entry in leaf.bt_entries.items():
            if entry in spoken and port.direction != "input":
                leaf.bt_outputs.setdefault(port.name, Choice((ANY_TEXT,)))


class Memory:
    """The fact `("skips", node)` is seen at such a start."""

    def __init__(self, tree: Tree, facts: Facts) -> None:
        self.keepers: list[Any] = [
            node for node in tree.nodes if type(node).bt_kept_place is not Node.bt_kept_place
        ]
        self.skipped: dict[Node, str] = {}
        self._facts = facts
        below: dict[Node, list[Node]] = {}
        for keeper in self.keepers:
            add_progress(keeper, "bt_left_by_failure")
            self._notice_starts(keeper)
            for node in (keeper, *keeper.bt_ancestors()):
                below.setdefault(node, []).append(keeper)
        for node, keepers in below.items():
            _notice_failures(node, keepers)

    def _notice_starts(self, keeper: Any) -> None:
        tick, skips = keeper.bt_tick, self._facts.bit("skips", keeper)

        def starting_tick() -> Status:
            if keeper.bt_left_by_failure:
                keeper.bt_left_by_failure = False
                if place := keeper.bt_kept_place():
                    self._facts.seen |= skips
                    self.skipped[keeper] = place
                    if self._facts.tell is not None:
                        self._facts.tell(keeper, f"{keeper.bt_label} passes over {place}")
            return tick()  # type: ignore[no-any-return]

        keeper.bt_tick = starting_tick

    def left_at_end(self) -> int:
        """The facts `("left", node)`, for the places that outlast a mission which has failed."""
        left = {node: place for node in self.keepers if (place := node.bt_kept_place())}
        self.skipped |= left
        return sum(self._facts.bit("left", node) for node in left)


def _notice_failures(node: Any, keepers: list[Any]) -> None:
    tick = node.bt_tick

    def failing_tick() -> Status:
        status: Status = tick()
        if status is FAILURE:
            for keeper in keepers:
                keeper.bt_left_by_failure = bool(keeper.bt_kept_place())
        return status

    node.bt_tick = failing_tick


_ENGINES = {"feedback_message", "children", "child", "parent", "tree", "blackboard", "logger", "id"}


class CountableDraws(Draws):
    def random(self) -> float:
        raise LimitReached(
            "a node draws a real number, which has too many values; use tree.random.choices"
        )

    def getrandbits(self, bits: int, /) -> int:
        return self._randbelow(1 << bits)

    # Or `Random` would give this subclass one that is built on `getrandbits`.
    _randbelow = Draws._randbelow


class UsersNodes:
    def __init__(self, tree: Tree) -> None:
        nodes = [node for node in tree.nodes if is_users(node)]
        for node in nodes:
            try:
                node.setup()
            except Exception as error:
                problem = f"{node.bt_label}: {type(error).__name__}: {error}, in its setup"
                raise InputError(problem, node.bt_source) from None
        self._at_first = {node: _undeclared(node) for node in nodes}

    def check(self) -> None:
        for node, at_first in self._at_first.items():
            for name, value in _undeclared(node).items():
                if value != at_first.get(name, repr(getattr(type(node), name, self))):
                    raise LimitReached(
                        f"{node.bt_source}: {node.bt_label} changes its '{name}', "
                        "which is in neither its progress_fields nor its deadline_fields"
                    )


def _undeclared(node: Node) -> dict[str, Any]:
    known = {*_ENGINES, *node.bt_progress, *node.bt_deadlines}
    own = (name for name in vars(node) if name not in known and not name.startswith("bt_"))
    return {name: repr(getattr(node, name)) for name in own}
