"""`bt-mission sim --gazebo`: its processes, and the robot's safety among them."""

import math
import os
import re
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Twist

from bt_mission.portable.wheels import cache_folder
from support.domains import reserved_domain
from support.gazebo import GazeboTools
from support.simulated import sim_client
from support.waiting import wait_until


@pytest.fixture
def users_gazebo(tmp_path, gazebo):
    """Puts a `gz` on the PATH that runs a shell command, then the real one."""
    if not gazebo.bindings:
        pytest.skip("this Gazebo has no Python bindings")

    def wrap(before_the_server):
        for name, real in (("gz", gazebo.gz), ("python3", gazebo.bindings[0])):
            (tmp_path / name).write_text(
                f'#!/bin/sh\n[ "$2" = -s ] && {{ {before_the_server}; }}\n'
                f"export PATH='{gazebo.env['PATH']}'\n"
                f"export LD_LIBRARY_PATH='{gazebo.env.get('LD_LIBRARY_PATH', '')}'\n"
                f'exec "{real}" "$@"\n'
            )
            (tmp_path / name).chmod(0o755)
        return {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}

    return wrap


def test_the_robot_waits_for_a_starved_controller_and_stops_when_commands_do(start, gazebo):
    if not gazebo.runs_python_systems:
        pytest.skip("this Gazebo cannot be made to wait")
    sim, tools = start("--speed", "3")
    with sim_client() as client:
        commands = client.node.create_publisher(Twist, "cmd_vel", 10)
        client.wait(commands.get_subscription_count)
        client.state_after(0.0)
        twist = Twist()
        twist.linear.x = -0.4
        commands.publish(twist)
        stopped = client.state(lambda state: state["pose"][0] < -0.1 and state["speed"] == 0.0)
        assert stopped["pose"][0] == pytest.approx(-0.2, abs=0.1)

        goal = client.navigate(2.6, 1.6)
        client.state(lambda state: state["speed"] > 0.3)
        sim.send_signal(signal.SIGSTOP)
        time.sleep(4)  # long enough to reach the wall, had the physics gone on
        sim.send_signal(signal.SIGCONT)
        assert client.outcome(goal).status == GoalStatus.STATUS_SUCCEEDED
        assert client.state_after(0.0)["wall_contacts"] == 0
    assert math.dist(tools.positions()["rover"][:2], (2.6, 1.6)) < 0.03


def test_gazebo_dying_ends_the_goal_and_the_run_with_the_cause(start):
    sim, tools = start()
    segments = shared_memory_of(tools.processes())
    with sim_client() as client:
        result = client.navigate(2.6, 1.6).get_result_async()
        client.state(lambda state: state["speed"] > 0.1)
        (server,) = (pid for pid, command in tools.processes().items() if "sim -s" in command)
        os.kill(server, signal.SIGKILL)
        assert client.done(result).status == GoalStatus.STATUS_ABORTED
    assert sim.wait() == 2
    assert "bt-mission: error: Gazebo died: Killed." in sim.stderr
    assert "Traceback" not in sim.stderr
    assert not tools.processes()
    assert not [segment for segment in segments if segment.exists()]


def shared_memory_of(pids):
    """The segments that Fast DDS has made for these processes."""
    maps = "".join(Path(f"/proc/{pid}/maps").read_text() for pid in pids)
    return set(map(Path, re.findall(r"/dev/shm/fast(?:dds|rtps)_[0-9a-f]{16}$", maps, re.M)))


def leaving_all_in(folder):
    return {"TMPDIR": folder, "HOME": folder, "XDG_CACHE_HOME": cache_folder().parent}


