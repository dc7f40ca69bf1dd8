"""Each kind of drive brings an interrupted step back, and a move by anyone else is noticed."""

import pytest
from geometry_msgs.msg import Twist
from nav2_msgs.action import DockRobot, FollowWaypoints, NavigateThroughPoses, NavigateToPose
from nav2_msgs.action import UndockRobot as Undock
from nav_msgs.msg import Odometry
from std_srvs.srv import SetBool

from bt_mission import Action, Factory, TreeError
from bt_mission.factory import read_config
from bt_mission.ros.leaves.motions import last_pose
from support.frames import Broadcaster
from support.trees import document
from support.waiting import wait_until

WAIT = '<WaitForEvent name="wait" event="go"/>'
ESTIMATE = "geometry_msgs/PoseWithCovarianceStamped"
PLACES = {"a": [1, 0], "b": [2, 0], "far": [9, 0]}


def interrupted(drive, errand='<ApproachObject target="far"/>'):
    return f'<OnEvent event="away"><Sequence>{drive}{WAIT}</Sequence>{errand}</OnEvent>'


def interrupt(operator, navigation):
    operator.running("wait")
    operator.fire("away")
    wait_until(lambda: any(goal.x == 9 for goal in navigation.goals))


GENERIC = (
    '<Script code="x := 2"/><SendGoal action="own" type="nav2_msgs/NavigateToPose" '
    'goal="pose: {pose: {position: {x: {x}}}}, behavior_tree: slow.xml" _onSuccess="x := 5"/>'
)


@pytest.mark.parametrize(
    ("kind", "drive"),
    [
        (NavigateToPose, '<NavigateToPose goal="b" server_name="own" behavior_tree="slow.xml"/>'),
        (
            NavigateThroughPoses,
            '<NavigateThroughPoses goals="a,b" server_name="own" behavior_tree="slow.xml"/>',
        ),
        (NavigateToPose, GENERIC),
    ],
)
def test_the_way_back_takes_the_drives_server_and_tree(
    mission, robot, operator, navigation, kind, drive
):
    navigation.defaults["runs_for"] = 0
    own = robot.action(kind, "own", runs_for=0)
    mission(interrupted(drive), places=PLACES)
    interrupt(operator, navigation)
    back = own.goal(2).request
    assert (last_pose(back).x, back.behavior_tree) == (2, "slow.xml")
    if kind is NavigateThroughPoses:
        assert len(getattr(back.poses, "goals", back.poses)) == 1


def test_the_way_back_to_a_last_waypoint_is_a_plain_drive(mission, robot, operator, navigation):
    navigation.defaults["runs_for"] = 0
    follower = robot.action(FollowWaypoints, "follow_waypoints", runs_for=0)
    mission(interrupted('<FollowWaypoints goals="a,b"/>'), places=PLACES)
    interrupt(operator, navigation)
    assert navigation.goal(2).x == 2 and len(follower.goals) == 1


def test_the_way_back_to_a_dock_docks_again(mission, robot, operator, navigation):
    navigation.defaults["runs_for"] = 0
    dock = robot.action(DockRobot, "dock_robot", runs_for=0)
    undock = robot.action(Undock, "undock_robot", runs_for=0)
    body = interrupted('<DockRobot dock_id="belt"/>')
    run = mission(f'<Sequence>{body}<ApproachObject target="a"/></Sequence>', places=PLACES)
    interrupt(operator, navigation)
    assert dock.saw("end", 2).request.dock_id == "belt"
    operator.after_ticks(3)
    operator.fire("go")
    assert run.wait() == 0
    assert [goal.x for goal in navigation.goals] == [9, 1] and len(undock.goals) == 2


def test_a_generic_drive_undocks_first(mission, robot, navigation):
    robot.action(DockRobot, "dock_robot", runs_for=0)
    undock = robot.action(Undock, "undock_robot")
    drive = '<SendGoal action="navigate_to_pose" type="nav2_msgs/action/NavigateToPose"/>'
    mission(f'<Sequence><DockRobot dock_id="belt"/>{drive}</Sequence>')
    undocking = undock.goal(1)
    assert navigation.goals == []
    undocking.end()
    navigation.goal(1)


@pytest.mark.parametrize("source", ["tf", "odom"])
def test_a_move_by_someone_else_fails_the_step(mission, robot, operator, navigation, source):
    odometry = Odometry()
    odometry.header.frame_id = "odom"
    if source == "tf":
        tf = Broadcaster(robot, pose=(1, 0, 0))
    else:
        odometry.pose.pose.position.x = 1.0
        robot.stream("odom", odometry)
    run = mission(f'<Sequence><ApproachObject target="a"/>{WAIT}</Sequence>', places=PLACES)
    navigation.goal(1)
    operator.after_ticks(30)
    navigation.goal(1).end()
    operator.running("wait")
    odometry.pose.pose.position.x = 1.6
    if source == "tf":
        tf.pose = (1.6, 0, 0)
    assert run.wait() == 1
    assert "the robot was moved from 'a' (1.00, 0.00) to (1.60, 0.00)" in run.output


