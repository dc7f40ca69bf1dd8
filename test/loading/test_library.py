"""A folder of trees as missions: their inputs, their errors, and their independence of the disk."""

import json
import shutil

import pytest

from bt_mission import Factory, Status
from bt_mission.config.general import Presets
from bt_mission.engine.errors import InputError
from bt_mission.loading.library import Library


def tree(name, body):
    return f'<BehaviorTree ID="{name}">\n{body}\n</BehaviorTree>'


def xml(*sections, version=4):
    return "\n".join([f'<root BTCPP_format="{version}">', *sections, "</root>"])


def says(text):
    return f"<Script code=\"@said := '{text}'\"/>"


DELIVER = xml(
    tree(
        "Deliver",
        '<Sequence><SubTree ID="Knock" times="{knocks}"/>'
        '<Script code="receipt := ward .. knocks"/></Sequence>',
    ),
    """<TreeNodesModel><SubTree ID="Deliver" editable="true">
      <input_port name="ward" type="std::string">Where to</input_port>
      <input_port name="knocks" default="1"/>
      <output_port name="receipt"/>
      <inout_port name="_autoremap" default="false"/>
    </SubTree></TreeNodesModel>""",
)
KNOCK = xml(
    '<include path="../../common/tap.xml"/>',
    tree("Knock", '<Repeat num_cycles="{times}"><SubTree ID="Tap"/></Repeat>'),
)


@pytest.fixture
def write(tmp_path):
    def write(path, text):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)

    write("missions/deliver.xml", DELIVER)
    write("missions/parts/knock.xml", KNOCK)
    write("common/tap.xml", xml(tree("Tap", says("tap"))))
    write("missions/package.xml", "<package><name>robot</name></package>")
    write("missions/package.json", '{"type": "module"}')
    return write


@pytest.fixture
def read(tmp_path, write):
    return lambda **options: Library.read([tmp_path / "missions"], Factory(), **options)


def facts(ports):
    return [(p.name, p.type, p.default, p.required) for p in ports.values()]


def said(library, mission):
    made = library.create_tree(mission)
    assert made.tick() is Status.SUCCESS
    return made.blackboard["said"]


def test_from_a_request_to_a_result(read):
    library = read()
    assert (list(library.missions), library.problems) == (["Deliver", "Knock", "Tap"], [])
    deliver = library.missions["Deliver"]
    assert facts(deliver.inputs) == [("ward", "str", None, True), ("knocks", "int", 1, False)]
    assert (deliver.inputs["ward"].description, list(deliver.outputs)) == ("Where to", ["receipt"])
    assert library.check_inputs("Deliver", {"ward": 3, "knocks": "2"}) == {"ward": "3", "knocks": 2}
    made = library.create_tree("Deliver")
    made.blackboard.update(library.check_inputs("Deliver", {"ward": "east"}))
    assert (made.tick(), made.blackboard["receipt"]) == (Status.SUCCESS, "east1")
    assert dict(library.create_tree("Deliver").blackboard) == {}


def test_without_a_model_the_inputs_are_the_keys_that_nothing_writes(read, write):
    body = """<Sequence><Script code="own := limit"/><Wait wait_duration="{own}"/>
      <SubTree ID="Knock" times="{count}"/><Ask question="Is {item} at {dock}?"/>
      <LoopInt queue="{beds}"><AlwaysSuccess/></LoopInt></Sequence>"""
    write("missions/round.xml", xml(tree("Round", body)))
    assert facts(read(presets=Presets(live={"dock"})).missions["Round"].inputs) == [
        ("limit", "any", None, True),
        ("count", "int", None, True),
        ("item", "any", None, True),
        ("beds", "list[int]", None, True),
    ]


@pytest.mark.parametrize(
    ("mission", "inputs", "message"),
    [
        ("deliver", {}, "no mission 'deliver'. Did you mean 'Deliver'"),
        ("Deliver", {}, "needs the input 'ward'"),
        ("Deliver", {"wart": "3"}, "no input 'wart'. Did you mean 'ward'"),
        ("Deliver", {"ward": "3", "knocks": "many"}, "'knocks' .* 'many' is not a whole number"),
        ("Deliver", {"ward": None}, "'ward' .* has no value"),
        ("Tap", {"x": 1}, "It takes none"),
    ],
)
def test_a_request_is_refused_with_its_cause(read, mission, inputs, message):
    with pytest.raises(InputError, match=message):
        read().check_inputs(mission, inputs)


