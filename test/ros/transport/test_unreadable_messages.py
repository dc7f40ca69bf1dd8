"""A message that rclpy cannot convert harms nothing."""

import pytest
from rclpy.serialization import serialize_message

from support.waiting import wait_until

WStrings = pytest.importorskip("test_msgs.msg").WStrings

PLUGIN = """
from test_msgs.msg import WStrings
from bt_mission import Action, Status

class Listen(Action):
    def setup(self, node, **_):
        node.create_subscription(WStrings, "own", lambda m: print("heard", m.wstring_value), 10)

    def on_start(self):
        return Status.SUCCESS

def register(factory):
    factory.register("Listen", Listen)
"""


def with_lone_surrogate():
    sound = serialize_message(WStrings(wstring_value="\u1234"))
    assert sound.count(b"\x34\x12") == 1
    return sound.replace(b"\x34\x12", b"\x00\xd8")


def test_it_is_logged_and_dropped_and_the_node_goes_on(mission, navigation, robot, tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    bridged = {"topic": "bridged", "type": "test_msgs/WStrings", "key": "words"}
    publishers = {name: robot.publisher(WStrings, name) for name in ("own", "bridged")}
    body = '<Sequence><Listen/><ApproachObject target="1;0;0"/></Sequence>'
    process = mission(body, "--plugin", "plugin.py", bridge={"from_topics": [bridged]})
    navigation.saw("accepted", 1)
    for name, publisher in publishers.items():
        wait_until(publisher.get_subscription_count)
        publisher.publish(with_lone_surrogate())
        process.wait_for_line(f"Dropped a message on '/{name}' that cannot be read")
    publishers["own"].publish(WStrings(wstring_value="this"))
    process.wait_for_line("heard this")
    process.interrupt()
    assert process.wait() == 130
    assert navigation.goal(1).ended == "canceled"
    assert "Mission aborted: interrupted by SIGINT" in process.output
