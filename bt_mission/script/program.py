"""A parsed script, and the closures that evaluate it on one blackboard."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from itertools import chain
from typing import Any

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import UnknownValue, suggest
from bt_mission.engine.store import EMPTY, Entry, FieldEntry
from bt_mission.script import operators, syntax
from bt_mission.script.operators import ScriptError

Evaluate = Callable[[], Any]


class Program:
    """A script. It holds no state, so one serves every node with the same text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.statements = syntax.parse(text)
        reads, writes = set(), set()
        for expression in chain.from_iterable(map(syntax.walk, self.statements)):
            if isinstance(expression, syntax.Variable):
                reads.add(expression.key)
            elif isinstance(expression, syntax.Assignment):
                writes.add(expression.key)
                if expression.symbol not in (":=", "="):
                    reads.add(expression.key)
        # Enums are not known before binding, so their names count as reads.
        self.reads = frozenset(reads)
        self.writes = frozenset(writes)

    @staticmethod
    @lru_cache(maxsize=2048)
    def from_text(text: str) -> Program:
        """Raises ValueError with the column and the cause."""
        return Program(text)

    def bind(self, blackboard: Blackboard) -> Evaluate:
        """A function that runs the script and gives its last value, or raises ScriptError."""
        return self._bind(blackboard, _as_it_is)

    def bind_condition(self, blackboard: Blackboard) -> Callable[[], bool]:
        holds = self._bind(blackboard, operators.truth)
        match self.statements:
            case (syntax.Chain(syntax.Variable(key, ()), ((symbol, syntax.Constant(limit)),)),) if (
                symbol in syntax.COMPARISONS and not isinstance(limit, str)
            ):
                if key not in blackboard.store.convert.enums:
                    return _against_number(blackboard.source(key), symbol, limit, holds)
        return holds

    def bind_number(self, blackboard: Blackboard) -> Callable[[], float]:
        return self._bind(blackboard, lambda value: operators.number(value, "the result"))

    def bind_partial(self, blackboard: Blackboard) -> Callable[[], bool | None]:
        """The truth of the last statement, or None if it hangs on a key without a known value."""
        return _partial(self.statements[-1], blackboard)

    def _bind(self, blackboard: Blackboard, finish: Callable[[Any], Any]) -> Evaluate:
        *earlier, last = (_compile(statement, blackboard) for statement in self.statements)

        def run() -> Any:
            try:
                for statement in earlier:
                    statement()
                return finish(last())
            except (ScriptError, OverflowError) as error:
                raise ScriptError(f'in "{self}": {error}') from None
            except UnknownValue as unknown:
                if finish not in (_as_it_is, operators.truth):
                    raise
                for key in self.writes:
                    blackboard.source(key).write(unknown.value)
                return unknown.value if finish is _as_it_is else unknown.guess()

        return run

    def constant_truth(self) -> bool | None:
        """The script's truth if that depends on no key, else None."""
        if self.reads:
            return None
        try:
            return self.bind_condition(Blackboard())()
        except ScriptError:
            return None

    def is_bare_value(self) -> bool:
        """Whether the whole script is one literal, such as `true`."""
        return len(self.statements) == 1 and isinstance(self.statements[0], syntax.Constant)

    def keys_assigned_as_a_test(self) -> list[str]:
        """The keys of the assignments with `=` whose value a condition would take for its truth."""
        return list(_assigned_as_a_test(self.statements[-1]))

    def __str__(self) -> str:
        line = " ".join(self.text.split())
        return line if len(line) <= 120 else line[:117] + "..."

    def __repr__(self) -> str:
        return f"Program({self.text!r})"


def _assigned_as_a_test(expression: syntax.Expression) -> Iterator[str]:
    match expression:
        case syntax.Assignment(key, "="):
            yield key
        case syntax.Unary("!", tested) | syntax.Choice(tested):
            yield from _assigned_as_a_test(tested)
        case syntax.Chain(_, rest) if rest[0][0] in ("&&", "||"):
            for part in syntax.parts(expression):
                yield from _assigned_as_a_test(part)


def _against_number(
    entry: Entry, symbol: str, limit: float, otherwise: Callable[[], bool]
) -> Callable[[], bool]:
    """The commonest condition, such as `tries < 3`, in a third of the calls."""
    compare, numbers = operators.NUMERIC[symbol], operators.NUMBERS
    # Two whole numbers need no tolerance.
    compare_int = operators.EXACT[symbol] if type(limit) is int else compare

    def holds() -> bool:
        value = entry.value
        try:
            if type(value) is int:
                return compare_int(value, limit)
            return compare(value, limit) if type(value) in numbers else otherwise()
        except OverflowError:
            return otherwise()

    return holds


