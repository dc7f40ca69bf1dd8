"""What scripts compute, beyond the recorded traces, and how they fail."""

import contextlib
import dataclasses
import enum
import math
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.store import Store
from bt_mission.engine.values import Converter
from bt_mission.script import Program, ScriptError
from bt_mission.script.syntax import MAX_NESTING


def run(text, **values):
    blackboard = Blackboard(Store(convert=Converter(enums={"RED": 1, "GREEN": 2})))
    blackboard.update(values)
    return Program.from_text(text).bind(blackboard)()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RED + GREEN", 3.0),
        ("'GREEN' == GREEN", 1.0),
        ("1 .. 2", "12"),
        ("'n=' .. 6 / 2", "n=3"),
        ("'go' ? 1 : 2", 1),
        ("'' ? 1 : 2", 2),
        ("'false' ? 1 : 2", 2),
        ("-3 && 2", 1.0),
        ("~2.7", -3.0),
        ("-1 / 0", -math.inf),
        ("0 / 0 < 1 || 0 / 0 >= 1", 0.0),
        ("n := 1; n += 1", 2),
        ("n := 1; n /= 2", 0.5),
        ("x := 1.5; x = 2", 2.0),
        ("größe := 2; größe * 2", 4.0),
        ("+".join(["1"] * 5000), 5000.0),
    ],
    ids=lambda value: str(value)[:30],
)
def test_value_and_type(text, expected):
    result = run(text)
    assert (result, type(result)) == (expected, type(expected))


def test_a_truth_value_from_python_stays_one():
    assert run("ready = !ready", ready=False) is True


def test_python_enums_compare_by_value():
    colour = enum.Enum("Colour", {"GREEN": 2})
    assert run("colour == GREEN", colour=colour.GREEN) == 1


class Point(NamedTuple):
    x: float


@dataclasses.dataclass
class Report:
    where: Point

    def erase(self):
        raise AssertionError("a script reached a method")


def test_fields_of_mappings_and_records():
    assert run("result.report.where.x * 2", result={"report": Report(Point(1.5))}) == 3


def test_fields_of_ros_messages():
    from diagnostic_msgs.msg import DiagnosticStatus
    from geometry_msgs.msg import PoseStamped

    pose = PoseStamped()
    pose.header.frame_id, pose.pose.position.x = "map", 2.0
    assert run("p.header.frame_id .. p.pose.position.x", p=pose) == "map2"
    assert run("s.level == 2", s=DiagnosticStatus(level=DiagnosticStatus.ERROR)) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("batery > 1", "'batery' has no value. Did you mean 'battery'?"),
        ("fresh = 1", "'fresh' does not exist yet"),
        ("word * 2", "'*' needs a number, not the text 'go'"),
        ("word = 2", "'word' holds text"),
        ("battery = word", "the text 'go' is not a number"),
        ("battery & 1", "'&' needs a 64-bit integer, not the number 0.5"),
        ("report < 1", "cannot compare a Report with the number 1"),
        ("report.wher", "a Report has no field 'wher'. Did you mean 'where'?"),
        ("report.erase", "a Report has no field 'erase'"),
        ("word.upper", "has no field 'upper'"),
        ("word += word;" * 30, "the joined text is longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_names_the_script_and_the_cause(text, message):
    with pytest.raises(ScriptError) as raised:
        run(text, battery=0.5, word="go", report=Report(Point(0)))
    assert message in str(raised.value)
    assert text[:20] in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "it is empty"),
        ("a := 1 +", "column 9: expected a value, found the end"),
        ("(1", "column 3: expected ')'"),
        ("a ? 1", "expected ':'"),
        ("a := 'x", "column 6: the text that starts here has no closing quote"),
        ('a := "x', "column 6: the text that starts here has no closing quote"),
        ("5 % 2", "column 3: there is no '%' operator"),
        ("{a} > 1", "without braces"),
        ("2abc", "'2abc' is not a number"),
        ("1.", "'1.' is not a number"),
        ("1.5.2", "'1.5.2' is not a number"),
        ("9" * 5000, "does not fit in 64 bits"),
        ("a + 1 = 2", "'==' compares"),
        ("a.b := 2", "fields can be read, but not assigned"),
        ("a.__class__", "the field '__class__' is private"),
        ("(" * 5000 + "1" + ")" * 5000, f"nest more than {MAX_NESTING} deep"),
        ("!" * 5000 + "1", "nest more than"),
        ("a := " * 5000 + "1", "nest more than"),
        ("a ? 1 : " * 5000 + "1", "nest more than"),
        ("1;" * 100_000, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text_is_refused_with_its_column(text, message):
    with pytest.raises(ValueError, match="bad script") as raised:
        Program.from_text(text)
    assert message in str(raised.value)


def test_keys_read_and_written():
    program = Program.from_text("a := b.x + @c; d += 1; e = 2")
    assert (program.reads, program.writes) == ({"b", "@c", "d"}, {"a", "d", "e"})


@pytest.mark.parametrize(
    ("text", "truth"), [("true", True), ("1 > 2", False), ("a > 2", None), ("'a' * 2", None)]
)
def test_constant_truth(text, truth):
    assert Program.from_text(text).constant_truth() is truth


OPERANDS = st.sampled_from(["n", "x", "s", "m", "m.k", "huge", "'1'", "0", "1e999", "RED", "true"])
OPERATORS = st.sampled_from(
    [
        "+",
        "-",
        "*",
        "/",
        "..",
        "&",
        "|",
        "^",
        "&&",
        "||",
        "==",
        "!=",
        "<",
        ">=",
        ":=",
        "=",
        "+=",
        "/=",
        ";",
    ]
)
EXPRESSIONS = st.recursive(
    OPERANDS,
    lambda inner: st.one_of(
        st.tuples(inner, OPERATORS, inner).map(" ".join),
        st.tuples(st.sampled_from("-~!"), inner).map("{0[0]}({0[1]})".format),
        st.tuples(inner, inner, inner).map("({0[0]} ? {0[1]} : {0[2]})".format),
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(EXPRESSIONS)
def test_a_script_that_parses_gives_a_value_or_a_script_error(text):
    try:
        Program.from_text(text)
    except ValueError:
        return
    with contextlib.suppress(ScriptError):
        result = run(text, n=3, x=math.nan, s="go", m={"k": 1}, huge=10**400)
        assert isinstance(result, (int, float, str, dict))


def test_double_quotes_make_a_string_too():
    board = Blackboard()
    assert Program("""mode := "it's"; mode == "it" .. "'s" && "a" == 'a'""").bind(board)() == 1
    assert board["mode"] == "it's"


@pytest.mark.parametrize(
    ("text", "symbol"),
    [
        ("a and b", "&&"),
        ("(a OR b)", "||"),
        ("not a", "!"),
        ("a > 1 and !b", "&&"),
        ("x := not (a)", "!"),
    ],
)
def test_pythons_words_suggest_the_operator(text, symbol):
    with pytest.raises(ValueError, match="is not an operator") as raised:
        Program(text)
    assert str(raised.value).endswith(f"Did you mean '{symbol}'?")


def test_those_words_can_still_be_keys():
    assert Program("and := 2; or := 3; and + or").bind(Blackboard())() == 5