def test_a_model_that_does_not_fit_its_tree_is_reported(read, write):
    write("missions/deliver.xml", DELIVER.replace('default="1"', 'default="one"'))
    assert "the default of the input 'knocks'" in read().missions["Deliver"].errors[0]


@pytest.mark.parametrize("broken", [KNOCK.replace("</Repeat>", ""), KNOCK.replace("Repeat", "Rep")])
def test_a_broken_file_harms_only_the_trees_that_call_it(read, write, broken):
    write("missions/parts/knock.xml", broken)
    write("missions/parts/other_knock.xml", xml(tree("Knock", says("other"))))
    write("missions/greet.xml", xml(tree("Greet", says("hello"))))
    library = read()
    assert said(library, "Greet") == "hello"
    assert sum(problem.is_error for problem in library.problems) == 1
    with pytest.raises(InputError, match=r"'Deliver' cannot be built:\n.*/knock.xml:\d"):
        library.check_inputs("Deliver", {"ward": "3"})


def test_of_two_trees_with_one_id_a_files_own_comes_first_and_then_the_first_file(read, write):
    call = '<SubTree ID="Say"/>'
    write("missions/a.xml", xml(tree("Say", says("a"))))
    write("missions/b.xml", xml(tree("Say", says("b")), tree("B", call)))
    write("missions/c.xml", xml(tree("C", call)))
    write("missions/d.xml", xml(tree("D", f'<Sequence>{call}<SubTree ID="B"/></Sequence>')))
    library = read()
    assert [said(library, name) for name in ("Say", "B", "C", "D")] == ["a", "b", "a", "b"]
    (warning,) = map(str, library.problems)
    assert "b.xml:2: warning: the tree 'Say' is also defined at" in warning
    assert said(Library.from_source(library.source_of("D"), Factory()), "D") == "b"


def test_json_nameless_and_format_3_files(read, write):
    write("missions/wave.json", '{"type": "Start", "children": [{"type": "AlwaysSuccess"}]}')
    write("missions/nod.xml", xml(f"<BehaviorTree>{says('nod')}</BehaviorTree>"))
    write("missions/old.XML", xml(tree("Old", "<Sequence><wave/><nod/></Sequence>"), version=3))
    assert said(read(), "Old") == "nod"


def test_a_stored_source_gives_the_same_tree_when_the_files_are_gone(read, write, tmp_path):
    write("missions/greet.xml", xml(tree("Greet", says("hello"))))
    library = read()
    for folder in ("missions", "common"):
        shutil.rmtree(tmp_path / folder)
    stored = json.dumps(library.source_of("Deliver"))
    assert "Greet" not in stored
    first = library.create_tree("Deliver")
    again = Library.from_source(json.loads(stored), Factory()).create_tree("Deliver")
    assert again.fingerprint == first.fingerprint == library.missions["Deliver"].fingerprint != ""
    assert [node.bt_source for node in again.nodes] == [node.bt_source for node in first.nodes]


def test_it_notices_a_file_that_is_added_changed_or_removed(read, write, tmp_path):
    for change in (
        lambda: write("missions/new/new.xml", xml(tree("New", says("new")))),
        lambda: write("common/tap.xml", xml(tree("Tap", says("bang")))),
        (tmp_path / "common/tap.xml").unlink,
        lambda: write("common/tap.xml", xml(tree("Tap", says("tap")))),
        (tmp_path / "missions/deliver.xml").unlink,
    ):
        library = read()
        write("missions/.deliver.xml.swp", "an editor's file")
        assert not library.has_changed()
        change()
        assert library.has_changed()


def test_the_factorys_trees_can_be_called_but_are_no_missions(write, tmp_path):
    factory = Factory()
    factory.add_trees(tmp_path / "missions/parts")
    library = Library.read([tmp_path / "missions/deliver.xml"], factory)
    assert (list(library.missions), library.problems) == (["Deliver"], [])
    made = factory.create_tree_from_file(tmp_path / "missions/deliver.xml")
    assert made.fingerprint == library.missions["Deliver"].fingerprint
    with pytest.raises(InputError, match=r"no such folder or file. Did you mean 'missions'"):
        Library.read([tmp_path / "mission"], factory)
