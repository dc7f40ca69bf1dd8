"""A state folder of an earlier release opens whole, and its jobs go on.

`queue_format_1/` holds SQLite's dumps of what a killed `serve` left in /robot: a queue in
format 1, and journals in format 2. Their dates were moved back to 2025, so that the wait for
an unacknowledged goal is over on any machine. The files never change: a later format adds a folder.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bt_mission.client import Refused
from support.serving import to

DUMPS = Path(__file__).parent / "queue_format_1"


@pytest.fixture
def state(serving):
    for dump in DUMPS.rglob("*.sql"):
        path = (serving.folder / "state" / dump.relative_to(DUMPS)).with_suffix(".db")
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(dump.read_text())
    return serving.folder / "state"


def test_stored_jobs_go_on_in_their_order_and_at_their_steps(state, serving, navigation):
    serving.write({"Nothing": "<AlwaysSuccess/>"})  # So the trees must come from the queue.
    navigation.defaults["runs_for"] = 0
    robot = serving.start()
    robot.wait("last", 60)
    # The urgent job's clean-up, the rest of the displaced trip, and the two that waited.
    assert [goal.x for goal in navigation.goals] == [9, 2, 3, 5, 6]
    assert {job.id: job.state for job in robot.jobs()} == {
        **dict.fromkeys(("done", "urgent", "displaced", "sooner", "last"), "succeeded"),
        "broken": "failed",
        "withdrawn": "cancelled",
        "one-day": "queued",
    }
    assert robot.job("one-day").at == 4102444800


def test_a_stored_id_still_names_its_request(state, serving, navigation):
    robot = serving.start()
    assert robot.submit("Go", to(10), id="done").state == "succeeded"
    with pytest.raises(Refused, match="done"):
        robot.submit("Go", to(20), id="done")


def test_a_stored_failure_still_explains_itself(state, spawn):
    why = spawn("bt-mission", "why", state / "journals" / "broken.db")
    why.wait()
    assert "missions/library.xml:2" in why.stdout
    assert "aborted the goal" in why.stdout
