"""JSON trees."""

import json

import pytest

from bt_mission import Factory, Status
from support.tree_files import command, refusal


def test_ports_and_conditions_but_not_layout_keys():
    moves = []
    factory = Factory()
    factory.register("Move", lambda x=0.0, speed=1.0: moves.append((x, speed)))
    move = {"type": "Action", "func": "Move", "x": 400, "colour": "red"}
    children = [move, {**move, "speed": 2, "ports": {"x": 3}}, {**move, "_skipIf": True}]
    text = json.dumps({"type": "Sequence", "children": children})
    assert factory.create_tree_from_text(text).tick() is Status.SUCCESS
    assert moves == [(0.0, 1.0), (3.0, 2.0)]


def test_a_test_function_that_returns_nothing_is_false():
    factory = Factory()
    factory.register("Nothing", lambda: None)
    action = '{"type": "Action", "func": "Nothing"}'
    assert factory.create_tree_from_text(action).tick() is Status.SUCCESS
    guarded = f'{{"type": "Filter", "func": "Nothing", "children": [{action}]}}'
    assert factory.create_tree_from_text(guarded).tick() is Status.FAILURE


def test_comments_wrapper_and_byte_order_mark(tmp_path):
    text = '/* a\r\nb */ const tree = {type: "AlwaysSuccess", // c\r\n"name": "é // \\u00e8",};'
    (path := tmp_path / "tree.js").write_bytes(text.encode("utf-8-sig"))
    root = Factory().create_tree_from_file(path).root
    assert (root.name, root.bt_source.line) == ("é // è", 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '{"type": "Start"\n"children": []}',
            ":2: expected ',', or '}' to close the '{' of line 1",
        ),
        ('{"type": "Start,\n}', ":1: this text has no closing quote"),
        ('{"type": "A",\n"type": "B"}', ":2: 'type' is already given on line 1"),
        ('{"type": "Start", "children": [\n{"type": "Selecter"}]}', ":2: unknown node 'Selecter'"),
        ('{"type": "Action"}', 'an Action needs a "func"'),
        ('{"type": "Start", "children": 3}', '"children" must be a list'),
        ('{"type": "Filter", "func": "AlwaysSuccess"}', "Filter takes exactly 1 child, but has 0"),
        ('{"type": "SubTree"}', "a subtree is called as"),
        ('{"type": "AlwaysSuccess"} {}', "expected the end of the file"),
        ("// nothing", "the file is empty"),
        ("[]", "a JSON tree is one object"),
    ],
)
def test_errors_name_line_and_cause(text, message):
    assert message in refusal(text)


def test_near_misses_of_ports_and_conditions_are_named(tmp_path):
    path = tmp_path / "tree.json"
    path.write_text('{"type": "SaySomething", "message": "a",\n"_skipif": "1",\n"Mesage": "b"}')
    code, out, _ = command("check", path)
    assert code == 1
    assert ":2: SaySomething ignores the key '_skipif'. Did you mean '_skipIf'?" in out
    assert ":3: SaySomething ignores the key 'Mesage'. Did you mean 'message'?" in out


def test_a_near_miss_stops_the_load_only_if_the_node_lacks_that_port():
    text = '{"type": "SaySomething", "mesage": "a"}'
    assert "SaySomething has no port 'mesage'. Did you mean 'message'?" in refusal(text)
    text = '{"type": "AlwaysSuccess", "colour": "red", "title": "a", "description": "b"}'
    assert not Factory().create_tree_from_text(text).warnings
