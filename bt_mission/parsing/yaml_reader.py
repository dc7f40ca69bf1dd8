"""YAML to plain values that know their lines, with YAML 1.2's scalars."""

import os
import re
from collections.abc import Iterator
from typing import Any

import yaml

from bt_mission.engine.errors import NOWHERE, ConfigError, Source
from bt_mission.engine.values import read_scalar
from bt_mission.parsing.located import LocatedDict, LocatedList
from bt_mission.parsing.text import UNDECODED, UNDECODED_ADVICE, read_text, tidy

__all__ = ["LocatedDict", "LocatedList", "parse_yaml", "read_yaml"]

MAX_BYTES = 2**20
MAX_DEPTH = 50
MAX_VALUES = 100_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
_PREFIXED = re.compile(r"0o[0-7]{1,100}|0x[0-9a-fA-F]{1,100}")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_CORE_TAGS = {
    f"tag:yaml.org,2002:{name}": name
    for name in ("str", "int", "float", "bool", "null", "map", "seq")
}
# Text copied from a web page has no-break spaces in its indentation and after its keys.
_LAYOUT = re.compile(r"^[ \xa0-]{0,200}(?:[\w./~]{1,200}:[ \xa0]*)?", re.MULTILINE)
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")


def read_yaml(path: str | os.PathLike[str]) -> Any:
    """The file's one document, or None if it is empty. Raises ConfigError."""
    return parse_yaml(read_text(path, MAX_BYTES, ConfigError), Source(os.fspath(path)))


def parse_yaml(text: str, source: Source = NOWHERE) -> Any:
    """Read YAML text. If `source` has a line, the text is a literal that stands on that line."""
    text = tidy(text)
    if "\xa0" in text:
        text = _LAYOUT.sub(lambda match: match[0].replace("\xa0", " "), text)
    return _Reader(text, source).document()


def _plain_scalar(text: str) -> Any:
    """The common grammar, and YAML's own null, 0x1f, 0o17, .inf and .nan."""
    if (value := read_scalar(text)) is not None or text in _NULLS:
        return value
    if _PREFIXED.fullmatch(text):
        return int(text, 0)
    return float(text.replace(".", "")) if _NOT_FINITE.fullmatch(text) else text


class _Reader:
    def __init__(self, text: str, source: Source) -> None:
        self._text = text
        self._source = source
        self._events: Iterator[Any] = yaml.parse(text, _LOADER)
        # Anchor: (value, how many values it holds, how deep it is).
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._count = 0
        self._deepest = 0

    def document(self) -> Any:
        if len(self._text) > MAX_BYTES:
            raise ConfigError("the text is larger than the limit of 1 MB", self._source)
        if control := _CONTROL.search(self._text):
            line = self._text.count("\n", 0, control.start())
            raise ConfigError(f"the character {control[0]!r} is not allowed", self._at(line))
        try:
            return self._only_document()
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except (yaml.YAMLError, ValueError, OverflowError) as error:
            raise ConfigError(f"not valid YAML: {error}", self._source) from None

    def _only_document(self) -> Any:
        found = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                value = self._value(event, 0)
                if value is not None and found is not None:
                    raise self._error("a second document begins here; remove the '---'", event)
                found = found if value is None else value
        return found

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(f"'*{event.anchor}' names no anchor that is complete here", event)
            value, count, height = self._anchors[event.anchor]
            self._account(count, depth + height, event)
            return value
        if event.tag not in (None, "!") and event.tag not in _CORE_TAGS:
            raise self._error(f"the tag '{event.tag}' is not supported", event)
        count_before, deepest_before, self._deepest = self._count, self._deepest, 0
        self._account(1, depth, event)
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._list(event, depth + 1)
        else:
            value = self._mapping(event, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._count - count_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _account(self, count: int, depth: int, event: Any) -> None:
        self._count += count
        self._deepest = max(self._deepest, depth)
        if self._count > MAX_VALUES:
            raise self._error(f"more than the limit of {MAX_VALUES:,} values", event)
        if depth > MAX_DEPTH:
            raise self._error(f"nested deeper than the limit of {MAX_DEPTH} levels", event)

    def _scalar(self, event: Any) -> Any:
        if UNDECODED in event.value:
            raise self._error(f"{UNDECODED_ADVICE} in a first line such as '# coding: gbk'", event)
        tag = _CORE_TAGS.get(event.tag)
        if tag == "str" or (event.style and tag is None):
            return event.value
        value = _plain_scalar(event.value)
        return float(value) if tag == "float" and isinstance(value, int) else value

    def _list(self, start: Any, depth: int) -> LocatedList:
        items = LocatedList(source=self._at(start.start_mark.line))
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.lines[len(items)] = self._at(event.start_mark.line).line
            items.append(self._value(event, depth))
        return items

    def _mapping(self, start: Any, depth: int) -> LocatedDict:
        mapping = LocatedDict(source=self._at(start.start_mark.line))
        merged: list[Any] = []
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._value(event, depth)
            if isinstance(key, (dict, list)):
                raise self._error("a key must be text or a number; quote it", event)
            value = self._value(next(self._events), depth)
            if key == "<<":
                others = value if isinstance(value, list) else [value]
                if not all(isinstance(other, dict) for other in others):
                    raise self._error("'<<' merges only mappings", event)
                merged += others
                continue
            if key in mapping:
                raise self._error(f"'{key}' is already given on line {mapping.lines[key]}", event)
            mapping[key] = value
            mapping.lines[key] = self._at(event.start_mark.line).line
        for other in merged:
            for key in [key for key in other if key not in mapping]:
                mapping[key], mapping.lines[key] = other[key], other.lines[key]
        return mapping

    def _at(self, line_index: int) -> Source:
        return Source(self._source.file, self._source.line or line_index + 1)

    def _error(self, message: str, event: Any) -> ConfigError:
        return ConfigError(message, self._at(event.start_mark.line))

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> ConfigError:
        lines = self._text.rstrip("\n").split("\n")
        index = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
        message = f"not valid YAML: {error.problem}"
        if re.match(r" *\t", lines[index]):
            message = "not valid YAML: indent with spaces, not tabs"
        elif lines[index].startswith("```"):
            message = "not valid YAML: remove the ``` lines, which are Markdown"
        elif error.context and error.context_mark and error.context_mark.line != index:
            message += f" ({error.context} from line {self._at(error.context_mark.line).line})"
        return ConfigError(message, self._at(index))
