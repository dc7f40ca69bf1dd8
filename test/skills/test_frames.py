"""Targets in other frames, and the leaves that ask TF."""

import math
import signal

import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav2_msgs.action import NavigateToPose
from nav_msgs.msg import Odometry
from rclpy.duration import Duration
from rosgraph_msgs.msg import Clock

from support.frames import OPTICAL, Broadcaster, detection, goal_pose
from support.operating import LATCHED
from support.waiting import wait_until

NORTH = math.pi / 2
APPROACH = '<ApproachObject target="{cup}" stand_off="0.5"/>'


def bridged(robot, fields=(), **messages):
    """The configuration's `bridge`, for messages that are latched on topics of their names."""
    routes = []
    for key, message in messages.items():
        robot.publisher(type(message), key, LATCHED).publish(message)
        kind = f"{type(message).__module__.split('.')[0]}/{type(message).__name__}"
        routes.append({"topic": key, "type": kind, "key": key, "required": True})
        routes[-1] |= {"field": fields[key]} if key in fields else {}
    return {"from_topics": routes}


def steps(*leaves):
    return f"<Sequence>{''.join(leaves)}</Sequence>"


def in_turn(*leaves):
    return steps(*(f"<ForceSuccess>{leaf}</ForceSuccess>" for leaf in leaves))


def reasons_of(operator):
    reasons = operator.state("succeeded", "failed")["reasons"]
    return [reasons[node] for node in sorted(reasons, key=int) if reasons[node]]


def moved(tf, pose):
    tf.pose, sent = pose, tf.sent
    wait_until(lambda: tf.sent > sent + 5)


def test_without_tf_another_frame_is_refused_by_name(mission, robot, navigation, operator):
    navigation.defaults["runs_for"] = 0
    seen = detection(OPTICAL, z=2)
    on_map = detection("map", 3, 1, orientation=None)
    process = mission(
        in_turn(
            APPROACH,
            '<ApproachObject target="bare"/>',
            '<Recharge dock="cup"/>',
            steps(
                '<WaitForMessage topic="cup" type="geometry_msgs/PoseStamped" field="pose.position"'
                ' message="{point}"/><ApproachObject target="{point}"/>'
            ),
            '<ApproachObject target="on_map" stand_off="1"/>',
            '<ApproachObject target="shelf"/>',
        ),
        stay=True,
        places={"shelf": {"x": 5, "y": 0, "frame": "odom"}},
        bridge=bridged(robot, {"bare": "pose"}, cup=seen, bare=seen, on_map=on_map),
    )
    reasons = reasons_of(operator)
    cause = "nothing has arrived on '/tf' or '/tf_static'"
    assert reasons == [f"no transform from '{OPTICAL}' to 'map': {cause}"] * 4
    assert len(navigation.goals) == 2
    assert goal_pose(navigation.goal(1)) == (2, 1, 0)
    process.wait_for_line("the target has no heading, and is approached along the x axis of 'map'")
    assert navigation.goal(2).request.pose.header.frame_id == "odom"


def located(message, frame, x):
    message.header.frame_id, message.pose.pose.position.x = frame, float(x)
    return message


def test_without_tf_the_pose_is_amcls(mission, robot, navigation, tmp_path):
    (tmp_path / "where.py").write_text(
        "from bt_mission import Tree\n"
        "from bt_mission.skills.frames import where_is_robot\n"
        "def where(tree: Tree): print('at', tuple(where_is_robot(tree)))\n"
        "def register(factory): factory.register('Where', where)\n"
    )
    navigation.defaults["runs_for"] = 0
    estimate = located(PoseWithCovarianceStamped(), "map", 2)
    robot.publisher(PoseWithCovarianceStamped, "amcl_pose", LATCHED).publish(estimate)
    robot.stream("odom", located(Odometry(), "odom", 9))
    leaves = '<GetRobotPose current_pose="{p}"/><IsNear target="2;0"/><NavigateToPose goal="{p}"/>'
    process = mission(steps(leaves, "<Where/>"), plugins=["where.py"])
    assert process.wait() == 0
    assert goal_pose(navigation.goal(1)) == (2, 0, 0)
    assert "at (2.0, 0.0, 0.0, 'map')" in process.output


