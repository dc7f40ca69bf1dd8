"""Folding a log into its file takes several syncs, for which no mission may wait."""

import threading

import pytest

from bt_mission.journal import database
from bt_mission.journal.disk import BackgroundDisk
from bt_mission.journal.file import read_run

pytestmark = pytest.mark.dds


@pytest.mark.parametrize("command", ["answer", "pause"])
def test_a_command_during_a_checkpoint_returns_and_its_reply_waits(serve, monkeypatch, command):
    disk = BackgroundDisk(lambda: None)
    floor = serve(disk=disk)
    floor.submit("job", '<Ask question="Well?"/>')
    floor.run(until="Ask")
    disk.wait()
    mission, file = floor.active, floor.active._journal._recorder.file
    may_go_on, synced, replies = threading.Event(), [], []
    monkeypatch.setattr(file, "_sync", lambda: synced.append(dict(mission.summary)) or "")
    disk.start(lambda: may_go_on.wait(30) and "")
    file.checkpoint()
    if command == "answer":
        mission.answer("yes", None, "request")
    else:
        mission.pause("on request")
        mission.advance()
    disk.then(lambda _: replies.append(list(synced)))
    assert read_run(file.connection)["answered_by"] == "" and not replies
    may_go_on.set()
    disk.wait()
    assert replies == [[mission.summary]]
    file.close()
    floor.mission = None
    disk.close()


def test_the_queue_has_its_checkpoints_between_jobs_that_follow_at_once(serve, monkeypatch):
    monkeypatch.setattr(database, "_LOG_BYTES", 2**16)
    floor, active = serve(), []
    checkpoint = floor.queue.store.checkpoint
    monkeypatch.setattr(
        floor.queue.store, "checkpoint", lambda: active.append(floor.active) or checkpoint()
    )
    for number in range(4):
        floor.submit(f"job{number}", "<Work/>")
    active.clear()
    floor.run(until="work at -1")
    floor.tick()
    assert floor.active is not None and set(active) == {None}
