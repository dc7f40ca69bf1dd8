"""A client's requests, and the robot that it follows, over real DDS."""

import json
import math
import signal
from contextlib import closing

import pytest
from rclpy.context import Context
from std_msgs.msg import String

from bt_mission.client import Refused
from bt_mission.client.connection import Connection, NoReply
from bt_mission.client.robot import Robot
from support.operating import tree_text
from support.waiting import wait_until

ANSWER = "bt_mission.client.connection.ANSWER_SECONDS"
SILENCE = "bt_mission.client.robot.SILENCE_SECONDS"
LISTENING = '<WaitForEvent event="door"/>'
WAITING = (
    '<OnEvent event="go" mode="transfer" payload="{cargo}">'
    '<Sleep name="first" msec="600000"/><AlwaysSuccess/></OnEvent>'
)


@pytest.fixture
def connection(ros_domain, monkeypatch):
    monkeypatch.setattr(ANSWER, 60.0)
    monkeypatch.setattr(SILENCE, 600)
    context = Context()
    context.init(args=[], domain_id=ros_domain)
    with closing(Connection("test", context)) as opened:
        yield opened
    context.shutdown()


@pytest.fixture
def viewer(connection):
    return Robot(connection, "")


@pytest.fixture
def until(connection):
    def served(condition):
        connection.serve()
        return condition()

    return lambda condition: wait_until(lambda: served(condition))


@pytest.fixture
def ask(viewer, until):
    def reply_to(command, to=viewer, **fields):
        replies = []
        to.ask(command, fields, replies.append)
        return until(lambda: replies)[0]

    return reply_to


@pytest.fixture
def server(robot):
    """Start a server of requests that answers those for which `answers` is true."""

    def start(answers):
        heard, replies = [], robot.publisher(String, "/mission/replies")

        def take(message):
            heard.append(json.loads(message.data))
            request = heard[-1]["request"] if answers(heard) else "another"
            replies.publish(String(data=json.dumps({"ok": True, "request": request})))

        robot.call(robot.node.create_subscription, String, "/mission/requests", take, 10)
        return heard

    return start


def test_requests_are_answered_and_a_dead_nodes_queue_is_dropped(
    viewer, ask, until, serving, mission, monkeypatch
):
    serving.write({"Listen": LISTENING})
    serving.start()
    assert "Did you mean 'Listen'?" in ask("submit", mission="Listn").error
    assert "cannot be sent as JSON" in ask("submit", mission="Listen", at=math.nan).error
    job = ask("submit", mission="Listen").job
    until(lambda: viewer.queue and viewer.status.running)
    assert viewer.status.job == job.id
    assert "'door'" in ask("event", event="dor").error
    assert ask("event", event="door").ok
    until(lambda: viewer.queue and viewer.queue.counts.get("succeeded") == 1)

    serving.stop(signal.SIGKILL)
    monkeypatch.setattr(SILENCE, 0)
    assert viewer.queue is None
    monkeypatch.setattr(SILENCE, 600)
    mission(LISTENING, stay=True, parameters={"autostart": "false"})
    until(lambda: viewer.status.state == "idle" and viewer.queue is None)


def test_a_live_queue_outlasts_a_silence(viewer, until, serving, monkeypatch):
    serving.start()
    first = until(lambda: viewer.queue)
    heard = viewer.status.sequence
    monkeypatch.setattr(SILENCE, 0)
    until(lambda: viewer.status.sequence > heard + 1)
    monkeypatch.setattr(SILENCE, 600)
    until(lambda: viewer.queue == first and viewer.queue is not first)


def test_a_request_is_repeated_with_its_id_until_the_reply_comes(
    connection, ask, server, monkeypatch
):
    heard = server(lambda heard: len(heard) > 2 and heard[-1]["command"] == "get")
    assert ask("get", id="a").ok
    assert heard[:3] == [heard[0]] * 3

    monkeypatch.setattr(ANSWER, 0.1)
    assert ask("list") == NoReply(ok=False, error="the mission node did not answer", sent=True)
    unsent = NoReply(ok=False, error="the mission node cannot be reached")
    assert ask("abort", to=Robot(connection, "nobody")) == unsent


def test_a_start_waits_for_breakpoints_whose_first_copies_were_lost(viewer, ask, server):
    heard = server(lambda heard: len(heard) > 2)
    viewer.set_breakpoints(["first"])
    assert ask("start").ok
    assert [each["command"] for each in heard[:3]] == ["breakpoints"] * 3


def test_a_lost_resume_is_not_repeated_after_a_pause(viewer, ask, until, server):
    heard = server(lambda heard: [each["command"] for each in heard].count("pause") > 2)
    replies = []
    viewer.ask("resume", {}, replies.append)
    until(lambda: heard)
    assert ask("pause").ok
    commands = [each["command"] for each in heard]
    assert "resume" not in commands[commands.index("pause") :]
    assert replies == [NoReply(ok=False, error="a request to pause came after it", sent=True)]


def test_a_viewer_follows_new_missions_and_a_restarted_node(
    connection, viewer, ask, until, mission, tmp_path
):
    def reaches(state):
        until(lambda: viewer.status and viewer.status.state == state and not viewer.silent)
        until(lambda: state == "idle" or viewer.outline)

    node = mission(WAITING, stay=True, parameters={"autostart": "false"})
    reaches("idle")
    assert connection.find_robots() == ["/"]
    assert ask("pause").error == "no mission is running"

    viewer.set_breakpoints(["first"])
    assert ask("start").ok
    reaches("paused")
    assert (viewer.status.held_at, viewer.status.outcome(1)) == (1, "I")
    assert ask("resume").ok
    until(lambda: viewer.status.running)
    assert ask("event", event="go", payload=7).ok
    reaches("succeeded")

    (tmp_path / "tree.xml").write_text(tree_text('<Sleep name="second" msec="600000"/>'))
    assert ask("start").ok
    reaches("running")
    assert [each.name for each in viewer.outline.nodes] == ["second"]

    node.stop()
    mission(WAITING, stay=True, parameters={"autostart": "false"})
    reaches("idle")
    assert viewer.outline is None
    assert ask("start").ok
    reaches("paused")
    assert viewer.outline.nodes[viewer.status.held_at].name == "first"
    viewer.set_breakpoints([])
    until(lambda: not viewer.status.breakpoints)


def test_the_public_client_pauses_resumes_and_aborts(serving):
    serving.write({"Listen": LISTENING})
    serving.start()
    client = serving.client
    client.pause()
    first, second = client.submit("Listen"), client.submit("Listen")
    assert client.job(first.id).state == "queued"
    client.resume()
    wait_until(lambda: client.job(first.id).state == "running")
    with pytest.raises(Refused, match="is not running"):
        client.abort(second.id)
    client.abort(first.id)
    assert client.wait(first.id, 60).state == "cancelled"
    wait_until(lambda: client.job(second.id).state == "running")
    client.abort()
    assert client.wait(second.id, 60).state == "cancelled"
