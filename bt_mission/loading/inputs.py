"""What a mission takes and gives: its ports, and the values that are written KEY=VALUE."""

from __future__ import annotations

import json
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, get_args, get_origin

from bt_mission.engine.errors import InputError
from bt_mission.engine.ports import FilledEntry, Port, reference
from bt_mission.engine.store import EMPTY, Entry, FieldEntry
from bt_mission.engine.tree import Tree
from bt_mission.engine.values import (
    Converter,
    SpeltFloat,
    as_text,
    missing_field,
    read_float,
    read_int,
    read_scalar,
    type_name,
    values_along,
)
from bt_mission.loading.builder import subtree_literal
from bt_mission.loading.description import PortModel
from bt_mission.loading.keys import keys_of, programs_of
from bt_mission.loading.models import python_type

_PLAIN = (bool, int, float, str)


@dataclass(frozen=True)
class MissionPort:
    """An input or an output. `type` is a Python type's name, such as `list[int]`, or `any`.

    `default` is None if there is none: the input is then `required`, or may be left unset.
    """

    name: str
    type: str = "any"
    default: Any = None
    required: bool = False
    description: str = ""
    # Every type that the value must convert to; the first is its own.
    kinds: tuple[Any, ...] = field(default=(), repr=False, compare=False)
    # The fields of it that the tree reads, each with a type that it must convert to.
    fields: tuple[tuple[tuple[str, ...], Any], ...] = field(default=(), repr=False, compare=False)
    # Whether a script reads it.
    is_computed_with: bool = field(default=False, repr=False, compare=False)

    def typed(self, value: Any, convert: Converter) -> Any:
        """Raises ValueError. What becomes a pose or the like is only tried, and stays as given."""
        if value is None:
            raise ValueError("it has no value")
        if self.fields and not self.kinds:
            return self._with_fields(value, convert)
        if self.is_computed_with and not self.kinds and isinstance(value, str):
            # The command line sends 1e3 as a string, so that a string port gets that spelling.
            real = read_float(value) if read_int(value) is None else None
            return real if real is not None and math.isfinite(real) else value
        converted = [convert(value, kind) for kind in self.kinds]
        return converted[0] if self.kinds and _is_plain(self.kinds[0]) else value

    def _with_fields(self, value: Any, convert: Converter) -> Any:
        if isinstance(value, str):  # The command line and forms can give nothing else.
            try:
                value = json.loads(value.removeprefix("json:"))
            except (ValueError, RecursionError):
                wanted = f"JSON with the fields {_listed(self.fields)}"
                raise ValueError(f"{value!r:.80} is not {wanted}") from None
        for names, kind in self.fields:
            if problem := missing_field(self.name, value, names):
                raise ValueError(problem)
            try:
                convert(values_along(value, names)[-1], kind)
            except ValueError as error:
                raise ValueError(f"field '{'.'.join(names)}': {error}") from None
        return value


def _listed(fields: Iterable[tuple[tuple[str, ...], Any]]) -> str:
    return ", ".join(dict.fromkeys(".".join(names) for names, _ in fields))


def _is_plain(kind: Any) -> bool:
    return kind in _PLAIN or (get_origin(kind) is list and get_args(kind)[0] in _PLAIN)


