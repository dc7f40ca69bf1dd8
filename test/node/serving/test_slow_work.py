"""Nothing that stops the robot waits for the disk, or for a reload."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from rclpy.action import ActionClient
from std_msgs.msg import String
from test_msgs.action import Fibonacci

from bt_mission.client import Client, Refused
from support.operating import LATCHED
from support.serving import LIBRARY, to
from support.waiting import wait_until

# Each sync, and the making of each `Heavy`, waits for as long as the file `slow` is there.
# A sync fails while `broken` is.
PLUGIN = """
import os, pathlib, time
from bt_mission import Action, Status

def hold():
    while os.path.exists("slow"):
        pathlib.Path("held").touch()
        time.sleep(0.01)

def slow_sync(descriptor, sync=os.fdatasync):
    hold()
    if os.path.exists("broken"):
        raise OSError(5, "Input/output error")
    sync(descriptor)

class Heavy(Action):
    def __init__(self, name):
        super().__init__(name)
        hold()

    def on_start(self):
        return Status.SUCCESS

def register(factory):
    os.fdatasync = slow_sync
    factory.register("Heavy", Heavy)
"""


def start(serving):
    (serving.folder / "plugin.py").write_text(PLUGIN)
    return serving.start("--plugin", "plugin.py")


def ask(command, *arguments):
    with Client("/", timeout=60) as robot:
        return getattr(robot, command)(*arguments)


def test_the_robot_stops_while_the_disk_hangs_and_goals_and_replies_wait(serving, navigation):
    robot = start(serving)
    job = robot.submit("Tidy", to(1))
    navigation.saw("accepted", 1)
    (serving.folder / "slow").touch()
    with ThreadPoolExecutor() as threads:
        try:
            cancel = threads.submit(ask, "cancel", job.id)
            navigation.saw("end", 1)
            wait_until((serving.folder / "held").exists)
            # The node still answers, and has not sent the clean-up's goal.
            assert robot.job(job.id).state == "running"
            assert len(navigation.goals) == 1 and not cancel.done()
        finally:
            (serving.folder / "slow").unlink()
        navigation.goal(2).end()
        cancel.result()
    serving.state(job.id, "cancelled")


def test_no_goal_goes_and_no_job_is_confirmed_until_a_failing_disk_syncs_again(serving, navigation):
    robot = start(serving)
    (serving.folder / "broken").touch()
    for _ in range(2):
        with pytest.raises(Refused, match="Input/output error"):
            robot.submit("Go", to(1), id="a")
    serving.process.wait_for_line("Jobs have to wait")
    assert navigation.goals == []
    (serving.folder / "broken").unlink()
    navigation.goal(1).end()
    serving.state("a", "succeeded")
    assert len(navigation.goals) == 1


def test_an_actions_goal_is_accepted_only_once_a_failing_disk_has_it(serving, robot):
    serving.configure(
        actions={"count": {"type": "test_msgs/action/Fibonacci", "mission": "Nothing"}}
    )
    client = start(serving)
    action = robot.call(ActionClient, robot.node, Fibonacci, "count")
    wait_until(lambda: robot.call(action.server_is_ready))
    (serving.folder / "broken").touch()
    response = robot.call(action.send_goal_async, Fibonacci.Goal())
    serving.process.wait_for_line("Jobs have to wait")
    assert len(client.jobs()) == 1 and not response.done()
    (serving.folder / "broken").unlink()
    wait_until(response.done)
    assert response.result().accepted


def test_the_robot_stops_during_a_reload_and_a_new_mission_waits_for_it(serving, navigation):
    robot = start(serving)
    robot.submit("Go", to(1))
    navigation.saw("accepted", 1)
    (serving.folder / "slow").touch()
    with ThreadPoolExecutor() as threads:
        try:
            serving.write(LIBRARY | {"New": "<Heavy/>"})
            wait_until((serving.folder / "held").exists)
            submit = threads.submit(ask, "submit", "New")
            assert robot.jobs()[0].state == "running" and not submit.done()
            pause = threads.submit(ask, "pause")
            navigation.saw("end", 1)
        finally:
            (serving.folder / "slow").unlink()
        pause.result()
        assert submit.result().state == "queued"


def test_an_edit_that_needs_a_restart_is_shown_until_it_is_taken_back(serving, robot):
    start(serving)
    lists = robot.collect(String, "mission/jobs", LATCHED)

    def problems():
        return " ".join(json.loads(lists[-1].data)["problems"]) if lists else ""

    serving.configure(battery={"max_age": 9})
    wait_until(lambda: "the edit of 'battery' is not in force until" in problems())
    serving.configure()
    (serving.folder / "plugin.py").write_text(PLUGIN + "# edited")
    wait_until(lambda: "plugin.py: the edit of this plugin" in problems())
    wait_until(lambda: "battery" not in problems())
