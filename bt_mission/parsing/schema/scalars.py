"""The kinds of single values, and those that add a step to another kind."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Annotated, Any

from bt_mission.engine.errors import suggest
from bt_mission.parsing.schema.item import Item, Kind
from bt_mission.parsing.schema.json_schema import Schema
from bt_mission.parsing.schema.slips import number_hint
from bt_mission.parsing.yaml_reader import LocatedDict, LocatedList


@dataclass(frozen=True)
class Anything(Kind):
    def read(self, item: Item) -> Any:
        return _plain(item.value)


@dataclass(frozen=True)
class Text(Kind):
    def read(self, item: Item) -> str:
        if not isinstance(item.value, str):
            raise item.misfit("text")
        return item.value

    def json_schema(self) -> Schema:
        return {"type": "string"}


@dataclass(frozen=True)
class Flag(Kind):
    def read(self, item: Item) -> bool:
        if not isinstance(item.value, bool):
            raise item.misfit("true or false")
        return item.value

    def json_schema(self) -> Schema:
        return {"type": "boolean"}


@dataclass(frozen=True)
class Number(Kind):
    """A finite number that is more than `above`, and from `least` to `most`."""

    whole: bool = False
    above: float = -math.inf
    least: float = -math.inf
    most: float = math.inf

    def read(self, item: Item) -> float:
        value, wanted = item.value, "a whole number" if self.whole else "a number"
        if type(value) not in (int, float):
            raise item.misfit(wanted, number_hint(value))
        if not abs(value) < 1e300:
            raise item.misfit("a finite number")
        if self.whole and value != int(value):
            raise item.misfit(wanted)
        if value <= self.above:
            raise item.misfit(f"more than {self.above:g}")
        if not self.least <= value <= self.most:
            bounded = f"from {self.least:g} to {self.most:g}"
            raise item.misfit(bounded if self.most < math.inf else f"{wanted} from {self.least:g}")
        return int(value) if self.whole else float(value)

    def json_schema(self) -> Schema:
        bounds = {"exclusiveMinimum": self.above, "minimum": self.least, "maximum": self.most}
        finite = {word: bound for word, bound in bounds.items() if math.isfinite(bound)}
        return {"type": "integer" if self.whole else "number", **finite}


Positive = Annotated[float, Number(above=0)]


@dataclass(frozen=True)
class Choice(Kind):
    options: Collection[Any]

    def read(self, item: Item) -> Any:
        if not any(type(item.value) is type(each) and item.value == each for each in self.options):
            names = list(map(str, self.options))
            raise item.misfit(f"one of {', '.join(names)}", f".{suggest(str(item.value), names)}")
        return item.value

    def json_schema(self) -> Schema:
        return {"enum": [each for each in self.options if isinstance(each, str | int | float)]}


@dataclass(frozen=True)
class Converted(Kind):
    """A value of `kind`, passed through a function that may raise ValueError."""

    kind: Kind
    convert: Callable[[Any], Any]

    def read(self, item: Item) -> Any:
        with item.blamed():
            return self.convert(self.kind.read(item))

    def json_schema(self) -> Schema:
        return self.kind.json_schema()


@dataclass(frozen=True)
class Located(Kind):
    """A value of `kind`, paired with its place in the file."""

    kind: Kind

    def read(self, item: Item) -> Any:
        return self.kind.read(item), item.source

    def json_schema(self) -> Schema:
        return self.kind.json_schema()


def _plain(value: Any) -> Any:
    """Without the subclasses that carry line numbers."""
    if isinstance(value, LocatedDict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, LocatedList) else value
