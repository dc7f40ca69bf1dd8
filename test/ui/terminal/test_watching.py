"""The live model and `bt-mission watch`, over real DDS."""

import json
import signal

from std_msgs.msg import String

from bt_mission.client.robot import Robot, find_robots
from bt_mission.ui import requests
from support.operating import LATCHED, tree_text
from support.terminal import Terminal
from support.waiting import wait_until

WAITING = (
    '<OnEvent event="go" mode="transfer" payload="{cargo}">'
    '<Sleep name="first" msec="600000"/><AlwaysSuccess/></OnEvent>'
)


def ask(robot, request, *arguments):
    answers = []
    robot.call(request, *arguments, lambda *answer: answers.append(answer))
    return wait_until(lambda: answers, what="an answer")[0]


def reaches(viewer, state):
    def reached():
        return viewer.status and viewer.status.state == state and not viewer.silent

    wait_until(lambda: reached() and (state == "idle" or viewer.outline), what=lambda: vars(viewer))


def test_a_viewer_follows_new_missions_and_a_restarted_node(mission, robot, tmp_path, monkeypatch):
    monkeypatch.setattr(requests, "ANSWER_SECONDS", 60.0)
    viewer = robot.call(Robot, robot.node, "")
    node = mission(WAITING, stay=True, parameters={"autostart": "false"})
    reaches(viewer, "idle")
    assert robot.call(find_robots, robot.node) == ["/"]
    assert ask(robot, viewer.command, "pause") == (False, "Cannot pause: no mission is running")

    robot.call(viewer.set_breakpoints, ["first"])
    assert ask(robot, viewer.command, "start")[0]
    reaches(viewer, "paused")
    assert (viewer.status.held_at, viewer.status.outcome(1)) == (1, "I")
    assert ask(robot, viewer.command, "resume")[0]
    wait_until(lambda: viewer.status.running)
    assert ask(robot, viewer.fire, "go", 7)[0]
    reaches(viewer, "succeeded")

    (tmp_path / "tree.xml").write_text(tree_text('<Sleep name="second" msec="600000"/>'))
    assert ask(robot, viewer.command, "start")[0]
    reaches(viewer, "running")
    assert [each.name for each in viewer.outline.nodes] == ["second"]

    node.stop()
    wait_until(lambda: viewer.silent)
    mission(WAITING, stay=True, parameters={"autostart": "false"})
    reaches(viewer, "idle")
    assert viewer.outline is None
    assert ask(robot, viewer.command, "start")[0]
    reaches(viewer, "paused")
    assert viewer.outline.nodes[viewer.status.held_at].name == "first"
    assert ask(robot, viewer.set_breakpoints, [])[0]
    wait_until(lambda: not viewer.status.breakpoints)


def test_a_request_that_nobody_takes_is_answered(robot, monkeypatch):
    monkeypatch.setattr(requests, "ANSWER_SECONDS", 0.1)
    viewer = robot.call(Robot, robot.node, "nobody")
    answer = ask(robot, viewer.command, "abort")
    assert answer == (False, "Cannot abort: the mission node cannot be reached")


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
