"""Navigation2's leaves and MoveJoints against scripted servers."""

import math

import pytest
from control_msgs.action import FollowJointTrajectory
from nav2_msgs import action, msg
from nav2_msgs.srv import ClearEntireCostmap
from rclpy.action import ActionClient

from support.operating import tree_text
from support.waiting import wait_until

PLACES = {"a": [1, 0, 0], "b": [2, 0, 0], "c": [3, 0, 0], "d": [4, 0, 0]}
HAS_CODES = hasattr(action.Spin.Result(), "error_code")
needs_codes = pytest.mark.skipif(not HAS_CODES, reason="Humble's results have no error codes")
ARM = {"postures": {"home": {"shoulder": 0.5, "elbow": -1}}}


def xs(goal):
    poses = goal.request.poses
    return [stamped.pose.position.x for stamped in getattr(poses, "goals", poses)]


def missed(index):
    if (
        "WaypointStatus"
        in action.FollowWaypoints.Result.get_fields_and_field_types()["missed_waypoints"]
    ):
        return msg.WaypointStatus(waypoint_index=index, error_code=208)
    return msg.MissedWaypoint(index=index, error_code=208) if HAS_CODES else index


def report(robot, operator, goal, text, feedback):
    """Repeat the feedback until the mission shows that it has it."""

    def is_shown():
        robot.call(goal.handle.publish_feedback, feedback)
        return operator.statuses and text in str(operator.statuses[-1])

    wait_until(is_shown, what=lambda: f"{text!r} in {operator.statuses[-1:]}")


def test_ports_fill_the_goals(mission, robot, navigation):
    navigation.defaults["runs_for"] = 0
    spin = robot.action(action.Spin, "turn", runs_for=0)
    back_up = robot.action(action.BackUp, "backup", runs_for=0)
    ahead = robot.action(action.DriveOnHeading, "drive_on_heading", runs_for=0)
    through = robot.action(action.NavigateThroughPoses, "navigate_through_poses", runs_for=0)
    clear = robot.service(ClearEntireCostmap, "clear")
    process = mission(
        """<Sequence>
          <Spin spin_dist="-2" server_name="turn" server_timeout="20" is_recovery="false"/>
          <BackUp backup_dist="0.5" backup_speed="0.25" time_allowance="3"/>
          <DriveOnHeading/>
          <NavigateToPose goal="b" behavior_tree="slow.xml"/>
          <NavigateToPose goal="0;odom;5;6;0;0;0;1;0"/>
          <NavigateThroughPoses goals="a, 7;0;0, c"/>
          <NavigateThroughPoses goals="{route}"/>
          <ClearEntireCostmap service_name="clear"/>
        </Sequence>""",
        places=PLACES,
        blackboard={"route": ["d", [8, 0]]},
    )
    assert process.wait() == 0, process
    assert spin.goal(1).request.target_yaw == -2
    request = back_up.goal(1).request
    assert (request.target.x, request.speed, request.time_allowance.sec) == (0.5, 0.25, 3)
    assert ahead.goal(1).request.speed == pytest.approx(0.025)
    assert (navigation.goal(1).x, navigation.goal(1).request.behavior_tree) == (2, "slow.xml")
    stamped = navigation.goal(2).request.pose
    assert (stamped.header.frame_id, stamped.pose.position.y) == ("odom", 6)
    assert stamped.pose.orientation.z == pytest.approx(1)
    assert [xs(goal) for goal in through.goals] == [[1, 7, 3], [4, 8]]
    assert len(clear.requests) == 1


@needs_codes
def test_a_bare_code_is_named_and_written_to_the_ports(mission, navigation):
    navigation.defaults.update(runs_for=0, ending="abort", result={"error_code": 208})
    process = mission(
        """<Fallback>
          <NavigateToPose goal="1;2" error_code_id="{code}" error_msg="{why}"/>
          <Inverter><SaySomething message="{why}"/></Inverter>
          <ApproachObject target="1;2" _failureIf="code != 208"/>
        </Fallback>"""
    )
    assert process.wait() == 1
    assert process.stdout.endswith("aborted the goal (error_code 208): NO_VALID_PATH\n")
    assert len(navigation.goals) == 2


