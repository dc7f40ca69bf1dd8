"""The harness as a state machine, in which one function makes every choice of a tick."""

from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, Protocol

from bt_mission.analysis.facts import Facts, add_progress
from bt_mission.analysis.harness import LONG, Draws, Harness, Subject, is_users
from bt_mission.analysis.rules import LeafRules, Rules, given_for, leaves_called
from bt_mission.analysis.stand_ins import Answer, StandIn
from bt_mission.analysis.verify.graph import Choice
from bt_mission.analysis.verify.outside import Outside
from bt_mission.analysis.verify.states import LimitReached, States
from bt_mission.engine.errors import ConfigError, InputError, TickError
from bt_mission.engine.leaves import Action
from bt_mission.engine.node import Node
from bt_mission.engine.origins import is_shipped
from bt_mission.engine.status import FAILURE, RUNNING, SUCCESS, Status
from bt_mission.engine.store import EMPTY, Entry, FieldEntry
from bt_mission.engine.tree import Tree
from bt_mission.loading.description import Element
from bt_mission.loading.keys import keys_of
from bt_mission.nodes.events import Ask

# A user's field that holds the present, once its tick is over.
_JUST_NOW = -1e-12
_MOST_OPTIONS = 10_000
_ANSWERS = (SUCCESS, FAILURE, RUNNING)
_ANY_TEXT = "something"
# What the engine and py_trees keep on every node.
_ENGINES = {"feedback_message", "children", "child", "parent", "tree", "blackboard", "logger", "id"}


class Guide(Protocol):
    """Makes the choices of one step: the search, or a story that repeats one of its runs."""

    def choose(self, choice: Choice, leaf: Node | None) -> Any:
        """Give one of the options. With a leaf, paths that come to it in one state may merge."""

    def before_tick(self, has_changed: bool) -> None:
        """All that comes from outside has come, and the tick is next."""


class Options(NamedTuple):
    """What one stand-in may do. `usual` are the answers that it has where no rule limits them."""

    usual: tuple[Status, ...]
    answers: Choice
    outputs: dict[str, Choice]


