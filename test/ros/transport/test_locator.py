"""The robot's pose, for an owner that does nothing but ask for it."""

import pytest
from nav_msgs.msg import Odometry

from bt_mission.ros.transport.locator import Locator
from bt_mission.ros.transport.transforms import Transforms
from support.frames import Broadcaster
from support.waiting import wait_until


@pytest.mark.parametrize("source", ["tf", "odom"])
def test_a_source_that_comes_late_is_found_without_polls(robot, source):
    locator = Locator(robot.node, Transforms(robot.node))

    def pose():
        return robot.call(locator.pose, "map", "base_link", 5.0)

    assert pose() is None
    if source == "tf":
        Broadcaster(robot, pose=(3, 0, 0))
    else:
        odometry = Odometry()
        odometry.header.frame_id, odometry.pose.pose.position.x = "odom", 3.0
        robot.stream("odom", odometry)
    wait_until(pose)
    assert pose().position[0] == 3
