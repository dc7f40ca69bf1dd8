"""Which of a tree's values end up as targets, and whether each is a place or a pose."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.checking import TargetForm
from bt_mission.engine.errors import suggest
from bt_mission.engine.node import Node
from bt_mission.engine.ports import FilledEntry
from bt_mission.engine.store import EMPTY, Entry, FieldEntry
from bt_mission.engine.values import values_along
from bt_mission.loading.keys import programs_of
from bt_mission.treefile.problems import quoted

# Loops and copies through which a value is followed. It also ends a circle of copies.
_MAX_HANDOVERS = 8
_MAX_LISTED = 20


class PlaceRules(Protocol):
    """What the skills know about places and poses."""

    # How a target is read where no leaf says so.
    form: TargetForm

    def places(self) -> Mapping[str, Any]:
        """The configured poses by their names, as they are now."""

    def check_pose(self, pose: Any, title: str) -> None:
        """Raise ValueError for a pose that cannot be meant. `title` names its yaw."""


@dataclass(frozen=True)
class _Field:
    """The step from a value to one of its fields."""

    names: tuple[str, ...]

    def __call__(self, value: Any) -> list[Any]:
        return values_along(value, self.names)[len(self.names) :]


class TargetPath(NamedTuple):
    """The way from a value to a port that takes targets. Each step gives the values in a value."""

    form: TargetForm
    steps: tuple[Callable[[Any], Iterable[Any]], ...] = ()

    @property
    def depth(self) -> int | None:
        """0 if the value is one target, and 1 if it is a list of them. None for its fields."""
        if any(isinstance(step, _Field) for step in self.steps):
            return None
        return len(self.steps) + self.form.is_list

    def targets_in(self, value: Any) -> list[Any]:
        """The names and the poses that the port gets. Raises ValueError."""
        values = [value]
        for step in self.steps:
            values = [part for each in values for part in step(each)]
        return [target for each in values for target in self.form.read(each)]


class _Reader(NamedTuple):
    """One use of a value: as a target, to hand it on to another entry, or else anything."""

    form: TargetForm | None = None
    destination: Entry | None = None
    split: Callable[[Any], Iterable[Any]] | None = None


class TargetUse:
    """Follows values to the ports that take targets, through subtrees, loops and copies.

    A value that a script or any other port reads may have values that never become a target, such
    as `none`, and so has no paths. To be quoted in a text does not count as such a use.
    """

    def __init__(self, nodes: Iterable[Node], rules: PlaceRules) -> None:
        self._rules = rules
        # For each entry, its readers by the field that they read.
        self._readers: dict[Entry, dict[tuple[str, ...], list[_Reader]]] = defaultdict(dict)
        self._paths: dict[Entry, list[TargetPath] | None] = {}
        # The first node that reads each entry.
        self.first_reader: dict[Entry, Node] = {}
        # Likewise for the names that targets spell out: `target="cup"` reads the key `cup`.
        self.named: dict[str, Node] = {}
        for node in nodes:
            self._note_readers(node)

    def paths(self, entry: Entry) -> list[TargetPath]:
        """The ways on which the entry's value, or a field of it, becomes nothing but targets."""
        return self._follow(entry, _MAX_HANDOVERS) or []

    def _note_readers(self, node: Node) -> None:
        # The leaf that it implies, as At does its drive, has the same ports.
        implied = node.children[0].bt_ports if node.bt_first_child and node.children else {}
        forms, handover = node.bt_targets(), node.bt_handover()
        for port, entry in node.bt_entries.items():
            is_text = port.fills_keys and port.type is str
            if port.direction == "output" or is_text or isinstance(entry, FilledEntry):
                continue
            if port.name in implied:
                continue
            if port.name in forms:
                self._add(node, entry, _Reader(forms[port.name]))
                for name in _names_in(entry, forms[port.name]):
                    self.named.setdefault(name.removeprefix("@"), node)
            elif handover is not None and handover.source is entry:
                self._add(node, entry, _Reader(None, handover.destination, handover.split))
            elif entry.key:
                self._add(node, entry, _Reader())
        for program in programs_of(node):
            for key in program.reads:
                self._add(node, node.blackboard.source(key, pin=False), _Reader())

    def _add(self, node: Node, source: Entry, reader: _Reader) -> None:
        for entry, names in source.paths if isinstance(source, FieldEntry) else [(source, ())]:
            self._readers[entry].setdefault(names, []).append(reader)
            self.first_reader.setdefault(entry, node)

    def _follow(self, entry: Entry, handovers: int) -> list[TargetPath] | None:
        """None if the value as a whole has another use."""
        if not handovers:
            return None
        if entry not in self._paths:
            readers = dict(self._readers.get(entry, {}))
            if not entry.board and entry.key in self.named:
                readers[()] = [*readers.get((), ()), _Reader(self._rules.form)]
            by_field = {names: self._through(each, handovers) for names, each in readers.items()}
            found = [
                path._replace(steps=(_Field(names), *path.steps)) if names else path
                for names, paths in by_field.items()
                for path in paths or ()
            ]
            self._paths[entry] = None if by_field.get((), []) is None else found
        return self._paths[entry]

    def _through(self, readers: Sequence[_Reader], handovers: int) -> list[TargetPath] | None:
        found: list[TargetPath] = []
        for form, destination, split in readers:
            if form is not None:
                found.append(TargetPath(form))
                continue
            onward = None if destination is None else self._follow(destination, handovers - 1)
            if onward is None:
                return None
            found += [p._replace(steps=(split, *p.steps)) if split else p for p in onward]
        return list(dict.fromkeys(found))


