"""Obstacles, plugins, reboots and disks cost no job, and a pre-emption costs no value."""

import sqlite3
from contextlib import closing, suppress

import pytest

from bt_mission import Action, Factory, Status, Tree
from bt_mission.engine.errors import InputError
from bt_mission.history.recording import Recording
from bt_mission.journal import recorder
from bt_mission.journal.file import JournalError, JournalFile
from bt_mission.protocol.jobs import HoldKind
from support.served_floor import deliver

pytestmark = pytest.mark.dds

TO_A, TO_B = '<Drive target="a"/>', '<Drive target="b"/>'


def states(floor, ids):
    return [floor.job(job_id).state for job_id in ids]


def test_three_failures_in_a_row_hold_the_queue(serve):
    floor = serve()
    floor.blocked.add("a")
    for job_id in "0123456789":
        floor.submit(job_id, TO_B if job_id == "2" else TO_A)
    floor.cancel("4")
    while floor.job("3").state != "failed":
        floor.tick()
    floor.restart()
    floor.run()
    assert states(floor, "567") == ["failed", "failed", "queued"]
    assert floor.queue.hold_kind is HoldKind.FAILURES
    assert floor.queue.held == "3 jobs in a row failed, the last being '6'"
    floor.resume()
    while floor.job("7").state != "failed":
        floor.tick()
    floor.blocked.clear()
    floor.run()
    assert states(floor, "789") == ["failed", "succeeded", "succeeded"]


class Device(Action):
    is_plugged_in = True

    def setup(self, **_):
        if not Device.is_plugged_in:
            raise OSError("there is no /dev/lift")

    def on_start(self):
        return Status.SUCCESS


@pytest.mark.parametrize("fault", ["no plugin", "no device", "journal in use"])
def test_jobs_wait_for_their_surroundings(serve, monkeypatch, fault):
    floor = serve({"Device": Device}, idle="<Charge/>")
    for job_id in "ab":
        floor.submit(job_id, deliver("a", "d", "<Device/>"))
    floor.run("drive d")
    journal, factory = floor.journal("a"), floor.factory
    floor.restart(by_signal=True)
    floor.kill()
    if fault == "no plugin":
        floor.factory = Factory()
    monkeypatch.setattr(Device, "is_plugged_in", fault != "no device")
    if fault == "journal in use":
        with closing(JournalFile(journal)), pytest.raises(JournalError, match="in use"):
            floor.start()
        floor.kill()
        floor.start()
    else:
        floor.start()
        before = list(floor.log)
        floor.run(ticks=50)
        assert (states(floor, "ab"), floor.log) == (["suspended", "queued"], before)
        assert floor.scheduler.why_waiting(floor.job("a")).startswith("it cannot be loaded")
        assert len([line for line in floor.said if "cannot be loaded" in line]) == 1
        floor.factory, Device.is_plugged_in = factory, True
    floor.run()
    assert states(floor, "ab") == ["succeeded"] * 2
    assert (floor.handled, floor.queue.unloadable.problem) == (
        ["grasp at a", "release at d"] * 2,
        "",
    )


def test_other_jobs_pass_those_that_cannot_be_loaded(serve, monkeypatch):
    floor = serve({"Device": Device})
    monkeypatch.setattr(Device, "is_plugged_in", False)
    floor.submit("long", '<Sleep msec="50000"/>')
    floor.submit("urgent", "<Device/>", urgent=1)
    for number in range(30):
        floor.submit(str(number), "<Device/>")
    floor.submit("other", TO_A)
    floor.run()
    assert states(floor, ["long", "other", "urgent"]) == ["succeeded", "succeeded", "queued"]
    assert len([line for line in floor.said if "pre-empted" in line]) == 1
    assert "and 30 more cannot be loaded" in floor.queue.unloadable.problem
    floor.cancel("urgent")
    assert "and 29 more" in floor.queue.unloadable.problem


def test_two_cancels_end_a_begun_job_that_will_never_load(serve, monkeypatch):
    floor = serve({"Device": Device})
    floor.submit("stuck", f"<Sequence>{TO_B}<Device/></Sequence>")
    floor.submit("next", TO_A)
    floor.run("drive b")
    monkeypatch.setattr(Device, "is_plugged_in", False)
    floor.restart()
    floor.cancel("stuck")
    floor.cancel("stuck")
    floor.run()
    assert states(floor, ["stuck", "next"]) == ["cancelled", "succeeded"]


class Route:
    """No journal can store it."""

    def __init__(self, stops):
        self.stops = stops


