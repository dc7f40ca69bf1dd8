"""The real tree, set up so that one function makes every choice of a tick."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bt_mission.analysis.dry_run.claims import Claim
from bt_mission.analysis.dry_run.effects import give_effects, leaves_called
from bt_mission.analysis.dry_run.facts import Facts
from bt_mission.analysis.dry_run.scenario import given_for
from bt_mission.analysis.dry_run.timers import LONG
from bt_mission.analysis.verify.choices import Choice, Choose, LimitReached
from bt_mission.analysis.verify.memory import Memory
from bt_mission.analysis.verify.outside import Outside
from bt_mission.analysis.verify.rules import Leaf, Rules
from bt_mission.analysis.verify.spoken import ANY_TEXT, give_spoken_outputs
from bt_mission.analysis.verify.stand_ins import StandIn, StandInClasses, check_outputs
from bt_mission.analysis.verify.states import States
from bt_mission.analysis.verify.users_nodes import CountableDraws, UsersNodes
from bt_mission.engine.clock import ManualClock
from bt_mission.engine.errors import TickError
from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, Status
from bt_mission.loading.factory import BaseFactory, Reading
from bt_mission.loading.mission_ports import declared_defaults
from bt_mission.loading.substitutes import ModelSubstitute
from bt_mission.parsing.description import Description, NodeModel
from bt_mission.parsing.problems import Problems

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