def _names_in(entry: Entry, form: TargetForm) -> list[str]:
    """The names in a port's literal."""
    if not entry.key and entry.value is not EMPTY and entry.value is not None:
        with suppress(ValueError):  # The loader reports it.
            return [target for target in form.read(entry.value) if isinstance(target, str)]
    return []


class KnownTargets:
    """The names that a target may have when a mission starts. A key goes before a place.

    `values` are the first values, and `live` the keys that a topic or an earlier job fills.
    `written` keys may get a pose from the tree itself: they pass, but are never offered.
    """

    def __init__(
        self,
        rules: PlaceRules,
        values: Mapping[str, Any],
        live: Collection[str],
        written: Collection[str],
        knows_places: bool,
    ) -> None:
        self._rules, self._live, self._written = rules, live, written
        self._knows_places = knows_places
        self._values = Blackboard()
        self._values.update(values)

    def names(self) -> list[str]:
        """The places, and then the keys that hold a pose or may come to."""
        poses = (key for key, value in self._values.items() if self._is_pose(value))
        return list(dict.fromkeys([*self._rules.places(), *sorted(self._live), *poses]))

    def check(self, target: Any, seen: tuple[str, ...] = ()) -> None:
        """Raise ValueError, with the nearest name, unless the robot can find this target."""
        if not isinstance(target, str):
            self._rules.check_pose(target, "the yaw")
            return
        key = target.removeprefix("@")
        if any(name in self._live for name in (key, key.partition(".")[0])):
            return
        if target in self._values and target not in seen:
            self._check_key(target, seen)
        elif target in self._rules.places():
            title = f"the yaw of the place {quoted(target)}"
            self._rules.check_pose(self._rules.places()[target], title)
        elif self._knows_places and key.partition(".")[0] not in self._written:
            raise ValueError(f"{quoted(target)} is not a place.{self._hint(target)}")

    def _check_key(self, key: str, seen: tuple[str, ...]) -> None:
        try:
            targets = self._rules.form.read(self._values[key])
        except ValueError as error:
            raise ValueError(f"{quoted(key)} is a key, not a place, and {error}") from None
        for target in targets:
            self.check(target, (*seen, key))

    def _hint(self, name: str) -> str:
        names = self.names()
        if not names:
            return " Add it to the configuration's 'places', or give a pose as x;y;yaw."
        return suggest(name, names) or f" The places are: {listed(names)}."

    def _is_pose(self, value: Any) -> bool:
        try:
            return not any(isinstance(each, str) for each in self._rules.form.read(value))
        except ValueError:
            return False


def listed(names: Sequence[str]) -> str:
    """Names for a message, cut short if they are many."""
    return ", ".join(names[:_MAX_LISTED]) + (", ..." if len(names) > _MAX_LISTED else "")
