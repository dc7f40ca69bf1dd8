"""`dry-run`, its pytest helper, `draw` and `nodes`."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from bt_mission import Factory, Status
from bt_mission.engine.errors import InputError
from bt_mission.testing import DryRun
from support.tree_files import command, document, subtree

GUARDED = document(
    '<ReactiveSequence>\n<CheckBattery/>\n<Drive name="go" to="{goal}"/>\n</ReactiveSequence>'
)


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.xml").write_text(GUARDED)
    return "t.xml"


def test_the_trace_of_a_failure(tree):
    options = ["--leaf", "go=running", "--leaf", "CheckBattery=S*2,F", "--set", "goal=dock"]
    code, out, _ = command("dry-run", tree, *options)
    assert code == 1
    assert out.splitlines() == [
        "Scripted: CheckBattery, Drive",
        "ticks 1-2 from 0 s: RUNNING",
        "  CheckBattery: SUCCESS",
        "  Drive 'go' (to='dock'): RUNNING",
        "tick 3 at 0.2 s: FAILURE",
        "  CheckBattery: FAILURE",
        "  Drive 'go' (to='dock'): HALTED",
        "FAILURE after 3 ticks: t.xml:3: CheckBattery: its scripted outcome is FAILURE",
    ]


def test_a_tree_that_does_not_end_or_raises(tree):
    code, out, _ = command("dry-run", tree, "--leaf", "Drive=running", "--ticks", 7)
    assert (code, out.splitlines()[-1]) == (1, "Still RUNNING after 7 ticks")
    Path(tree).write_text(document('<Sequence><AlwaysSucess/><Script code="a := b"/></Sequence>'))
    code, out, _ = command("dry-run", tree)
    assert code == 1 and "ERROR after 1 tick: t.xml:2: Script" in out
    assert "'AlwaysSucess' is not a known node. Did you mean 'AlwaysSuccess'?" in out


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        (
            "leaves:\n  Driv: success",
            "s.yaml:2: the tree has no leaf 'Driv'. Did you mean 'Drive'?",
        ),
        ("leaves:\n  go: sucess", "s.yaml:2: 'sucess' is not an outcome. Did you mean 'success'?"),
        ("leaves:\n  go: {outputs: {too: 1}}", "s.yaml:2: 'go' has no output 'too'"),
        ("leaves:\n  go:", "s.yaml:2: 'go' in 'leaves' needs outcomes"),
        ("leafs: {}", "s.yaml:1: unknown key 'leafs'"),
        ("at:\n- {tick: 0}", "s.yaml:2: 'tick' in an item of 'at' must be a whole number from 1"),
        ("- 1", "s.yaml: the scenario must be a mapping"),
    ],
)
def test_a_bad_scenario(tree, scenario, message):
    Path("s.yaml").write_text(scenario)
    code, out, err = command("dry-run", tree, "--scenario", "s.yaml")
    assert (code, out) == (2, "") and message in err


def test_outputs_and_values_from_a_scenario(tmp_path):
    (path := tmp_path / "s.yaml").write_text(
        "blackboard: {a: 1}\nleaves: {Look: {outcomes: [running, true], outputs: {seen: 2}}}\n"
        "at: [{tick: 2, set: {c: 4}}]"
    )
    body = '<Sequence><Look seen="{b}"/><Script code="sum := a + b + c"/></Sequence>'
    run = DryRun(document(body), scenario=path)
    assert (run.run(), run.blackboard["sum"]) == (Status.SUCCESS, 7)


def test_outcomes_repeat_unless_the_last_is_held():
    def results(outcomes):
        run = DryRun(document("<A/>"), {"A": outcomes})
        return "".join(run.tick().name[0] for _ in range(6))

    assert results("running*2,success") == "RRSRRS"
    assert results([False, Status.RUNNING, "success..."]) == "FRSSSS"


def test_a_test_changes_outcomes_as_it_goes():
    run = DryRun(GUARDED, {"go": "running"})
    assert (run.run(ticks=3), run.called) == (Status.RUNNING, ["CheckBattery", "go"])
    run.script("CheckBattery", "failure")
    assert (run.tick(), run.halted, run.started.count("go")) == (Status.FAILURE, ["go"], 1)


def test_users_leaves_run_their_code_unless_they_are_scripted():
    factory = Factory()
    factory.register("Drive", lambda to=None: False)
    assert DryRun(GUARDED, {"go": "success"}, factory=factory).run() is Status.SUCCESS
    run = DryRun(GUARDED, factory=factory, blackboard={"goal": "dock"})
    assert run.run() is Status.FAILURE
    with pytest.raises(InputError, match="runs its own code"):
        run.script("go", "success")


def test_a_scripted_leaf_still_has_its_ports_checked():
    with pytest.raises(InputError, match="'low' is not a number"):
        DryRun(document('<CheckBattery min="low"/>'))


def test_a_foreign_decorator_is_passed_through():
    body = "<Throttle><AlwaysFailure/></Throttle>"
    model = '<TreeNodesModel><Decorator ID="Throttle"/></TreeNodesModel>'
    assert DryRun(document(body, model)).run() is Status.FAILURE
    assert DryRun(document(body)).run() is Status.FAILURE


def test_the_tools_need_neither_ros_nor_qt_nor_utf_8(tree):
    code = (
        "import sys; from bt_mission.cli.main import main\n"
        f"codes = [main([name, '{tree}']) for name in ('check', 'dry-run', 'draw')]\n"
        "print(codes, main(['nodes']), {'rclpy', 'PyQt5'} & set(sys.modules))"
    )
    plain = {**os.environ, "PYTHONIOENCODING": "ascii:surrogateescape"}
    out = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120, env=plain)
    assert out.splitlines()[-1] == "[1, 0, 0] 0 set()"


def test_draw_as_text(tree):
    assert command("draw", tree).out.splitlines() == [
        "ReactiveSequence",
        "├─ CheckBattery",
        "└─ Drive 'go' to=\"{goal}\"",
    ]


def test_draw_as_dot_and_svg_shows_names_as_text(tree):
    Path(tree).write_text(GUARDED.replace('"go"', "'<b>\"&\\'"))
    dot = command("draw", tree, "--format", "dot").out
    assert r"Drive\n<b>\"&amp;\\\n" in dot and "n0 -> n2;" in dot
    assert command("draw", tree, "-o", "t.svg").code == 0
    svg = ElementTree.parse("t.svg")
    assert '<b>"&\\' in [text.text for text in svg.iterfind(".//{*}text")]
    _, left, right = svg.iterfind("{*}g/{*}rect")
    assert int(left.get("x")) + int(left.get("width")) < int(right.get("x"))


def test_an_output_file_never_takes_the_place_of_a_tree(tree):
    assert command("nodes", "-o", tree).code == 2
    assert command("draw", tree, "--format", "svg", "-o", tree).code == 2
    assert Path(tree).read_text() == GUARDED


def test_the_palette_serves_as_models(tree):
    Path("p.py").write_text(
        "def drive(to: str = '', speed: float = 0.5): ...\n"
        "def register(factory): factory.register('Drive', drive)"
    )
    assert command("nodes", "--plugin", "p.py", "-o", "palette.xml").code == 0
    palette = ElementTree.parse("palette.xml")
    speed = palette.find(".//Action[@ID='Drive']/input_port[@name='speed']")
    assert speed.attrib == {"name": "speed", "type": "double", "default": "0.5"}
    assert palette.find(".//*[@ID='Sequence']") is None
    assert command("check", tree, "--models", "palette.xml").code == 0


def test_the_table_and_one_node():
    listed = {line.split()[0] for line in command("nodes").out.splitlines()[1:]}
    assert listed == set(Factory().nodes)
    assert "| `num_cycles` | input | int | required |" in command("nodes", "Repeat").out
    assert "Did you mean 'Repeat'?" in command("nodes", "Repat").err


def test_the_node_reference_is_current():
    page = Path(__file__).parents[2] / "docs/reference/nodes.md"
    renew = "run: ./run nodes --format markdown -o docs/reference/nodes.md"
    assert page.read_text(encoding="utf-8") == command("nodes", "--format", "markdown").out, renew


def test_one_of_several_trees_can_be_drawn_and_tried(tmp_path):
    path = tmp_path / "library.xml"
    path.write_text(f"<root>{subtree('Pick', '<Grip/>')}{subtree('Place', '<Drop/>')}</root>")
    assert command("draw", path, "--main-tree", "Place").out == "Drop\n"
    assert "Grip: SUCCESS" in command("dry-run", path, "--main-tree", "Pick").out
    assert "Did you mean 'Pick'?" in command("dry-run", path, "--main-tree", "Pik").err
    assert DryRun(path, {"Drop": "failure"}, main_tree="Place").run() is Status.FAILURE
