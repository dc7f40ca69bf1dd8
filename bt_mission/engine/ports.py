"""Typed ports, declared as class attributes of a node, and strings with keys in them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from enum import Enum
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, overload

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import MissingInput
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.values import as_written

if TYPE_CHECKING:
    from bt_mission.engine.node import Node


T = TypeVar("T")

# A key is any text, but a colon in it only joins, as in `arm:left`. One that stands before a
# space or after a double quote is punctuation, and the braces are then part of a literal.
_REFERENCE = re.compile(r'\{((?:[^:]|(?<!"):(?! ))+)\}')


def reference(given: Any, port_name: str) -> str | None:
    """The key that `{key}` or `{=}` names; None for anything else, which is a literal."""
    if not isinstance(given, str) or "{" not in given:
        return None
    match = _REFERENCE.fullmatch(given.strip())
    if match is None:
        return None
    return port_name if match[1] == "=" else match[1]


class Port(Generic[T]):
    """What inputs and outputs share. `alias` is the port's name in tree files."""

    direction: ClassVar[str]
    # Whether a `{key}` within a literal stands for that key's value.
    fills_keys: ClassVar[bool] = False
    # Whether it makes its own type of any value, so that it demands nothing of a key.
    takes_any: ClassVar[bool] = False
    # Whether its text is for a person, so that `verify` need not know it.
    is_only_shown: ClassVar[bool] = False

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


KEY_NAME = r"@?[^\W\d][\w./-]*"
_KEY = re.compile(rf"\{{({KEY_NAME})\}}")


def is_json(text: str) -> bool:
    """Whether a text is a JSON list or object, or is marked as JSON."""
    if text.startswith("json:"):
        return True
    try:
        return text.lstrip()[:1] in ("{", "[") and json.loads(text) is not None
    except (ValueError, RecursionError):
        return False


def keys_in_text(given: Any) -> list[str]:
    """Each `{key}` of a string. Braces in JSON are data."""
    keys = _KEY.findall(given) if isinstance(given, str) and "{" in given else []
    return [] if keys and is_json(given) else keys


def fill(
    text: str,
    source_of: Callable[[str], Entry],
    needs_values: bool = True,
    spell: Callable[[Any], str] = as_written,
) -> str:
    """The text with each `{key}` filled in.

    Braces that name no key stay. A key that exists without a value raises MissingInput.
    """

    def replace(match: re.Match[str]) -> str:
        source = source_of(match[1])
        if (value := source.value) is not EMPTY:
            return spell(value)
        if needs_values and any(each.declared or each.lost for each in source.origins):
            raise MissingInput(source.absence)
        return match[0]

    return _KEY.sub(replace, text)


class FilledEntry(Entry):
    """An entry for a literal with keys in it, filled in at each read. Its `key` is that literal."""

    __slots__ = ("_port", "_sources")

    def __init__(self, port: FilledText[Any], text: str, blackboard: Blackboard) -> None:
        self._port = port
        self._sources = {key: blackboard.source(key) for key in keys_in_text(text)}
        super().__init__(blackboard.store, key=text)

    @property
    def value(self) -> Any:
        try:
            return self._filled()
        except MissingInput:
            return EMPTY

    @value.setter
    def value(self, value: Any) -> None:
        """It follows from the keys."""

    @property
    def absence(self) -> str:
        try:
            self._filled()
        except MissingInput as error:
            return str(error)
        return ""

    @property
    def origins(self) -> tuple[Entry, ...]:
        return tuple(each for source in self._sources.values() for each in source.origins)

    def _filled(self) -> str:
        # An untyped port may read its string as a pose, which as a string would lose its frame.
        if self._port.type is object:
            for key, source in self._sources.items():
                value = source.value
                if value is not EMPTY and not isinstance(value, (str, int, float, Enum)):
                    kind = type(value).__name__
                    raise MissingInput(f"'{key}' holds a {kind}, which fits no string")
        return fill(self.key, self._sources.__getitem__, self._port.needs_values, self._port.spell)


class FilledText(Input[T]):
    """An input whose literal may have keys in it, such as `Is {item} loaded?`.

    A string that comes from a key is data, and stays as it is.
    """

    fills_keys = True
    needs_values = True

    def spell(self, value: Any) -> str:
        """A key's value as it stands in the text."""
        return as_written(value)

    def key_in(self, given: Any) -> str | None:
        key = super().key_in(given)
        # `{a} and {b}` begins and ends as a key does.
        return None if key is None or "{" in key else key

    def keys_filled(self, given: Any) -> list[str]:
        keys = keys_in_text(given)
        if keys and self.type in (str, object, list[str]) and self.key_in(given) is None:
            return keys
        return []

    def bind(self, given: Any, blackboard: Blackboard) -> Entry:
        text = self.default if given is EMPTY else given
        if self.keys_filled(text):
            return FilledEntry(self, text, blackboard)
        return super().bind(given, blackboard)
