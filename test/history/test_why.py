"""`bt-mission why`, on the journals of real mission processes."""

import signal

import pytest

from bt_mission.cli.main import main
from support.recorded import RecordedRun
from support.scripted import reported

SUBTREE = """
<BehaviorTree ID="Errand"><Sequence name="errand">
  <ApproachObject name="go" target="{where}"/>
</Sequence></BehaviorTree>"""
BODY = '<SubTree ID="Errand" where="{goal}"/>'


@pytest.fixture
def why(tmp_path, capsys):
    def explain():
        capsys.readouterr()
        assert main(["why", str(tmp_path / "run.db")]) == 0
        return capsys.readouterr().out

    return explain


@pytest.fixture
def driving(mission, navigation, operator):
    process = mission(BODY, "--journal", "run.db", "--set", "goal=4;5;0", extra=SUBTREE)
    navigation.saw("accepted", 1)
    return process


def test_a_failure_names_the_leaf_its_line_the_servers_words_and_the_values(
    driving, navigation, why
):
    navigation.goal(1).end("abort", error_code=208, error_msg="no \x1b[2J[b]path")
    assert driving.wait() == 1
    verdict, cause, _, _, *rest = why().splitlines()
    assert verdict.startswith("Main failed after")
    assert "tree.xml:5: ApproachObject 'go'" in cause
    assert reported("208") in cause and reported("no \\x1b[2J[b]path") in cause
    assert [line.strip(" └").split()[0] for line in rest[:3]] == [
        "SubTree",
        "Sequence",
        "ApproachObject",
    ]
    assert "  target {goal} = '4;5;0'" in rest


def test_an_aborted_run_says_where_it_was_although_it_was_paused(driving, operator, why):
    operator.do("pause")
    operator.do("abort")
    assert driving.wait() == 1
    told = why()
    assert told.startswith("Main was aborted") and "Cause: on request" in told
    leaf = told.partition("It was at")[2].partition("\n\n")[0].splitlines()[-1]
    assert "ApproachObject 'go'" in leaf and leaf.endswith("suspended")


def test_a_killed_run_says_where_it_was_and_what_may_still_move(driving, why):
    driving.send_signal(signal.SIGKILL)
    driving.wait()
    told = why()
    assert told.startswith("Main was running at") and "has not finished" in told
    assert "ApproachObject 'go'" in told.partition("It was at")[2].partition("\n\n")[0]
    assert "Goals that may still be running\n  /navigate_to_pose" in told


def test_a_guard_that_chooses_a_branch_is_no_failure_on_the_way(tmp_path, why):
    body = '<Fallback><ScriptCondition code="charged"/><Sleep msec="50"/></Fallback>'
    RecordedRun(tmp_path, body, charged=False).finish()
    assert why().startswith("Main succeeded") and "Failures on the way" not in why()


def test_a_successful_run_lists_the_failures_that_it_got_over(tmp_path, why):
    body = (
        '<RetryUntilSuccessful num_attempts="5"><Sequence><Sleep msec="50"/>'
        '<Script code="n += 1"/><ScriptCondition name="third" code="n == 3"/>'
        "</Sequence></RetryUntilSuccessful>"
    )
    RecordedRun(tmp_path, body, n=0).finish()
    told = why()
    assert told.startswith("Main succeeded after")
    # Each failure is dimmed by the next round, which is no further failure.
    assert "ScriptCondition 'third' failed at least 2 times, last at 0.3 s" in told
