"""One input or output of a mission: its type, its choices and its range."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, get_args, get_origin

from bt_mission.engine.errors import nearest
from bt_mission.engine.ports import is_json
from bt_mission.engine.values import (
    Converter,
    SpeltFloat,
    as_text,
    as_written,
    list_items,
    missing_field,
    read_float,
    read_int,
    read_scalar,
    values_along,
)
from bt_mission.loading.description import PortModel
from bt_mission.loading.targets import TargetPath, listed
from bt_mission.treefile.problems import quoted

PLACE, PLACES = "place", "list[place]"
_PLAIN = (bool, int, float, str)

Fields = tuple[tuple[tuple[str, ...], Any], ...]


@dataclass(frozen=True)
class MissionPort:
    """An input or an output. `type` is `any`, `place`, or a name such as `int` or `list[place]`.

    `default` is None if there is none: the input is then `required`, or may be left unset.
    For a list, `choices`, `min` and `max` hold for each item.
    """

    name: str
    type: str = "any"
    default: Any = None
    required: bool = False
    description: str = ""
    choices: tuple[Any, ...] = ()
    min: float | None = None
    max: float | None = None
    # Every type that the value must convert to; the first is its own.
    kinds: tuple[Any, ...] = field(default=(), repr=False, compare=False)
    # The fields of it that the tree reads, each with a type that it must convert to.
    fields: Fields = field(default=(), repr=False, compare=False)
    # Whether a script reads it.
    is_computed_with: bool = field(default=False, repr=False, compare=False)
    # The ways on which it becomes a place or a pose.
    targets: tuple[TargetPath, ...] = field(default=(), repr=False, compare=False)

    def possible_values(self) -> Sequence[Any] | None:
        """Every value that it takes; None if they are not finite, as for a place without choices.

        A range of whole numbers is not spelt out, so ask for its length first.
        """
        if self._is_list:
            return None
        if self.choices:
            return self.choices
        if self.type == "int" and self.min is not None and self.max is not None:
            return range(int(self.min), int(self.max) + 1)
        return (False, True) if self.type == "bool" else None

    def limited_by(self, model: PortModel, convert: Converter) -> MissionPort:
        """With the model's range and choices. Raises ValueError if those contradict anything."""
        least, most = self._bound("min", model.min, convert), self._bound("max", model.max, convert)
        if least is not None and most is not None and least > most:
            raise ValueError(f"its min, {model.min}, is above its max, {model.max}")
        port = replace(self, min=least, max=most)
        if not model.choices:
            return port
        try:
            return replace(port, choices=port._read_choices(model.choices, convert))
        except ValueError as error:
            raise ValueError(f"its choices: {error}") from None

    def typed(self, value: Any, convert: Converter) -> Any:
        """Raises ValueError. What becomes a pose or the like is only tried, and stays as given."""
        if value is None:
            raise ValueError("it has no value")
        if self.type == PLACE:
            value = as_place(value)
        if self.fields and not self.kinds and self.type != PLACE:
            return self._with_fields(value, convert)
        if self.is_computed_with and not self.kinds and isinstance(value, str):
            # The command line sends 1e3 as a string, so that a string port gets that spelling.
            real = read_float(value) if read_int(value) is None else None
            return real if real is not None and math.isfinite(real) else value
        converted = [convert(value, kind) for kind in self.kinds]
        return converted[0] if self.kinds and _is_plain(self.kinds[0]) else value

    def checked(self, value: Any, convert: Converter) -> Any:
        """As `typed`, but it must also be within the range and among the choices."""
        value = self.typed(value, convert)
        if not self._is_list:
            return self._within_limits(value)
        for item in self.targets_in(value) if self.type == PLACES else value:
            self._within_limits(item)
        return value

    def targets_in(self, value: Any) -> list[Any]:
        """The names and poses that the tree would take from this value. Raises ValueError."""
        return [target for path in self.targets for target in path.targets_in(value)]

    @property
    def _is_list(self) -> bool:
        return self.type.startswith("list[")

    @property
    def _item_kind(self) -> Any:
        kind = self.kinds[0] if self.kinds else object
        return get_args(kind)[0] if get_origin(kind) is list else kind

    def _bound(self, name: str, text: str, convert: Converter) -> float | None:
        if not text:
            return None
        if self._item_kind not in (int, float) or self.type in (PLACE, PLACES):
            raise ValueError(f"it has a {name}, but its type is {self.type}, which is no number")
        try:
            bound: float = convert(text, self._item_kind)
        except ValueError as error:
            raise ValueError(f"its {name}: {error}") from None
        if not math.isfinite(bound):
            raise ValueError(f"its {name} is {text}. Leave it out, to have none")
        return bound

    def _read_choices(self, text: str, convert: Converter) -> tuple[Any, ...]:
        items = list_items(text, takes_bars=True)
        if not is_json(text):
            items = [item.strip() for item in items if item.strip()]
            if len(items) == 1 and "," in text:
                meant = ";".join(part.strip() for part in text.split(","))
                raise ValueError(f"{quoted(text)} is one choice. Write {quoted(meant)}")
            if not self.kinds and self.type not in (PLACE, PLACES):
                items = [read_value(item) for item in items]
        if not items:
            raise ValueError("there are none")
        if self._is_list:
            return tuple(self._within_limits(convert(item, self._item_kind)) for item in items)
        return tuple(self.checked(item, convert) for item in items)

    def _within_limits(self, value: Any) -> Any:
        """The value, or the choice that it spells."""
        if self.min is not None and not value >= self.min:
            raise ValueError(f"{as_text(value)} is too small: the least is {as_text(self.min)}")
        if self.max is not None and not value <= self.max:
            raise ValueError(f"{as_text(value)} is too large: the most is {as_text(self.max)}")
        if not self.choices:
            return value
        spellings = {as_text(value), as_written(value)}
        for choice in self.choices:
            if not spellings.isdisjoint({as_text(choice), as_written(choice)}):
                return choice
        choices = listed([as_written(choice) for choice in self.choices])
        hint = f" Did you mean '{meant}'?" if (meant := self._nearest_choice(value)) else ""
        raise ValueError(f"{quoted(as_written(value))} is not one of {choices}.{hint}")

    def _nearest_choice(self, value: Any) -> str:
        if all(isinstance(each, (int, float)) for each in (value, *self.choices)):
            return as_written(min(self.choices, key=lambda choice: abs(choice - value)))
        return nearest(as_written(value), map(as_written, self.choices))

    def _with_fields(self, value: Any, convert: Converter) -> Any:
        if isinstance(value, str):  # The command line and forms can give nothing else.
            try:
                value = json.loads(value.removeprefix("json:"))
            except (ValueError, RecursionError):
                raise ValueError(f"{value!r:.80} is not {json_with(self.fields)}") from None
        for names, kind in self.fields:
            if problem := missing_field(self.name, value, names):
                raise ValueError(problem)
            try:
                convert(values_along(value, names)[-1], kind)
            except ValueError as error:
                raise ValueError(f"field '{'.'.join(names)}': {error}") from None
        return value


