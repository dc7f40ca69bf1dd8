"""The robot's load and place from job to job. The floor judges where things happened."""

import sqlite3
from contextlib import closing

import pytest

from bt_mission.history.recording import Recording
from bt_mission.history.transcript import history_lines
from bt_mission.history.why import explanation
from bt_mission.jobs.record import Phase
from bt_mission.protocol.jobs import HoldKind
from bt_mission.protocol.requests import RefusedError
from support.served_floor import deliver

pytestmark = pytest.mark.dds

BOTH_DELIVERED = ["grasp at a", "release at d", "grasp at b", "release at c"]
TIDY = f"<Finally>{deliver('a', 'exit')}<PutBack/></Finally>"
CARRIES = "the robot still carries a load from 'a'"
ASK = '<Ask question="Well?"/>'


def why(floor, job_id):
    return "\n".join(map(str, explanation(Recording(floor.journal(job_id)))))


def carrying(floor, body=TIDY, towards="exit"):
    """The job `first` is on its way with its load, and `next` is in line."""
    floor.submit("first", body)
    floor.submit("next", deliver("b", "c"))
    floor.run(f"drive {towards}")
    floor.run(ticks=5)
    assert floor.is_holding


def as_released(floor):
    """Take out of the state folder what the release did not store."""
    for path in (floor.folder / "journals").glob("*.db"):
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("DELETE FROM run WHERE key IN ('robot', 'failed_cleanups')")
            connection.execute("DELETE FROM history WHERE kind = 'robot'")
    with closing(sqlite3.connect(floor.folder / "jobs.db")) as connection, connection:
        connection.execute("DELETE FROM robot WHERE key NOT IN ('held', 'keys')")
    (floor.folder / "commits").unlink()


@pytest.mark.parametrize("restart", ["never", "kill", "signal", "upgrade"])
def test_an_urgent_job_waits_until_the_load_is_delivered(serve, restart):
    floor = serve()
    floor.submit("first", deliver("a", "d"))
    floor.run("drive d")
    floor.submit("urgent", deliver("b", "c"), urgent=1)
    if restart == "upgrade":
        floor.kill()
        as_released(floor)
        floor.start()
    elif restart != "never":
        floor.restart(by_signal=restart == "signal")
    floor.run(ticks=2)
    reason = floor.scheduler.why_waiting(floor.job("urgent"))
    assert reason == "waits for the job 'first': the robot carries a load from 'a'"
    floor.run()
    assert floor.handled == BOTH_DELIVERED
    assert floor.job("first").state == floor.job("urgent").state == "succeeded"


def test_an_urgent_job_waits_for_the_steps_at_a_place(serve):
    floor = serve()
    floor.submit(
        "first", f'<Sequence><Drive target="a"/>{ASK}<Work/><Drive target="d"/></Sequence>'
    )
    floor.run("Ask")
    floor.submit("urgent", '<Drive target="b"/>', urgent=1)
    floor.run(ticks=9)
    assert floor.scheduler.why_waiting(floor.job("urgent")).endswith("Ask is under way at 'a'")
    floor.active.answer("yes", None, "")
    floor.run()
    assert floor.log == ["drive a", "work at a", "drive d", "drive b", "drive d"]


@pytest.mark.parametrize("restarts", [False, True])
def test_a_job_drives_back_into_its_at_and_says_so(serve, restarts):
    floor = serve()
    floor.submit("first", f'<At target="a">{ASK}<Grasp/></At>')
    floor.run("Ask")
    floor.submit("urgent", '<Drive target="d"/>', urgent=1)
    floor.tick()
    assert (floor.active.job, floor.active.robot.text) == ("urgent", "at a")
    if restarts:
        floor.restart()
    floor.run("drive d")
    floor.run("drive a")
    assert floor.active.robot.text == "driving back to a"
    floor.run("Ask")
    floor.active.answer("yes", None, "")
    floor.run()
    assert floor.handled == ["grasp at a"]
    recording = Recording(floor.journal("first"))
    lines = [line for line in history_lines(recording, 0, recording.last) if "the robot" in line]
    assert [line.partition("the robot ")[2] for line in lines][-3:] == [
        "is driving back to a",
        "is at a",
        "has a load from 'a'",
    ]


