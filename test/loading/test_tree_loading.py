"""What is refused at load, subtrees' ports, format 3, and trees built in Python."""

import pytest
from py_trees.behaviours import Failure

from bt_mission import Action, Factory, Output, Status, TreeError
from bt_mission.nodes import Fallback, Repeat, Script, Sequence, SubTree
from support.tree_files import document, refusal, subtree


class Think(Action):
    text = Output(str)

    def on_start(self):
        self.text = "42"
        return Status.SUCCESS


@pytest.fixture
def heard():
    return []


@pytest.fixture
def factory(heard):
    def hear(word: str):
        heard.append(word)

    factory = Factory()
    factory.register("Think", Think)
    factory.register("Hear", hear)
    return factory


def blackboard_after(factory, text):
    tree = factory.create_tree_from_text(text)
    assert tree.tick() is Status.SUCCESS
    return dict(tree.blackboard)


def test_an_output_given_a_bare_word(factory, tmp_path):
    (path := tmp_path / "a.xml").write_text(document('<Think\n  text="answer"/>'))
    with pytest.raises(TreeError) as caught:
        factory.create_tree_from_file(path)
    fix = 'an output needs a key in braces: write text="{answer}"'
    assert str(caught.value) == f"{path}:3: Think, port 'text': {fix}"


def test_every_error_is_listed_once_in_order():
    body = """<Sequence>
        <Fallbak><Wait wait_duration="soon"/></Fallbak>
        <Repeat num_cycle="2"><AlwaysSuccess _skipIf="1 +"/></Repeat>
        <SubTree ID="Twice"/><SubTree ID="Twice"/><SubTree ID="Twise"/>
    </Sequence>"""
    lines = refusal(document(body, subtree("Twice", "<Inverter/>"))).splitlines()
    expected = [
        ":3: unknown node 'Fallbak'. Did you mean 'Fallback'?",
        ":3: Wait, port 'wait_duration': 'soon' is not a number",
        ":4: Repeat has no port 'num_cycle'. Did you mean 'num_cycles'?",
        ":4: Repeat needs its port 'num_cycles'",
        ":4: AlwaysSuccess, _skipIf: ",
        ":5: there is no tree 'Twise'. Did you mean 'Twice'?",
        ":7: Inverter takes exactly 1 child, but has 0",
    ]
    assert len(lines) == len(expected)
    assert all(part in line for part, line in zip(expected, lines, strict=True)), lines


def test_recursion_shows_the_cycle():
    rest = subtree("A", '<SubTree ID="B"/>') + subtree("B", '<SubTree ID="A"/>')
    assert "recursion: A -> B -> A" in refusal(document('<SubTree ID="A"/>', rest))


def test_a_message_cannot_carry_terminal_escapes():
    assert "\x1b" not in refusal(document('<Wait wait_duration="1" \x1b[2J="1"/>'))


def test_another_main_tree_can_be_chosen():
    text = document("<AlwaysSuccess/>", subtree("Other", "<AlwaysFailure/>"))
    tree = Factory().create_tree_from_text(text, main_tree="Other")
    assert (tree.name, tree.tick()) == ("Other", Status.FAILURE)


def test_a_subtree_literal_keeps_its_spelling_for_text_ports(factory, heard):
    body = """<Sequence><Hear word="{room}"/><Hear word="{speed}"/>
        <Script code="@fast := speed * 4"/></Sequence>"""
    text = document('<SubTree ID="S" room="007" speed="0.50"/>', subtree("S", body))
    assert blackboard_after(factory, text) == {"fast": 2}
    assert heard == ["007", "0.5"]


def test_a_message_literal_passes_through_a_subtree(factory):
    Point = pytest.importorskip("geometry_msgs.msg").Point

    def depth(point: Point) -> float:
        return point.z

    factory.register("Depth", depth, outputs="z")
    rest = subtree("S", '<Depth point="{p}" z="{@z}"/>')
    text = document('<SubTree ID="S" p="{x: 1, z: 3}"/>', rest)
    assert blackboard_after(factory, text) == {"z": 3.0}


WRITES = subtree("S", '<Think text="{inner}"/>')


