"""The mission and the robot on two hosts, which are network namespaces, with a link to cut."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.operating import SERVER_PROCESS, SUPPORT_PARENT, tree_text
from support.waiting import wait_until

# Shared memory would carry the traffic past the cut; SUBNET reaches only the namespaces' own link.
OVER_THE_LINK = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
    "ROS_LOCALHOST_ONLY": None,
    "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4",
}


def ip(*words):
    return subprocess.run(["ip", *words], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def hosts():
    if shutil.which("ip") is None:
        pytest.skip("iproute2 is not installed")
    names = [f"bt_mission_{role}_{os.getpid()}" for role in ("mission", "robot")]
    made = []
    try:
        try:
            for name in names:
                ip("netns", "add", name)
                made.append(name)
            ip(
                "-n",
                names[0],
                "link",
                "add",
                "wire",
                "type",
                "veth",
                "peer",
                "wire",
                "netns",
                names[1],
            )
        except subprocess.CalledProcessError as error:
            pytest.skip(f"network namespaces cannot be made here: {error.stderr.strip()}")
        for number, name in enumerate(names, 1):
            ip("-n", name, "address", "add", f"10.77.0.{number}/24", "dev", "wire")
            ip("-n", name, "link", "set", "lo", "up")
            ip("-n", name, "link", "set", "wire", "up")
        # The kernel takes up to a second, and DDS uses only what is up when it starts.
        wait_until(lambda: all("state UP" in ip("-n", name, "link", "show") for name in names))
        yield names
    finally:
        for name in made:
            ip("netns", "delete", name)


def test_goal_is_cancelled_once_a_cut_link_is_back(hosts, spawn, tmp_path):
    mission_host, robot_host = hosts
    (tmp_path / "tree.xml").write_text(tree_text('<ApproachObject name="drive" target="1;0;0"/>'))
    (tmp_path / "config.yaml").write_text("timeouts: {server: 60, acknowledge: 60}")
    on = ("ip", "netns", "exec")
    server = spawn(*on, robot_host, *SERVER_PROCESS, cwd=SUPPORT_PARENT, env=OVER_THE_LINK)
    mission = spawn(
        *(*on, mission_host, sys.executable, "-m", "bt_mission", "node", "--ros-args"),
        *("-p", "tree:=tree.xml", "-p", "config:=config.yaml"),
        cwd=tmp_path,
        env=OVER_THE_LINK,
    )
    server.wait_for_line("accepted 1")

    ip("-n", robot_host, "link", "set", "wire", "down")
    failure = mission.wait_for_line("Mission failed")
    assert "ApproachObject 'drive': the action server '/navigate_to_pose'" in failure
    assert "cancel 1" not in server.stdout

    ip("-n", robot_host, "link", "set", "wire", "up")
    server.wait_for_line("cancel 1")
    server.wait_for_line("end 1")
    assert "goal 2" not in server.stdout


@pytest.mark.parametrize(
    ("command", "ready"),
    [(["watchdog"], "Watchdog ready"), (["serve", "tree.xml", "--state", "."], "Ready for jobs")],
)
def test_no_memory_is_shared_with_a_process_that_may_be_killed(
    hosts, spawn, tmp_path, command, ready
):
    (tmp_path / "tree.xml").write_text(tree_text("<AlwaysSuccess/>"))

    def shares_memory(transports):
        process = spawn(
            *("ip", "netns", "exec", hosts[0], sys.executable, "-m", "bt_mission", *command),
            cwd=tmp_path,
            env={**OVER_THE_LINK, "FASTDDS_BUILTIN_TRANSPORTS": transports},
        )
        process.wait_for_line(ready)
        mapped = Path(f"/proc/{process.pid}/maps").read_text()
        process.stop()
        return "/dev/shm/fast" in mapped

    assert not shares_memory(None)
    assert shares_memory("DEFAULT")
