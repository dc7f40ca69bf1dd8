"""Strings with keys in them, such as `Is {item} loaded?`."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from enum import Enum
from typing import Any, TypeVar

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import MissingInput
from bt_mission.engine.ports import Input
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.values import as_written

T = TypeVar("T")

KEY_NAME = r"@?[^\W\d][\w./-]*"
_KEY = re.compile(rf"\{{({KEY_NAME})\}}")


def is_json(text: str) -> bool:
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


def fill(text: str, source_of: Callable[[str], Entry], needs_values: bool = True) -> str:
    """Braces that name no key stay. One that exists without a value raises MissingInput."""

    def replace(match: re.Match[str]) -> str:
        source = source_of(match[1])
        if (value := source.value) is not EMPTY:
            return as_written(value)
        if needs_values and any(each.declared or each.lost for each in source.origins):
            raise MissingInput(source.absence)
        return match[0]

    return _KEY.sub(replace, text)


class FilledEntry(Entry):
    """Stands for a literal, and is filled in whenever it is read. Its `key` is that literal."""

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
        for key, source in self._sources.items() if self._port.type is object else ():
            if (value := source.value) is not EMPTY and not isinstance(
                value, (str, int, float, Enum)
            ):
                raise MissingInput(f"'{key}' holds a {type(value).__name__}, which fits no string")
        return fill(self.key, self._sources.__getitem__, self._port.needs_values)


class FilledText(Input[T]):
    """Only a literal is filled in. A string that comes from a key is data, and stays as it is."""

    fills_keys = True
    needs_values = True

    def key_in(self, given: Any) -> str | None:
        key = super().key_in(given)
        # `{a} and {b}` begins and ends as a key does.
        return None if key is None or "{" in key else key

    def keys_filled(self, given: Any) -> list[str]:
        takes_text = self.type in (str, object, list[str])
        return keys_in_text(given) if takes_text and self.key_in(given) is None else []

    def bind(self, given: Any, blackboard: Blackboard) -> Entry:
        text = self.default if given is EMPTY else given
        if self.keys_filled(text):
            return FilledEntry(self, text, blackboard)
        return super().bind(given, blackboard)
