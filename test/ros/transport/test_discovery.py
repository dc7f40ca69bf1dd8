"""A process that has just started may not have found a server that is there."""

import time

import pytest
from nav2_msgs.action import NavigateToPose

from bt_mission.config.general import Config
from bt_mission.ros.transport.connections import Connections


@pytest.mark.parametrize(("missing_for", "lost"), [(1.1, False), (3.5, True)])
def test_a_left_goals_server_is_lost_only_once_discovery_has_had_its_time(robot, missing_for, lost):
    def judge():
        connections = Connections(robot.node, Config(), lambda: None, lambda: None)
        tracker = connections.action(NavigateToPose, "navigate_to_pose")
        tracker.adopt(bytes(16), accepted=True, age=0)
        tracker.poll(time.monotonic() - missing_for)
        return tracker.lost

    assert robot.call(judge) is lost
