"""The fleet's launch file, under the real `ros2 launch`."""

import os
import re
import signal

import pytest

from support.operating import tree_text

# The repository's own launch/ folder imports as an empty package.
pytest.importorskip("launch.actions", reason="ROS's launch package is not installed")


@pytest.fixture(autouse=True)
def _default_watchdog(monkeypatch):
    monkeypatch.delenv("BT_MISSION_WATCHDOG", raising=False)


@pytest.fixture
def launch(spawn, workspace, tmp_path):
    def start(leaf, *arguments):
        tree = tmp_path / "tree.xml"
        tree.write_text(f'<root><BehaviorTree ID="Main"><{leaf}/></BehaviorTree></root>')
        command = workspace.command("ros2", "launch", "bt_mission", "fleet.launch.py")
        return spawn(*command, f"tree:={tree}", *arguments)

    return start


@pytest.mark.parametrize("robots", [1, 3])
def test_every_robot_runs_its_mission_and_ctrl_c_stops_all(launch, robots):
    process = launch("OpenGripper", f"robots:={robots}", "namespace:=lab")
    for number in range(1, robots + 1):
        process.wait_for_line(f"[lab.robot{number}.mission]: Mission succeeded")
    process.interrupt()
    assert process.wait() == 0
    assert process.output.count("process has finished cleanly") == 2
    assert not re.search(r"Traceback|\[ERROR\]", process.output)


def test_a_watchdog_guards_every_robot(launch):
    process = launch("AlwaysSuccess", "robots:=a,b", "namespace:=lab", "sim:=none")
    for robot in "ab":
        process.wait_for_line(f"[lab.{robot}.mission]: A watchdog guards this node")
    process.interrupt()
    assert process.wait() == 0


def test_a_killed_process_leaves_the_others_running(launch):
    process = launch("AlwaysSuccess", "robots:=a,b", "processes:=2", "sim:=none")
    process.wait_for_line("Mission succeeded", count=2)
    first, second = map(int, re.findall(r"process started with pid \[(\d+)\]", process.output))
    os.kill(first, signal.SIGKILL)
    process.wait_for_line("process has died")
    os.kill(second, signal.SIGKILL)
    assert process.wait() == 1
    assert "sending signal" not in process.output


def test_a_broken_tree_ends_the_launch(launch):
    process = launch("OpenGriper", "processes:=2", "sim:=none")
    assert process.wait() == 1
    assert "Did you mean 'OpenGripper'?" in process.output


def test_each_robot_serves_jobs_from_its_own_folder_under_a_watchdog(spawn, workspace, tmp_path):
    (tmp_path / "idle.xml").write_text(tree_text("<AlwaysSuccess/>"))
    command = workspace.command("ros2", "launch", "bt_mission", "fleet.launch.py")
    serving = f"missions:={tmp_path / 'idle.xml'}", f"state:={tmp_path}"
    process = spawn(*command, *serving, "robots:=a,b", "sim:=none")
    for robot in "ab":
        process.wait_for_line(f"[{robot}.mission]: Ready for jobs")
        process.wait_for_line(f"[{robot}.mission]: A watchdog guards this node")
        assert (tmp_path / robot / "jobs.db").is_file()
    process.interrupt()
    assert process.wait() == 0
    assert process.output.count("process has finished cleanly") == 1
