"""What a mission takes and gives: from its <SubTree> model, or else from the keys that it reads."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, get_args, get_origin

from bt_mission.engine.blackboard import EMPTY, Entry
from bt_mission.engine.ports import Port, reference
from bt_mission.engine.tree import Tree
from bt_mission.engine.values import Converter, type_name
from bt_mission.loading.builder import subtree_literal
from bt_mission.loading.keys import keys_of
from bt_mission.loading.models import python_type
from bt_mission.parsing.description import PortModel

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

    def typed(self, value: Any, convert: Converter) -> Any:
        """Raises ValueError. What becomes a pose or the like is only tried, and stays as given."""
        if value is None:
            raise ValueError("it has no value")
        converted = [convert(value, kind) for kind in self.kinds]
        return converted[0] if self.kinds and _is_plain(self.kinds[0]) else value


def _is_plain(kind: Any) -> bool:
    return kind in _PLAIN or (get_origin(kind) is list and get_args(kind)[0] in _PLAIN)


class KeyUse:
    """How a tree and its subtrees use the keys of its top blackboard."""

    def __init__(self, tree: Tree) -> None:
        self._board = tree.blackboard
        self._ports: dict[Entry, list[Port[Any]]] = {}
        read: dict[Entry, None] = {}
        written: set[Entry] = set()
        for node in tree.nodes:
            bound = {port: entry for port, entry in node.bt_entries.items() if entry.key}
            for port, entry in bound.items():
                self._ports.setdefault(entry, []).append(port)
            # A port that is read and written, as a queue is, needs a first value from elsewhere.
            updated = [entry for port, entry in bound.items() if port.direction == "inout"]
            reads, writes = keys_of(node)
            reads -= node.blackboard.store.convert.enums.keys()
            read |= dict.fromkeys([*map(node.blackboard.entry, sorted(reads)), *updated])
            written |= {*map(node.blackboard.entry, writes)} - {*updated}
        self.unwritten = [e.key for e in read if e.board == 0 and e not in written]

    def port(self, name: str, model: PortModel | None = None, **facts: Any) -> MissionPort:
        ports = self._ports.get(self._board.entry(name), [])
        # Text is last, since a number can be read as text, but a script cannot count with that.
        kinds = sorted((port.type for port in ports), key=lambda kind: kind is str)
        kinds = [python_type(model.type), *kinds] if model else kinds
        kinds = [kind for kind in dict.fromkeys(kinds) if kind is not object]
        description = model.description if model else ports[0].description if ports else ""
        shown = type_name(kinds[0]) if kinds else "any"
        return MissionPort(name, shown, description=description, kinds=tuple(kinds), **facts)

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
