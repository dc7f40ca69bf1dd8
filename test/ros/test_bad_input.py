"""Bad configurations, literals and arguments: one message, with the place and the cause."""

import math
import sys

import pytest
from geometry_msgs.msg import PoseStamped, Twist
from test_msgs.msg import Arrays, BasicTypes, BoundedSequences, Strings

from bt_mission import Action, Factory, Input, Status, TickError, TreeError
from bt_mission.engine.errors import ConfigError
from bt_mission.factory import read_config
from bt_mission.messages.conversion import to_message
from bt_mission.messages.templates import Key, parse_template
from support.operating import tree_text

FROM_TOPIC = "bridge:\n  from_topics:\n    - topic: a\n      key: a\n"
LEAF = "leaves:\n  Lights:\n    service: lights\n    type: std_srvs/srv/SetBool\n"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (
            "places: {}\nbatery: {}",
            2,
            "unknown key 'batery' in the configuration. Did you mean 'battery'?",
        ),
        ("battery:\n  scale: procent", 2, "Did you mean 'percent'?"),
        ("battery:\n  max_age: soon", 2, "'max_age' in 'battery' must be a number, not 'soon'"),
        ("battery:\n  max_age: '5'", 2, "not '5'; remove the quotes"),
        ("battery: 3", 1, "'battery' must be a mapping"),
        ("timeouts:\n  cancel: 0", 2, "must be more than 0"),
        ("timeouts:\n  cancel: .nan", 2, "must be a finite number"),
        ("places:\n  a: [1, 2, 0]\n  b: 1,2,0", 3, "'1,2,0' is not a pose"),
        ("places:\n  a: {x: 1, y: 2, yew: 0}", 2, "Did you mean 'yaw'?"),
        ("navigation:\n  action: go to", 2, "'go to' is not a ROS name"),
        ("gripper:\n  interface: set_bool", 1, "'gripper' needs 'service'"),
        ("gripper:\n  service: vacuum", 2, "no meaning with interface: gripper_command"),
        ("bridge:\n  from_topics: {topic: a}", 2, "must be a list"),
        (FROM_TOPIC, 3, "needs 'type'"),
        (FROM_TOPIC + "      type: std_msgs/msg/Strng", 5, "Did you mean 'String'?"),
        (FROM_TOPIC + "      type: std_msgs/String\n      field: date", 6, "Did you mean 'data'?"),
        (FROM_TOPIC + "      type: std_msgs/Bool\n      fallback: 1", 6, "needs a 'lifetime'"),
        (LEAF + "    inputs: {state: dat}", 5, "has no field 'dat'. Did you mean 'data'?"),
        (LEAF + "    fields: {data: perhaps}", 5, "'perhaps' is not true or false"),
        (LEAF + "    feedback: {a: b}", 5, "unknown key 'feedback'"),
        (LEAF + "    action: too", 2, "needs exactly one of"),
    ],
)
def test_config_errors(tmp_path, text, line, message):
    path = tmp_path / "robot.yaml"
    path.write_text(text)
    with pytest.raises(ConfigError) as error:
        read_config(path, Factory())
    assert str(error.value).startswith(f"{path}:{line}: ")
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("leaf", "message"),
    [
        ('<CallService service="a" type="std_srvs/srv/SetBool" request="dta: 1"/>', "mean 'data'?"),
        ('<CallService service="a" type="std_srvs/srv/SetBool" request="data: 7"/>', "not true or"),
        ('<CallService service="a" type="std_srvs/srv/SetBool" request="data: [1"/>', "of fields"),
        ('<CallService service="a" type="std_msgs/msg/Bool"/>', "of the form std_srvs/srv/Trigger"),
        ('<CallService type="std_srvs/srv/Trigger"/>', "'service' is required"),
        ('<Publish topic="a b" type="std_msgs/Empty"/>', "not a ROS name"),
        ('<Publish topic="a" type="geometry_msgs/Twist" message="linear.q: {k}"/>', "no field 'q'"),
        ('<WaitForMessage topic="a" type="std_msgs/Bool" field="date"/>', "mean 'data'?"),
        ('<ApproachObject target="1;two;0"/>', "is not a pose"),
        ('<CheckBattery min="20"/>', "20 % is 0.2"),
    ],
)
def test_leaf_errors_are_found_at_load(leaf, message):
    with pytest.raises(TreeError, match=":2: ") as error:
        Factory().create_tree_from_text(tree_text(leaf))
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        (BasicTypes, {"uint8_value": 256}, "field 'uint8_value': 256 does not fit a uint8"),
        (BasicTypes, {"int32_value": 1.5}, "1.5 is not a whole number"),
        (BasicTypes, {"float32_value": 1e300}, "does not fit a float32"),
        (Arrays, {"int8_values": [1]}, "exactly 3 items"),
        (BoundedSequences, {"int8_values": [1] * 4}, "3 items at most"),
        (Strings, {"bounded_string_value": "x" * 23}, "too long"),
        (Strings, {"string_value": "\ud800"}, "surrogates"),
        (Twist, {"linear": {"x": None}}, "field 'linear.x': None is not a number"),
        (Twist, "linear: {x: 1}", "is not a geometry_msgs/msg/Twist"),
    ],
)
def test_values_that_do_not_fit_their_fields(kind, fields, message):
    with pytest.raises(ValueError, match=message):
        to_message(fields, kind)


