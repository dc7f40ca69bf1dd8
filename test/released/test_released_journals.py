"""Unfinished runs that the first release recorded go on as if they had never been interrupted."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from bt_mission import Factory, ManualClock, Status
from bt_mission.cli.main import main
from support.recorded import database_from, resume

JOURNALS = Path(__file__).parent / "journals"
EXPECTED = yaml.safe_load((JOURNALS / "expected.yaml").read_text())
PROGRESS = Path(__file__).parents[1] / "journal" / "released" / "progress.json"
# The classes of progress.json that a tree calls by another name.
CLASSES = {
    "format3": {"Parallel": "Parallel3", "Repeat": "Repeat3", "RetryUntilSuccessful": "Retry3"},
    "editor": {"Condition": "ConditionalCall"},
}
# How format 1 spells the values that fields start with.
UNMOVED = (None, 0, "", [])
# The first is never counted, and the second needs a function that returns SKIPPED.
NEVER_MOVED = {("ParallelAll", "successes"), ("ConditionalCall", "skipped")}
# These lack the place of a node.
INCOMPLETE = {"unstored_loop", "unstored_backlog"}


def journal(name, folder):
    return database_from(JOURNALS / f"{name}.sql", folder / f"{name}.db")


def fresh_tree(name, seed=0):
    clock = ManualClock()
    path = JOURNALS / EXPECTED[name]["tree"]
    return Factory().create_tree_from_file(path, clock=clock, seed=seed), clock


def finish(tree, clock):
    """Tick now, and then once a second. A '|' in the trail stands for each of those seconds."""
    while (status := tree.tick()) is Status.RUNNING and clock() < 60:
        clock.advance(1)
        tree.blackboard["trail"] += " |"
    return {"status": status.name, "time": tree.now(), "trail": tree.blackboard["trail"]}


@pytest.mark.parametrize("resumes", [1, 2], ids=["as written", "migrated"])
@pytest.mark.parametrize("name", EXPECTED)
def test_a_resumed_run_ends_as_the_unbroken_one(name, resumes, tmp_path):
    path = journal(name, tmp_path)
    try:
        for _ in range(resumes):
            tree, clock = fresh_tree(name)
            resume(tree, path)
    except Exception as refusal:
        if "or_refused_naming" not in EXPECTED[name]:
            raise
        assert EXPECTED[name]["or_refused_naming"] in str(refusal)
    else:
        assert finish(tree, clock) == EXPECTED[name]["end"]


def test_a_lost_entry_is_named_and_absent(tmp_path):
    tree, _ = fresh_tree("lost_entry")
    warnings = resume(tree, journal("lost_entry", tmp_path))
    assert any("'handle'" in warning for warning in warnings)
    assert "handle" not in tree.blackboard


def test_entries_keep_their_lifetimes_and_stay_unset(tmp_path):
    tree, clock = fresh_tree("entries")
    assert resume(tree, journal("entries", tmp_path)) == []
    board = tree.blackboard
    assert (board["door"], board["licence"]) == ("unknown", "valid")
    assert "glimpse" not in board
    assert "scrap" not in board
    clock.advance(1e10)
    assert board["licence"] == "lapsed"


@pytest.mark.parametrize("name", EXPECTED)
def test_why_and_replay_read_it(name, capsys, tmp_path):
    path = journal(name, tmp_path)
    for command, expected in (("why", "was running at 3.0 s"), ("replay", "Sleep")):
        assert main([command, str(path)]) == 0
        output = capsys.readouterr()
        assert (expected in output.out, output.err) == (True, "")


def test_the_command_resumes_one(spawn, tmp_path):
    path = journal("subtrees", tmp_path)
    run = spawn("bt-mission", "run", JOURNALS / "subtrees.xml", "--journal", path, "--resume")
    assert run.wait() == 0
    assert f"Robot says: {EXPECTED['subtrees']['end']['trail'].replace(' |', '')}\n" in run.output
    assert "Robot says: setting out" not in run.output


def test_the_journals_hold_progress_of_every_stored_class(tmp_path):
    fields = json.loads(PROGRESS.read_text())
    moved = set()
    for name in EXPECTED.keys() - INCOMPLETE:
        with closing(sqlite3.connect(journal(name, tmp_path))) as connection:
            (outline,) = connection.execute("SELECT * FROM tree").fetchone()
            rows = connection.execute("SELECT * FROM progress").fetchall()
        types = [node["type"] for node in json.loads(outline)["nodes"]]
        for index, text in rows:
            cls = CLASSES.get(name, {}).get(types[index], types[index])
            place = zip(fields.get(cls, ()), json.loads(text)[-1], strict=False)
            moved |= {(cls, field) for field, value in place if value not in UNMOVED}
    assert {(cls, field) for cls in fields for field in fields[cls]} - moved == NEVER_MOVED


def test_every_dump_has_its_expectation():
    assert {path.stem for path in JOURNALS.glob("*.sql")} == set(EXPECTED)
