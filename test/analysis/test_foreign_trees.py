"""What `draw` and `dry-run` make of trees whose nodes and subtrees are not all at hand."""

import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

from bt_mission import Action, Factory, Status, TickError, TreeError
from bt_mission.testing import DryRun
from support.tree_files import command, document, refusal, subtree


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(name, text, *options):
        Path("t.xml").write_text(text)
        return command(name, "t.xml", *options)

    return run


def library(*trees):
    return f'<root BTCPP_format="4">{"".join(trees)}</root>'


def test_a_subtree_from_elsewhere_is_a_box_and_a_scripted_leaf(run):
    text = document('<SubTree ID="Undock" name="leave" gap="{gap}" _autoremap="true"/>')
    code, out, err = run("draw", text)
    assert code == 0 and out.startswith("SubTree 'leave'") and "no tree 'Undock'" in err
    code, out, _ = run("dry-run", text)
    assert code == 0 and "Scripted: Undock" in out and out.count("warning") == 1
    dry = DryRun(text, {"Undock": {"outcomes": "running,success", "outputs": {"gap": 2}}})
    assert (dry.tick(), dry.tick(), dry.blackboard["gap"]) == (Status.RUNNING, Status.SUCCESS, 2)
    assert "there is no tree 'Undock'" in refusal(text)


def test_the_tree_that_no_other_calls_is_the_main_one(run):
    text = library(subtree("Part", "<Grip/>"), subtree("Top", '<SubTree ID="Part"/>'))
    assert run("draw", text).out == "SubTree 'Part'\n└─ Grip\n"
    code, out, _ = run("dry-run", text)
    assert code == 0 and "'Top' is taken as the main tree" in out
    assert "give --main-tree Top" in refusal(text)


def test_of_several_tops_draw_shows_all_and_the_others_ask(run):
    text = library(subtree("By day", "<Grip/>"), subtree("Night", "<Inverter><Drop/></Inverter>"))
    assert run("draw", text).out.splitlines() == [
        *("BehaviorTree 'By day'", "└─ Grip", ""),
        *("BehaviorTree 'Night'", "└─ Inverter", "   └─ Drop"),
    ]
    assert re.findall(r"n\d -> n\d", run("draw", text, "--format=dot").out) == [
        *("n0 -> n1", "n2 -> n3", "n3 -> n4")
    ]
    svg = ElementTree.fromstring(run("draw", text, "--format=svg").out)
    tops = [int(box.get("y")) for box in svg.iterfind("{*}g/{*}rect")]
    assert tops == sorted(set(tops)) and len(tops) == 5 and tops[-1] < int(svg.get("height"))
    for name in ("dry-run", "verify"):
        code, _, err = run(name, text)
        assert code == 2 and "give --main-tree 'By day'" in err


def test_the_main_tree_may_be_in_another_file(run):
    Path("other.xml").write_text(library(subtree("Other", "<AlwaysFailure/>")))
    options = ("--trees", ".", "--main-tree", "Other")
    assert run("draw", document("<Grip/>"), *options).out == "AlwaysFailure\n"


@pytest.mark.parametrize(
    ("body", "version", "taken"),
    [
        ('<Decorator ID="ForEach" over="{bins}">*</Decorator>', "4", "Passed through: ForEach"),
        ('<Loop times="2">*</Loop>', "4", "Passed through: Loop"),
        ('<Control ID="Loop">**</Control>', "4", "Run as a Sequence: Loop"),
        ('<Wait until="noon"/>', "4", "Scripted: Wait"),
        ("<Selector/>", "4", "Scripted: Selector"),
        ('<SaySomething text="hi" voice="low"/>', "4", "Scripted: SaySomething"),
        ('<Sleep seconds="2"/>', "3", "Scripted: Sleep"),
        ('<Script file="wave.py"/>', "", "Scripted: Script"),
    ],
)
def test_a_foreign_node_with_our_name(run, body, version, taken):
    text = document(body.replace("*", "<AlwaysSuccess/>"), version=version)
    code, out, _ = run("dry-run", text)
    assert code == 0 and taken in out and "does not fit the built-in node" in out
    code, _, err = run("draw", text)
    assert code == 0 and "does not fit the built-in node" in err
    assert refusal(text)


