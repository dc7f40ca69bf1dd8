"""The generated action types are upstream's types on the wire."""

import json
from pathlib import Path

import pytest
from ament_index_python import get_package_share_directory


@pytest.mark.parametrize(
    ("name", "upstream_hash"),
    [
        (
            "nav2_msgs/action/NavigateToPose",
            "RIHS01_a56dba8a3234a1215e610180dc703ae25bbf406dded8b54887891c9732857eab",
        ),
        (
            "control_msgs/action/GripperCommand",
            "RIHS01_e17c0e644eccf14bea84a0a93e0977182872c2eb7873ca6694900059b46dbc84",
        ),
    ],
)
def test_type_hash_is_upstreams(name, upstream_hash):
    package, relative = name.split("/", 1)
    share = Path(get_package_share_directory(package))
    if "bt_mission" not in (share / "package.xml").read_text():
        pytest.skip(f"{package} is upstream's own here")
    described = json.loads((share / f"{relative}.json").read_text())
    hashes = {entry["type_name"]: entry["hash_string"] for entry in described["type_hashes"]}
    assert hashes[name] == upstream_hash


def test_parallel_gripper_command_has_upstreams_fields():
    actions = pytest.importorskip("control_msgs.action")
    if not hasattr(actions, "ParallelGripperCommand"):
        pytest.skip("this ROS distribution has no ParallelGripperCommand")
    action = actions.ParallelGripperCommand
    assert action.Goal.get_fields_and_field_types() == {"command": "sensor_msgs/JointState"}
    assert list(action.Result.get_fields_and_field_types()) == ["state", "stalled", "reached_goal"]
    assert action.Feedback.get_fields_and_field_types() == {"state": "sensor_msgs/JointState"}