class KeyUse:
    """How a tree and its subtrees use the keys of its top blackboard."""

    def __init__(self, tree: Tree, known: Collection[str] = ()) -> None:
        """`known` keys get their values from outside, so a dotted one of them is no field."""
        self._board = tree.blackboard
        self._ports: dict[Entry, list[Port[Any]]] = {}
        self._fields: dict[Entry, dict[tuple[tuple[str, ...], Any], None]] = {}
        self._in_scripts: set[Entry] = set()
        read: list[tuple[Entry, Any]] = []
        written: set[Entry] = set()
        for node in tree.nodes:
            bound = {port: entry for port, entry in node.bt_entries.items() if entry.key}
            for port, entry in bound.items():
                if not isinstance(entry, FilledEntry):
                    self._ports.setdefault(entry.origins[0], []).append(port)
            # A port that is read and written, as a queue is, needs a first value from elsewhere.
            updated = [entry for port, entry in bound.items() if port.direction == "inout"]
            reads, writes = keys_of(node)
            self._in_scripts |= {
                node.blackboard.entry(k) for p in programs_of(node) for k in p.reads
            }
            reads -= node.blackboard.store.convert.enums.keys()
            read += [(node.blackboard.source(key), object) for key in sorted(reads)]
            read += [(entry, object) for entry in updated]
            read += [(e, port.type) for port, e in bound.items() if isinstance(e, FieldEntry)]
            written |= {*map(node.blackboard.entry, writes)} - {e.origins[0] for e in updated}
        filled = written | {*map(self._board.entry, known)}
        holders = [self._holder(source, kind, filled) for source, kind in read]
        self._fields = {e: fields for e, fields in self._fields.items() if e not in written}
        self.unwritten = [e.key for e in dict.fromkeys(holders) if not e.board and e not in written]

    def _holder(self, source: Entry, kind: Any, filled: Collection[Entry]) -> Entry:
        """The entry that has to hold a value, for `source` to be read."""
        if not isinstance(source, FieldEntry):
            return source
        entry, names = next((path for path in source.paths if path[0] in filled), source.paths[-1])
        if names:
            self._fields.setdefault(entry, {})[names, kind] = None
        return entry

    def port(self, name: str, model: PortModel | None = None, **facts: Any) -> MissionPort:
        entry = self._board.entry(name)
        ports, fields = self._ports.get(entry, []), tuple(self._fields.get(entry, ()))
        # Text is last, since a number can be read as text, but a script cannot count with that.
        kinds = sorted((port.type for port in ports), key=lambda kind: kind is str)
        kinds = [python_type(model.type), *kinds] if model else kinds
        kinds = [kind for kind in dict.fromkeys(kinds) if kind is not object]
        description = ""
        if model:
            description = model.description
        elif ports:
            description = ports[0].description
        if fields and not description:
            description = f"JSON with the fields {_listed(fields)}"
        facts["is_computed_with"] = entry in self._in_scripts
        shown = type_name(kinds[0]) if kinds else "any"
        return MissionPort(
            name, shown, description=description, kinds=tuple(kinds), fields=fields, **facts
        )

    def inputs(
        self, model: Mapping[str, PortModel], provided: Collection[str]
    ) -> Iterator[MissionPort]:
        """Raises ValueError for a default that does not fit."""
        if not model:
            yield from (self.port(k, required=True) for k in self.unwritten if k not in provided)
        for name, declared in model.items():
            if declared.direction != "output":
                default = self._default(name, declared)
                required = default is EMPTY and name not in provided
                yield self.port(
                    name, declared, default=None if default is EMPTY else default, required=required
                )

    def outputs(self, model: Mapping[str, PortModel]) -> Iterable[MissionPort]:
        return (self.port(name, port) for name, port in model.items() if port.direction != "input")

    def _default(self, name: str, declared: PortModel) -> Any:
        # A default such as {goal} names a key of the calling tree, and a mission has no caller.
        if not declared.default or reference(declared.default, name) is not None:
            return EMPTY
        convert, port = self._board.store.convert, self.port(name, declared)
        if not port.kinds:
            return subtree_literal(declared.default, convert)
        try:
            return port.typed(convert.kept_literal(declared.default), convert)
        except ValueError as error:
            raise ValueError(f"the default of the input '{name}' does not fit: {error}") from None


def declared_defaults(tree: Tree) -> dict[str, Any]:
    """The values that a job would get for the inputs that it leaves out."""
    with_default = {name: port for name, port in tree.bt_model.items() if port.default}
    if not with_default:
        return {}
    use = KeyUse(tree, tree.bt_model)
    values: dict[str, Any] = {}
    for name, declared in with_default.items():
        try:
            values |= {port.name: port.default for port in use.inputs({name: declared}, ())}
        except ValueError:
            # It may be overridden. If not, the port that reads it says why it does not fit.
            values[name] = declared.default
    return {name: value for name, value in values.items() if value is not None}


def parse_inputs(assignments: Iterable[str]) -> dict[str, Any]:
    """A value is a number or a truth value if it is plainly written as one; otherwise text."""
    inputs = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip() or key.endswith(":"):
            raise InputError(f"the input '{assignment}' is not of the form KEY=VALUE")
        inputs[key.strip()] = _value(text)
    return inputs


def _value(text: str) -> Any:
    if len(text) >= 2 and text[0] == text[-1] == "'":
        return text[1:-1]
    value = read_scalar(text.strip())
    if value is None or not math.isfinite(value):
        return text
    if as_text(value) == text:
        return value
    # No spelling is lost: an identifier such as 007 or TRUE stays text.
    return SpeltFloat(text) if isinstance(value, float) else text
