"""TF's arithmetic, against rotation matrices and values that are worked out by hand."""

import math
import random

import numpy as np
import pytest
from builtin_interfaces.msg import Time

from bt_mission.ros.transport.transforms import FrameTree
from support.frames import transform

SECOND = 10**9


def planar(parent, child, x, yaw, seconds=0):
    message = transform(parent, child, (x, 0, 0), (0, 0, math.sin(yaw / 2), math.cos(yaw / 2)))
    message.header.stamp = Time(sec=seconds)
    return message


def tree_of(*transforms):
    frames = FrameTree()
    for each in transforms:
        frames.add(each, is_static=False)
    return frames


def matrix(position, quaternion):
    x, y, z, w = np.array(quaternion) / np.linalg.norm(quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    result = np.eye(4)
    result[:3, :3] += 2 * w * cross + 2 * cross @ cross
    result[:3, 3] = position
    return result


def test_any_frame_is_found_in_any_other():
    chance, frames, in_root = random.Random(1), FrameTree(), {"f0": np.eye(4)}
    for number in range(1, 12):
        parent, child = chance.choice(list(in_root)), f"f{number}"
        position, rotation = ([chance.uniform(-1, 1) for _ in range(n)] for n in (3, 4))
        frames.add(transform(parent, child, position, rotation), is_static=True)
        in_root[child] = in_root[parent] @ matrix(position, rotation)
    for target in in_root:
        for source in in_root:
            pose = frames.at(target, source, 5 * SECOND)
            expected = np.linalg.inv(in_root[target]) @ in_root[source]
            assert pose.frame == target
            assert np.allclose(matrix(pose.position, pose.orientation), expected)


def test_a_stamp_between_two_transforms_takes_the_shorter_turn():
    frames = tree_of(planar("map", "base", 4, -3, 11), planar("map", "base", 0, 3, 10))
    pose = frames.at("map", "base", 10 * SECOND + SECOND // 4)
    assert pose.position == pytest.approx((1, 0, 0))
    assert pose.heading == pytest.approx(3 + (math.tau - 6) / 4)


def test_the_latest_is_as_old_as_its_oldest_link_and_follows_a_restart():
    frames = tree_of(planar("map", "odom", 1, 0, 50), planar("odom", "base", 2, 0, 60))
    assert frames.at("map", "base", 0)[::3] == ((3, 0, 0), 50 * SECOND)
    frames.add(planar("odom", "base", 5, 0, 1), is_static=False)
    assert frames.at("map", "base", 0)[::3] == ((6, 0, 0), SECOND)


@pytest.mark.parametrize(
    ("source", "seconds", "cause"),
    [
        ("base", 15, "extrapolation into the past"),
        ("base", 51, "extrapolation into the future"),
        ("broken", 0, "the frame 'broken' does not exist"),
        ("hand", 0, "separate trees, of 'arm' and 'map'"),
        ("hen", 0, "a loop through 'hen'"),
    ],
)
def test_what_cannot_be_known_says_why(source, seconds, cause):
    frames = tree_of(
        *(planar("map", "base", 0, 0, stamp) for stamp in (10, 30, 50)),
        planar("map", "broken", math.nan, 0),
        planar("arm", "hand", 0, 0),
        planar("hen", "egg", 0, 0),
        planar("egg", "hen", 0, 0),
    )
    with pytest.raises(LookupError, match=cause):
        frames.at("map", source, seconds * SECOND)
