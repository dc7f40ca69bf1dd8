"""What a script's operators do with values."""

import math
import operator
from collections.abc import Callable, Mapping
from enum import Enum
from numbers import Real
from typing import Any

from bt_mission.engine.errors import suggest
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.values import Converter, SpeltFloat, as_text, field_names, read_field

# The precision of a 32-bit float, which is what BehaviorTree.CPP's `==` allows.
TOLERANCE = 2.0**-23
MAX_TEXT = 10_000_000

NUMBERS = frozenset((int, float, bool))
_plain_conversion = Converter()


class ScriptError(Exception):
    """A script cannot be evaluated with the values that it found."""


def describe(value: Any) -> str:
    """A value in a few words, for an error."""
    if isinstance(value, str):
        return f"the text {value[:40]!r}"
    if isinstance(value, (int, float)):
        return f"the number {as_text(value)}"
    return "None" if value is None else f"a {type(value).__name__}"


def scalar(value: Any) -> Any:
    """Python's own number or text for values that stand for one, such as a ROS `byte`."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, bytes) and len(value) == 1:
        return value[0]
    if getattr(value, "shape", None) == ():
        return value.item()
    return value


def number(value: Any, user: str) -> float:
    """The value as a number. `user` is the operator that an error names."""
    if type(value) is float:
        return value
    if type(value) in NUMBERS or isinstance(value := scalar(value), Real):
        return float(value)
    raise ScriptError(f"{user} needs a number, not {describe(value)}")


def parse_number(text: str, convert: Converter = _plain_conversion) -> float | None:
    """The number that a text spells, be it digits, a truth value or an enum's name."""
    for kind in (float, bool):
        try:
            return float(convert(text, kind))
        except ValueError:
            continue
    return None


def _spelt_number(text: str, convert: Converter) -> float:
    parsed = parse_number(text, convert)
    if parsed is None:
        raise ScriptError(f"{describe(text)} is not a number")
    return parsed


def truth(value: Any) -> bool:
    """The value as a condition."""
    if type(value) is float:
        return value != 0.0
    if isinstance(value, str) and (parsed := parse_number(value)) is not None:
        return parsed != 0.0
    return number(value, "a condition") != 0.0


def chooses_first(value: Any) -> bool:
    """The truth of the condition of `?:`, where a text that spells no number may stand too."""
    if isinstance(value, str) and parse_number(value) is None:
        return bool(value)
    return truth(value)


def _integer(value: Any, user: str) -> int:
    real = number(value, user)
    if not real.is_integer() or abs(real) > 2**63:
        raise ScriptError(f"{user} needs a 64-bit integer, not {describe(value)}")
    return value if type(value) is int else int(real)


def _join(left: Any, right: Any) -> str:
    texts = [as_text(side) for side in (left, right) if isinstance(scalar(side), (str, Real))]
    if len(texts) < 2:
        raise ScriptError(f"'..' cannot join {describe(left)} and {describe(right)}")
    if len(texts[0]) + len(texts[1]) > MAX_TEXT:
        raise ScriptError(f"the joined text is longer than {MAX_TEXT} characters")
    return texts[0] + texts[1]


def _add(left: Any, right: Any) -> float | str:
    if isinstance(left, str) and isinstance(right, str):
        return _join(left, right)
    return number(left, "'+'") + number(right, "'+'")


def _divide(left: Any, right: Any) -> float:
    dividend, divisor = number(left, "'/'"), number(right, "'/'")
    return dividend / divisor if divisor else dividend * math.copysign(math.inf, divisor)


BINARY: Mapping[str, Callable[[Any, Any], Any]] = {
    "+": _add,
    "-": lambda a, b: number(a, "'-'") - number(b, "'-'"),
    "*": lambda a, b: number(a, "'*'") * number(b, "'*'"),
    "/": _divide,
    "..": _join,
    "&": lambda a, b: float(_integer(a, "'&'") & _integer(b, "'&'")),
    "|": lambda a, b: float(_integer(a, "'|'") | _integer(b, "'|'")),
    "^": lambda a, b: float(_integer(a, "'^'") ^ _integer(b, "'^'")),
    "&&": lambda a, b: 1.0 if (number(a, "'&&'") != 0.0) & (number(b, "'&&'") != 0.0) else 0.0,
    "||": lambda a, b: 1.0 if (number(a, "'||'") != 0.0) | (number(b, "'||'") != 0.0) else 0.0,
}
UNARY: Mapping[str, Callable[[Any], float]] = {
    "-": lambda a: -number(a, "'-'"),
    "~": lambda a: float(~_integer(math.modf(number(a, "'~'"))[1], "'~'")),
    "!": lambda a: float(not number(a, "'!'")),
}


def same_number(left: float, right: float) -> bool:
    """Whether two numbers are equal within BehaviorTree.CPP's tolerance."""
    return left == right or abs(left - right) <= TOLERANCE


EXACT: Mapping[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
NUMERIC: Mapping[str, Callable[[Any, Any], bool]] = {
    **EXACT,
    "==": same_number,
    "!=": lambda a, b: not same_number(a, b),
}


def comparison(symbol: str, convert: Converter) -> Callable[[Any, Any], bool]:
    """The function behind a comparison operator, such as `<=`."""
    numeric, exact = NUMERIC[symbol], EXACT[symbol]

    def compare(left: Any, right: Any) -> bool:
        if type(left) in NUMBERS and type(right) in NUMBERS:
            return numeric(left, right)
        if isinstance(left, str) and isinstance(right, str):
            return exact(left, right)
        sides = scalar(left), scalar(right)
        if all(isinstance(side, str) for side in sides):
            return exact(*sides)
        if all(isinstance(side, (str, Real)) for side in sides):
            return numeric(*(_spelt_number(s, convert) if isinstance(s, str) else s for s in sides))
        if symbol in ("==", "!=") and type(left) is type(right):
            return bool(exact(left, right))
        raise ScriptError(f"'{symbol}' cannot compare {describe(left)} with {describe(right)}")

    return compare


def field_of(value: Any, name: str) -> Any:
    """A value's field or item, as `value.name` reads it."""
    try:
        return read_field(value, name)
    except LookupError:
        hint = suggest(name, map(str, field_names(value)))
        raise ScriptError(f"{describe(value)} has no field '{name}'.{hint}") from None


def fitted(value: Any, entry: Entry) -> Any:
    """`value` as it is stored in `entry`: a number stays a number, and a text a text."""
    old = float(entry.value) if type(entry.value) is SpeltFloat else entry.value
    value = float(value) if type(value) is SpeltFloat and old is not EMPTY else value
    if type(value) is type(old):
        return value
    if isinstance(value, str):
        if entry.type in NUMBERS:
            value = _spelt_number(value, entry.store.convert)
            old = entry.type()
        elif type(old) in NUMBERS and entry.type is not str:
            value = _spelt_number(value, entry.store.convert)
    elif isinstance(old, str):
        raise ScriptError(f"'{entry.key}' holds text, so it cannot be given {describe(value)}")
    if old is EMPTY or type(old) not in NUMBERS or type(value) not in NUMBERS:
        return value
    if abs(value) < 2**63 and (kept := type(old)(value)) == value:
        return kept
    return value
