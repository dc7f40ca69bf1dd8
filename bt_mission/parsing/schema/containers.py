"""The kinds of lists, and of mappings whose keys the user chooses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bt_mission.parsing.schema.item import Item, Kind
from bt_mission.parsing.schema.json_schema import Schema, any_of, or_null
from bt_mission.parsing.schema.scalars import Number


@dataclass(frozen=True)
class ListOf(Kind):
    """Gives a tuple. With `or_one`, a single value stands for a list of one."""

    kind: Kind
    or_one: bool = False
    may_be_empty: bool = True

    def read(self, item: Item) -> tuple[Any, ...]:
        if not isinstance(item.value, list):
            if self.or_one:
                return (self.kind.read(item),)
            raise item.error(f"{item.title} must be a list; start each item with '- '")
        if not (item.value or self.may_be_empty):
            raise item.error(f"{item.title} needs at least one item")
        return tuple(map(self.kind.read, item.elements()))

    def json_schema(self) -> Schema:
        one = self.kind.json_schema()
        many = {"type": "array", "items": one} | ({} if self.may_be_empty else {"minItems": 1})
        return any_of(many, one) if self.or_one else many


@dataclass(frozen=True)
class Numbers(Kind):
    """A list with one number for each of `meanings`."""

    meanings: tuple[str, ...]

    def read(self, item: Item) -> tuple[float, ...]:
        if not isinstance(item.value, list) or len(item.value) != len(self.meanings):
            raise item.misfit(f"the numbers [{', '.join(self.meanings)}]")
        return tuple(
            Number().read(Item(element.value, meaning, element.source, item.title))
            for meaning, element in zip(self.meanings, item.elements(), strict=True)
        )

    def json_schema(self) -> Schema:
        items = [{"type": "number", "description": meaning} for meaning in self.meanings]
        return {"type": "array", "items": items, "minItems": len(items), "maxItems": len(items)}


@dataclass(frozen=True)
class MapOf(Kind):
    """Names, each with a value of `kind`. `check_name` raises ValueError for an unfit name."""

    kind: Kind
    check_name: Callable[[str], object] = str

    def read(self, item: Item) -> dict[str, Any]:
        names = item.names()
        for name in names:
            try:
                self.check_name(name)
            except ValueError as error:
                raise item[name].error(str(error)) from None
        return {name: self.kind.read(item[name]) for name in names}

    def json_schema(self) -> Schema:
        return or_null({"type": "object", "additionalProperties": self.kind.json_schema()})