@pytest.mark.parametrize(
    ("body", "version", "expected"),
    [
        ('<SubTree ID="S" inner="outer"/>', "3", {"outer": "42"}),
        ('<S inner="outer"/>', "3", {"outer": "42"}),
        ('<SubTree ID="S" __shared_blackboard="true"/>', "", {"inner": "42"}),
        ('<SubTree ID="S" __shared_blackboard="false" inner="outer"/>', "", {"outer": "42"}),
        ('<SubTreePlus ID="S" inner="{outer}"/>', "", {"outer": "42"}),
        ('<SubTreePlus ID="S" inner="outer"/>', "", {}),
        ('<SubTreePlus ID="S" __autoremap="1"/>', "", {"inner": "42"}),
        ('<SequenceStar><SubTree ID="S" inner="outer"/></SequenceStar>', "", {"outer": "42"}),
        ('<Parallel success_threshold="1"><Think text="bare"/></Parallel>', "", {"bare": "42"}),
        ('<Think text="${old}"/>', "3", {"old": "42"}),
        ('<Think text="="/>', "3", {"text": "42"}),
        ('<Action ID="Think" text=""/>', "3", {}),
    ],
)
def test_format_3_remapping(factory, body, version, expected):
    assert blackboard_after(factory, document(body, WRITES, version)) == expected


def test_an_undeclared_format_is_4_with_a_warning_where_they_differ(factory):
    call = '<SubTree ID="S" inner="outer"/>'
    tree = factory.create_tree_from_text(document(call, WRITES, version=""))
    tree.tick()
    assert dict(tree.blackboard) == {}
    (warning,) = tree.warnings
    assert warning.startswith("<text>:2: warning:") and 'BTCPP_format="3"' in warning
    assert factory.create_tree_from_text(document(call, WRITES)).warnings == []


def test_a_format_3_name_in_a_format_4_file_gets_its_successor():
    message = refusal(document("<SequenceStar><AlwaysSuccess/></SequenceStar>"))
    assert "use 'SequenceWithMemory'" in message


def test_a_tree_built_in_python(factory, heard):
    hear = factory.nodes["Hear"](word="{said}", _post="@n += 1")
    root = Sequence(
        "top",
        [
            Script(code="n := 0"),
            Think(text="{answer}"),
            Fallback(
                "mixed", [Failure("from py_trees"), SubTree("inner", [hear], said="{answer}")]
            ),
        ],
    )
    tree = factory.create_tree(root)
    assert tree.tick() is Status.SUCCESS
    assert (tree.root, heard, tree.blackboard["n"]) == (root, ["42"], 1)


def test_a_tree_built_in_python_is_checked_like_a_file(factory):
    leaf = Think()
    for root, message in (
        (Repeat("r", [Think()], num_cycles="x"), "'x' is not a whole number"),
        (Sequence("s", [leaf, leaf]), "already in a tree"),
        (Sequence("s", [Think]), "is not a node"),
        (Think(txt="{a}"), "Did you mean 'text'"),
    ):
        with pytest.raises(TreeError, match=message):
            factory.create_tree(root)


def test_a_files_only_tree_is_its_main_one_whatever_it_includes(tmp_path):
    (tmp_path / "parts.xml").write_text(f"<root>{subtree('Part', '<AlwaysFailure/>')}</root>")
    own = subtree("Job", '<Inverter><SubTree ID="Part"/></Inverter>')
    (tmp_path / "job.xml").write_text(f'<root><include path="parts.xml"/>{own}</root>')
    tree = Factory().create_tree_from_file(tmp_path / "job.xml")
    assert (tree.name, tree.tick()) == ("Job", Status.SUCCESS)
    assert "several trees" in refusal(f"<root>{own}{subtree('Part', '<AlwaysFailure/>')}</root>")


def test_a_list_may_be_spelt_in_json():
    seen = []

    def take(counts: list[int], words: list[str]):
        seen.extend([counts, words])

    factory = Factory()
    factory.register("Take", take)
    body = """<Take counts="json:[1, 2]" words='json:["a;b", "c"]'/>"""
    factory.create_tree_from_text(document(body)).tick()
    assert seen == [[1, 2], ["a;b", "c"]]
    for broken in ("json:[1", "json:3", "json:" + "[" * 50_000):
        text = document(f'<Take counts="{broken}" words=""/>')
        assert "is not a list in JSON" in refusal(text, factory)