def _as_it_is(value: Any) -> Any:
    return value


def _compile(expression: syntax.Expression, blackboard: Blackboard) -> Evaluate:
    inner = [_compile(part, blackboard) for part in syntax.parts(expression)]
    match expression:
        case syntax.Constant(value):
            return lambda: value
        case syntax.Variable(key, fields):
            read = _variable(key, blackboard)
            return (lambda: reduce(operators.field_of, fields, read())) if fields else read
        case syntax.Unary(symbol):
            apply, operand = operators.UNARY[symbol], inner[0]
            return lambda: apply(operand())
        case syntax.Choice():
            condition, if_true, if_false = inner
            return lambda: if_true() if operators.chooses_first(condition()) else if_false()
        case syntax.Assignment():
            return _assignment(expression, inner[0], blackboard)
        case syntax.Chain(_, rest):
            symbols = [symbol for symbol, _ in rest]
            if symbols[0] in syntax.COMPARISONS:
                return _comparisons(symbols, inner, blackboard)
            return _arithmetic(symbols, inner)


def _partial(expression: syntax.Expression, blackboard: Blackboard) -> Callable[[], bool | None]:
    match expression:
        case syntax.Unary("!", operand):
            inner = _partial(operand, blackboard)
            return lambda: None if (truth := inner()) is None else not truth
        case syntax.Chain(_, rest) if rest[0][0] in ("&&", "||"):
            parts = [_partial(part, blackboard) for part in syntax.parts(expression)]
            decides = rest[0][0] == "||"

            def join() -> bool | None:
                truths = [part() for part in parts]
                if decides in truths:
                    return decides
                return None if None in truths else not decides

            return join
    evaluate = _compile(expression, blackboard)

    def test() -> bool | None:
        try:
            return operators.truth(evaluate())
        except (_NoValueError, UnknownValue):
            return None

    return test


class _NoValueError(ScriptError):
    """A script has read a key that holds nothing."""


def _no_value(key: str, blackboard: Blackboard) -> ScriptError:
    if isinstance(source := blackboard.source(key, pin=False), FieldEntry):
        return _NoValueError(f"'{key}' has no value: {source.absence}")
    known = [name for name, entry in blackboard.local.items() if entry.value is not EMPTY]
    hint = suggest(key, [*known, *blackboard.store.convert.enums])
    return _NoValueError(f"'{key}' has no value.{hint}")


def _variable(key: str, blackboard: Blackboard) -> Evaluate:
    enums = blackboard.store.convert.enums
    if key in enums:
        constant = float(enums[key])
        return lambda: constant
    entry = blackboard.source(key)

    def read() -> Any:
        value = entry.value
        if value is EMPTY:
            raise _no_value(key, blackboard)
        return value

    return read


def _assignment(
    assignment: syntax.Assignment, source: Evaluate, blackboard: Blackboard
) -> Evaluate:
    key, symbol, expression = assignment
    entry: Entry = blackboard.source(key)
    combine = operators.BINARY.get(symbol[0])
    creates = symbol == ":="

    def assign() -> Any:
        if not (creates or entry.declared or entry.value is not EMPTY):
            raise ScriptError(f"'{key}' does not exist yet; only ':=' creates a key")
        value = EMPTY
        try:
            operand = source()
            if combine is not None and entry.value is EMPTY:
                raise _no_value(key, blackboard)
            value = operand if combine is None else combine(entry.value, operand)
            value = operators.fitted(value, entry)
        except UnknownValue as unknown:
            if any(isinstance(part, syntax.Assignment) for part in syntax.walk(expression)):
                raise
            value = unknown.value if value is EMPTY else value
        entry.write(value)
        return value

    return assign


def _arithmetic(symbols: list[str], operands: list[Evaluate]) -> Evaluate:
    first = operands[0]
    rest = [
        (operators.BINARY[s], operand) for s, operand in zip(symbols, operands[1:], strict=True)
    ]

    def calculate() -> Any:
        value = first()
        for apply, operand in rest:
            value = apply(value, operand())
        return value

    return calculate


def _comparisons(symbols: list[str], operands: list[Evaluate], blackboard: Blackboard) -> Evaluate:
    first = operands[0]
    tests = [operators.comparison(symbol, blackboard.store.convert) for symbol in symbols]
    if len(tests) == 1:
        test, second = tests[0], operands[1]
        return lambda: 1.0 if test(first(), second()) else 0.0
    rest = list(zip(tests, operands[1:], strict=True))

    def compare() -> float:
        left = first()
        for holds, operand in rest:
            right = operand()
            if not holds(left, right):
                return 0.0
            left = right
        return 1.0

    return compare
