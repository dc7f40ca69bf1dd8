"""A node's ports as attributes, with the literals that each type takes."""

from collections.abc import Collection, Iterator
from enum import EnumMeta
from typing import Any
from xml.etree.ElementTree import Element

from bt_mission.analysis.reference import port_type
from bt_mission.analysis.xsd.markup import attribute, either, matching, one_of
from bt_mission.engine.ports import Port
from bt_mission.engine.store import EMPTY
from bt_mission.loading.models import default_text

# Editors save a port that is not filled in as empty text.
_KEY_OR_EMPTY = r"(\{.+\})?"
_WHOLE = r"[+\-]?[0-9]+"
_REAL = r"[+\-]?((\d+\.?\d*|\.\d+)([eE][+\-]?\d+)?|[iI][nN][fF](inity)?|[nN][aA][nN])"
_PATTERNS = {int: _WHOLE, float: _REAL, bool: "[01]|True|TRUE|False|FALSE"}


def port_attribute(port: Port[Any], enums: Collection[str]) -> Element:
    """`enums` are the names that the user has registered for whole numbers."""
    kinds = list(_literals(port, enums))
    is_limited = bool(kinds) or port.direction == "output"
    kind = either(*kinds, matching(_KEY_OR_EMPTY)) if is_limited else None
    required = port.default is EMPTY and port.direction != "output"
    return attribute(port.name, _help(port), kind, required)


def _literals(port: Port[Any], enums: Collection[str]) -> Iterator[Element]:
    """Nothing for a port that takes any text, or only a key."""
    is_enum = isinstance(port.type, EnumMeta)
    if port.direction == "output" or not (is_enum or port.type in _PATTERNS):
        return
    own = getattr(port.type, "__members__", ("true", "false") if port.type is bool else ())
    if words := [*own, *enums]:
        yield one_of(words)
    yield matching(_PATTERNS.get(port.type, _WHOLE))


def _help(port: Port[Any]) -> str:
    default = f" Default: {text}" if (text := default_text(port)) else ""
    facts = f"{port.direction.capitalize()}: {port_type(port)}.{default}"
    return f"{port.description}\n\n{facts}".strip()