def test_a_preemption_loses_no_value(serve):
    visited, ports = [], []

    def plan(tree: Tree) -> None:
        tree.blackboard["route"] = Route(list(range(200_000)))
        tree.blackboard["legs"] = [Route([7]), Route([8])]

    def visit(tree: Tree) -> None:
        board = tree.blackboard
        visited.append((board["route"].stops.pop(0), board["leg"].stops[0], board["port"].stops))

    class Port(Action):
        def setup(self, **_):
            ports.append(Route("open"))
            self.tree.blackboard["port"] = ports[-1]

        def shutdown(self):
            ports[-1].stops = "closed"

        def on_start(self):
            return Status.SUCCESS

    floor = serve({"Plan": plan, "Visit": visit, "Port": Port})
    loop = f'<ForEach items="{{legs}}" item="{{leg}}"><Sequence><Visit/>{TO_B}</Sequence></ForEach>'
    floor.submit("round", f"<Sequence><Port/><Plan/>{loop}</Sequence>")
    floor.run("drive b")
    for job_id in "12":
        floor.submit(job_id, '<Drive target="dock"/>', urgent=1)
        floor.run("drive dock")
        floor.run("drive b")
    floor.run()
    assert floor.job("round").state == "succeeded"
    assert visited == [(0, 7, "open"), (1, 8, "open")]


@pytest.mark.parametrize("result", ["succeeded", "failed"])
def test_a_result_is_stored_once_the_disk_has_room(serve, monkeypatch, result):
    floor = serve()
    last = "<AlwaysSuccess/>" if result == "succeeded" else "<AlwaysFailure/>"
    floor.submit("job", f"<Sequence><Work/>{last}</Sequence>")
    floor.run("Work")

    def no_room(*_):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(recorder.StateWriter, "write", no_room)
        floor.queue.store.connection.execute("PRAGMA query_only = 1")
        floor.run(ticks=9)
        assert floor.job("job").state == "running"
        floor.queue.store.connection.execute("PRAGMA query_only = 0")
    floor.run(ticks=9)
    assert floor.job("job").state == Recording(floor.journal("job")).ending.state == result
    assert floor.log == ["work at -1"] and "disk" not in floor.job("job").reason


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_begun_job_waits_for_a_person_after_a_reboot(serve, goes_on):
    floor = serve(resume_after_reboot=goes_on)
    floor.queue.store.remember("boot", "an earlier one")
    floor.restart()
    floor.submit("job", deliver("a", "d"))
    floor.run("drive d")
    floor.queue.store.remember("boot", "an earlier one")
    stopped_at = floor.x
    for _ in range(2):
        floor.restart()
        seen = {floor.job("job").state}
        for _ in range(2):
            floor.tick()
            seen.add(floor.job("job").state)
    if not goes_on:
        assert (floor.x, seen, floor.queue.hold_kind) == (
            stopped_at,
            {"suspended"},
            HoldKind.REBOOT,
        )
        floor.resume()
        assert floor.active.robot.load == "a load from 'a'"
    floor.run()
    assert floor.handled == ["grasp at a", "release at d"]


@pytest.mark.parametrize(
    "damage", ["UPDATE jobs SET state = 'failed', is_open = 0", "DELETE FROM jobs"]
)
def test_abort_stops_the_robot_whatever_the_records_say(serve, damage):
    floor = serve()
    floor.submit("job", '<Drive target="exit"/>')
    floor.run("drive exit")
    floor.queue.store.connection.execute(damage)
    floor.submit("next", "<Say/>")
    with suppress(InputError):
        floor.scheduler.abort(floor.active)
    floor.run()
    assert floor.log == ["drive exit", "say at -1"]


def test_the_watchdogs_hold_keeps_its_kind(serve):
    floor = serve()
    floor.submit("job", TO_B)
    floor.run("drive b")
    floor.active.lose_lease("by the watchdog: the mission node was silent for 3.0 s")
    floor.scheduler.pause()
    floor.restart()
    floor.run(ticks=3)
    assert floor.queue.hold_kind is HoldKind.WATCHDOG


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("paused", HoldKind.PAUSED),
        ("paused by the watchdog: it did not hear", HoldKind.WATCHDOG),
        ("the job 'a' failed", HoldKind.FAILURES),
    ],
)
def test_a_hold_of_the_release_gets_its_kind(serve, sentence, kind):
    floor = serve()
    floor.queue.store.remember("held", sentence)
    assert floor.queue.hold_kind is kind
