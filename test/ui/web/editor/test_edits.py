"""Each edit gives the text that a careful person would have written."""

from textwrap import dedent

import pytest

from bt_mission.ui.web.editor.edits import NewNode, Spot
from bt_mission.ui.web.editor.workspace import Focus
from bt_mission.ui.web.editor.xml_text import Refusal
from support.editing import Session
from support.tree_files import command

ERRAND = """\
<root BTCPP_format="4">
    <BehaviorTree ID="Errand">
        <Sequence>
            <!-- Say hello first. -->
            <SaySomething message='Hi &amp; bye' />
            <ApproachObject name="go" target="{to}" /> <!-- slowly -->
            <Inverter>
                <Sleep msec="5" />
            </Inverter>
        </Sequence>
    </BehaviorTree>
</root>
"""


@pytest.fixture
def open_files(tmp_path):
    def start(text=ERRAND, config=None, **others):
        for name, content in {"a": text, **others}.items():
            (tmp_path / f"{name}.xml").write_text(dedent(content))
        if config:
            (tmp_path / "robot.yaml").write_text(config)
        path = config and str(tmp_path / "robot.yaml")
        return Session(tmp_path, state=tmp_path / ".state", config=path)

    return start


def changed(session):
    (change,) = session.editor.changes()
    return [sign + text for sign, _, text in change["lines"] if sign != " "]


def tree(body, name="Main", more=""):
    return f'<root BTCPP_format="4">\n<BehaviorTree ID="{name}">{body}</BehaviorTree>{more}</root>'


def test_a_value_keeps_its_quotes_and_the_escapes_that_were_not_edited(open_files):
    session = open_files()
    session.apply(session.edits.set(session.id("SaySomething"), "message", "Hi & it's <me>"))
    assert changed(session)[1:] == [
        "+            <SaySomething message='Hi &amp; it&apos;s &lt;me>' />"
    ]


def test_a_new_node_is_written_like_its_neighbours(open_files):
    session = open_files()
    session.apply(session.edits.add(Spot("after", session.id("go")), NewNode("OpenGripper")))
    assert changed(session) == ["+            <OpenGripper />"]
    assert "<!-- slowly -->\n            <OpenGripper />" in session.text


def test_a_second_child_of_a_decorator_brings_a_sequence(open_files):
    session = open_files()
    for name in ("OpenGripper", "CloseGripper"):
        session.apply(session.edits.add(Spot("inside", session.id("Inverter")), NewNode(name)))
    assert changed(session) == [
        '-                <Sleep msec="5" />',
        "+                <Sequence>",
        '+                    <Sleep msec="5" />',
        "+                    <OpenGripper />",
        "+                    <CloseGripper />",
        "+                </Sequence>",
    ]


def test_comments_move_with_their_nodes_and_outlast_them(open_files):
    session = open_files()
    nodes = [session.id("go"), session.id("SaySomething")]
    session.apply(session.edits.move(nodes, Spot("after", session.id("Inverter"))))
    lines = ERRAND.splitlines()
    assert session.text.splitlines() == [*lines[:3], *lines[6:9], *lines[3:6], *lines[9:]]
    session.apply(session.edits.delete(nodes))
    assert (
        "</Inverter>\n            <!-- Say hello first. -->\n            <!-- slowly -->\n"
        in session.text
    )


def test_unwrapping_takes_back_a_wrap_and_enabling_a_disable(open_files):
    session = open_files()
    nodes = [session.id("go"), session.id("Inverter")]
    session.apply(session.edits.disable(nodes))
    assert session.text.count('_skipIf="true"') == 2
    remarks = [each for each in session.view()["problems"] if "can never run" in each["text"]]
    assert [each["isError"] for each in remarks] == [False, False]
    session.apply(session.edits.disable(nodes))
    session.apply(session.edits.wrap(nodes[1:], NewNode("Timeout")))
    assert "<Timeout>\n                <Inverter>\n                    <Sleep" in session.text
    session.apply(session.edits.unwrap(session.id("Timeout")))
    assert session.text == ERRAND


def test_disabling_keeps_a_condition_of_the_users_own(open_files):
    text = tree('<AlwaysFailure _skipIf="done"/>')
    session = open_files(text)
    session.apply(session.edits.disable([session.id("AlwaysFailure")]))
    assert '<AlwaysFailure _skipIf="done" _while="false"/>' in session.text
    session.apply(session.edits.disable([session.id("AlwaysFailure")]))
    assert session.text == text


def test_another_type_keeps_the_name_and_the_target_and_says_what_it_drops(open_files):
    session = open_files(tree('<Action ID="ApproachObject" name="go" target="lab" stand_off="1"/>'))
    outcome = session.apply(session.edits.change_type(session.id("go"), NewNode("NavigateToPose")))
    assert '<Action ID="NavigateToPose" name="go" goal="lab"/>' in session.text
    assert outcome.notes == ['NavigateToPose has no use for stand_off="1".']


