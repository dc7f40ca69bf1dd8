"""Typed ports, declared as class attributes of a node."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, overload

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import MissingInput
from bt_mission.engine.store import EMPTY, Entry

if TYPE_CHECKING:
    from bt_mission.engine.node import Node

T = TypeVar("T")

# A key is any text, but a colon in it only joins, as in `arm:left`. One that stands before a
# space or after a double quote is punctuation, and the braces are then part of a literal.
_REFERENCE = re.compile(r'\{((?:[^:]|(?<!"):(?! ))+)\}')


def reference(given: Any, port_name: str) -> str | None:
    """The key that `{key}` or `{=}` names; None for anything else, which is a literal."""
    match = _REFERENCE.fullmatch(given.strip()) if isinstance(given, str) else None
    if match is None:
        return None
    return port_name if match[1] == "=" else match[1]


class Port(Generic[T]):
    """What inputs and outputs share. `alias` is the port's name in tree files."""

    direction: ClassVar[str]
    # Whether a `{key}` within a literal stands for that key's value.
    fills_keys: ClassVar[bool] = False

    def __init__(
        self,
        type: type[T] = object,  # type: ignore[assignment]
        *,
        default: Any = EMPTY,
        alias: str = "",
        description: str = "",
    ) -> None:
        """Declare the port.

        Args:
            type: What values are converted to. Without one, any value is taken as it is.
            default: The value, or the `"{key}"`, for a tree that leaves the port out.
            alias: The port's name in tree files, if that is not the attribute's.
            description: Shown by `bt-mission nodes` and in Groot2.
        """
        self.type = type
        self.default = default
        self.name = alias
        self.description = description
        self.attribute = ""

    def __set_name__(self, owner: type, attribute: str) -> None:
        self.attribute = attribute
        self.name = self.name or attribute

    def key_in(self, given: Any) -> str | None:
        """The key that a tree's value for this port names; None for a literal."""
        return reference(given, self.name)

    def keys_filled(self, given: Any) -> list[str]:
        """The keys that are read to fill this literal in."""
        return []

    def bind(self, given: Any, blackboard: Blackboard) -> Entry:
        """The entry behind this port, when a tree gives it `given` (EMPTY if left out).

        A literal is held by an entry without a key. One that does not fit raises ValueError.
        """
        if given is EMPTY:
            given = self.default
        key = self.key_in(given)
        if key is not None:
            entry = blackboard.entry(key) if self.direction == "output" else blackboard.source(key)
            entry.declared = True
            if entry.type is None and self.type is not object:
                entry.type = entry.port_type = self.type
            return entry
        if given is not EMPTY and given is not None:
            given = self._literal(given, blackboard)
        return Entry(blackboard.store, value=given)

    def _literal(self, given: Any, blackboard: Blackboard) -> Any:
        return blackboard.store.convert(given, self.type, literal=True)

    @overload
    def __get__(self, node: None, owner: type) -> Port[T]: ...
    @overload
    def __get__(self, node: Node, owner: type) -> T: ...
    def __get__(self, node: Node | None, owner: type) -> Any:
        if node is None:
            return self
        entry = node.bt_entries[self]
        value = entry.value
        return value if type(value) is self.type else self._converted(entry)

    def _converted(self, entry: Entry) -> Any:
        if (value := entry.value) is EMPTY:
            raise MissingInput(f"port '{self.name}' has no value: {entry.absence}")
        if not entry.key or (value is None and self.default is None):
            return value
        try:
            return entry.store.convert(value, self.type)
        except ValueError as error:
            raise ValueError(f"port '{self.name}' reads '{entry.key}', but {error}") from None


class Input(Port[T]):
    """Declares a port that a node reads: `speed = Input(float, default=0.5)` in its class.

    Each read of `self.speed` gives the tree's literal, or the present value of its `{key}`.
    A read raises `MissingInput` if there is no value.
    """

    direction = "input"

    def __set__(self, node: Node, value: T) -> None:
        raise AttributeError(f"port '{self.name}' is an Input; declare it as Output or InOut")


class InOut(Port[T]):
    """Declares a port that a node reads, as an `Input`, and writes, as an `Output`."""

    direction = "inout"

    def __set__(self, node: Node, value: T) -> None:
        node.bt_entries[self].write(value)


class Output(InOut[T]):
    """Declares a port that a node writes: `total = Output(int)` in its class.

    `self.total = 3` writes the port's `{key}` at once. If the tree gives it no key, the value is
    dropped.
    """

    direction = "output"

    def _literal(self, given: Any, blackboard: Blackboard) -> Any:
        raise ValueError(f'an output needs a key in braces: write {self.name}="{{{given}}}"')