def test_odometry_alone_gives_a_pose_that_is_not_taken_for_one_on_the_map(mission, robot):
    robot.stream("odom", located(Odometry(), "odom", 9))
    process = mission(
        steps(
            '<GetRobotPose current_pose="{start}"/><IsNear target="{start}"/>',
            """<ScriptCondition code="start.header.frame_id == 'odom'"/>""",
            '<IsNear name="on the map" target="9;0"/>',
        )
    )
    assert process.wait() == 1
    assert "IsNear 'on the map': no transform from 'map' to 'odom'" in process.output


def test_a_robot_that_has_lost_its_localization_has_no_pose(mission, robot, operator):
    tf = Broadcaster(robot)
    estimate = located(PoseWithCovarianceStamped(), "map", 1)
    robot.publisher(PoseWithCovarianceStamped, "amcl_pose", LATCHED).publish(estimate)
    robot.stream("odom", located(Odometry(), "odom", 1))
    wait_until_lost = "<KeepRunningUntilFailure><GetRobotPose/></KeepRunningUntilFailure>"
    later = '<WaitForEvent event="go"/><GetRobotPose/>'
    mission(steps(f"<ForceSuccess>{wait_until_lost}</ForceSuccess>", later), stay=True)
    operator.state("running")
    operator.after_heartbeats(4)
    robot.call(tf.timer.cancel)
    operator.running("WaitForEvent")
    operator.after_ticks(10)
    operator.fire("go")
    assert "the robot's pose in 'map' is unknown or stale" in operator.state("failed")["message"]


def test_every_kind_of_message_is_transformed_before_it_is_flattened(mission, robot, navigation):
    navigation.defaults["runs_for"] = 0
    Broadcaster(robot)
    ahead, left = detection(OPTICAL, z=2), detection("base_link", y=2)
    with_covariance, odometry = PoseWithCovarianceStamped(header=ahead.header), Odometry()
    with_covariance.pose.pose = odometry.pose.pose = ahead.pose
    odometry.header = ahead.header
    in_front = (1, 2.6, NORTH)
    cases = {
        "pose": (ahead, 0.5, in_front),
        "point": (detection(OPTICAL, z=2, orientation=None), 0.5, in_front),
        "zeros": (detection(OPTICAL, z=2, orientation=(0, 0, 0, 0)), 0.5, in_front),
        "with_covariance": (with_covariance, 0.5, in_front),
        "odometry": (odometry, 0.5, in_front),
        "bare": (odometry, 0.5, in_front),
        "right_up_to": (ahead, 0, (1, 3.1, NORTH)),
        "beside": (detection("base_link", y=-2), 0.5, (2.5, 1, 0)),
        "side_step": (left, 0, (-1, 1, NORTH)),
        "turned": (detection("base_link", 2, orientation=(0, 0, -1, 1)), 1, (0, 3, 0)),
        "too_close": (detection("/base_link", y=-0.2, orientation=None), 0.5, (1, 1, 0)),
        "on_map": (detection("map", 1, -2, orientation=None), 1, (1, -1, -NORTH)),
    }
    leaves = [f'<ApproachObject target="{key}" stand_off="{c[1]}"/>' for key, c in cases.items()]
    messages = {key: case[0] for key, case in cases.items()}
    process = mission(steps(*leaves), bridge=bridged(robot, {"bare": "pose.pose"}, **messages))
    assert process.wait() == 0
    assert [goal_pose(goal) for goal in navigation.goals] == [case[2] for case in cases.values()]


def test_a_target_is_taken_at_its_stamp_and_once_for_each_run(mission, robot, navigation, operator):
    tf = Broadcaster(robot, (0, 0, 0))
    cups = robot.publisher(PoseStamped, "cup")
    route = {"topic": "cup", "type": "geometry_msgs/PoseStamped", "key": "cup"}
    step = '<ApproachObject name="step" target="ahead"/>'
    bridge = bridged(robot, ahead=detection("base_link", 1))
    mission(
        steps(
            '<GetRobotPose/><ApproachObject target="cup"/>',
            f'<Repeat num_cycles="2">{step}</Repeat>',
        ),
        bridge={"from_topics": [route, *bridge["from_topics"]]},
    )
    operator.running("ApproachObject")
    seen = detection("base_link", 2, stamp=tf.now())
    moved(tf, (0, 0, 0))
    moved(tf, (5, 0, 0))
    wait_until(cups.get_subscription_count)
    cups.publish(seen)
    assert goal_pose(navigation.goal(1)) == (2, 0, 0)
    navigation.goal(1).end()
    assert goal_pose(navigation.saw("accepted", 2)) == (6, 0, 0)
    operator.do("pause")
    moved(tf, (5.5, 0, 0))
    operator.do("resume")
    assert goal_pose(navigation.goal(3)) == (6, 0, 0)
    navigation.goal(3).end()
    assert goal_pose(navigation.goal(4)) == (6.5, 0, 0)


