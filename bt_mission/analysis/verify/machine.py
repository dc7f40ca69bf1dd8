"""The harness as a state machine, in which one function makes every choice of a tick."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from bt_mission.analysis.facts import Facts, add_progress
from bt_mission.analysis.harness import LONG, Draws, Harness, Subject, is_users
from bt_mission.analysis.rules import (
    LOADED,
    PLACE,
    ROBOT_TERMS,
    LeafRules,
    Rules,
    leaves_called,
    rules_for,
    values_of,
)
from bt_mission.analysis.stand_ins import Answer, StandIn, may_skip
from bt_mission.analysis.verify.cells import Attribute, LimitReached
from bt_mission.analysis.verify.graph import Choice, Rest
from bt_mission.analysis.verify.outside import Outside, own_copy
from bt_mission.analysis.verify.readers import ANY_TEXT, Readers
from bt_mission.analysis.verify.states import States
from bt_mission.analysis.verify.values import Values
from bt_mission.engine.errors import ConfigError, InputError, TickError, UnknownValue
from bt_mission.engine.node import Node, Role
from bt_mission.engine.origins import is_shipped
from bt_mission.engine.ports import Port
from bt_mission.engine.status import FAILURE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.engine.store import EMPTY
from bt_mission.engine.tree import Tree
from bt_mission.loading.description import Element
from bt_mission.nodes.events import Ask

# A user's field that holds the present, once its tick is over.
_JUST_NOW = -1e-12
_MOST_OPTIONS = 10_000
_GO_ON = Choice((None,))
_ANSWERS = (SUCCESS, FAILURE, RUNNING)
# What the engine and py_trees keep on every node.
_ENGINES = {"feedback_message", "children", "child", "parent", "tree", "blackboard", "logger", "id"}


class Guide(Protocol):
    """Makes a run's choices: the search, or a story that repeats one of its runs."""

    def choose(self, choice: Choice, owner: Hashable) -> Any:
        """Give one of the options. Ways that come to one owner's choice in one state may merge."""


class Output(NamedTuple):
    """What a stand-in may write to a port on a success, and on other calls. EMPTY is nothing."""

    on_success: Choice
    otherwise: Choice


class Options(NamedTuple):
    """What one stand-in may do. `usual` are the answers that it has where no rule limits them."""

    usual: tuple[Status, ...]
    answers: Choice
    outputs: dict[str, Output]


