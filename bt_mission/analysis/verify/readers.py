"""Who reads each key, and so how much of its value a state must hold."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from bt_mission.analysis.harness import is_users
from bt_mission.analysis.stand_ins import StandIn
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Port
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Tree
from bt_mission.loading.keys import program_in
from bt_mission.nodes import Script, SetBlackboard
from bt_mission.nodes.attachments import ATTACHMENTS, CONDITIONS
from bt_mission.nodes.choices import Scores
from bt_mission.nodes.timing import Timed
from bt_mission.script import Program, syntax
from bt_mission.script.operators import parse_number

ANY_TEXT = "something"
_NUMBERS = (bool, int, float)
# Whether these raise an error does not depend on which numbers they get.
_TAKE_ANY_NUMBER = {"+", "-", "*", "/", "!", "&&", "||", *syntax.COMPARISONS}


def is_duration(node: Node, port: Port[Any]) -> bool:
    return isinstance(node, Timed) and port.type in (int, float)


class Readers:
    """Sorts a tree's entries by what depends on them. Call `finish` once all scripts are added."""

    def __init__(self, tree: Tree) -> None:
        # A rule, a branch or an error depends on the value.
        self._deciding: set[Entry] = set()
        # Only a duration or the identity of a place does.
        self._durations: set[Entry] = set()
        self.destinations: set[Entry] = set()
        # At least whether it has a value, and of which kind, makes a difference.
        self._read: set[Entry] = set()
        self._sources: dict[Entry, set[Entry]] = defaultdict(set)
        # For each writer, whether it always gives a number or a text. None if there is no telling.
        self._kinds_written: dict[Entry, set[type | None]] = defaultdict(set)
        self._by_scripts: set[Entry] = set()
        self._reads_any_key = False
        for node in tree.nodes:
            self._add_node(node)

    def _add_node(self, node: Node) -> None:
        board = node.blackboard
        self._reads_any_key |= is_users(node) or node.bt_writes_any_key()
        for name in node.bt_attributes:
            if name in ATTACHMENTS and (program := program_in(node, name)):
                self.add_script(program, board, is_condition=name in CONDITIONS)
        if isinstance(node, StandIn):
            self.destinations.update(_origins(node.bt_destination_entries()))
        else:
            reads, writes = node.bt_keys(node.bt_attributes)
            self.add_deciding(reads, board)
            for key in writes:
                self._add_writer(board.entry(key), None, not isinstance(node, SetBlackboard))
        for port, entry in node.bt_entries.items():
            if entry.key and port.direction != "input":
                self._add_writer(entry.origins[0], None, is_script=False)
            if port.direction != "output" and not (
                isinstance(node, StandIn) or node.bt_first_child
            ):
                self._add_input(node, port, entry)

    def _add_input(self, node: Node, port: Port[Any], entry: Entry) -> None:
        if not entry.key:
            if type(entry.value) is Program:
                self.add_script(entry.value, node.blackboard, is_condition=type(node) is not Script)
        elif port.type in (Program, Scores):
            self._reads_any_key = True
        elif port.is_only_shown:
            self._read.update(entry.origins)
        elif is_duration(node, port):
            self._durations.update(entry.origins)
        else:
            self._deciding.update(entry.origins)

    def add_deciding(self, keys: Iterable[str], board: Blackboard) -> None:
        """Note that something depends on the values of these keys."""
        self._deciding.update(_origins(map(board.source, keys)))

    def add_script(self, program: Program, board: Blackboard, is_condition: bool = False) -> None:
        """Note what a script reads and writes. Only a condition's own value is used."""
        for statement in program.statements:
            is_result = is_condition and statement is program.statements[-1]
            if is_result or not _only_computes(statement):
                self.add_deciding(_keys_in(statement), board)
                continue
            assert isinstance(statement, syntax.Assignment)
            target = board.entry(statement.key)
            sources = set(_origins(map(board.source, _keys_in(statement.value))))
            self._sources[target] |= sources
            self._read |= sources
            if statement.symbol != ":=":
                self._read.add(target)
            self._add_writer(target, _kind_of(statement.value), is_script=True)

    def _add_writer(self, entry: Entry, kind: type | None, is_script: bool) -> None:
        self._kinds_written[entry].add(kind)
        if is_script:
            self._by_scripts.add(entry)

    def finish(self, places_decide: bool) -> None:
        """Follow the values that flow into those which matter."""
        if places_decide:
            self._deciding |= self.destinations
        pending = list(self._deciding | self._durations | self.destinations)
        self._read.update(pending)
        for entry in pending:
            sources = self._sources.get(entry, set()) - self._deciding
            self._deciding |= sources
            pending += sources

    def decides(self, entry: Entry) -> bool:
        """Whether a rule, a branch or an error depends on the entry's value."""
        return self._reads_any_key or entry in self._deciding

    def is_read(self, entry: Entry) -> bool:
        return self._reads_any_key or entry in self._read

    def needs_value(self, entry: Entry) -> bool:
        """Whether a state must hold the value itself, and not only its kind."""
        return self.decides(entry) or entry in self._durations or entry in self.destinations

    def is_left_out(self, entry: Entry) -> bool:
        """Whether nothing about the entry matters. A script refuses to change a value's kind."""
        if self.is_read(entry):
            return False
        if entry not in self._by_scripts:
            return True
        kinds = set(self._kinds_written[entry])
        if entry.value is not EMPTY:
            kinds.add(float if type(entry.value) in _NUMBERS else type(entry.value))
        return len(kinds) == 1 and None not in kinds


def kind_of_value(value: Any) -> Any:
    """One number in place of any, and one text in place of any that is no number."""
    if type(value) in _NUMBERS:
        return 0.0
    if type(value) is str and value and parse_number(value) is None:
        return ANY_TEXT
    return value


def _origins(sources: Iterable[Entry]) -> Iterator[Entry]:
    return (entry for source in sources for entry in source.origins)


def _keys_in(expression: syntax.Expression) -> Iterator[str]:
    parts = syntax.walk(expression)
    return (part.key for part in parts if isinstance(part, (syntax.Variable, syntax.Assignment)))


def _only_computes(statement: syntax.Expression) -> bool:
    """Whether it assigns one key, and does the same for all values of one kind."""
    if not isinstance(statement, syntax.Assignment):
        return False
    return all(map(_takes_any_number, syntax.walk(statement.value)))


def _takes_any_number(expression: syntax.Expression) -> bool:
    match expression:
        case syntax.Constant() | syntax.Variable(fields=()):
            return True
        case syntax.Unary(symbol):
            return symbol in _TAKE_ANY_NUMBER
        case syntax.Chain(_, rest):
            return _TAKE_ANY_NUMBER.issuperset(symbol for symbol, _ in rest)
    return False


def _kind_of(expression: syntax.Expression) -> type | None:
    match expression:
        case syntax.Constant(value):
            return str if isinstance(value, str) else float
        case syntax.Unary():
            return float
        case syntax.Chain(_, rest) if all(symbol != "+" for symbol, _ in rest):
            return float
    return None
