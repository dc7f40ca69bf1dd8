"""The real `ros2 launch` and `ros2 run`, after `colcon build`."""

import contextlib
import os
import re
import signal
from functools import partial

import pytest
from nav2_msgs.action import NavigateToPose

from support.operating import tree_text
from support.scripted import SpinningNode
from support.waiting import wait_until
from support.web import Console

# The repository's own launch/ folder imports as an empty package.
pytest.importorskip("launch.actions", reason="ROS's launch package is not installed")


@pytest.fixture
def launch(spawn, workspace, monkeypatch):
    monkeypatch.delenv("BT_MISSION_WATCHDOG", raising=False)

    def start(*arguments):
        command = workspace.command("ros2", "launch", "bt_mission", "mission.launch.py")
        return spawn(*command, *arguments)

    return start


@pytest.fixture
def short_tree(tmp_path):
    path = tmp_path / "short.xml"
    path.write_text('<root><BehaviorTree ID="Main"><OpenGripper/></BehaviorTree></root>')
    return path


def assert_stops_cleanly(process):
    process.interrupt()
    assert process.wait() == 0
    assert process.output.count("process has finished cleanly") == 2
    assert not re.search(r"Traceback|\[ERROR\]", process.output)


@pytest.mark.timeout(700)
def test_the_default_mission_succeeds_and_ctrl_c_stops_it_cleanly(launch):
    process = launch("speed:=10")
    process.wait_for_line("Mission succeeded", timeout=600)
    assert process.output.index("Simulated robot ready") < process.output.index("[mission-2]")
    assert_stops_cleanly(process)


def test_a_tree_of_ones_own_runs_in_a_namespace(launch, short_tree):
    process = launch(f"tree:={short_tree}", "namespace:=robot7")
    assert "[robot7.mission]" in process.wait_for_line("Mission succeeded")
    assert_stops_cleanly(process)


def test_inputs_reach_the_blackboard(launch, tmp_path):
    tree = tmp_path / "say.xml"
    tree.write_text(tree_text('<SaySomething message="{room}" _skipIf="laps != 3"/>'))
    process = launch(f"tree:={tree}", "sim:=none", "inputs:=laps=3 room='ward a'")
    process.wait_for_line("Robot says: ward a")


@pytest.mark.parametrize(("label", "other"), [("simulator", "mission"), ("mission", "simulator")])
def test_the_death_of_either_process_ends_the_launch(launch, short_tree, label, other):
    process = launch(f"tree:={short_tree}")
    process.wait_for_line("Mission succeeded")
    pid = re.search(rf"\[{label}-\d\]: process started with pid \[(\d+)\]", process.output)[1]
    os.kill(int(pid), signal.SIGKILL)
    assert process.wait() == 1
    assert re.search(rf"\[{other}-\d\]: process has finished cleanly", process.output)


def test_the_watchdog_cancels_the_goal_of_a_mission_whose_death_ends_the_launch(launch, tmp_path):
    tree = tmp_path / "drive.xml"
    tree.write_text(tree_text('<ApproachObject target="1;0;0"/>'))
    with contextlib.closing(SpinningNode(namespace="r1")) as robot:
        server = robot.action(NavigateToPose, "navigate_to_pose")
        process = launch(f"tree:={tree}", "sim:=none", "namespace:=r1")
        server.saw("accepted", 1)
        process.wait_for_line("A watchdog guards this node")
        pid = re.search(r"\[mission-\d\]: process started with pid \[(\d+)\]", process.output)[1]
        os.kill(int(pid), signal.SIGKILL)
        server.saw("cancel", 1)
        assert process.wait() == 1


def test_no_mission_starts_where_another_robot_answers(launch, spawn):
    spawn("bt-mission", "sim").wait_for_line("Simulated robot ready")
    process = launch()
    assert process.wait() == 1
    assert "navigate_to_pose" in process.output
    assert "[mission-" not in process.output


@pytest.mark.parametrize(
    ("argument", "advice"),
    [
        ("sim:=gazbo", "Did you mean 'gazebo'?"),
        ("tre:=a", "Did you mean 'tree'?"),
        ("sim:=none", "give tree:=FILE or missions:=FOLDER"),
    ],
)
def test_a_mistake_is_refused_before_anything_starts(launch, argument, advice):
    process = launch(argument)
    assert process.wait() == 1
    assert advice in process.output
    assert "process started" not in process.output
    assert "Traceback" not in process.output


def test_ros2_run_reaches_the_command(spawn, workspace):
    process = spawn(*workspace.command("ros2", "run", "bt_mission", "bt-mission", "--version"))
    assert process.wait() == 0
    assert process.stdout.startswith("bt-mission ")


def test_rqt_opens_the_panel_beside_the_mission(launch, short_tree, monkeypatch, tmp_path):
    pytest.importorskip("rqt_gui.main", reason="rqt is not installed")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    process = launch(f"tree:={short_tree}", "rqt:=true")
    process.wait_for_line("Mission succeeded")
    with contextlib.closing(SpinningNode()) as probe:
        listeners = partial(probe.call, probe.node.count_subscribers, "mission/status")
        wait_until(listeners, what="the panel to listen")
    process.interrupt()
    assert process.wait() == 0
    assert "Traceback" not in process.output


def test_web_port_serves_the_console_for_the_launched_robot(launch, short_tree):
    process = launch(f"tree:={short_tree}", "sim:=none", "autostart:=false", "web_port:=0")
    assert Console(process).robots(lambda robot: robot["state"] == "idle")[0]["name"] == "/"
    assert_stops_cleanly(process)


def test_web_host_reaches_the_console_which_wants_a_token_for_it(launch, short_tree):
    process = launch(f"tree:={short_tree}", "sim:=none", "web_port:=0", "web_host:=192.0.2.1")
    assert process.wait() == 1
    assert "only with a token" in process.output
