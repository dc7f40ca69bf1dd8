"""A held queue of format 1 opens whole, and each kind of job in it goes on."""

from pathlib import Path

from support.gripping import DELIVER, PLACES, gripping
from support.recorded import database_from
from support.waiting import wait_until

STATE = Path(__file__).parent / "stored" / "state"


def test_it_stays_held_and_then_goes_on_in_its_order(serving, navigation, operator):
    for dump in STATE.rglob("*.sql"):
        database_from(dump, serving.folder / "state" / dump.relative_to(STATE).with_suffix(".db"))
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


def test_a_job_that_was_carrying_knows_its_load_and_its_place(serving, navigation, robot):
    stored = STATE.with_name("carrying")
    for dump in stored.rglob("*.sql"):
        database_from(dump, serving.folder / "state" / dump.relative_to(stored).with_suffix(".db"))
    handled = gripping(robot, navigation)
    handled.append(("grasp", 1))
    serving.write({"Deliver": DELIVER})
    serving.configure(places=PLACES)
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
