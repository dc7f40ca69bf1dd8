"""XML as leniently as BehaviorTree.CPP reads it.

Its users write a raw `<` or `&&` in attributes and `--` in comments, which every conforming
parser refuses. This one knows no entities beyond XML's five, so there is nothing to resolve.
"""

import re
from collections import Counter
from sys import intern
from types import MappingProxyType

from bt_mission.engine.errors import Source, TreeError
from bt_mission.treefile import limits
from bt_mission.treefile.document import ATTRIBUTE, NAME, VALUE, Document, Span, XmlElement
from bt_mission.treefile.files import aligned, require_utf8, with_newlines
from bt_mission.treefile.problems import quoted

_ATTRIBUTES = rf"(?:\s*{NAME}\s*=\s*{VALUE}){{0,{limits.MAX_ATTRIBUTES_OF_A_NODE}}}"
_TAG = re.compile(rf"<\s*(/?)({NAME})(?=[\s/>])({_ATTRIBUTES})\s*(/?)>")
_TAG_START = re.compile(rf"<\s*/?({NAME})({_ATTRIBUTES})\s*")
_REFERENCE = re.compile(r"&(?:(lt|gt|amp|quot|apos)|#([0-9]{1,7})|#x([0-9a-fA-F]{1,6}));")
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_ASIDES = (
    ("<!--", "-->", "comment"),
    ("<![CDATA[", "]]>", "CDATA section"),
    ("<?", "?>", "declaration"),
    ("<!", ">", "declaration"),
)
# <root> and <BehaviorTree> are not nodes.
_MAX_OPEN = limits.MAX_DEPTH + 2
_MAX_TEXT = 1000
_NO_VALUES: MappingProxyType[str, str] = MappingProxyType({})


def _referenced(match: re.Match[str]) -> str:
    if match[1]:
        return _ENTITIES[match[1]]
    code = int(match[2]) if match[2] else int(match[3], 16)
    return chr(code) if 0 < code < 0xD800 or 0xE000 <= code < 0x110000 else match[0]


def unescaped(text: str) -> str:
    """The text with its escapes resolved."""
    return _REFERENCE.sub(_referenced, text)


class _Open:
    """An element whose end tag has not come yet."""

    def __init__(self, element: XmlElement) -> None:
        self.element = element
        self.children: list[XmlElement] = []
        self.text = ""

    def closed(self, end_tag: re.Match[str]) -> XmlElement:
        tag, values, start_tag, line, start, *_ = self.element
        content_end, end = end_tag.span()
        children = tuple(self.children)
        return XmlElement(
            tag, values, start_tag, line, start, content_end, end, children, self.text
        )