class Machine(Harness):
    """The harness of `verify`, which takes one step from whatever state it was given.

    Its clock stands at zero, so a timer is either pending or has expired. Without `rules`, every
    event that the tree handles may come.
    """

    _guide: Guide

    def __init__(self, subject: Subject, rules: Rules | None, disturbances: Sequence[str]) -> None:
        self.has_rules = rules is not None
        rules = self.rules = rules or Rules()
        values = {key: each[0] for key, each in rules.inputs.items()} | rules.blackboard
        super().__init__(subject, values, rules.leaves, rules.rules, is_tolerant=False)
        for key, each in rules.inputs.items():
            for value in each if key in self.tree.bt_model else ():
                self.inputs.first_values({**values, **subject.inputs, key: value})
        tree = self.tree
        tree.random = CountableDraws(self.draw)
        for name, given in rules.leaves.items():
            self._check_leaves(name, given)
        self.options: dict[Node, Options] = {leaf: self._options(leaf) for leaf in self.stand_ins}
        for leaf, port in _outputs_only_said(tree, self.stand_ins, self.names.read):
            self.options[leaf].outputs.setdefault(port, Choice((_ANY_TEXT,)))
        # A fair run leaves none of these running for ever.
        self._actions = {self.facts.watch(node) for node in (*self.stand_ins, *tree.askers)}
        for action in self._actions:
            self.facts.of(action.node, "started")
            self.facts.of(action.node, "running")
        self.kept_places = KeptPlaces(tree, self.facts)
        self.handled = sorted({event for node in tree.listeners for event in node.bt_events()})
        events = rules.events if self.has_rules else dict.fromkeys(self.handled, (_ANY_TEXT,))
        self.outside = Outside(self, events, rules.inputs, disturbances, self._choose)
        self._undeclared = UndeclaredState(tree)
        self._condensing = [n for n in tree.nodes if type(n).bt_condense is not Node.bt_condense]
        self.outcomes: set[tuple[Node, Status]] = set()
        # In the place of an observer, for which the engine would also work out marks and reasons.
        tree.report = lambda node: self.outcomes.add((node, node.bt_outcome))  # type: ignore[method-assign]
        self.states = States(tree)
        self._condense()
        self.start = self.states.take()

    def _check_leaves(self, name: str, given: LeafRules) -> None:
        self.check_outputs(name, given.outputs, given.source)
        leaves = leaves_called(name, self.tree, given.source)
        if given.replaces_the_leaf and any(isinstance(leaf, Ask) for leaf in leaves):
            problem = f"'{name}' is an Ask, which is tried with each of its choices and its timeout"
            raise ConfigError(f"{problem}; it takes no answers, outputs or chance", given.source)

    def _options(self, leaf: StandIn) -> Options:
        given = given_for(leaf.name, leaf.bt_type, self.rules.leaves) or LeafRules()
        possible = (SUCCESS, FAILURE) if leaf.bt_kind == "Condition" else _ANSWERS
        usual = leaf.bt_answers or possible
        answers = tuple(each for each in possible if each in (given.answers or usual))
        if not answers or not set(given.answers).issubset(possible):
            raise ConfigError(f"{leaf.bt_label} is a condition, which never runs", given.source)
        leaf.bt_expect(can_run=RUNNING in answers)
        chances = {} if given.chance is None else {SUCCESS: given.chance, FAILURE: 1 - given.chance}
        decides = not chances and SUCCESS in answers and FAILURE in answers
        outputs = {port: Choice(v) for port, v in given.outputs.items() if port in leaf.bt_ports}
        return Options(usual, Choice(answers, tuple(map(chances.get, answers)), decides), outputs)

    def replaces(self, element: Element, cls: type[Node]) -> bool:
        """Only shipped leaves run their own code, and only if the rules do not answer for them."""
        if cls is Ask:
            return False
        given = given_for(element.label, element.type, self.rules.leaves)
        if given is not None and given.replaces_the_leaf:
            return True
        return not is_shipped(cls)

    def note_start(self, leaf: Node) -> None:
        """In a proof, a stand-in reads no input."""

    def answer(self, leaf: Node) -> Answer:
        _, answers, ports = self.options[leaf]
        if len(answers.options) > 1:
            status = self._guide.choose(answers, leaf)
        else:
            status = answers.options[0]
        outputs = {}
        if ports and status is SUCCESS:
            outputs = {port: self._choose(values) for port, values in ports.items()}
        if self.facts.observer is not None:
            self.facts.observer.on_answer(leaf, status, outputs)
        # The tree may change a value in place.
        return status, deepcopy(outputs) if outputs else outputs

    def draw(self, weights: Sequence[float]) -> int:
        if len(weights) > _MOST_OPTIONS:
            raise LimitReached(f"a node draws one of {len(weights):,} values")
        options, total = tuple(n for n, weight in enumerate(weights) if weight), sum(weights)
        number: int = self._choose(Choice(options, tuple(weights[n] / total for n in options)))
        if self.facts.observer is not None:
            self.facts.observer.on_draw(number)
        return number

    def _choose(self, choice: Choice) -> Any:
        return self._guide.choose(choice, None) if len(choice.options) > 1 else choice.options[0]

    def step(self, guide: Guide, only_tick: bool = False) -> Status | TickError:
        """Let things come from outside, and then tick. The guide makes every choice."""
        self._guide = guide
        result: Status | TickError
        try:
            if not only_tick:
                guide.before_tick(self.outside.act())
            self.states.present = None
            result = self.tree.tick()
        except TickError as error:
            result = error
        if result is FAILURE:
            self.facts.seen |= self.kept_places.left_at_end()
        self._undeclared.check()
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
        for timer in self.timers.pending():
            if timer.time not in (LONG, _JUST_NOW):
                self.facts.seen |= self.facts.bit("timer", timer.name)
                timer.move(LONG if timer.time > 0 else _JUST_NOW)

    def under_way(self) -> int:
        """The running actions and pending timers, each as the fact that it starts anew."""
        timers = (self.facts.bit("timer", timer.name) for timer in self.timers.pending())
        actions = (each.bits["started"] for each in self.facts.running() if each in self._actions)
        return sum(timers) | sum(actions)


def _said_by(speaker: Action) -> set[Entry]:
    """The entries that a leaf says whole. No text can stand for one of which a field is read."""
    ports = speaker.bt_ports.items()
    filled = (k for name, port in ports for k in port.keys_filled(speaker.bt_attributes.get(name)))
    sources = (*speaker.bt_entries.values(), *map(speaker.blackboard.source, filled))
    return {source for source in sources if not isinstance(source, FieldEntry)}


def _outputs_only_said(
    tree: Tree, stand_ins: list[StandIn], read: Collection[str]
) -> Iterator[tuple[StandIn, str]]:
    """The outputs that only SaySomething reads, which needs a value but takes any.

    `read` are the root's keys that the rules read.
    """
    real = [node for node in tree.nodes if not isinstance(node, StandIn)]
    # The only Action that runs its own code is one that speaks.
    speakers = [node for node in real if isinstance(node, Action)]
    said: dict[Node, set[Entry]] = {node: _said_by(node) for node in speakers}
    only_said = {entry for each in said.values() for entry in each if entry.value is EMPTY}
    if not only_said:
        return
    only_said -= {tree.blackboard.find(key) for key in read}
    for node in real:
        for key in set[str]().union(*keys_of(node)):
            source = node.blackboard.source(key)
            if source not in said.get(node, ()):
                only_said -= {*source.origins}
    for leaf in stand_ins:
        for port, entry in leaf.bt_entries.items():
            if entry in only_said and port.direction != "input":
                yield leaf, port.name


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
        nodes = [node for node in tree.nodes if is_users(node)]
        for node in nodes:
            try:
                node.setup()
            except Exception as error:
                problem = f"{node.bt_label}: {type(error).__name__}: {error}, in its setup"
                raise InputError(problem, node.bt_source) from None
        self._at_first = {node: _undeclared(node) for node in nodes}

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
