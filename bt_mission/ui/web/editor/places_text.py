"""Edits of a configuration's `places`, which change only the bytes of the values that differ."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from bt_mission.config.schema import Item, kind_of
from bt_mission.config.skills import Places
from bt_mission.config.yaml_reader import parse_yaml
from bt_mission.engine.errors import InputError, Source
from bt_mission.messages.poses import Pose2D, is_panel_waypoint
from bt_mission.treefile.files import BOM, unpadded
from bt_mission.treefile.problems import quoted
from bt_mission.ui.web.editor.xml_text import Refusal

# The keys and indexes that lead to a value.
_Route = tuple[str | int, ...]
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*\s+)*")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_LINE_END = re.compile(r"\r*\n|\r")


@dataclass
class _Written:
    """A value where it is written. An alias has no parts."""

    start: int
    end: int
    text: str = ""
    is_flow: bool = False
    is_collection: bool = False
    keys: dict[str | int, _Written] = field(default_factory=dict)
    parts: dict[str | int, _Written] = field(default_factory=dict)


class PlacesText:
    """A configuration's text. Each edit gives a new one, or raises Refusal."""

    def __init__(self, path: str, text: str) -> None:
        """Raises InputError."""
        self.path, self.text = path, text
        source = Source(path)
        top = Item(parse_yaml(text, source), "the configuration", source)
        self._values: dict[str, Any] = top.value if top.names() else {}
        self.places: Places = kind_of(Places).read(top["places"])
        # As text, since .nan is not equal to itself.
        self.other_settings = repr({k: v for k, v in self._values.items() if k != "places"})

    def added(self, name: str, pose: Pose2D) -> PlacesText:
        self._require_free(name)
        numbers, top = list(pose[:3]), self._top()
        entry = f"{_flow(name)}: {_flow(numbers)}"
        if top and (top.is_flow or self._values.get("places") is not None):
            edited = self._set(("places", name), numbers)
        elif top and "places" in top.parts:
            null = top.parts["places"]
            start = len(self.text[: null.start].rstrip(" "))
            line = " " * (self._column(top.keys["places"].start) + 2) + entry
            text = self._with_lines(null.end, line)
            edited = self._changed(text[:start] + text[null.end :])
        else:
            margin = " " * self._column(top.start) if top else ""
            end = top.end if top else len(unpadded(self.text).rstrip())
            edited = self._changed(self._with_lines(end, f"{margin}places:", f"{margin}  {entry}"))
        return self._checked(edited, name, pose)

    def moved(self, name: str, pose: Pose2D) -> PlacesText:
        """The place keeps its frame, its height and the form in which it is written."""
        old, route = self._pose_of(name), ("places", name)
        value, edited = self._values["places"][name], self
        if isinstance(value, str):
            edited = self._set(route, _respelt(value, old, pose))
        else:
            for inner, number in _numbers_to_set(value, old, pose):
                edited = edited._set((*route, *inner), number)
        return self._checked(edited, name, pose)

    def renamed(self, old: str, new: str) -> PlacesText:
        pose = self._pose_of(old)
        self._require_free(new)
        key = self._own_places(old).keys[old]
        return self._checked(self._replaced(key, new), new, pose)

    def removed(self, name: str) -> PlacesText:
        self._pose_of(name)
        places = self._own_places(name)
        start, end = places.keys[name].start, places.parts[name].end
        if places.is_flow:
            end += _length(r"\s*,[ ]*|", self.text, end)
        else:
            start -= self._column(start)
            end += _length(r"[^\r\n]*(?:\r*\n|\r|)", self.text, end)
        edited = self._changed(self.text[:start] + self.text[end:])
        if edited.places != {key: pose for key, pose in self.places.items() if key != name}:
            raise self._too_involved(name)
        return edited

    def _pose_of(self, name: str) -> Pose2D:
        if name not in self.places:
            raise Refusal(f"there is no place {quoted(name)}")
        return self.places[name]

    def _require_free(self, name: str) -> None:
        if name in self.places:
            raise Refusal(f"there is a place {quoted(name)} already")

    def _own_places(self, name: str) -> _Written:
        top = self._top()
        places = top and top.parts.get("places")
        if not places or name not in places.keys:
            raise self._too_involved(name)
        return places

    def _checked(self, edited: PlacesText, name: str, wanted: Pose2D) -> PlacesText:
        got = edited.places.get(name)
        if got is None or got[:2] != wanted[:2]:
            raise self._too_involved(name)
        if abs(math.remainder(got.yaw - wanted.yaw, math.tau)) > 1e-4:
            raise self._too_involved(name)
        return edited

    def _too_involved(self, name: str) -> Refusal:
        return Refusal(f"{quoted(name)} is written in a way that only a text editor can change")

    def _changed(self, text: str) -> PlacesText:
        try:
            edited = PlacesText(self.path, text)
        except InputError as error:
            raise Refusal(f"that would spoil the configuration: {error.message}") from None
        if edited.other_settings != self.other_settings:
            raise Refusal("another setting shares this value through an anchor, and would change")
        return edited

    def _top(self) -> _Written | None:
        offset = len(self.text) - len(self.text.lstrip(BOM))
        events = yaml.parse(unpadded(self.text).replace("\xa0", " "), yaml.CBaseLoader)
        tops = (each for each in events if isinstance(each, yaml.MappingStartEvent))
        first = next(tops, None)
        return _written(first, events, offset) if first else None

    def _set(self, route: _Route, new: Any) -> PlacesText:
        """What an alias or a `<<` supplies is written out, so that its origin stays as it is."""
        written = self._top()
        value: Any = self._values
        assert written is not None
        for depth, step in enumerate(route):
            if not written.is_collection:
                return self._replaced(written, _with(value, route[depth:], new))
            if step not in written.parts:
                return self._appended(written, step, _with(value, route[depth:], new)[step])
            written, value = written.parts[step], value[step]
        return self if value == new else self._replaced(written, new)

    def _replaced(self, written: _Written, value: Any) -> PlacesText:
        start = written.start + _length(_ANCHOR_AND_TAG, self.text, written.start)
        quote, spelt = self.text[start : start + 1], _flow(value)
        if quote in ("'", '"'):
            spelt = f"{quote}{value}{quote}"
        elif start >= written.end:
            start, spelt = written.end, f" {spelt}"
        return self._changed(self.text[:start] + spelt + self.text[written.end :])

    def _appended(self, parent: _Written, step: str | int, value: Any) -> PlacesText:
        entry = _flow(value) if isinstance(step, int) else f"{_flow(step)}: {_flow(value)}"
        if not parent.parts:
            return self._changed(self.text[: parent.end - 1] + entry + self.text[parent.end - 1 :])
        last_step, last = list(parent.parts.items())[-1]
        first = parent.keys.get(last_step, last).start
        margin = self.text[first - self._column(first) : first]
        if not parent.is_flow:
            return self._changed(self._with_lines(last.end, margin + entry))
        gap = " " if margin.strip() else self._line_end + margin
        return self._changed(f"{self.text[: last.end]},{gap}{entry}{self.text[last.end :]}")

    def _with_lines(self, after: int, *lines: str) -> str:
        """The text with these lines below the one that has the offset `after`."""
        end = after + _length(_REST_OF_LINE, self.text, after)
        added = "".join(self._line_end + line for line in lines)
        return self.text[:end] + added + self.text[end:]

    @property
    def _line_end(self) -> str:
        found = _LINE_END.search(self.text)
        return found[0] if found else "\n"

    def _column(self, offset: int) -> int:
        return offset - 1 - max(self.text.rfind(mark, 0, offset) for mark in ("\n", "\r", BOM))


