"""The one validator. A schema is a dataclass or a Kind: plain data, which tools can also read."""

from bt_mission.parsing.schema.containers import ListOf, MapOf, Numbers
from bt_mission.parsing.schema.item import Item, Kind
from bt_mission.parsing.schema.records import KeyValueError, Record, kind_of
from bt_mission.parsing.schema.scalars import (
    Anything,
    Choice,
    Converted,
    Flag,
    Located,
    Number,
    Positive,
    Text,
)

__all__ = [
    "Anything",
    "Choice",
    "Converted",
    "Flag",
    "Item",
    "KeyValueError",
    "Kind",
    "ListOf",
    "Located",
    "MapOf",
    "Number",
    "Numbers",
    "Positive",
    "Record",
    "Text",
    "kind_of",
]