@pytest.mark.parametrize(
    ("number", "ready"), [(signal.SIGINT, False), (signal.SIGINT, True), (signal.SIGKILL, True)]
)
def test_nothing_is_left_behind(start, tmp_path, number, ready):
    sim, tools = start(ready=ready, env=leaving_all_in(tmp_path))
    assert len(tools.processes()) >= 2
    os.killpg(sim.pid, number)
    assert sim.wait() == (0 if number == signal.SIGINT else -number)
    assert "Traceback" not in sim.output
    wait_until(lambda: not tools.processes(), what=lambda: f"the end of {tools.processes()}")
    assert number == signal.SIGKILL or not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("stage", "number"),
    [
        ("GZ_PARTITION", signal.SIGINT),
        ("GZ_PARTITION", signal.SIGKILL),
        ("RUNNING  ApproachObject", signal.SIGINT),
    ],
)
def test_the_demos_end_is_the_end_of_all_it_started(spawn, gazebo, tmp_path, stage, number):
    demo = spawn("bt-mission", "demo", "--gazebo", env={"TMPDIR": tmp_path})
    tools = GazeboTools(gazebo, demo.wait_for_line("GZ_PARTITION"))
    demo.wait_for_line(stage, timeout=150)
    os.killpg(demo.pid, number)
    assert demo.wait() == (130 if number == signal.SIGINT else -number)
    assert "Traceback" not in demo.output
    wait_until(lambda: not tools.processes() and not list(tmp_path.iterdir()))


def test_runs_in_different_domains_do_not_see_each_other(start):
    with reserved_domain() as other:
        _, moving = start("--speed", "5")
        _, standing = start(env={"ROS_DOMAIN_ID": other})
        with sim_client() as client, sim_client(domain=other) as bystander:
            client.outcome(client.navigate(0.6, 0.0))
            bystander.state_after(0.5)
            assert max(abs(state["pose"][0]) for state in bystander.states) < 0.001
    assert moving.positions()["rover"][0] == pytest.approx(0.6, abs=0.02)
    assert standing.positions()["rover"][0] == pytest.approx(0.0, abs=0.001)


def test_the_bridge_shares_the_simulators_namespace_and_remappings(start):
    start("--ros-args", "-r", "__ns:=/site", "-r", "gazebo/battery:=cell")
    with sim_client("site") as client:
        client.wait(lambda: client.node.count_publishers("cell"))
        nodes = client.node.get_node_names_and_namespaces
        client.wait(lambda: len(nodes()) == 3)
        assert {namespace for _, namespace in nodes()} == {"/site"}


def test_a_gazebo_that_fails_to_start_is_quoted(start, users_gazebo):
    sim, _ = start(ready=False, env=users_gazebo("echo 'no physics engine' >&2; exit 3"))
    assert sim.wait() == 2
    assert "Gazebo ended with exit code 3.\nGazebo printed:\nno physics engine" in sim.stderr


def test_a_gazebo_that_cannot_load_the_pacer_runs_in_real_time(start, users_gazebo):
    sim, _ = start("--speed", "10", env=users_gazebo("unset GZ_SIM_SYSTEM_PLUGIN_PATH"))
    assert "runs no faster than real time" in sim.stderr
    with sim_client() as client:
        assert client.grip(0.0).reached_goal


def test_a_missing_gazebo_is_named_with_its_remedy(spawn, tmp_path):
    sim = spawn("bt-mission", "sim", "--gazebo", env={"PATH": tmp_path, "XDG_CACHE_HOME": tmp_path})
    assert sim.wait() == 2
    assert "Gazebo was not found" in sim.stderr
    assert "micromamba" in sim.stderr


def test_a_failed_installation_is_reported_and_done_again(spawn, tmp_path):
    manager = tmp_path / "conda"
    manager.write_text(
        f"#!{shutil.which('sh')}\n"
        '[ -e "$4" ] && echo "the prefix exists" && exit 1\n'
        f'"{sys.executable}" -S -c "import os; os.makedirs(\'$4\')"; echo "no route"; exit 1\n'
    )
    manager.chmod(0o755)
    for _ in range(2):
        env = {"PATH": tmp_path, "XDG_CACHE_HOME": tmp_path}
        sim = spawn("bt-mission", "sim", "--gazebo", env=env)
        assert sim.wait() == 2
        assert "conda could not install Gazebo" in sim.stderr
        assert sim.stderr.rstrip().endswith("no route")
