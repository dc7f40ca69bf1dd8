import math
import re

import pytest
from py_trees.blackboard import Blackboard
from std_msgs.msg import String

from bt_mission.engine.errors import InputError
from support.simulated import READY, mission_command, sim_client
from support.waiting import wait_until

py_trees_ros = pytest.importorskip("py_trees_ros", reason="py_trees_ros is not installed")
messages = pytest.importorskip("py_trees_ros_interfaces.msg")
services = pytest.importorskip("py_trees_ros_interfaces.srv")
streams = pytest.importorskip("bt_mission.node.py_trees_streams")

WAIT = '<Sleep name="wait" msec="3600000"/>'
PLUGIN = """
from functools import partial

from nav2_msgs.action import NavigateToPose
from py_trees_ros import action_clients, subscribers
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState


def register(factory):
    read_charge = partial(
        subscribers.ToBlackboard,
        topic_name="battery_state",
        topic_type=BatteryState,
        qos_profile=qos_profile_sensor_data,
        blackboard_variables={"charge": "percentage"},
    )
    factory.register("ReadCharge", read_charge)
    goal = NavigateToPose.Goal()
    goal.pose.header.frame_id = "map"
    goal.pose.pose.position.x = 0.6
    drive = partial(
        action_clients.FromConstant,
        action_type=NavigateToPose,
        action_name="navigate_to_pose",
        action_goal=goal,
    )
    factory.register("Drive", drive)
"""


def plain(text):
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def watcher(spawn, name, *options):
    return spawn(f"py-trees-{name}-watcher", *options, env={"PYTHONIOENCODING": "utf-8"})


def shown_by(spawn, command, pattern):
    """A watcher gives discovery only seconds, so on a busy machine it may need starting again."""
    started = [watcher(spawn, *command)]

    def match():
        if started[-1].returncode is not None and "ERROR" in started[-1].output:
            started.append(watcher(spawn, *command))
        return re.search(pattern, plain(started[-1].stdout))

    wait_until(match, what=lambda: f"{pattern} from {started[-1]}")
    return plain(started[-1].stdout)


def call(stage, kind, name, **fields):
    client = stage.viewer.create_client(kind, name)
    stage.wait(client.service_is_ready)
    future = client.call_async(kind.Request(**fields))
    stage.wait(future.done)
    stage.viewer.destroy_client(client)
    return future.result()


def subscribe(stage, kind, topic):
    received = []
    qos = py_trees_ros.utilities.qos_profile_latched()
    stage.viewer.create_subscription(kind, topic, received.append, qos)
    return received


def open_snapshots(stage, topic_name="", period=math.inf, **wishes):
    parameters = messages.SnapshotStreamParameters(snapshot_period=period, **wishes)
    kind, name = services.OpenSnapshotStream, "mission/snapshot_streams/open"
    return call(stage, kind, name, topic_name=topic_name, parameters=parameters).topic_name


def open_view(stage, node="mission", **wishes):
    kind = services.OpenBlackboardStream
    return call(stage, kind, f"{node}/blackboard_streams/open", **wishes).topic


def lines(received):
    return set(plain(received[-1].data).replace(" ", "").splitlines()) if received else set()


def mirrored():
    return [key for key in Blackboard.storage if key.startswith("/mirror/")]


def test_upstreams_watchers_show_the_default_mission(spawn):
    spawn("bt-mission", "sim", "--speed", "0.2").wait_for_line(READY)
    mission = spawn(*mission_command())
    mission.wait_for_line("Mission started")
    tree = shown_by(spawn, ["tree", "-b", "-a", "-s"], r"--> fetch \[\*\](?s:.*)Interval")
    assert "CheckBattery [✓]" in tree
    assert re.search(r"/mirror/mission/item *: 'red'", tree)
    shown_by(spawn, ["blackboard"], r"/mirror/mission/item *: 'red'")
    shown_by(spawn, ["blackboard", "--list"], r"/mirror/mission/item")
    assert mission.returncode is None
    assert "[WARN]" not in mission.output and "[ERROR]" not in mission.output


