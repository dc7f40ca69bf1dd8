"""Which commits are synced to the disk, and so survive a power cut; and who waits for that."""

import os
import threading

import pytest

from bt_mission.journal.disk import BackgroundDisk
from bt_mission.journal.file import JournalError
from support.recorded import RecordedRun

STEP = '<Sleep msec="50"/>'
LOOP = f"<KeepRunningUntilFailure>{STEP}</KeepRunningUntilFailure>"


@pytest.fixture
def syncs(tmp_path, monkeypatch):
    """For each tick of a tree, how many times its journal was synced."""

    def count(body, ticks_follow):
        run, ticks = RecordedRun(tmp_path, body), []
        monkeypatch.setattr(os, "fdatasync", lambda _: ticks.append(ticks.pop() + 1))
        for tick_follows in ticks_follow:
            ticks.append(0)
            run.tick(tick_follows=tick_follows)
        run.recorder.close()
        return ticks

    return count


def test_the_end_of_a_round_shares_the_sync_of_the_next_rounds_start(syncs):
    assert syncs(LOOP, [False, True, False]) == [1, 0, 1]


def test_an_end_is_synced_at_once_if_no_tick_follows(syncs):
    assert syncs(LOOP, [False, False]) == [1, 1]


def test_a_start_is_synced_before_its_calls_go_out(syncs):
    assert syncs(f"<Sequence>{STEP * 3}</Sequence>", [True] * 3) == [1, 1, 1]


@pytest.mark.parametrize("tick_follows", [False, True])
def test_the_sync_waits_for_one_tick_at_most_even_if_that_changes_nothing(syncs, tick_follows):
    body = f'<Parallel>{STEP}<Sleep msec="9000"/></Parallel>'
    assert syncs(body, [False, True, tick_follows, tick_follows]) == [1, 0, 1, 0]


def test_a_sync_that_fails_is_the_journals_error(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(5, "Input/output error")

    run = RecordedRun(tmp_path, LOOP)
    monkeypatch.setattr(os, "fdatasync", fail)
    with pytest.raises(JournalError, match="cannot be written: Input/output error"):
        run.tick()
    with pytest.raises(JournalError, match="Input/output error"):
        run.recorder.close()


def test_the_log_does_not_grow_for_ever(tmp_path):
    run = RecordedRun(tmp_path, LOOP)
    log, sizes = f"{run.recorder.file.path}-wal", []
    for _ in range(1500):
        run.tick()
        sizes.append(os.stat(log).st_size)
    run.recorder.close()
    assert sizes != sorted(sizes)
    assert max(sizes) < 7 * 2**20


def test_a_callback_waits_for_the_work_before_it_and_for_none_after():
    woken, called = threading.Semaphore(0), []
    gates = [threading.Event(), threading.Event()]
    begun = threading.Event()
    disk = BackgroundDisk(woken.release)
    disk.start(lambda: begun.set() or (gates[0].wait() and ""))
    disk.then(called.append)
    assert begun.wait(30)
    disk.start(lambda: gates[1].wait() and "the disk is gone")
    disk.then(called.append)
    assert called == []
    gates[0].set()
    assert woken.acquire(timeout=30)
    disk.serve()
    assert called == [""]
    gates[1].set()
    disk.close()
    assert called == ["", "the disk is gone"]
