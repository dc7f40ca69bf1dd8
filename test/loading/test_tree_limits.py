"""Trees at and past the limits, and damaged ones."""

import random
from pathlib import Path

import pytest

from bt_mission import Factory, Status, TreeError
from bt_mission.config.yaml_reader import parse_yaml
from bt_mission.engine.errors import ConfigError
from bt_mission.testing import check_tree
from bt_mission.treefile import limits
from support.tree_files import document, refusal, subtree

EXAMPLES = Path(__file__).parents[2] / "examples"


def nested(depth, leaf):
    opening = '<ForceFailure _while="true" _onHalted="halted := 1">'
    return opening * (depth - 1) + leaf + "</ForceFailure>" * (depth - 1)


def doubling(levels, leaf):
    calls = (f'<SubTree ID="T{n + 1}"/>' * 2 for n in range(levels))
    trees = [subtree(f"T{n}", f"<Sequence>{two}</Sequence>") for n, two in enumerate(calls)]
    return document('<SubTree ID="T0"/>', "".join([*trees, subtree(f"T{levels}", leaf)]))


def chain(length):
    trees = [subtree(f"T{n}", f'<SubTree ID="T{n + 1}"/>') for n in range(length)]
    return document('<SubTree ID="T0"/>', "".join([*trees, subtree(f"T{length}", "<Sleep/>")]))


def test_the_deepest_tree_is_checked_ticked_and_halted():
    text = document(nested(limits.MAX_DEPTH, '<Wait wait_duration="1000"/>'))
    assert check_tree(text) == []
    tree = Factory().create_tree_from_text(text)
    assert tree.tick() is Status.RUNNING
    tree.halt()
    assert tree.blackboard["halted"] == 1


def test_a_tree_of_100_000_nodes_loads():
    body = f"<Sequence>{'<AlwaysSuccess/>' * 99_999}</Sequence>"
    tree = Factory().create_tree_from_text(document(body))
    assert (len(tree.nodes), tree.tick()) == (100_000, Status.SUCCESS)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: document(nested(limits.MAX_DEPTH + 1, "<A/>")), "limit of 200 levels"),
        (lambda: chain(3000), "limit of 200 levels"),
        (lambda: doubling(60, "<AlwaysSuccess/>"), "limit of 120,000 nodes"),
        (lambda: doubling(10, f'<Script code="{"a:=1;" * 10_000}"/>'), "characters in attributes"),
        (lambda: document("<A/>" * 200_000), "limit of 120,000 elements"),
        (lambda: document(f'<A b="{"c" * 70_000}"/>'), "limit of 65,536 characters"),
        (lambda: document("<A" + ' b=""' * 2000 + "/>"), "limit of 1,000 attributes"),
        (lambda: " " * (limits.MAX_BYTES + 1), "limit of 8 MB"),
        (lambda: document("<Sequence>" + "<Zz/>\n" * 5000 + "</Sequence>"), "after 200 errors"),
        (lambda: '{"type": "Start", "children": [' * 5000, "limit of 200 levels"),
        (lambda: "[" + "{}," * 200_000, "limit of 120,000 objects"),
        (lambda: document("<Sequence>" + "<Zz/>" * 50_000 + "</Sequence>"), "after 200 errors"),
    ],
    ids=range(12),
)
def test_past_a_limit_the_message_names_it(make, message):
    assert message in refusal(make())


def test_includes_nested_too_deeply(tmp_path):
    for number in range(40):
        (tmp_path / f"{number}.xml").write_text(f'<root><include path="{number + 1}.xml"/></root>')
    with pytest.raises(TreeError, match="deeper than the limit of 32"):
        Factory().create_tree_from_file(tmp_path / "0.xml")


PIECES = [
    *"<>/=\"'{}[]:,;&@!?\\\n\0\ud800-*#",
    *(
        "<!--",
        "{=}",
        "&#0;",
        "null",
        "1e999",
        "-1",
        ' ID="Main"',
        ' _while="',
        "\\ud800",
        "9" * 5000,
    ),
    *(
        "<SubTree/>",
        "<SubTreePlus/>",
        "<include/>",
        '<include path="\0"/>',
        '"children":',
        "&a",
        "*a",
    ),
]


def damaged(text, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(text) + 1)
        end = start + chance.choice([0, 0, 1, 1, 5, 40, 400])
        other = chance.randrange(len(text) + 1)
        text = text[:start] + chance.choice([*PIECES, "", text[other : other + 30]]) + text[end:]
    return text


def samples(pattern):
    return [path.read_text(encoding="utf-8") for path in sorted(EXAMPLES.glob(pattern))]


@pytest.mark.parametrize("pattern", ["*/*.xml", "*/*.json"])
def test_damaged_trees_raise_only_tree_errors(pattern):
    chance, texts, factory = random.Random(4), samples(pattern), Factory()
    factory.load_plugin(EXAMPLES / "04_errand/errand.py")
    loaded = 0
    for _ in range(1000):
        text = damaged(chance.choice(texts), chance)
        check_tree(f"\n{text}", factory=factory)
        try:
            loaded += bool(factory.create_tree_from_text(text).nodes)
        except TreeError as error:
            assert str(error).encode().startswith(b"<text>:")
    assert 20 < loaded < 900


def test_damaged_yaml_raises_only_config_errors():
    chance, texts = random.Random(4), samples("*/*.yaml")
    refused = 0
    for _ in range(2000):
        try:
            parse_yaml(damaged(chance.choice(texts), chance))
        except ConfigError:
            refused += 1
    assert 100 < refused < 1900
