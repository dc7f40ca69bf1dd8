"""Nodes that write, remove and watch blackboard entries."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar

from bt_mission.engine.checking import Handover
from bt_mission.engine.errors import Failed, MissingInput
from bt_mission.engine.node import Node
from bt_mission.engine.ports import InOut, Input, Port
from bt_mission.engine.status import RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.nodes.decorators import Gate
from bt_mission.nodes.support import Attributes, Children, below, literal


def _bare_key(attributes: Attributes, port: Port[Any]) -> set[str]:
    key = literal(attributes, port)
    return {str(key)} if key else set()


def _blank_key(attributes: Attributes, port: Port[Any]) -> Iterator[str]:
    if literal(attributes, port) == "":
        yield f"port '{port.name}' must name a key"


def _typed_for(entry: Entry, value: Any) -> Any:
    """Text becomes a number where a port declared one, or where it replaces one."""
    # Unlike `isinstance`, this lets `verify` copy a value that it does not know.
    if not issubclass(type(value), str):
        return value
    if entry.type in (bool, int, float):
        return entry.store.convert(value, entry.type)
    if entry.type is None and type(entry.value) in (bool, int, float):
        for kind in (type(entry.value), float):
            try:
                return entry.store.convert(value, kind)
            except ValueError:
                continue
    return value


class SetBlackboard(Node):
    """Writes a value to a key. A literal is text, unless the key is known to hold a number.

    It fails if `value` names a key that holds nothing.
    """

    value = Input(object, description="A literal, or {key} to copy that key's value")
    output_key = InOut(str, description="The key, without braces; {key} reads its name from there")

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        return _blank_key(attributes, cls.output_key)

    @classmethod
    def bt_keys(cls, attributes: Attributes) -> tuple[set[str], set[str]]:
        return set(), _bare_key(attributes, cls.output_key)

    def bt_writes_any_key(self) -> bool:
        return bool(self.bt_entries[SetBlackboard.output_key].key)

    def bt_handover(self) -> Handover | None:
        key = literal(self.bt_attributes, SetBlackboard.output_key)
        if not key or (destination := self.blackboard.find(str(key))) is None:
            return None
        return Handover(self.bt_entries[SetBlackboard.value], destination)

    def bt_step(self) -> Status:
        self.write()
        return SUCCESS

    def write(self) -> Entry:
        target = self.blackboard.entry(self.output_key, pin=False)
        try:
            value = self.value
        except MissingInput as error:
            if not self.bt_entries[SetBlackboard.value].declared:
                raise
            target.declared = True
            raise Failed(str(error)) from None
        target.write(_typed_for(target, value))
        return target


class SetExpiring(SetBlackboard):
    """A SetBlackboard whose value lasts `lifetime` seconds, unless the key is written again."""

    lifetime = Input(float, description="Seconds")
    fallback = Input(object, default=None, description="The value afterwards; by default, none")

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        yield from super().bt_check(attributes, children)
        yield from below(attributes, cls.lifetime, 0)

    def bt_step(self) -> Status:
        lifetime, fallback = self.lifetime, self.fallback
        entry = self.write()
        entry.expire(lifetime, EMPTY if fallback is None else _typed_for(entry, fallback))
        return SUCCESS


class UnsetBlackboard(Node):
    """Removes a key from this tree's own blackboard. A remapped key is left alone."""

    key = Input(str, description="The key, without braces; {key} reads its name from there")

    def bt_step(self) -> Status:
        key = self.key
        entry = self.blackboard.find(key) if key.startswith("@") else self.blackboard.local.get(key)
        if entry is not None:
            entry.remove()
        return SUCCESS


class EntryWatcher(Node):
    """Remembers how often an entry had been written when it last looked."""

    entry = Input(object, description="The key to watch, with or without braces")

    bt_progress: ClassVar[tuple[str, ...]] = ("seen",)
    seen = 0

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        return _blank_key(attributes, cls.entry)

    @classmethod
    def bt_keys(cls, attributes: Attributes) -> tuple[set[str], set[str]]:
        return _bare_key(attributes, cls.entry), set()

    def bt_prepare(self) -> None:
        super().bt_prepare()
        given = self.bt_entries[EntryWatcher.entry]
        self.watched = given if given.key else self.blackboard.source(str(given.value))

    def bt_condense(self) -> None:
        """`verify` goes on to set every entry's count of writes to 0."""
        self.seen = 0 if self.seen == self.watched.writes else -1

    def was_written(self) -> bool:
        seen, self.seen = self.seen, self.watched.writes
        return seen != self.seen and self.watched.value is not EMPTY


class WasEntryUpdated(EntryWatcher):
    """Succeeds if the key was written since this node last looked, even with the same value."""

    def bt_step(self) -> Status:
        if self.was_written():
            return SUCCESS
        return self.fail(f"'{self.watched.key}' has no new value")


class UpdateGate(EntryWatcher, Gate):
    """Gives `otherwise` until the entry is written."""

    otherwise: ClassVar[Status]
    bt_progress = ("seen", "is_open")

    def refusal(self) -> Status | None:
        return None if self.was_written() else self.otherwise


class SkipUnlessUpdated(UpdateGate):
    """Starts its child if the key was written since this node last looked; else is SKIPPED."""

    otherwise = SKIPPED


class WaitValueUpdate(UpdateGate):
    """Starts its child if the key was written since this node last looked; else is RUNNING."""

    otherwise = RUNNING