class XmlParser:
    """Parses the files of one tree, one after the other. They share its limits."""

    def __init__(self) -> None:
        self._elements = 0
        self._attributes = 0
        self._file = self._text = ""
        self._line = 1

    def parse(self, text: str, file: str) -> Document:
        """The document of a file's text. Raises TreeError."""
        require_utf8(text, Source(file), TreeError)
        self._file, self._text, self._line = file, text, 1
        lines = aligned(text)
        comments: list[Span] = []
        parent = _Open(XmlElement("", _NO_VALUES, "", 1, 0, 0, 0))
        above: list[_Open] = []
        position = counted = 0
        while (start := text.find("<", position)) >= 0:
            self._line += lines.count("\n", counted, start)
            counted = start
            if start > position and not text[position:start].isspace():
                self._add_text(parent, text[position:start])
            tag = _TAG.match(text, start)
            if tag is None:
                position = self._skip_aside(start, parent)
                if text.startswith("<!--", start):
                    comments.append(Span(start, position))
                continue
            position = end = tag.end()
            closes, name, spelling, is_empty = tag.groups()
            if closes:
                if name != parent.element.tag or spelling:
                    raise self._wrong_end(name, parent.element)
                above[-1].children.append(parent.closed(tag))
                parent = above.pop()
                continue
            self._elements += 1
            if self._elements > limits.MAX_NODES:
                raise self._error(f"more than the limit of {limits.MAX_NODES:,} elements")
            if len(above) >= _MAX_OPEN:
                raise self._error(f"nested deeper than the limit of {limits.MAX_DEPTH} levels")
            values = self._read_attributes(name, spelling) if spelling else _NO_VALUES
            element = XmlElement(intern(name), values, tag[0], self._line, start, end, end)
            if is_empty:
                parent.children.append(element)
            else:
                above.append(parent)
                parent = _Open(element)
        if above:
            name, line = parent.element.tag, parent.element.line
            raise TreeError(f"<{name}> is never closed: add </{name}>", Source(file, line))
        if not parent.children:
            raise TreeError("there is no <root> element, nor any other", Source(file, 1))
        root, *strays = parent.children
        return Document(file, text, root, tuple(comments), tuple(strays))

    def _read_attributes(self, tag: str, spelling: str) -> MappingProxyType[str, str]:
        if "\r" in spelling:
            spelling = with_newlines(spelling)
        pairs = ATTRIBUTE.findall(spelling)
        values = {intern(name): in_quotes[1:-1] for name, in_quotes in pairs}
        self._count(len(pairs))
        if len(values) < len(pairs):
            ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
            raise self._error(f"<{tag}> has '{name}' twice")
        if len(spelling) > limits.MAX_VALUE_LENGTH:
            name = max(values, key=lambda each: len(values[each]))
            if len(values[name]) > limits.MAX_VALUE_LENGTH:
                limit = f"the limit of {limits.MAX_VALUE_LENGTH:,} characters"
                raise self._error(f"'{name}' is longer than {limit}")
        if "&" in spelling:
            values = {name: self._unescaped(value) for name, value in values.items()}
        return MappingProxyType(values)

    def _add_text(self, parent: _Open, text: str) -> None:
        if len(parent.text) < _MAX_TEXT:
            parent.text += self._unescaped(with_newlines(text).strip()[:_MAX_TEXT])

    def _unescaped(self, text: str) -> str:
        text, references = _REFERENCE.subn(_referenced, text)
        self._count(references)
        return text

    def _count(self, amount: int) -> None:
        self._attributes += amount
        if self._attributes > limits.MAX_ATTRIBUTES:
            limit = f"the limit of {limits.MAX_ATTRIBUTES:,}"
            raise self._error(f"more than {limit} attributes, comments and escapes")

    def _skip_aside(self, start: int, parent: _Open) -> int:
        """Step over a comment or a declaration. Anything else here is a broken tag."""
        text = self._text
        for opening, closing, what in _ASIDES:
            if not text.startswith(opening, start):
                continue
            end = text.find(closing, start + len(opening))
            if end < 0:
                raise self._error(f"this {what} is never closed: add {closing}")
            if opening == "<!" and text.find("<!ENTITY", start, end) >= 0:
                raise self._error("entities are not supported: write the text in place")
            if opening == "<![CDATA[":
                self._add_text(parent, text[start + len(opening) : end])
            self._count(1)
            return end + len(closing)
        raise _broken_tag(text, start, Source(self._file, self._line))

    def _error(self, message: str) -> TreeError:
        return TreeError(message, Source(self._file, self._line))

    def _wrong_end(self, name: str, parent: XmlElement) -> TreeError:
        if not parent.tag:
            return self._error(f"</{name}> closes nothing")
        if name == parent.tag:
            return self._error(f"</{name}> cannot have attributes")
        opened = f"<{parent.tag}> from line {parent.line}"
        return self._error(f"</{name}> does not close {opened}: write </{parent.tag}> first")


def _broken_tag(text: str, start: int, source: Source) -> TreeError:
    good = _TAG_START.match(text, start)
    if good is None:
        return TreeError("'<' must be followed by a name", source)
    rest = text[good.end() : good.end() + 300]
    attribute = re.match(rf"({NAME})\s*(=?)\s*(.?)", rest, re.DOTALL)
    if len(good[1]) >= 256:
        cause = "the name is longer than the limit of 256 characters"
    elif not rest or rest[0] == "<":
        cause = "'>' is missing"
    elif ATTRIBUTE.match(text, good.end()):
        cause = f"more than the limit of {limits.MAX_ATTRIBUTES_OF_A_NODE:,} attributes"
    elif "<" in good[2] or good[2].endswith(('="', "='")):
        cause = "a closing quote seems to be missing"
    elif attribute is None:
        cause = f"unexpected {quoted(rest.splitlines()[0])}"
    elif attribute[2] and attribute[3] in ('"', "'"):
        cause = f"the value of '{attribute[1]}' has no closing quote"
    else:
        cause = f"'{attribute[1]}' needs a value in straight quotes: {attribute[1]}=\"...\""
    return TreeError(f"in <{good[1][:60]}>, {cause}", source)
