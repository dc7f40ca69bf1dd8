"""From a script's text to its expressions."""

from __future__ import annotations

import re
from typing import NamedTuple

MAX_NESTING = 50
MAX_LENGTH = 100_000


class Constant(NamedTuple):
    """A number or a text."""

    value: int | float | str


class Variable(NamedTuple):
    """A blackboard key or an enum's name, and the fields to follow from it."""

    key: str
    fields: tuple[str, ...]


class Unary(NamedTuple):
    """An operator with one operand."""

    symbol: str
    operand: Expression


class Chain(NamedTuple):
    """Operators of one precedence. Kept flat, so that a long sum is not a deep one."""

    first: Expression
    rest: tuple[tuple[str, Expression], ...]


class Choice(NamedTuple):
    """The operator `condition ? if_true : if_false`."""

    condition: Expression
    if_true: Expression
    if_false: Expression


class Assignment(NamedTuple):
    """A write to a key, by `:=`, `=`, `+=` or their like."""

    key: str
    symbol: str
    value: Expression


Expression = Constant | Variable | Unary | Chain | Choice | Assignment

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_ASSIGNMENTS = (":=", "=", "+=", "-=", "*=", "/=")
_LOOSEST_FIRST = (("||",), ("&&",), COMPARISONS, ("|", "^"), ("&",), ("+", "-", ".."), ("*", "/"))
_PRECEDENCE = {symbol: rank for rank, level in enumerate(_LOOSEST_FIRST) for symbol in level}

_TOKEN = re.compile(
    r"""(?P<number> (?: 0[xX][0-9a-fA-F]+ | [0-9]+ (?:\.[0-9]+)? (?:[eE][+-]?[0-9]+)? )
                    (?! [\w@] | \.(?!\.) ) )
      | (?P<name> (?:@|[^\W\d]) \w* (?: \.[^\W\d]\w* )* )
      | (?P<text> '[^']*' | "[^"]*" )
      | (?P<symbol> \.\. | && | \|\| | [-+*/:=!<>]= | [-+*/&|^~!<>=?:();] )
      | (?P<bad> [0-9][\w.]* | \S )""",
    re.VERBOSE,
)
_HINTS = {
    "'": "the text that starts here has no closing quote",
    '"': "the text that starts here has no closing quote",
    "%": "there is no '%' operator",
    "{": "a script names a key without braces",
}
# Semicolons are optional, so `a and b` would otherwise be three statements that read three keys.
_WORDS = {"and": "&&", "or": "||", "not": "!"}


class _Token(NamedTuple):
    """A word, number, text or operator of a script."""

    kind: str
    text: str
    column: int

    def error(self, cause: str) -> ValueError:
        return ValueError(f"bad script at column {self.column}: {cause}")

    def starts_operand(self) -> bool:
        return self.kind in ("number", "text", "name") or self.text in ("(", "!", "~")

    def unexpected(self, wanted: str) -> ValueError:
        if symbol := _WORDS.get(self.text.lower()):
            return self.error(f"'{self.text}' is not an operator. Did you mean '{symbol}'?")
        found = "the end" if self.kind == "end" else repr(self.text[:40])
        return self.error(f"expected {wanted}, found {found}")


def _tokens(text: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        token = _Token(match.lastgroup or "", match.group(), match.start() + 1)
        if token.kind == "bad":
            what = "a number" if token.text[0].isdigit() else "part of the language"
            raise token.error(_HINTS.get(token.text, f"{token.text[:40]!r} is not {what}"))
        tokens.append(token)
    return [*tokens, _Token("end", "", len(text) + 1)]


def _number(token: _Token) -> int | float:
    hexadecimal = token.text[:2] in ("0x", "0X")
    if not hexadecimal and not token.text.isdigit():
        return float(token.text)
    if len(token.text) > 40 or (value := int(token.text, 16 if hexadecimal else 10)) >= 2**63:
        raise token.error("this integer does not fit in 64 bits")
    return value


def _name(token: _Token) -> Expression:
    key, *fields = token.text.split(".")
    if key in ("true", "false") and not fields:
        return Constant(float(key == "true"))
    if key == "@":
        raise token.error("'@' must be followed by a key")
    for field in fields:
        if field.startswith("_"):
            raise token.error(f"the field '{field}' is private")
    return Variable(key, tuple(fields))


class _Parser:
    """Turns a script's tokens into expressions, by recursive descent."""

    def __init__(self, text: str) -> None:
        self._ahead = _tokens(text)[::-1]

    @property
    def _next(self) -> _Token:
        return self._ahead[-1]

    def _take(self, symbol: str) -> bool:
        found = self._next.text == symbol
        if found:
            self._ahead.pop()
        return found

    def _need(self, symbol: str) -> None:
        if not self._take(symbol):
            raise self._next.unexpected(f"'{symbol}'")

    def statements(self) -> tuple[Expression, ...]:
        found: list[Expression] = []
        while not found or self._next.kind != "end":
            found.append(self._expression(0))
            while self._take(";"):
                pass
        return tuple(found)

    def _expression(self, depth: int) -> Expression:
        target = self._choice(depth)
        if self._next.text not in _ASSIGNMENTS:
            return target
        token = self._ahead.pop()
        if not isinstance(target, Variable):
            raise token.error(f"the left of '{token.text}' must be a key; '==' compares")
        if target.fields:
            raise token.error("fields can be read, but not assigned")
        return Assignment(target.key, token.text, self._expression(depth + 1))

    def _choice(self, depth: int) -> Expression:
        condition = self._chain(0, depth)
        if not self._take("?"):
            return condition
        if_true = self._expression(depth + 1)
        self._need(":")
        return Choice(condition, if_true, self._choice(depth + 1))

    def _chain(self, loosest: int, depth: int) -> Expression:
        left = self._operand(depth)
        while (rank := _PRECEDENCE.get(self._next.text, -1)) >= loosest:
            rest = []
            while _PRECEDENCE.get(self._next.text) == rank:
                rest.append((self._ahead.pop().text, self._chain(rank + 1, depth + 1)))
            left = Chain(left, tuple(rest))
            depth += 1
        return left

    def _operand(self, depth: int) -> Expression:
        token = self._ahead.pop()
        if depth > MAX_NESTING:
            raise token.error(f"expressions nest more than {MAX_NESTING} deep")
        if token.kind == "number":
            return Constant(_number(token))
        if token.kind == "text":
            return Constant(token.text[1:-1])
        if token.kind == "name":
            if token.text.lower() in _WORDS and self._next.starts_operand():
                raise token.unexpected("a value")
            return _name(token)
        if token.text in ("-", "~", "!"):
            return Unary(token.text, self._operand(depth + 1))
        if token.text != "(":
            raise token.unexpected("a value")
        inner = self._expression(depth + 1)
        self._need(")")
        return inner


def parse(text: str) -> tuple[Expression, ...]:
    """A script's statements. Raises ValueError with the column and the cause."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"bad script: it is longer than {MAX_LENGTH} characters")
    if not text.strip():
        raise ValueError("bad script: it is empty")
    return _Parser(text).statements()


def walk(expression: Expression) -> list[Expression]:
    """An expression, and all those inside it."""
    found = [expression]
    for each in found:
        found += parts(each)
    return found


def parts(expression: Expression) -> tuple[Expression, ...]:
    """The expressions directly inside this one."""
    match expression:
        case Unary(operand=inner) | Assignment(value=inner):
            return (inner,)
        case Chain(first, rest):
            return (first, *(operand for _, operand in rest))
        case Choice(condition, if_true, if_false):
            return (condition, if_true, if_false)
    return ()
