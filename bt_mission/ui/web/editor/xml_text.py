"""An XML tree file under edit. Each edit is a splice, which leaves every other byte as it is."""

from __future__ import annotations

import itertools
import re
import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, cast

from bt_mission.engine.errors import InputError, TreeError
from bt_mission.treefile import limits
from bt_mission.treefile.document import NAME, Attribute, Span, XmlElement
from bt_mission.treefile.files import BOM, with_newlines
from bt_mission.treefile.problems import quoted
from bt_mission.treefile.xml_parser import XmlParser, unescaped
from bt_mission.ui.web.editor.differences import common_length

_LINE_END = re.compile(r"\r{0,2}\n|\r")
_REST_OF_LINE = re.compile(r"[ \t]*(?=[\r\n]|\Z)")
_BLANKS = re.compile(r"[ \t]*")
# One character of a value, as it is spelt.
_SPELT = re.compile(r"&(?:\w+|#\w+);|\r{0,2}\n|.", re.DOTALL)
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ESCAPES = {"&": "&amp;", "<": "&lt;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_QUOTES = {'"': "&quot;", "'": "&apos;"}

# A page that outlives its server must not find other nodes under the ids that it knows.
new_id = itertools.count(time.time_ns() // 1000).__next__


class Refusal(InputError):
    """An edit that cannot be made. Nothing has changed."""


class Fragment(NamedTuple):
    """Elements on their way into a file, as lines with their levels of indentation."""

    lines: tuple[tuple[int, str], ...]
    # Of its elements, in the order of the text. The first is the fragment's own.
    ids: tuple[int, ...]


class Splice(NamedTuple):
    """The text that takes the place of a span, with the ids of the elements in it."""

    start: int
    end: int
    text: str
    ids: tuple[int, ...] = ()


class XmlText:
    """One version of a file. An element keeps its id from version to version.

    The methods that edit only give splices. `spliced` makes the next version of those.
    """

    def __init__(self, path: str, text: str, ids: Sequence[int] | None = None) -> None:
        """Raises TreeError."""
        self.path, self.text = path, text
        self.document = XmlParser().parse(text, path)
        elements = cast(list[XmlElement], list(self.document.elements()))
        self.ids = tuple(new_id() for _ in elements) if ids is None else tuple(ids)
        self.elements = dict(zip(self.ids, elements, strict=True))
        self.root = self.ids[0]
        self._starts = [element.start for element in elements]
        self._id_at = dict(zip(self._starts, self.ids, strict=True))

    def children(self, parent: int, tag: str = "") -> list[int]:
        """The element's children, or only those with this tag."""
        elements = self.elements[parent].children
        return [self._id_at[each.start] for each in elements if tag in ("", each.tag)]

    @cached_property
    def parents(self) -> dict[int, int]:
        return {child: parent for parent in self.ids for child in self.children(parent)}

    def spliced(self, splices: Iterable[Splice]) -> XmlText:
        """The version after these splices, which must not overlap. Raises Refusal."""
        parts: list[str] = []
        ids: list[int] = []
        position = 0
        for splice in sorted(splices, key=lambda each: (each.start, each.end)):
            assert splice.start >= position
            parts += [self.text[position : splice.start], splice.text]
            ids += [*self._ids_in(position, splice.start), *splice.ids]
            position = splice.end
        if not parts:
            return self
        text = "".join([*parts, self.text[position:]])
        if len(text.encode()) > limits.MAX_BYTES:
            raise Refusal(f"the file would be over the limit of {limits.MAX_BYTES // 2**20} MB")
        try:
            return XmlText(self.path, text, [*ids, *self._ids_in(position, len(self.text))])
        except TreeError as error:
            raise Refusal(error.message) from None

    def new_element(
        self, tag: str, attributes: Mapping[str, str], children: Sequence[Fragment] = ()
    ) -> Fragment:
        """A fragment in this file's style."""
        pairs = (self._pair(name, value, self._quote) for name, value in attributes.items())
        opening = " ".join([f"<{checked_name(tag)}", *pairs])
        if not children:
            return Fragment(((0, opening + self._empty_end),), (new_id(),))
        inner = [(level + 1, line) for child in children for level, line in child.lines]
        ids = (new_id(), *(each for child in children for each in child.ids))
        return Fragment(((0, f"{opening}>"), *inner, (0, f"</{tag}>")), ids)

    def fragment(self, node: int, with_comments: bool = False) -> Fragment:
        """An element as it is spelt here, to be put elsewhere."""
        element = self.elements[node]
        span = self._with_comments(element) if with_comments else element.span
        ids = self._ids_in(*span)
        # A line end within a value is part of that, and so is the indentation after it.
        in_values = {
            end.start()
            for each in map(self.elements.__getitem__, ids)
            if not each.start_tag.isprintable()
            for attribute in each.attributes
            for end in _LINE_END.finditer(self.text, *attribute.value_span)
        }
        ends = [m for m in _LINE_END.finditer(self.text, *span) if m.start() not in in_values]
        firsts = [span.start, *(end.end() for end in ends)]
        lasts = [*(end.start() for end in ends), span.end]
        margin, lines = self._indentation(element.start), []
        for first, last in zip(firsts, lasts, strict=True):
            line = with_newlines(self.text[first:last])
            line = line[common_length(line, margin) :]
            level = 0
            while line.startswith(self._step, level * len(self._step)):
                level += 1
            lines.append((level, line[level * len(self._step) :]))
        return Fragment(tuple(lines), ids)

    def insert(self, parent: int, index: int, fragments: Sequence[Fragment]) -> Splice:
        """Make the fragments children of `parent`, indented like their neighbours."""
        element = self.elements[parent]
        if not element.children:
            return self._fill(element, fragments)
        ids = _ids_of(fragments)
        neighbour = element.children[max(index - 1, 0)]
        start, end = self._with_comments(neighbour)
        margin = self._indentation(neighbour.start)
        gap = self._line_end + margin if self._starts_line(start) else ""
        text = gap.join(self._spelt(each, margin) for each in fragments)
        if index == 0:
            return Splice(start, start, text + gap, ids)
        if gap and (rest := _REST_OF_LINE.match(self.text, end)):
            end = rest.end()
        return Splice(end, end, gap + text, ids)

    def replace(self, node: int, fragments: Sequence[Fragment]) -> Splice:
        """Put the fragments where an element is."""
        element = self.elements[node]
        margin = self._indentation(element.start)
        gap = self._line_end + margin
        text = gap.join(self._spelt(each, margin) for each in fragments)
        return Splice(*element.span, text, _ids_of(fragments))

    def remove(self, node: int, with_comments: bool = False) -> Splice:
        """Take an element out, with its lines if it has them to itself."""
        element = self.elements[node]
        return self._cut(self._with_comments(element) if with_comments else element.span)

    def comments_in(self, node: int) -> list[Fragment]:
        """The comments directly in an element that belong to none of its children."""
        element = self.elements[node]
        taken = [self._with_comments(child) for child in element.children]
        return [
            Fragment(((0, with_newlines(comment.of(self.text))),), ())
            for comment in self.document.comments
            if element.start < comment.start < element.end
            and not any(span.start <= comment.start < span.end for span in taken)
        ]

    def set_tag(self, node: int, tag: str) -> list[Splice]:
        element = self.elements[node]
        places = [self.text.index(element.tag, element.start)]
        if element.content_end < element.end:
            places.append(self.text.index(element.tag, element.content_end))
        return [Splice(at, at + len(element.tag), checked_name(tag)) for at in places]

    def set_attribute(self, node: int, name: str, value: str | None) -> list[Splice]:
        """Give an attribute a value, or with None take it out."""
        element = self.elements[node]
        if element.values.get(name) == value:
            return []
        old = next((each for each in element.attributes if each.name == name), None)
        if value is None:
            assert old is not None
            blanks = len(self._blanks_before(element, old))
            # In <A b="1"c="2"/>, the blank is needed for c.
            is_glued = self.text[old.end] not in " \t\r\n/>"
            return [Splice(old.start - (0 if is_glued else blanks), old.end, "")]
        if old is None:
            return [self._add_attribute(element, name, value)]
        return [self._change_value(old, value)]

    def rename_attribute(self, node: int, name: str, new_name: str) -> Splice:
        old = next(each for each in self.elements[node].attributes if each.name == name)
        return Splice(old.start, old.start + len(name), checked_name(new_name))

    def set_content(self, node: int, text: str) -> Splice:
        """Give an element without children this text."""
        element = self.elements[node]
        spelt = _escaped(text, "").replace("]]>", "]]&gt;")
        if element.content_end == element.end:
            return Splice(self._slash_of(element), element.end, f">{spelt}</{element.tag}>")
        return Splice(*element.content_span, spelt)

    def comment_above(self, node: int) -> str:
        """The text of the comment on the line before an element."""
        span = self._comment_before(self.elements[node].start)
        return " ".join(span.of(self.text)[4:-3].split()) if span else ""

    def set_comment_above(self, node: int, text: str) -> list[Splice]:
        text = " ".join(_checked_text(text).split())
        if text == self.comment_above(node):
            return []
        if "--" in text:
            raise Refusal("a note cannot have two hyphens in a row, as XML forbids that")
        start = self.elements[node].start
        if old := self._comment_before(start):
            return [Splice(*old, f"<!-- {text} -->") if text else self._cut(old)]
        gap = self._line_end + self._indentation(start)
        before = "" if self._starts_line(start) else gap
        return [Splice(start, start, f"{before}<!-- {text} -->{gap}")]

    @cached_property
    def _line_end(self) -> str:
        first = _LINE_END.search(self.text)
        return first[0] if first else "\n"

    @cached_property
    def _step(self) -> str:
        """One level of indentation, as the file first has it."""
        for parent in self.elements.values():
            if parent.children and self._starts_line(parent.children[0].start):
                outer = self._indentation(parent.start)
                inner = self._indentation(parent.children[0].start)
                if inner.startswith(outer) and inner != outer:
                    return inner[len(outer) :]
        return "  "

    @cached_property
    def _quote(self) -> str:
        return "'" if self.text.count("='") > self.text.count('="') else '"'

    @cached_property
    def _empty_end(self) -> str:
        return " />" if 2 * self.text.count(" />") > self.text.count("/>") else "/>"

    @cached_property
    def _comments_by_end(self) -> dict[int, Span]:
        return {comment.end: comment for comment in self.document.comments}

    @cached_property
    def _comments_by_start(self) -> dict[int, Span]:
        return {comment.start: comment for comment in self.document.comments}

    def _ids_in(self, start: int, end: int) -> tuple[int, ...]:
        return self.ids[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def _before_blanks(self, position: int, blanks: str = " \t") -> int:
        while position and self.text[position - 1] in blanks:
            position -= 1
        return position

    def _after_blanks(self, position: int) -> int:
        return cast(re.Match[str], _BLANKS.match(self.text, position)).end()

    def _starts_line(self, position: int) -> bool:
        position = self._before_blanks(position)
        return position == 0 or self.text[position - 1] in ("\r", "\n", BOM)

    def _indentation(self, position: int) -> str:
        """That of the line which has this position."""
        start = self.text.rfind(self._line_end[-1], 0, position) + 1
        return self.text[start : self._after_blanks(start)]

    def _comment_before(self, position: int) -> Span | None:
        """The comment that has the line above to itself, or stands first on this one."""
        if not self.document.comments:
            return None
        end = self._before_blanks(position, " \t\r\n")
        comment = self._comments_by_end.get(end)
        if comment is None or len(_LINE_END.findall(self.text, end, position)) > 1:
            return None
        return comment if self._starts_line(comment.start) else None

    def _with_comments(self, element: XmlElement) -> Span:
        """With the comments directly above it, and the one that ends its line."""
        start, end = element.span
        while comment := self._comment_before(start):
            start = comment.start
        trailing = self._comments_by_start.get(self._after_blanks(end))
        if trailing and _REST_OF_LINE.match(self.text, trailing.end):
            end = trailing.end
        return Span(start, end)

    def _cut(self, span: Span) -> Splice:
        if not self._starts_line(span.start):
            return Splice(*span, "")
        after = self._after_blanks(span.end)
        if line_end := _LINE_END.match(self.text, after):
            return Splice(self._before_blanks(span.start), line_end.end(), "")
        return Splice(span.start, after, "")

    def _spelt(self, fragment: Fragment, margin: str) -> str:
        lines = [
            margin + self._step * level + line if line else "" for level, line in fragment.lines
        ]
        return "\n".join(lines).removeprefix(margin).replace("\n", self._line_end)

    def _slash_of(self, element: XmlElement) -> int:
        """Where the `/>` of an empty element begins, with the blanks before it."""
        return element.start + len(element.start_tag[:-2].rstrip())

    def _fill(self, parent: XmlElement, fragments: Sequence[Fragment]) -> Splice:
        outer, ids = self._indentation(parent.start), _ids_of(fragments)
        margin = outer + self._step
        lines = "".join(margin + self._spelt(each, margin) + self._line_end for each in fragments)
        if parent.content_end == parent.end:
            text = f">{self._line_end}{lines}{outer}</{parent.tag}>"
            return Splice(self._slash_of(parent), parent.end, text, ids)
        at = self._before_blanks(parent.content_end)
        if self._starts_line(at):
            return Splice(at, at, lines, ids)
        return Splice(at, parent.content_end, self._line_end + lines + outer, ids)

    def _blanks_before(self, element: XmlElement, attribute: Attribute) -> str:
        before = self.text[element.start : attribute.start]
        return before[len(before.rstrip()) :]

    def _pair(self, name: str, value: str, quote: str) -> str:
        return f"{checked_name(name)}={quote}{_escaped(value, quote)}{quote}"

    def _add_attribute(self, element: XmlElement, name: str, value: str) -> Splice:
        attributes = element.attributes
        if not attributes:
            at = self.text.index(element.tag, element.start) + len(element.tag)
            return Splice(at, at, " " + self._pair(name, value, self._quote))
        last = attributes[-1]
        pair = self._pair(name, value, self.text[last.value_start])
        has_own_line = self._starts_line(last.start)
        gap = self._line_end + self._indentation(last.start) if has_own_line else " "
        ports = [each for each in attributes if each.name != "ID"]
        if name == "name" and ports:
            return Splice(ports[0].start, ports[0].start, pair + gap)
        return Splice(last.end, last.end, gap + pair)

    def _change_value(self, old: Attribute, value: str) -> Splice:
        """Only the part that differs is spelt anew, so the rest keeps its escapes and lines."""
        start, end = old.value_start + 1, old.end - 1
        quote, spelling = self.text[end], self.text[start:end]
        head = common_length(old.value, value)
        tail = common_length(old.value[head:][::-1], value[head:][::-1])
        characters = list(_characters(spelling))
        before, after = "".join(characters[:head]), "".join(characters[len(characters) - tail :])
        middle = _escaped(value[head : len(value) - tail], quote)
        # A raw & before the change may become the start of an escape.
        if unescaped(with_newlines(before + middle + after)) != value:
            return Splice(start, end, _escaped(value, quote))
        return Splice(start + len(before), end - len(after), middle)


def checked_name(name: str) -> str:
    """The name of an element or attribute. Raises Refusal if it cannot be one."""
    if not re.fullmatch(NAME, name) or _NOT_IN_XML.search(name):
        raise Refusal(f"{quoted(name)} cannot be a name in a tree file")
    return name


def _checked_text(text: str) -> str:
    if found := _NOT_IN_XML.search(text):
        raise Refusal(f"a tree file cannot hold the character U+{ord(found[0]):04X}")
    return text


def _escaped(text: str, quote: str) -> str:
    escapes = {**_ESCAPES, quote: _QUOTES[quote]} if quote else _ESCAPES
    return _checked_text(text).translate({ord(each): spelt for each, spelt in escapes.items()})


def _characters(spelling: str) -> Iterator[str]:
    for part in _SPELT.findall(spelling):
        is_plain = part.startswith("&") and unescaped(part) == part
        yield from part if is_plain else [part]


def _ids_of(fragments: Iterable[Fragment]) -> tuple[int, ...]:
    return tuple(each for fragment in fragments for each in fragment.ids)
