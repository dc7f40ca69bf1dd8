"""A tree without a robot, on the engine that runs the robot.

The harness leaves open what the world would decide: leaves' answers, random draws, timers and
disturbances. A dry run makes these choices from a scenario, and `verify` makes them by search.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from bt_mission.analysis.facts import Facts, Observer
from bt_mission.analysis.robot import ImaginedRobot
from bt_mission.analysis.rules import (
    Effects,
    Predicate,
    Rule,
    declarations_for,
    give_effects,
    leaves_called,
)
from bt_mission.analysis.stand_ins import Answer, StandIn, StandInClasses
from bt_mission.config.general import Presets
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.chance import Chance
from bt_mission.engine.clock import ManualClock
from bt_mission.engine.errors import NOWHERE, ConfigError, Source, TickError, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.origins import is_shipped
from bt_mission.engine.status import IDLE, RUNNING, Status
from bt_mission.engine.store import Entry
from bt_mission.engine.tree import Tree
from bt_mission.loading.description import Description, Element, NodeModel
from bt_mission.loading.factory import BaseFactory, Reading
from bt_mission.loading.foreign import Assumptions, ModelSubstitute
from bt_mission.loading.inputs import MissionInputs
from bt_mission.treefile.problems import Problems, quoted

LONG = 1e12
"""More seconds than any timer takes."""


@dataclass(frozen=True)
class Subject:
    """The tree to be examined, and the values that it starts with."""

    factory: BaseFactory
    read: Reading
    models: Mapping[str, NodeModel] = field(default_factory=dict)
    main_tree: str = ""
    # The values of a scenario or rules file go over the `presets`, and `inputs` over those.
    presets: Presets = field(default_factory=Presets)
    inputs: Mapping[str, Any] = field(default_factory=dict)


class Harness(ABC):
    """A loaded tree, with its stand-ins, effects and rules. A subclass makes its choices.

    If it `is_tolerant`, a foreign parent or a missing subtree is guessed at, with a warning.
    """

    def __init__(
        self,
        subject: Subject,
        values: Mapping[str, Any],
        effects: Mapping[str, Effects],
        rules: Mapping[str, Rule],
        *,
        is_tolerant: bool,
        chance: Chance,
        observer: Observer | None = None,
    ) -> None:
        def classes(description: Description, problems: Problems) -> StandInClasses:
            modelled = ModelSubstitute(subject.factory, subject.models, description, problems)
            return StandInClasses(self, modelled, problems)

        self.clock = ManualClock()
        self._effects = effects
        # How the run ends once its clean-ups have, if it was cut short: "cancel" or "error".
        self.ending = ""
        problems = Assumptions() if is_tolerant else Problems()
        tree = self.tree = subject.factory.bt_create(
            subject.read, subject.main_tree, self.clock, chance, classes, problems
        )
        self.stand_ins = [node for node in tree.nodes if isinstance(node, StandIn)]
        factory = subject.factory
        is_configured = factory.bt_sections.is_configured
        self.inputs = MissionInputs(
            tree, factory.bt_places, subject.presets, problems, knows_places=is_configured
        )
        if problems.has_errors:
            raise problems.as_error()
        tree.warnings = [str(problem) for problem in problems.in_order()]
        self.inputs.refuse_misspelt(subject.inputs)
        self.first_values = self.inputs.first_values({**values, **subject.inputs})
        self.write(self.first_values)
        self.timers = Timers(tree)
        self.facts = Facts(tree, observer)
        self.robot = ImaginedRobot(tree, self.facts)
        self.names = give_effects(tree, self.facts, effects)
        self.predicates = {
            text: Predicate(text, self.names, rule.source)
            for rule in rules.values()
            for text in rule.terms.values()
        }

    @abstractmethod
    def replaces(self, element: Element, cls: type[Node]) -> bool:
        """Whether a leaf that could run here gets a stand-in. It is asked while the tree loads."""

    @abstractmethod
    def note_start(self, leaf: Node) -> None:
        """A stand-in starts, at which the real leaf would read its inputs."""

    @abstractmethod
    def answer(self, leaf: Node) -> Answer:
        """Choose what a stand-in gives on this call."""

    @abstractmethod
    def answer_way_back(self, leaf: Node) -> Status:
        """Choose what this tick gives, of a stand-in's drive back to a place."""

    @abstractmethod
    def note_error(self, error: TickError) -> None:
        """A node has raised an error."""

    def declarations(self, element: Element) -> dict[str, str]:
        """What the rules or the scenario say that a leaf does to the robot."""
        return declarations_for(element.label, element.type, self._effects)

    def has_lost_load(self, holder: str) -> bool:
        return self.robot.has_lost_load(holder)

    def write(self, values: Mapping[str, Any]) -> None:
        """Write keys from outside. `Pick/tries` is the key `tries` of each subtree named Pick."""
        for key, value in values.items():
            for blackboard, own_key in self._homes(key):
                blackboard[own_key] = value

    def can_disturb(self, disturbance: str) -> bool:
        """Whether one of `DISTURBANCES` would have an effect now."""
        tree = self.tree
        if tree.root.bt_state is not RUNNING and not tree.cleanups:
            return False
        if disturbance == "preempt":
            return not self.ending and not tree.bt_preemption_bar()
        return disturbance != "cancel" or not self.ending

    def disturb(self, disturbance: str) -> None:
        """Do between two ticks what the mission node does for one of `DISTURBANCES`."""
        self.facts.seen |= self.facts.bit(disturbance)
        try:
            if disturbance == "cancel":
                self.ending = self.ending or "cancel"
                self.tree.halt()
            elif disturbance == "restart":
                self.facts.crash()
            else:
                self.tree.suspend()
        except TickError as error:
            self._end_by(error)
        if disturbance == "preempt":
            self.tree.robot.leave()

    def advance(self) -> Status | None:
        """Tick the tree, or only its clean-ups once it has been cancelled or has raised an error.

        When those are over, the result is IDLE after a cancel, and None after an error.
        """
        try:
            if not self.ending:
                return self.tree.tick()
            self.tree.clean_up()
        except TickError as error:
            self._end_by(error)
        if self.tree.cleanups:
            return RUNNING
        ending, self.ending = self.ending, ""
        return IDLE if ending == "cancel" else None

    def _end_by(self, error: TickError) -> None:
        self.ending = self.ending or "error"
        self.note_error(error)

    def check_outputs(self, name: str, ports: Iterable[str], source: Source) -> None:
        """Raise ConfigError unless the leaves of this name have these outputs."""
        leaves = leaves_called(name, self.tree, source)
        known = {
            p.name for leaf in leaves for p in leaf.bt_ports.values() if p.direction != "input"
        }
        for port in ports:
            if port not in known:
                problem = f"'{name}' has no output {quoted(port)}.{suggest(port, known)}"
                raise ConfigError(problem, source)

    def _homes(self, key: str) -> list[tuple[Blackboard, str]]:
        in_root = [(self.tree.blackboard, key)]
        if "/" not in key or self.tree.blackboard.find(key):
            return in_root
        in_subtrees = [
            (blackboard, key.removeprefix(f"{name}/"))
            for name, blackboard in subtrees(self.tree)
            if key.startswith(f"{name}/")
        ]
        return in_subtrees or in_root


