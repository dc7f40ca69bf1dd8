"""Reading of a YAML mapping, with a file and line in every error."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from bt_mission.engine.errors import ConfigError, Source, suggest
from bt_mission.parsing.yaml_reader import LocatedDict, LocatedList

REQUIRED: Any = object()


def plain(value: Any) -> Any:
    """Without the subclasses that carry line numbers."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


class Section:
    """A mapping. With `keys`, any other key is an error."""

    def __init__(
        self, values: Any, title: str, source: Source, keys: Collection[str] | None = None
    ) -> None:
        if not isinstance(values, dict | None):
            raise ConfigError(f"{title} must be a mapping of 'key: value' lines", source)
        self._values: dict[Any, Any] = values or {}
        self.title = title
        self.source = source
        for key in self._values:
            if not isinstance(key, str):
                raise self.error(key, f"the key {key!r} in {title} must be text; quote it")
            if keys is not None and key not in keys:
                hint = suggest(key, keys) or f" Its keys: {', '.join(keys)}."
                raise self.error(key, f"unknown key '{key}' in {title}.{hint}")

    def __contains__(self, key: str) -> bool:
        return self._values.get(key) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def source_of(self, key: Any) -> Source:
        if isinstance(self._values, LocatedDict) and key in self._values:
            return self._values.source_of(key)
        return self.source

    def error(self, key: Any, message: str) -> ConfigError:
        return ConfigError(message, self.source_of(key))

    @contextmanager
    def blaming(self, key: str) -> Iterator[None]:
        """Report a ValueError as a fault of `key`."""
        try:
            yield
        except ValueError as error:
            raise self.error(key, f"'{key}' in {self.title}: {error}") from None

    def value(self, key: str, default: Any = REQUIRED) -> Any:
        if key in self:
            return plain(self._values[key])
        if default is REQUIRED:
            raise self.error(key, f"{self.title} needs '{key}'")
        return default

    def _typed(self, key: str, default: Any, kinds: tuple[type, ...], wanted: str) -> Any:
        value = self.value(key, default)
        if key in self and type(value) not in kinds:
            raise self.error(key, f"'{key}' in {self.title} must be {wanted}, not {value!r:.80}")
        return value

    def text(self, key: str, default: str = REQUIRED) -> str:
        return str(self._typed(key, default, (str,), "text"))

    def flag(self, key: str, default: bool) -> bool:
        return bool(self._typed(key, default, (bool,), "true or false"))

    def number(self, key: str, default: float = REQUIRED) -> float:
        value = self._typed(key, default, (int, float), "a number")
        if key in self and not abs(value) < 1e300:
            raise self.error(key, f"'{key}' in {self.title} must be a finite number")
        return float(value)

    def positive(self, key: str, default: float = math.inf) -> float:
        value = self.number(key, default)
        if value <= 0:
            raise self.error(key, f"'{key}' in {self.title} must be more than 0, not {value:g}")
        return value

    def choice(self, key: str, choices: Collection[str], default: str) -> str:
        value = self.text(key, default)
        if key in self and value not in choices:
            raise self.error(
                key,
                f"'{key}' in {self.title} must be one of {', '.join(choices)}, "
                f"not '{value}'.{suggest(value, choices)}",
            )
        return value

    def texts(self, key: str) -> list[str]:
        values = self.value(key, [])
        values = values if isinstance(values, list) else [values]
        if not all(isinstance(value, str) for value in values):
            raise self.error(key, f"'{key}' in {self.title} must be a list of names")
        return values

    def section(self, key: str, keys: Collection[str] | None = None) -> Section:
        return Section(self._values.get(key), f"'{key}'", self.source_of(key), keys)

    def sections(self, key: str, keys: Collection[str]) -> list[Section]:
        items = self._values.get(key)
        if items is None:
            return []
        if not isinstance(items, LocatedList):
            raise self.error(key, f"'{key}' must be a list; start each item with '- '")
        title = f"an item of '{key}'"
        return [Section(item, title, items.source_of(i), keys) for i, item in enumerate(items)]
