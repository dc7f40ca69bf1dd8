"""`bt-mission demo`, judged by the simulator's own state and by the processes that remain."""

import math
import os
import signal
from functools import partial
from pathlib import Path

import pytest

from bt_mission.history.recording import Recording
from bt_mission.sim.world_file import load_worlds
from support.operating import tree_text
from support.processes import is_gone
from support.simulated import sim_client
from support.waiting import wait_until

NO_DISPLAY = dict.fromkeys(["DISPLAY", "WAYLAND_DISPLAY"])


def child_of(demo, command):
    children = Path(f"/proc/{demo.pid}/task/{demo.pid}/children")

    def child():
        for pid in children.read_text().split():
            if f"\0{command}\0".encode() in Path(f"/proc/{pid}/cmdline").read_bytes():
                return int(pid)

    return wait_until(child, what=f"the demo's {command}")


def test_the_demo_delivers_every_object(spawn, tmp_path):
    with sim_client() as client:
        demo = spawn("bt-mission", "demo", "--speed", 20, "--journal", tmp_path / "run.db")
        simulator = child_of(demo, "sim")
        client.wait(lambda: demo.returncode is not None, timeout=240)
        state = client.state()
    assert demo.wait() == 0
    (world,) = load_worlds(1, None)
    assert len(state["objects"]) == 3 and state["holding"] is None
    for position in state["objects"].values():
        assert math.dist(position, world.drop_off[:2]) < 0.35
    assert (state["recharges"], state["wall_contacts"]) == (1, 0)
    assert "3 of 3 objects delivered, 1 recharge and 0 wall contacts" in demo.stdout
    assert "RUNNING  Recharge" in demo.stdout and "\x1b" not in demo.stdout
    assert "Mission succeeded" in demo.stderr
    assert is_gone(simulator)
    recording = Recording(tmp_path / "run.db")
    assert recording.status_at(recording.last).state == "succeeded"


def test_it_runs_a_tree_of_ones_own_with_its_plugin_and_values(spawn, tmp_path):
    (tmp_path / "own.xml").write_text(tree_text('<Shout word="{word}"/>'))
    (tmp_path / "own.py").write_text(
        "def register(factory): factory.register('Shout', lambda word: print(word.upper()))"
    )
    options = ("--plugin", "own.py", "--set", "word=hello")
    demo = spawn("bt-mission", "demo", "own.xml", *options, cwd=tmp_path)
    assert demo.wait(240) == 0
    assert "HELLO" in demo.stdout


def test_ctrl_c_stops_the_mission_and_then_the_simulator(spawn):
    with sim_client("lab") as client:
        goals = client.goal_statuses("navigate_to_pose")
        demo = spawn("bt-mission", "demo", "--speed", 1, "--ros-args", "-r", "__ns:=/lab")
        simulator = child_of(demo, "sim")
        client.state(lambda state: state["speed"] > 0.1)
        demo.interrupt()
        client.wait(lambda: demo.returncode is not None)
        # A simulator that ended first would have aborted the goal.
        assert list(goals.values()) == [5]
    assert demo.wait() == 130
    assert "Mission aborted" in demo.stdout and "0 of 3 objects delivered" in demo.stdout
    assert "Traceback" not in demo.output and is_gone(simulator)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_demo_that_is_ended_as_it_starts_leaves_no_simulator(spawn, number):
    demo = spawn("bt-mission", "demo")
    simulator = child_of(demo, "sim")
    demo.send_signal(number)
    assert demo.wait() == (130 if number == signal.SIGINT else -number)
    wait_until(lambda: is_gone(simulator))
    assert "Traceback" not in demo.output


def test_gui_opens_the_panel_for_as_long_as_the_demo_runs(spawn, robot, tmp_path):
    pytest.importorskip("python_qt_binding", reason="Qt is not installed")
    env = {"XDG_CONFIG_HOME": tmp_path}
    demo = spawn("bt-mission", "demo", "--gui", "--ros-args", "-r", "__ns:=/lab", env=env)
    panel = child_of(demo, "gui")
    listeners = partial(robot.call, robot.node.count_subscribers, "/lab/mission/status")
    wait_until(lambda: listeners() == 2, what="the terminal and the panel to listen")
    demo.interrupt()
    assert demo.wait() == 130 and is_gone(panel)


def test_a_simulator_that_dies_ends_the_demo_with_the_cause(spawn):
    demo = spawn("bt-mission", "demo", "--speed", 1)
    demo.wait_for_line("RUNNING  ApproachObject")
    os.kill(child_of(demo, "sim"), signal.SIGKILL)
    assert demo.wait() == 1
    assert "error: The simulator died: Killed" in demo.stderr
    assert "Traceback" not in demo.output


def test_the_demo_refuses_to_run_beside_another_robot(spawn, navigation):
    demo = spawn("bt-mission", "demo")
    assert demo.wait() == 2 and not navigation.goals
    assert demo.stderr.count("error: Another /navigate_to_pose server is running") == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--gui", "--gazebo"], "window needs a display"),
        (["--web", "0", "--config", "notes.txt"], "For your own missions, use serve and web"),
        (["missing.xml"], "missing.xml: "),
        (["--journal", "notes.txt"], "notes.txt: the journal cannot be read"),
    ],
)
def test_unusable_arguments_are_refused(spawn, tmp_path, arguments, cause):
    notes = tmp_path / "notes.txt"
    notes.write_text("Not a journal, and not to be lost. " * 100)
    demo = spawn("bt-mission", "demo", *arguments, cwd=tmp_path, env=NO_DISPLAY)
    assert demo.wait() == 2
    assert cause in demo.stderr and "Traceback" not in demo.output
    assert notes.read_text().startswith("Not a journal")