def test_a_value_is_sent_or_refused_but_never_dropped(mission, robot):
    spin = robot.action(action.Spin, "spin", runs_for=0)
    process = mission('<Spin disable_collision_checks="true"/>')
    if hasattr(action.Spin.Goal(), "disable_collision_checks"):
        assert process.wait() == 0 and spin.goal(1).request.disable_collision_checks
    else:
        assert process.wait() == 2 and "cannot be honoured" in process.output


def test_after_a_pause_only_the_rest_of_a_turn_is_asked(mission, robot, operator):
    spin = robot.action(action.Spin, "spin")
    mission('<Repeat num_cycles="2"><Spin spin_dist="-3"/></Repeat>')
    feedback = action.Spin.Feedback(angular_distance_traveled=-1.0)
    report(robot, operator, spin.saw("accepted", 1), "1.00 of 3.00", feedback)
    operator.do("pause")
    spin.saw("end", 1)
    operator.do("resume")
    assert spin.goal(2).request.target_yaw == -2
    spin.goal(2).end()
    assert spin.goal(3).request.target_yaw == -3


def test_a_route_goes_on_after_a_crash(mission, robot, operator):
    through = robot.action(action.NavigateThroughPoses, "navigate_through_poses")
    tree, journal = '<NavigateThroughPoses goals="a;b;c"/>', ("--journal", "run.db")
    process = mission(tree, *journal, places=PLACES)
    feedback = action.NavigateThroughPoses.Feedback(number_of_poses_remaining=2)
    report(robot, operator, through.saw("accepted", 1), "pose 2 of 3", feedback)
    operator.do("pause")
    through.saw("end", 1)
    process.popen.kill()
    process.wait()
    process = mission(tree, *journal, "--resume", places=PLACES)
    assert xs(through.goal(2)) == [2, 3]
    through.goal(2).end()
    assert process.wait() == 0


@pytest.mark.parametrize(
    ("route", "left", "distance", "at", "later_goals"),
    [
        ([1, 6, 7, 3], 3, 12.0, None, [[6, 7], [3]]),
        # A round trip, whose start is also the nearest point to the end of its path.
        ([5, 9, 0], 3, 0.0, 0.0, [[5, 9], [0]]),
        # Navigation2 is late in striking off the poses that the robot has passed.
        ([1, 6, 7], 2, 0.2, None, []),
        ([1, 2, 9], 2, 7.0, 2.1, []),
    ],
)
def test_a_route_that_ends_early_is_driven_to_its_end(
    mission, robot, operator, route, left, distance, at, later_goals
):
    through = robot.action(action.NavigateThroughPoses, "navigate_through_poses")
    process = mission(f'<NavigateThroughPoses goals="{", ".join(f"{x};0" for x in route)}"/>')
    feedback = action.NavigateThroughPoses.Feedback(
        number_of_poses_remaining=left, distance_remaining=distance
    )
    if at is not None:
        feedback.current_pose.header.frame_id, feedback.current_pose.pose.position.x = "map", at
    report(robot, operator, through.saw("accepted", 1), f" of {len(route)}", feedback)
    through.defaults["runs_for"] = 0
    through.goal(1).end()
    assert process.wait() == 0
    assert [xs(goal) for goal in through.goals] == [route, *later_goals]


def test_a_missed_waypoint_is_named_by_its_place_in_the_whole_route(mission, robot, operator):
    follower = robot.action(action.FollowWaypoints, "follow_waypoints")
    process = mission('<FollowWaypoints goals="a;b;c;d"/>', places=PLACES)
    feedback = action.FollowWaypoints.Feedback(current_waypoint=1)
    report(robot, operator, follower.saw("accepted", 1), "waypoint 2 of 4", feedback)
    operator.do("pause")
    follower.saw("end", 1)
    operator.do("resume")
    assert xs(follower.goal(2)) == [2, 3, 4]
    follower.goal(2).end(missed_waypoints=[missed(1)])
    assert process.wait() == 1
    assert "missed waypoint 3 of 4, 'c'" in process.output
    assert ("NO_VALID_PATH" in process.output) == HAS_CODES