@pytest.mark.parametrize("end", ["fails", "is cancelled", "is aborted", "is cancelled in a pause"])
def test_a_job_that_ends_with_its_load_holds_the_queue(serve, end):
    floor = serve()
    carrying(floor, deliver("a", "exit"))
    if end == "fails":
        floor.blocked.add("exit")
    elif end == "is aborted":
        floor.scheduler.abort(floor.active)
    else:
        if "pause" in end:
            floor.scheduler.pause()
        floor.cancel("first")
    floor.run()
    floor.scheduler.pause()
    floor.restart()
    floor.run()
    assert floor.is_holding and floor.queue.hold_kind is HoldKind.LOAD
    assert floor.job("first").reason.endswith(f"; {CARRIES}")
    assert CARRIES in floor.scheduler.why_waiting(floor.job("next"))
    assert "In the end: with a load from 'a'" in why(floor, "first")

    floor.is_holding = False
    floor.resume()
    assert floor.queue.robot.loads == floor.active.tree.robot.loads == []
    floor.run()
    assert floor.handled == ["grasp at a", "grasp at b", "release at c"]


def test_a_job_that_is_cancelled_in_its_grasp_may_have_a_load(serve):
    floor = serve()
    floor.submit("first", deliver("a", "d"))
    floor.run("Grasp")
    floor.cancel("first")
    floor.run()
    assert floor.queue.held.endswith("the robot may still carry a load from 'a'")


@pytest.mark.parametrize("loss", ["journal", "crashes", "journal of the release"])
@pytest.mark.parametrize("body", [deliver("a", "exit"), TIDY], ids=["plain", "tidy"])
def test_a_job_that_is_failed_without_its_tree_holds_the_queue(serve, loss, body):
    floor = serve(max_crashes=1)
    carrying(floor, body)
    journal = floor.journal("first")
    if loss == "crashes":
        floor.scheduler.crash_marker.__enter__()
    floor.kill()
    if "release" in loss:
        as_released(floor)
    if "journal" in loss:
        journal.write_text("not a journal" * 999)
    floor.start()
    floor.run()
    job = floor.job("first")
    assert (job.state, floor.queue.hold_kind) == ("failed", HoldKind.LOAD)
    assert floor.handled == ["grasp at a"]
    if "release" in loss:
        assert job.reason.endswith("the robot may still carry a load")
    else:
        assert job.reason.endswith(CARRIES)
        assert ("its clean-up was not run" in job.reason) == (body == TIDY)


def test_a_result_that_only_the_journal_has_holds_the_queue_too(serve):
    floor = serve()
    carrying(floor)
    floor.blocked.update(["exit", "a"])
    while not floor.mission.finished:
        floor.mission.advance()
    floor.restart()
    assert floor.job("first").reason.count(CARRIES) == 1
    assert "clean-up PutBack failed" in floor.queue.held


def test_a_job_that_succeeds_with_a_load_hands_it_to_the_next(serve):
    floor = serve(idle='<Sequence><Charge/><WaitForEvent event="never"/></Sequence>')
    floor.submit("fetch", '<Sequence><Drive target="a"/><Grasp/></Sequence>')
    floor.run("WaitForEvent")
    floor.restart()
    floor.run("WaitForEvent")
    assert floor.active.robot.text == "at Charge, with a load from 'a'"
    floor.submit("bring", '<Sequence><IsHolding/><Drive target="b"/><Release/></Sequence>')
    floor.run("release at b")
    floor.run()
    assert (floor.job("bring").state, floor.queue.held) == ("succeeded", "")
    assert floor.queue.robot.loads == []


def test_a_load_that_was_lost_before_a_preemption_still_fails_its_job(serve):
    floor = serve()
    floor.submit("first", f'<Sequence><Grasp/><At target="d">{ASK}<Release/></At></Sequence>')
    floor.run("Ask")
    floor.is_holding = False
    floor.submit("urgent", '<Drive target="b"/>', urgent=1)
    floor.run()
    assert floor.job("urgent").state == "succeeded"
    assert "has lost a load" in floor.job("first").reason
    assert "was put" not in floor.job("first").reason


# Clean-ups


@pytest.mark.parametrize("restarts", [False, True])
def test_a_clean_up_takes_its_time_and_a_repeated_cancel_leaves_it_alone(serve, restarts):
    floor = serve()
    carrying(floor)
    floor.cancel("first", "request")
    floor.run(ticks=2)
    if restarts:
        floor.restart()
    floor.clock.advance(9999)
    floor.cancel("first", "request")
    floor.run()
    assert floor.handled == ["grasp at a", "putback at a", "grasp at b", "release at c"]
    assert floor.job("first").reason == "cancelled on request; the load was put back"


