"""`bt-mission check`, and its warnings."""

import pytest

from bt_mission.share import share_path
from bt_mission.testing import check_tree
from support.tree_files import command, document, subtree

SAY = '<SaySomething message="hi"/>'
MODELS = """<TreeNodesModel>
  <Action ID="Spin">
    <input_port name="turns" type="unsigned int"/><output_port name="code"/>
  </Action>
  <Action ID="Wait"><input_port name="server"/></Action>
  <Decorator ID="Throttle"/>
</TreeNodesModel>"""
FOREIGN = '<Sequence><Throttle><Spin turns="2" code="{c}"/></Throttle><Wait server="s"/></Sequence>'


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).write_text(text)
        return name

    return write


def test_exit_codes_and_output(write):
    doubtful = write("doubtful.xml", document('<AlwaysSuccess _folded="1"/>'))
    bad = write("bad.xml", document("<Sequnce/>"))
    warning = "doubtful.xml:2: warning: the unknown attribute '_folded' is ignored."
    summary = "Checked 1 file: 0 errors, 1 warning"
    assert command("check", doubtful)[:2] == (0, f"{warning}\n{summary}\n")
    code, out, _ = command("check", bad, doubtful, write("cut.xml", "<root>"))
    assert code == 1 and "bad.xml:2: unknown node 'Sequnce'" in out and "cut.xml:1:" in out
    code, out, err = command("check", "absent.xml", bad)
    assert code == 2 and "bad.xml:2" in out and "absent.xml: no such file" in err


def test_the_default_mission_is_clean():
    tree, config = share_path("config/mission.xml"), share_path("config/mission.yaml")
    assert command("check", tree, "--config", config).out.endswith("0 errors, 0 warnings\n")


def test_foreign_nodes_from_models(write):
    models, tree = write("m.xml", f"<root>{MODELS}</root>"), write("t.xml", document(FOREIGN))
    assert command("check", tree).code == 1
    assert command("check", tree, "--models", models).out.endswith("0 errors, 0 warnings\n")
    assert command("check", tree, "--models", tree).code == 2
    assert check_tree(document(FOREIGN, MODELS)) == []
    wrong = FOREIGN.replace('"2"', '"two"').replace("{c}", "c").replace("server", "servr")
    assert len(check_tree(document(wrong, MODELS))) == 3


def test_a_copy_of_our_own_model_does_not_weaken_the_check():
    model = '<Decorator ID="Loop"><input_port name="count"/></Decorator>'
    text = document(f'<Loop count="x">{SAY}</Loop>', f"<TreeNodesModel>{model}</TreeNodesModel>")
    assert "'x' is not a whole number" in check_tree(text)[0]


def test_trees_that_are_never_called_are_checked_too():
    unused = subtree("Unused", '<Sequence><Wait wait_duration="{s}"/><Sleep msec="x"/></Sequence>')
    assert check_tree(document(SAY, unused)) == [
        "<text>:3: Sleep, port 'msec': 'x' is not a whole number"
    ]


@pytest.mark.parametrize(
    ("body", "fix"),
    [
        ('<SaySomething message="{answr}"/>', "Did you mean 'answer'?"),
        ('<AlwaysSuccess _skipIf="tired"/>', "--set tired=VALUE"),
        ('<ScriptCondition code="answer == yes"/>', "put it in quotes: 'yes'"),
        ('<SubTree ID="Tell"/>', 'add answer="{answer}" to the SubTree'),
        ('<SubTree ID="Tell" answer="{other}"/>', "--set other=VALUE"),
        ('<SubTree ID="Tell" _autoremap="true"/>', None),
        ('<SubTree ID="Tell" answer="literal"/>', None),
        ('<SaySomething message="{given}"/>', None),
    ],
)
def test_a_key_that_nothing_writes(body, fix):
    tell = subtree("Tell", '<SaySomething message="{answer}"/>')
    steps = f'<Sequence><SetBlackboard output_key="answer" value="42"/>{body}</Sequence>'
    found = check_tree(document(steps, tell), inputs=["given"])
    assert len(found) == bool(fix)
    assert all("which nothing writes" in warning and fix in warning for warning in found)


@pytest.mark.parametrize(
    ("items", "warnings"), [("a,b", 1), ("a, b, c", 1), ("a;b", 0), ("a,b;c", 0), ("[1, 2]", 0)]
)
def test_a_list_with_commas(items, warnings):
    found = check_tree(document(f'<ForEach items="{items}">{SAY}</ForEach>'))
    assert ["is one item" in warning for warning in found] == [True] * warnings


def test_the_inputs_of_a_missions_model_count_but_not_its_outputs():
    ports = '<input_port name="a"/><inout_port name="b"/><output_port name="c"/>'
    tree = '<BehaviorTree ID="Sum"><Script code="sum := a + b + c"/></BehaviorTree>'
    model = f'<TreeNodesModel><SubTree ID="Sum">{ports}</SubTree></TreeNodesModel>'
    (warning,) = check_tree(f'<root BTCPP_format="4">{tree}{model}</root>')
    assert "reads the key 'c'" in warning


def test_keys_of_the_config_and_of_set_count(write):
    tree = write("t.xml", document('<Script code="sum := a + b"/>'))
    bridge = "bridge: {to_topics: [{topic: t, type: std_msgs/msg/Float64, key: summ}]}"
    config = write("c.yaml", f"blackboard: {{a: 1}}\n{bridge}")
    warning, _ = command("check", tree, "--config", config, "--set", "b=2").out.splitlines()
    assert "publishes the key 'summ', which nothing writes. Did you mean 'sum'?" in warning


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("<Sequence><AlwaysFailure/>*</Sequence>", "AlwaysFailure on line 2 never succeeds"),
        (f"<Fallback><ForceSuccess>{SAY}</ForceSuccess>*</Fallback>", "never fails"),
        (f'<Sequence><Repeat num_cycles="-1">{SAY}</Repeat>*</Sequence>', "never succeeds"),
        (f'<IfThenElse><ScriptCondition code="2 > 1"/>{SAY}*</IfThenElse>', "never fails"),
        ('<Precondition if="false">*</Precondition>', "always false"),
        ('<Repeat num_cycles="0">*</Repeat>', "num_cycles is 0"),
        (f'<Switch2 variable="a" case_1="a" case_2="a">{SAY}*{SAY}</Switch2>', "earlier case"),
        ('<AlwaysSuccess name="late" _skipIf="true"/>', "its _skipIf is always true"),
        ('<Fallback><AlwaysSuccess _skipIf="k"/>*</Fallback>', None),
        ('<Sequence><AlwaysFailure _successIf="k"/>*</Sequence>', None),
        (f'<Sequence><Repeat num_cycles="{{k}}">{SAY}</Repeat>*</Sequence>', None),
    ],
)
def test_a_branch_that_can_never_run(body, reason):
    text = document(body.replace("*", '<AlwaysSuccess name="late"/>'))
    found = check_tree(text, inputs=["k"])
    assert len(found) == bool(reason)
    assert all("'late' can never run" in warning and reason in warning for warning in found)
