"""What the scripted leaves of a dry run answer, and what happens to the tree from outside."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from bt_mission.analysis.rules import Effects, Rule
from bt_mission.config.json_schema import Schema, any_of
from bt_mission.config.schema import Anything, Converted, Item, Kind, ListOf, MapOf, Number, Record
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import NOWHERE, InputError, Source, suggest
from bt_mission.engine.status import FAILURE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.engine.values import as_text
from bt_mission.loading.factory import FilePath
from bt_mission.treefile.problems import quoted

_WORDS = {
    **dict.fromkeys(("success", "s", "true"), SUCCESS),
    **dict.fromkeys(("failure", "f", "false"), FAILURE),
    **dict.fromkeys(("running", "r"), RUNNING),
    "skipped": SKIPPED,
}
_OUTCOME = re.compile(r"\s*(\w+)\s*(?:\*\s*([1-9][0-9]{0,8}))?\s*")


@dataclass(frozen=True)
class _LongScript:
    """A leaf's script, with more than its outcomes."""

    outcomes: Any = "success"
    """One for each call, such as running*2,success."""
    outputs: dict[str, Any] = field(default_factory=dict)
    """Values that the leaf writes to its ports when it succeeds."""
    outputs_in_turn: Annotated[tuple[dict[str, Any], ...], ListOf(MapOf(Anything()))] = ()
    """Outputs for each success in turn."""
    outputs_by_call: Annotated[tuple[dict[str, Any], ...], ListOf(MapOf(Anything()))] = ()
    """Outputs for the first call, the second and so on, whatever their outcomes."""
    keeps_result: bool | None = None
    """The leaf repeats its result until its parent resets it. By default, as the real one."""


class LeafScript:
    """Outcomes such as `running*2,success`, one for each call.

    After the last it starts again, unless that ends in `...` and so holds for ever.
    """

    def __init__(self, given: Any = SUCCESS, source: Source = NOWHERE) -> None:
        self.source = source
        self.outputs: Mapping[str, Any] = {}
        self.keeps_result: bool | None = None
        self._turns: tuple[Mapping[str, Any], ...] = ()
        self._calls: tuple[Mapping[str, Any], ...] = ()
        if isinstance(given, Mapping):
            script = Record(_LongScript).read(Item(given, "a leaf's script", source))
            given, self.outputs = script.outcomes, script.outputs
            self._turns, self.keeps_result = script.outputs_in_turn, script.keeps_result
            self._calls = script.outputs_by_call
        self.ports = {port for each in (self.outputs, *self._turns, *self._calls) for port in each}
        self._successes = self._called = 0
        items = given if isinstance(given, (list, tuple)) else [given]
        text = ",".join(item.name if isinstance(item, Status) else str(item) for item in items)
        self._holds_last = text.rstrip().endswith("...")
        self._runs = [self._parse(part) for part in text.rstrip().removesuffix("...").split(",")]
        self._index = self._used = 0

    @property
    def can_run(self) -> bool:
        return any(status is RUNNING for status, _ in self._runs)

    def next(self) -> Status:
        """Take the next outcome."""
        status, count = self._runs[self._index]
        self._used += 1
        is_held = self._holds_last and self._index == len(self._runs) - 1
        if self._used >= count and not is_held:
            self._index, self._used = (self._index + 1) % len(self._runs), 0
        return status

    def next_outputs(self, status: Status) -> Mapping[str, Any]:
        """The values that the leaf's next call writes, which has this outcome."""
        self._called += 1
        by_call = self._calls[self._called - 1] if self._called <= len(self._calls) else {}
        if status is not SUCCESS:
            return by_call
        self._successes += 1
        turn = self._turns[(self._successes - 1) % len(self._turns)] if self._turns else {}
        return {**self.outputs, **turn, **by_call}

    def _parse(self, part: str) -> tuple[Status, int]:
        match = _OUTCOME.fullmatch(part)
        if match is None or match[1].lower() not in _WORDS:
            hint = suggest(part.strip(), ("success", "failure", "running", "skipped"))
            hint = hint or " Write, for example, running*2,success."
            raise InputError(f"{quoted(part.strip())} is not an outcome.{hint}", self.source)
        return _WORDS[match[1].lower()], int(match[2] or 1)


@dataclass(frozen=True)
class ScenarioStep:
    """What happens just before a tick."""

    tick: Annotated[int, Number(whole=True, least=1)]
    """The step happens just before this tick. Ticks count from 1."""
    set: dict[str, Any] = field(default_factory=dict)
    """Blackboard values to write."""
    fire: Annotated[str, Converted(Anything(), lambda event: str(event or ""))] = ""
    """An event to fire."""
    payload: Any = None
    """The event's payload."""
    answer: Annotated[str, Converted(Anything(), as_text)] = ""
    """The choice for an open question."""
    node: int | None = None
    """The position of the Ask that is answered, where several are open."""
    expire: str = ""
    """A timer to end, such as 'deadline of node 3'."""
    pause: bool = False
    """A pause that ends at once."""
    restart: bool = False
    """A kill, and a restart from a snapshot."""
    preempt: bool = False
    """An urgent job comes. It takes the robot away as soon as it may, and ends at once."""
    job_waits: bool = False
    """An urgent job waits during this tick, and is then withdrawn."""
    cancel: bool = False
    """The mission is cancelled. Its clean-ups still run."""
    shove: Annotated[float, Number(least=0)] = 0.0
    """Someone moves the robot by so many metres."""
    lose_load: bool = False
    """Whatever the robot holds falls out."""


@dataclass(frozen=True)
class _ScriptKind(Kind):
    """How a leaf's script is read, and described to an editor."""

    def read(self, item: Item) -> LeafScript:
        if item.value is None:
            raise item.error(f"{item.name} needs outcomes, such as running*2,success")
        return LeafScript(item.value, item.source)

    def json_schema(self) -> Schema:
        words = {"type": "string", "examples": ["success", "failure", "running*2,success"]}
        long = {**Record(_LongScript).json_schema(), "type": "object"}
        return any_of(words, long, {"type": ["array", "boolean"]})


@dataclass
class Scenario:
    """A scenario file: every choice of one dry run."""

    leaves: Annotated[dict[str, LeafScript], MapOf(_ScriptKind())] = field(default_factory=dict)
    """What each leaf answers, by its name or type, such as running*2,success."""
    blackboard: dict[str, Any] = field(default_factory=dict)
    """Values that the tree starts with."""
    at: Annotated[tuple[ScenarioStep, ...], ListOf(Record(ScenarioStep))] = ()
    """What happens from outside, and at which tick."""
    ticks: Annotated[int | None, Number(whole=True, least=1)] = None
    """Stop after so many ticks."""
    clock: Literal["running", "stopped"] = "running"
    """If it is stopped, a timer expires only by `expire`."""
    draws: Annotated[tuple[int, ...], ListOf(Number(whole=True, least=0))] = ()
    """The option that each random choice takes, from 0."""
    effects: dict[str, Effects] = field(default_factory=dict)
    """What leaves require and change, as in a rules file."""
    rules: dict[str, Rule] = field(default_factory=dict)
    """Rules by name, as in a rules file. A run that breaks one exits with 1."""
    source: Source = NOWHERE


def read_scenario(path: FilePath) -> Scenario:
    """Read a scenario file. Raises InputError."""
    top = Item(read_yaml(path), "the scenario", Source(str(path)))
    scenario: Scenario = Record(Scenario).read(top)
    return scenario
