"""`check` on several files, folders and Groot2 projects."""

import json
from pathlib import Path

import pytest

from bt_mission import Factory, Status
from bt_mission.loading.library import Library
from bt_mission.testing import check_tree
from support.tree_files import command, document, subtree

CLEAN = "0 errors, 0 warnings\n"
WEIGH = '<Action ID="Weigh"><input_port name="tare" type="double"/></Action>'


def library(*sections):
    return f'<root BTCPP_format="4">{"".join(sections)}</root>'


def models(*entries):
    return f"<TreeNodesModel>{''.join(entries)}</TreeNodesModel>"


def project_file(*paths, rest=""):
    return library(*(f'<include path="{path}"/>' for path in paths), rest)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files, encode=str.encode):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(encode(text))


def lines(*arguments):
    return command("check", *arguments).out.splitlines()


@pytest.mark.parametrize("given", [["a.xml", "lib/b.xml"], ["."], ["a.xml", "lib"]])
def test_files_that_are_checked_together_know_each_others_trees(given):
    greet = library(subtree("Greet", '<SaySomething message="{who}"/>'))
    write({"a.xml": document('<SubTree ID="Greet" who="you"/>'), "lib/b.xml": greet})
    assert command("check", *given)[:2] == (0, f"Checked 2 files: {CLEAN}")
    assert "there is no tree 'Greet'" in lines("a.xml")[0]
    assert "reads the key 'who'" in lines("lib/b.xml")[0]


def test_files_that_are_no_trees_are_passed_over():
    others = {"package.xml": "<package/>", "go.launch.xml": "<?xml?><launch/>", "c.json": "{}"}
    write({"a.xml": document("<AlwaysSuccess/>"), **others})
    assert lines(".") == lines("a.xml", "package.xml", "go.launch.xml")
    assert command("check", ".").out == f"Checked 1 file: {CLEAN}"
    assert command("check", "package.xml").code == 1
    write({"mesh.xml": "mesh\0data"})
    assert command("check", ".").out == f"Checked 1 file: {CLEAN}"


def test_a_folder_without_trees_does_not_pass():
    code, _, err = command("check", ".")
    assert code == 2 and "there is no tree file" in err


def test_a_broken_file_is_reported_once_and_harms_only_its_callers():
    calls = document('<SubTree ID="Cut"/>')
    write({"cut.xml": '<root><BehaviorTree ID="Cut">', "a.xml": calls})
    write({"b.xml": library(subtree("Sound", "<AlwaysSuccess/>"))})
    assert [line.split(":")[0] for line in lines(".")] == ["./cut.xml", "Checked 3 files"]
    assert command("dry-run", "b.xml", "--trees", ".").code == 0
    code, _, err = command("dry-run", "a.xml", "--trees", ".")
    assert code == 2 and "cut.xml:1" in err


def test_a_file_that_is_reached_by_several_paths_is_reported_once():
    write({"a/main.xml": document('<SubTree ID="B"/>', '<include path="../b.xml"/>')})
    write({"b.xml": library(subtree("B", '<Sleep msec="x" _folded="1"/>'))})
    assert lines(".")[-1] == lines(".", "b.xml")[-1] == "Checked 2 files: 1 error, 1 warning"


def test_of_two_trees_with_one_id_the_first_is_used_and_the_other_reported():
    write({f"lib/{n}.xml": library(subtree("Park", f'<AlwaysSuccess name="{n}"/>')) for n in "ab"})
    write({"main.xml": document('<SubTree ID="Park"/>')})
    error, _ = lines("lib")
    assert error.startswith("lib/b.xml:1: the tree 'Park' is also defined at lib/a.xml")
    _, out, err = command("draw", "main.xml", "--trees", "lib")
    assert "AlwaysSuccess 'a'" in out and error.replace(": the", ": warning: the") in err
    assert command("check", "lib/a.xml", "lib/b.xml").out.endswith(CLEAN)


@pytest.mark.parametrize("name", ["nodes.xml", "robot.btproj"])
def test_the_models_in_a_folder_are_used(name):
    write({"a.xml": document('<Weigh tare="2"/>'), f"models/{name}": library(models(WEIGH))})
    assert command("check", ".").out.endswith(CLEAN)
    assert command("check", "a.xml", "--trees", "models").out.endswith(CLEAN)
    write({"a.xml": document('<Weigh tare="heavy"/>')})
    assert "warning: Weigh, port 'tare': 'heavy' is not a number" in lines(".")[0]


