"""The offline commands with --trees, with questions, and with projects' own nodes of new names."""

import pytest

from bt_mission import Factory, Status, TreeError
from bt_mission.testing import DryRun, check_tree
from support.tree_files import command, document, subtree

ASK = document('<Ask question="Which?" choices="tea;coffee" answer="{drink}" timeout="1"/>')


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "robot/parts").mkdir(parents=True)
    (tmp_path / "main.xml").write_text(document('<SubTree ID="Pick"/>'))
    (tmp_path / "robot/parts/pick.xml").write_text(
        f"<root>{subtree('Pick', '<OpenGripper/>')}</root>"
    )
    (tmp_path / "robot/parts/broken.xml").write_text("<root><BehaviorTree ID='Other'>")
    (tmp_path / "robot/robot.yaml").write_text("trees: parts")


@pytest.mark.parametrize("option", ["--trees=robot", "--config=robot/robot.yaml"])
@pytest.mark.parametrize(
    ("name", "shown"), [("check", "0 errors"), ("draw", "OpenGripper"), ("dry-run", "OpenGripper")]
)
def test_a_tree_is_called_without_an_include(project, name, shown, option):
    assert "--trees" in "".join(command(name, "main.xml")[1:])
    code, out, _ = command(name, "main.xml", option)
    assert code == 0 and shown in out


def test_a_question_takes_its_first_choice_unless_it_is_scripted():
    for script, drink in ((None, "tea"), ({"Ask": {"outputs": {"answer": "Coffee"}}}, "coffee")):
        run = DryRun(ASK, script)
        assert (run.tick(), run.blackboard["drink"]) == (Status.SUCCESS, drink)
    run = DryRun(ASK, {"Ask": "running"})
    run.tick()
    run.answer("coffee")
    assert (run.tick(), run.blackboard["drink"]) == (Status.SUCCESS, "coffee")
    assert run.run() is Status.FAILURE and "nobody answered" in str(run.tree.failure)


@pytest.mark.parametrize(
    "own",
    [
        '<Ask prompt="Where?"/>',
        '<Condition ID="Ask"/>',
        '<WaitForEvent topic="door"/>',
        "<Attempt/>",
    ],
)
def test_a_projects_own_leaf_of_a_built_in_name_is_still_scripted_and_drawn(own, tmp_path):
    assert DryRun(document(own)).tick() is Status.SUCCESS
    (tmp_path / "own.xml").write_text(document(own))
    assert command("draw", tmp_path / "own.xml").code == 0


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ('<Ask question="Two and two?" answer="4"/>', "an output needs a key in braces"),
        ('<Ask qestion="Ready?"/>', "Did you mean 'question'"),
        ('<Spin spin_dist="far"/>', "port 'spin_dist'"),
    ],
)
def test_a_mistake_in_a_shipped_node_does_not_make_it_the_projects_own(mistake, message):
    with pytest.raises(TreeError, match=message):
        DryRun(document(mistake))


def test_a_model_or_a_format_3_tree_replaces_the_built_in_node():
    ports = '<input_port name="event"/><input_port name="topic"/>'
    model = f'<Action ID="WaitForEvent">{ports}</Action>'
    modelled = document('<WaitForEvent event="x"/>', f"<TreeNodesModel>{model}</TreeNodesModel>")
    assert DryRun(modelled).tick() is Status.SUCCESS
    called = document("<Ask/>", subtree("Ask", "<AlwaysFailure/>"), version="3")
    assert Factory().create_tree_from_text(called).tick() is Status.FAILURE


@pytest.mark.parametrize(
    ("around", "warns"),
    [
        ('<ForEach items="a;b"><ForceSuccess>{}</ForceSuccess></ForEach>', True),
        ('<OnEvent event="a"><Recharge/><Fallback>{}<Recharge/></Fallback></OnEvent>', True),
        (
            '<ForEach items="a;b"><ForceSuccess><Attempt>{}</Attempt></ForceSuccess></ForEach>',
            False,
        ),
        ('<ForEach items="a;b">{}</ForEach>', False),
        ('<RetryUntilSuccessful num_attempts="2">{}</RetryUntilSuccessful>', False),
    ],
)
def test_check_warns_of_a_place_that_the_next_job_inherits(around, warns):
    steps = '<OpenGripper name="load"/><CloseGripper name="drive"/>'
    found = check_tree(document(around.format(f"<SequenceWithMemory>{steps}</SequenceWithMemory>")))
    assert ["start at CloseGripper 'drive'" in x and "SuspendingSequence" in x for x in found] == [
        True
    ] * warns