def test_pasting_into_another_file_takes_that_files_indentation(open_files):
    other = '<root BTCPP_format="4">\n\t<BehaviorTree ID="B"/>\n</root>\n'
    session = open_files(b=other)
    copied = session.edits.copied([session.id("Inverter")])
    session.focus = Focus("b.xml")
    session.apply(session.edits.paste(Spot("inside", session.tree.id), copied))
    assert '"B">\n\t\t<Inverter>\n\t\t\t<Sleep msec="5" />\n\t\t</Inverter>\n\t</B' in session.text


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda s: s.edits.move([s.id("Inverter")], Spot("after", s.id("Sleep"))), "into itself"),
        (lambda s: s.edits.wrap([s.id("SaySomething"), s.id("Sleep")], NewNode("At")), "follow"),
        (lambda s: s.edits.change_type(s.id("Inverter"), NewNode("Sleep")), "no children"),
        (lambda s: s.edits.add(Spot("after", s.id("go")), NewNode("include")), "no node"),
        (lambda s: s.edits.set(s.id("go"), 'a="1" b', "x"), "cannot be a name"),
        (lambda s: s.edits.set(s.id("go"), "target", "a\0b"), "U\\+0000"),
        (lambda s: s.edits.set(s.id("go"), "target", "x" * 70_000), "limit of 65,536"),
        (lambda s: s.edits.set(s.draft.xml.root, "BTCPP_format", "3"), "no longer"),
        (lambda s: s.edits.note(s.id("go"), "--><include/><!--"), "two hyphens"),
        (lambda s: s.edits.paste(Spot("after", s.id("go")), "<A><B></A>"), "holds no nodes"),
        (lambda s: s.edits.paste(Spot("after", s.id("go")), '<include path="x"/>'), "no nodes"),
        (lambda s: s.edits.unwrap(s.id("Sequence")), "no room for 3"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(open_files, edit, cause):
    with pytest.raises(Refusal, match=cause):
        edit(open_files())


def test_an_extracted_tree_gets_its_keys_and_runs_as_before(open_files, tmp_path):
    body = """<Sequence><Script code="n := 1; who := 'me'"/>
      <Fallback><AlwaysFailure/><Script code="n += 1"/><AlwaysFailure name="never"/></Fallback>
      <SaySomething message="{who} has {n}"/></Sequence>"""
    session = open_files(tree(body))
    children = session.draft.item(session.id("Fallback")).children
    session.apply(session.edits.extract([each.id for each in children[:2]], "Count"))
    session.workspace.save()
    assert '<SubTree ID="Count" n="{n}"/>' in session.text
    assert "Robot says: me has 2" in command("dry-run", tmp_path / "a.xml").out


def test_inputs_get_a_model_which_goes_with_the_last_of_them(open_files):
    session = open_files(config="places: {lab: [1, 2]}")
    assert session.view()["keys"] == [{"name": "to", "isWritten": False, "isPlace": True}]
    session.apply(session.edits.add_input("Errand", "to", "place"))
    (port,) = session.draft.ports("Errand")
    session.apply(session.edits.set_input("Errand", port, "description", "Where <to>"))
    session.apply(session.edits.set_input("Errand", port, "default", "lap"))
    assert changed(session) == [
        "+    <TreeNodesModel>",
        '+        <SubTree ID="Errand">',
        '+            <input_port name="to" type="place" default="lap">Where &lt;to></input_port>',
        "+        </SubTree>",
        "+    </TreeNodesModel>",
    ]
    (problem,) = (each for each in session.view()["problems"] if each["isError"])
    assert (problem["node"], problem["port"]) == (session.tree.id, "to")
    assert "Did you mean 'lab'?" in problem["text"]
    session.apply(session.edits.delete_input("Errand", port))
    assert session.text == ERRAND


def test_a_finding_is_put_on_its_node_and_port_although_all_share_a_line(open_files):
    session = open_files(tree('<Sequence><Sleep msec="1"/><Sleep name="b" msec="x"/></Sequence>'))
    (problem,) = session.view()["problems"]
    assert (problem["node"], problem["port"]) == (session.id("b"), "msec")


def test_a_tree_is_renamed_in_every_file_and_undone_in_one_step(open_files):
    model = '<TreeNodesModel><SubTree ID="Visit"/></TreeNodesModel>'
    old = '<root BTCPP_format="3"><BehaviorTree ID="Old"><Visit></Visit></BehaviorTree></root>'
    own = tree('<SubTree ID="Visit"/>', "Own", '<BehaviorTree ID="Visit"><Sleep/></BehaviorTree>')
    session = open_files(
        tree("<AlwaysSuccess/>", "Visit", model), b=tree('<SubTree ID="Visit"/>'), c=old, d=own
    )
    before = session.workspace.texts()
    session.apply(session.editor.renaming().tree(session.draft, session.tree, "Call"))
    *renamed, kept = session.workspace.texts().values()
    assert renamed == [text.replace("Visit", "Call") for text in list(before.values())[:3]]
    assert kept == own
    session.workspace.undo()
    assert session.workspace.texts() == before


def test_a_key_is_renamed_wherever_a_node_takes_it_for_one(open_files):
    body = """<Sequence>
      <Script code="KEY := 'n'; nn := KEY + 1" _skipIf="KEY > 3"/>
      <SetBlackboard value="n" output_key="KEY"/>
      <SaySomething name="n" message="n is {KEY}, not {nn}"/>
      <Sleep msec="{KEY.x}"/>
      <HighestScore scores="KEY; 2"><Foreign n="{=}"/><SubTree ID="Inner" n="{KEY}"/></HighestScore>
      <SubTree ID="Inner" _autoremap="true"/>
    </Sequence>"""
    inner = '<BehaviorTree ID="Inner"><Sleep msec="{n}"/></BehaviorTree>'
    model = '<TreeNodesModel><SubTree ID="Main"><input_port name="KEY"/></SubTree></TreeNodesModel>'
    calls = '<Sequence><SubTree ID="Main" n="{=}"/><SubTree ID="Main" _autoremap="1"/></Sequence>'
    text = tree(body, more=inner + model)
    session = open_files(text.replace("KEY", "n"), b=tree(calls, "Caller"))
    with pytest.raises(Refusal, match="'nn' is in use"):
        session.editor.renaming().key(session.tree, "n", "nn")
    session.apply(session.editor.renaming().key(session.tree, "n", "count"))
    own, caller = session.workspace.texts().values()
    expected = text.replace("KEY", "count").replace("{=}", "{count}")
    assert own == expected.replace('_autoremap="true"', '_autoremap="true" n="{count}"')
    assert (
        '<SubTree ID="Main" count="{n}"/><SubTree ID="Main" _autoremap="1" count="{n}"/>' in caller
    )


def test_a_place_is_renamed_only_where_it_becomes_a_target(open_files):
    body = """<Sequence>
      <At name="lab" target="PLACE"><FireEvent event="lab"/></At>
      <ForEach items="ward; PLACE" item="{stop}"><SubTree ID="Go" to="{stop}"/></ForEach>
      <SubTree ID="Go" to="PLACE" word="lab"/>
      <ScriptCondition code="stop == 'PLACE'" _skipIf="other == 'lab'"/>
      <ApproachObject target="lab_2"/>
    </Sequence>"""
    port = '<input_port name="to" choices="PLACE;ward" default="PLACE"/>'
    model = f'<TreeNodesModel><SubTree ID="Go">{port}</SubTree></TreeNodesModel>'
    texts = [tree(body), tree('<NavigateToPose goal="{to}"/>', "Go", model)]
    first, second = (text.replace("PLACE", "lab") for text in texts)
    session = open_files(first, b=second)
    outcome = session.apply(session.editor.renaming().place("lab", "bay"))
    assert list(session.workspace.texts().values()) == [t.replace("PLACE", "bay") for t in texts]
    assert "Left at a.xml:3, a.xml:5, a.xml:6" in outcome.notes[0]


def test_the_palette_has_plugins_declared_leaves_models_and_other_files_trees(open_files, tmp_path):
    (tmp_path / "lamps.py").write_text(
        'def blink(times: int = 2):\n    """Blink the lamp."""\n\n'
        'def register(factory):\n    factory.register("Blink", blink)\n'
    )
    config = """
        plugins: [lamps.py]
        leaves: {Beep: {service: beep, type: std_srvs/srv/Trigger, description: Sound the horn.}}
    """
    model = '<TreeNodesModel><Condition ID="IsWet"/></TreeNodesModel>'
    session = open_files(config=dedent(config), b=tree("<AlwaysSuccess/>", "Rest", model))
    nodes = {n["calls"] or n["type"]: n for n in session.editor.palette(session.focus)["nodes"]}
    assert [nodes[name]["group"] for name in ("Blink", "Beep", "IsWet")] == ["Your nodes"] * 3
    assert (
        nodes["Blink"]["doc"] == "Blink the lamp." and nodes["Blink"]["ports"][0]["default"] == "2"
    )
    assert nodes["Beep"]["doc"].startswith("Sound the horn.")
    assert nodes["Rest"]["group"] == "Trees" and nodes["At"]["ports"][0]["type"] == "place"


def test_a_change_in_one_file_is_seen_by_the_check_of_another(open_files):
    session = open_files(tree('<SubTree ID="Rest"/>'), b=tree("<AlwaysSuccess/>", "Rest"))
    assert not session.view()["problems"]
    session.focus = Focus("b.xml")
    session.apply(session.edits.add_input("Rest", "how_long", "int"))
    session.focus = Focus("a.xml")
    assert "needs its port 'how_long'" in session.view()["problems"][0]["text"]