def test_of_several_models_one_that_fits_is_taken():
    old = library(models('<Action ID="Weigh"/>'))
    write({"a.xml": document('<Weigh tare="2"/>'), "m1.xml": old, "m2.xml": library(models(WEIGH))})
    assert command("check", ".").out.endswith(CLEAN)


def test_another_files_model_does_not_replace_a_node_that_fits():
    theirs = library(models('<Action ID="Wait"><input_port name="server"/></Action>'))
    write({"m.xml": theirs, "a.xml": document('<Wait wait_duration="soon"/>')})
    assert lines(".")[0] == "./a.xml:2: Wait, port 'wait_duration': 'soon' is not a number"
    write({"a.xml": document('<Wait server="s"/>')})
    assert command("check", ".").out.endswith(CLEAN)


@pytest.mark.parametrize("use", ['<Weigh gross="1"/>', '<Weigh tare="x"/>', "<Weigh>*</Weigh>"])
def test_a_stale_model_is_a_warning_unless_it_is_given(use):
    text = document(use.replace("*", "<AlwaysSuccess/>"), models(WEIGH))
    write({"a.xml": text, "m.xml": library(models(WEIGH))})
    for name in ("check", "draw", "dry-run"):
        code, out, err = command(name, "a.xml")
        assert code == 0 and "Its model at a.xml:3 may be out of date" in out + err
    assert command("check", "a.xml", "--models", "m.xml").code == 1
    assert command("dry-run", "a.xml", "--models", "m.xml").code == 0


def test_a_models_file_may_be_empty():
    write({"a.xml": document("<AlwaysSuccess/>"), "m.xml": "<root><TreeNodesModel/></root>"})
    assert command("check", "a.xml", "--models", "m.xml")[:2] == (0, f"Checked 1 file: {CLEAN}")


@pytest.fixture
def groot_project():
    write(
        {
            "p/robot.btproj": project_file("trees/wash.xml", "../dry.xml", rest=models(WEIGH)),
            "p/trees/wash.xml": library(subtree("Wash", '<SubTree ID="Dry"/>')),
            "dry.xml": library(subtree("Dry", '<Weigh tare="1"/>')),
        }
    )
    return "p/robot.btproj"


def test_a_groot_project_is_checked_drawn_and_tried(groot_project):
    assert command("check", groot_project).out == f"Checked 3 files: {CLEAN}"
    headings = [x for x in command("draw", groot_project).out.splitlines() if "BehaviorTree" in x]
    assert headings == ["BehaviorTree 'Wash'", "BehaviorTree 'Dry'"]
    assert "Weigh: SUCCESS" in command("dry-run", groot_project).out
    assert command("check", "p/trees/wash.xml", "--trees", groot_project).out.endswith(CLEAN)


def test_a_groot_projects_broken_file_spares_the_others(groot_project):
    write({"p/trees/wash.xml": '<root><BehaviorTree ID="Wash">'})
    factory = Factory()
    factory.register("Weigh", lambda tare=0.0: True)
    served = Library.read([groot_project], factory)
    assert served.missions["Wash"].errors
    assert served.create_tree("Dry").tick() is Status.SUCCESS
    code, out, err = command("draw", groot_project)
    assert code == 0 and "Weigh" in out and "wash.xml:1: warning: " in err
    assert command("check", groot_project).out.endswith("1 error, 0 warnings\n")


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.replace("><", ">\r\n<").encode("utf-8-sig"),
        lambda text: text.replace("><", ">\r<").encode(),
        lambda text: f'<?xml version="1.0" encoding="cp1252"?>{text}'.encode(),
    ],
)
def test_a_project_as_windows_saves_it(encode):
    files = {
        "ROBOT.BTPROJ": project_file("trees\\Küche.xml", rest=models(WEIGH)),
        "Trees/küche.XML": library(subtree("Küche", '<Weigh tare="1"/>')),
    }
    write(files, encode)
    assert command("draw", "ROBOT.BTPROJ")[1:] == (
        "BehaviorTree 'Küche'\n└─ Weigh tare=\"1\"\n",
        "",
    )
    assert lines("ROBOT.BTPROJ") == lines(".") == [f"Checked 2 files: {CLEAN.strip()}"]


