"""What the fields of a tree file become, without sending anything."""

import pytest
from geometry_msgs.msg import PoseArray, PoseStamped, Twist
from nav2_msgs.action import NavigateToPose
from std_msgs.msg import Bool, Header, Int32MultiArray, String

from bt_mission import Factory, Failed
from bt_mission.config.general import InboundTopic
from bt_mission.config.skills import Places
from bt_mission.factory import read_config
from bt_mission.messages.conversion import to_message
from bt_mission.messages.interfaces import name_of
from bt_mission.messages.poses import Pose2D
from support.trees import Bench, document

VALUES = {"room": "hall", "x": 1.5, "job": {"src": "lab"}, "tricky": "a, b: {room}"}


def sent(kind, fields, more=""):
    fields = fields.replace('"', "&quot;")
    publish = f'<Publish topic="t" type="{name_of(kind)}" message="{fields}"/>'
    leaf = Bench(f"<Sequence>{publish}{more}</Sequence>", values=VALUES).tree.root.children[0]
    return to_message(leaf.fields(), kind)


@pytest.mark.parametrize(
    ("fields", "data"),
    [
        ("data: Going to {room}", "Going to hall"),
        ("data: {room} or {job.src}", "hall or lab"),
        ("{data: bay_{x}_{room}}", "bay_1.5_hall"),
        ("data: {job.src}", "lab"),
        ("data: it's {room}, ", "it's hall"),
        ("data: say {tricky}", "say a, b: {room}"),
        ("data: 'Going to {room}'", "Going to {room}"),
        ('data: "{room} json:[1]"', "{room} json:[1]"),
        ('{"data": "to {room}"}', "to {room}"),
        ('data: {"to": "{room}"}', '{"to": "{room}"}'),
        ("data: no {such} key, ", "no {such} key"),
        ("data: in {curly braces} or {}", "in {curly braces} or {}"),
    ],
)
def test_keys_in_a_string_field(fields, data):
    assert sent(String, fields).data == data


def test_a_key_that_exists_without_a_value_is_not_sent_as_its_name():
    with pytest.raises(Failed, match="nothing is stored under 'bay'"):
        sent(String, "data: to {bay}", '<Ask question="Where?" answer="{bay}"/>')


def test_a_topics_name_is_filled_in():
    body = '<Publish topic="/{room}/light" type="std_msgs/msg/Bool"/>'
    leaf = Bench(body, values=VALUES).tree.root
    assert (leaf.interface_name(), leaf.is_literal("topic")) == ("/hall/light", False)


@pytest.mark.parametrize("items", ["[1, 2]", "json:[1, 2]", "1;2", "1 | 2", "'json:[1, 2]'"])
def test_lists_are_spelt_as_in_ports(items):
    assert list(sent(Int32MultiArray, f"data: {items}").data) == [1, 2]


@pytest.mark.parametrize("poses", ["1;2;0 | {x};4;0", 'json:["1;2;0", [1.5, 4]]'])
def test_a_list_of_poses(poses):
    assert [pose.position.x for pose in sent(PoseArray, f"poses: {poses}").poses] == [1, 1.5]


@pytest.mark.parametrize("fields", ["linear.x: 1, linear: {y: 2}", "linear: {y: 2}, linear.x: 1"])
def test_a_dotted_path_and_a_mapping_both_count(fields):
    linear = sent(Twist, fields).linear
    assert (linear.x, linear.y) == (1, 2)


def test_a_short_pose_keeps_the_frame_that_a_path_gave():
    goal = to_message({"pose.header.frame_id": "odom", "pose": "1;2;0"}, NavigateToPose.Goal)
    assert (goal.pose.header.frame_id, goal.pose.pose.position.y) == ("odom", 2)


def test_an_empty_frame_is_not_the_word_none(tmp_path):
    assert sent(Header, "frame_id: ").frame_id == ""
    assert sent(PoseStamped, "x: 1, y: 2, frame: ").header.frame_id == "map"
    (config := tmp_path / "config.yaml").write_text("places: {dock: {x: 1, y: 2, frame: }}")
    read_config(config, factory := Factory())
    tree = factory.create_tree_from_text(document("<AlwaysSuccess/>"))
    assert tree.settings(Places)["dock"] == Pose2D(1, 2, 0, "")


@pytest.mark.parametrize(("word", "truth"), [("no", False), ("Off", False), ("yes", True)])
def test_yamls_older_truth_values_fit_a_bool(word, truth):
    assert sent(Bool, f"data: {word}").data is truth
    door = {"topic": "door", "key": "open", "field": "data", "lifetime": 1, "fallback": word}
    assert InboundTopic(type="std_msgs/msg/Bool", **door).fallback is truth
    assert InboundTopic(type="std_msgs/msg/String", **door).fallback == word


def test_a_pose_that_is_read_as_a_field_remembers_its_frame():
    seen = to_message({"header.frame_id": "camera", "poses": ["1;2;0"]}, PoseArray)
    leaf = Bench('<ApproachObject target="{seen.poses.0}"/>', values={"seen": seen}).tree.root
    assert Pose2D.of(leaf.target) == Pose2D(1, 2, 0, "camera")


@pytest.mark.parametrize("poses", ["1;2;0 | 3;4;0", 'json:["1;2;0", "3;4;0"]'])
def test_a_declared_leaf_takes_lists_and_keys_in_strings(tmp_path, poses):
    inputs = "{poses: poses, frame: header.frame_id}"
    leaf = f"{{publish: t, type: geometry_msgs/msg/PoseArray, inputs: {inputs}}}"
    (config := tmp_path / "config.yaml").write_text(f"leaves: {{Show: {leaf}}}")
    read_config(config, factory := Factory())
    tree = factory.create_tree_from_text(document(f"<Show poses='{poses}' frame='{{robot}}/map'/>"))
    tree.blackboard["robot"] = "r1"
    message = to_message(tree.root.fields(), PoseArray)
    assert [pose.position.x for pose in message.poses] == [1, 3]
    assert message.header.frame_id == "r1/map"