def _written(event: Any, events: Iterator[Any], offset: int) -> _Written:
    written = _Written(event.start_mark.index + offset, event.end_mark.index + offset)
    if not isinstance(event, yaml.CollectionStartEvent):
        written.text = getattr(event, "value", "")
        return written
    written.is_collection, written.is_flow = True, bool(event.flow_style)
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        part = _written(inner, events, offset)
        step: str | int = len(written.parts)
        if isinstance(event, yaml.MappingStartEvent):
            step = part.text
            written.keys[step], part = part, _written(next(events), events, offset)
        written.parts[step], written.end = part, part.end
    # A block's end mark lies beyond the comments that follow it.
    if written.is_flow and inner.end_mark:
        written.end = inner.end_mark.index + offset
    return written


def _numbers_to_set(value: Any, old: Pose2D, new: Pose2D) -> Iterator[tuple[_Route, float]]:
    """For each of the forms that Pose2D reads, but for `x;y;yaw`."""
    is_waypoint = isinstance(value, Mapping) and is_panel_waypoint(value)
    if isinstance(value, Mapping) and "pose" in value and not is_waypoint:
        for route, number in _numbers_to_set(value["pose"], old, new):
            yield ("pose", *route), number
        return
    moved = {axis: getattr(new, axis) for axis in "xy" if getattr(new, axis) != getattr(old, axis)}
    is_turned = new.yaw != old.yaw
    position = next((key for key in ("pose", "position", "point") if key in value), None)
    if position is None:
        turned = {"yaw": new.yaw} if is_turned else {}
        yield from _routes((), value, ("x", "y", "yaw"), moved | turned)
        return
    yield from _routes((position,), value[position], ("x", "y"), moved)
    if is_turned and position == "point":
        raise Refusal("this place is written as a point, which has no heading")
    if is_turned:
        half = new.yaw / 2
        turn = {"w": round(math.cos(half), 6), "z": round(math.sin(half), 6)}
        orientation = value["orientation"]
        if isinstance(orientation, list):
            turn |= {"x": 0.0, "y": 0.0}
        else:
            turn |= {axis: 0.0 for axis in "xy" if axis in orientation}
        yield from _routes(("orientation",), orientation, ("w", "x", "y", "z"), turn)


def _routes(
    above: _Route, value: Any, order: tuple[str, ...], numbers: Mapping[str, float]
) -> Iterator[tuple[_Route, float]]:
    for name, number in numbers.items():
        yield (*above, order.index(name) if isinstance(value, list) else name), number


def _respelt(text: str, old: Pose2D, new: Pose2D) -> str:
    parts = text.split(";")
    if len(parts) == 2 and new.yaw:
        parts.append("0")
    for index, part in enumerate(parts[:3]):
        if new[index] != old[index]:
            parts[index] = _NUMBER.sub(_flow(new[index]), part, count=1)
    return ";".join(parts)


def _with(value: Any, route: _Route, new: Any) -> Any:
    """A copy of a value, with `new` at the end of the route."""
    if not route:
        return new
    step, inner = route[0], route[1:]
    if isinstance(step, int):
        return [*value[:step], new, *value[step + 1 :]]
    return {**(value or {}), step: _with((value or {}).get(step), inner, new)}


def _flow(value: Any) -> str:
    plain = [json.loads(json.dumps(value))]
    options: dict[str, Any] = {"allow_unicode": True, "sort_keys": False, "width": math.inf}
    return str(yaml.safe_dump(plain, default_flow_style=True, **options)).strip()[1:-1]


def _length(pattern: str | re.Pattern[str], text: str, offset: int) -> int:
    found = re.compile(pattern).match(text, offset)
    return len(found[0]) if found else 0
