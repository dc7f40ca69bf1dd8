"""YAML to plain values that know their lines, with YAML 1.2's scalars."""

import os
import re
from typing import Any

import yaml

from bt_mission.engine.errors import NOWHERE, ConfigError, Source
from bt_mission.engine.values import read_scalar
from bt_mission.treefile.files import read_text, require_utf8, unpadded, with_newlines

MAX_BYTES = 2**20
MAX_DEPTH = 50
MAX_VALUES = 100_000

_NULLS = ("", "~", "null", "Null", "NULL")
_PREFIXED = re.compile(r"0o[0-7]{1,100}|0x[0-9a-fA-F]{1,100}")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_CORE = "tag:yaml.org,2002:"
_TAGS = {"", *(_CORE + name for name in ("str", "int", "float", "bool", "null", "map", "seq"))}
# Text copied from a web page has no-break spaces in its indentation and after its keys.
_LAYOUT = re.compile(r"^[ \xa0-]{0,200}(?:[\w./~]{1,200}:[ \xa0]*)?", re.MULTILINE)


class LocatedDict(dict[Any, Any]):
    """A mapping with the place in the file of each key."""

    def __init__(self) -> None:
        super().__init__()
        self.sources: dict[Any, Source] = {}


class LocatedList(list[Any]):
    """A list with the place in the file of each item, by its index."""

    def __init__(self) -> None:
        super().__init__()
        self.sources: dict[Any, Source] = {}


def read_yaml(path: str | os.PathLike[str]) -> Any:
    """The file's one document, or None if it is empty. Raises ConfigError."""
    return parse_yaml(read_text(path, MAX_BYTES, ConfigError), Source(os.fspath(path)))


def parse_yaml(text: str, source: Source = NOWHERE) -> Any:
    """Read YAML text. If `source` has a line, the text is a literal that stands on that line."""
    if len(text) > MAX_BYTES:
        raise ConfigError("the text is larger than the limit of 1 MB", source)
    require_utf8(text, source, ConfigError)
    text = with_newlines(unpadded(text))
    if "\xa0" in text:
        text = _LAYOUT.sub(lambda match: match[0].replace("\xa0", " "), text)
    try:
        return _Loader(text, source).only_document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, source) from None
    except yaml.reader.ReaderError as error:
        place = _place(source, text.encode().count(b"\n", 0, error.position))
        raise ConfigError(f"the character {chr(error.character)!r} is not allowed", place) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise ConfigError(f"not valid YAML: {error}", source) from None


class _Loader(yaml.composer.Composer, yaml.CBaseLoader):
    """PyYAML's composer over libyaml's parser, and the values of the nodes that it makes.

    The composer that is written in C has no limit on nesting, and would overflow the stack.
    """

    def __init__(self, text: str, source: Source) -> None:
        yaml.CBaseLoader.__init__(self, text)
        yaml.composer.Composer.__init__(self)
        self._source = source
        self._depth = self._composed = self._made = 0

    def only_document(self) -> Any:
        found = None
        while self.check_node():
            node = self.get_node()
            value = self._value(node, 0)
            if value is None:
                continue
            if found is not None:
                raise self._error("a second document begins here; remove the '---'", node)
            found = value
        return found

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        """No tag for a node that is written without one. PyYAML's would be YAML 1.1's."""
        return ""

    def compose_node(self, parent: Any, index: Any) -> Any:
        """Hold the next node to the limits before it is composed."""
        event: Any = self.peek_event()
        self._composed += 1
        self._refuse_excess(self._composed, self._depth, event)
        if not isinstance(event, yaml.AliasEvent):
            # YAML lets an anchor be given again, but PyYAML does not.
            self.anchors.pop(event.anchor, None)
        elif event.anchor not in self.anchors or self.anchors[event.anchor].end_mark is None:
            raise self._error(f"'*{event.anchor}' names no anchor that is complete here", event)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def _value(self, node: Any, depth: int) -> Any:
        # Counted again, since an alias is one node, but stands for all the values of its anchor.
        self._made += 1
        self._refuse_excess(self._made, depth, node)
        if node.tag not in _TAGS:
            raise self._error(f"the tag '{node.tag}' is not supported", node)
        if isinstance(node, yaml.ScalarNode):
            return _scalar(node)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth + 1)
        items = LocatedList()
        for index, item in enumerate(node.value):
            items.append(self._value(item, depth + 1))
            items.sources[index] = _place(self._source, item.start_mark.line)
        return items

    def _mapping(self, node: yaml.MappingNode, depth: int) -> LocatedDict:
        mapping = LocatedDict()
        merged: list[LocatedDict] = []
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise self._error("a key must be text or a number; quote it", key_node)
            key, value = self._value(key_node, depth), self._value(value_node, depth)
            if key == "<<":
                others = value if isinstance(value, list) else [value]
                if not all(isinstance(other, dict) for other in others):
                    raise self._error("'<<' merges only mappings", key_node)
                merged += others
            elif key in mapping:
                line = mapping.sources[key].line
                raise self._error(f"'{key}' is already given on line {line}", key_node)
            else:
                mapping[key] = value
                mapping.sources[key] = _place(self._source, key_node.start_mark.line)
        for other in merged:
            for key, value in other.items():
                mapping.setdefault(key, value)
                mapping.sources.setdefault(key, other.sources[key])
        return mapping

    def _refuse_excess(self, count: int, depth: int, node: Any) -> None:
        if count > MAX_VALUES:
            raise self._error(f"more than the limit of {MAX_VALUES:,} values", node)
        if depth > MAX_DEPTH:
            raise self._error(f"nested deeper than the limit of {MAX_DEPTH} levels", node)

    def _error(self, message: str, node: Any) -> ConfigError:
        return ConfigError(message, _place(self._source, node.start_mark.line))


def _scalar(node: yaml.ScalarNode) -> Any:
    is_quoted = bool(node.style) and not node.tag
    if is_quoted or node.tag == _CORE + "str":
        return node.value
    value = _plain_scalar(node.value)
    if node.tag == _CORE + "float" and isinstance(value, int):
        return float(value)
    return value


def _plain_scalar(text: str) -> Any:
    """The common grammar, and YAML's own null, 0x1f, 0o17, .inf and .nan."""
    if (value := read_scalar(text)) is not None or text in _NULLS:
        return value
    if _PREFIXED.fullmatch(text):
        return int(text, 0)
    return float(text.replace(".", "")) if _NOT_FINITE.fullmatch(text) else text


def _place(source: Source, line_index: int) -> Source:
    return Source(source.file, source.line or line_index + 1)


def _syntax_error(error: yaml.MarkedYAMLError, text: str, source: Source) -> ConfigError:
    lines = text.rstrip("\n").split("\n")
    index = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    message = f"not valid YAML: {error.problem}"
    if re.match(r" *\t", lines[index]):
        message = "not valid YAML: indent with spaces, not tabs"
    elif lines[index].startswith("```"):
        message = "not valid YAML: remove the ``` lines, which are Markdown"
    elif error.context and error.context_mark and error.context_mark.line != index:
        message += f" ({error.context} from line {_place(source, error.context_mark.line).line})"
    return ConfigError(message, _place(source, index))
