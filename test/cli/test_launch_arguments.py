"""The launch file's arguments, as far as they can be checked without launch."""

from pathlib import Path

import pytest

from bt_mission.cli.launch_arguments import (
    MISSION_ARGUMENTS,
    check_command_line,
    checked,
    mission_parameters,
    simulator_options,
)
from bt_mission.engine.errors import InputError
from bt_mission.share import share_path

SERVING = {"missions": ".", "state": "queue"}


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
    robot = {"sim": "none", "tree": tree, "use_sim_time": "true"}
    result = parameters(**robot, plugin="a, b.c", journal="run.db", resume="true")
    assert result["plugins"] == ["a", "b.c"]
    assert result["journal"] == str(tree.with_name("run.db"))
    assert result["resume"] is result["use_sim_time"] is True


def test_a_main_tree_can_be_chosen(tree):
    assert parameters(tree=tree, main_tree="Night")["main_tree"] == "Night"


def test_a_run_can_start_over_with_inputs(tree):
    result = parameters(journal="run.db", start_over="true", inputs="laps=3 room='ward a'")
    assert result["start_over"] is True and "resume" not in result
    assert result["inputs"] == "laps=3 room='ward a'"


def test_with_missions_the_node_serves_jobs_and_has_no_tree(tree):
    assert parameters(sim="none", missions="., patrol.xml", state="queue") == {
        "missions": [str(tree.parent), str(tree)],
        "state": str(tree.with_name("queue")),
        "use_sim_time": False,
    }
    fitted = parameters(**SERVING, world=str(share_path("config/hospital/world.yaml")))
    assert "tree" not in fitted and "ward_a" in Path(fitted["config"]).read_text()


def test_the_watchdog_is_left_to_the_mission_node_unless_it_is_named():
    assert "watchdog" not in parameters() | parameters(**SERVING)
    assert parameters(watchdog="true")["watchdog"] is True
    assert parameters(watchdog="False")["watchdog"] is False


def test_the_simulator_gets_its_speed_and_gazebo_its_window():
    def options(**given):
        return simulator_options(checked(given, MISSION_ARGUMENTS))

    assert options(sim="gazebo", gui="True", speed="2.5") == ["--speed=2.5", "--gazebo", "--gui"]
    assert options(gui="true") == ["--speed=1.0"]
    with pytest.raises(InputError, match="speed:=fast cannot be used: 'fast' is not a number"):
        options(speed="fast")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sim": "gazbo"}, "of builtin, gazebo, none, not 'gazbo'. Did you mean 'gazebo'?"),
        ({"sim": "none"}, "needs your own mission: give tree:=FILE or missions:=FOLDER"),
        ({"sim": "NONE", "config": "patrol.xml", "autostart": "false"}, "your own mission"),
        ({"sim": "none", "main_tree": "Main", "tree": ""}, "your own mission"),
        ({"rqt": "yes"}, "'rqt' must be one of true, false, not 'yes'."),
        ({"tree": "patrl.xml"}, "Did you mean 'patrol.xml'?"),
        ({"config": "no/such.yaml"}, "config:=no/such.yaml names no file"),
        ({"namespace": "robot-1"}, "is not a ROS namespace"),
        ({"resume": "true"}, "needs the run's journal"),
        ({"start_over": "true"}, "start_over:=true needs the run's journal"),
        ({"journal": "a.db", "resume": "true", "start_over": "true"}, "exclude each other"),
        ({"inputs": "laps=3 fast"}, "'fast' in inputs:= is not KEY=VALUE"),
        ({"inputs": "room='a"}, "No closing quotation"),
        ({"missions": "."}, "as in state:="),
        ({"state": "queue"}, "needs missions:="),
        ({**SERVING, "missions": ".,patrl.xml"}, "Did you mean 'patrol.xml'?"),
        ({**SERVING, "tree": "patrol.xml"}, "tree:= cannot go with missions:="),
        ({**SERVING, "inputs": "a=1"}, "submitted with its own inputs"),
        ({**SERVING, "journal": "a.db"}, "a journal in the state folder"),
        ({**SERVING, "resume": "true"}, "always go on"),
        ({**SERVING, "start_over": "true"}, "bt-mission cancel"),
        ({**SERVING, "autostart": "false"}, "mission/pause"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(tree, given, message):
    with pytest.raises(InputError) as refusal:
        parameters(**given)
    assert message in str(refusal.value)


def check(*command_line):
    given = dict(item.split(":=") for item in command_line)
    check_command_line(command_line, checked(given, MISSION_ARGUMENTS))


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("namspace:=a", "Did you mean 'namespace'"),
        ("gui:=true", "needs sim:=gazebo"),
        ("speed:=2", "cannot go with sim:=none"),
        ("web_host:=0.0.0.0", "needs the console's port"),
    ],
)
def test_an_argument_that_would_do_nothing_is_refused(argument, message):
    check("sim:=none", "sigterm_timeout:=9")
    with pytest.raises(InputError, match=message):
        check("sim:=none", argument)
