"""The values that come from outside a tree: listed, taken from a type, or else any."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

from bt_mission.analysis.facts import Facts
from bt_mission.analysis.stand_ins import StandIn
from bt_mission.analysis.unlisted import Unlisted
from bt_mission.analysis.verify.graph import Choice
from bt_mission.analysis.verify.readers import ANY_TEXT, Readers, is_duration
from bt_mission.engine.errors import UnknownValue
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Port
from bt_mission.engine.store import Entry
from bt_mission.engine.tree import Tree
from bt_mission.loading.inputs import MissionInputs
from bt_mission.nodes import Attempt, RateController
from bt_mission.nodes.branches import Switch

# Each value of an input multiplies the states.
_MOST_VALUES = 100
_SAMPLES = {bool: False, int: 1, float: 1.0}


class Values:
    """Makes the `Unlisted` values, and lets the search go on where a node has to look at one.

    The search then tries each outcome. Such a guess is a fact, whose bit `advice` explains.
    """

    def __init__(
        self, tree: Tree, facts: Facts, readers: Readers, choose: Callable[[Choice, Any], Any]
    ) -> None:
        self.advice: dict[int, str] = {}
        self._tree, self._facts, self._readers, self._choose = tree, facts, readers, choose

    @property
    def guessed(self) -> int:
        """The facts of all guesses."""
        return sum(self.advice)

    def unlisted(self, advice: str, sample: Any = ANY_TEXT) -> Unlisted:
        """A new value that stands for any."""
        self.advice[self._facts.bit("guess", advice)] = advice
        return Unlisted(advice, sample, self._guess)

    def note_guess(self, value: Unlisted) -> None:
        """From here on, the run may not be a real one."""
        self._facts.seen |= self._facts.bit("guess", value.advice)

    def _guess(self, value: Unlisted, options: tuple[Any, ...]) -> Any:
        guess = self._choose(Choice(options), (value.advice, options))
        self.note_guess(value)
        return guess

    def of_output(self, leaf: StandIn, port: Port[Any]) -> tuple[Any, ...]:
        """What a leaf can write to a port for which the rules list nothing."""
        if port.type is bool:
            return False, True
        if isinstance(port.type, type) and issubclass(port.type, Enum):
            return tuple(port.type)
        advice = (
            f"List the values that {leaf.bt_label} can write to '{port.name}' in its 'outputs'."
        )
        if port.direction == "inout":
            advice += " If it only reads that port, list none: []."
        return (self.unlisted(advice, _SAMPLES.get(port.type, ANY_TEXT)),)

    def of_input(self, name: str, inputs: MissionInputs) -> Sequence[Any]:
        """What a job can give for an input that the mission declares."""
        port, entry = inputs.ports[name], self._tree.blackboard.entry(name)
        default, possible = inputs.default_of(name), port.possible_values()
        if possible is None and port.type == "place":
            possible = inputs.places_for(name) or None
        if self._readers.decides(entry) and possible and len(possible) <= _MOST_VALUES:
            return possible
        samples = (default, possible and possible[0], port.min, port.max)
        usual = _SAMPLES.get(port.kinds[0], ANY_TEXT) if port.kinds else ANY_TEXT
        sample = next((each for each in samples if each is not None), usual)
        if not self._readers.is_read(entry):
            return (sample,)
        return self.of_key(name, default, sample)

    def of_key(self, name: str, first: Any, sample: Any) -> Sequence[Any]:
        """What a key can start with, whose value comes from outside. `first` may be None."""
        value = self.unlisted(f"List the values of '{name}' under 'inputs'.", sample)
        # A rule that the usual value breaks is broken, whatever the others do.
        if first is not None and self._readers.decides(self._tree.blackboard.entry(name)):
            return first, value
        return (value,)

    def adapt_ports(self) -> None:
        """Give the built-in nodes what they need to go on without a value. Call it last."""
        for node in self._tree.nodes:
            if isinstance(node, Attempt) and (entry := node.bt_entries[Attempt.reason]).key:
                advice = f"It depends on the wording of {node.bt_label}'s reason, which may change."
                node.bt_entries[Attempt.reason] = _Reason(entry, self.unlisted(advice))
        if not self.advice:
            return
        for node in self._tree.nodes:
            for port, entry in node.bt_entries.items():
                if entry.key and not isinstance(node, StandIn) and _has_samples(node, port):
                    node.bt_entries[port] = _Sampled(entry, node, port, self._sample)  # type: ignore[assignment]

    def _sample(self, node: Node, port: Port[Any], value: Unlisted) -> Any:
        if isinstance(node, Switch):
            return self._guess(value, (*(node.bt_entries[c].value for c in node.cases), "\0other"))
        if port.is_only_shown:
            return ANY_TEXT
        # All durations are alike to the search, but for none at all.
        if isinstance(node, RateController) or not self._choose(Choice((False, True)), None):
            return 1
        self.note_guess(value)
        return 0


def _has_samples(node: Node, port: Port[Any]) -> bool:
    if isinstance(node, Switch) and port is Switch.variable:
        return not any(node.bt_entries[case].key for case in node.cases)
    return port.is_only_shown or is_duration(node, port)


class _Sampled:
    """A port's entry, which gives a sample in place of a value that is not listed."""

    def __init__(
        self, entry: Entry, node: Node, port: Port[Any], sample: Callable[..., Any]
    ) -> None:
        self._entry, self._node, self._port, self._sample = entry, node, port, sample

    def __getattr__(self, name: str) -> Any:
        return getattr(self._entry, name)

    @property
    def value(self) -> Any:
        try:
            value = self._entry.value
        except UnknownValue as unknown:
            value = unknown.value
        return self._sample(self._node, self._port, value) if type(value) is Unlisted else value


class _Reason(Entry):
    """Takes a failure's reason, which no state holds, and writes any text in its place."""

    __slots__ = ("_any", "_real")

    def __init__(self, real: Entry, any_text: Unlisted) -> None:
        super().__init__(real.store, real.key)
        self._real, self._any = real, any_text

    def write(self, value: Any) -> None:
        self._real.write(self._any)