@pytest.fixture
def vendors_nodes():
    many = '<Weigh tare="2" mass="{kg}"/>' * 250
    each = '<ForEach over="{bins}"><Condition ID="IsFull"/></ForEach>'
    write({"a.xml": document(f"<Sequence>{many}\n{each}</Sequence>")})
    write({"b.xml": library(subtree("B", '<Race><Weigh unit="g"/><IsFull/></Race>'))})


def test_a_projects_unknown_nodes_are_summed_up_once(vendors_nodes):
    found = lines(".")
    assert [line for line in found if "unknown node '" in line] == [
        "./a.xml:2: unknown node 'Weigh'. (2 places in 2 files)",
        "./a.xml:3: unknown node 'IsFull'. (2 places in 2 files)",
        "./b.xml:1: unknown node 'Race'.",
    ]
    assert [line[:15] for line in found if "--models" in line] == ["3 unknown nodes"]


def test_a_warning_in_many_places_gets_one_line():
    uses = "\n".join(['<Weigh gross="1"/>'] * 4 + ['<Weigh net="1"/>'] * 2)
    write({"a.xml": document(f"<Sequence>{uses}</Sequence>", models(WEIGH))})
    gross, *others, _ = lines(".")
    assert gross.endswith("(4 places in 1 file)") and len(others) == 2


def test_a_first_models_file_makes_the_project_pass(vendors_nodes):
    assert command("check", ".", "--write-models", "models.xml").code == 1
    written = "".join(Path("models.xml").read_text().split())
    assert '<DecoratorID="ForEach"><inout_portname="over"/></Decorator>' in written
    assert '<ConditionID="IsFull"/><ControlID="Race"/>' in written
    assert '"tare"/><inout_portname="mass"/><input_portname="unit"/>' in written
    assert command("check", ".").out.endswith(CLEAN)
    code, _, err = command("check", ".", "--write-models", "models.xml")
    assert code == 2 and "exists already" in err


def test_json_has_every_place():
    write({"a.xml": document('<Sequence _x="1"><Weigh/>\n<Weigh/></Sequence>')})
    code, out, _ = command("check", ".", "--format", "json")
    report = json.loads(out)
    assert [(p["file"], p["line"], p["severity"]) for p in report.pop("problems")] == [
        ("./a.xml", 2, "error"),
        ("./a.xml", 2, "warning"),
        ("./a.xml", 3, "error"),
    ]
    assert (code, report) == (
        1,
        {"files": 1, "errors": 2, "warnings": 1, "unknown_nodes": ["Weigh"]},
    )


def test_an_editors_attributes_get_one_warning_a_file():
    folded = '<Sequence _folded="1">\n<AlwaysSuccess _folded="0" _x="3"/></Sequence>'
    assert check_tree(document(folded)) == [
        "<text>:2: warning: the unknown attributes '_folded', '_x' are ignored."
    ]
    assert (
        "Did you mean '_onSuccess'?" in check_tree(document(folded.replace("_x", "_onSucess")))[1]
    )
    write({"a.xml": document('<SubTree ID="B"/>'), "b.xml": library(subtree("B", folded))})
    assert len(lines(".")) == 2


@pytest.mark.parametrize(
    ("name", "meant"),
    [("LoadController", None), ("OpenDoor", None), ("Wiat", "Wait"), ("sequence", "Sequence")],
)
def test_only_a_slip_gets_a_guess(name, meant):
    (error,) = check_tree(document(f"<{name}/>"))
    assert f"mean '{meant}'" in error if meant else "--plugin" in error and "--models" in error
    assert ("Did you mean" in error) == bool(meant)


@pytest.mark.parametrize(
    ("first", "second", "warns"),
    [('name="x"', 'name="x"', True), ('name="x"', 'name="y"', False), ("", "", False)],
)
def test_two_calls_with_one_name(first, second, warns):
    calls = f'<SubTree ID="A" {first}/><Inverter><SubTree ID="A" {second}/></Inverter>'
    found = check_tree(document(f"<Sequence>{calls}</Sequence>", subtree("A", "<Recharge/>")))
    assert ["warning" in x and "BehaviorTree.CPP refuses" in x for x in found] == [True] * warns


def test_check_takes_a_main_tree():
    trees = subtree("A", "<AlwaysSuccess/>"), subtree("B", '<SaySomething message="{k}"/>')
    write({"a.xml": library(*trees)})
    assert "give --main-tree A" in lines("a.xml")[0]
    assert "reads the key 'k'" in lines("a.xml", "--main-tree", "B")[0]
    assert command("check", "a.xml", "--main-tree", "C").code == 2
