"""JSON as editors save it and people edit it, with the place of every value.

The standard library's parser gives no places, and takes no comments or trailing commas.
"""

import json
import math
import re
from typing import Any

from bt_mission.engine.errors import Source, TreeError
from bt_mission.treefile import limits
from bt_mission.treefile.document import Attribute, Document, JsonObject, Span
from bt_mission.treefile.files import aligned, require_utf8, unpadded
from bt_mission.treefile.problems import quoted

_STRING_PART = rf"{{0,{limits.MAX_VALUE_LENGTH}}}"
_TOKEN = re.compile(
    rf"""\s*(?:([][{{}}:,;=])|("[^"\\\n]*(?:\\.[^"\\\n]*){_STRING_PART}")|([-+.\w$]+)"""
    r"|(//[^\n]*|/\*[\s\S]*?\*/)|(\S|\Z))"
)
_MARK, _STRING, _WORD, _COMMENT, _OTHER = range(1, 6)
_NUMBER = re.compile(r"-?[0-9]{1,100}(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_CONSTANTS = {"true": True, "false": False, "null": None, "NaN": math.nan, "Infinity": math.inf}
# Each level of a tree is an object and a list.
_MAX_NESTING = 2 * limits.MAX_DEPTH + 1
_BEGINNING = re.compile(r"(?:[{\[]|/[/*]|(?:var|let|const|export|module)\b)")


def is_json(text: str, file: str = "") -> bool:
    """Whether a tree file is JSON rather than XML, by its beginning or else by its name."""
    text = unpadded(text).lstrip()
    if text.startswith("<"):
        return False
    return bool(_BEGINNING.match(text)) or file.lower().endswith((".json", ".js"))


def parse_json(text: str, file: str) -> Document:
    """The document of one object, which may be wrapped as `var tree = ...;`. Raises TreeError."""
    require_utf8(text, Source(file), TreeError)
    # Counting is far quicker than parsing up to the limit.
    for marks, limit, what in (
        (("{",), limits.MAX_NODES, "objects"),
        (("[",), limits.MAX_NODES, "lists"),
        ((",", ":", "//", "/*"), limits.MAX_JSON_SEPARATORS, "commas, colons and comments"),
    ):
        if sum(map(text.count, marks)) > limit:
            raise TreeError(f"more than the limit of {limit:,} {what}", Source(file, 1))
    parser = _Parser(aligned(text), file)
    root = parser.only_value()
    if not isinstance(root, JsonObject):
        message = 'a JSON tree is one object, such as {"type": "Start", ...}'
        raise TreeError(message, Source(file, 1))
    return Document(file, text, root, tuple(parser.comments))


class _Parser:
    """Reads values from the tokens of one text."""

    def __init__(self, text: str, file: str) -> None:
        self.comments: list[Span] = []
        self._text = text
        self._file = file
        self._matches = _TOKEN.finditer(text)
        self._kind = _OTHER
        self._token = ""
        self._start = 0
        # Where the token before this one ended.
        self._passed = 0
        self._counted = 0
        self._line = 1

    def only_value(self) -> Any:
        self._advance()
        if not self._token:
            raise self._error("the file is empty")
        if self._token == "`":
            raise self._error("remove the ``` lines, which are Markdown")
        if self._kind == _WORD and self._token not in _CONSTANTS:
            for _ in ("export", "const", "tree"):
                if self._kind == _WORD:
                    self._advance()
            self._expect("=", "a tree in JSON or XML")
        value = self._value(0)
        if self._token == ";":
            self._advance()
        if self._token:
            raise self._unexpected("the end of the file")
        return value

    def _advance(self) -> None:
        self._passed = self._start + len(self._token)
        for match in self._matches:
            kind = match.lastindex or _OTHER
            if kind != _COMMENT:
                self._kind, self._token, self._start = kind, match[kind], match.start(kind)
                return
            # Without the spaces that `aligned` has put in place of a carriage return.
            start = match.start(kind)
            self.comments.append(Span(start, start + len(match[kind].rstrip())))

    def _value(self, depth: int) -> Any:
        opening = self._token
        if opening not in ("{", "["):
            return self._scalar()
        if depth >= _MAX_NESTING:
            raise self._error(f"nested deeper than the limit of {limits.MAX_DEPTH} levels")
        line, start = self._current_line(), self._start
        closing = "}" if opening == "{" else "]"
        attributes: dict[str, Attribute] = {}
        items = []
        self._advance()
        while self._token != closing:
            if opening == "{":
                key_line, key_start = self._current_line(), self._start
                key = self._key(attributes)
                value_start = self._start
                value = self._value(depth + 1)
                attributes[key] = Attribute(
                    key, value, key_line, key_start, value_start, self._passed
                )
            else:
                items.append(self._value(depth + 1))
            if self._token == ",":
                self._advance()
            elif self._token != closing:
                opened = f"the '{opening}' of line {line}"
                raise self._unexpected(f"',', or '{closing}' to close {opened}")
        self._advance()
        if opening == "[":
            return tuple(items)
        return JsonObject(tuple(attributes.values()), line, start, self._passed)

    def _key(self, earlier: dict[str, Attribute]) -> str:
        if self._kind not in (_STRING, _WORD):
            raise self._unexpected("a key in double quotes")
        key = self._string() if self._kind == _STRING else self._token
        if key in earlier:
            raise self._error(f"{quoted(key)} is already given on line {earlier[key].line}")
        self._advance()
        self._expect(":", "':'")
        return key

    def _scalar(self) -> Any:
        value: Any
        if self._kind == _STRING:
            value = self._string()
        elif self._token in _CONSTANTS:
            value = _CONSTANTS[self._token]
        elif number := _NUMBER.fullmatch(self._token):
            value = float(self._token) if number.lastindex else int(self._token)
        else:
            raise self._unexpected("a value (text goes in double quotes)")
        self._advance()
        return value

    def _string(self) -> str:
        if len(self._token) - 2 > limits.MAX_VALUE_LENGTH:
            raise self._error(f"longer than the limit of {limits.MAX_VALUE_LENGTH:,} characters")
        if "\\" not in self._token:
            return self._token[1:-1]
        try:
            return str(json.loads(self._token, strict=False)).encode().decode()
        except ValueError:
            raise self._error(f"{quoted(self._token)} has an invalid backslash escape") from None

    def _expect(self, token: str, wanted: str) -> None:
        if self._token != token:
            raise self._unexpected(wanted)
        self._advance()

    def _current_line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._start)
        self._counted = self._start
        return self._line

    def _error(self, message: str) -> TreeError:
        return TreeError(message, Source(self._file, self._current_line()))

    def _unexpected(self, wanted: str) -> TreeError:
        if self._token == '"':
            return self._error("this text has no closing quote")
        found = quoted(self._token) if self._token else "the end of the file"
        return self._error(f"expected {wanted}, but found {found}")