def test_a_format_3_project_can_model_its_own_sleep(run):
    model = '<TreeNodesModel><Action ID="Sleep"><input_port name="s"/></Action></TreeNodesModel>'
    assert run("check", document('<Sleep s="2"/>', model, version="3")).code == 0
    assert run("check", document('<Sleep s="2"/>', model)).code == 1


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<ForEach itmes="a;b">*</ForEach>', "Did you mean 'items'?"),
        ('<Sleep seconds="2"/>', "Sleep needs its port 'msec'"),
        ('<Repeat num_cycles="many">*</Repeat>', "not a whole number"),
        ("<Inverter>**</Inverter>", "takes exactly 1 child"),
        ('<Script code="a :="/>', "bad script"),
        ('<SubTree ID="Main"/>', "recursion"),
    ],
)
def test_a_plain_mistake_stops_a_dry_run_but_is_drawn(run, body, message):
    text = document(body.replace("*", "<AlwaysSuccess/>"))
    code, _, err = run("dry-run", text)
    assert code == 2 and message in err
    code, out, _ = run("draw", text)
    assert code == 0 and out.startswith(re.match(r"<(\w+)", body)[1])


@pytest.mark.parametrize(
    ("text", "assumed"),
    [
        (document('<RoundRobin wrap="1"><AlwaysFailure/><Go/></RoundRobin>'), "It is ignored."),
        (document("<Go/>", '<include path="absent.xml"/>'), "The file is left out."),
        (document("<Go/>", '<include ros_pkg="absent" path="a.xml"/>'), "The file is left out."),
        (document("<Go/>", '<BehaviorTree ID="Untitled"/>'), "It is taken as unknown."),
        (document("<Go/>").replace('ID="Main"', 'ID="New"'), "That choice is ignored."),
        (
            document('<BlackboardCheckInt value_A="1" value_B="1"><Go/></BlackboardCheckInt>'),
            "It is taken as that node.",
        ),
    ],
)
def test_a_dry_run_gets_past_a_gap_and_says_how(run, text, assumed):
    code, out, _ = run("dry-run", text)
    assert code == 0 and assumed in out and "Go: SUCCESS" in out
    assert refusal(text)


def test_a_mistake_in_a_tree_that_is_never_called_does_not_stop_a_dry_run():
    text = document("<Go/>", subtree("Old", "<Inverter><Go/><Go/></Inverter>"))
    assert DryRun(text).run() is Status.SUCCESS


def test_an_empty_main_tree_is_drawn_but_not_tried(run):
    assert run("draw", document("")).out == "BehaviorTree 'Main'\n"
    assert "the tree 'Main' is empty" in run("dry-run", document("")).err


@pytest.mark.parametrize(("name", "started"), [("InTurn", ["A"]), ("TimedFallback", ["A", "B"])])
def test_a_foreign_control_runs_as_its_name_suggests(name, started):
    dry = DryRun(document(f"<{name}><A/><B/></{name}>"), {"A": "failure"})
    dry.run()
    assert dry.started == started


def test_the_first_parallels_had_one_threshold():
    def result(*children):
        body = "".join(f"<Always{child}/>" for child in children)
        text = document(f'<Parallel threshold="2">{body}</Parallel>', version="")
        return Factory().create_tree_from_text(text).tick()

    assert result("Failure", "Success", "Success") is Status.SUCCESS
    assert result("Failure", "Failure", "Success") is Status.FAILURE


def test_an_unfilled_port_counts_as_not_given():
    seen = []
    factory = Factory()

    def pour(litres: float = 1.5, label: str = "tea"):
        seen.append((litres, label))

    factory.register("Pour", pour)
    tree = factory.create_tree_from_text(document('<Pour litres="" label="" _skipIf=""/>'))
    assert (tree.tick(), seen) == (Status.SUCCESS, [(1.5, "")])
    assert "Sleep needs its port 'msec'" in refusal(document('<Sleep msec=""/>'))