class Machine(Harness):
    """The harness of `verify`, which goes on from whatever state its cells were given.

    A tick is all of its `phases` but the first, which only the first tick has. Its clock stands at
    zero, so a timer is either pending or has expired. Without `rules`, every event may come.
    """

    _guide: Guide

    def __init__(self, subject: Subject, rules: Rules | None, disturbances: Sequence[str]) -> None:
        self.has_rules = rules is not None
        rules = self.rules = rules or Rules()
        values = {key: each[0] for key, each in rules.inputs.items()} | rules.blackboard
        chance = CountableDraws(self._draw)
        super().__init__(
            subject, values, rules.leaves, rules.rules, is_tolerant=False, chance=chance
        )
        tree, facts = self.tree, self.facts
        # As `advance` gives it. It is also None where the search cannot go on.
        self.result: Status | None = RUNNING
        # The errors that some run has raised, one for each place in the files.
        self.errors: dict[str, TickError] = {}
        self._visible = sorted({LOADED, *(k for p in self.predicates.values() for k in p.keys)})
        self.readers = self._find_readers()
        self.values = Values(tree, facts, self.readers, self._choose)
        for name, given in rules.leaves.items():
            self._check_leaves(name, given)
        self.options: dict[Node, Options] = {leaf: self._options(leaf) for leaf in self.stand_ins}
        # A fair run leaves none of these running for ever.
        self._actions = {facts.watch(node) for node in (*self.stand_ins, *tree.askers)}
        for action in self._actions:
            facts.of(action.node, "started")
            facts.of(action.node, "running")
        self.kept_places = KeptPlaces(tree, facts)
        for node in tree.nodes:
            if node.parent is not None and node.parent.bt_role(node) is Role.HANDLER:
                node.bt_tick = self._meeting_after(node, node.bt_tick)  # type: ignore[method-assign]
        self.handled = sorted({event for node in tree.listeners for event in node.bt_events()})
        self._starts: dict[str, Choice] = {}
        changing = self._list_inputs(subject)
        self.outside = Outside(self, self._events(), changing, disturbances, self._choose)
        self.phases = self._phases(disturbances)
        self.values.adapt_ports()
        self._set_up()
        self._undeclared = UndeclaredState(tree)
        self.states = States(tree, facts, self.readers, scripts_choose=bool(self.values.advice))
        self.states.cells.track(self, [Attribute("ending"), Attribute("result")])

    def _meeting_after(self, node: Node, tick: Callable[[], Status]) -> Callable[[], Status]:
        """Let the ways meet where a handler ends, so that it is searched apart from the body."""

        def tick_and_meet() -> Status:
            status = tick()
            if status is not RUNNING:
                self.states.forget_failures()
                self._guide.choose(_GO_ON, (node, status))
            return status

        return tick_and_meet

    def _find_readers(self) -> Readers:
        readers, board = Readers(self.tree), self.tree.blackboard
        predicates = (*self.predicates.values(), *self.names.requirements.values())
        keys = {key for predicate in predicates for key in predicate.keys}
        readers.add_deciding(keys.difference(ROBOT_TERMS), board)
        for script in self.names.scripts:
            readers.add_script(script, board)
        readers.finish(places_decide=PLACE in keys)
        return readers

    def _list_inputs(self, subject: Subject) -> dict[str, tuple[Any, ...]]:
        """Note the values that keys can start with, and give those that can come at any time."""
        changing, board = dict(self.rules.inputs), self.tree.blackboard
        live, stated = subject.presets.live, {*self.rules.blackboard, *subject.inputs}
        for name in self.tree.bt_model:
            if name not in self.inputs.ports or name in live:
                continue
            if name in changing and name not in subject.inputs:
                listed = (self.inputs.first_values({name: each}) for each in changing.pop(name))
                self._starts[name] = Choice(tuple(values[name] for values in listed))
            elif name not in stated:
                self._starts[name] = Choice(tuple(self.values.of_input(name, self.inputs)))
        for name in sorted(set(live) - changing.keys()):
            if (entry := board.find(name)) is None or not self.readers.is_read(entry):
                continue
            first = self.first_values.get(name)
            values = tuple(self.values.of_key(name, first, ANY_TEXT if first is None else first))
            if name not in stated:
                self._starts[name] = Choice(values)
            if self.readers.decides(entry) and name not in subject.presets.kept:
                changing[name] = values[-1:]
        return changing

    def has_choice_of(self, key: str) -> bool:
        """Whether runs start with different values for this key."""
        return len(self._starts[key].options) > 1

    def _events(self) -> dict[str, tuple[Any, ...]]:
        if self.has_rules:
            return self.rules.events
        advice = "List the payloads of '{}' under 'events', in a rules file."
        return {event: (self.values.unlisted(advice.format(event)),) for event in self.handled}

    def _phases(self, disturbances: Sequence[str]) -> list[Callable[[], None]]:
        phases = [self._begin, self.outside.act]
        if disturbances:
            phases.append(self.outside.disturb)
        if "preempt" in disturbances and self.tree.interruption_bars:
            phases.append(self.outside.keep_job_waiting)
        return [*phases, self._tick, self._condense]

    def _set_up(self) -> None:
        try:
            self.tree.bt_set_up(self.robot)
        except TickError as error:
            raise InputError(f"{error.message}, in its setup", error.source) from None

    def _check_leaves(self, name: str, given: LeafRules) -> None:
        self.check_outputs(name, given.outputs, given.source)
        leaves = leaves_called(name, self.tree, given.source)
        if given.replaces_the_leaf and any(isinstance(leaf, Ask) for leaf in leaves):
            problem = f"'{name}' is an Ask, which is tried with each of its choices and its timeout"
            raise ConfigError(f"{problem}; it takes no answers, outputs or chance", given.source)

    def _options(self, leaf: StandIn) -> Options:
        given = rules_for(leaf.name, leaf.bt_type, self.rules.leaves)
        possible = (SUCCESS, FAILURE) if leaf.bt_kind == "Condition" else _ANSWERS
        usual = leaf.bt_answers or ((*possible, SKIPPED) if may_skip(leaf) else possible)
        answers = tuple(each for each in (*possible, SKIPPED) if each in (given.answers or usual))
        if not answers or not set(given.answers).issubset(answers):
            raise ConfigError(f"{leaf.bt_label} is a condition, which never runs", given.source)
        leaf.bt_expect(can_run=RUNNING in answers)
        chances = {} if given.chance is None else {SUCCESS: given.chance, FAILURE: 1 - given.chance}
        decides = not chances and SUCCESS in answers and FAILURE in answers
        choice = Choice(answers, tuple(map(chances.get, answers)), decides)
        return Options(usual, choice, dict(self._outputs(leaf, given)))

    def _outputs(self, leaf: StandIn, given: LeafRules) -> Iterator[tuple[str, Output]]:
        for port, entry in leaf.bt_entries.items():
            if port.direction == "input" or not entry.key:
                continue
            is_read = any(map(self.readers.is_read, entry.origins))
            if values := given.outputs.get(port.name):
                otherwise = (EMPTY, *values) if is_read else (EMPTY,)
                yield port.name, Output(Choice(values), Choice(otherwise))
            elif values is None and is_read and not self._is_own_target(leaf, port):
                values = self.values.of_output(leaf, port)
                maybe = Choice((EMPTY, *values))
                yield (
                    port.name,
                    Output(Choice(values) if port.direction == "output" else maybe, maybe),
                )

    def _is_own_target(self, leaf: StandIn, port: Port[Any]) -> bool:
        """An unknown leaf's ports have no direction, but the first of a drive is its target."""
        is_first = leaf.bt_entries[port] in leaf.bt_destination_entries()[:1]
        return is_first and getattr(leaf.bt_original, "bt_is_guessed", False)

    def replaces(self, element: Element, cls: type[Node]) -> bool:
        """Only shipped leaves run their own code, and only if the rules do not answer for them."""
        if cls is Ask:
            return False
        given = rules_for(element.label, element.type, self.rules.leaves)
        return given.replaces_the_leaf or not is_shipped(cls)

    def note_start(self, leaf: Node) -> None:
        """In a proof, a stand-in reads no input."""

    def note_error(self, error: TickError) -> None:
        place = str(error).partition(": ")[0]
        self.facts.seen |= self.facts.bit("error", place)
        if self.facts.observer is None:
            self.errors.setdefault(place, error)
        else:
            # A story has the real values in its message.
            self.errors[place] = error
            self.facts.observer.on_remark(error.source, f"error: {error.message}")

    def answer(self, leaf: Node) -> Answer:
        _, answers, ports = self.options[leaf]
        status, outputs = self._choose(answers, leaf), {}
        if status is SUCCESS and leaf.bt_releases:
            self._check_release(leaf)
        for port, output in ports.items():
            value = self._choose(output.on_success if status is SUCCESS else output.otherwise)
            if value is not EMPTY:
                outputs[port] = value
        if self.facts.observer is not None:
            self.facts.observer.on_answer(leaf, status, outputs)
        return status, {port: own_copy(value) for port, value in outputs.items()}

    def answer_way_back(self, leaf: Node) -> Status:
        status: Status = self._choose(self.options[leaf].answers, leaf)
        if self.facts.observer is not None:
            self.facts.observer.on_answer(leaf, status, None)
        return status

    def _draw(self, weights: Sequence[float]) -> int:
        if len(weights) > _MOST_OPTIONS:
            raise LimitReached(f"a node draws one of {len(weights):,} values")
        options, total = tuple(n for n, weight in enumerate(weights) if weight), sum(weights)
        number: int = self._choose(Choice(options, tuple(weights[n] / total for n in options)))
        if self.facts.observer is not None:
            self.facts.observer.on_draw(number)
        return number

    def _choose(self, choice: Choice, owner: Hashable = None) -> Any:
        return self._guide.choose(choice, owner) if len(choice.options) > 1 else choice.options[0]

    def _check_release(self, leaf: Node) -> None:
        """See `("drops", leaf)` unless the robot is at the load's origin or the leaf's place."""
        robot = self.tree.robot
        load = robot.taken.get(leaf.bt_releases)
        if load is None or (load.origin is None and robot.last_motion is None):
            return
        is_put_back = load.origin is not None and load.origin.is_same(robot.place)
        if not is_put_back and not self.tree.steps.by_leaf[leaf].is_at_own_place():
            self.facts.seen |= self.facts.bit("drops", leaf)

    def run_phase(self, number: int, guide: Guide) -> None:
        """Run one of the `phases`. The guide makes every choice."""
        self._guide = guide
        try:
            self.phases[number]()
        except UnknownValue as unknown:
            self.values.note_guess(unknown.value)
            self.facts.seen |= self.facts.bit("stuck")
            self.result = None

    def _begin(self) -> None:
        self.facts.seen |= self.facts.bit("tree", "started")
        values = {key: self._choose(choice) for key, choice in self._starts.items()}
        if self.facts.observer is not None:
            self.facts.observer.on_start(values)
        self.write({key: own_copy(value) for key, value in values.items()})

    def _tick(self) -> None:
        if self.result is None:
            return
        result = self.result = self.advance()
        self.tree.bt_wants_interruption = False
        if result is FAILURE:
            self.facts.seen |= self.kept_places.left_at_end()
        self._undeclared.check()

    def _condense(self) -> None:
        """Make equal whatever differs only in how long ago, or how often, it happened."""
        self.states.condense()
        for timer in self.timers.pending():
            if timer.time not in (LONG, _JUST_NOW):
                self.facts.seen |= self.facts.bit("timer", timer.name)
                timer.move(LONG if timer.time > 0 else _JUST_NOW)

    def rest(self) -> Rest:
        """What rules can see of the present state, between two ticks."""
        values = values_of(self.tree, self._visible)
        return Rest(self.result, self.facts.at_end(self.result), self._under_way(), values)

    def _under_way(self) -> int:
        """The running actions, drives back and timers, each as the fact that it starts anew."""
        facts, steps = self.facts, self.tree.steps.by_leaf.values()
        timers = (facts.bit("timer", timer.name) for timer in self.timers.pending())
        drives = (facts.bit("way back", step.node) for step in steps if step.way_back is not None)
        nodes = (each.node for each in facts.running() if each in self._actions)
        return sum(timers) + sum(drives) + sum(facts.bit(node, "started") for node in nodes)


class KeptPlaces:
    """Notices a node that starts from the place at which a failed run left it.

    The fact `("skips", node)` is seen at such a start.
    """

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
                    if self._facts.observer is not None:
                        remark = f"{keeper.bt_label} passes over {place}"
                        self._facts.observer.on_remark(keeper.bt_source, remark)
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


class CountableDraws(Draws):
    """Random choices that are all left to the search, which cannot try every real number."""

    def random(self) -> float:
        raise LimitReached(
            "a node draws a real number, which has too many values; use tree.random.choices"
        )

    def getrandbits(self, bits: int, /) -> int:
        return self._randbelow(1 << bits)

    # Or `Random` would give this subclass one that is built on `getrandbits`.
    _randbelow = Draws._randbelow


class UndeclaredState:
    """Notices a user's Control or Decorator that has a state which no snapshot holds."""

    def __init__(self, tree: Tree) -> None:
        self._at_first = {node: _undeclared(node) for node in tree.nodes if is_users(node)}

    def check(self) -> None:
        """Raise LimitReached if such a state has changed."""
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
