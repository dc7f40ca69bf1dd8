"""Message literals: YAML fields, in which `{key}` stands for a blackboard value."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import yaml

from bt_mission.engine.ports import is_json, keys_in_text

_KEY_NAME = r"@?[\w./-]+"
# Braces around a key, and those in the midst of a string, are hidden from YAML's parser.
_BRACES = re.compile(rf"""\{{({_KEY_NAME})\}}|(?<=[^\s\[{{,:-])( *)\{{([^{{}}:,'"\n]*)\}}""")
_OPEN, _CLOSE = "\ue000", "\ue001"
_HIDDEN = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_WHOLE_KEY = re.compile(f"{_OPEN}({_KEY_NAME}){_CLOSE}")
# To YAML this is a tag, so a list's `json:` does no harm in a field.
_JSON_LIST, _TAGGED_LIST = "json:[", "!json-list ["
_MAX_LENGTH = 100_000
_MAX_DEPTH = 32


class Key(NamedTuple):
    """A `{key}` that stands for a field's whole value."""

    name: str


class Text(NamedTuple):
    """An unquoted string with keys in it."""

    text: str


class JsonObject(dict[str, Any]):
    """Fields that were written as JSON, which a string field takes as its `text`."""

    text: str


def has_fields(text: str) -> bool:
    """True for fields in YAML or JSON; false for a short form such as `1;2;0`."""
    return ": " in text or '":' in text


@lru_cache(maxsize=1024)
def parse_template(text: str) -> Any:
    """Nested dicts and lists of text, Keys and Texts. A field's type decides what text means."""
    text = text.strip().removeprefix("json:")
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"a message literal may have {_MAX_LENGTH} characters at most")
    marked = _BRACES.sub(_hidden, text).replace(_JSON_LIST, _TAGGED_LIST)
    if not marked.startswith(("{", _OPEN)) and "\n" not in marked:
        marked = f"{{{marked}}}"
    try:
        _refuse_excess(marked)
        return _plain(yaml.compose(marked, yaml.BaseLoader), marked)
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", None) or error
        raise ValueError(
            f"{text[:80]!r} is not a list of fields ({problem}); write field: value, field: {{key}}"
        ) from None


def _hidden(braces: re.Match[str]) -> str:
    return f"{braces[2] or ''}{_OPEN}{braces[1] or braces[3]}{_CLOSE}"


def _as_written(marked: str) -> str:
    return _HIDDEN.sub(r"{\1}", marked).replace(_TAGGED_LIST, _JSON_LIST)


def _refuse_excess(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if isinstance(event, yaml.AliasEvent) or depth > _MAX_DEPTH:
            raise ValueError(f"a message literal takes no aliases, and {_MAX_DEPTH} levels at most")


def _plain(node: yaml.Node | None, marked: str) -> Any:
    if node is None:
        return {}
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, marked)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, marked) for item in node.value]
    text = _as_written(node.value)
    if getattr(node, "style", None) in ("'", '"'):
        return text
    if key := _WHOLE_KEY.fullmatch(node.value):
        return Key(key[1])
    return Text(text) if keys_in_text(text) else text


def _mapping(node: yaml.MappingNode, marked: str) -> dict[str, Any]:
    fields = {_as_written(str(name.value)): _plain(value, marked) for name, value in node.value}
    if len(fields) < len(node.value):
        raise ValueError("a field is given twice")
    text = _as_written(marked[node.start_mark.index : node.end_mark.index])
    if not is_json(text):
        return fields
    spelt = JsonObject(fields)
    spelt.text = text
    return spelt


def keys_in(template: Any, in_text: bool = True) -> Iterator[str]:
    """The keys in a parsed literal. Without `in_text`, only those that are a whole value."""
    if isinstance(template, Key):
        yield template.name
    elif isinstance(template, Text) and in_text:
        yield from keys_in_text(template.text)
    elif isinstance(template, (dict, list)):
        parts = template.values() if isinstance(template, dict) else template
        for part in parts:
            yield from keys_in(part, in_text)


def filled(template: Any, look_up: Callable[[Key | Text], Any]) -> Any:
    """A parsed literal, with each Key and Text replaced by what `look_up` gives."""
    if isinstance(template, (Key, Text)):
        return look_up(template)
    if isinstance(template, dict) and not isinstance(template, JsonObject):
        return {name: filled(part, look_up) for name, part in template.items()}
    if isinstance(template, list):
        return [filled(part, look_up) for part in template]
    return template
