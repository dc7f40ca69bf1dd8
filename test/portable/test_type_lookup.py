"""The PyPI build of ROS runs without Fast DDS's type lookup, and still meets nodes that have it."""

from importlib.metadata import distributions
from pathlib import Path

import pytest

from bt_mission.ros.transport.udp import PROFILE, TRANSPORTS
from support.operating import SERVER_PROCESS, SUPPORT_PARENT, tree_text


def looks_types_up(process):
    threads = Path(f"/proc/{process.pid}/task").glob("*/comm")
    return any(thread.read_text().startswith("dds.tls") for thread in threads)


@pytest.mark.skipif(
    not any(each.version.startswith("9.") for each in distributions(name="ros-rclpy")),
    reason="this is not the PyPI build of Kilted",
)
@pytest.mark.parametrize("transports", [None, "DEFAULT"])
def test_a_mission_without_type_lookup_drives_a_server_with_it(spawn, tmp_path, transports):
    (tmp_path / "tree.xml").write_text(tree_text('<ApproachObject target="1;0;0"/>'))
    server = spawn(*SERVER_PROCESS, cwd=SUPPORT_PARENT, env={PROFILE: None})
    server.wait_for_line("serving")
    settings = {PROFILE: None, TRANSPORTS: transports}
    mission = spawn("bt-mission", "run", tmp_path / "tree.xml", env=settings)
    server.wait_for_line("accepted 1")
    assert (looks_types_up(mission), looks_types_up(server)) == (False, True)
