"""XML as leniently as BehaviorTree.CPP reads it.

Its users write a raw `<` or `&&` in attributes and `--` in comments, which every conforming
parser refuses. This one knows no entities beyond XML's five, so there is nothing to resolve.
"""

import re
from sys import intern

from bt_mission.engine.errors import Source, TreeError
from bt_mission.parsing import limits
from bt_mission.parsing.description import ATTRIBUTE, NAME, VALUE, Element
from bt_mission.parsing.problems import Problems, quoted
from bt_mission.parsing.text import UNDECODED, UNDECODED_ADVICE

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


def _referenced(match: re.Match[str]) -> str:
    if match[1]:
        return _ENTITIES[match[1]]
    code = int(match[2]) if match[2] else int(match[3], 16)
    return chr(code) if 0 < code < 0xD800 or 0xE000 <= code < 0x110000 else match[0]


class XmlParser:
    """Parses the files of one tree, which share its limits."""

    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._elements = 0
        self._attributes = 0

    def parse(self, text: str, file: str) -> Element:
        """The top element. Raises TreeError."""
        document = parent = Element("", {}, Source(file, 1))
        above: list[Element] = []
        position, counted, line = 0, 0, 1
        while (start := text.find("<", position)) >= 0:
            line += text.count("\n", counted, start)
            counted = start
            if start > position and not text[position:start].isspace():
                self._add_text(parent, text[position:start])
            tag = _TAG.match(text, start)
            if tag is None:
                position = self._skip_aside(text, start, parent, Source(file, line))
                continue
            position = tag.end()
            closes, name, attributes, is_empty = tag.groups()
            if closes:
                if name != parent.type or attributes:
                    raise _wrong_end(name, parent, Source(file, line))
                parent = above.pop()
                continue
            element = Element(intern(name), {}, Source(file, line))
            self._elements += 1
            if self._elements > limits.MAX_NODES or len(above) >= _MAX_OPEN:
                raise _too_large(element.source, is_deep=len(above) >= _MAX_OPEN)
            if attributes:
                self._read_attributes(element, attributes)
            if UNDECODED in name or UNDECODED in attributes:
                advice = f'{UNDECODED_ADVICE}, as in <?xml version="1.0" encoding="GBK"?>'
                raise TreeError(advice, element.source)
            parent.children.append(element)
            if not is_empty:
                above.append(parent)
                parent = element
        if above:
            raise TreeError(f"<{parent.type}> is never closed: add </{parent.type}>", parent.source)
        return self._top_of(document)

    def _top_of(self, document: Element) -> Element:
        if not document.children:
            raise TreeError("there is no <root> element, nor any other", document.source)
        for extra in document.children[1:2]:
            self._problems.warning(extra.source, f"<{extra.type}> is outside <root>: it is ignored")
        return document.children[0]

    def _read_attributes(self, element: Element, text: str) -> None:
        pairs = ATTRIBUTE.findall(text)
        self._count(len(pairs), element.source)
        for name, value in pairs:
            if name in element.attributes:
                raise TreeError(f"<{element.type}> has '{name}' twice", element.source)
            if len(value) - 2 > limits.MAX_VALUE_LENGTH:
                limit = f"the limit of {limits.MAX_VALUE_LENGTH:,} characters"
                raise TreeError(f"'{name}' is longer than {limit}", element.source)
            value = value[1:-1]
            value = self._unescaped(value, element) if "&" in value else value
            element.attributes[intern(name)] = value
        if "\n" in text:
            element.spelling = text

    def _add_text(self, element: Element, text: str) -> None:
        if len(element.text) < 1000:
            element.text += self._unescaped(text.strip()[:1000], element)

    def _unescaped(self, text: str, element: Element) -> str:
        text, references = _REFERENCE.subn(_referenced, text)
        self._count(references, element.source)
        return text

    def _count(self, amount: int, source: Source) -> None:
        self._attributes += amount
        if self._attributes > limits.MAX_ATTRIBUTES:
            limit = f"the limit of {limits.MAX_ATTRIBUTES:,}"
            raise TreeError(f"more than {limit} attributes, comments and escapes", source)

    def _skip_aside(self, text: str, start: int, parent: Element, source: Source) -> int:
        """Step over a comment or a declaration. Anything else here is a broken tag."""
        for opening, closing, what in _ASIDES:
            if not text.startswith(opening, start):
                continue
            end = text.find(closing, start + len(opening))
            if end < 0:
                raise TreeError(f"this {what} is never closed: add {closing}", source)
            if opening == "<!" and text.find("<!ENTITY", start, end) >= 0:
                raise TreeError("entities are not supported: write the text in place", source)
            if opening == "<![CDATA[":
                self._add_text(parent, text[start + len(opening) : end])
            self._count(1, source)
            return end + len(closing)
        raise _broken_tag(text, start, source)


def _too_large(source: Source, is_deep: bool) -> TreeError:
    if is_deep:
        return TreeError(f"nested deeper than the limit of {limits.MAX_DEPTH} levels", source)
    return TreeError(f"more than the limit of {limits.MAX_NODES:,} elements", source)


def _wrong_end(name: str, parent: Element, source: Source) -> TreeError:
    if not parent.type:
        return TreeError(f"</{name}> closes nothing", source)
    if name == parent.type:
        return TreeError(f"</{name}> cannot have attributes", source)
    opened = f"<{parent.type}> from line {parent.source.line}"
    return TreeError(f"</{name}> does not close {opened}: write </{parent.type}> first", source)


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
