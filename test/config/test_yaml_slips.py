"""YAML files as people type and save them: the same settings, or an error that names the cause."""

import pytest

from bt_mission import Factory
from bt_mission.engine.errors import ConfigError
from bt_mission.factory import read_config


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "robot.yaml").write_text(text, encoding="utf-8")
        return read_config(tmp_path / "robot.yaml", Factory())

    return read


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("blackboard: {laps:3}", "'laps:3' in 'blackboard' has no value. Write 'laps: '"),
        ("blackboard:\n  laps:3", "Write 'laps: ', with a plain colon and a space."),
        ("battery:\n  scale： percent", "Write 'scale: '"),
        ("battery: {scale:percent}", "Write 'scale: '"),
        ("places: {dock: {x:1, y:2}}", "Write 'x: '"),
        ("blackboard: {speed: 0,5}", "If it follows a decimal comma, write a point"),
        ("battery:\n  max_age: 2,5", "write decimals with a point"),
        ("battery:\n  max_age: '2.5'", "remove the quotes"),
        ("places: {dock: [1, true]}", "must be a pose of numbers"),
    ],
)
def test_a_slip_is_named(read, text, cause):
    with pytest.raises(ConfigError) as caught:
        read(text)
    assert cause in str(caught.value)


def test_a_colon_may_be_part_of_a_key(read):
    found = read("blackboard:\n  arm:left:\n  joint:1: 0.5\n").blackboard
    assert found == {"arm:left": None, "joint:1": 0.5}
