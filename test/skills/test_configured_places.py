"""Places as ROS's tools print and save them."""

import math

import pytest
from geometry_msgs.msg import PoseStamped

from bt_mission.config.schema import Item, kind_of
from bt_mission.config.skills import Places
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import ConfigError
from bt_mission.messages.conversion import to_message
from bt_mission.messages.poses import Pose2D

POSE = "{position: {x: 2.5, y: -1.25, z: 0.3}, orientation: {x: 0.0, y: 0.0, z: 0.7071, w: 0.7071}}"
HEADER = "header: {stamp: {sec: 17, nanosec: 5}, frame_id: odom}"
NORTH = math.pi / 2


@pytest.fixture
def place(tmp_path):
    def read(text):
        (tmp_path / "places.yaml").write_text(f"door: {text}")
        return kind_of(Places).read(Item(read_yaml(tmp_path / "places.yaml"), "places"))["door"]

    return read


@pytest.mark.parametrize(
    ("text", "yaw", "frame"),
    [
        ("{pose: [2.5, -1.25, 0.3], orientation: [0.7071, 0, 0, 0.7071]}", NORTH, ""),
        ("{pose: [2.5, -1.25, 0], orientation: [6.1e-17, 0, 0, 1]}", math.pi, ""),
        (POSE, NORTH, ""),
        (f"{{{HEADER}, pose: {POSE}}}", NORTH, "odom"),
        (f"{{{HEADER}, pose: {{pose: {POSE}, covariance: [0.25, 0.0]}}}}", NORTH, "odom"),
        (f"{{{HEADER}, child_frame_id: base, pose: {{pose: {POSE}}}, twist: {{}}}}", NORTH, "odom"),
        (f"{{{HEADER}, point: {{x: 2.5, y: -1.25, z: 0.002}}}}", 0, "odom"),
        ("{position: {x: 2.5, y: -1.25}, orientation: {z: -2, w: 2}}", -NORTH, ""),
    ],
)
def test_a_place_with_a_quaternion_is_read(place, text, yaw, frame):
    assert place(text) == (2.5, -1.25, pytest.approx(yaw), frame)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("{pose: [1, 2, 0.3]}", "'pose' needs an 'orientation'"),
        ("{pose: [1, 2], orientation: [1, 0, 0, 0]}", "'pose' must be the numbers x, y, z"),
        ("{pose: [1, 2, 0], orientation: [0, 0, 0.7, 0.7]}", "its order is w, x, y, z"),
        ("{pose: [1, 2, 0], orientation: [0, 0, 0, 0]}", "no heading on the floor"),
        ("{position: [1, 2, 0], orientation: [0, 0, 0, 1]}", "with the keys x, y, z and w"),
        ("{position: {x: 1, y: 2}, orientaton: {w: 1}}", "Did you mean 'orientation'"),
        ("{position: {x: 1, y: .nan}, orientation: {w: 1}}", "is not finite"),
        (f"{{header: {{frame_id: camera_optical_frame}}, pose: {POSE}}}", "lies on the floor"),
    ],
)
def test_what_could_be_misread_is_refused(place, text, problem):
    with pytest.raises(ConfigError, match=problem):
        place(text)


def test_a_saved_waypoint_also_fills_a_message():
    message = to_message({"pose": [1, 2, 0], "orientation": [1, 0, 0, 1]}, PoseStamped)
    assert Pose2D.of(message) == (1, 2, pytest.approx(NORTH), "map")
