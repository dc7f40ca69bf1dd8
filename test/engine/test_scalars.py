"""What one text means in each place where text is read."""

import copy
import math

import pytest

from bt_mission import Factory
from bt_mission.config.yaml_reader import parse_yaml
from bt_mission.engine.ports import reference
from bt_mission.engine.values import Converter
from bt_mission.loading.inputs import parse_inputs
from bt_mission.script.operators import parse_number
from support.tree_files import command, document, subtree

TEXT, REFUSED = "stays text", None
CONTEXTS = ("int port", "float port", "bool port", "script", "SubTree", "--set", "YAML")
TABLE = {
    "1": (1, 1.0, True, 1.0, 1, 1, 1),
    "-3": (-3, -3.0, REFUSED, -3.0, -3, -3, -3),
    "+3": (3, 3.0, REFUSED, 3.0, TEXT, TEXT, 3),
    "007": (7, 7.0, REFUSED, 7.0, 7, TEXT, 7),
    "1.10": (REFUSED, 1.1, REFUSED, 1.1, 1.1, 1.1, 1.1),
    "2.0": (REFUSED, 2.0, REFUSED, 2.0, 2.0, 2.0, 2.0),
    ".5": (REFUSED, 0.5, REFUSED, 0.5, 0.5, 0.5, 0.5),
    "1e3": (REFUSED, 1e3, REFUSED, 1e3, 1e3, 1e3, 1e3),
    "1e999": (REFUSED, math.inf, REFUSED, math.inf, math.inf, TEXT, math.inf),
    "inf": (REFUSED, math.inf, REFUSED, math.inf, TEXT, TEXT, TEXT),
    "true": (REFUSED, REFUSED, True, 1.0, TEXT, True, True),
    "FALSE": (REFUSED, REFUSED, False, 0.0, TEXT, TEXT, False),
    "0x1f": (REFUSED, REFUSED, REFUSED, REFUSED, TEXT, TEXT, 31),
    "1_000": (REFUSED, REFUSED, REFUSED, REFUSED, TEXT, TEXT, TEXT),
    "1,5": (REFUSED, REFUSED, REFUSED, REFUSED, TEXT, TEXT, TEXT),
    "no": (REFUSED, REFUSED, REFUSED, REFUSED, TEXT, TEXT, TEXT),
}


def in_port(text, kind):
    try:
        return Converter()(text, kind, literal=True)
    except ValueError:
        return REFUSED


def in_subtree(text):
    file = document(f'<SubTree ID="S" v="{text}"/>', subtree("S", "<AlwaysSuccess/>"))
    return Factory().create_tree_from_text(file).nodes[-1].blackboard["v"]


def in_set(text):
    return parse_inputs([f"v={text}"])["v"]


@pytest.mark.parametrize("text", TABLE)
def test_the_value_in_every_context(text):
    found = [in_port(text, kind) for kind in (int, float, bool)]
    found += [parse_number(text), in_subtree(text), in_set(text), parse_yaml(f"v: {text}")["v"]]
    for context, value, right in zip(CONTEXTS, found, TABLE[text], strict=True):
        right = text if right is TEXT else right
        assert value == right and isinstance(value, type(right)), context


@pytest.mark.parametrize("text", [*TABLE, "1;2;0", "a=b", ""])
def test_a_string_port_reads_an_input_as_it_was_written(text):
    assert Converter()(copy.deepcopy(in_set(text)), str) == text
    assert in_set(f"'{text}'") == text


def test_an_exponent_is_a_number_for_a_script_and_text_for_a_string_port(tmp_path):
    body = """<Sequence><SaySomething message="{n}"/><Script code="m = '300'; m += 1; k := m"/>
        <SaySomething message="{k}"/><ScriptCondition code="n &lt; m"/></Sequence>"""
    (tmp_path / "t.xml").write_text(document(body))
    code, out, _ = command("dry-run", tmp_path / "t.xml", "--set", "n=1e3", "--set", "m=2e2")
    assert code == 1 and "FAILURE after" in out
    assert "Robot says: 1e3\n" in out and "Robot says: 301\n" in out


@pytest.mark.parametrize(
    "key", ["a", "@a", "arm:left", "a:", " a b ", "a}{b", "é/1.x", "a\nb", '"']
)
def test_a_key_may_hold_odd_characters(key):
    assert reference(f" {{{key}}} ", "port") == key


@pytest.mark.parametrize("text", ["{}", "a", "{a", "{a: 1}", '{"a":1}', "x{a}"])
def test_other_text_is_a_literal(text):
    assert reference(text, "port") is None
