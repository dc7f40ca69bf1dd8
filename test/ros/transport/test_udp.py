"""No command listens on Fast DDS's shared memory, where a restart after `kill -9` can be deaf.

These tests have discovery limited to localhost. test_two_hosts.py has ROS's default discovery.
"""

import contextlib
import re
from pathlib import Path

import pytest
from rclpy.utilities import get_rmw_implementation_identifier

from bt_mission.ros.transport.udp import OLDER_PROFILE, PROFILE, TRANSPORTS
from support.operating import SERVER_PROCESS, SUPPORT_PARENT, tree_text
from support.waiting import wait_until

pytestmark = pytest.mark.skipif(
    "fastrtps" not in get_rmw_implementation_identifier(), reason="this is not Fast DDS"
)

UNSET = dict.fromkeys((TRANSPORTS, PROFILE, OLDER_PROFILE))


def listens_on_shared_memory(process):
    """A listener holds its port's lock file open."""
    opened = []
    for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            opened.append(descriptor.readlink().name)
    return any(re.fullmatch(r"fast(dds|rtps)_port\d+_el", name) for name in opened)


@pytest.fixture
def drive(spawn, tmp_path):
    """Start a mission, whose server has ROS's default transports."""
    (tmp_path / "tree.xml").write_text(tree_text('<ApproachObject target="1;0;0"/>'))
    (tmp_path / "config.yaml").write_text("timeouts: {server: 60, acknowledge: 60}")
    server = spawn(*SERVER_PROCESS, cwd=SUPPORT_PARENT, env=UNSET)
    server.wait_for_line("serving")
    assert listens_on_shared_memory(server)

    def start(*options, goal=1, **settings):
        command = ("bt-mission", "run", "tree.xml", "--config", "config.yaml", *options)
        mission = spawn(*command, cwd=tmp_path, env={**UNSET, **settings})
        server.wait_for_line(f"accepted {goal}")
        return mission

    return start


def test_a_mission_hears_its_server_by_udp_before_and_after_a_kill(drive):
    killed = drive("--journal", "run.db")
    assert not listens_on_shared_memory(killed)
    assert "DEFAULT_PROFILES_FILE" not in killed.output
    killed.popen.kill()
    killed.wait()
    assert not listens_on_shared_memory(drive("--journal", "run.db", "--resume", goal=2))


def test_the_users_transports_win(drive):
    assert listens_on_shared_memory(drive(**{TRANSPORTS: "DEFAULT"}))


def test_the_users_profile_wins(drive, tmp_path):
    (tmp_path / "own.xml").write_text("<profiles/>")
    assert listens_on_shared_memory(drive(**{OLDER_PROFILE: tmp_path / "own.xml"}))


def test_a_command_that_asks_a_robot_listens_by_udp(spawn, robot):
    asking = spawn("bt-mission", "jobs", env=UNSET)
    wait_until(
        lambda: any("mission_client" in name for name in robot.call(robot.node.get_node_names))
    )
    assert not listens_on_shared_memory(asking)