COUNT = '<Sequence><Count found="{n}"/><ScriptCondition code="n > least"/></Sequence>'


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (document(COUNT), "--set least=VALUE --set n=VALUE"),
        (document('<Sleep msec="{job.pause}"/>'), "--set job.pause=VALUE"),
        (document('<Script code="mode = 3"/>'), "--set mode=VALUE"),
        (
            document('<SubTree ID="Take stock" n="{bins}"/>', subtree("Take stock", COUNT)),
            "--set 'Take stock/least=VALUE' --set bins=VALUE",
        ),
    ],
)
def test_a_missing_value_names_the_option_that_gives_it(run, text, options):
    code, out, _ = run("dry-run", text)
    assert code == 1 and out.endswith(f"(give {options})\n")
    given = shlex.split(options.replace("least=VALUE", "least=0").replace("VALUE", "1"))
    assert run("dry-run", text, *given).code == 0


def test_a_missing_output_names_the_scenario_that_gives_it(run):
    out = run("dry-run", document(COUNT)).out
    Path("s.yaml").write_text(re.search("can say: (.*)", out)[1].replace("VALUE", "2"))
    assert run("dry-run", document(COUNT), "--scenario=s.yaml", "--set=least=1").code == 0


def test_another_error_names_no_option(run):
    code, out, _ = run("dry-run", document("<Script code=\"a := 'x' * 2\"/>"))
    assert code == 1 and "ERROR" in out and "--set" not in out


def test_scripted_leaves_read_their_inputs():
    steps = '<Pour cup="{cup}" size="2" lid="{unset}"/><CheckBattery min="{least}"/>'
    ask = '<Ask question="More?"/>'
    text = document(
        f'<ForEach items="a;b" item="{{cup}}"><Sequence>{steps}{ask}</Sequence></ForEach>'
    )
    dry = DryRun(text, {"Pour": "running,success"}, blackboard={"least": "0.5"})
    assert dry.run() is Status.SUCCESS
    assert dry.inputs("Pour") == [{"cup": "a", "size": "2"}, {"cup": "b", "size": "2"}]
    assert [values["min"] for values in dry.inputs("CheckBattery")] == [0.5, 0.5]
    assert [values["question"] for values in dry.inputs("Ask")] == ["More?"] * 2
    with pytest.raises(TickError, match="'low' is not a number"):
        DryRun(text, blackboard={"least": "low"}).run()


def test_an_input_that_the_real_leaf_would_miss_gets_a_warning(run):
    drive = '<ApproachObject target="{goal}"/>'
    assert "nothing is stored under 'goal' (give --set goal=" in run("dry-run", document(drive)).out
    owed = document(f'<Sequence><Find pose="{{goal}}"/>{drive}</Sequence>')
    assert "warning" not in run("dry-run", owed).out


@pytest.mark.parametrize(
    ("first", "script", "starts"),
    [
        ("<OpenGripper/>", "success", 1),
        ("<CheckBattery/>", "success", 4),
        ('<IsNear target="1;2"/>', "success", 4),
        ('<Action ID="Plan"/>', "success", 1),
        ('<Condition ID="IsClear"/>', "success", 4),
        ("<Plan/>", "running,success...", 1),
        ("<IsClear/>", "success", 4),
        ("<OpenGripper/>", {"keeps_result": False}, 4),
    ],
)
def test_a_finished_leaf_is_asked_again_only_if_the_real_one_would_be(first, script, starts):
    first = first.replace("/>", ' name="first"/>')
    text = document(f"<WhileDoElse>{first}<Follow/></WhileDoElse>")
    dry = DryRun(text, {"first": script, "Follow": "running"})
    dry.run(ticks=4)
    assert dry.started.count("first") == starts


def test_a_scripted_action_starts_as_often_as_the_real_one():
    class Plan(Action):
        def on_start(self):
            return Status.SUCCESS

    factory = Factory()
    factory.register("Plan", Plan)
    for parent in ("WhileDoElse", "PipelineSequence", "ReactiveSequence", "Parallel"):
        text = document(f"<{parent}><Plan/><Follow/></{parent}>")
        real = DryRun(text, {"Follow": "running"}, factory=factory)
        scripted = DryRun(text, {"Follow": "running", "Plan": "success"}, factory=factory)
        assert (real.run(ticks=3), real.started) == (scripted.run(ticks=3), scripted.started)


def test_a_users_own_node_is_never_taken_as_foreign():
    factory = Factory()
    factory.register("Pour", lambda litres=1.0: True)
    with pytest.raises(TreeError, match="Did you mean 'litres'"):
        DryRun(document('<Pour liters="2"/>'), factory=factory)
