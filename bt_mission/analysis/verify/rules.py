"""The rules file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from bt_mission.analysis.dry_run.rules import Effects, Rule
from bt_mission.engine.errors import NOWHERE, Source
from bt_mission.engine.status import Status
from bt_mission.loading.factory import FilePath
from bt_mission.parsing.schema import (
    Anything,
    Choice,
    Converted,
    Item,
    KeyValueError,
    ListOf,
    MapOf,
    Number,
    Record,
)
from bt_mission.parsing.yaml_reader import read_yaml

_ANSWER = Converted(Choice(("success", "failure", "running")), lambda word: Status[word.upper()])
_VALUES = ListOf(Anything(), or_one=True, may_be_empty=False)
_PAYLOADS = Converted(ListOf(Anything(), or_one=True), lambda payloads: payloads or (None,))


@dataclass(frozen=True)
class Leaf(Effects):
    answers: Annotated[tuple[Status, ...], ListOf(_ANSWER, or_one=True, may_be_empty=False)] = ()
    """What the leaf can answer."""
    chance: Annotated[float | None, Number(least=0, most=1)] = None
    """The probability that the leaf succeeds."""
    outputs: Annotated[dict[str, tuple[Any, ...]], MapOf(_VALUES)] = field(default_factory=dict)
    """For each output port, the values that it can get."""

    def __post_init__(self) -> None:
        sure = {Status.SUCCESS: 0, Status.FAILURE: 1}
        for answer, chance in sure.items():
            if self.answers and answer not in self.answers and self.chance not in (None, chance):
                problem = f"a chance of {self.chance:g} needs the answer {answer.name.lower()}"
                raise KeyValueError("chance", problem)

    @property
    def replaces_the_leaf(self) -> bool:
        return bool(self.answers or self.outputs) or self.chance is not None


@dataclass(frozen=True)
class Rules:
    blackboard: dict[str, Any] = field(default_factory=dict)
    """Values that the tree starts with."""
    events: Annotated[dict[str, tuple[Any, ...]], MapOf(_PAYLOADS)] = field(default_factory=dict)
    """Events that can come at any time, each with its possible payloads."""
    inputs: Annotated[dict[str, tuple[Any, ...]], MapOf(_VALUES)] = field(default_factory=dict)
    """Keys that change from outside, each with its possible values."""
    leaves: dict[str, Leaf] = field(default_factory=dict)
    """What each leaf can answer, requires and changes, by its name or type."""
    rules: dict[str, Rule] = field(default_factory=dict)
    """What must hold, by name."""
    source: Source = NOWHERE

    def __post_init__(self) -> None:
        for name, leaf in self.leaves.items():
            if leaf.requires and f"{name} requires" in self.rules:
                raise KeyValueError("rules", f"'{name} requires' is the name of a leaf's verdict")


def read_rules(given: FilePath | Mapping[str, Any]) -> Rules:
    """Raises InputError."""
    if isinstance(given, Mapping):
        top = Item(given, "the rules")
    else:
        top = Item(read_yaml(given), "the rules file", Source(str(given)))
    rules: Rules = Record(Rules).read(top)
    return rules
