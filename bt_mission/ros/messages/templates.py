"""Message literals: YAML fields, in which `{key}` stands for a blackboard value."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import yaml

_QUOTED_OR_KEY = re.compile(
    r"""(?:^|(?<=[\s\[{,:]))(?:'(?:[^']|'')*'|"(?:[^"\\]|\\.)*"|\{(@?[\w./-]+)\})"""
)
_MAX_LENGTH = 100_000
_MAX_DEPTH = 32


class Key(NamedTuple):
    name: str


def has_fields(text: str) -> bool:
    """True for fields in YAML or JSON; false for a short form such as `1;2;0`."""
    return ": " in text or '":' in text


@lru_cache(maxsize=1024)
def parse_template(text: str) -> Any:
    """Nested dicts and lists of text and Keys. The field's type decides what the text means."""
    text = text.strip().removeprefix("json:")
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"a message literal may have {_MAX_LENGTH} characters at most")
    marked = _QUOTED_OR_KEY.sub(lambda m: f"!key '{m[1]}'" if m[1] else m[0], text)
    if not marked.startswith(("{", "!key")) and "\n" not in marked:
        marked = f"{{{marked}}}"
    try:
        _refuse_excess(marked)
        return _plain(yaml.compose(marked, yaml.BaseLoader))
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", None) or error
        raise ValueError(
            f"{text[:80]!r} is not a list of fields ({problem}); write field: value, field: {{key}}"
        ) from None


def _refuse_excess(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent) or depth > _MAX_DEPTH:
            raise ValueError(f"a message literal takes no aliases, and {_MAX_DEPTH} levels at most")


def _plain(node: yaml.Node | None) -> Any:
    if node is None:
        return {}
    if isinstance(node, yaml.MappingNode):
        fields = {str(name.value): _plain(value) for name, value in node.value}
        if len(fields) < len(node.value):
            raise ValueError("a field is given twice")
        return fields
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item) for item in node.value]
    return Key(node.value) if node.tag == "!key" else node.value


def keys_in(template: Any) -> Iterator[str]:
    if isinstance(template, Key):
        yield template.name
    elif isinstance(template, (dict, list)):
        for part in template.values() if isinstance(template, dict) else template:
            yield from keys_in(part)


def filled(template: Any, look_up: Callable[[str], Any]) -> Any:
    if isinstance(template, Key):
        return look_up(template.name)
    if isinstance(template, dict):
        return {name: filled(part, look_up) for name, part in template.items()}
    if isinstance(template, list):
        return [filled(part, look_up) for part in template]
    return template