def json_with(fields: Iterable[tuple[tuple[str, ...], Any]]) -> str:
    """What a value with these fields is, in words."""
    return "JSON with the fields " + ", ".join(dict.fromkeys(".".join(n) for n, _ in fields))


def _is_plain(kind: Any) -> bool:
    return kind in _PLAIN or (get_origin(kind) is list and get_args(kind)[0] in _PLAIN)


def as_place(value: Any) -> Any:
    """A number can only be a name, such as room 101. A form gives a pose's fields as JSON."""
    if isinstance(value, (int, float)):
        return as_written(value)
    if isinstance(value, str) and value.removeprefix("json:").lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            return json.loads(value.removeprefix("json:"))
    return value


def read_value(text: str) -> Any:
    """A number or a truth value if the text is plainly written as one; otherwise text."""
    if len(text) >= 2 and text[0] == text[-1] == "'":
        return text[1:-1]
    value = read_scalar(text.strip())
    if value is None or not math.isfinite(value):
        return text
    if as_text(value) == text:
        return value
    # No spelling is lost: an identifier such as 007 or TRUE stays text.
    return SpeltFloat(text) if isinstance(value, float) else text


def spelt(value: Any) -> str:
    """A value as text that an input takes for it."""
    if isinstance(value, list) and all(isinstance(item, _PLAIN) for item in value):
        items = [as_written(item) for item in value]
        if not any(";" in item for item in items):
            return ";".join(items)
    if isinstance(value, (list, dict)):
        return "json:" + json.dumps(value, default=str, ensure_ascii=False)
    return as_written(value)
