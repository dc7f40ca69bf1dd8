"""A held queue of format 1 opens whole, and each kind of job in it goes on."""

from pathlib import Path

from support.recorded import database_from

STATE = Path(__file__).parent / "stored" / "state"


def test_it_stays_held_and_then_goes_on_in_its_order(serving, navigation, operator):
    for dump in STATE.rglob("*.sql"):
        database_from(dump, serving.folder / "state" / dump.relative_to(STATE).with_suffix(".db"))
    serving.write({"Nothing": "<AlwaysSuccess/>"})  # So the trees must come from the queue.
    serving.configure(jobs={"keep": ["home"]})
    navigation.defaults["runs_for"] = 0
    robot = serving.start()
    # The paused job is loaded again, so that a resume finds it, and shows as running meanwhile.
    operator.state("paused")
    serving.state("paused", "suspended")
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