@pytest.mark.parametrize("leaf", ["OpenGripper", "Lower"])
def test_a_move_is_noticed_while_a_service_lets_go(mission, robot, operator, navigation, leaf):
    tf = Broadcaster(robot, pose=(1, 0, 0))
    vacuum = robot.service(SetBool, "vacuum", success=True, answering=False)
    lower = {"service": "vacuum", "type": "std_srvs/srv/SetBool", "releases": "gripper"}
    run = mission(
        f'<Sequence><ApproachObject target="a"/><{leaf}/></Sequence>',
        places=PLACES,
        gripper={"interface": "set_bool", "service": "vacuum"},
        leaves={"Lower": lower},
    )
    navigation.goal(1)
    operator.after_ticks(10)
    navigation.goal(1).end()
    wait_until(lambda: vacuum.requests)
    tf.pose = (1.6, 0, 0)
    run.wait_for_line("the robot was moved from 'a' (1.00, 0.00) to (1.60, 0.00)")


def test_the_way_back_after_a_skipped_drive_leads_to_where_the_robot_stood(
    mission, robot, operator, navigation
):
    navigation.defaults["runs_for"] = 0
    Broadcaster(robot, pose=(2.2, 0, 0))
    mission(interrupted('<ApproachObject target="b" _skipIf="true"/>'), places=PLACES)
    operator.after_ticks(30)
    interrupt(operator, navigation)
    assert navigation.goal(2).x == pytest.approx(2.2)


def test_a_move_just_before_the_drives_result_is_noticed(mission, robot, operator, navigation):
    tf = Broadcaster(robot, pose=(0, 0, 0))
    run = mission(f'<Sequence><ApproachObject target="a"/>{WAIT}</Sequence>', places=PLACES)
    navigation.goal(1)
    for pose in ((0, 0, 0), (1, 0, 0), (1, 1, 0)):
        tf.pose = pose
        operator.after_ticks(10)
    navigation.goal(1).end()
    assert run.wait() == 1
    assert "the robot was moved from 'a' (1.00, 0.00) to (1.00, 1.00)" in run.output


def test_a_published_velocity_is_no_move_by_someone_else(mission, robot, operator, navigation):
    navigation.defaults["runs_for"] = 0
    tf = Broadcaster(robot, pose=(1, 0, 0))
    robot.collect(Twist, "cmd_vel")
    creep = '<Publish topic="cmd_vel" type="geometry_msgs/msg/Twist" message="linear: {x: 0.2}"/>'
    run = mission(f'<Sequence><ApproachObject target="a"/>{creep}{WAIT}</Sequence>', places=PLACES)
    operator.running("wait")
    tf.pose = (3, 0, 0)
    operator.after_ticks(5)
    operator.fire("go")
    assert run.wait() == 0


def motion_of(factory, leaf):
    node = factory.create_tree_from_text(document(leaf)).root
    return node.bt_motion_with(node.bt_attributes)


@pytest.mark.parametrize(
    ("leaf", "motion"),
    [
        ('<SendGoal action="a" type="nav2_msgs/action/Spin"/>', "relative"),
        ('<SendGoal action="a" type="nav2_msgs/action/FollowWaypoints"/>', "to_pose"),
        ('<SendGoal action="a" type="{kind}"/>', ""),
        ('<Publish topic="v" type="geometry_msgs/Twist" message="linear: {x: {v}}"/>', "untracked"),
        ('<Publish topic="v" type="geometry_msgs/Twist" message="linear: {x: 0.0}"/>', ""),
        ('<Publish topic="goal_pose" type="geometry_msgs/PoseStamped"/>', "untracked"),
        (f'<Publish topic="initialpose" type="{ESTIMATE}"/>', "untracked"),
        ('<Publish topic="seen" type="geometry_msgs/PoseStamped"/>', ""),
        ('<WaitForMessage topic="button" type="std_msgs/Empty" max_age="0"/>', "none"),
    ],
)
def test_a_generic_leaf_moves_as_its_type_says(leaf, motion):
    assert motion_of(Factory(), leaf) == motion


def test_declared_leaves_say_it_in_the_configuration(tmp_path):
    (tmp_path / "robot.yaml").write_text(
        "leaves:\n"
        "  Go: {action: go, type: nav2_msgs/action/NavigateToPose}\n"
        "  Lift: {service: up, type: std_srvs/srv/Trigger, motion: none, takes: lift}\n"
    )
    factory = Factory()
    read_config(tmp_path / "robot.yaml", factory)
    assert (motion_of(factory, "<Go/>"), motion_of(factory, "<Lift/>")) == ("to_pose", "none")
    assert factory.nodes["Lift"].bt_takes == "lift"


def test_a_plugins_functions_drive_back_and_carry():
    log, factory = [], Factory()
    factory.register("Go", lambda to: log.append(to), motion="to_pose")
    factory.register("Lift", lambda: log.append("lift"), takes="lift")
    tree = factory.create_tree_from_text(
        document(interrupted('<Go to="a"/><Lift/>', errand='<Go to="far"/>'))
    )
    tree.tick()
    tree.fire("away")
    tree.tick()
    tree.tick()
    assert log == ["a", "lift", "far", "a"]
    assert list(map(str, tree.robot.loads)) == ["a load from 'a' on its lift"]


@pytest.mark.parametrize(
    ("declared", "problem"),
    [
        ({"motion": "drive"}, "must be one of: to_pose, errand"),
        ({"takes": True}, 'must name the holder: takes="lift"'),
        ({"takes": "lift", "releases": "lift"}, "cannot both"),
    ],
)
def test_a_wrong_declaration_is_refused(declared, problem):
    class Work(Action):
        def on_start(self):
            return True

    with pytest.raises(TreeError, match=problem):
        Factory().register("Work", Work, **declared)
