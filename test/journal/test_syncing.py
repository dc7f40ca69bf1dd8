"""Which commits are synced to the disk, and so survive a power cut."""

import pytest

from support.recorded import RecordedRun

FULL = 2
STEP = '<Sleep msec="50"/>'
LOOP = f"<KeepRunningUntilFailure>{STEP}</KeepRunningUntilFailure>"


def syncs(folder, body, ticks_follow):
    """For each tick, whether each of its commits was synced."""
    run = RecordedRun(folder, body)
    connection, ticks = run.recorder.file.connection, []
    for tick_follows in ticks_follow:
        statements = []
        connection.set_trace_callback(statements.append)
        run.tick(tick_follows=tick_follows)
        (level,) = connection.execute("PRAGMA synchronous").fetchone()
        ticks.append([level == FULL] * statements.count("COMMIT"))
    run.recorder.close()
    return ticks


def test_the_end_of_a_round_shares_the_sync_of_the_next_rounds_start(tmp_path):
    assert syncs(tmp_path, LOOP, [False, True, False]) == [[True], [False], [True]]


def test_an_end_is_synced_at_once_if_no_tick_follows(tmp_path):
    assert syncs(tmp_path, LOOP, [False, False]) == [[True], [True]]


def test_a_start_is_synced_before_its_calls_go_out(tmp_path):
    assert syncs(tmp_path, f"<Sequence>{STEP * 3}</Sequence>", [True] * 3) == [[True]] * 3


@pytest.mark.parametrize("tick_follows", [False, True])
def test_the_sync_waits_for_one_tick_at_most_even_if_that_changes_nothing(tmp_path, tick_follows):
    body = f'<Parallel>{STEP}<Sleep msec="9000"/></Parallel>'
    ticks = syncs(tmp_path, body, [False, True, tick_follows, tick_follows])
    assert ticks == [[True], [False], [True], []]
