"""A stored queue opens whole, and each kind of job in it goes on, as does an order."""

import json
import math
from contextlib import closing
from pathlib import Path

import pytest
from std_msgs.msg import String

from bt_mission.jobs.store import JobStore
from bt_mission.protocol.orders import OrderAction, OrderState, Waypoint
from bt_mission.protocol.wire import from_plain
from support.gripping import DELIVER, PLACES, gripping
from support.operating import LATCHED
from support.recorded import database_from
from support.waiting import wait_until

STORED = Path(__file__).parent / "stored"


def restore(name, folder):
    for dump in (STORED / name).rglob("*.sql"):
        database_from(dump, folder / "state" / dump.relative_to(STORED / name).with_suffix(".db"))
    return folder / "state"


def test_it_stays_held_and_then_goes_on_in_its_order(serving, navigation, operator):
    restore("state", serving.folder)
    serving.write({"Nothing": "<AlwaysSuccess/>"})  # So the trees must come from the queue.
    serving.configure(jobs={"keep": ["home"]})
    navigation.defaults["runs_for"] = 0
    robot = serving.start()
    assert robot.job("paused").state == "suspended"
    operator.state("paused")
    waiting = ("sooner", "rounds@1", "home", "scheduled")
    assert {job.id: job.state for job in robot.jobs()} == {
        "learnt": "succeeded",
        **dict.fromkeys(("displaced", "paused"), "suspended"),
        **dict.fromkeys((*waiting, "rounds", "one-day"), "queued"),
    }
    assert "held" in robot.job("sooner").reason
    assert navigation.goals == []

    operator.do("resume")
    for name in ("paused", "displaced", *waiting):
        assert robot.wait(name, 60).state == "succeeded"
    # The rest of each trip, and then the others. The kept key `home` is a Pose2D at 7.
    assert [goal.x for goal in navigation.goals][:8] == [4, 3, 2, 3, 5, 6, 7, 8]
    assert (robot.job("rounds").state, robot.job("rounds").every) == ("queued", 86400)
    assert (robot.job("one-day").state, robot.job("one-day").at) == ("queued", 4102444800)


@pytest.mark.parametrize("name", ["carrying", "carrying_format_2"])
def test_a_job_that_was_carrying_knows_its_load_and_its_place(serving, navigation, robot, name):
    restore(name, serving.folder)
    handled = gripping(robot, navigation)
    handled.append(("grasp", 1))
    serving.write({"Deliver": DELIVER})
    serving.configure(places=PLACES, jobs={"resume_after_reboot": True})
    navigation.defaults["runs_for"] = 0
    client = serving.start()
    urgent = client.submit("Deliver", {"from": "store", "to": "lab"}, priority=1, preempt=True)
    assert urgent.reason.endswith("the robot carries a load from 'shelf'")
    # Its handler drives off, so the job must know the way back.
    client.fire("call")
    wait_until(lambda: len(navigation.goals) == 2 and client.job("carrying").questions)
    client.answer("carrying", "yes")
    assert client.wait(urgent.id, 60).state == client.job("carrying").state == "succeeded"
    assert [goal.x for goal in navigation.goals] == [9, 2, 3, 4]
    assert handled == [("grasp", 1), ("release", 2), ("grasp", 3), ("release", 4)]


def test_an_order_is_read_whole(tmp_path):
    with closing(JobStore(restore("order", tmp_path))) as store:
        order = from_plain(OrderState, store.remembered("order", {}))
    last = {"theta": 0.5, "deviation": 0.25, "theta_deviation": 0.125, "max_speed": 0.75}
    assert order == OrderState(
        control="master",
        order_id="o1",
        update_id=3,
        last_node=Waypoint("n0", 0),
        nodes=(
            Waypoint("n1", 2, False, x=1, edge_id="e1"),
            Waypoint("n2", 4, False, x=2, y=-1.5, edge_id="e2", heading=math.atan2(-3, 2), **last),
        ),
        actions=(
            OrderAction("a", "pick", "HARD", 0, status="FINISHED"),
            OrderAction("b", "waitForTrigger", "SOFT", 0, status="RUNNING"),
            OrderAction("c", "Nothing", "NONE", 1),
        ),
        map_id="hall",
        job="order-o1+3",
        load_id="box",
        load_type="EPAL",
    )


def test_an_orders_action_goes_on_at_its_step_beside_a_series_and_the_feed(serving, robot):
    restore("order", serving.folder)
    serving.configure(jobs={"resume_after_reboot": True})
    published = robot.collect(String, "mission/order", LATCHED)
    client, job = serving.start(), "order-o1+3"
    ended, asked = client.events("")[:2]
    assert (ended.kind, ended.job.id, asked.details["question"]) == ("job_ended", "done", "Go on?")
    series = client.job("rounds")
    assert (series.at, series.every, series.until) == (4102471800, 600, 4115491200)
    assert [each.question for each in wait_until(lambda: client.job(job).questions)] == ["Go on?"]
    client.answer(job, "yes")

    def status():
        return json.loads(published[-1].data)

    wait_until(lambda: published and status()["order"]["actions"][1]["status"] != "RUNNING")
    assert status()["order"]["actions"][1]["result"] == '{"count": 42}'
    assert (status()["loads"], client.job(job).state) == (["gripper"], "running")
