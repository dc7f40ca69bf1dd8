"""A mission's declared defaults hold wherever it is started, as they do for a job."""

import pytest

from bt_mission import Status
from bt_mission.testing import DryRun, verify
from support.tree_files import document


def mission(default="2"):
    ports = f'<input_port name="laps" type="int" default="{default}"/>'
    ports += '<input_port name="goal" default="{goal}"/><output_port name="out" default="7"/>'
    model = f'<TreeNodesModel><SubTree ID="Main">{ports}</SubTree></TreeNodesModel>'
    return document('<ScriptCondition code="laps + 1 == 3"/>', model)


def test_a_dry_run_starts_with_the_defaults_of_inputs_only():
    run = DryRun(mission())
    assert run.run() is Status.SUCCESS
    assert "goal" not in run.blackboard and "out" not in run.blackboard


@pytest.mark.parametrize("default", ["5", "many"])
def test_a_given_value_wins(default):
    assert DryRun(mission(default), blackboard={"laps": 2}).run() is Status.SUCCESS


def test_a_proof_does_not_rest_on_a_default():
    rules = {"rules": {"succeeds": {"eventually": "tree.succeeded"}}}
    assert verify(mission(), rules).rules == {"succeeds": "unknown"}
    assert verify(mission(), {**rules, "blackboard": {"laps": 2}}).ok
    assert not verify(mission(), {**rules, "blackboard": {"laps": 5}}).ok


def test_run_starts_with_the_defaults(spawn, tmp_path):
    (tmp_path / "laps.xml").write_text(mission())
    assert spawn("bt-mission", "run", tmp_path / "laps.xml").wait() == 0
