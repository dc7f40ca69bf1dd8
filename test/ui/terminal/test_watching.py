"""`bt-mission watch`, over real DDS."""

import json
import signal

from std_msgs.msg import String

from support.operating import LATCHED
from support.terminal import Terminal

WAITING = (
    '<OnEvent event="go" mode="transfer" payload="{cargo}">'
    '<Sleep name="first" msec="600000"/><AlwaysSuccess/></OnEvent>'
)


def test_watch_shows_the_tree_the_blackboard_and_silence(mission):
    with Terminal("watch") as terminal:
        node = mission(WAITING, "--set", "note=[bold]hello")
        terminal.shows("RUNNING", "▶ Sleep 'first'", "note = '[bold]hello'")
        node.send_signal(signal.SIGKILL)
        terminal.shows("SILENT", "it was running")
        terminal.press("q")
        assert terminal.wait() == 0 and terminal.echoes


def test_piped_watch_gives_a_line_a_robot_and_outlives_bad_messages(spawn, robot):
    publishers = [robot.publisher(String, f"/r{n}/mission/status", LATCHED) for n in (1, 2)]
    watch = spawn("bt-mission", "watch", "r1", "r2", "r3")
    for text in ("{", '{"state": 5}', "[]"):
        publishers[0].publish(String(data=text))
    not_utf8 = b"\0\1\0\0\3\0\0\0\xff\xfe\0\0"
    publishers[0].publish(not_utf8)
    watch.wait_for_line("The mission node of /r1 is there, but its status cannot be understood")
    for publisher, state in zip(publishers, ("idle", "failed"), strict=True):
        publisher.publish(String(data=json.dumps({"state": state, "message": "\x1b]0;title\a"})))
    assert watch.wait_for_line("idle").startswith("/r1 ")
    assert watch.wait_for_line("failed").endswith("\\x1b]0;title\\x07")
    watch.wait_for_line("Waiting for the mission node of /r3")
    watch.interrupt()
    assert watch.wait() == 130
    assert "\x1b" not in watch.stdout and "Traceback" not in watch.output


def test_a_mistyped_robot_gets_its_hint_in_a_narrow_window_too(robot):
    robot.publisher(String, "/robot2/mission/status", LATCHED)
    with Terminal("watch", "robt2", columns=50) as terminal:
        terminal.shows("Waiting for the mission node of /robt2", "'/robot2'?")