@pytest.mark.parametrize(
    ("how", "problem"),
    [
        ("cancel", "clean-up PutBack was cancelled"),
        ("abort", "clean-up PutBack was aborted"),
        ("block", "clean-up PutBack failed"),
        ("pause and cancel", "its clean-up was not run"),
        ("pause and abort", "its clean-up was not run"),
    ],
)
def test_a_clean_up_that_does_not_succeed_is_in_the_result(serve, how, problem):
    floor = serve()
    carrying(floor)
    floor.cancel("first")
    floor.run(ticks=2)
    if "pause" in how:
        floor.scheduler.pause()
        floor.run(ticks=2)
    if "cancel" in how:
        floor.cancel("first")
    elif how == "abort":
        floor.scheduler.abort(floor.active)
    elif "abort" in how:
        assert floor.scheduler.abort_unloaded("")
    else:
        floor.blocked.add("a")
    stopped_at = floor.x
    floor.run()
    job = floor.job("first")
    assert (job.phase, floor.x, floor.is_holding) == (Phase.CANCELLED, stopped_at, True)
    assert job.reason.startswith(f"cancelled on request; {problem}") and CARRIES in job.reason
    assert problem in floor.queue.held and problem in why(floor, "first")


def test_a_failed_clean_up_holds_the_queue_even_after_a_success(serve):
    floor = serve()
    floor.blocked.add("b")
    floor.submit(
        "first", '<ForceSuccess><Finally><Say/><Drive target="b"/></Finally></ForceSuccess>'
    )
    floor.run()
    assert (floor.job("first").state, floor.queue.hold_kind) == ("succeeded", HoldKind.CLEANUP)
    assert floor.job("first").reason.startswith("clean-up Drive failed")
    with pytest.raises(RefusedError, match="no job is paused"):
        floor.scheduler.resume(one_step=True)


# The idle mission


def test_a_job_lets_the_idle_mission_put_its_load_down(serve):
    floor = serve(idle=deliver("a", "d", '<Sleep msec="9000"/>'))
    floor.run("drive d")
    floor.submit("job", deliver("b", "c"))
    assert "the idle mission: the robot carries" in floor.scheduler.why_waiting(floor.job("job"))
    floor.run("release at c")
    assert floor.handled == BOTH_DELIVERED


@pytest.mark.parametrize(
    ("idle", "kind"),
    [
        (deliver("a", "d", ASK), HoldKind.LOAD),
        (f"<Finally>{deliver('a', 'd', ASK)}<PutBack/></Finally>", None),
        (f"<Finally>{ASK}{ASK}</Finally>", HoldKind.CLEANUP),
    ],
    ids=["load", "put back", "endless clean-up"],
)
def test_no_job_waits_for_ever_behind_the_idle_mission(serve, idle, kind):
    floor = serve(idle=idle)
    floor.run("Ask")
    floor.submit("job", ASK)
    floor.run(ticks=590)
    assert floor.active.is_idle
    floor.run(ticks=30)
    assert floor.queue.hold_kind is kind
    assert floor.job("job").state == ("queued" if kind else "running")


@pytest.mark.parametrize("by_signal", [False, True])
def test_an_idle_mission_that_is_cut_off_with_a_load_holds_the_queue(serve, by_signal):
    floor = serve(idle=deliver("a", "d"))
    floor.run("drive d")
    floor.restart(by_signal)
    floor.run()
    assert (floor.handled, floor.queue.hold_kind) == (["grasp at a"], HoldKind.LOAD)


# What the release stored


@pytest.mark.parametrize("preempted", [False, True])
def test_a_released_job_never_works_away_from_its_place(serve, preempted):
    floor = serve()
    work = f'<Sequence><Drive target="b"/>{ASK}<Grasp/></Sequence>'
    guard = "<Fallback><Charged/><Charge/></Fallback>"
    floor.submit("first", f"<SuspendingSequence>{guard}{work}</SuspendingSequence>")
    floor.run("Ask")
    if preempted:
        floor.queue.suspend("first", "pre-empted", preempted=True)
    else:
        floor.is_charged = False
        floor.run("recharge")
    floor.kill()
    floor.x = 1.0
    as_released(floor)
    floor.start()
    floor.run()
    # The floor's drives know no poses, so the way back is not known either.
    assert "the robot has left 'b'" in floor.job("first").reason
    assert floor.handled == []


def test_the_load_of_a_job_that_the_release_preempted_is_not_dropped(serve):
    floor = serve()
    carrying(floor, deliver("a", "exit"))
    floor.submit("urgent", deliver("b", "c"), urgent=1)
    floor.queue.suspend("first", "pre-empted", preempted=True)
    floor.kill()
    as_released(floor)
    floor.start()
    floor.run()
    assert floor.handled[:2] == ["grasp at a", "release at exit"]
