"""Plain deliveries under `serve` and `run`. The servers judge where the items were handled."""

import json

import pytest
from std_msgs.msg import String

from support.gripping import DELIVER, PLACES, gripping
from support.operating import LATCHED
from support.terminal import Terminal
from support.waiting import wait_until

TIDY = f"<Finally>{DELIVER}<PutBack/></Finally>"
VISIT = '<At target="{to}"><Ask question="Well?"/><CloseGripper/></At>'
FIRST, SECOND = {"from": "shelf", "to": "ward"}, {"from": "store", "to": "lab"}
LOAD = "a load from 'shelf'"


@pytest.fixture
def handled(robot, navigation):
    return gripping(robot, navigation)


@pytest.fixture
def client(serving):
    serving.write({"Deliver": DELIVER, "Tidy": TIDY, "Visit": VISIT})
    serving.configure(places=PLACES)
    return serving.start()


def carry(client, navigation, mission):
    client.submit(mission, FIRST, id="first")
    navigation.goal(1).end()
    return navigation.saw("accepted", 2)


def test_an_urgent_job_waits_for_a_load_and_every_viewer_says_so(
    handled, client, navigation, operator, robot, spawn
):
    queues = robot.collect(String, "mission/jobs", LATCHED)
    drive = carry(client, navigation, "Deliver")
    urgent = client.submit("Deliver", SECOND, priority=1, preempt=True)
    assert urgent.reason == f"waits for the job 'first': the robot carries {LOAD}"
    shown = {"place": "", "whereabouts": "on the way to ward", "load": LOAD}
    operator.status(lambda status: status["robot"] == shown)
    wait_until(lambda: queues and json.loads(queues[-1].data)["robot"] == shown)
    listing = spawn("bt-mission", "jobs", "--robot=/")
    with Terminal("watch") as terminal:
        terminal.shows(f"Robot  on the way to ward, with {LOAD}")
    listing.wait_for_line(f"Robot: on the way to ward, with {LOAD}")
    piped = spawn("bt-mission", "watch")
    piped.wait_for_line(f"the robot has {LOAD}")

    navigation.defaults["runs_for"] = 0
    drive.end()
    assert client.wait(urgent.id, 60).state == client.job("first").state == "succeeded"
    assert handled == [("grasp", 1), ("release", 2), ("grasp", 3), ("release", 4)]

    client.submit("Visit", {"to": "ward"}, id="visit")
    operator.running("Ask")
    navigation.script = lambda goal: setattr(goal, "runs_for", 999 if goal.x == 2 else 0)
    client.submit("Deliver", SECOND, priority=1, preempt=True)
    operator.status(lambda status: status["robot"]["whereabouts"] == "driving back to ward")
    piped.wait_for_line("the robot is driving back to ward")
    navigation.goal(8).end()
    wait_until(lambda: client.job("visit").questions)
    client.answer("visit", "yes")
    assert (client.wait("visit", 60).state, handled[-1]) == ("succeeded", ("grasp", 2))


def test_a_failure_and_a_second_cancel_hold_the_queue_until_a_resume(
    handled, client, serving, navigation, operator, robot
):
    queues = robot.collect(String, "mission/jobs", LATCHED)
    carry(client, navigation, "Deliver").end("abort")
    assert client.wait("first", 60).reason.endswith(f"; the robot still carries {LOAD}")
    second = client.submit("Tidy", SECOND)
    serving.stop()
    serving.process = serving.launch()
    operator.status(lambda status: (status["state"], status["message"]) == ("idle", "starting"))
    status = operator.status(lambda status: not status["message"])
    assert (status["robot"]["load"], len(navigation.goals)) == (LOAD, 2)
    assert json.loads(queues[-1].data)["hold_kind"] == "load"

    handled.append(("taken by hand", None))
    client.resume()
    navigation.goal(3).end()
    navigation.saw("accepted", 4)
    client.cancel(second.id)
    assert navigation.saw("accepted", 5).x == 3
    assert client.job(second.id).reason == "cancelled on request; its clean-up is under way"
    client.cancel(second.id)
    assert client.wait(second.id, 60).reason == (
        "cancelled on request; clean-up PutBack was cancelled; "
        "the robot still carries a load from 'store'"
    )
    assert (navigation.goal(5).ended, handled[-1]) == ("canceled", ("grasp", 3))
    client.resume()
    operator.status(lambda status: not status["robot"]["load"])


def test_under_run_the_result_names_a_failed_clean_up_and_the_load(
    handled, mission, navigation, operator
):
    process = mission(TIDY, "--set", "from=shelf", "--set", "to=ward", places=PLACES)
    navigation.goal(1).end()
    navigation.saw("accepted", 2)
    operator.do("abort")
    navigation.goal(3).end("abort")
    assert (process.wait(), handled) == (1, [("grasp", 1)])
    line = process.wait_for_line("Mission aborted: on request; clean-up PutBack failed")
    assert line.strip().endswith(f"the robot still carries {LOAD}")


def test_a_node_hands_a_load_from_one_mission_to_the_next(handled, mission, operator):
    mission("<IfThenElse><IsHolding/><OpenGripper/><CloseGripper/></IfThenElse>", stay=True)
    assert operator.state("succeeded")["robot"]["load"] == "a load"
    operator.do("start")
    operator.status(lambda status: status["state"] == "succeeded" and not status["robot"]["load"])
    assert [what for what, _ in handled] == ["grasp", "release"]
