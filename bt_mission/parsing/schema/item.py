"""A value that is being validated, with what an error needs to point at it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bt_mission.engine.errors import NOWHERE, ConfigError, Source, suggest
from bt_mission.parsing.problems import printable, quoted
from bt_mission.parsing.schema.json_schema import Schema
from bt_mission.parsing.schema.slips import colon_hint, holds_its_value
from bt_mission.parsing.yaml_reader import LocatedDict, LocatedList


@dataclass(frozen=True)
class Item:
    """`title` is what errors call the value, and `owner` what they call the mapping it is in."""

    value: Any
    title: str
    source: Source = NOWHERE
    owner: str = ""

    @property
    def name(self) -> str:
        return f"{self.title} in {self.owner}" if self.owner else self.title

    def __getitem__(self, key: str) -> Item:
        """The item under a key of a mapping. Its value is None if the key is left out."""
        return Item((self.value or {}).get(key), quoted(key), self._source_of(key), self.title)

    def elements(self) -> list[Item]:
        title = f"an item of {self.title}"
        return [Item(value, title, self._source_of(i)) for i, value in enumerate(self.value)]

    def names(self, known: Collection[str] | None = None, advice: str = "") -> list[str]:
        """The keys of a mapping. With `known`, any other is an error that ends in `advice`."""
        if not isinstance(self.value, Mapping | None):
            hint = colon_hint(self.value)
            raise self.error(
                f"{self.title} must be a mapping of 'key: value' lines{hint and '.'}{hint}"
            )
        for key in self.value or ():
            self._check_key(key)
            if known is not None and key not in known:
                hint = colon_hint(key) or suggest(key, known) or f" Its keys: {', '.join(known)}."
                raise self[key].error(f"unknown key {quoted(key)} in {self.title}.{hint}{advice}")
        return list(self.value or ())

    def _check_key(self, key: Any) -> None:
        is_bare = self.value[key] is None
        if not isinstance(key, str):
            is_cut_off = is_bare and type(key) is int
            hint = ". If it follows a decimal comma, write a point" * is_cut_off
            raise self[key].error(f"the key {key!r} in {self.title} must be text; quote it{hint}")
        if is_bare and holds_its_value(key):
            raise self[key].error(f"{quoted(key)} in {self.title} has no value.{colon_hint(key)}")

    def error(self, message: str) -> ConfigError:
        return ConfigError(printable(message), self.source)

    def misfit(self, wanted: str, hint: str = "") -> ConfigError:
        return self.error(f"{self.name} must be {wanted}, not {self.value!r:.80}{hint}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report a ValueError as a fault of this item."""
        try:
            yield
        except ValueError as error:
            raise self.error(f"{self.name}: {error}") from None

    def _source_of(self, key: Any) -> Source:
        if isinstance(self.value, LocatedDict | LocatedList):
            return self.value.sources.get(key, self.source)
        return self.source


class Kind:
    """What a value must be. Subclasses are dataclasses, whose fields say all of it."""

    def read(self, item: Item) -> Any:
        """The value as the program uses it. Raises ConfigError."""
        raise NotImplementedError

    def json_schema(self) -> Schema:
        """For editors. It may let pass what `read` refuses, but refuses nothing that it takes."""
        return {}
