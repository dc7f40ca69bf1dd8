"""The waypoint follower and the docking server end a cancelled goal before their own drive ends.

Navigation2 aborts a goal that reaches it in between.
"""

import pytest
from nav2_msgs import action
from rclpy.action import ActionClient

from support.scripted import NEVER
from support.waiting import wait_until

FOLLOW = ("FollowWaypoints", "follow_waypoints", '<FollowWaypoints goals="1;0;0"/>')
DOCK = ("DockRobot", "dock_robot", '<DockRobot dock_id="home"/>')
PLAIN = (*FOLLOW[:2], '<SendGoal action="follow_waypoints" type="nav2_msgs/FollowWaypoints"/>')
DRIVE = '<NavigateToPose goal="2;0;0"/>'


@pytest.fixture
def halt_in_mid_drive(mission, robot, operator, navigation):
    def halt(type_name, name, leaf, **config):
        if not hasattr(action, type_name):
            pytest.skip("Humble has no docking types")
        server = robot.action(getattr(action, type_name), name)
        client = robot.call(ActionClient, robot.node, action.NavigateToPose, "navigate_to_pose")
        wait_until(client.server_is_ready)
        navigation.defaults["brakes_for"] = NEVER
        sending = robot.call(client.send_goal_async, action.NavigateToPose.Goal())
        wait_until(sending.done)
        mission(f'<OnEvent event="halt" mode="transfer">{leaf}{DRIVE}</OnEvent>', **config)
        server.saw("accepted", 1)
        robot.call(sending.result().cancel_goal_async)
        navigation.saw("cancel", 1)
        operator.fire("halt")
        server.saw("end", 1)

    return halt


@pytest.mark.parametrize("server", [FOLLOW, DOCK, PLAIN], ids=["follower", "docking", "plain"])
def test_the_next_goal_waits_for_the_servers_own_drive(
    halt_in_mid_drive, navigation, operator, server
):
    halt_in_mid_drive(*server, timeouts={"cancel": 120})
    held = f"the halted goal of '/{server[1]}'"
    operator.status(lambda s: any(held in leaf["message"] for leaf in s.get("running", ())))
    assert len(navigation.goals) == 1
    navigation.goal(1).brakes_for = 0
    assert navigation.saw("accepted", 2).x == 2


def test_a_drive_that_is_stuck_does_not_fail_the_next_leaf(halt_in_mid_drive, navigation):
    halt_in_mid_drive(*FOLLOW, timeouts={"cancel": 4})
    assert navigation.saw("accepted", 2).x == 2