def test_its_subscriber_and_its_action_client_run_as_leaves(spawn, tmp_path):
    (tmp_path / "leaves.py").write_text(PLUGIN)
    (tmp_path / "tree.xml").write_text("""<root BTCPP_format="4"><BehaviorTree><Sequence>
        <ReadCharge charge="{level}"/>
        <ScriptCondition code="level > 0 &amp;&amp; level &lt;= 1"/>
        <Drive/>
        </Sequence></BehaviorTree></root>""")
    spawn("bt-mission", "sim", "--speed", "5").wait_for_line(READY)
    run = spawn("bt-mission", "run", "tree.xml", "--plugin", "leaves.py", cwd=tmp_path)
    assert run.wait() == 0
    with sim_client() as client:
        assert client.state()["pose"][0] == pytest.approx(0.6, abs=0.15)


def test_one_snapshot_stream_serves_mission_after_mission(stage):
    node = stage.node()
    received = subscribe(stage, messages.BehaviourTree, open_snapshots(stage))

    def shown():
        return {each.name: each.status for each in received[-1].behaviours} if received else {}

    mission = stage.start(node, WAIT)
    stage.wait(lambda: shown() == {"wait": messages.Behaviour.RUNNING})
    count = len(received)
    stage.wait_for_ticks(mission, 3)
    assert len(received) == count and not mirrored()
    stage.start(node, '<AlwaysFailure name="no"/>')
    stage.wait(lambda: shown() == {"no": messages.Behaviour.FAILURE})


def test_the_default_snapshot_stream_is_a_parameter(stage):
    node = stage.node(ros_args=["--ros-args", "-p", "default_snapshot_stream:=true"])
    stage.start(node, WAIT)
    received = subscribe(stage, messages.BehaviourTree, "mission/snapshots")
    assert stage.wait(lambda: received)[0].behaviours[0].class_name == "bt_mission.Sleep"
    with pytest.raises(InputError, match="default_snapshot_stream"):
        stage.node("other", ros_args=["--ros-args", "-p", "default_snapshot_stream:=5"])


def test_nothing_is_copied_and_the_mirror_lasts_while_someone_watches(
    stage, awkward_values, monkeypatch
):
    monkeypatch.setitem(Blackboard.storage, "/of_a_leaf", awkward_values["probe"])
    mission = stage.start(stage.node(), WAIT)
    topic = open_view(stage, with_activity_stream=True)
    stage.wait_for_ticks(mission, 2)
    received = subscribe(stage, String, topic)
    stage.wait(lambda: "/mirror/mission/(empty):-" in lines(received))
    mission.tree.blackboard.update(awkward_values)
    stage.wait(lambda: "/mirror/mission/lock:<lock>" in lines(received))
    assert "INITIALISED" in received[-1].data and len(received[-1].data) < 2000
    listed = call(
        stage, services.GetBlackboardVariables, "mission/blackboard_streams/get_variables"
    )
    assert listed.variables == sorted(f"/mirror/mission/{key}" for key in awkward_values)
    assert Blackboard.activity_stream is None
    assert not awkward_values["probe"].touches

    monkeypatch.setattr(streams, "_ABANDONED_SECONDS", 0)
    (subscription,) = stage.viewer.subscriptions
    stage.viewer.destroy_subscription(subscription)
    stage.wait(lambda: not mirrored() and not stage.viewer.count_publishers(topic))


def test_two_robots_in_one_process_keep_their_values_apart(stage):
    for robot, pose in (("one", {"x": 1}), ("other", {"x": 2})):
        mission = stage.start(stage.node(robot), f'<Sleep msec="{{{robot}}}" _skipIf="true"/>')
        mission.tree.blackboard.update({"pose": pose, robot: 5})
    one = subscribe(stage, String, open_view(stage, "one/mission", variables=["pose.x", "other"]))
    other = subscribe(stage, String, open_view(stage, "other/mission", filter_on_visited_path=True))
    assert stage.wait(lambda: lines(one)) == {
        "/mirror/one/mission/pose/x:1",
        "/mirror/one/mission/other:-",
    }
    assert stage.wait(lambda: lines(other)) == {"/mirror/other/mission/other:5"}


def test_bad_requests_are_refused_and_the_mission_goes_on(stage):
    mission = stage.start(stage.node(), WAIT)
    assert open_snapshots(stage, "not a topic!") == ""
    call(stage, services.IntrospectServices, "mission/introspection/snapshot_streams/services")
    topics = [open_snapshots(stage, period=-1.0) for _ in range(streams.MAX_STREAMS + 1)]
    assert all(topics[:-1]) and not topics[-1]
    received = subscribe(stage, messages.BehaviourTree, topics[0])
    stage.wait(lambda: len(received) > 1)
    assert mission.state == "running"
