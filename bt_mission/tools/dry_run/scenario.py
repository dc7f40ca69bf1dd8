"""What the scripted leaves of a dry run answer, and what happens to the tree from outside."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bt_mission.engine.errors import NOWHERE, ConfigError, InputError, Source, suggest
from bt_mission.engine.status import FAILURE, RUNNING, SUCCESS, Status
from bt_mission.loading.factory import FilePath
from bt_mission.parsing.located import LocatedDict
from bt_mission.parsing.problems import quoted
from bt_mission.parsing.yaml_reader import read_yaml

_WORDS = {
    **dict.fromkeys(("success", "s", "true"), SUCCESS),
    **dict.fromkeys(("failure", "f", "false"), FAILURE),
    **dict.fromkeys(("running", "r"), RUNNING),
}
_OUTCOME = re.compile(r"\s*(\w+)\s*(?:\*\s*([1-9][0-9]{0,8}))?\s*")


class LeafScript:
    """Outcomes such as `running*2,success`, one for each call.

    After the last it starts again, unless that ends in `...` and so holds for ever.
    """

    def __init__(self, given: Any = SUCCESS, source: Source = NOWHERE) -> None:
        self.source = source
        self.outputs: Mapping[str, Any] = {}
        if isinstance(given, Mapping):
            _check_keys(given, ("outcomes", "outputs"), source)
            self.outputs = _mapping(given, "outputs", source)
            given = given.get("outcomes", SUCCESS)
        items = given if isinstance(given, (list, tuple)) else [given]
        text = ",".join(item.name if isinstance(item, Status) else str(item) for item in items)
        self._holds_last = text.rstrip().endswith("...")
        self._runs = [self._parse(part) for part in text.rstrip().removesuffix("...").split(",")]
        self._index = self._used = 0

    @property
    def can_run(self) -> bool:
        return any(status is RUNNING for status, _ in self._runs)

    def next(self) -> Status:
        status, count = self._runs[self._index]
        self._used += 1
        is_held = self._holds_last and self._index == len(self._runs) - 1
        if self._used >= count and not is_held:
            self._index, self._used = (self._index + 1) % len(self._runs), 0
        return status

    def _parse(self, part: str) -> tuple[Status, int]:
        match = _OUTCOME.fullmatch(part)
        if match is None or match[1].lower() not in _WORDS:
            hint = suggest(part.strip(), ("success", "failure", "running"))
            hint = hint or " Write, for example, running*2,success."
            raise InputError(f"{quoted(part.strip())} is not an outcome.{hint}", self.source)
        return _WORDS[match[1].lower()], int(match[2] or 1)


class ScenarioStep(NamedTuple):
    """What happens just before a tick."""

    values: Mapping[str, Any]
    event: str
    payload: Any


@dataclass
class Scenario:
    leaves: dict[str, LeafScript] = field(default_factory=dict)
    blackboard: dict[str, Any] = field(default_factory=dict)
    before_tick: dict[int, list[ScenarioStep]] = field(default_factory=dict)


def read_scenario(path: FilePath) -> Scenario:
    """Raises InputError."""
    top, source = read_yaml(path), Source(str(path))
    top = LocatedDict(source=source) if top is None else top
    _check_keys(top, ("leaves", "blackboard", "at"), source)
    leaves = _mapping(top, "leaves", source)
    scenario = Scenario(
        {name: LeafScript(given, _source(leaves, name, source)) for name, given in leaves.items()},
        dict(_mapping(top, "blackboard", source)),
    )
    steps = top.get("at") or []
    if not isinstance(steps, list):
        raise ConfigError("'at' must be a list", top.source_of("at"))
    for step in steps:
        _check_keys(step, ("tick", "set", "fire", "payload"), top.source_of("at"))
        tick = step.get("tick")
        if type(tick) is not int or tick < 1:
            raise ConfigError("'tick' must be a whole number from 1", step.source_of("tick"))
        values = _mapping(step, "set", source)
        step = ScenarioStep(values, str(step.get("fire") or ""), step.get("payload"))
        scenario.before_tick.setdefault(tick, []).append(step)
    return scenario


def _source(mapping: Any, key: Any, otherwise: Source) -> Source:
    return mapping.source_of(key) if isinstance(mapping, LocatedDict) else otherwise


def _check_keys(mapping: Any, known: tuple[str, ...], source: Source) -> None:
    listing = ", ".join(known)
    if not isinstance(mapping, Mapping):
        raise ConfigError(f"expected a mapping with the keys {listing}", source)
    for key in mapping:
        if key not in known:
            hint = suggest(str(key), known) or f" The keys are: {listing}."
            raise ConfigError(f"unknown key {quoted(key)}.{hint}", _source(mapping, key, source))


def _mapping(parent: Mapping[str, Any], key: str, source: Source) -> Mapping[str, Any]:
    value = parent.get(key) or {}
    if not isinstance(value, Mapping) or not all(isinstance(name, str) for name in value):
        raise ConfigError(f"'{key}' must map names to values", _source(parent, key, source))
    return value
