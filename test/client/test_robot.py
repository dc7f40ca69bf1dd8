"""A viewer's requests, and the queue that it follows, over real DDS."""

import json
import math
import signal

import pytest
from std_msgs.msg import String

from bt_mission.client import robot as live
from bt_mission.client.connection import NoReply
from bt_mission.client.robot import Robot
from bt_mission.ui import requests
from support.waiting import wait_until

LISTENING = '<WaitForEvent event="door"/>'


@pytest.fixture
def viewer(robot, monkeypatch):
    monkeypatch.setattr(requests, "ANSWER_SECONDS", 60.0)
    monkeypatch.setattr(live, "SILENCE_SECONDS", 600)
    return robot.call(Robot, robot.node, "")


def answer_to(robot, request, *arguments):
    answers = []
    robot.call(request, *arguments, lambda *answer: answers.append(answer))
    return wait_until(lambda: answers, what="an answer")[0]


def test_requests_are_answered_and_a_dead_nodes_queue_is_dropped(
    viewer, robot, serving, mission, monkeypatch
):
    serving.write({"Listen": LISTENING})
    serving.start()
    (reply,) = answer_to(robot, viewer.ask, "submit", {"mission": "Listn"})
    assert not reply.ok and "Did you mean 'Listen'?" in reply.error
    (reply,) = answer_to(robot, viewer.ask, "submit", {"mission": "Listen", "at": math.nan})
    assert not reply.ok and "cannot be sent as JSON" in reply.error
    (reply,) = answer_to(robot, viewer.ask, "submit", {"mission": "Listen"})
    wait_until(lambda: viewer.queue and viewer.status.running)
    assert viewer.status.job == reply.job.id
    taken, why = answer_to(robot, viewer.fire, "dor", None)
    assert taken is False and "'door'" in why
    assert answer_to(robot, viewer.fire, "door", None) == (True, "A node took the event 'door'")
    wait_until(lambda: viewer.queue and viewer.queue.counts.get("succeeded") == 1)

    serving.stop(signal.SIGKILL)
    monkeypatch.setattr(live, "SILENCE_SECONDS", 0)
    assert viewer.queue is None
    monkeypatch.setattr(live, "SILENCE_SECONDS", 600)
    mission(LISTENING, stay=True, parameters={"autostart": "false"})
    wait_until(lambda: viewer.status.state == "idle" and viewer.queue is None)


def test_a_live_queue_outlasts_a_silence(viewer, robot, serving, monkeypatch):
    serving.start()
    first = wait_until(lambda: viewer.queue)
    heard = viewer.status.sequence
    monkeypatch.setattr(live, "SILENCE_SECONDS", 0)
    wait_until(lambda: viewer.status.sequence > heard + 1)
    monkeypatch.setattr(live, "SILENCE_SECONDS", 600)
    wait_until(lambda: viewer.queue == first and viewer.queue is not first)


def test_a_request_is_repeated_with_its_id_until_the_reply_comes(viewer, robot, monkeypatch):
    heard, replies = [], robot.publisher(String, "/mission/replies")

    def take(message):
        heard.append(json.loads(message.data))
        request = heard[-1]["request"] if len(heard) > 2 else "another"
        if heard[-1]["command"] == "get":
            replies.publish(String(data=json.dumps({"ok": True, "request": request})))

    robot.call(robot.node.create_subscription, String, "/mission/requests", take, 10)
    assert answer_to(robot, viewer.ask, "get", {"id": "a"})[0].ok
    assert heard[:3] == [heard[0]] * 3

    monkeypatch.setattr(requests, "ANSWER_SECONDS", 0.1)
    unanswered = NoReply(ok=False, error="the mission node did not answer", sent=True)
    assert answer_to(robot, viewer.ask, "list", {}) == (unanswered,)
    nobody = robot.call(Robot, robot.node, "nobody")
    unsent = NoReply(ok=False, error="the mission node cannot be reached")
    assert answer_to(robot, nobody.ask, "list", {}) == (unsent,)


def test_an_event_for_a_node_without_requests_is_only_sent(viewer, robot):
    heard = []
    robot.call(robot.node.create_subscription, String, "/mission/events", heard.append, 10)
    assert answer_to(robot, viewer.fire, "door", 2)[0] is None
    assert json.loads(wait_until(lambda: heard)[0].data) == {"event": "door", "payload": 2}
