"""The watchdog that a mission node starts for itself."""

import os
import signal
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from nav2_msgs.action import NavigateToPose
from std_msgs.msg import Float32
from std_srvs.srv import Trigger

from support.operating import tree_text
from support.processes import is_gone
from support.waiting import wait_until

DRIVE = '<ApproachObject target="1;0;0"/>'
GUARDED = "A watchdog guards this node"
TWIST = "geometry_msgs/msg/Twist"
# Loaded by every Python that starts. It holds the watchdog up until the file `go` exists.
SLOW_START = """
import os, sys, time
while "--for-node" in sys.orig_argv and not os.path.exists("go"):
    time.sleep(0.01)
"""
SLOW_LEAF = """
import time

def register(factory):
    def slow() -> bool:
        time.sleep(1.5)
        return True

    factory.register("Slow", slow)
"""


@pytest.fixture(autouse=True)
def own_watchdog(monkeypatch):
    """Give the process id of a mission's own watchdog. Each must have ended by the test's end."""
    monkeypatch.delenv("BT_MISSION_WATCHDOG")
    seen = []

    def find(process):
        seen.append(wait_until(lambda: children(process))[0])
        return seen[-1]

    yield find
    try:
        wait_until(lambda: all(map(is_gone, seen)))
    finally:
        for pid in seen:
            if not is_gone(pid):
                os.kill(pid, signal.SIGKILL)


def children(process):
    listed = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
    return [int(pid) for pid in listed.split() if not is_gone(pid)]


def test_a_goal_does_not_wait_for_it_and_is_cancelled_though_the_node_died_before_it_was_up(
    mission, navigation, robot, own_watchdog, tmp_path, monkeypatch
):
    (tmp_path / "sitecustomize.py").write_text(SLOW_START)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    twists = robot.collect(TwistStamped, "cmd_vel")
    stop = [{"topic": "cmd_vel", "type": TWIST, "fields": {"linear.x": -0.1}}]
    process = mission(DRIVE, watchdog={"timeout": 3600, "stop": stop})
    navigation.saw("accepted", 1)
    watchdog = own_watchdog(process)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert process.popen.stdout.closed, "the watchdog holds the node's pipe open"
    assert process.popen.stderr.closed
    assert GUARDED not in process.output
    os.kill(watchdog, signal.SIGTERM)  # As systemd does once a unit's main process has died.

    (tmp_path / "go").touch()
    assert navigation.saw("end", 1).ended == "canceled"
    brake = wait_until(lambda: twists)[0]
    assert brake.twist.linear.x == -0.1
    assert brake.header.stamp.sec > 0
    wait_until(lambda: is_gone(watchdog))


def test_a_restart_leaves_one_and_the_lock_stays_closed_until_the_old_goal_is_cancelled(
    mission, navigation, own_watchdog, lock
):
    navigation.defaults["refusals"] = 10**6
    first = mission(DRIVE)
    first.wait_for_line(GUARDED)
    navigation.saw("accepted", 1)
    old = own_watchdog(first)
    first.send_signal(signal.SIGKILL)
    navigation.saw("refused", 1)
    second = mission(DRIVE, stay=True, parameters={"autostart": False})
    second.wait_for_line(GUARDED)
    new = own_watchdog(second)
    seen = len(lock.messages)
    wait_until(lambda: len(lock.messages) > seen + 15 and all(m.data for m in lock.messages[-15:]))
    assert not is_gone(old)

    navigation.goal(1).refusals = 0
    wait_until(lambda: is_gone(old))
    lock.becomes(False)
    assert children(second) == [new]
    assert "The watchdog has" not in second.output


