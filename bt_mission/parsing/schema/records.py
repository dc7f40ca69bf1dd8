"""Dataclasses as schemas: a field is a key, and its annotation is the key's kind."""

from collections.abc import Container
from dataclasses import MISSING, dataclass, fields, is_dataclass
from enum import Enum
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from bt_mission.engine.errors import Source
from bt_mission.engine.values import type_name
from bt_mission.parsing.schema.containers import ListOf, MapOf
from bt_mission.parsing.schema.docstrings import field_docstrings
from bt_mission.parsing.schema.item import Item, Kind
from bt_mission.parsing.schema.json_schema import Schema, described, or_null
from bt_mission.parsing.schema.scalars import Anything, Choice, Converted, Flag, Number, Text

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
