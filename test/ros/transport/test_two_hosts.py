"""The mission and the robot on two hosts, which are network namespaces, with a link to cut."""

import sys
from pathlib import Path

import pytest

from support.hosts import OVER_THE_LINK, hosts, ip
from support.operating import SERVER_PROCESS, SUPPORT_PARENT, tree_text

__all__ = ["hosts"]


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
