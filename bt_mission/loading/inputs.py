"""What a mission takes and gives, and the one check of the values that it starts with."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from typing import Any, get_origin

from bt_mission.config.general import Presets
from bt_mission.engine.errors import NOWHERE, InputError, Source, nearest, suggest
from bt_mission.engine.ports import FilledEntry, Port, reference
from bt_mission.engine.store import EMPTY, Entry, FieldEntry
from bt_mission.engine.tree import Tree
from bt_mission.engine.values import type_name
from bt_mission.loading.builder import subtree_literal
from bt_mission.loading.description import PortModel
from bt_mission.loading.keys import keys_of, programs_of
from bt_mission.loading.mission_port import (
    PLACE,
    PLACES,
    MissionPort,
    as_place,
    json_with,
    read_value,
)
from bt_mission.loading.models import python_type
from bt_mission.loading.targets import KnownTargets, PlaceRules, TargetPath, TargetUse, listed
from bt_mission.treefile.problems import Problems, quoted

_PLACE_TYPES = {"place": PLACE, "vector<place>": PLACES}
# The likeness from which a name is taken for a slip, where it might also be meant.
_NEAR_MISS = 0.8


class WrongInput(InputError):
    """A value that a mission cannot start with. `input` is its name, for a form to show it by."""

    def __init__(self, name: str, message: str, source: Source = NOWHERE) -> None:
        super().__init__(message, source)
        self.input = name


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
            reads, writes = keys_of(node)
            bound = {port: entry for port, entry in node.bt_entries.items() if entry.key}
            if not (reads or writes or bound):
                continue
            board = node.blackboard
            for program in programs_of(node):
                self._in_scripts.update(map(board.entry, program.reads))
            for key in sorted(reads):
                if key not in board.store.convert.enums:
                    read.append((board.source(key), object))
            own = set(map(board.entry, writes))
            for port, entry in bound.items():
                if not isinstance(entry, FilledEntry):
                    self._ports.setdefault(entry.origins[0], []).append(port)
                # A port that is read and written, as a queue is, needs a first value from outside.
                if port.direction == "inout":
                    read.append((entry, object))
                    own.discard(entry.origins[0])
            for port, entry in bound.items():
                if isinstance(entry, FieldEntry):
                    read.append((entry, object if port.takes_any else port.type))
            written |= own
        filled = written | {*filter(None, map(self._board.find, known))}
        holders = [self._holder(source, kind, filled) for source, kind in read]
        self._fields = {e: fields for e, fields in self._fields.items() if e not in written}
        self.unwritten = [e.key for e in dict.fromkeys(holders) if not e.board and e not in written]
        self.written = written

    def _holder(self, source: Entry, kind: Any, filled: Collection[Entry]) -> Entry:
        """The entry that has to hold a value, for `source` to be read."""
        if not isinstance(source, FieldEntry):
            return source
        entry, names = next((path for path in source.paths if path[0] in filled), source.paths[-1])
        if names:
            self._fields.setdefault(entry, {})[names, kind] = None
        return entry

    def port(self, name: str, model: PortModel | None = None) -> MissionPort:
        """The key as a port, with the types that the model and the nodes give it."""
        entry = self._board.entry(name)
        ports, fields = self._ports.get(entry, []), tuple(self._fields.get(entry, ()))
        # A script has only scalars, and one that is also said keeps its spelling.
        demanding = [p for p in ports if not p.takes_any or entry in self._in_scripts]
        # Text is last, since a number can be read as text, but a script cannot count with that.
        kinds = sorted((p.type for p in demanding), key=lambda kind: kind is str)
        if model:
            declared = python_type(model.type)
            is_number = (model.min or model.max) and set(kinds) <= {str, object}
            kinds = [float if declared is object and is_number else declared, *kinds]
        kinds = [kind for kind in dict.fromkeys(kinds) if kind is not object]
        description = ""
        if model:
            description = model.description
        elif ports:
            description = ports[0].description
        if fields and not description:
            description = json_with(fields)
        return MissionPort(
            name,
            type_name(kinds[0]) if kinds else "any",
            description=description,
            kinds=tuple(kinds),
            fields=fields,
            is_computed_with=entry in self._in_scripts,
        )


class MissionInputs:
    """A tree's inputs, and the values that it starts with: given, else configured, else defaults.

    A model that contradicts itself is reported to `problems`. Unless it `knows_places`, any name
    passes for a place.
    """

    def __init__(
        self,
        tree: Tree,
        rules: PlaceRules,
        presets: Presets,
        problems: Problems,
        *,
        knows_places: bool = True,
    ) -> None:
        self._tree, self._rules, self._presets = tree, rules, presets
        self._knows_places = knows_places
        self._convert = tree.blackboard.store.convert
        self._model: Mapping[str, PortModel] = tree.bt_model
        provided = presets.keys
        self._keys = KeyUse(tree, [*provided, *self._model])
        self._targets = TargetUse(tree.nodes, rules)
        # The keys that the tree reads, and that get no value from it or from the configuration.
        self._needed = [key for key in self._keys.unwritten if key not in provided]
        self.ports: dict[str, MissionPort] = {}
        self.outputs: dict[str, MissionPort] = {}
        for name, declared in self._model.items():
            if declared.direction != "output":
                port = self._declared(name, declared, problems)
                required = port.default is None and name not in provided
                self.ports[name] = replace(port, required=required)
            if declared.direction != "input":
                self.outputs[name] = self._keys.port(name, declared)
        if not self._model:
            self.ports = {key: replace(self._port(key), required=True) for key in self._needed}

    def default_of(self, name: str) -> Any:
        """What an input is if it is left out; None if that is not known."""
        configured = self._presets.values.get(name)
        return self.ports[name].default if configured is None else configured

    def places_for(self, name: str) -> list[str]:
        """The names that an input takes as places now; none if it is no place."""
        port = self.ports[name]
        if port.type not in (PLACE, PLACES):
            return []
        names = self._known_targets(self._presets.values).names()
        return [each for each in port.choices if each in names] if port.choices else names

    def for_job(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """As `first_values`, for a job, which gives just the inputs. Raises WrongInput."""
        for name in given:
            if name not in self.ports:
                hint = " It takes none."
                if self.ports:
                    known = f" Its inputs are: {listed(list(self.ports))}."
                    hint = suggest(str(name), self.ports) or known
                raise self._unknown(name, hint)
            if given[name] is None:
                raise self._misfit(name, "it has no value")
        self._require([name for name, port in self.ports.items() if port.required], given)
        return self._all_checked(given, self.ports)

    def for_run(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """As `first_values`, for a new run, which needs the declared inputs that it reads."""
        self.refuse_misspelt(given)
        needed = [n for n, port in self.ports.items() if port.required and n in self._needed]
        self._require(needed if self._model else [], given)
        return self.first_values(given)

    def refuse_misspelt(self, given: Collection[str]) -> None:
        """Raise WrongInput for a key that the tree does not use, and that is nearly an input."""
        left_out = [name for name in self.ports if name in self._model and name not in given]
        for name in given:
            if not self._is_used(name) and (meant := nearest(name, left_out, _NEAR_MISS)):
                raise self._unknown(name, f" Did you mean '{meant}'?")

    def first_values(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The blackboard's first values, each checked. Raises WrongInput.

        Numbers, truth values, texts and lists of them are converted for a declared input. Any other
        value is tried against its ports but stays as given, so JSON can be stored as JSON.
        A key that is not declared is checked only as a target.
        """
        return self._all_checked(given, self._model)

    def accepted_values(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The first values of a job that was accepted, whatever the limits and places are now."""
        values = self.merged(given)
        for name, port in self.ports.items():
            if values.get(name) is not None:
                with self._blaming(name, given):
                    values[name] = port.typed(values[name], self._convert)
        return values

    def merged(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given values, over the configured ones, over the defaults. None is checked."""
        defaults = {n: port.default for n, port in self.ports.items() if port.default is not None}
        configured = {
            name: value
            for name, value in self._presets.values.items()
            if value is not None or name not in defaults
        }
        return {**deepcopy(defaults | configured), **given}

    def wrong_values(self, given: Mapping[str, Any]) -> Iterator[WrongInput]:
        """Each value that `first_values` would refuse, and each choice that is no place."""
        values = self.merged(given)
        yield from self._check(values, given, self._model)
        known = self._known_targets(values)
        for name, port in self.ports.items():
            if port.type not in (PLACE, PLACES):
                continue
            for choice in port.choices:
                try:
                    for target in self._rules.form.read(choice):
                        known.check(target, (name,))
                except ValueError as error:
                    message = f"the choices of the input '{name}': {error}"
                    yield WrongInput(name, message, self._model[name].source)

    def wrong_literals(self) -> Iterator[tuple[Source, str]]:
        """Each literal that is no pose, and reaches a target through a subtree, loop or copy."""
        for entry, node in self._targets.first_reader.items():
            if entry.value is EMPTY or entry.value is None or "{" in str(entry.value):
                continue
            if not entry.key and node.bt_targets():
                continue  # The leaf has checked its own.
            try:
                for path in self._targets.paths(entry):
                    path.targets_in(entry.value)
            except ValueError as error:
                yield node.bt_source, f"{node.bt_label} gets a target that does not fit: {error}"

    def source_of(self, name: str) -> Source:
        """Where a key is declared, or else first read."""
        if name in self._model:
            return self._model[name].source
        reader = self._targets.first_reader.get(self._tree.blackboard.entry(name))
        return (reader or self._targets.named.get(name) or self._tree.root).bt_source

    def _declared(self, name: str, declared: PortModel, problems: Problems) -> MissionPort:
        port = self._port(name, declared)
        try:
            port = port.limited_by(declared, self._convert)
        except ValueError as error:
            problems.error(declared.source, f"the input '{name}' cannot be so: {error}")
        # A default such as {goal} names a key of the calling tree, and a mission has no caller.
        if not declared.default or reference(declared.default, name) is not None:
            return port
        default: Any = self._convert.kept_literal(declared.default)
        if not port.kinds and port.type != PLACE:
            default = subtree_literal(declared.default, self._convert)
        try:
            port.targets_in(default := port.checked(default, self._convert))
        except ValueError as error:
            message = f"the default of the input '{name}' does not fit: {error}"
            problems.gap(declared.source, message, "It is taken as it is.")
        return replace(port, default=default)

    def _port(self, name: str, declared: PortModel | None = None) -> MissionPort:
        """The key as a port, which is a place if it says so or feeds only targets."""
        port, entry = self._keys.port(name, declared), self._tree.blackboard.entry(name)
        # Where the tree writes the key too, its first value may never be driven to.
        paths = [] if entry in self._keys.written else self._targets.paths(entry)
        kind = _PLACE_TYPES.get(declared.type.replace("std::", "").strip()) if declared else None
        if kind == PLACES and not paths:
            port = replace(port, kinds=(list[str], *port.kinds))
            paths = [TargetPath(self._rules.form, (list,))]
        elif kind == PLACE and not paths:
            paths = [TargetPath(self._rules.form)]
        depths = {path.depth for path in paths}
        if depths == {0} and not any(map(get_origin, port.kinds)):
            kind = PLACE
        elif depths == {1}:
            kind = PLACES
        return replace(port, type=kind or port.type, targets=tuple(paths))

    def _is_used(self, key: str) -> bool:
        return self._tree.blackboard.find(key) is not None or key in self._targets.named

    def _all_checked(self, given: Mapping[str, Any], inputs: Collection[str]) -> dict[str, Any]:
        values = self.merged(given)
        for wrong in self._check(values, given, inputs):
            raise wrong
        return values

    def _check(
        self, values: dict[str, Any], given: Mapping[str, Any], inputs: Collection[str]
    ) -> Iterator[WrongInput]:
        """Convert the values of the `inputs` in place, and give the refusal of each wrong value."""
        known = self._known_targets(values)
        for name, value in list(values.items()):
            # A topic or an earlier job may replace a first value that only holds the key's place.
            is_placeholder = name not in given and name in self._presets.live
            if value is None or is_placeholder or not self._is_used(name):
                continue
            try:
                with self._blaming(name, given):
                    port = self.ports.get(name) or self._port(name)
                    is_default = name not in given and self._presets.values.get(name) is None
                    if name in self.ports and name in inputs and not is_default:
                        values[name] = port.checked(value, self._convert)
                    elif port.type == PLACE:
                        values[name] = as_place(value)
                    _check_targets(port, values[name], known)
            except WrongInput as wrong:
                yield wrong

    def _known_targets(self, values: Mapping[str, Any]) -> KnownTargets:
        written = {
            entry.key
            for entry in self._keys.written
            if not entry.board and entry.type not in (bool, int, float, str)
        }
        live = self._presets.live_targets
        return KnownTargets(self._rules, values, live, written, self._knows_places)

    def _require(self, names: Iterable[str], given: Collection[str]) -> None:
        if missing := [name for name in names if name not in given]:
            noun = "inputs" if len(missing) > 1 else "input"
            names = ", ".join(map(quoted, missing))
            raise WrongInput(
                missing[0], f"the mission '{self._tree.name}' needs the {noun} {names}"
            )

    @contextmanager
    def _blaming(self, name: str, given: Collection[str]) -> Iterator[None]:
        try:
            yield
        # A plugin's own type may raise anything at a value that it did not expect.
        except Exception as error:
            if name in given:
                raise self._misfit(name, str(error)) from None
            if self._presets.values.get(name) is not None:
                message = f"the configuration's blackboard value '{name}' does not fit: {error}"
            else:
                message = f"the default of the input '{name}' does not fit: {error}"
            raise WrongInput(name, message, self.source_of(name)) from None

    def _misfit(self, name: str, why: str) -> WrongInput:
        mission = self._tree.name
        return WrongInput(
            name, f"the input '{name}' of the mission '{mission}' does not fit: {why}"
        )

    def _unknown(self, name: str, hint: str) -> WrongInput:
        return WrongInput(
            name, f"the mission '{self._tree.name}' has no input {quoted(name)}.{hint}"
        )


def _check_targets(port: MissionPort, value: Any, known: KnownTargets) -> None:
    targets = port.targets_in(value)
    if not targets and any(path.form.is_list and not path.steps for path in port.targets):
        raise ValueError("it holds no place")
    for target in targets:
        known.check(target, (port.name,))


def parse_inputs(assignments: Iterable[str]) -> dict[str, Any]:
    """A value is a number or a truth value if it is plainly written as one; otherwise text."""
    inputs = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip() or key.endswith(":"):
            raise InputError(f"the input '{assignment}' is not of the form KEY=VALUE")
        inputs[key.strip()] = read_value(text)
    return inputs