def test_the_goal_outlives_an_event_handler_and_a_crash(mission, robot, navigation, operator):
    tf = Broadcaster(robot)
    guarded = f'<ReactiveSequence><IsNear target="0;0" tolerance="9"/>{APPROACH}</ReactiveSequence>'
    body = f'<OnEvent event="horn">{guarded}<Sleep msec="100"/></OnEvent>'
    bridge = bridged(robot, cup=detection(OPTICAL, z=2))
    first = mission(body, "--journal", "run.db", bridge=bridge)
    navigation.saw("accepted", 1)
    moved(tf, (1, 2, 0))
    operator.fire("horn")
    navigation.saw("accepted", 2)
    first.send_signal(signal.SIGKILL)
    first.wait()
    navigation.defaults["runs_for"] = 0
    assert mission(body, "--journal", "run.db", "--resume", bridge=bridge).wait() == 0
    assert [goal_pose(goal) for goal in navigation.goals] == [(1, 2.6, NORTH)] * 3


def test_a_missing_transform_names_both_frames_and_the_cause(mission, robot, navigation, operator):
    Broadcaster(robot)
    old = detection(OPTICAL, z=2, stamp=Time(sec=5))
    mission(
        steps("<GetRobotPose/>", in_turn(APPROACH, '<ApproachObject target="old"/>')),
        stay=True,
        timeouts={"server": 4},
        bridge=bridged(robot, cup=detection("lidar", 1), old=old),
    )
    unknown, too_old = reasons_of(operator)
    assert unknown.startswith("no transform from 'lidar' to 'map': ")
    assert "does not exist" in unknown
    assert too_old.startswith(f"no transform from '{OPTICAL}' to 'map': ")
    assert "extrapolation into the past" in too_old
    assert not navigation.goals


def test_a_detection_from_before_listening_gives_way_to_the_next(
    mission, robot, navigation, operator
):
    tf = Broadcaster(robot)
    cups = robot.publisher(PoseStamped, "cup", LATCHED)
    cups.publish(detection(OPTICAL, z=9, stamp=Time(sec=5)))
    route = {"topic": "cup", "type": "geometry_msgs/PoseStamped", "key": "cup"}
    mission(steps("<GetRobotPose/>", APPROACH), bridge={"from_topics": [route]})
    operator.status(lambda s: any("waiting for TF" in x["message"] for x in s.get("running", ())))
    cups.publish(detection(OPTICAL, z=2, stamp=tf.now()))
    assert goal_pose(navigation.goal(1)) == (1, 2.6, NORTH)


def test_tf_is_heard_only_while_a_tree_needs_it(mission, robot, operator, tmp_path):
    listeners = Broadcaster(robot).publisher.get_subscription_count
    look_up = '<TransformPose input_pose="shelf"/><WaitForEvent event="go"/>'
    mission(steps(look_up), stay=True, places={"shelf": "3;0"})
    operator.running("WaitForEvent")
    operator.after_heartbeats(1)
    assert not listeners()
    operator.fire("go")
    operator.state("succeeded")
    tree = tmp_path / "tree.xml"
    tree.write_text(tree.read_text().replace('"shelf"', '"shelf" target_frame="base_link"'))
    operator.do("start")
    wait_until(listeners)
    operator.do("abort")
    wait_until(lambda: not listeners())


