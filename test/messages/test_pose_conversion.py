"""A pose keeps its frame, its stamp and its depth on the way through ports and fields."""

import copy
import pickle

import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose, PoseArray, PoseStamped
from rclpy.serialization import deserialize_message, serialize_message

from bt_mission.engine.codec import Codec
from bt_mission.messages.conversion import to_message
from bt_mission.messages.poses import Pose3D
from bt_mission.messages.storing import MESSAGES
from bt_mission.ros.leaves.base import read_field
from support.frames import OPTICAL, detection, transform

SEEN = detection(OPTICAL, z=2, stamp=Time(sec=7))


def test_a_field_remembers_its_header_and_is_still_a_pose():
    pose, codec = (
        read_field(PoseArray(header=SEEN.header, poses=[SEEN.pose]), "poses.0"),
        Codec([MESSAGES]),
    )
    copies = copy.deepcopy(pose), pickle.loads(pickle.dumps(pose)), codec.decode(codec.encode(pose))
    for each in (pose, *copies):
        assert Pose3D.of(each) == Pose3D((0, 0, 2), (0, 0, 0, 1), OPTICAL, 7 * 10**9)
        assert to_message(each, PoseStamped) == SEEN
        assert SEEN.pose == each == deserialize_message(serialize_message(each), Pose)
        assert repr(each) == repr(SEEN.pose)


def test_a_point_that_becomes_a_stamped_pose_keeps_its_depth_and_stamp():
    point = detection(OPTICAL, z=2, stamp=Time(sec=7), orientation=None)
    assert to_message(point, PoseStamped) == SEEN


@pytest.mark.parametrize("pose", [SEEN, read_field(SEEN, "pose")])
def test_a_header_cannot_relabel_a_pose(pose):
    refusal = f"it is in the frame '{OPTICAL}', but the header says 'map'"
    with pytest.raises(ValueError, match=refusal):
        to_message({"pose": pose, "header.frame_id": "map"}, PoseStamped)
    with pytest.raises(ValueError, match=refusal):
        to_message({"header.frame_id": "map", "poses": [pose]}, PoseArray)
    assert to_message({"pose": pose, "header": SEEN.header}, PoseStamped) == SEEN


def test_a_frame_that_a_bare_pose_cannot_carry_is_reported(caplog):
    to_message(detection("map", 1), Pose)
    assert not caplog.text
    assert to_message(detection("wrist", z=2), Pose).position.z == 2
    assert "A pose in the frame 'wrist' is used as a geometry_msgs/Pose" in caplog.text


def test_an_optical_frames_depth_becomes_distance_along_the_floor():
    camera = Pose3D.of_transform(transform("map", OPTICAL, (1, 0, 0.3), (-0.5, 0.5, -0.5, 0.5)))
    seen = Pose3D.of(detection(OPTICAL, x=0.5, z=2)).seen_from(camera)
    assert (seen.frame, seen.position) == ("map", pytest.approx((3, -0.5, 0.3)))
    assert not camera.is_level
    upright = Pose3D.of(detection("map", orientation=(0, 1, 0, 1)))
    assert upright.heading is None
