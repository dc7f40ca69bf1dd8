"""The configuration's `actions`: each is an action whose goals `serve` takes as jobs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from bt_mission.config.json_schema import Schema, any_of, exactly_one_of, or_null
from bt_mission.config.schema import Item, Kind, MapOf, Number, Record
from bt_mission.engine.errors import Source
from bt_mission.messages.conversion import to_message
from bt_mission.messages.interfaces import (
    Field,
    NotInstalledError,
    checked_name,
    field_at,
    interface_type,
)

# The keys that name one string field, and those that map names to fields, with their message.
_TEXTS = {
    "mission_field": "Goal",
    "json_inputs": "Goal",
    "reason": "Result",
    "progress": "Feedback",
}
_GROUPS = {"inputs": "Goal", "outputs": "Result", "feedback": "Feedback"}


@dataclass(frozen=True)
class _FieldsKind(Kind):
    """For each name, the path of its field: as text, under `field`, or else the name itself."""

    def read(self, item: Item) -> dict[str, str]:
        return {name: self._path(item[name]) or name for name in item.names()}

    def _path(self, item: Item) -> str:
        is_short = isinstance(item.value, str)
        mapping = replace(item, value={"field": item.value}) if is_short else item
        return str(Record(_Mapped).read(mapping).field)

    def json_schema(self) -> Schema:
        path = any_of(Record(_Mapped).json_schema(), {"type": "string"})
        return or_null({"type": "object", "additionalProperties": path})


@dataclass(frozen=True)
class _Mapped:
    """The long form of a field's path."""

    field: str = ""
    """The dotted path of the message's field."""
    description: str = ""
    """A note for readers of this file."""


@dataclass(frozen=True)
class Constants:
    """Fields of the result that follow from how the job ended."""

    succeeded: dict[str, Any] = field(default_factory=dict)
    """Fields of the result if the job succeeded."""
    failed: dict[str, Any] = field(default_factory=dict)
    """Fields of the result if the job failed."""
    cancelled: dict[str, Any] = field(default_factory=dict)
    """Fields of the result if the job was cancelled."""


_Fields = Annotated[dict[str, str], _FieldsKind()]


@dataclass(frozen=True)
class ServedAction:
    """One entry of the configuration's `actions`."""

    type: str
    """The action's type."""
    source: Source
    mission: str = ""
    """The mission that each goal runs."""
    mission_field: str = ""
    """The goal's string field that names the mission."""
    inputs: _Fields = field(default_factory=dict)
    """For each input of the mission, a field of the goal."""
    json_inputs: str = ""
    """The goal's string field that holds a JSON object of inputs."""
    outputs: _Fields = field(default_factory=dict)
    """For each output of the mission, a field of the result."""
    reason: str = ""
    """The result's string field for why the job did not succeed."""
    result: Constants = field(default_factory=Constants)
    """Fixed fields of the result, by how the job ended."""
    feedback: _Fields = field(default_factory=dict)
    """For each blackboard key, a field of the feedback."""
    progress: str = ""
    """The feedback's string field for the running leaves."""
    priority: Annotated[int, Number(whole=True, least=-(10**6), most=10**6)] = 0
    """Jobs with a higher priority go first."""
    preempt: bool = False
    """Suspend a running job of lower priority."""


@dataclass(frozen=True)
class _ActionKind(Kind):
    """An entry whose fields are checked against its action's type."""

    record: Record

    def read(self, item: Item) -> ServedAction:
        action: ServedAction = self.record.read(item)
        if bool(action.mission) == bool(action.mission_field):
            raise item.error(f"action {item.title} needs exactly one of: mission, mission_field")
        # Where the package is not installed, only `serve` refuses it.
        with item["type"].blamed(), suppress(NotInstalledError):
            _check_fields(action, interface_type(action.type, "action"), item)
        return action

    def json_schema(self) -> Schema:
        return self.record.json_schema() | exactly_one_of(("mission", "mission_field"))


class ServedActions(dict[str, ServedAction]):
    """ROS actions whose goals `serve` takes as jobs, by their names."""

    bt_schema = MapOf(_ActionKind(Record(ServedAction)), checked_name)


def _check_fields(action: ServedAction, interface: Any, item: Item) -> None:
    written: set[tuple[str, str]] = set()
    for part, path, is_text, place in _mapped_fields(action, item):
        with place.blamed():
            found = field_at(getattr(interface, part), path)
            if is_text and found not in (Field("string"), Field("wstring")):
                raise ValueError(f"the field '{path}' must be a string of any length")
            if part != "Goal" and any(step.isdigit() for step in path.split(".")):
                raise ValueError(f"'{path}' is an item of a list; map the whole list")
            if part != "Goal" and (part, path) in written:
                raise ValueError(f"the field '{path}' is filled twice")
            written.add((part, path))
    for ending, constants in vars(action.result).items():
        with item["result"][ending].blamed():
            to_message(constants, interface.Result)


def _mapped_fields(action: ServedAction, item: Item) -> Iterator[tuple[str, str, bool, Item]]:
    for key, part in _TEXTS.items():
        if path := getattr(action, key):
            yield part, path, True, item[key]
    for key, part in _GROUPS.items():
        for name, path in getattr(action, key).items():
            yield part, path, False, item[key][name]
