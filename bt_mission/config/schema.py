"""The one validator. A schema is a dataclass or a Kind: plain data, which tools can also read."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, fields, is_dataclass
from enum import Enum
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from bt_mission.config.json_schema import Schema, any_of, described, field_docstrings, or_null
from bt_mission.config.yaml_reader import LocatedDict, LocatedList
from bt_mission.engine.errors import NOWHERE, ConfigError, Source, suggest
from bt_mission.engine.values import read_scalar, type_name
from bt_mission.treefile.problems import printable, quoted

_NO_SPACE = re.compile(r"([\w./]+)(?::(?=\S)|：\s*)(.*)")
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9]+,[0-9]+")


def colon_hint(text: Any) -> str:
    """Advice for text such as `laps:3`, which is no key and value; empty for other text."""
    match = _NO_SPACE.match(text) if isinstance(text, str) else None
    return f" Write '{match[1]}: ', with a plain colon and a space." if match else ""


def holds_its_value(key: str) -> bool:
    """Whether the key is surely such a slip, and not a name like `arm:left`."""
    match = _NO_SPACE.fullmatch(key)
    return match is not None and read_scalar(match[2]) is not None


def number_hint(value: Any) -> str:
    """Advice for text that was meant as a number; empty for other values."""
    text = value if isinstance(value, str) else ""
    if _DECIMAL_COMMA.fullmatch(text):
        return "; write decimals with a point, and no comma between thousands"
    return "; remove the quotes" if type(read_scalar(text)) in (int, float) else ""


@dataclass(frozen=True)
class Item:
    """A value that is being validated, with what an error needs to point at it.

    `title` is what errors call the value, and `owner` what they call the mapping it is in.
    """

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
            message = f"{self.title} must be a mapping of 'key: value' lines"
            raise self.error(f"{message}.{hint}" if hint else message)
        for key in self.value or ():
            self._check_key(key)
            if known is not None and key not in known:
                hint = colon_hint(key) or suggest(key, known) or f" Its keys: {', '.join(known)}."
                raise self[key].error(f"unknown key {quoted(key)} in {self.title}.{hint}{advice}")
        return list(self.value or ())

    def _check_key(self, key: Any) -> None:
        is_bare = self.value[key] is None
        if not isinstance(key, str):
            message = f"the key {key!r} in {self.title} must be text; quote it"
            if is_bare and type(key) is int:
                message += ". If it follows a decimal comma, write a point"
            raise self[key].error(message)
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


@dataclass(frozen=True)
class Anything(Kind):
    """Any value, as plain data."""

    def read(self, item: Item) -> Any:
        return _plain(item.value)


@dataclass(frozen=True)
class Text(Kind):
    """A string."""

    def read(self, item: Item) -> str:
        if not isinstance(item.value, str):
            raise item.misfit("text")
        return item.value

    def json_schema(self) -> Schema:
        return {"type": "string"}


@dataclass(frozen=True)
class Flag(Kind):
    """True or false."""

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
    """One of `options`."""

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


@dataclass(frozen=True)
class ListOf(Kind):
    """A list, read as a tuple. With `or_one`, a single value stands for a list of one."""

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


_SIMPLE: dict[Any, Kind] = {
    Any: Anything(),
    object: Anything(),
    str: Text(),
    bool: Flag(),
    int: Number(whole=True),
    float: Number(),
}


class KeyValueError(ValueError):
    """Raised in a dataclass's `__post_init__`, points the error at the line of `key`."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


@dataclass(frozen=True)
class Record(Kind):
    """A mapping that becomes the dataclass `cls`. A key without a value counts as left out.

    A field of the type Source is no key: it gets the mapping's place in the file. The string
    that follows a field is the key's help text in editors.
    """

    cls: Any

    @cached_property
    def _hints(self) -> dict[str, Any]:
        hints = get_type_hints(self.cls, include_extras=True)
        return {field.name: hints[field.name] for field in fields(self.cls) if field.init}

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {key: kind_of(hint) for key, hint in self._hints.items() if hint is not Source}

    @cached_property
    def required(self) -> list[str]:
        bare = (f.name for f in fields(self.cls) if f.default is f.default_factory is MISSING)
        return [key for key in bare if key in self.kinds]

    def read(self, item: Item) -> Any:
        item.names(self.kinds)
        return self.read_known(item)

    def read_known(self, item: Item, leave: Container[str] = ()) -> Any:
        """Read a mapping in which other keys, and those to `leave`, have other owners."""
        own = (key for key in item.names() if key in self.kinds and key not in leave)
        given = [key for key in own if item[key].value is not None]
        values = {key: self.kinds[key].read(item[key]) for key in given}
        for key in self.required:
            if key not in values:
                raise item[key].error(f"{item.title} needs '{key}'")
        values |= {key: item.source for key, hint in self._hints.items() if hint is Source}
        with item.blamed():
            try:
                return self.cls(**values)
            except KeyValueError as error:
                raise item[error.key].error(str(error)) from None

    def json_schema(self) -> Schema:
        texts = field_docstrings(self.cls)
        defaults = {field.name: field.default for field in fields(self.cls)}
        keys = {
            key: described(self._value_schema(key), texts.get(key, ""), defaults[key])
            for key in self.kinds
        }
        schema = {"type": "object", "properties": keys, "additionalProperties": False}
        return {**schema, "required": self.required} if self.required else or_null(schema)

    def _value_schema(self, key: str) -> Schema:
        schema = self.kinds[key].json_schema()
        return schema if key in self.required else or_null(schema)


def kind_of(hint: Any) -> Kind:
    """The kind that an annotation stands for. Raises TypeError if a file cannot hold it.

    `Annotated[T, kind]` names the kind outright, and so does a class's attribute `bt_schema`.
    """
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        return next((a for a in arguments if isinstance(a, Kind)), None) or kind_of(arguments[0])
    if origin in (Union, UnionType) and len(arguments) == 2 and NoneType in arguments:
        return kind_of(next(each for each in arguments if each is not NoneType))
    if origin is Literal:
        return Choice(arguments)
    if origin is list or (origin is tuple and arguments[1:] == (...,)):
        return Converted(ListOf(kind_of(arguments[0] if arguments else Any)), origin)
    if origin is dict and arguments[:1] in ((), (str,)):
        return MapOf(kind_of(arguments[1] if arguments else Any))
    return _SIMPLE.get(hint) or _kind_of_class(hint)


def _kind_of_class(cls: Any) -> Kind:
    if hasattr(cls, "bt_schema"):
        return Converted(cls.bt_schema, cls)
    if isinstance(cls, type) and issubclass(cls, Enum):
        return Converted(Choice(tuple(cls.__members__)), cls.__members__.__getitem__)
    if is_dataclass(cls):
        record = Record(cls)
        record.kinds  # noqa: B018  An unfit field shows at once, not when a file first sets it.
        return record
    raise TypeError(f"a file cannot hold a {type_name(cls)}")