def test_templates_keep_text_as_written():
    assert parse_template("a: 007, b: '{quoted}', c: [{@key}, no]") == {
        "a": "007",
        "b": "{quoted}",
        "c": [Key("@key"), "no"],
    }
    with pytest.raises(ValueError, match="no aliases"):
        parse_template("a: &a [1], b: *a")


def test_message_ports_take_literals_but_parse_no_blackboard_text():
    class Look(Action):
        at = Input(PoseStamped)

        def on_start(self):
            seen.append((self.at.header.frame_id, self.at.pose.position.x))
            return Status.SUCCESS

    seen = []
    factory = Factory()
    factory.register("Look", Look)
    literals = [
        f"1;2;{math.pi}",
        "0;odom;2;0;0;0;0;0;1",
        "{header: {frame_id: base}, pose.position.x: 3}",
        'json:{"pose":{"position":{"x":4}}}',
    ]
    looks = "".join(f"<Look at='{text}'/>" for text in [*literals, "{text}"])
    tree = factory.create_tree_from_text(tree_text(f"<Sequence>{looks}</Sequence>"))
    tree.blackboard["text"] = "pose.position.x: 5"
    with pytest.raises(TickError, match="is not a pose"):
        tree.tick()
    assert seen == [("map", 1), ("odom", 2), ("base", 3), ("", 4)]


def test_type_name_imports_no_module(tmp_path, monkeypatch):
    (tmp_path / "bait/msg").mkdir(parents=True)
    for name in ("__init__.py", "msg/__init__.py", "msg/_thing.py"):
        (tmp_path / "bait" / name).write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    Factory().create_tree_from_text(tree_text('<Publish topic="a" type="bait/msg/Thing"/>'))
    assert "bait" not in sys.modules


@pytest.mark.parametrize(
    ("leaf", "arguments", "message"),
    [
        ("<OpenGriper/>", [], "tree.xml:2: "),
        ('<SendGoal action="a" type="absent_msgs/action/Go"/>', [], "tree.xml:2: "),
        ("<OpenGripper/>", ["--set", "novalue"], "not of the form KEY=VALUE"),
        ('<CheckBattery min="{m}"/>', ["--set", "m=low"], "the input 'm' does not fit"),
        ("<OpenGripper/>", ["--resume"], "need the run's --journal"),
        ("<OpenGripper/>", ["--ros-args", "-p", "tick_rat:=5"], "Did you mean 'tick_rate'?"),
        ("<OpenGripper/>", ["--ros-args", "-p", "tick_rate:=0"], "must be from 0.01 to 1000"),
        ("<OpenGripper/>", ["--ros-args", "--bogus"], "--bogus"),
    ],
)
def test_run_refuses_before_the_robot_moves(mission, navigation, leaf, arguments, message):
    process = mission(f'<Sequence><ApproachObject target="1;0;0"/>{leaf}</Sequence>', *arguments)
    assert process.wait() == 2
    assert message in process.stderr
    assert "Traceback" not in process.output
    assert not navigation.goals