def test_it_has_the_nodes_names_and_outlasts_a_freeze_and_a_hangup(mission, robot, own_watchdog):
    server = robot.action(NavigateToPose, "r1/drive")
    twists = robot.collect(Twist, "r1/brake")
    rules = ["__ns:=/r1", "__node:=boss", "navigate_to_pose:=drive", "boss:cmd_vel:=brake"]
    stop = [{"topic": "cmd_vel", "type": f"{TWIST}Stamped"}]
    remappings = [word for rule in rules for word in ("-r", rule)]
    process = mission(DRIVE, "--ros-args", *remappings, watchdog={"stop": stop})
    server.saw("accepted", 1)
    watchdog = own_watchdog(process)
    os.killpg(process.pid, signal.SIGSTOP)
    server.saw("end", 1)
    assert wait_until(lambda: twists)[0] == Twist()
    assert ("watchdog", "/r1") in robot.call(robot.node.get_node_names_and_namespaces)
    process.send_signal(signal.SIGCONT)
    process.wait_for_line("Mission paused by the watchdog")
    assert os.getsid(watchdog) != os.getsid(process.pid)
    os.killpg(process.pid, signal.SIGHUP)
    assert process.wait() == 130


def test_it_gives_way_to_a_standalone_one_and_is_started_again_when_needed(
    mission, watchdog, navigation, own_watchdog
):
    process = mission(DRIVE, watchdog={"timeout": 30})
    first = own_watchdog(process)
    standalone = watchdog(timeout=30)
    wait_until(lambda: is_gone(first))
    assert "The watchdog" not in process.output
    standalone.send_signal(signal.SIGKILL)
    os.kill(own_watchdog(process), signal.SIGKILL)
    process.wait_for_line("The watchdog ended with exit code -9")
    own_watchdog(process)
    assert not navigation.saw("accepted", 1).cancel_requested
    process.send_signal(signal.SIGKILL)
    navigation.saw("cancel", 1)


def test_one_process_guards_a_fleet(spawn, robot, own_watchdog, tmp_path):
    servers = [robot.action(NavigateToPose, f"{name}/navigate_to_pose") for name in "ab"]
    (tmp_path / "tree.xml").write_text(tree_text(DRIVE))
    arguments = ("--robots", "a,b", "--ros-args", "-p", "tree:=tree.xml")
    process = spawn("bt-mission", "node", *arguments, cwd=tmp_path)
    for server in servers:
        server.saw("accepted", 1)
    assert children(process) == [own_watchdog(process)]
    process.send_signal(signal.SIGKILL)
    for server in servers:
        server.saw("cancel", 1)


def test_a_leaf_that_blocks_between_goals_pauses_nothing(mission, navigation, tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_LEAF)
    process = mission(f"<Sequence>{DRIVE}<Slow/>{DRIVE}</Sequence>", plugins="slow.py")
    process.wait_for_line(GUARDED)
    navigation.goal(1).end()
    navigation.saw("accepted", 2).runs_for = 1
    assert process.wait() == 0
    assert not navigation.goal(2).cancel_requested


def test_it_can_be_switched_off(mission, navigation):
    process = mission(DRIVE, "--no-watchdog")
    navigation.saw("accepted", 1)
    assert children(process) == []


def test_a_stop_call_that_would_not_arrive_is_refused_at_the_start(mission, watchdog, robot):
    robot.collect(Float32, "speed")
    robot.service(Trigger, "brake")
    process = mission(DRIVE, watchdog={"stop": [{"topic": "speed", "type": TWIST}]})
    assert process.wait() == 2
    assert f"'/speed' takes std_msgs/msg/Float32, not {TWIST}" in process.stderr
    assert "config.yaml:" in process.stderr.splitlines()[-1]
    standalone = watchdog(stop=[{"service": "brake", "type": "std_srvs/srv/SetBool"}])
    assert standalone.wait() == 2
    assert "'/brake' takes std_srvs/srv/Trigger" in standalone.stderr


def test_a_stop_call_whose_type_is_missing_is_refused_before_any_goal(mission, navigation):
    process = mission(DRIVE, watchdog={"stop": [{"service": "a", "type": "absent_msgs/srv/Halt"}]})
    assert process.wait() == 2
    assert "a stop call cannot be made" in process.stderr
    assert navigation.goals == []
