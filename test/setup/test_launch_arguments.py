"""The launch file's arguments, as far as they can be checked without launch."""

import pytest

from bt_mission.cli.launch_arguments import (
    MISSION_ARGUMENTS,
    checked,
    mission_parameters,
    refuse_unknown,
)
from bt_mission.engine.errors import InputError
from bt_mission.share import share_path


def parameters(**given):
    return mission_parameters(checked(given, MISSION_ARGUMENTS))


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "patrol.xml").touch()
    return tmp_path / "patrol.xml"


def test_no_arguments_run_the_default_mission_on_simulated_time():
    assert parameters() == {
        "tree": str(share_path("config/mission.xml")),
        "config": str(share_path("config/mission.yaml")),
        "autostart": True,
        "use_sim_time": True,
    }


def test_a_real_robot_gets_neither_simulated_time_nor_the_simulated_rooms_places(tree):
    assert parameters(sim="none", tree="patrol.xml", autostart="False") == {
        "tree": str(tree),
        "autostart": False,
        "use_sim_time": False,
    }


def test_the_other_arguments_become_parameters(tree):
    result = parameters(
        sim="none", use_sim_time="true", plugin="a, b.c", journal="run.db", resume="true"
    )
    assert result["plugins"] == ["a", "b.c"]
    assert result["journal"] == str(tree.with_name("run.db"))
    assert result["resume"] is result["use_sim_time"] is True


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sim": "gazbo"}, "of builtin, gazebo, none, not 'gazbo'. Did you mean 'gazebo'?"),
        ({"rqt": "yes"}, "'rqt' must be one of true, false, not 'yes'."),
        ({"tree": "patrl.xml"}, "Did you mean 'patrol.xml'?"),
        ({"config": "no/such.yaml"}, "config:=no/such.yaml names no file"),
        ({"namespace": "robot-1"}, "is not a ROS namespace"),
        ({"resume": "true"}, "needs the run's journal"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(tree, given, message):
    with pytest.raises(InputError) as refusal:
        parameters(**given)
    assert message in str(refusal.value)


def test_a_misspelt_name_is_refused():
    refuse_unknown(["sim:=none", "sigterm_timeout:=9"], MISSION_ARGUMENTS)
    with pytest.raises(InputError, match="Did you mean 'namespace'"):
        refuse_unknown(["namspace:=a"], MISSION_ARGUMENTS)
