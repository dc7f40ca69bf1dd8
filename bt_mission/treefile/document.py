"""A tree file as it is written: its exact text, and where each of its parts stands in that.

Nothing here can be changed. Loading derives other values from a document, and an edit is a
splice of its text, which is then parsed again. Offsets count the characters of `Document.text`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from types import MappingProxyType
from typing import Any, NamedTuple

from bt_mission.treefile.files import with_newlines

NAME = r"""[^\s<>=/"'!?&]{1,256}"""
VALUE = r"""(?:"[^"]*"|'[^']*')"""
ATTRIBUTE = re.compile(rf"\s*({NAME})\s*=\s*({VALUE})")


class Span(NamedTuple):
    """The characters from `start` up to, but not including, `end`."""

    start: int
    end: int

    def of(self, text: str) -> str:
        """That part of the text."""
        return text[self.start : self.end]


class Attribute(NamedTuple):
    """An XML element's `name="value"`, or a JSON object's `"name": value`.

    `value` has its escapes resolved. In JSON it may also be a number, a truth value, None, a
    JsonObject, or a tuple for a list.
    """

    name: str
    value: Any
    line: int
    # Plain numbers rather than spans, since a large file has hundreds of thousands of these.
    start: int
    value_start: int
    end: int

    @property
    def span(self) -> Span:
        """From the name to the end of the value."""
        return Span(self.start, self.end)

    @property
    def value_span(self) -> Span:
        """The value as it is spelt, with its quotes."""
        return Span(self.value_start, self.end)


class XmlElement(NamedTuple):
    """An element of an XML file. `text` is the beginning of the text that stands directly in it."""

    tag: str
    # Each attribute's value by its name, with its escapes resolved.
    values: MappingProxyType[str, str]
    # As it is spelt.
    start_tag: str
    line: int
    start: int
    content_end: int
    end: int
    children: tuple[XmlElement, ...] = ()
    text: str = ""

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        """With their places, which are found on demand, since loading seldom needs them."""
        found = []
        line, counted = self.line, 0
        position = self.start_tag.index(self.tag) + len(self.tag)
        matches = ATTRIBUTE.finditer(self.start_tag, position)
        for (name, value), match in zip(self.values.items(), matches, strict=False):
            line += with_newlines(self.start_tag[counted : match.start(1)]).count("\n")
            counted = match.start(1)
            offsets = (self.start + offset for offset in (match.start(1), *match.span(2)))
            found.append(Attribute(name, value, line, *offsets))
        return tuple(found)

    @property
    def span(self) -> Span:
        """From the `<` of its start tag to the `>` of its end tag."""
        return Span(self.start, self.end)

    @property
    def content_span(self) -> Span:
        """What is between its two tags. For `<Tag/>` it is empty, and at the element's end."""
        return Span(self.start + len(self.start_tag), self.content_end)

    def get(self, name: str) -> str:
        """The value of an attribute; empty if there is none."""
        return self.values.get(name, "")


class JsonObject(NamedTuple):
    """An object of a JSON file, which is what an element is in XML."""

    attributes: tuple[Attribute, ...]
    line: int
    start: int
    end: int

    @property
    def span(self) -> Span:
        """From its `{` to its `}`."""
        return Span(self.start, self.end)

    @property
    def children(self) -> tuple[JsonObject, ...]:
        """The objects directly inside it, also those in lists."""
        return tuple(_objects_in(tuple(each.value for each in self.attributes)))


def _objects_in(values: tuple[Any, ...]) -> Iterator[JsonObject]:
    for value in values:
        if isinstance(value, JsonObject):
            yield value
        elif isinstance(value, tuple):
            yield from _objects_in(value)


class Document(NamedTuple):
    """One parsed file. `text.encode()` gives its bytes, with any byte-order mark and line ends."""

    path: str
    text: str
    root: XmlElement | JsonObject
    comments: tuple[Span, ...]
    # Elements after the root, which XML forbids and BehaviorTree.CPP ignores.
    strays: tuple[XmlElement, ...] = ()

    def elements(self) -> Iterator[XmlElement | JsonObject]:
        """Every element, in the order of the text."""
        pending: list[XmlElement | JsonObject] = [*reversed(self.strays), self.root]
        while pending:
            element = pending.pop()
            yield element
            pending.extend(reversed(element.children))