def test_a_pause_does_not_hide_a_missed_waypoint(mission, robot, operator, navigation):
    follower = robot.action(action.FollowWaypoints, "follow_waypoints")
    client = robot.call(ActionClient, robot.node, action.NavigateToPose, "navigate_to_pose")
    mission('<FollowWaypoints goals="a;b;c;d"/>', places=PLACES)
    goal = follower.saw("accepted", 1)
    wait_until(lambda: robot.node.count_subscribers("/navigate_to_pose/_action/status") == 3)
    wait_until(client.server_is_ready)
    robot.call(client.send_goal_async, action.NavigateToPose.Goal())
    navigation.saw("accepted", 1)
    at = action.FollowWaypoints.Feedback
    report(robot, operator, goal, "waypoint 2 of 4", at(current_waypoint=1))
    navigation.goal(1).end("abort")
    navigation.saw("end", 1)
    report(robot, operator, goal, "waypoint 4 of 4, after a miss", at(current_waypoint=3))
    operator.do("pause")
    follower.saw("end", 1)
    operator.do("resume")
    assert 2 in xs(follower.goal(2))


@pytest.mark.parametrize(("code", "problem"), [(0, ""), (-5, "GOAL_TOLERANCE_VIOLATED")])
def test_move_joints(mission, robot, code, problem):
    name = "joint_trajectory_controller/follow_joint_trajectory"
    arm = robot.action(FollowJointTrajectory, name, runs_for=0, result={"error_code": code})
    process = mission('<MoveJoints posture="home" duration="1.5"/>', arm=ARM)
    assert process.wait() == bool(problem) and problem in process.output
    trajectory = arm.goal(1).request.trajectory
    (point,) = trajectory.points
    assert (
        dict(zip(trajectory.joint_names, point.positions, strict=True)) == ARM["postures"]["home"]
    )
    assert math.isclose(point.time_from_start.sec + point.time_from_start.nanosec / 1e9, 1.5)


def test_a_blocked_arm_fails_whether_or_not_the_controller_checks(mission, robot, operator):
    arm = robot.action(FollowJointTrajectory, "arm")
    leaf = '<MoveJoints posture="home" server_name="arm"/>'
    config = {**ARM, "joint_tolerances": {"elbow": 0.01}}
    process = mission(f'<Repeat num_cycles="2">{leaf}</Repeat>', arm=config)
    request = arm.goal(1).request
    tolerances = {each.name: each.position for each in request.goal_tolerance}
    assert tolerances == {"shoulder": 0.05, "elbow": 0.01}
    assert request.goal_time_tolerance.sec == 3

    feedback = FollowJointTrajectory.Feedback(joint_names=["shoulder", "elbow"])
    feedback.desired.positions = [0.5, -1.0]
    for number, actual in enumerate([[0.56 + math.tau, -1.0], [0.5, -0.4]], 1):
        goal, feedback.actual.positions = arm.saw("accepted", number), actual
        for _ in range(2):
            robot.call(goal.handle.publish_feedback, feedback)
            operator.after_ticks(1)
        goal.end()
    assert process.wait() == 1
    assert "the joint 'elbow' stopped at -0.400, not at -1" in process.output


def test_an_unknown_posture_is_refused_at_load(mission):
    process = mission('<MoveJoints posture="hom"/>', arm=ARM)
    assert process.wait() == 2 and "Did you mean 'home'?" in process.output


def test_only_the_leaf_whose_type_is_missing_is_refused(mission, navigation, tmp_path):
    """As on Humble, whose nav2_msgs has no docking."""
    navigation.defaults["runs_for"] = 0
    (tmp_path / "older.py").write_text(
        "import nav2_msgs.action\n"
        "def register(factory): vars(nav2_msgs.action).pop('DockRobot', None)\n"
    )
    assert mission('<NavigateToPose goal="1;2"/>', plugins=["older.py"]).wait() == 0
    process = mission('<DockRobot dock_id="home"/>', plugins=["older.py"])
    assert process.wait() == 2 and "nav2_msgs has no action 'DockRobot'" in process.output


def test_serve_refuses_a_mission_whose_package_is_missing(spawn, tmp_path):
    (tmp_path / "lift.xml").write_text(tree_text('<SendGoal action="lift" type="lift_msgs/Lift"/>'))
    process = spawn("bt-mission", "serve", "lift.xml", "--state", "state", cwd=tmp_path)
    assert process.wait() == 2
    assert "lift.xml:2: SendGoal: type 'lift_msgs/Lift' is not installed" in process.output