def test_pose_leaves(mission, robot):
    Broadcaster(robot)
    poses = {key: robot.collect(PoseStamped, key, LATCHED) for key in ("robot", "moved")}
    routes = [{"topic": key, "type": "geometry_msgs/PoseStamped", "key": key} for key in poses]
    process = mission(
        steps(
            '<GetRobotPose robot_base_frame="camera_link" current_pose="{robot}"/>',
            '<TransformPose input_pose="{cup}" output_pose="{moved}"/>',
            '<TransformPose input_pose="shelf" target_frame="base_link" as_point="true"',
            ' output_pose="{shelf}"/><ScriptCondition code="shelf.point.x == 3"/>',
            '<IsNear target="{robot}" tolerance="0.11"/><IsNear target="cup" tolerance="2"/>',
        ),
        places={"shelf": "1;4"},
        bridge={**bridged(robot, cup=detection(OPTICAL, y=-1, z=2)), "to_topics": routes},
    )
    assert process.wait() == 1
    assert "IsNear: the robot is 2.1 m away, further than 2 m" in process.output
    for key, expected in {"robot": (1, 1.1, 0.3), "moved": (1, 3.1, 1.3)}.items():
        message = wait_until(lambda key=key: poses[key])[0]
        at = message.pose.position
        assert (message.header.frame_id, (at.x, at.y, at.z)) == ("map", pytest.approx(expected))


@pytest.mark.parametrize(
    ("prefix", "arguments"), [("/r1/", ()), ("/other/", ("-r", "/tf:=/other/tf"))]
)
def test_a_guard_holds_until_tf_is_stale(mission, robot, prefix, arguments):
    """In a namespace and on simulated time, with another robot's TF on the shared topic."""
    navigation = robot.action(NavigateToPose, "/r1/navigate_to_pose")
    clock = Clock(clock=Time(sec=100))
    robot.stream("/clock", clock)
    tf = Broadcaster(robot, prefix=prefix, now=lambda: clock.clock)
    if arguments:
        Broadcaster(robot, (50, 50, 0), now=lambda: clock.clock)
    process = mission(
        '<ReactiveSequence><IsNear target="1;1"/><ApproachObject target="2;0"/></ReactiveSequence>',
        *("--ros-args", "-r", "__ns:=/r1", *arguments),
        parameters={"use_sim_time": "true"},
    )
    navigation.saw("accepted", 1)
    robot.call(tf.timer.cancel)
    clock.clock = Time(sec=103)
    assert process.wait() == 1
    assert (
        "no transform from 'base_link' to 'map': the latest is stale: 3.0 s old" in process.output
    )
    assert navigation.events[-2:] == [("cancel", 1), ("end", 1)]
    assert len(navigation.goals) == 1


def test_tf_causes_no_ticks_and_starts_anew_with_the_simulation(
    mission, robot, navigation, operator
):
    clock = Clock(clock=Time(sec=100))
    robot.stream("/clock", clock)
    tf = Broadcaster(robot, now=lambda: clock.clock)
    process = mission(
        '<ReactiveFallback><IsNear target="5;5"/><ApproachObject target="5;5"/></ReactiveFallback>',
        parameters={"use_sim_time": "true", "tick_rate": 1.0},
    )
    navigation.saw("accepted", 1)
    ticks, sent = operator.after_ticks(1)["ticks"], tf.sent
    wait_until(lambda: tf.sent > sent + 50)
    assert operator.after_heartbeats(1)["ticks"] - ticks < (tf.sent - sent) / 5
    clock.clock, tf.pose = Time(sec=1), (5, 5, 0)
    assert process.wait() == 0


def test_a_guard_holds_on_detections_that_are_ahead_of_tf(mission, robot, navigation, operator):
    tf, cup = Broadcaster(robot), detection(OPTICAL, z=2)

    def look():
        cup.header.stamp = (robot.node.get_clock().now() + Duration(seconds=0.2)).to_msg()

    robot.call(look)
    robot.call(robot.node.create_timer, 0.02, look)
    robot.stream("cup", cup)
    process = mission(
        f'<ReactiveSequence><IsNear target="cup" tolerance="3"/>{APPROACH}</ReactiveSequence>',
        bridge={
            "from_topics": [{"topic": "cup", "type": "geometry_msgs/PoseStamped", "key": "cup"}]
        },
    )
    assert goal_pose(navigation.goal(1)) == (1, 2.6, NORTH)
    operator.after_ticks(5)
    assert navigation.events == [("goal", 1), ("accepted", 1)]
    robot.call(tf.timer.cancel)
    assert process.wait() == 1
    assert "IsNear: no transform from" in process.output