def subtrees(tree: Tree) -> Iterator[tuple[str, Blackboard]]:
    """The name and blackboard of each subtree that has its own."""
    for node in tree.nodes:
        if node.parent is not None and node.blackboard is not node.parent.blackboard:
            yield node.parent.name, node.blackboard


class Timer(NamedTuple):
    """A pending timer. `name` is what a scenario calls it, and `label` what a story does."""

    name: str
    label: str
    source: Source
    time: float
    move: Callable[[float], None]

    def expire(self) -> None:
        self.move(-LONG)


def is_users(node: Node) -> bool:
    """Whether it is a user's own Control or Decorator."""
    return bool(node.children) and not is_shipped(type(node))


class Timers:
    """A tree's timers, for runs in which the clock stands at zero and each expires by name."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._store = tree.blackboard.store
        # A user's field may hold a start, and not a deadline; it is then pending from the present.
        self._fields = [
            (node, name, -LONG / 2 if is_users(node) else 0.0)
            for node in tree.nodes
            for name in node.bt_deadlines
        ]

    def pending(self) -> Iterator[Timer]:
        """Nodes' deadlines, clean-ups' limits and keys' lifetimes that have not passed."""
        for node, attribute, passed in self._fields:
            if (time := getattr(node, attribute)) is not None and time > passed:
                name, move = (
                    f"{attribute} of node {node.bt_index}",
                    partial(setattr, node, attribute),
                )
                yield Timer(name, f"the time of {node.bt_label}", node.bt_source, time, move)
        for node, time in sorted(self._tree.cleanups.items(), key=lambda due: due[0].bt_index):
            if 0 < time < math.inf:
                label = f"the time for the clean-up {node.bt_label}"
                move = partial(self._tree.cleanups.__setitem__, node)
                yield Timer(f"clean-up of node {node.bt_index}", label, node.bt_source, time, move)
        for entry in sorted(self._store.expiring, key=lambda entry: entry.path):
            time, writes, _ = self._store.expiring[entry]
            if time > 0 and writes == entry.writes:
                name, move = f"lifetime of {entry.path}", partial(self._move_entry, entry)
                yield Timer(name, f"the lifetime of '{entry.path}'", NOWHERE, time, move)

    def _move_entry(self, entry: Entry, time: float) -> None:
        self._store.expiring[entry] = (time, *self._store.expiring[entry][1:])


class Draws(Chance):
    """A tree's source of random choices that leaves each to `pick`.

    `pick` gets the weight of each option, and gives the number of one.
    """

    def __init__(self, pick: Callable[[Sequence[float]], int], seed: int = 0) -> None:
        super().__init__(seed)
        self._pick = pick

    def __new__(cls, *_: Any) -> "Draws":
        return super().__new__(cls)

    def _randbelow(self, count: int) -> int:
        """`choice`, `randrange`, `sample` and `shuffle` all come here."""
        return self._pick((1.0,) * count) if count > 1 else 0

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        if cum_weights is not None:
            weights = [high - low for low, high in pairwise((0, *cum_weights))]
        weights = (1.0,) * len(population) if weights is None else tuple(weights)
        return [population[self._pick(weights)] for _ in range(k)]
