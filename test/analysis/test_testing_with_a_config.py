"""`bt_mission.testing` takes a configuration file, as the commands do."""

import pytest

from bt_mission import Status
from bt_mission.engine.errors import InputError
from bt_mission.testing import DryRun, check_tree, verify
from support.trees import document

TREE = document(
    '<Sequence><SubTree ID="Step" n="{laps}"/><ScriptCondition code="laps"/></Sequence>'
)


@pytest.fixture
def config(tmp_path):
    files = {
        "robot.yaml": "plugins: [own.py]\ntrees: [step.xml]\nblackboard: {laps: 3}",
        "own.py": "def register(factory): factory.register('IsOdd', lambda n=0: n % 2 == 1)",
        "step.xml": '<root><BehaviorTree ID="Step"><IsOdd n="{n}"/></BehaviorTree></root>',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path / "robot.yaml"


def test_a_dry_run_gets_its_plugins_trees_and_values(config):
    assert DryRun(TREE, config=config).run() is Status.SUCCESS
    assert DryRun(TREE, config=config, blackboard={"laps": 2}).run() is Status.FAILURE


def test_a_scenario_overrides_its_values(config, tmp_path):
    (tmp_path / "even.yaml").write_text("blackboard: {laps: 2}")
    assert DryRun(TREE, config=config, scenario=tmp_path / "even.yaml").run() is Status.FAILURE


def test_check_and_verify_know_it_too(config):
    assert check_tree(TREE) and check_tree(TREE, config=config) == []
    assert verify(TREE, {"rules": {"three": {"possible": "laps == 3"}}}, config=config).ok


def test_a_wrong_key_is_refused_with_its_line(config):
    config.write_text("\nplacs: {}")
    with pytest.raises(InputError, match=r"robot\.yaml:2: .*Did you mean 'places'"):
        DryRun(TREE, config=config)
