"""The PyPI build of ROS runs without Fast DDS's type lookup, and still meets nodes that have it."""

import os
from importlib.metadata import version
from pathlib import Path

import pytest

from support.operating import SERVER_PROCESS, SUPPORT_PARENT, tree_text

PROFILE = "FASTDDS_DEFAULT_PROFILES_FILE"


def looks_types_up(process):
    threads = Path(f"/proc/{process.pid}/task").glob("*/comm")
    return any(thread.read_text().startswith("dds.tls") for thread in threads)


@pytest.mark.skipif(
    not os.environ.get(PROFILE, "").endswith("fastdds_profile.xml")
    or version("ros-rclpy").startswith("7."),
    reason="this is not the PyPI build of Kilted with our profile",
)
def test_a_mission_without_type_lookup_drives_a_server_with_it(spawn, tmp_path):
    (tmp_path / "tree.xml").write_text(tree_text('<ApproachObject target="1;0;0"/>'))
    server = spawn(*SERVER_PROCESS, cwd=SUPPORT_PARENT, env={PROFILE: None})
    server.wait_for_line("serving")
    mission = spawn("bt-mission", "run", tmp_path / "tree.xml", env={PROFILE: None})
    server.wait_for_line("accepted 1")
    assert (looks_types_up(mission), looks_types_up(server)) == (False, True)
