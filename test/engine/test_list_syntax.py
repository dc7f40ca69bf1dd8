"""One syntax of lists in every port, and numbers that keep their spelling."""

import json

import pytest

from bt_mission import Factory, Status
from bt_mission.engine.values import Converter
from bt_mission.loading.inputs import parse_inputs
from bt_mission.loading.library import Library
from bt_mission.messages.poses import Pose2D
from support.tree_files import refusal
from support.trees import Bench, document


def noted(bench):
    while bench.tree.tick() is Status.RUNNING:
        pass
    return bench.calls


@pytest.mark.parametrize("text", ["1;2", "json:[1, 2]", "[1, 2]", "1 | 2"])
@pytest.mark.parametrize("loop", ["ForEach items='%s' item", "LoopInt queue='%s' value"])
@pytest.mark.parametrize("by_key", [False, True])
def test_every_spelling_in_every_loop(text, loop, by_key):
    head = loop % ("{list}" if by_key else text)
    body = f'<{head}="{{v}}"><Note value="{{v}}"/></{loop.split()[0]}>'
    assert list(map(int, noted(Bench(body, values={"list": text})))) == [1, 2]


@pytest.mark.parametrize(
    ("text", "kind", "items"),
    [
        ("a|b;[1]", list[str], ["a|b", "[1]"]),
        ("[1]", list[str], ["[1]"]),
        ('json:["a;b", ""]', list[str], ["a;b", ""]),
        ("1;2 | 3;4", list[list[int]], [[1, 2], [3, 4]]),
    ],
)
def test_strings_keep_their_bars_and_brackets(text, kind, items):
    assert Converter()(text, kind) == items


@pytest.mark.parametrize(
    "goals",
    ["1;2;0, 3;4;0", "1;2;0 | 3;4;0", 'json:["1;2;0", "3;4;0"]', "json:[[1, 2], [3, 4, 0]]"],
)
def test_a_route(goals):
    root = Bench(f"<NavigateThroughPoses goals='{goals}'/>").tree.root
    assert root.goals == [Pose2D(1, 2), Pose2D(3, 4)]


@pytest.mark.parametrize(
    "items",
    [
        ["1;2;0", "3;4;0"],
        ["a|b"],
        ["", " a"],
        ["json:[1]"],
        [[1, 2], [3]],
        [{"x": 1}],
        ["a", "b"],
        [],
    ],
)
def test_a_json_trees_list_arrives_whole(items):
    seen, factory = [], Factory()
    factory.register("Note", lambda value: seen.append(value))
    note = {"type": "Note", "value": "{v}"}
    loop = {"type": "ForEach", "items": items, "item": "{v}", "children": [note]}
    tree = factory.create_tree_from_text(json.dumps(loop))
    while tree.tick() is Status.RUNNING:
        pass
    assert seen == items


def test_broken_json_is_refused_at_load():
    text = document('<ForEach items="json:[1,"><AlwaysSuccess/></ForEach>')
    assert "port 'items': 'json:[1,' is not a list in JSON" in refusal(text)


def test_an_exponent_is_a_number_that_a_string_port_reads_as_written(capsys):
    body = '<Sequence><SaySomething message="{n}"/><ScriptCondition code="n &lt; m"/></Sequence>'
    assert Bench(body, values=parse_inputs(["n=1e3", "m=2e2"])).tick() == "F"
    assert capsys.readouterr().out == "Robot says: 1e3\n"


def test_a_jobs_exponent_is_a_number_to_a_script(tmp_path):
    body = '<SaySomething message="{said}" _guard="n &lt; m &amp;&amp; id != said"/>'
    (path := tmp_path / "t.xml").write_text(document(body))
    given = {"n": "1e3", "m": "2e2", "id": "007", "said": "1e3"}
    typed = Library.read([path], Factory()).check_inputs("Main", given)
    assert typed == {"n": 1000.0, "m": 200.0, "id": "007", "said": "1e3"}
